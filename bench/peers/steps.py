"""foldspan's steps for a scikit-learn pipeline. Those that it lacks are written in NumPy and SciPy."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from kernel_pls import Array
from scipy.linalg import solveh_banded
from scipy.signal import savgol_filter
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import Normalizer, StandardScaler

Transform = Callable[[Array], Array]


class Step(BaseEstimator):  # type: ignore[misc]
    """`learn` takes the training rows, and returns the function that changes rows. That may work in place."""

    def __init__(self, learn: Callable[[Array], Transform]) -> None:
        self.learn = learn

    def fit(self, features: Array, _: object = None) -> Self:
        self.change_ = self.learn(features)
        return self

    def transform(self, features: Array) -> Array:
        return self.change_(features)


def snv(features: Array) -> Array:
    features -= features.mean(axis=1, keepdims=True)
    features /= np.sqrt(np.einsum("ij,ij->i", features, features) / features.shape[1])[:, None]
    return features


def msc(training: Array) -> Transform:
    reference = training.mean(axis=0)
    level = reference.mean()
    shape = reference - level

    def change(features: Array) -> Array:
        features -= features.mean(axis=1, keepdims=True)
        features *= (shape @ shape / (features @ shape))[:, None]
        features += level
        return features

    return change


def detrend(training: Array) -> Transform:
    basis = np.linalg.qr(np.vander(np.linspace(-1, 1, training.shape[1]), 3))[0]
    return lambda features: features - features @ basis @ basis.T


def emsc(training: Array) -> Transform:
    reference = training.mean(axis=0)
    without_trend = detrend(training)
    shape = without_trend(reference)

    def change(features: Array) -> Array:
        features = without_trend(features)
        features *= (shape @ shape / (features @ shape))[:, None]
        features += reference - shape
        return features

    return change


def asls(features: Array) -> Array:
    """The rows make one banded system, and each drops out once its weights have settled."""
    cols = features.shape[1]
    ones = np.ones(cols - 2)
    bands = 1e5 * np.array([np.convolve(ones, taps) for taps in ([1, 4, 1], [-2, -2, 0], [1, 0, 0])])
    weights, baselines, active = np.ones_like(features), np.empty_like(features), np.arange(len(features))
    for _ in range(51):
        system = np.tile(bands, len(active))
        system[0] += weights[active].ravel()
        sides = (weights[active] * features[active]).ravel()
        baselines[active] = solveh_banded(system, sides, lower=True, check_finite=False).reshape(-1, cols)
        before = weights[active]
        weights[active] = np.where(features[active] > baselines[active], 0.01, 0.99)
        active = active[(weights[active] != before).any(axis=1)]
        if not len(active):
            break
    return features - baselines


def pqn(training: Array) -> Transform:
    totals = np.abs(training).sum(axis=1, keepdims=True)
    reference = np.median(totals) * np.median(training / totals, axis=0)
    return lambda features: features / np.median(features / reference, axis=1, keepdims=True)


def pareto(training: Array) -> Transform:
    means, roots = training.mean(axis=0), np.sqrt(training.std(axis=0))
    return lambda features: (features - means) / roots


def drop_missing(training: Array) -> Transform:
    kept = np.isnan(training).mean(axis=0) <= 0.2
    return lambda features: features[:, kept]


def f_of_classes(features: Array, targets: Array) -> Any:
    """PLS-DA's targets have a column for each class."""
    return f_classif(features, targets.argmax(axis=1) if targets.ndim == 2 else targets)


def step(spec: str, job: dict[str, Any]) -> Any:
    """`spec` is as foldspan spells it. Only the settings that the benchmarks use are understood."""
    name, _, given = spec.rstrip(")").partition("(")
    number = int(given.rpartition("=")[2] or 0)
    makers: dict[str, Callable[[], Any]] = {
        "scale": lambda: StandardScaler(copy=False),
        "impute": lambda: SimpleImputer(copy=False),
        "normalize": lambda: Normalizer("l1", copy=False),
        "pca": lambda: PCA(number, svd_solver=job.get("pca_solver", "auto"), copy=False, random_state=0),
        "select": lambda: SelectKBest(f_of_classes if job["classes"] else f_regression, k=number),
    }
    fixed: dict[str, Transform] = {
        "log": lambda features: np.log(features + number),
        "savgol": lambda features: savgol_filter(features, 11, 2, deriv=number),
        "crop": lambda features: features[:, : number + 1],
        "snv": snv,
        "asls": asls,
    }
    if name in fixed:
        return Step(lambda _: fixed[name])
    learners = {learn.__name__: learn for learn in (msc, detrend, emsc, pqn, pareto, drop_missing)}
    return Step(learners[name]) if name in learners else makers[name]()
