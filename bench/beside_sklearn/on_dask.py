"""The share of a local Dask cluster's time that goes into fits: 32 threads, and fits that sleep for 50 ms.

Run `./dev test python` first, then this with build/python/bin/python and PYTHONPATH=build/site.
"""

import time
import warnings
from typing import Any, Self

import numpy as np
from distributed import Client, LocalCluster
from sklearn.base import BaseEstimator, RegressorMixin

import foldspan

SECONDS, PROCESSES, THREADS = 0.05, 4, 8


class Sleeper(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Any) -> Self:
        time.sleep(SECONDS)
        return self

    def predict(self, X: Any) -> Any:
        return X[:, 0]


def main() -> None:
    warnings.simplefilter("ignore")
    random = np.random.default_rng(0)
    features, target = random.normal(size=(200, 10)), random.normal(size=200)
    loopback: dict[str, Any] = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=PROCESSES, threads_per_worker=THREADS, **loopback) as cluster,
        Client(cluster) as client,
    ):
        # The workers import scikit-learn.
        foldspan.evaluate(features, target, Sleeper(), executor=client)
        print("| fits | seconds | efficiency |")
        for repeats in (64, 320, 640):
            start = time.perf_counter()
            foldspan.evaluate(features, target, Sleeper(), repeats=repeats, executor=client)
            seconds = time.perf_counter() - start
            print(
                f"| {10 * repeats} | {seconds:.1f} | {10 * repeats * SECONDS / (PROCESSES * THREADS) / seconds:.0%} |"
            )


if __name__ == "__main__":
    main()
