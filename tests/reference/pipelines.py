"""Steps, pipelines, nested tuning and probabilities, by scikit-learn and SciPy.

Rows are dealt into six groups and each outer split holds one out. Five inner folds over the other five groups can
only be those groups, so both sides use the same inner splits without sharing a random stream.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from common import load, write
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.signal import savgol_filter
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, scale

Array = NDArray[np.float64]
Rows = NDArray[np.int64]


class Msc(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    def fit(self, x: Array, _y: Array | None = None) -> Self:
        self.reference_ = x.mean(axis=0)
        return self

    def transform(self, x: Array) -> Array:
        slopes, offsets = np.polyfit(self.reference_, x.T, 1)
        return np.asarray((x - offsets[:, None]) / slopes[:, None])


class Savgol(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(self, window: int = 11, order: int = 2, deriv: int = 0) -> None:
        self.window, self.order, self.deriv = window, order, deriv

    def fit(self, _x: Array, _y: Array | None = None) -> Self:
        return self

    def transform(self, x: Array) -> Array:
        return np.asarray(savgol_filter(x, self.window, self.order, deriv=self.deriv))


class Plsda(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(self, components: int = 2) -> None:
        self.components = components

    def fit(self, x: Array, y: Array) -> Self:
        self.classes_ = np.unique(y)
        self.pls_ = pls(self.components).fit(x, (y[:, None] == self.classes_).astype(float))
        return self

    def decision_function(self, x: Array) -> Array:
        return np.asarray(self.pls_.predict(x))

    def predict(self, x: Array) -> Array:
        return np.asarray(self.classes_[self.decision_function(x).argmax(axis=1)])


class RelativeRidge(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(self, share: float = 1) -> None:
        self.share = share

    def fit(self, x: Array, y: Array) -> Self:
        self.ridge_ = ridge(self.share * float(((x - x.mean(axis=0)) ** 2).sum())).fit(x, y)
        return self

    def predict(self, x: Array) -> Array:
        return np.asarray(self.ridge_.predict(x))


def pls(components: int = 2) -> PLSRegression:
    return PLSRegression(components, scale=False, tol=1e-22, max_iter=100_000)


def ridge(alpha: float = 1) -> Ridge:
    return Ridge(alpha, solver="svd")


def snv() -> FunctionTransformer:
    return FunctionTransformer(lambda x: scale(x, axis=1))


def pca(components: int = 2) -> PCA:
    return PCA(components, svd_solver="full")


def outer_splits(groups: Rows) -> Iterator[tuple[Rows, Rows]]:
    """Holds out group 0, 1 and 2. The last split also draws each training group one to three times."""
    for held_out in range(3):
        train = np.flatnonzero(groups != held_out)
        yield np.repeat(train, 1 + groups[train] % 3 if held_out == 2 else 1), np.flatnonzero(groups == held_out)


def inner_splits(groups: Rows) -> list[tuple[Rows, Rows]]:
    return list(LeaveOneGroupOut().split(groups, groups=groups))


def first_of_the_best(results: dict[str, Array]) -> int:
    scores = results["mean_test_score"]
    return int(np.argmax(scores >= scores.max() - 1e-12 * abs(scores.max())))


@dataclass
class Study:
    x: Array
    y: Array
    groups: Rows
    values: dict[str, ArrayLike] = field(default_factory=dict)

    def outputs(self, model: Any, test: Rows) -> Array:
        method = model.decision_function if hasattr(model, "decision_function") else model.predict
        return np.ravel(method(self.x[test]))

    def fixed(self, key: str, *stages: Any) -> None:
        self.values[key] = np.concatenate(
            [
                self.outputs(clone(make_pipeline(*stages)).fit(self.x[train], self.y[train]), test)
                for train, test in outer_splits(self.groups)
            ]
        )

    def tuned(self, key: str, scoring: str, grid: dict[str, list[Any]], *stages: Any) -> None:
        """Each list of the grid runs from the simplest value."""
        points = [{name: [value] for name, value in zip(grid, point, strict=True)} for point in product(grid)]
        outputs, choices = [], []
        for train, test in outer_splits(self.groups):
            folds = inner_splits(self.groups[train])
            search = GridSearchCV(make_pipeline(*stages), points, scoring=scoring, cv=folds, refit=first_of_the_best)
            outputs.append(self.outputs(search.fit(self.x[train], self.y[train]).best_estimator_, test))
            choices += [search.best_params_[name] for name in grid]
        self.values[key] = np.concatenate(outputs)
        self.values[f"{key}.choices"] = choices

    def platt(self, key: str, *stages: Any) -> None:
        outputs = []
        for train, test in outer_splits(self.groups):
            model = CalibratedClassifierCV(make_pipeline(*stages), cv=inner_splits(self.groups[train]), ensemble=False)
            outputs.append(np.ravel(model.fit(self.x[train], self.y[train]).predict_proba(self.x[test])))
        self.values[key] = np.concatenate(outputs)

    def softmax(self, key: str, model: Any, balance: bool) -> None:
        outputs = []
        for train, test in outer_splits(self.groups):
            x, y = self.x[train], self.y[train].astype(int)
            scores = np.zeros((len(y), y.max() + 1))
            for inner, held_out in inner_splits(self.groups[train]):
                scores[held_out] = clone(model).fit(x[inner], y[inner]).decision_function(x[held_out])
            point = fit_softmax(scores, y, balance)
            outputs.append(softmax(point[0] * clone(model).fit(x, y).decision_function(self.x[test]) + point[1:], 1))
        self.values[key] = np.concatenate(outputs)


def product(grid: dict[str, list[Any]]) -> Iterator[tuple[Any, ...]]:
    return itertools.product(*grid.values())


def fit_softmax(scores: Array, y: Rows, balance: bool) -> Array:
    classes = scores.shape[1]
    sizes = np.bincount(y)[y][:, None]
    targets = np.where(y[:, None] == np.arange(classes), (sizes + 1) / (sizes + 2), 1 / (sizes + 2) / (classes - 1))
    weighted = targets / sizes if balance else targets

    def loss(point: Array) -> float:
        return float(-(weighted * log_softmax(point[0] * scores + point[1:], axis=1)).sum())

    return np.asarray(minimize(loss, np.zeros(classes + 1), method="BFGS", jac="3-point", tol=1e-12).x)


def steps() -> dict[str, ArrayLike]:
    """Each step is fitted to the first 60 rows of tecator, or to its every fifth column, and applied to row 100."""
    x, fat = load("tecator", "fat")
    grade = load("tecator", "grade")[1]

    def applied(step: Any, features: Array = x, y: Array = fat) -> Array:
        return np.asarray(step.fit(features[:60], y[:60]).transform(features[100:101]))

    values: dict[str, ArrayLike] = {
        "log": np.log(x[100] + 0.5),
        "snv": applied(snv()),
        "msc": applied(Msc()),
        "scale": applied(StandardScaler()),
        "pca.wide": applied(pca(30)),
        "pca.tall": applied(pca(20), x[:, ::5]),
        "select.values": applied(SelectKBest(f_regression, k=12)),
        "select.classes": applied(SelectKBest(f_classif, k=12), y=grade),
    }
    for window, order, deriv in [(11, 2, 0), (11, 2, 1), (15, 3, 2), (5, 4, 4), (7, 0, 0), (99, 3, 1), (21, 6, 3)]:
        values[f"savgol.{window}.{order}.{deriv}"] = applied(Savgol(window, order, deriv))
    return values


def fat() -> dict[str, ArrayLike]:
    x, y = load("tecator", "fat")
    study = Study(x, y, np.arange(len(y)) % 6)
    rmse = "neg_root_mean_squared_error"
    components = {"plsregression__n_components": list(range(1, 21))}
    study.fixed("spectral", snv(), Savgol(11, 2, 1), StandardScaler(), pls(5))
    study.fixed("log.msc", FunctionTransformer(np.log), Msc(), pls(8))
    study.fixed("pca", StandardScaler(), pca(12), ridge(1e-3))
    study.fixed("select", Savgol(9, 2, 2), SelectKBest(f_regression, k=10), snv(), ridge(0.1))
    study.tuned("pls", rmse, components, pls())
    study.tuned("pls.mae", "neg_mean_absolute_error", components, StandardScaler(), pls())
    study.tuned("ridge", rmse, {"relativeridge__share": [10.0**k for k in range(1, -12, -1)]}, RelativeRidge())
    study.tuned("pcr", rmse, {"pca__n_components": [4, 8, 12, 16], "ridge__alpha": [1e-2, 1e-4]}, Msc(), pca(), ridge())
    grid = {"savgol__window": [9, 7, 5], "savgol__deriv": [1, 2], "plsregression__n_components": [3, 6, 9]}
    study.tuned("savgol", rmse, grid, snv(), Savgol(), pls())

    gappy = Study(np.where(np.arange(x.size).reshape(x.shape) % 97 == 0, np.nan, x), y, study.groups)
    gappy.fixed("gaps", FunctionTransformer(np.log), StandardScaler(), SimpleImputer(), ridge(1))
    return study.values | gappy.values


def grade() -> dict[str, ArrayLike]:
    x, y = load("tecator", "grade")
    study = Study(x, y, np.arange(len(y)) % 6)
    study.platt("platt", snv(), SelectKBest(f_classif, k=30), RidgeClassifier(0.1, solver="svd"))
    study.tuned("grade", "accuracy", {"plsda__components": list(range(1, 13))}, Plsda())
    return study.values


def olive_oils() -> dict[str, ArrayLike]:
    x, y = load("olive_oil_ftir", "origin")
    study = Study(x, y, np.arange(len(y)) // 2 % 6)
    study.tuned("oils", "accuracy", {"plsda__components": list(range(1, 11))}, snv(), StandardScaler(), Plsda())
    grid: dict[str, list[Any]] = {"selectkbest__k": [20, 100, 400], "ridgeclassifier__alpha": [1, 1e-2, 1e-4]}
    study.tuned("oils.select", "f1_macro", grid, SelectKBest(f_classif), RidgeClassifier(solver="svd"))
    study.softmax("oils.softmax", Plsda(6), balance=False)
    study.softmax("oils.balanced", RidgeClassifier(1e-2, solver="svd", class_weight="balanced"), balance=True)
    return study.values


if __name__ == "__main__":
    write("pipelines", steps() | fat() | grade() | olive_oils(), ["scikit-learn", "scipy", "numpy"], digits=13)
