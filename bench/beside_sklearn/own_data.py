"""Estimators on data that is not dense numbers, beside cross_validate(n_jobs=2): seconds, and the peak of memory.

Memory is the proportional set size of the process and its workers, so pages that they share count once. Run
`./dev test python` first, then this with build/python/bin/python and PYTHONPATH=build/site.
"""

import contextlib
import subprocess
import sys
import time
from typing import Any

import numpy as np
import pandas as pd
import psutil


def wide_category() -> tuple[Any, Any, Any]:
    """30,000 rows, with 10 numbers and a category of 3000 levels."""
    from lightgbm import LGBMRegressor

    random = np.random.default_rng(0)
    numbers, shops = random.normal(size=(30_000, 10)), random.integers(3000, size=30_000)
    frame = pd.DataFrame(numbers, columns=list("abcdefghij")).assign(shop=pd.Categorical(shops))
    target = numbers[:, 0] + random.normal(size=3000)[shops] + random.normal(size=30_000)
    return frame, target, LGBMRegressor(verbose=-1, n_jobs=1)


def sparse_words() -> tuple[Any, Any, Any]:
    """20,000 texts of 100 words each, from 50,000."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    words = np.random.default_rng(0).integers(50_000, size=(20_000, 100))
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    return TfidfVectorizer().fit_transform(texts), (words < 500).sum(axis=1) > 0, LogisticRegression()


def run(case: str, tool: str) -> None:
    from sklearn.model_selection import KFold, cross_validate

    features, target, estimator = globals()[case]()
    folds, start = KFold(5, shuffle=True, random_state=0), time.perf_counter()
    if tool == "foldspan":
        import foldspan

        foldspan.evaluate(features, target, estimator, splits=folds, threads=2)
    else:
        cross_validate(estimator, features, target, cv=folds, n_jobs=2)
    print(time.perf_counter() - start)


def measure(case: str, tool: str) -> tuple[float, float]:
    peak = 0
    with psutil.Popen([sys.executable, "-W", "ignore", __file__, case, tool], stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(one.memory_full_info().pss for one in [process, *process.children(True)]))
            time.sleep(0.1)
        return float(process.stdout.read()), peak / 2**20


def main() -> None:
    print("| data | speed over scikit-learn's | MiB | scikit-learn's MiB |")
    for case in ("wide_category", "sparse_words"):
        ours, theirs = np.median([[measure(case, tool) for tool in ("foldspan", "scikit-learn")] for _ in range(3)], 0)
        print(f"| {case} | {theirs[0] / ours[0]:.2f} | {ours[1]:.0f} | {theirs[1]:.0f} |", flush=True)


if __name__ == "__main__":
    run(*sys.argv[1:]) if sys.argv[1:] else main()
