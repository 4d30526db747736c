"""How the time of a run grows with its rows, columns and classes."""

import statistics
import sys
from pathlib import Path

import inputs
import summary
from cases import Case, Method, Synthetic, folds
from measure import time_foldspan

PLANS = [
    (
        "leave-one-out, ridge, 50 columns",
        "ridge(alpha=1)",
        ("--leave-one-out",),
        Synthetic(2000, 50, 0),
        Synthetic(20000, 50, 0),
    ),
    (
        "leave-one-out, PLS-DA, 50 columns",
        "plsda(components=10)",
        ("--leave-one-out",),
        Synthetic(2000, 50, 4),
        Synthetic(20000, 50, 4),
    ),
    (
        "PLS-DA, 2000 x 200, 10 and 100 classes",
        "plsda(components=10)",
        folds(10, 2),
        Synthetic(2000, 200, 10),
        Synthetic(2000, 200, 100),
    ),
    (
        "PLS-DA, 1000 x 2000, 20 and 200 classes",
        "plsda(components=10)",
        folds(5, 4),
        Synthetic(1000, 2000, 20),
        Synthetic(1000, 2000, 200),
    ),
]
MODELS = (
    "ridge(alpha=1)",
    "plsda(components=10)",
    "lda",
    "logistic(c=1)",
    "enet(alpha=0.003)",
    "svm(c=1,relative_gamma=1)",
    "knn(k=5)",
    "forest(trees=10)",
    "boost(trees=5)",
)
SIZES = {
    "rows": (Synthetic(1000, 40, 3), Synthetic(10_000, 40, 3)),
    "columns": (Synthetic(200, 400, 3), Synthetic(200, 4000, 3)),
    "classes": (Synthetic(1000, 40, 3), Synthetic(1000, 40, 30)),
}
PLANS += [(f"{spec}, {kind}", spec, folds(5, 1), *sizes) for spec in MODELS for kind, sizes in SIZES.items()]


def seconds(case: Case, program: Path) -> float:
    table = inputs.table_of(case.data)
    assert table
    timing = time_foldspan(case, table, 1, program)
    return timing.seconds * timing.splits


def main() -> None:
    program = Path(sys.argv[1]) if sys.argv[1:] else inputs.ROOT / "build/release/bin/foldspan"
    rows = []
    for title, spec, plan, *sizes in PLANS:
        turns = [[seconds(Case("", "", size, Method((spec,)), plan), program) for size in sizes] for _ in range(3)]
        times = [summary.rounded(statistics.median(column), 2) for column in zip(*turns, strict=True)]
        rows.append([title, *times, summary.as_ratio(statistics.median(large / small for small, large in turns))])
    print(summary.markdown(["work", "seconds", "at ten times the size", "growth"], rows))


if __name__ == "__main__":
    main()
