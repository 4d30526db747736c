"""y, groups and time: one value for each row of X, or in y one of each target."""

from datetime import timedelta
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _frames
from ._frames import Matrix
from ._messages import Error, warn


def vector_of(values: Any, keyword: str) -> NDArray[Any]:
    """Numbers come in a type of numbers, however they were held."""
    values = _frames.as_pandas(values)
    vector: NDArray[Any] = np.asarray(values)
    if vector.dtype.names:
        raise Error(f"{keyword} has the fields {', '.join(vector.dtype.names)}. Pass the one that you mean.")
    if vector.ndim != 1 and vector.shape[1:] != (1,):
        raise Error(f"{keyword} needs one value for each row of X, but has the shape {vector.shape}.")
    vector = vector.ravel()
    if np.any(missing := _frames.gaps_in(values)):
        row = np.flatnonzero(missing)[0]
        raise Error(f"{keyword} is missing in row {row}, counted from 0. Fill it in, or leave that row out.")
    if vector.dtype == object and all(isinstance(cell, Number | np.bool_) for cell in vector):
        vector = np.array(vector.tolist())
        return vector.astype(float) if vector.dtype == object else vector
    return vector


def has_several(y: Any) -> bool:
    shape = y.shape if hasattr(y, "shape") else np.shape(np.asarray(y, dtype=object))
    return len(shape) == 2 and shape[1] > 1


def table_of_targets(y: Any) -> Any:
    """A data frame or an array."""
    y = _frames.as_pandas(y)
    return y if _frames.is_frame(y) else np.asanyarray(y.toarray() if hasattr(y, "toarray") else y)


def column_of(table: Any, place: int) -> Any:
    return table.iloc[:, place] if _frames.is_frame(table) else table[:, place]


def targets_of(y: Any) -> tuple[list[str], Matrix, dict[int, Any]]:
    """The names of all targets, the columns of numbers, and the other columns by their places."""
    if not has_several(y):
        names, table = [name_of(y)], vector_of(y, "y")[:, None]
        types = [y.dtype if str(getattr(y, "dtype", "")) == "category" else table.dtype]
    else:
        table = table_of_targets(y)
        names = [str(label) for label in getattr(table, "columns", range(table.shape[1]))]
        types = list(table.dtypes) if _frames.is_frame(table) else [table.dtype] * len(names)
        if (is_empty := _frames.gaps_in(table).reshape(table.shape).all(axis=1)).any():
            raise Error(f"y has no value in row {is_empty.argmax()}, counted from 0. Fill one in, or leave it out.")
    is_number = np.array([dtype.kind in "iuf" for dtype in types])
    numbers = table if is_number.all() else getattr(table, "iloc", table)[:, is_number]
    others = {place: column_of(table, place) for place in np.flatnonzero(~is_number).tolist()}
    return names, _frames.matrix_of(numbers) if is_number.any() else np.empty((len(table), 0)), others


def name_of(values: Any) -> str:
    name = getattr(values, "name", None)
    return "" if name is None else str(name)


def check_index(table: Any, values: Any, keyword: str) -> None:
    """Rows are matched by position, which two indexes of pandas must not contradict."""
    if not (hasattr(table, "iloc") and hasattr(values, "iloc")) or len(table) != len(values):
        return
    ours, theirs = table.index.to_flat_index(), values.index.to_flat_index()
    if ours.equals(theirs):
        return
    if not ours[ours.isin(theirs)].equals(theirs[theirs.isin(ours)]):
        raise Error(
            f"{keyword} has the index of X in another order. To match rows by the index, pass {keyword}.loc[X.index]; "
            f"to match them by position, pass {keyword}.to_numpy()."
        )
    warn([f"X and {keyword} have different indexes, and are matched by position. Align them, or pass an array."])


def times_of(values: Any) -> list[float]:
    """Dates and durations become seconds."""
    vector = vector_of(values, "time")
    if vector.dtype.kind == "m" or (vector.dtype == object and isinstance(vector[0], timedelta)):
        vector = vector.astype("timedelta64[us]") / np.timedelta64(1, "s")
    elif vector.dtype.kind in "MO":
        vector = vector.astype("datetime64[us]").astype(np.int64) / 1e6
    return [float(time) for time in vector]


def labels_like(names: list[str]) -> NDArray[Any]:
    """The engine holds text. Whole numbers and truth values get their type back."""
    if all(name.removeprefix("-").isdecimal() and name == str(int(name)) for name in names):
        return np.array([int(name) for name in names])
    return np.array([name == "True" for name in names] if names == ["False", "True"] else names)
