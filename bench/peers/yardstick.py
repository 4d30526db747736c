"""One of the specialists' scripts as a process of its own: yardstick.py JOB FOLDER. It prints its score and the
seconds that it took without starting Python."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import specialists
from specialists import Array, Rows

RANDOM = np.random.default_rng(0)
PERMUTATIONS = 1000
GROUPS = 200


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


def grouped(folder: Path, counts: Array) -> float:
    """The rows lie group by group."""
    features, labels = np.load(folder / "X.npy"), np.load(folder / "y.npy")[:, 0]
    return specialists.grouped_plsda(
        features.reshape(GROUPS, -1, features.shape[1]), labels.reshape(GROUPS, -1), counts, 10
    )


def repeated_folds(count: int) -> list[Rows]:
    return [test for _ in range(10) for test in specialists.deal(count, 10, RANDOM)]


def folds(folder: Path) -> float:
    return grouped(
        folder, np.array([np.isin(np.arange(GROUPS), test, invert=True) for test in repeated_folds(GROUPS)], float)
    )


def replicates(folder: Path) -> float:
    return grouped(folder, RANDOM.multinomial(GROUPS, np.full(GROUPS, 1 / GROUPS), 1000).astype(float))


def genotypes(folder: Path) -> float:
    features = np.load(folder / "X.npy")
    return specialists.genomic_ridge(features, np.load(folder / "y.npy"), 20_000, repeated_folds(len(features)))


JOBS: dict[str, Callable[[Path], float]] = {
    job.__name__: job for job in (targets, permutations, windows, folds, replicates, genotypes)
}

if __name__ == "__main__":
    start = time.perf_counter()
    print(JOBS[sys.argv[1]](Path(sys.argv[2])), time.perf_counter() - start)
