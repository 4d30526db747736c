"""A scikit-learn scorer as a metric."""

import inspect
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils.metaestimators import available_if

from . import _native
from ._data import classes_among, labelled
from ._frames import Matrix
from ._messages import Error


class KnownValues(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A scorer asks an estimator for predictions. This one has them already."""

    predictions: NDArray[Any]

    def predict(self, _: object) -> NDArray[Any]:
        return self.predictions


class KnownClasses(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Its classes and their columns are in NumPy's order, as scikit-learn's metrics assume."""

    classes_: NDArray[Any]
    predictions: NDArray[Any]
    outputs: Matrix
    has_probabilities: bool

    def predict(self, _: object) -> NDArray[Any]:
        return self.predictions

    @available_if(lambda self: self.has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, _: object) -> Matrix:
        return self.outputs

    @available_if(lambda self: not self.has_probabilities)  # type: ignore[untyped-decorator]
    def decision_function(self, _: object) -> Matrix:
        return (self.outputs[:, 1] - self.outputs[:, 0]) / 2 if len(self.classes_) == 2 else self.outputs


def scorer_of(name: str, given: Any) -> Any:
    """`given` is a scorer, or scikit-learn's name for one."""
    if isinstance(given, str) and given in get_scorer_names():
        return get_scorer(given)
    if not callable(given):
        raise Error(f"the metric {name!r} is not a scorer. Make one with sklearn.metrics.get_scorer or make_scorer.")
    return given


def name_of(scorer: Any) -> str:
    """With the scorer's settings, since a checkpoint knows a metric by its name."""
    function = getattr(scorer, "_score_func", scorer)
    if not (name := getattr(function, "__name__", "")).isidentifier():
        raise Error("this scorer has no name. Pass it as metrics={'name': scorer}, with metric='name'.")
    settings = ",".join(f"{key}={value}" for key, value in sorted(getattr(scorer, "_kwargs", {}).items()))
    return ("neg_" if getattr(scorer, "_sign", 1) < 0 else "") + name + (f"({settings})" if settings else "")


def metric_of(name: str, scorer: Any, labels: NDArray[Any]) -> _native.Metric:
    def score(
        truth: Matrix, predicted: Matrix, outputs: Matrix, weights: Matrix, count: int, has_probabilities: bool
    ) -> float:
        classes = classes_among(labels, count)
        known = KnownClasses() if len(classes) else KnownValues()
        known.predictions = labelled(predicted, classes)
        if isinstance(known, KnownClasses):
            order = np.argsort(classes)
            known.classes_, known.outputs = classes[order], outputs[:, order]
            known.has_probabilities = has_probabilities
        weighted = {"sample_weight": weights} if len(weights) else {}
        return float(scorer(known, np.empty((len(truth), 0)), labelled(truth, classes), **weighted))

    parameters = inspect.signature(getattr(scorer, "_score_func", scorer)).parameters
    return _native.python_metric(name, score, "sample_weight" in parameters)
