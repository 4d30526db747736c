"""Peak memory beside --memory, and a dry run's memory and time beside the run's. Usage: limits.py [BIN]"""

import os

from runs import BIN, print_row, run, table

WIDE, TALL = (400, 2000, 3), (10000, 100, 0)
MANY = " ".join(f"--model ridge(alpha={alpha})" for alpha in range(1, 201))
# Each is a title, a shape, the limit in MiB, and the flags.
CASES = [
    ("forest", TALL, 300, "--model forest(trees=30,features=0.05) --repeats 2"),
    ("forest of 300, one repeat", WIDE, 300, "--model forest(trees=300) --repeats 1"),
    ("boost", WIDE, 100, "--model boost(trees=2) --bootstrap 20"),
    ("200 models", WIDE, 200, f"{MANY} --repeats 1"),
    ("msc, tuned PLS-DA", WIDE, 150, "--model msc|plsda --repeats 10"),
    ("pqn, PLS-DA", WIDE, 150, "--model pqn|plsda(components=5) --repeats 4"),
    ("scale, ridge, permuted", WIDE, 100, "--model scale|ridge(alpha=1) --repeats 1 --permutations 15"),
    ("tuned ridge", TALL, 100, "--model ridge --bootstrap 60"),
    ("leave-one-out", TALL, 100, "--model ridge(alpha=1) --leave-one-out"),
    ("pca, neighbours", WIDE, 100, "--model pca(components=5)|knn --repeats 4"),
    (
        "four families",
        WIDE,
        150,
        "--model svm(c=1,gamma=0.001) --model lda --model logistic(c=1) --model enet(alpha=0.1) --repeats 1",
    ),
    ("explained", WIDE, 150, "--model snv|plsda(components=5) --model snv|ridge(alpha=1) --explain --learning-curve"),
]

print_row("work", "threads", "peak / limit", "foreseen / peak", "foreseen / measured time")
for title, shape, limit, flags in CASES:
    for threads in (1, 2, 16, 128):
        command = [str(BIN / "foldspan"), "run", *table(*shape), *flags.split()]
        command += ["--threads", str(threads), "--memory", f"{limit}M"]
        result, peak = run(command)
        if not result:
            print_row(title, threads, "refused", "", "")
            continue
        foreseen, _ = run([*command, "--dry-run"])
        # A dry run takes each thread to have a core.
        has_cores = threads <= len(os.sched_getaffinity(0))
        time = f"{foreseen['total']['seconds'] / result['run']['seconds']:.2f}" if has_cores else ""
        print_row(title, threads, f"{peak / limit / 2**20:.2f}", f"{foreseen['memory'] / peak:.2f}", time)
