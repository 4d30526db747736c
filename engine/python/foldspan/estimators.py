"""foldspan's models and plans for scikit-learn."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _frames, _keywords, _native
from ._data import data_of, labelled
from ._fitted import fit, predicted_parts
from ._frames import Matrix

__all__ = ["Classifier", "Regressor", "Splitter"]


class _Spec(BaseEstimator):  # type: ignore[misc]
    def __init__(self, spec: str, seed: int = 0, threads: int | None = None) -> None:
        self.spec = spec
        self.seed = seed
        self.threads = threads

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Tuning keeps the rows of a group together."""
        task = "classification" if isinstance(self, ClassifierMixin) else "regression"
        checks = {"ensure_all_finite": "allow-nan", "ensure_min_samples": 2, "y_numeric": task == "regression"}
        features, y = validate_data(self, X, y, dtype=np.float64, **checks)
        if task == "classification":
            check_classification_targets(y)
        keywords: Any = {"task": task, "groups": groups, "method": "none", "seed": self.seed, "threads": self.threads}
        # In a pipeline, the rows and columns are those that the caller has chosen.
        keywords["accept"] = _native.checks_of_data()
        # A frame's names may give the spectral axis.
        self.model_ = fit(X if _frames.is_frame(X) else features, y, self.spec, weights=sample_weight, **keywords)
        if task == "classification":
            self.classes_ = np.sort(self.model_.classes)
        return self

    def _predict(self, X: Any) -> dict[str, Any]:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, dtype=np.float64, order="C", ensure_all_finite="allow-nan")
        return predicted_parts(self.model_._model, rows, None)

    def predict(self, X: Any) -> NDArray[Any]:
        predictions = self._predict(X)["prediction"]
        return labelled(predictions, self.model_.classes)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class Regressor(RegressorMixin, _Spec):  # type: ignore[misc]
    """A spec, such as "snv | pls", as a regressor. After fit(), `model_` is its foldspan.FittedModel."""


class Classifier(ClassifierMixin, _Spec):  # type: ignore[misc]
    """As Regressor. It has predict_proba() if the model gives probabilities, and else decision_function()."""

    def _has_probabilities(self) -> bool:
        return _native.Registry.of(_native.Request(_native.Command.fit)).parse(self.spec).has_probabilities

    def _scores(self, X: Any) -> Matrix:
        scores: Matrix = self._predict(X)["scores"].reshape(-1, len(self.classes_))
        return scores[:, np.argsort(self.model_.classes)]

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Matrix:
        return self._scores(X)

    @available_if(lambda self: not self._has_probabilities())  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Matrix:
        scores = self._scores(X)
        return (scores[:, 1] - scores[:, 0]) / 2 if len(self.classes_) == 2 else scores


@dataclass(eq=False, repr=False)
class Splitter(BaseCrossValidator):  # type: ignore[misc]
    """The splits that evaluate() makes with these keywords. Groups stay whole, and classes are spread evenly."""

    # Asks scikit-learn's metadata routing for the groups.
    __metadata_request__split = {"groups": True}

    folds: int | None = None
    repeats: int | None = None
    _: KW_ONLY
    holdout: float | None = None
    bootstrap: int | None = None
    seed: int = 0
    task: Literal["classification", "regression"] | None = None

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """A row that the bootstrap drew twice comes twice."""
        rows = _frames.count_rows(X)
        keywords = {name: getattr(self, name) for name in ("folds", "repeats", "holdout", "bootstrap", "task", "seed")}
        if y is None:
            y, keywords["task"] = np.arange(rows), "regression"
        request = _keywords.request_of(_native.Command.splits, keywords | {"accept": "all"})
        data = data_of(request, np.zeros((rows, 1)), y, groups)
        for train, counts, test in _native.list_splits(request, data._data):
            yield np.repeat(train.astype(np.intp), counts), test.astype(np.intp)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        if X is not None:
            return sum(1 for _ in self.split(X, y, groups))
        return self.bootstrap or (self.repeats or 10) * (1 if self.holdout else self.folds or 10)
