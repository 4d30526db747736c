"""Final fits by scikit-learn, and prediction sets from their definition. Every fifth row of tecator is new."""

from typing import Any

import numpy as np
from common import load, write
from numpy.typing import ArrayLike
from pipelines import Array, Msc, Plsda, Savgol, pca, pls, ridge, snv
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

LEVEL = 0.9


def outputs(model: Any, x: Array) -> Array:
    for method in ("predict_proba", "decision_function"):
        if hasattr(model, method):
            return np.asarray(getattr(model, method)(x))
    return np.asarray(model.predict(x))


def shortfalls(scores: Array) -> Array:
    """How far each class's score lies below the best of the others."""
    return np.column_stack([np.delete(scores, k, 1).max(axis=1) - scores[:, k] for k in range(scores.shape[1])])


def jackknife_sets(model: Any, x: Array, y: Array, new: Array) -> Array:
    """A class is in the set if its conformal p-value, among the rows of that class, is above 1 - LEVEL."""
    classes = len(np.unique(y))
    as_odd = np.zeros((len(new), classes))
    for row, label in enumerate(y.astype(int)):
        fit = clone(model).fit(np.delete(x, row, 0), np.delete(y, row))
        own = shortfalls(outputs(fit, x[[row]]))[0, label]
        as_odd[:, label] += own >= shortfalls(outputs(fit, new))[:, label]
    members = (1 + as_odd) / (1 + np.bincount(y.astype(int))) > 1 - LEVEL + 1e-9
    members[np.arange(len(new)), outputs(clone(model).fit(x, y), new).argmax(axis=1)] = True
    return np.asarray(members, dtype=float)


def main() -> None:
    x, fat = load("tecator", "fat")
    thirds = np.digitize(fat, [10, 25]).astype(float)
    gappy = np.where(np.arange(x.size).reshape(x.shape) % 97 == 0, np.nan, x)
    new = np.arange(len(fat)) % 5 == 0
    values: dict[str, ArrayLike] = {}

    def refit(key: str, features: Array, y: Array, *stages: Any) -> Any:
        model = make_pipeline(*stages).fit(features[~new], y[~new])
        values[key] = outputs(model, features[new])
        return model

    stumps = {"n_estimators": 20, "max_depth": 1, "min_samples_leaf": 12, "random_state": 0}
    refit("baseline", x, fat, DummyRegressor())
    refit("spectral", x, fat, snv(), Savgol(11, 2, 1), StandardScaler(), pls(5))
    refit("log.msc", x, fat, FunctionTransformer(np.log), Msc(), pls(8))
    refit("select", x, fat, Savgol(9, 2, 2), SelectKBest(f_regression, k=10), ridge(1e-6))
    refit("gaps", gappy, fat, SimpleImputer(), ridge(0.01))
    refit("boost", x, fat, snv(), pca(3), GradientBoostingRegressor(**stumps))
    refit("plsda", x, thirds, snv(), Plsda(6))
    refit("ridge.classes", x, thirds, Msc(), SelectKBest(f_classif, k=30), RidgeClassifier(1e-3, solver="svd"))
    refit("boost.classes", x, thirds, snv(), pca(3), GradientBoostingClassifier(**stumps))

    # A linear model's coefficients are its answers to unit rows, less its answer to a row of zeros.
    linear = refit("linear", x, fat, Savgol(7, 2, 1), StandardScaler(), pca(12), ridge(1e-3))
    intercept = linear.predict(np.zeros((1, x.shape[1])))
    values["linear.coefficients"] = np.concatenate([intercept, linear.predict(np.eye(x.shape[1])) - intercept])

    values["sets"] = jackknife_sets(Plsda(6), x[~new], thirds[~new], x[new])
    write("refits", values, ["scikit-learn", "scipy"], digits=13)


if __name__ == "__main__":
    main()
