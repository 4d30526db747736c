"""From a scikit-learn splitter, or pairs of rows, to the engine's splits."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ._data import Data
from ._messages import Error
from ._vectors import labels_like

Split = tuple[list[int], list[int]]


def rows_of(given: Any, rows: int) -> list[int]:
    numbers = np.asarray(given)
    if numbers.dtype.kind == "b" and numbers.shape == (rows,):
        numbers = np.flatnonzero(numbers)
    if numbers.ndim != 1 or numbers.dtype.kind not in "iu" or np.any((numbers < 0) | (numbers >= rows)):
        raise Error(f"splits must give training and test rows as whole numbers from 0 to {rows - 1}.")
    return list(numbers.tolist())


def in_repeats(splits: list[Split], rows: int) -> list[list[Split]]:
    """Folds that test each row once make a repeat, as do all if none overlap. Else each split stands alone."""
    repeats: list[list[Split]] = [[]]
    tested: set[int] = set()
    for split in splits:
        if len(tested) == rows:
            repeats.append([])
            tested = set()
        if not tested.isdisjoint(split[1]):
            return [[split] for split in splits]
        tested.update(split[1])
        repeats[-1].append(split)
    return repeats


def give_splits(splits: Any, data: Data) -> list[Split]:
    if hasattr(splits, "split"):
        groups = data._groups if data._groups is not None or data.groups is None else labels_like(data.groups.tolist())
        splits = splits.split(data.features if data._given is None else data._given.table, data.target, groups)
    if not isinstance(splits, Iterable):
        raise Error("splits takes a splitter, pairs of training and test rows, or a file. For a number, use folds.")
    rows = data._data.shape[0]
    listed = [(rows_of(train, rows), rows_of(test, rows)) for train, test in splits]
    data._data.give_splits(in_repeats(listed, rows))
    return listed
