"""Times the Python package: built-in models beside the command line, and estimators beside cross_validate().

Run `./dev test python` first, then this with build/python/bin/python and PYTHONPATH=build/site.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_validate
from sklearn.svm import SVR

import foldspan
from foldspan.estimators import Splitter

random = np.random.default_rng(0)
FEATURES = random.normal(size=(400, 30)) @ random.normal(size=(30, 2000)) + random.normal(size=(400, 2000))
TARGETS = FEATURES[:, :5].sum(axis=1) + random.normal(size=400)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(title: str, peer: Callable[[], float], ours: Callable[[], object]) -> None:
    """The first turn starts both sides' workers, and does not count."""
    ratios = [peer() / seconds(ours) for _ in range(6)][1:]
    print(f"| {title} | {statistics.median(ratios):.2f} |", flush=True)


def in_the_library(folder: str, spec: str, repeats: int) -> float:
    """The time that the C++ library reports, which leaves out starting and reading."""
    data = [f"{folder}/x.npy", "--labels", f"{folder}/y.npy"]
    flags = ["--model", spec, "--repeats", str(repeats), "--threads", "2", "--json", "-"]
    printed = subprocess.run([sys.executable, "-m", "foldspan", "run", *data, *flags], capture_output=True, check=True)
    return float(json.loads(printed.stdout)["run"]["seconds"])


def main() -> None:
    warnings.simplefilter("ignore")
    evaluate = partial(foldspan.evaluate, FEATURES, TARGETS, threads=2)
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/x.npy", FEATURES)
        np.save(f"{folder}/y.npy", TARGETS)
        for spec, repeats in [("pls", 60), ("scale | ridge(alpha=1)", 15), ("forest(trees=10)", 2)]:
            compare(spec, partial(in_the_library, folder, spec, repeats), partial(evaluate, spec, repeats=repeats))
    estimators: list[Any] = [Ridge(), PLSRegression(10), SVR(), RandomForestRegressor(10, max_features="sqrt")]
    # With fewer repeats, foldspan would add folds, and so make more fits.
    for estimator in estimators:
        theirs = partial(cross_validate, estimator, FEATURES, TARGETS, cv=Splitter(10, 4), n_jobs=2)
        compare(type(estimator).__name__, partial(seconds, theirs), partial(evaluate, estimator, repeats=4))


if __name__ == "__main__":
    main()
