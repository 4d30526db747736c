"""Time the reading of generated CSV files by foldspan and by pandas, each in a process of its own."""

import argparse
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

# Only read_csv is timed: not the import, nor making one matrix of the columns, which foldspan's time includes.
PANDAS = """
import sys, time
import pandas as pd
start = time.perf_counter()
table = pd.read_csv(sys.argv[1])
seconds = time.perf_counter() - start
print(seconds, sum(table[name].sum() for name in table.columns[1:]))
"""


@dataclass
class Measurement:
    seconds: float
    megabytes: float
    total: float


def write_table(path: Path, megabytes: int, columns: int, rarer: float) -> int:
    """Write a class and numbers of nine decimals in each row, and return the number of rows."""
    generator = random.Random(0)
    lines = [
        ",".join(
            [
                "Greece" if row * rarer % 1 < rarer else "Italy",
                *(f"{generator.gauss(0, 1):.9f}" for _ in range(columns)),
            ]
        )
        for row in range(160_000 // columns)
    ]
    block = "\n".join(lines) + "\n"
    blocks = round(megabytes * 1e6 / len(block))
    with path.open("w") as file:
        print("origin", *(800 + 2 * column for column in range(columns)), sep=",", file=file)
        for _ in range(blocks):
            file.write(block)
    return blocks * len(lines)


def measure(command: list[str]) -> Measurement:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    seconds, total = map(float, output.split())
    return Measurement(seconds, usage.ru_maxrss * 1024 / 1e6, total)


def compare(path: Path, program: str, repeats: int) -> list[str]:
    """The medians of runs that take turns, as cells of a table."""
    commands = [[program, str(path), "origin", threads] for threads in "12"]
    commands.append([sys.executable, "-c", PANDAS, str(path)])
    rounds = [[measure(command) for command in commands] for _ in range(repeats)]
    ours, _, theirs = rounds[0]
    if not math.isclose(ours.total, theirs.total, rel_tol=1e-6):
        sys.exit(f"the readers disagree: their sums are {ours.total} and {theirs.total}")
    one, two, pandas = (statistics.median(run.seconds for run in runs) for runs in zip(*rounds, strict=True))
    times = [f"{one:.2f}", f"{two:.2f}", f"{pandas:.2f}", f"{pandas / one:.1f}"]
    return [*times, f"{ours.megabytes:.0f}", f"{theirs.megabytes:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/release/bin/time_reading")
    parser.add_argument("--megabytes", type=int, nargs="+", default=[20, 200])
    parser.add_argument("--columns", type=int, nargs="+", default=[2000, 20])
    parser.add_argument("--rarer", type=float, default=0.5, help="the share of the rarer class")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    print("| file, MB | shape | 1 thread, s | 2 threads, s | pandas, s | ratio | peak MB | pandas, MB | matrix, MB |")
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for columns in arguments.columns:
            for megabytes in arguments.megabytes:
                rows = write_table(path, megabytes, columns, arguments.rarer)
                cells = compare(path, arguments.program, arguments.repeats)
                matrix = f"{rows * columns * 8 / 1e6:.0f}"
                print("| " + " | ".join([str(megabytes), f"{rows} x {columns}", *cells, matrix]) + " |", flush=True)


if __name__ == "__main__":
    main()
