"""Data sets, from files and from arrays."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _frames, _keywords, _native
from ._frames import Column, Matrix, text_of
from ._messages import Error
from ._native import Readers
from ._vectors import check_index, column_of, name_of, table_of_targets, targets_of, times_of, vector_of

OF_COLUMNS = ("features", "ignore", "categorical", "missing", "covariates")
OF_UNLIKE_TARGETS = (
    "the targets differ in their classes, so {} would see them as 0, 1, 2 and so on, and could take one class for "
    "another. Give the targets the same labels, or give each a run of its own."
)


@dataclass(frozen=True)
class Given:
    """X as the caller gave it."""

    table: Any
    columns: Sequence[int] | None  # Those that no keyword or check has left out; None for all.
    is_all_coded: bool  # Whether the features hold all of those.
    is_by_check: bool  # Whether the caller has left the choice of columns to the checks.


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """What read() returns. It takes the place of both X and y."""

    _data: _native.Data
    _classes: NDArray[Any]  # As the caller spelled them, in the engine's order; see classes_among().
    _columns: Sequence[Column] = ()  # Where the features were made of a data frame.
    _given: Given | None = None
    _groups: NDArray[Any] | None = None  # As the caller spelled them.
    _of_each: Sequence[NDArray[Any]] = ()  # The classes of each of several targets.
    _are_alike: bool = True  # Whether those are the same for all.

    @property
    def features(self) -> Matrix:
        """Read-only doubles, with categories coded one-hot and NaN for a missing value."""
        return np.asarray(self._data.features)

    @property
    def feature_names(self) -> list[str]:
        return self._data.feature_names

    @property
    def target(self) -> NDArray[Any]:
        """Several have a column each, with NaN or None where one is missing."""
        if not self._data.target_count:
            return labelled(np.asarray(self._data.targets), self._classes)
        columns = [np.asarray(values) for _, values, _ in self._data.several]
        return np.column_stack(list(map(labelled, columns, self._of_each)) or columns)

    @property
    def groups(self) -> NDArray[Any] | None:
        names = self._data.groups
        return np.array(names)[np.asarray(self._data.units)] if names else None

    def _with_classes_of_run(self, test_targets: Any) -> "Data":
        """A test set may bring further classes."""
        names = self._data.classes
        if len(names) == len(self._classes) or self._data.target_count:
            return self
        known = dict(zip(self._data.rows.classes, self._classes, strict=True))
        known = {text_of(label): label for label in np.ravel(test_targets)} | known
        return replace(self, _classes=np.array([known.get(name, name) for name in names]))

    def _labels(self) -> dict[str, Any]:
        """The caller's for each of the engine's."""
        if self._of_each:
            return {text_of(label): label for classes in self._of_each for label in classes}
        return dict(zip(self._data.classes, self._classes, strict=True))

    def __repr__(self) -> str:
        rows, features = self._data.shape
        task = f"{len(self._classes)} classes" if len(self._classes) else "regression"
        task = f"{self._data.target_count} targets" if self._data.target_count else task
        return f"<foldspan.Data: {rows} rows, {features} features, {task}>"


def labelled(targets: Matrix, classes: NDArray[Any]) -> NDArray[Any]:
    """The engine has a class's index, or a value. A missing class becomes None."""
    if not len(classes):
        return targets
    if np.isnan(targets).any():
        return np.asarray(np.array([*classes, None], dtype=object)[np.nan_to_num(targets, nan=-1).astype(int)])
    return np.asarray(classes[targets.astype(int)])


def classes_among(classes: NDArray[Any], count: int) -> NDArray[Any]:
    """Those of a target with `count` classes. Where several targets differ in theirs, they go by 0, 1, 2 and so on."""
    return classes if len(classes) == count else np.arange(count)


def read(path: _keywords.PathLike, **keywords: Any) -> Data:
    """Reads a file or a folder of spectra as the command line does, as in read("oils.csv", target="origin")."""
    request = _keywords.request_of(_native.Command.read, keywords)
    request.set("file", _keywords.texts(path))
    return with_classes(_native.Data.read(request))


def labelled_frame(table: Any, features: _native.Frame, y: Any, groups: Any = None) -> _native.LabelledFrame:
    if y is None:
        raise Error("y is missing. Pass the targets after X, or pass what foldspan.read() returns in place of both.")
    check_index(table, y, "y")
    check_index(table, groups, "groups")
    names, numbers, texts = targets_of(y)
    targets, rows = len(names), len(numbers)
    if groups is not None:
        texts[len(names)] = cells = vector_of(groups, "groups")
        names.append(name_of(groups) or "groups")
        if len(cells) != rows:
            raise Error(f"y has {rows} rows but there are {len(cells)} group labels. Give one for each row.")
    if has_ids := _frames.is_frame(table) and table.index.dtype.kind == "O" and len(table) == rows:
        texts[len(names)] = [str(label) for label in table.index]
        names.append("")
    labels = _native.Frame("y", names, numbers, {place: _frames.factor_of(own) for place, own in texts.items()}, [])
    return _native.LabelledFrame(features, labels, groups is not None, has_ids, targets)


def spelled(cells: Any, codes: Any) -> NDArray[Any]:
    """The classes as the cells have them, in the order of their codes."""
    found, first_rows = np.unique(np.asarray(codes), return_index=True)
    return vector_of(getattr(cells, "iloc", cells)[first_rows[~np.isnan(found)]], "y")


def with_classes(data: _native.Data, y: Any = None) -> Data:
    """Spelled as in y, or else as text."""
    if not data.classes:
        return Data(data, np.array([]))
    if not data.target_count:
        return Data(data, np.array(data.classes) if y is None else spelled(vector_of(y, "y"), data.targets))
    table = None if y is None else table_of_targets(y)
    each = [
        np.array(classes) if y is None else spelled(column_of(table, place), codes)
        for place, (_, codes, classes) in enumerate(data.several)
    ]
    labels = {text_of(label): label for label in each[0]}
    are_alike = all(set(map(text_of, own)) == labels.keys() == set(data.classes) for own in each)
    classes = np.array([labels[name] for name in data.classes]) if are_alike else np.arange(2)
    return Data(data, classes, _of_each=each, _are_alike=are_alike)


def from_arrays(request: _native.Request, given: Any, y: Any, groups: Any, readers: Readers) -> Data:
    table, given = _frames.as_pandas(given), _frames.without_arrow(given)
    if readers == Readers.estimators and not _frames.is_readable(table):
        readers = Readers.nobody
    if readers == Readers.nobody and (named := [name for name in OF_COLUMNS if request.has(name)]):
        raise Error(f"X goes to the estimators as it is, so {named[0]} cannot apply to it. Change X instead.")
    features = _frames.stand_in_for(table) if readers == Readers.nobody else _frames.frame_of(table, "X")
    data, kept, is_all_coded = _native.Data.of(request, labelled_frame(table, features, y, groups), readers)
    columns = _frames.columns_of(data.columns, table) if _frames.has_columns(table) else ()
    is_whole = readers == Readers.nobody or len(kept) == np.shape(table)[1]
    own = Given(given, None if is_whole else kept, is_all_coded, not (request.has("ignore") or request.has("features")))
    own_groups = None if groups is None else vector_of(groups, "groups")
    return replace(with_classes(data, y), _columns=columns, _given=own, _groups=own_groups)


def data_of(
    request: _native.Request,
    table: Any,
    y: Any,
    groups: Any = None,
    time: Any = None,
    readers: Readers = Readers.built_in,
) -> Data:
    if isinstance(groups, str):
        if groups != "none":
            raise Error("groups takes a value for each row, or 'none'. Give a file's column to foldspan.read().")
        request.set("group", groups)
        groups = None
    if isinstance(table, str | os.PathLike):
        raise Error("X is a path. Pass foldspan.read(path, target=...) in its place.")
    check_index(table, time, "time")
    if not isinstance(table, Data):
        table, groups = from_arrays(request, table, y, groups, readers), None
    elif y is not None:
        raise Error("the data has its target already. Name models as a keyword.")
    elif late := [name for name in ("task", *OF_COLUMNS) if request.has(name)]:
        raise Error(f"the data has been read already. Give {late[0]} to foldspan.read().")
    data: Data = table if groups is None else replace(table, _groups=vector_of(groups, "groups"))
    names = None if groups is None else [text_of(group) for group in vector_of(groups, "groups")]
    times = None if time is None else times_of(time)
    return replace(data, _data=data._data.described(request, names, name_of(groups) or "groups", times))


def with_roles(rows: _native.Dataset, table: Any, roles: Mapping[str, Any]) -> _native.Dataset:
    """`roles` may have weights, by and hold_out_by, each with a value for each row."""
    for keyword, values in roles.items():
        if isinstance(values, str):
            raise Error(f"{keyword} takes a value for each row. Give a file's column to foldspan.read().")
        if values is not None:
            check_index(table, values, keyword)
            cells = vector_of(values, keyword)
            if keyword == "weights" and cells.dtype.kind not in "iufb":
                raise Error("weights takes a number for each row.")
            own = list(map(float if keyword == "weights" else text_of, cells))
            rows = getattr(rows, keyword)(name_of(values) or keyword, own)
    return rows


def companion(request: _native.Request, data: Data, given: Any, keyword: str) -> _native.Dataset:
    """Test or calibration rows, with the columns of `data`."""
    if isinstance(given, Data):
        data._data.keep_inputs_of(given._data)
        return given._data.rows
    if not isinstance(given, tuple) or len(given) not in (2, 3, 4):
        raise Error(f"{keyword} takes (X, y), with any groups and weights, or a path if the data came from a file.")
    table, y, groups, weights = (*given, None, None)[:4]
    table = _frames.in_order_of(_frames.as_pandas(table), data._data.columns)
    text = _frames.categories_among(data._data.columns)
    features = _frames.frame_of(table, "X", text) if data._data.shape[1] else _frames.stand_in_for(table)
    if weights is None and data._data.has_weights:
        raise Error(f"X has weights, so {keyword} needs its own: give (X, y, groups or None, weights).")
    rows = data._data.matching(request, labelled_frame(table, features, y, groups))
    return with_roles(rows, table, {"weights": weights})
