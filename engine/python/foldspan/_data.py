"""Data sets, from files and from arrays."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _frames, _keywords, _native
from ._frames import Column, Matrix, text_of
from ._messages import Error, warn


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """What read() returns. It takes the place of both X and y."""

    _dataset: _native.Dataset
    _classes: NDArray[Any]  # As the caller spelled them, in the engine's order.
    _columns: Sequence[Column] = ()  # Where estimators get a data frame.
    _file: _native.DataFile | None = None

    @property
    def features(self) -> Matrix:
        """A read-only view, with categories coded one-hot and NaN for a missing value."""
        return np.asarray(self._dataset.features)

    @property
    def feature_names(self) -> list[str]:
        return self._dataset.columns.names

    @property
    def target(self) -> NDArray[Any]:
        return labelled(np.asarray(self._dataset.targets), self._classes)

    @property
    def groups(self) -> NDArray[Any] | None:
        names = self._dataset.groups
        return np.array(names)[np.asarray(self._dataset.units)] if names else None

    def __repr__(self) -> str:
        rows, features = self.features.shape
        task = f"{len(self._classes)} classes" if len(self._classes) else "regression"
        return f"<foldspan.Data: {rows} rows, {features} features, {task}>"


def labelled(targets: Matrix, classes: NDArray[Any]) -> NDArray[Any]:
    """The engine has a class's index, or a value."""
    return classes[targets.astype(int)] if len(classes) else targets


def read(path: _keywords.PathLike, **keywords: Unpack[_keywords.Read]) -> Data:
    """Reads a file or a folder of spectra as the command line does, as in read("oils.csv", target="origin")."""
    file = _native.DataFile(path, _keywords.naming_columns(keywords, _keywords.Read))
    return Data(file.data, np.array(file.data.classes), _file=file)


def vector_of(values: Any, keyword: str) -> NDArray[Any]:
    values = _frames.as_pandas(values)
    vector: NDArray[Any] = np.asarray(values)
    if vector.ndim != 1 and vector.shape[1:] != (1,):
        raise Error(f"{keyword} needs one value for each row of X, but has the shape {vector.shape}.")
    vector = vector.ravel()
    missing = (
        values.isna()
        if hasattr(values, "isna")
        else (vector != vector) | np.equal(vector.astype(object), np.array(None))
    )
    if np.any(missing):
        row = np.flatnonzero(missing)[0]
        raise Error(f"{keyword} is missing in row {row}, counted from 0. Fill it in, or leave that row out.")
    return vector


def name_of(values: Any) -> str:
    name = getattr(values, "name", None)
    return "" if name is None else str(name)


def holds_classes(y: Any, vector: NDArray[Any]) -> bool:
    """As for files: text, and whole numbers with few values."""
    if vector.dtype.kind not in "iuf" or str(getattr(y, "dtype", "")) == "category":
        return True
    distinct = len(np.unique(vector))
    return bool(np.all(vector == np.round(vector))) and (distinct == 2 or 2 < distinct <= min(20, len(vector) / 2))


def from_arrays(table: Any, y: Any, task: str | None, columns: Sequence[Column] | None = None) -> Data:
    """With `columns`, a data frame must have those."""
    if task not in (None, "classification", "regression"):
        raise Error("task is 'classification' or 'regression'.")
    if y is None:
        raise Error("y is missing. Pass the targets after X, or pass what foldspan.read() returns in place of both.")
    if hasattr(table, "iloc") and hasattr(y, "iloc") and len(table) == len(y) and not table.index.equals(y.index):
        warn(["X and y have different indexes, and are matched by position. Align them, or pass y.to_numpy()."])
    table = _frames.as_pandas(table)
    if columns and _frames.has_names(table):
        table = _frames.find(table, columns)
    elif columns is None and _frames.is_frame(table):
        columns = _frames.columns_of(table)
        columns = columns if _frames.has_names(table) or any(column.values for column in columns) else ()
    columns = columns or ()
    features = _frames.encode(table, columns) if columns and _frames.is_frame(table) else _frames.matrix_of(table)
    parts: dict[str, Any] = {"target": name_of(y), "header": [(column.name, column.levels) for column in columns]}
    parts["warnings"] = _frames.id_warnings(columns, len(features))
    if _frames.is_frame(table) and table.index.dtype.kind == "O":
        parts["ids"] = [str(label) for label in table.index]
    vector = vector_of(y, "y")
    if task == "regression" or (task is None and not holds_classes(y, vector)):
        if vector.dtype.kind in "US":
            raise Error("y holds text, which cannot be regressed on. Convert it to numbers, or leave task out.")
        return Data(_native.dataset(features, parts | {"targets": vector.astype(float).tolist()}), np.empty(0), columns)
    labels = [text_of(value) for value in vector]
    dataset = _native.dataset(features, parts | {"labels": labels})
    row_of = {label: row for row, label in enumerate(labels)}
    return Data(dataset, vector[[row_of[label] for label in dataset.classes]], columns)


def times_of(values: Any) -> list[float]:
    """Dates become seconds."""
    vector = vector_of(values, "time")
    if vector.dtype.kind in "MO":
        vector = vector.astype("datetime64[us]").astype(np.int64) / 1e6
    return [float(time) for time in vector]


def data_of(table: Any, y: Any, keywords: Mapping[str, Any]) -> Data:
    if isinstance(table, str | os.PathLike):
        raise Error("X is a path. Pass foldspan.read(path, target=...) in its place.")
    if isinstance(table, Data) and (y is not None or "task" in keywords):
        raise Error("the data has its target already. Name models as a keyword, and give task to foldspan.read().")
    data = table if isinstance(table, Data) else from_arrays(table, y, keywords.get("task"))
    about = {name: keywords[name] for name in ("name", "unit") if name in keywords}
    if "groups" in keywords:
        about["groups"] = [text_of(group) for group in vector_of(keywords["groups"], "groups")]
        about["group"] = name_of(keywords["groups"]) or "groups"
    if "time" in keywords:
        about["time"] = times_of(keywords["time"])
    if "positive" in keywords:
        about["positive"] = text_of(keywords["positive"])
    return replace(data, _dataset=data._dataset.described(about))


def companion(data: Data, keywords: Mapping[str, Any], keyword: str) -> _native.Dataset:
    """The test or calibration rows that `keyword` gives, with the columns of `data`."""
    given = keywords[keyword]
    if isinstance(given, Data):
        return given._dataset
    if isinstance(given, str | os.PathLike) and data._file:
        return data._file.read_matching(given, keywords.get("test_labels", ""))
    if not isinstance(given, tuple) or len(given) not in (2, 3):
        raise Error(f"{keyword} takes (X, y) or (X, y, groups), or a path if the data came from foldspan.read().")
    task = "classification" if len(data._classes) else "regression"
    rows = from_arrays(given[0], given[1], task, data._columns or _frames.columns_behind(data._dataset.columns))
    return data_of(rows, None, {"groups": given[2]} if given[2:] else {})._dataset
