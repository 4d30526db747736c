"""What the scripts that make reference values share."""

import os
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

HERE = Path(__file__).parent
NOT_FEATURES = ["sample", "bottle", "grade", "fat"]


def load(name: str, target: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Features and targets of a set in FOLDSPAN_DATA. Classes become their index in sorted order."""
    table = pd.read_csv(Path(os.environ["FOLDSPAN_DATA"]) / f"{name}.csv", float_precision="round_trip")
    targets = table[target].to_numpy()
    if not pd.api.types.is_numeric_dtype(table[target]):
        targets = np.unique(targets, return_inverse=True)[1]
    features = table.drop(columns=[target, *NOT_FEATURES], errors="ignore")
    return features.to_numpy(dtype=float), targets.astype(float)


def write(name: str, values: Mapping[str, ArrayLike], packages: list[str], digits: int = 17) -> None:
    """Write NAME.txt, a key and its numbers on each line, naming the packages that computed them."""
    lines = [f"# Made by {name}.py with " + ", ".join(f"{package} {version(package)}" for package in packages)]
    for key, numbers in values.items():
        lines.append(" ".join([key, *(f"{number:.{digits}g}" for number in np.ravel(numbers))]))
    (HERE / f"{name}.txt").write_text("\n".join(lines) + "\n")
