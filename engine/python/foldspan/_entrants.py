"""From estimators to the engine's models."""

import itertools
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import clone, is_classifier
from sklearn.model_selection import ParameterGrid

from . import _native
from ._contestant import Contestant, Fit, weights_keyword
from ._data import OF_UNLIKE_TARGETS, Data, classes_among
from ._frames import Matrix
from ._identity import checksum_of
from ._inputs import Form, Inputs
from ._messages import Error
from ._native import StopToken
from ._tune import Tune
from ._workers import InProcess, Runner, Work

# A parameter, its value, and whether that lies at an end of its grid.
Setting = tuple[str, str, bool]
ROWS_OF_TRIAL = 50


def name_of(estimator: Any) -> str:
    steps = [step for _, step in getattr(estimator, "steps", [("", estimator)]) if hasattr(step, "fit")]
    return " + ".join(type(step).__name__ for step in steps)


def is_on_edge(value: Any, values: Sequence[Any]) -> bool:
    """Nothing lies below 0, nor between 0 and the whole number 1; and a share cannot pass 1."""
    if len(values) < 3 or not all(isinstance(one, Real) and not isinstance(one, bool) for one in values):
        return False
    return bool(value in (min(values), max(values)) and value not in (0, 1))


def settings_of(point: Mapping[str, Any], grid: Mapping[str, Sequence[Any]]) -> list[Setting]:
    return [(name, " ".join(str(point[name]).split()), is_on_edge(point[name], grid[name])) for name in sorted(point)]


def points_of(tune: Tune) -> list[tuple[Any, list[Setting]]]:
    grids = [tune.grid] if isinstance(tune.grid, Mapping) else tune.grid
    try:
        return [
            (clone(tune.estimator).set_params(**clone(point, safe=False)), settings_of(point, grid))
            for grid in grids
            for point in ParameterGrid(grid)
        ]
    except (TypeError, ValueError) as error:
        raise Error(f"Tune cannot use this grid for {name_of(tune.estimator)}: {error}") from error


def gives_probabilities(contestant: Contestant, data: Data, inputs: Inputs) -> bool:
    """Some estimators, such as a stack, cannot tell before they are fitted, so they are tried on a few rows."""
    estimator = contestant.estimator
    if not len(contestant.classes) or hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function"):
        return hasattr(estimator, "predict_proba")
    targets = np.asarray(data._data.targets)
    rows = np.sort(np.concatenate([np.flatnonzero(targets == one)[:ROWS_OF_TRIAL] for one in np.unique(targets)]))
    features = np.empty((len(rows), 0)) if inputs.tables else data.features[rows]
    contestant = replace(contestant, classes=classes_among(contestant.classes, len(data._data.classes)))
    work = partial(contestant.train, features=features, rows=rows, targets=targets[rows], weights=np.empty(0))
    trial = InProcess(inputs).call("", work, 0, None)
    return not trial.failure and hasattr(trial.value.estimator, "predict_proba")


@dataclass(frozen=True)
class Entry:
    """An estimator, or the candidates of a tuned one, with all that only the caller's process can tell."""

    name: str
    candidates: Sequence[tuple[str, Contestant, list[Setting]]]  # Each begins with its identity.
    is_tuned: bool

    def with_classes(self, classes: NDArray[Any]) -> "Entry":
        candidates = [(key, replace(one, classes=classes), rest) for key, one, rest in self.candidates]
        return replace(self, candidates=candidates)

    def model(self, request: _native.Request, runner: Runner, fits: "Fits") -> _native.Model:
        grid = []
        for identity, contestant, settings in self.candidates:
            own = replace(contestant, marks_decisions=not request.has("prediction-interval"))
            traits = bool(len(contestant.classes)), contestant.has_probabilities, bool(runner.inputs.tables)
            entrant = Entrant(identity, own, runner, fits)
            grid.append((_native.estimator_model(identity, *traits, contestant.takes_weights, entrant), settings))
        return (_native.tuned_model(request, grid) if self.is_tuned else grid[0][0]).named(self.name)


def entry_of(given: Any, data: Data, form: Form, inputs: Inputs, unseen: str) -> Entry:
    """`unseen` is a checksum of those inputs that the engine does not see."""
    points = points_of(given) if isinstance(given, Tune) else [(clone(given), [])]
    candidates = []
    for estimator, settings in points:
        name, classifies = name_of(estimator), is_classifier(estimator)
        if classifies != bool(len(data._classes)):
            wanted, found = ("classification", "numbers") if classifies else ("regression", "classes")
            raise Error(
                f"{name} is for {wanted}, but the target holds {found}. If that is wrong, pass task='{wanted}'."
            )
        weights = (value for key, value in estimator.get_params().items() if key.endswith("class_weight"))
        if not data._are_alike and any(isinstance(value, Mapping) for value in weights):
            raise Error(OF_UNLIKE_TARGETS.format(f"the class_weight of {name}"))
        contestant = Contestant(estimator, data._classes, form, get_config(), bool(weights_keyword(estimator)))
        if data._data.has_weights and not contestant.takes_weights:
            raise Error(f"{name} takes no sample_weight. Leave out the weights or this model.")
        contestant = replace(contestant, has_probabilities=gives_probabilities(contestant, data, inputs))
        candidates.append((f"{name} {checksum_of(estimator)}{unseen}", contestant, settings))
    is_tuned = isinstance(given, Tune)
    return Entry(f"tuned {name_of(given.estimator)}" if is_tuned else name_of(given), candidates, is_tuned)


# Those that the engine still holds, by their keys.
Fits = weakref.WeakValueDictionary[float, Fit]
keys = itertools.count(1)


@dataclass(frozen=True)
class Entrant:
    """What the engine calls."""

    identity: str
    contestant: Contestant
    runner: Runner
    fits: Fits

    def ask(self, work: Work, seed: int, stop: StopToken) -> tuple[Any, list[str], float]:
        answer = self.runner.call(self.identity, work, seed, stop)
        if answer.failure:
            raise RuntimeError(answer.failure)
        return answer.value, answer.warnings, answer.seconds

    def with_classes(self, count: int) -> Contestant:
        return replace(self.contestant, classes=classes_among(self.contestant.classes, count))

    def fit(self, training: dict[str, Any], classes: int, seed: int, stop: StopToken) -> Any:
        fit, *rest = self.ask(partial(self.with_classes(classes).train, **training), seed, stop)
        fit.key = next(keys)
        self.fits[fit.key] = fit
        return fit, *rest

    def fit_predict(self, training: dict[str, Any], classes: int, test: Matrix, seed: int, stop: StopToken) -> Any:
        return self.ask(partial(self.with_classes(classes).train_and_predict, test=test, **training), seed, stop)
