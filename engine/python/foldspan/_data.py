"""Data sets, from files and from arrays."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _frames, _keywords, _native
from ._frames import Column, Matrix, text_of
from ._messages import Error, warn


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """What read() returns. It takes the place of both X and y."""

    _data: _native.Data
    _classes: NDArray[Any]  # As the caller spelled them, in the engine's order.
    _columns: Sequence[Column] = ()  # Where estimators get a data frame.

    @property
    def features(self) -> Matrix:
        """Read-only doubles, with categories coded one-hot and NaN for a missing value."""
        return np.asarray(self._data.features)

    @property
    def feature_names(self) -> list[str]:
        return self._data.feature_names

    @property
    def target(self) -> NDArray[Any]:
        return labelled(np.asarray(self._data.targets), self._classes)

    @property
    def groups(self) -> NDArray[Any] | None:
        names = self._data.groups
        return np.array(names)[np.asarray(self._data.units)] if names else None

    def __repr__(self) -> str:
        rows, features = self._data.shape
        task = f"{len(self._classes)} classes" if len(self._classes) else "regression"
        return f"<foldspan.Data: {rows} rows, {features} features, {task}>"


def labelled(targets: Matrix, classes: NDArray[Any]) -> NDArray[Any]:
    """The engine has a class's index, or a value."""
    return classes[targets.astype(int)] if len(classes) else targets


def read(path: _keywords.PathLike, **keywords: Any) -> Data:
    """Reads a file or a folder of spectra as the command line does, as in read("oils.csv", target="origin")."""
    request = _keywords.request_of(_native.Command.read, keywords)
    request.set("file", _keywords.texts(path))
    data = _native.Data.read(request)
    return Data(data, np.array(data.classes))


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


def labelled_frame(table: Any, y: Any, groups: Any = None, text: Collection[str] = ()) -> _native.LabelledFrame:
    if y is None:
        raise Error("y is missing. Pass the targets after X, or pass what foldspan.read() returns in place of both.")
    if hasattr(table, "iloc") and hasattr(y, "iloc") and len(table) == len(y) and not table.index.equals(y.index):
        warn(["X and y have different indexes, and are matched by position. Align them, or pass y.to_numpy()."])
    features, targets = _frames.frame_of(table, "X", text), vector_of(y, "y")
    columns: list[tuple[str, Any]] = [(name_of(y), targets)]
    if groups is not None:
        columns.append((name_of(groups) or "groups", vector_of(groups, "groups")))
        if (count := len(columns[1][1])) != len(targets):
            raise Error(f"y has {len(targets)} rows but there are {count} group labels. Give one for each row.")
    has_ids = _frames.is_frame(table) and table.index.dtype.kind == "O" and len(table) == len(targets)
    columns += [("", [str(label) for label in table.index])] if has_ids else []
    is_number = targets.dtype.kind in "iuf" and str(getattr(y, "dtype", "")) != "category"
    numbers = targets[:, None].astype(float) if is_number else np.empty((len(targets), 0))
    texts = {place: _frames.factor_of(cells) for place, (_, cells) in enumerate(columns) if place or not is_number}
    labels = _native.Frame("y", [name for name, _ in columns], numbers, texts, [])
    return _native.LabelledFrame(features, labels, groups is not None, has_ids)


def from_arrays(request: _native.Request, table: Any, y: Any, groups: Any) -> Data:
    table = _frames.as_pandas(table)
    data = _native.Data.of(request, labelled_frame(table, y, groups))
    first_rows = np.unique(np.asarray(data.targets), return_index=True)[1] if data.classes else np.empty(0, int)
    columns = _frames.columns_of(data.columns, table) if _frames.has_columns(table) else ()
    return Data(data, vector_of(y, "y")[first_rows], columns)


def times_of(values: Any) -> list[float]:
    """Dates become seconds."""
    vector = vector_of(values, "time")
    if vector.dtype.kind in "MO":
        vector = vector.astype("datetime64[us]").astype(np.int64) / 1e6
    return [float(time) for time in vector]


def data_of(request: _native.Request, table: Any, y: Any, groups: Any = None, time: Any = None) -> Data:
    if isinstance(groups, str):
        if groups != "none":
            raise Error("groups takes a value for each row, or 'none'. Give a file's column to foldspan.read().")
        request.set("group", groups)
        groups = None
    if isinstance(table, str | os.PathLike):
        raise Error("X is a path. Pass foldspan.read(path, target=...) in its place.")
    if not isinstance(table, Data):
        table, groups = from_arrays(request, table, y, groups), None
    elif y is not None:
        raise Error("the data has its target already. Name models as a keyword.")
    elif late := [name for name in ("task", "features", "ignore", "categorical", "missing") if request.has(name)]:
        raise Error(f"the data has been read already. Give {late[0]} to foldspan.read().")
    names = None if groups is None else [text_of(group) for group in vector_of(groups, "groups")]
    times = None if time is None else times_of(time)
    data: Data = table
    return replace(data, _data=data._data.described(request, names, name_of(groups) or "groups", times))


def companion(request: _native.Request, data: Data, given: Any, keyword: str) -> _native.Dataset:
    """Test or calibration rows, with the columns of `data`."""
    if isinstance(given, Data):
        data._data.keep_inputs_of(given._data)
        return given._data.rows
    if not isinstance(given, tuple) or len(given) not in (2, 3):
        raise Error(f"{keyword} takes (X, y) or (X, y, groups), or a path if the data came from foldspan.read().")
    table, y, groups = (*given, None)[:3]
    text = _frames.categories_among(data._data.columns)
    return data._data.matching(request, labelled_frame(_frames.as_pandas(table), y, groups, text))
