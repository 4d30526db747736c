"""The spectra on which the two sides are timed."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
COLUMNS = 2000


def spectra(labels: NDArray[np.int64]) -> Array:
    """Twenty overlapping peaks under noise; each class raises one of them."""
    rng = np.random.default_rng(0)
    peaks = np.exp(-(((np.arange(COLUMNS) - rng.uniform(0, COLUMNS, (20, 1))) / 80) ** 2))
    heights = 1 + 0.2 * rng.normal(size=(len(labels), 20)) + 0.5 * np.eye(20)[labels]
    return np.asarray(heights @ peaks + 0.01 * rng.normal(size=(len(labels), COLUMNS)))


def write_table(path: Path, x: Array, labels: NDArray[np.int64]) -> None:
    header = ",".join(["class", *(str(800 + column) for column in range(COLUMNS))])
    np.savetxt(path, np.column_stack([labels, x]), fmt="%.17g", delimiter=",", header=header, comments="")
