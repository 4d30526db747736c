"""Times every step, and every pair of steps, before every model, and prints where scikit-learn comes closest.

Usage: sweep.py [PATTERN] keeps the cells whose titles match. Run it with one BLAS thread.
"""

import itertools
import json
import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

import inputs
import numpy as np
import peer
import sklearn
import summary
from cases import Case, Method, Synthetic, after, folds, model, pls, tuned
from measure import time_foldspan

PROGRAM = inputs.ROOT / "build/release/bin/foldspan"
SHAPES = [(150, 600), (1000, 40)]
PLAN = ("--inner-folds", "3", *folds(3, 1))
ENOUGH = 4  # The peer is stopped once it has taken this many times as long.
SPECTRAL = ["snv", "msc", "emsc", "detrend", "asls", "savgol(deriv=1)", "crop(from=0,to=29)", "normalize", "pqn"]
CENTRING = ["scale", "pareto"]
REDUCING = ["pca(components=10)", "select(k=20)"]
STEPS = [*SPECTRAL, *CENTRING, *REDUCING, "log(offset=1)", "impute", "drop_missing"]
KEEP_POSITIVE = ["msc", "emsc", "crop(from=0,to=29)", "normalize", "pqn", "select(k=20)", "impute", "drop_missing"]


def makes_sense(first: str, second: str) -> bool:
    """Spectral steps need a spectrum, msc a mean one, and log and pqn positive values."""
    if first == second or (first in REDUCING and second in SPECTRAL + REDUCING):
        return False
    if second in ("log(offset=1)", "pqn"):
        return first in KEEP_POSITIVE
    return not (first in CENTRING and second in ("msc", "emsc"))


def methods() -> Iterator[tuple[int, Method]]:
    """Each with its number of classes."""
    ridge, enet = model("ridge", alpha=1), model("enet", alpha=0.01)
    logistic, lda, svm, knn = model("logistic", c=1), model("lda", shrinkage=0.1), model("svm", c=1), model("knn", k=5)
    svm = replace(svm, specs=("svm(c=1,relative_gamma=1)",), settings={"c": 1})
    families: list[tuple[int, Method, str, str, list[float]]] = [
        (0, ridge, "alpha", "alpha", [0.1, 1, 10]),
        (0, pls("pls", 5), "components", "n_components", [3, 4, 5]),
        (3, pls("plsda", 5), "components", "n_components", [3, 4, 5]),
        (0, enet, "alpha", "alpha", [0.01, 0.03, 0.1]),
        (3, logistic, "c", "C", [0.1, 1, 10]),
        (3, lda, "shrinkage", "shrinkage", [0.01, 0.1, 0.5]),
        (3, svm, "c", "C", [0.1, 1, 10]),
        (3, knn, "k", "n_neighbors", [3, 5, 9]),
    ]
    for classes, method, ours, theirs, values in families:
        yield classes, method
        name, _, given = method.specs[0].rstrip(")").partition("(")
        settings = [f"{ours}={values}", *given.split(",")[1:]]
        yield classes, tuned(method, f"{name}({','.join(settings)})", **{theirs: values})
    yield 3, model("forest", trees=10)
    yield 0, model("boost", trees=5)


def seconds_within(limit: float, work: Callable[[int], float]) -> float:
    start = time.perf_counter()
    try:
        signal.setitimer(signal.ITIMER_REAL, limit)
        work(0)
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        pass
    return time.perf_counter() - start


def ratio_of(case: Case, table: inputs.Table, work: Callable[[int], float]) -> float:
    """A close call is timed four more times."""

    def turn() -> float:
        ours = time_foldspan(case, table, 1, PROGRAM).seconds
        return seconds_within(ENOUGH * ours, work) / ours

    first = turn()
    return first if first > 1.5 else float(np.median([first, *(turn() for _ in range(4))]))


def sweep(data: Synthetic, chosen: list[Method], pattern: str) -> Iterator[tuple[float, str]]:
    table = inputs.table_of(data)
    assert table
    chains = [*STEPS, *(" | ".join(pair) for pair in itertools.product(STEPS, STEPS) if makes_sense(*pair))]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shape = inputs.export(Case("", "", data, chosen[0], PLAN), table, PROGRAM, True, folder)
        features = np.fromfile(folder / "features.bin").reshape(data.rows, data.cols)
        targets = np.fromfile(folder / "targets.bin")
        for method in (after(chain, bare) if chain else bare for chain in ["", *chains] for bare in chosen):
            title = f"{method.specs[0]}, {data.rows} x {data.cols}"
            if fnmatch(title, pattern):
                job = method.job() | shape | {"tool": "sklearn", "threads": 1, "inner_folds": 3}
                work = peer.split_scorer(job, folder, features, targets)
                ratio = ratio_of(Case("", title, data, method, PLAN), table, work)
                print(json.dumps([round(ratio, 2), title]), file=sys.stderr)
                yield ratio, title


def main() -> None:
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    inputs.WORK.mkdir(parents=True, exist_ok=True)
    cells: list[tuple[float, str]] = []
    for (rows, cols), classes in itertools.product(SHAPES, (0, 3)):
        chosen = [method for own, method in methods() if own == classes]
        cells += sweep(Synthetic(rows, cols, classes), chosen, sys.argv[1] if sys.argv[1:] else "*")
    worst = [["`" + title.replace("|", "\\|") + "`", summary.as_ratio(ratio)] for ratio, title in sorted(cells)[:5]]
    print(summary.markdown(["pipeline", "scikit-learn"], worst))
    print(f"{sum(ratio < 1 for ratio, _ in cells)} of {len(cells)} are slower than scikit-learn.")


if __name__ == "__main__":
    main()
