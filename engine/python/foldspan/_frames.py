"""Between a caller's tables and the engine's. The engine does all coding and matching of columns."""

import contextlib
import csv
import io
import math
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._messages import Error

Matrix = NDArray[np.float64]
MOST_CELLS_TO_FILL = 100_000_000
OWN_TYPES = [np.dtype(name) for name in ("float64", "float32", "int8", "uint8", "int16", "uint16")]


@dataclass(frozen=True)
class Column:
    """One that the features were made of."""

    label: Hashable
    values: tuple[Any, ...] = ()  # Of a category; empty for numbers.
    dtype: Any = None


def text_of(value: Any) -> str:
    """A label as a file would hold it, so 2.0 is "2"."""
    return str(int(value)) if isinstance(value, float | np.floating) and float(value).is_integer() else str(value)


def as_pandas(table: Any) -> Any:
    """Polars and Arrow convert themselves."""
    return table.to_pandas() if hasattr(table, "to_pandas") else table


def without_arrow(table: Any) -> Any:
    """Few estimators take an Arrow table."""
    return as_pandas(table) if hasattr(table, "column_names") else table


def is_frame(table: Any) -> bool:
    return hasattr(table, "columns") and hasattr(table, "iloc")


def has_columns(table: Any) -> bool:
    """Whether it is a data frame that is more than a matrix: it has names or text."""
    return is_frame(table) and (
        list(table.columns) != list(range(table.shape[1])) or any(dtype.kind not in "biuf" for dtype in table.dtypes)
    )


def is_readable(table: Any) -> bool:
    """Whether the engine can read and check it as it is: sparse matrices, texts and images are for estimators alone."""
    if is_frame(table):
        return not any(hasattr(dtype, "fill_value") for dtype in table.dtypes)
    try:
        array = np.asarray(table)
        return array.ndim == 2 and (
            array.dtype.kind in "biuf" or (array.dtype == object and bool(array.astype(float).size))
        )
    except (TypeError, ValueError):
        return False


def count_rows(table: Any) -> int:
    return int(table.shape[0] if hasattr(table, "shape") else len(table))


def stand_in_for(table: Any) -> _native.Frame:
    """Gives the engine the number of rows alone."""
    return _native.Frame("X", [], np.zeros((count_rows(table), 1), np.int8), {}, [])


def in_order_of(table: Any, coding: Sequence[_native.Entry]) -> Any:
    """Whole numbers name a frame's columns too, although 0, 1, 2 and so on are otherwise taken for no names."""
    if not is_frame(table) or table.columns.dtype.kind not in "iu":
        return table
    labels = {str(label): label for label in table.columns}
    known = [column.key for column in coding] or [str(place) for place in range(table.shape[1])]
    return table[[labels[name] for name in known]] if set(known) == set(labels) and known != list(labels) else table


def matrix_of(table: Any) -> NDArray[Any]:
    """An array of a type that the engine reads is not copied."""
    if hasattr(table, "toarray"):
        if math.prod(table.shape) > MOST_CELLS_TO_FILL:
            raise Error(
                f"X is sparse and {table.shape[0]:,} x {table.shape[1]:,}, and built-in models need it dense. "
                "Use estimators alone, or pass X.toarray()."
            )
        table = table.toarray()
    if np.ma.isMaskedArray(table):
        table = np.ma.filled(table.astype(float), np.nan)
    try:
        if np.iscomplexobj(table):
            raise TypeError("it holds complex numbers")
        types = set(table.dtypes) if is_frame(table) else {getattr(table, "dtype", None)}
        own = next((dtype for dtype in OWN_TYPES if types == {dtype}), None)
        values = table.to_numpy(np.float64, na_value=np.nan) if is_frame(table) and own is None else table
        matrix: NDArray[Any] = np.require(values, own or np.float64, ["A", "E"])
    except (TypeError, ValueError) as error:
        raise Error(
            f"X is not a table of real numbers, as built-in models and explanations need: {error}. "
            "For categories, pass a data frame."
        ) from error
    if matrix.ndim != 2:
        raise Error(f"X has {matrix.ndim} dimension(s). Give it a row for each sample, and a column for each feature.")
    return matrix


def gaps_in(cells: Any) -> NDArray[np.bool_]:
    """Which of the cells are missing, row after row."""
    if hasattr(cells, "isna"):
        return np.ravel(cells.isna())
    flat = np.ravel(np.asarray(cells))
    # Pandas' NA is neither equal nor unequal to itself.
    unequal = [cell is None or str(cell != cell) != "False" for cell in flat] if flat.dtype == object else flat != flat
    return np.asarray(np.logical_or(unequal, np.ravel(np.ma.getmask(cells))))


def factor_of(cells: Any) -> tuple[list[str], list[int]]:
    """The distinct texts, and which of them each cell has; -1 where it is missing."""
    missing = gaps_in(cells)
    levels: dict[str, int] = {}
    codes = [
        -1 if gap else levels.setdefault(text_of(cell), len(levels)) for cell, gap in zip(cells, missing, strict=True)
    ]
    return list(levels), codes


def frame_of(table: Any, name: str, text: Collection[str] = (), number_kinds: str = "biuf") -> _native.Frame:
    """The columns named in `text` count as text, whatever their type."""
    if not has_columns(table):
        frame = _native.Frame(name, [], matrix := matrix_of(table), {}, [])
        if isinstance(table, np.memmap) and table.filename and np.may_share_memory(table, matrix):
            frame.mapped = str(table.filename)
        return frame
    names, types = [str(label) for label in table.columns], list(table.dtypes)
    is_text = [dtype.kind not in number_kinds or label in text for label, dtype in zip(names, types, strict=True)]
    texts = {place: factor_of(table.iloc[:, place]) for place in np.flatnonzero(is_text).tolist()}
    numbers = matrix_of(table.iloc[:, np.logical_not(is_text)] if texts else table)
    return _native.Frame(name, names, numbers, texts, [place for place in texts if types[place] == "category"])


def categories_among(coding: Sequence[_native.Entry]) -> set[str]:
    return {column.key for column in coding if column.items}


def columns_of(coding: Sequence[_native.Entry], frame: Any = None) -> list[Column]:
    """With the labels, values and types that they have in `frame`, if there is one."""
    if frame is None:
        return [Column(column.key, tuple(column.items)) for column in coding]
    labels, columns = {str(label): label for label in frame.columns}, []
    for column in coding:
        cells = frame[labels[column.key]]
        values = {text_of(value): value for value in cells.dropna().unique()} if column.items else {}
        own = tuple(values.get(level, level) for level in column.items)
        columns.append(Column(labels[column.key], own, cells.dtype))
    return columns


def narrowed(values: Any, dtype: Any) -> Any:
    """An array or a column in this type, unless that would change a value."""
    with contextlib.suppress(TypeError, ValueError), np.errstate(invalid="ignore"):
        narrow = values.astype(float if dtype is None else dtype)
        if np.array_equal(narrow.astype(float), values, equal_nan=True):
            return narrow
    return values


def decode(matrix: Matrix, columns: Sequence[Column]) -> Any:
    """The data frame that the features in `matrix` were made of."""
    import pandas as pd

    if all(not column.values and str(column.dtype) in ("None", "float64") for column in columns):
        return pd.DataFrame(matrix, columns=[column.label for column in columns])
    cells: dict[Hashable, Any] = {}
    first = 0
    for column in columns:
        own = matrix[:, first : first + max(len(column.values), 1)]
        first += own.shape[1]
        if column.values:
            codes = np.where(own.max(axis=1) > 0, own.argmax(axis=1), -1)
            values = [value for value in column.values if value != _native.blank_level]
            codes[codes == len(values)] = -1
            labels = pd.Series(pd.Categorical.from_codes(codes, values))
            cells[column.label] = labels.astype("category" if column.dtype is None else column.dtype)
        else:
            cells[column.label] = narrowed(pd.Series(own[:, 0]), column.dtype)
    return pd.DataFrame(cells)


def frame_from(text: str, labels: Collection[str] = ()) -> Any:
    """The engine's CSV as a data frame. Only an empty cell is missing, and names and `labels` stay text."""
    import pandas as pd

    texts = {"model", "class", "feature", "a", "b", "data_set", "name", "from", "to", "output", "problem", *labels}
    types = dict.fromkeys(texts & set(next(csv.reader(io.StringIO(text)))), str)
    source = io.StringIO(text)
    frame = pd.read_csv(source, dtype=types, keep_default_na=False, na_values=[""], float_precision="round_trip")
    return frame.map(lambda cell: _native.unguarded(cell) if isinstance(cell, str) else cell).astype(frame.dtypes)
