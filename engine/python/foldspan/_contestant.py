"""A scikit-learn estimator as a model."""

import tempfile
import warnings
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier

from . import _frames, _native, _workers
from ._data import Data, labelled
from ._frames import Column, Matrix
from ._identity import checksum_of
from ._messages import Error

Rows = NDArray[np.uint32]
Predictor = Callable[[Matrix], Matrix]


@contextmanager
def reporting() -> Iterator[list[str]]:
    """Gives the warnings as a list, and puts an exception's type into its message."""
    texts: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield texts
        except Exception as error:
            raise RuntimeError(f"{type(error).__name__}: {' '.join(str(error).split())}") from None
    texts += [f"{one.category.__name__}: {str(one.message).strip()}".partition("\n")[0] for one in caught]


@dataclass(frozen=True)
class Contestant:
    estimator: Any
    classes: NDArray[Any]
    columns: Sequence[Column]
    has_probabilities: bool

    def fit(self, features: Matrix, targets: Matrix, seed: int, stop: _native.StopToken) -> Any:
        return _workers.call(stop, self.train, features, targets, seed)

    def share(self, features: Matrix) -> "SharedFeatures":
        return SharedFeatures(self, features)

    # The rest runs in a worker, but for predictions of a fit that has come back from one.

    def table(self, features: Matrix) -> Any:
        return _frames.decode(features, self.columns) if self.columns else features

    def train(self, features: Matrix, targets: Matrix, seed: int) -> tuple[Predictor, list[str]]:
        with reporting() as texts:
            estimator = clone(self.estimator)
            parameters = estimator.get_params()
            unseeded = [name for name, value in parameters.items() if name.endswith("random_state") and value is None]
            estimator.set_params(**dict.fromkeys(unseeded, seed))
            labels = self.classes
            # XGBoost takes only the labels 0, 1, 2 and so on, with none left out.
            if len(labels) and any(
                type(part).__module__.startswith("xgboost") for part in (estimator, *parameters.values())
            ):
                is_present = np.isin(np.arange(len(labels)), targets)
                labels = np.where(is_present, is_present.cumsum() - 1, -1)
            estimator.fit(self.table(features), labelled(targets, labels))
        return partial(self.outputs, estimator, {label: place for place, label in enumerate(labels)}), texts

    def outputs(self, estimator: Any, places: dict[Any, int], features: Matrix) -> Matrix:
        table = self.table(features)
        if not len(self.classes):
            return np.ascontiguousarray(estimator.predict(table), np.float64)
        known = [places[label] for label in estimator.classes_]
        rows = np.arange(len(features))
        scores = np.zeros((len(rows), len(self.classes)))
        predicted = np.array([places[label] for label in np.ravel(estimator.predict(table))])
        if self.has_probabilities:
            scores[:, known] = estimator.predict_proba(table)
            if np.any(scores[rows, predicted] < scores.max(axis=1)):
                warnings.warn("predict() does not always give the most probable class, which is scored", stacklevel=1)
            return scores
        if hasattr(estimator, "decision_function"):
            margins = estimator.decision_function(table)
            margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
            scores[:] = margins.min(axis=1, keepdims=True) - 1
            scores[:, known] = margins
            # The engine predicts the largest score, and an SVM's vote can go otherwise.
            outvoted = rows[scores.argmax(axis=1) != predicted]
            scores[outvoted, predicted[outvoted]] = np.nextafter(scores[outvoted].max(axis=1), np.inf)
        else:
            scores[rows, predicted] = 1
        return scores

    def train_and_predict(
        self, path: str, train: Rows, targets: Matrix, test: Rows, seed: int
    ) -> tuple[Matrix, list[str]]:
        features = np.asarray(np.load(path, mmap_mode="r"))
        predictor, texts = self.train(features[train], targets, seed)
        with reporting() as more:
            outputs = predictor(features[test])
        return outputs, texts + more


class SharedFeatures:
    """The features in a temporary file, which the workers map."""

    def __init__(self, contestant: Contestant, features: Matrix) -> None:
        self.contestant = contestant
        self.file = tempfile.NamedTemporaryFile(prefix="foldspan-", suffix=".npy")
        weakref.finalize(self, self.file.close)
        np.save(self.file, features)
        self.file.flush()

    def fit_predict(self, train: Rows, targets: Matrix, test: Rows, seed: int, stop: _native.StopToken) -> Any:
        return _workers.call(stop, self.contestant.train_and_predict, self.file.name, train, targets, test, seed)


def model_of(estimator: Any, data: Data) -> _native.Model:
    steps = [step for _, step in getattr(estimator, "steps", [("", estimator)]) if hasattr(step, "fit")]
    name = " + ".join(type(step).__name__ for step in steps)
    classifies = is_classifier(estimator)
    if classifies != bool(len(data._classes)):
        wanted, found = ("classification", "numbers") if classifies else ("regression", "classes")
        raise Error(f"{name} is for {wanted}, but the target holds {found}. If that is wrong, pass task='{wanted}'.")
    contestant = Contestant(clone(estimator), data._classes, data._columns, hasattr(estimator, "predict_proba"))
    identity = f"{name} {checksum_of(estimator)}"
    return _native.estimator_model(identity, classifies, contestant.has_probabilities, contestant).named(name)
