"""A scikit-learn estimator's fits, as the workers make them."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from ._data import labelled
from ._frames import Matrix, count_rows
from ._inputs import Form, Inputs, Rows, rows_of


def seeded(estimator: Any, seed: int) -> Any:
    """A clone whose every unset random_state has a seed of its own."""
    estimator = clone(estimator)
    parameters = estimator.get_params()
    unseeded = [name for name, value in parameters.items() if name.endswith("random_state") and value is None]
    seeds = [seed, *np.random.default_rng(seed).integers(2**31, size=len(unseeded)).tolist()]
    if unseeded:
        estimator.set_params(**dict(zip(unseeded, seeds, strict=False)))
    return estimator


def last_of(fitted: Any) -> Any:
    """The estimator that has the last word in a pipeline, a search or another wrapper."""
    if hasattr(fitted, "steps"):
        return last_of(fitted.steps[-1][1])
    names = ("best_estimator_", "final_estimator_", "estimator_")
    inner = next((vars(fitted)[name] for name in names if name in vars(fitted)), None)
    return fitted if inner is None else last_of(inner)


def weights_keyword(estimator: Any) -> str:
    """That by which fit() takes sample weights; empty if there is none. A pipeline's steps get none."""
    if get_config()["enable_metadata_routing"] and isinstance(get_routing_for_object(estimator), MetadataRouter):
        return "".join(get_routing_for_object(estimator).consumes("fit", ["sample_weight"]))
    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        return weights_keyword(last) and f"{name}__{weights_keyword(last)}"
    if hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions"):
        return weights_keyword(estimator.estimator)
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else ""


@dataclass(frozen=True)
class Contestant:
    estimator: Any
    classes: NDArray[Any]
    form: Form
    config: dict[str, Any]  # The caller's settings of scikit-learn.
    takes_weights: bool
    has_probabilities: bool = False
    marks_decisions: bool = True  # Prediction sets go by the probabilities alone.

    def train(self, inputs: Inputs, seed: int, features: Matrix, rows: Rows, targets: Matrix, weights: Matrix) -> "Fit":
        order = inputs.order_of(rows)
        rows, targets = rows[order].astype(np.intp), targets[order]
        with config_context(**self.config):
            estimator = seeded(self.estimator, seed)
            table = rows_of(inputs.tables[0], rows) if inputs.tables else self.form.of_features(features[order])
            labels = self.classes
            # XGBoost takes only the labels 0, 1, 2 and so on, with none left out.
            parts = (estimator, *estimator.get_params().values())
            if len(labels) and any(type(part).__module__.startswith("xgboost") for part in parts):
                is_present = np.isin(np.arange(len(labels)), targets)
                labels = np.where(is_present, is_present.cumsum() - 1, -1)
            fit = Fit(self, estimator, {label: place for place, label in enumerate(labels)}, rows)
            routed = {}
            if inputs.groups is not None and self.config.get("enable_metadata_routing"):
                names = get_routing_for_object(estimator).consumes("fit", ["groups"])
                routed = dict.fromkeys(names, inputs.groups[rows])
            if len(weights):
                routed[weights_keyword(estimator)] = weights[order]
            estimator.fit(fit.seen(table), labelled(targets, labels), **routed)
        # Margins of pairs of classes are no scores of classes. An SVM votes alike in either shape.
        if getattr(last := last_of(estimator), "decision_function_shape", None) == "ovo":
            last.decision_function_shape = "ovr"
        return fit

    def train_and_predict(self, inputs: Inputs, seed: int, test: Matrix, **training: Any) -> Matrix:
        fit = self.train(inputs, seed, **training)
        if not inputs.tables:
            return fit.outputs(self.form.of_features(test), self.marks_decisions)
        outputs = np.empty((len(test), len(self.classes) or 1))
        for is_there, table in inputs.parts(test[:, 0].astype(np.intp)):
            outputs[is_there] = fit.outputs(table, self.marks_decisions)
        return outputs


@dataclass(eq=False)
class Fit:
    contestant: Contestant
    estimator: Any
    places: dict[Any, int]  # Of the estimator's labels among the engine's classes.
    rows: Rows
    key: float = 0  # By which the engine's model knows it.

    def seen(self, table: Any) -> Any:
        """Of a precomputed kernel or distances, only the columns of the training rows."""
        return _safe_indexing(table, self.rows, axis=1) if takes_pairs(self.estimator) else table

    def __call__(self, features: Matrix) -> Matrix:
        return self.outputs(self.contestant.form.of_features(features), None)

    def predicted(self, table: Any) -> Matrix:
        """Values, or the places of classes."""
        with config_context(**self.contestant.config):
            predictions = np.ravel(self.estimator.predict(self.seen(table)))
        if len(predictions) != count_rows(table):
            raise ValueError(f"predict() gave {len(predictions)} values for {count_rows(table)} rows")
        return np.array([self.places[label] for label in predictions] if self.places else predictions, float)

    def outputs(self, table: Any, marks_decisions: bool | None) -> Matrix:
        """The engine predicts the class with the largest output. With None, that may differ from predict()."""
        if not self.places:
            return self.predicted(table)[:, None]
        rows, predicted = np.arange(count_rows(table)), self.predicted(table).astype(np.intp)
        scores = self.scores(self.seen(table), predicted)
        outvoted = rows[scores.argmax(axis=1) != predicted]
        chosen = outvoted, predicted[outvoted]
        if not self.contestant.has_probabilities:
            scores[chosen] = np.nextafter(scores[outvoted].max(axis=1), np.inf)
        elif marks_decisions:
            # The engine undoes this; see take_decisions().
            own = np.maximum(scores[chosen], np.finfo(float).tiny)
            scores[outvoted] *= -1
            scores[chosen] = own
        elif marks_decisions is not None and len(outvoted):
            warnings.warn(
                "beside prediction sets, the most probable class is scored, and predict() differs", stacklevel=1
            )
        return scores

    def scores(self, table: Any, predicted: Rows) -> Matrix:
        scores = np.zeros((len(predicted), len(self.contestant.classes)))
        with config_context(**self.contestant.config):
            if self.contestant.has_probabilities:
                own = self.estimator.predict_proba(table)
            elif hasattr(self.estimator, "decision_function"):
                own = np.asarray(self.estimator.decision_function(table))
                own = np.column_stack([-own, own]) if own.ndim == 1 else own
                scores[:] = own.min(axis=1, keepdims=True) - 1
            else:
                scores[np.arange(len(predicted)), predicted] = 1
                return scores
        scores[:, [self.places[label] for label in self.estimator.classes_]] = own
        return scores


def takes_pairs(estimator: Any) -> bool:
    return bool(get_tags(estimator).input_tags.pairwise)
