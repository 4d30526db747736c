"""From keywords, or a scikit-learn splitter, to a plan."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _frames, _native
from ._data import Data, companion
from ._messages import Error

PLANS = ("folds", "bootstrap", "leave_one_out", "holdout", "forward", "splits", "test")
DETAILS = ("repeats", "gap", "time_gap", "window")
Split = tuple[list[int], list[int]]


def rows_of(given: Any, rows: int) -> list[int]:
    numbers = np.asarray(given)
    if numbers.dtype.kind == "b" and numbers.shape == (rows,):
        numbers = np.flatnonzero(numbers)
    if numbers.ndim != 1 or numbers.dtype.kind not in "iu" or np.any((numbers < 0) | (numbers >= rows)):
        raise Error(f"splits must give training and test rows as whole numbers from 0 to {rows - 1}.")
    return [int(row) for row in numbers]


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


def given_splits(splits: Any, data: Data) -> _native.Plan:
    if isinstance(splits, str | os.PathLike):
        return _native.Plan.read(splits, data._dataset)
    if hasattr(splits, "split"):
        table = _frames.decode(data.features, data._columns) if data._columns else data.features
        splits = splits.split(table, data.target, data.groups)
    if not isinstance(splits, Iterable):
        raise Error("splits takes a splitter, pairs of training and test rows, or a file. For a number, use folds.")
    rows = len(data.features)
    return _native.Plan.given(in_repeats([(rows_of(train, rows), rows_of(test, rows)) for train, test in splits], rows))


def plan_of(data: Data, keywords: Mapping[str, Any]) -> _native.Plan:
    own = {name: keywords[name] for name in PLANS + DETAILS if keywords.get(name, False) is not False}
    named = [name for name in PLANS if name in own and not (name == "bootstrap" and "test" in own)]
    if len(named) > 1:
        raise Error(f"{' and '.join(named)} are different plans. Choose one.")
    if "repeats" in own and named not in ([], ["folds"], ["holdout"]):
        raise Error(f"repeats goes with folds or holdout, not with {named[0]}. Leave it out.")
    timed = [name for name in ("gap", "time_gap", "window") if name in own]
    timed += ["time"] if data._dataset.has_times and "splits" not in own else []
    if timed and "forward" not in own:
        raise Error(f"{timed[0]} goes with forward; other plans ignore the order of time. Add that, or leave it out.")
    if "time_gap" in own and not data._dataset.has_times:
        raise Error("time_gap needs time. For a gap in rows, use gap.")
    if "splits" in own:
        return given_splits(own["splits"], data)
    if "test" in own:
        own["test"] = companion(data, keywords, "test")
    if not named and keywords.get("interval") == "conservative-z":
        own = {"holdout": 0.1, "repeats": 15} | own  # Nadeau and Bengio's design.
    return _native.Plan.of(own)
