"""The keywords of the public functions. Each is the command line's flag of that name; see the manual."""

import difflib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from typing import Any, Literal, TypedDict

from ._messages import Error

PathLike = str | os.PathLike[str]
Names = str | int | Iterable[str | int]
Task = Literal["classification", "regression"]


class Format(TypedDict, total=False):
    transpose: bool
    sheet: str | int
    missing: Names
    not_missing: Names
    delimiter: str
    decimal: str
    thousands: str
    encoding: str
    skip: int
    drop_lines: Names
    annotations: Names
    files: str
    name_separator: str
    header: bool
    row_names: bool


class About(TypedDict, total=False):
    task: Task
    positive: Any
    name: str
    unit: str


class Columns(Format, About, total=False):
    group: str | int
    groups: str | int  # The same, by the name that it has beside arrays.
    ignore: Names
    where: Mapping[str, Names]


class Read(Columns, total=False):
    target: str | int
    time: str | int
    features: Names
    categorical: Names
    labels: PathLike
    id: str | int


class Machine(TypedDict, total=False):
    threads: int
    cpu_level: Literal["baseline", "avx2", "avx512"]


class Statistics(TypedDict, total=False):
    seed: int
    level: float
    interval: str
    compare: str
    control: str
    specificity: float
    resamples: int
    equivalence: float


class Fitting(About, Machine, total=False):
    groups: Any  # One label for each row.
    time: Any  # One number or date for each row.
    inner_folds: int
    rule: Literal["best", "one-se"]
    plugin: PathLike | Iterable[PathLike]
    method: str
    folds: int
    test_labels: PathLike
    memory: int | str
    save: PathLike


class Evaluate(Fitting, Statistics, total=False):
    repeats: int
    bootstrap: int
    leave_one_out: bool
    holdout: float
    forward: int
    gap: int
    time_gap: float | timedelta
    window: int
    splits: Any  # A scikit-learn splitter, pairs of training and test rows, or a file.
    test: Any  # (X, y), Data, or for Data from a file another file.
    metric: Any  # A name, or a scikit-learn scorer.
    metrics: Mapping[str, Any]  # Further scorers, by name.
    permutations: int
    train_scores: bool
    explain: bool
    learning_curve: bool
    prediction_interval: float
    checkpoint: PathLike
    predictions: PathLike
    progress: bool | Callable[[int, int], object]


class Fit(Fitting, total=False):
    seed: int
    level: float
    metric: str
    calibration: Any  # As `test`.
    calibration_share: float


class Score(Columns, Machine, Statistics, total=False):
    truth: str | int
    prediction: str | int
    columns: Mapping[str, str]  # Other columns that have unusual names, by their usual ones.
    metric: str


class Compare(TypedDict, total=False):
    metric: str
    lower_is_better: bool
    control: str
    level: float


LISTS = {"missing", "not_missing", "drop_lines", "annotations", "ignore", "features", "categorical", "plugin"}
TEXTS = {"sheet", "target", "group", "id", "truth", "prediction"}
DICTS = {"where": "{'class': ['a', 'b']}", "columns": "{'fold': 'cv'}"}


def texts(values: Any) -> list[str]:
    is_one = isinstance(values, str | os.PathLike) or not isinstance(values, Iterable)
    return [str(value) for value in ([values] if is_one else values)]


def bytes_of(size: str) -> int:
    if not (parts := re.fullmatch(r"(\d+(?:\.\d+)?) *([KMGT]?)(?:I?B)?", size.upper())):
        raise Error(f"memory takes a number of bytes, or a size such as '500M' or '16G', not {size!r}.")
    return int(float(parts[1]) * 1024 ** " KMGT".index(parts[2] or " "))


def checked(given: Mapping[str, Any], known: type) -> dict[str, Any]:
    """In the forms that the native module takes. None stands for the default."""
    names = known.__annotations__
    keywords = {}
    for name, value in given.items():
        if name not in names:
            hint = "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(name, names, 1, 0.8))
            hint = f" Call to_{name}(path) on the result." if name in ("html", "json") else hint
            raise TypeError(f"there is no keyword {name} here.{hint}")
        if value is None:
            continue
        if name in DICTS and not isinstance(value, Mapping):
            raise TypeError(f"{name} takes a dict, such as {DICTS[name]}, not {value!r}.")
        if name in LISTS:
            value = texts(value)
        elif name in TEXTS:
            value = str(value)
        elif name == "where":
            value = [(column, texts(kept)) for column, kept in value.items()]
        elif name == "columns":
            value = list(value.items())
        elif name == "memory" and isinstance(value, str):
            value = bytes_of(value)
        elif isinstance(value, timedelta):
            value = value.total_seconds()
        keywords[name] = value
    return keywords


def naming_columns(given: Mapping[str, Any], known: type) -> dict[str, Any]:
    """As checked(), for the keywords of a file, where these name a column or a label."""
    keywords = checked(given, known)
    if "groups" in keywords:
        keywords["group"] = keywords.pop("groups")
    return keywords | {name: str(keywords[name]) for name in ("group", "time", "positive") if name in keywords}
