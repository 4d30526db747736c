"""Between a caller's tables and the engine's matrix of doubles, in which a category is coded one-hot."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._messages import Error, warn

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Column:
    label: Hashable
    values: tuple[Any, ...] = ()  # Of a category; empty for numbers.
    dtype: Any = None  # Of a category, in the caller's frame.
    position: float = math.nan  # On the spectral axis, if that is known.

    @property
    def name(self) -> str:
        return str(self.label)

    @property
    def levels(self) -> list[str]:
        return [text_of(value) for value in self.values]


def text_of(value: Any) -> str:
    """A label as a file would hold it, so 2.0 is "2"."""
    return str(int(value)) if isinstance(value, float | np.floating) and float(value).is_integer() else str(value)


def number_in(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def as_pandas(table: Any) -> Any:
    """Polars and Arrow convert themselves."""
    return table.to_pandas() if hasattr(table, "to_pandas") else table


def is_frame(table: Any) -> bool:
    return hasattr(table, "columns") and hasattr(table, "iloc")


def has_names(table: Any) -> bool:
    return is_frame(table) and list(table.columns) != list(range(table.shape[1]))


def matrix_of(table: Any) -> Matrix:
    """C-ordered doubles are not copied."""
    if hasattr(table, "toarray"):
        raise Error("X is sparse, and foldspan works on dense data. Pass X.toarray().")
    if np.ma.isMaskedArray(table):
        table = np.ma.filled(table.astype(float), np.nan)
    try:
        if np.iscomplexobj(table):
            raise TypeError("it holds complex numbers")
        values = table.to_numpy(np.float64, na_value=np.nan) if is_frame(table) else table
        matrix: Matrix = np.require(values, np.float64, ["C", "A", "E"])
    except (TypeError, ValueError) as error:
        raise Error(f"X is not a table of real numbers: {error}. For categories, pass a data frame.") from error
    if matrix.ndim != 2:
        raise Error(f"X has {matrix.ndim} dimension(s). Give it a row for each sample, and a column for each feature.")
    return matrix


def columns_of(frame: Any) -> list[Column]:
    if repeated := [name for name, count in Counter(map(str, frame.columns)).items() if count > 1]:
        raise Error(f"X has several columns named {repeated[0]!r}. Give each a name of its own.")
    columns = []
    for label, dtype in frame.dtypes.items():
        if dtype.kind in "biuf":
            columns.append(Column(label))
            continue
        values = sorted(frame[label].dropna().unique(), key=text_of)
        if dtype.kind != "O" or not values or (dtype != "category" and len(values) > max(len(frame) / 2, 2)):
            raise Error(
                f"column {label!r} of X holds neither numbers nor a few categories. Convert it to numbers or with "
                ".astype('category'), drop it, or pass it as groups or time."
            )
        if all(math.isfinite(number_in(text_of(value))) for value in values):
            values.sort(key=lambda value: number_in(text_of(value)))
        columns.append(Column(label, tuple(values), dtype))
    return columns


def id_warnings(columns: Sequence[Column], rows: int) -> list[str]:
    """For text with few rows for each value. A column of the type category is taken to be meant as a feature."""
    return [
        f"{column.name!r} looks like an id: {len(column.values)} values in {rows} rows. As a feature, it can give the "
        "target away. Drop it from X, and pass it as groups if rows with the same value are related."
        for column in columns
        if len(column.values) > max(4, rows / 10) and column.dtype != "category"
    ]


def columns_behind(features: _native.Columns) -> list[Column]:
    """The columns that the engine's features were made of. A one-hot feature is named "column=level"."""
    names = features.names
    columns: list[Column] = []
    levels, positions = features.levels or [""] * len(names), features.positions or [math.nan] * len(names)
    for name, level, position in zip(names, levels, positions, strict=False):
        label = name.removesuffix(f"={level}") if level else name
        earlier = columns.pop().values if level and columns and columns[-1].label == label else ()
        columns.append(Column(label, (*earlier, level) if level else (), "category", position))
    return columns


def find(frame: Any, columns: Sequence[Column]) -> Any:
    """The frame's columns of these names, or else of these places on the axis, in this order."""
    names = [str(label) for label in frame.columns]
    keys: list[tuple[str | float, int]] = [(name, place) for place, name in enumerate(names)]
    keys += [(number_in(name), place) for place, name in enumerate(names) if math.isfinite(number_in(name))]
    places, counts = dict(keys), Counter(key for key, _ in keys)
    found = []
    for column in columns:
        key = column.name if column.name in places else column.position
        if counts[key] != 1:
            problem = "has several of" if counts[key] else "lacks"
            raise Error(f"the table {problem} the training data's column {column.name!r}. Give it each column once.")
        found.append(places[key])
    return frame.iloc[:, found]


def one_hot(cells: Any, column: Column) -> Matrix:
    texts = np.array([text_of(cell) for cell in cells], dtype=object)
    missing = cells.isna().to_numpy()
    if unseen := sorted(set(texts[~missing]) - set(column.levels)):
        warn([f"{column.name!r} has values that the training data lacks, which match no level: {unseen[:8]}."])
    coded: Matrix = (texts[:, None] == np.array(column.levels, dtype=object)).astype(np.float64)
    coded[missing] = np.nan
    return coded


def encode(frame: Any, columns: Sequence[Column]) -> Matrix:
    """`frame` has these columns, in this order."""
    if not any(column.values for column in columns):
        return matrix_of(frame)
    parts = [
        one_hot(frame.iloc[:, place], column) if column.values else matrix_of(frame.iloc[:, [place]])
        for place, column in enumerate(columns)
    ]
    return np.hstack(parts)


def decode(matrix: Matrix, columns: Sequence[Column]) -> Any:
    """The data frame that encode() would turn into `matrix`, with its numbers as doubles."""
    import pandas as pd

    if not any(column.values for column in columns):
        return pd.DataFrame(matrix, columns=[column.label for column in columns])
    cells: dict[Hashable, Any] = {}
    first = 0
    for column in columns:
        own = matrix[:, first : first + max(len(column.values), 1)]
        first += own.shape[1]
        if column.values:
            codes = np.where(own.max(axis=1) > 0, own.argmax(axis=1), -1)
            cells[column.label] = pd.Series(pd.Categorical.from_codes(codes, list(column.values))).astype(column.dtype)
        else:
            cells[column.label] = own[:, 0]
    return pd.DataFrame(cells)
