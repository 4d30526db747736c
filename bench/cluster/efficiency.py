"""How busy the scheduler keeps many threads and ranks, with fits that sleep. Usage: efficiency.py [BIN]"""

import statistics
import tempfile

from runs import BIN, WORK, print_row, run, table

WORKERS = 128
# Each is a title, the milliseconds of a fit, the ranks, the number of fits, and the flags.
CASES = [
    ("128 threads", 5, 1, 100_000, "--repeats 10000"),
    ("128 threads, with a checkpoint", 5, 1, 100_000, "--repeats 10000 --checkpoint {folder}"),
    ("32 ranks of 4 threads", 5, 32, 100_000, "--repeats 10000"),
    (
        "32 ranks, with a checkpoint and predictions",
        5,
        32,
        100_000,
        "--repeats 10000 --checkpoint {folder} --predictions {folder}/all.csv",
    ),
    ("128 threads, 19 permutations of 100 splits", 50, 1, 2000, "--repeats 10 --permutations 19"),
]


def efficiency(milliseconds: int, ranks: int, fits: int, flags: str) -> float:
    data = table(40, 3, 0)
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)] if ranks > 1 else []
    program = BIN / ("foldspan-mpi" if ranks > 1 else "foldspan")
    model = ["--plugin", str(BIN / "sleeper.so"), "--model", f"sleeper(ms={milliseconds})"]
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        own = [*flags.format(folder=folder).split(), "--threads", str(WORKERS // ranks)]
        result, _ = run([*launcher, str(program), "run", *data, *model, *own])
    return fits * milliseconds / 1000 / WORKERS / float(result["run"]["seconds"])


for title, milliseconds, ranks, fits, flags in CASES:
    print_row(title, f"{statistics.median(efficiency(milliseconds, ranks, fits, flags) for _ in range(3)):.0%}")
