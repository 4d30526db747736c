"""What estimators get to see of the data."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.utils import _safe_indexing, indexable

from . import _frames
from ._data import Data
from ._frames import Column, Matrix
from ._messages import Error, warn
from ._plans import Split

Rows = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Form:
    """That of the caller's X, for other rows to take."""

    coded: Sequence[Column] = ()
    dtype: Any = None  # Of an array.
    labels: Sequence[Any] = ()  # Of the columns of a data frame that estimators get.
    places: Sequence[int] | None = None  # Of those columns; None for all.

    def of_features(self, features: Matrix) -> Any:
        return _frames.decode(features, self.coded) if self.coded else _frames.narrowed(features, self.dtype)

    def of_table(self, table: Any, keyword: str) -> Any:
        """Columns are found by name, where both sides have names."""
        (table,) = indexable(_frames.without_arrow(table))
        if not self.labels or not hasattr(table, "columns"):
            if self.places is None:
                return table
            return _safe_indexing(table if hasattr(table, "shape") else np.asarray(table), list(self.places), axis=1)
        if absent := [label for label in self.labels if label not in table.columns]:
            raise Error(f"{keyword} lacks the column {absent[0]!r}. Give it the columns of X.")
        return table if list(table.columns) == list(self.labels) else table[list(self.labels)]


def rows_of(table: Any, rows: Rows) -> Any:
    """scikit-learn takes longer to tell an array from a frame than many fits take."""
    return table[rows] if isinstance(table, np.ndarray) else _safe_indexing(table, rows)


def key_of(rows: Rows) -> bytes:
    return hashlib.sha256(np.sort(rows).astype(np.uint32).tobytes()).digest()


@dataclass(frozen=True)
class Inputs:
    """It goes to each worker once. A fit then brings only the numbers of its rows."""

    tables: Sequence[Any] = ()  # X, and that of any test set. Empty where a fit brings its features.
    groups: NDArray[Any] | None = None
    orders: dict[bytes, Rows] = field(default_factory=dict)  # Of the training rows that a splitter gave unsorted.

    def order_of(self, rows: Rows) -> Rows:
        """Puts rising training rows back into the splitter's order, on which a fit may depend."""
        own = self.orders.get(key_of(rows), rows) if self.orders else rows
        return np.arange(len(rows)) if own is rows else np.searchsorted(rows, own)

    def parts(self, rows: Rows) -> Iterator[tuple[NDArray[np.bool_], Any]]:
        """For each table that holds some of the rows: which those are, and the rows themselves."""
        first = 0
        for table in self.tables:
            end = first + _frames.count_rows(table)
            if (is_there := (rows >= first) & (rows < end)).any():
                yield is_there, rows_of(table, rows[is_there] - first)
            first = end


def form_of(data: Data) -> Form:
    if data._given is None:
        return Form()
    table, places = data._given.table, data._given.columns
    labels = list(getattr(table, "columns", ()))
    if places is not None:
        left_out = sorted(set(range(np.shape(table)[1])) - set(places))
        names = ", ".join(str(labels[place] if labels else place) for place in left_out[:8])
        names += " and more" * (len(left_out) > 8)
        labels = labels and [labels[place] for place in places]
        warn([f"Estimators do not get the columns {names}. The report says why."] if data._given.is_by_check else [])
    return Form(data._columns, getattr(table, "dtype", None), labels, places)


def own_table(table: Any, features: Callable[[], Matrix], form: Form, keyword: str, has_marks: bool) -> Any:
    """The caller's own, but where it came from a file, or where the engine has turned marks into missing values."""
    if table is None or (has_marks and not form.coded):
        return form.of_features(features())
    if not has_marks:
        return form.of_table(table, keyword)
    own, coded = form.of_table(_frames.as_pandas(table), keyword).copy(), form.of_features(features())
    for label in coded.columns:
        own[label] = coded[label].set_axis(own.index)
    return own


def with_orders(inputs: Inputs, splits: Iterable[Split]) -> Inputs:
    unsorted = [np.array(train, np.uint32) for train, _ in splits if train != sorted(train)]
    return replace(inputs, orders={key_of(rows): rows for rows in unsorted})


def checksum_of_table(table: Any) -> str:
    """Alike in every process, for what the engine's own checksum does not see."""
    if _frames.is_frame(table := _frames.as_pandas(table)):
        table = [(label, str(cells.dtype), cells.to_numpy()) for label, cells in table.items()]
    elif hasattr(table, "indptr"):
        table = [table.shape, table.indptr, table.indices, table.data]
    elif hasattr(table, "to_numpy"):
        table = table.to_numpy()
    return str(joblib.hash(table, coerce_mmap=True))[:16]
