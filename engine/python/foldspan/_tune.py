"""Tuning an estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Tune:
    """An estimator whose parameters foldspan's inner folds choose within each fit, by the run's main metric.

    `grid` maps parameters to their values, or is a list of such dicts, as for GridSearchCV. Ties go to the earlier
    value, so list the simplest first.
    """

    estimator: Any
    grid: Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Sequence[Any]]]
