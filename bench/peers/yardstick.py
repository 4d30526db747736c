"""One of the specialists' scripts as a process of its own: yardstick.py JOB FOLDER. It prints its score and the
seconds that it took without starting Python."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import specialists
from specialists import Array

RANDOM = np.random.default_rng(0)
PERMUTATIONS = 1000


def permuted_signs(folder: Path) -> Array:
    """The true labels come first."""
    signs = 2.0 * np.load(folder / "y.npy") - 1
    return np.column_stack([signs, *(RANDOM.permutation(signs) for _ in range(PERMUTATIONS))])


def targets(folder: Path) -> float:
    features, values = np.load(folder / "X.npy"), np.load(folder / "y.npy")
    return float(specialists.many_targets(features, values, np.logspace(0, 6, 13), 5).mean())


def permutations(folder: Path) -> float:
    features = np.load(folder / "X.npy")
    tests = specialists.deal(len(features), 10, RANDOM)
    return float(specialists.permuted_ridge(features, permuted_signs(folder), 1, tests, scale=True)[0])


def windows(folder: Path) -> float:
    features, signs = np.load(folder / "X.npy"), permuted_signs(folder)
    tests = specialists.deal(len(features), 10, RANDOM)
    parts = map(np.ascontiguousarray, np.hsplit(features, 200))
    scores = [specialists.permuted_ridge(part, signs, 1, tests, scale=False)[0] for part in parts]
    return float(np.mean(scores))


JOBS: dict[str, Callable[[Path], float]] = {job.__name__: job for job in (targets, permutations, windows)}

if __name__ == "__main__":
    start = time.perf_counter()
    print(JOBS[sys.argv[1]](Path(sys.argv[2])), time.perf_counter() - start)
