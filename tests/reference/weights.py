"""Weighted fits and scores by scikit-learn, and fits beside covariates. The data is that of families.py.

Row i weighs (i * 7 % 11) / 4, so some weigh nothing. PLS and LDA take no weights there, so they get each row four
times its weight.
"""

from typing import Any

import numpy as np
from common import load, write
from families import logistic
from numpy.typing import ArrayLike
from pipelines import Array, pls, ridge
from sklearn import metrics
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import ElasticNet, LinearRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC, SVR


def weights_of(rows: int) -> Array:
    return np.asarray(np.arange(rows) * 7 % 11 / 4)


def weighted_fits(x: Array, fat: Array) -> dict[str, ArrayLike]:
    new = np.arange(len(fat)) % 5 == 0
    weights = weights_of(len(fat))
    targets = {"values": fat, "two": (fat > 15).astype(int), "three": np.digitize(fat, [10, 25])}
    copies = np.repeat(np.flatnonzero(~new), (4 * weights[~new]).astype(int))
    weighing = ~new & (weights > 0)
    values: dict[str, ArrayLike] = {}

    def add(key: str, target: str, model: Any, method: str = "predict") -> None:
        model.fit(x[weighing], targets[target][weighing], sample_weight=weights[weighing])
        values[f"{key}.{target}"] = getattr(model, method)(x[new])

    add("ridge", "values", ridge(0.1))
    add("ridge", "three", RidgeClassifier(0.1, solver="svd"), "decision_function")
    add("enet", "values", ElasticNet(alpha=0.02, l1_ratio=0.5, tol=1e-14, max_iter=10**7))
    add("svm", "values", SVR(C=100, gamma=0.05, epsilon=0.5, tol=1e-9))
    add("baseline", "values", DummyRegressor())
    for target in ("two", "three"):
        add("logistic", target, logistic(10), "predict_proba")
        add("logistic.balanced", target, logistic(0.5, class_weight="balanced"), "predict_proba")
        add("svm", target, SVC(C=30, gamma=0.05, tol=1e-9), "decision_function")
        lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.001).fit(x[copies], targets[target][copies])
        values[f"lda.{target}"] = lda.predict_proba(x[new])
    values["pls.values"] = pls(4).fit(x[copies], fat[copies]).predict(x[new])
    values["plsda.three"] = pls(4).fit(x[copies], np.eye(3)[targets["three"][copies]]).predict(x[new])
    scaled = make_pipeline(StandardScaler(), ridge(0.1)).fit(x[~new], fat[~new], ridge__sample_weight=weights[~new])
    values["scaled.values"] = scaled.predict(x[new])
    distances = metrics.pairwise_distances(x[new], x[weighing], "sqeuclidean")
    fourth = np.sort(distances)[:, 3:4]
    # Equal spectra that tie for the last places share them.
    nearer, tied = distances < fourth, distances == fourth
    votes = (nearer + tied * (4 - nearer.sum(1, keepdims=True)) / tied.sum(1, keepdims=True)) * weights[weighing]
    values["knn.values"] = votes @ fat[weighing] / votes.sum(axis=1)
    return values


def adjusted_fits(x: Array, fat: Array) -> dict[str, ArrayLike]:
    """The last two columns are covariates. A ridge penalty vanishes on a column that is made 10000 times larger."""
    new = np.arange(len(fat)) % 5 == 0
    wide = np.c_[x[:, :-2], 1e4 * PCA(whiten=True, svd_solver="full").fit_transform(x[:, -2:])]
    values: dict[str, ArrayLike] = {"adjusted.ridge.values": ridge(5).fit(wide[~new], fat[~new]).predict(wide[new])}
    values["adjusted.logistic.two"] = logistic(0.1).fit(wide[~new], fat[~new] > 15).predict_proba(wide[new])

    def explained(columns: Array) -> Array:
        return np.asarray(LinearRegression().fit(x[~new, -2:], columns[~new]).predict(x[:, -2:]))

    rest, left = x[:, :-2] - explained(x[:, :-2]), fat - explained(fat)
    values["adjusted.pls.values"] = explained(fat)[new] + pls(2).fit(rest[~new], left[~new]).predict(rest[new])
    # By the same theorem, the lasso on the residuals is that with free covariates.
    lasso = ElasticNet(alpha=0.02, l1_ratio=1, tol=1e-14, max_iter=10**8).fit(rest[~new], left[~new])
    values["adjusted.lasso.values"] = explained(fat)[new] + lasso.predict(rest[new])
    return values


def boosted() -> dict[str, ArrayLike]:
    """With fewer values than bins, all libraries bin alike."""
    rows = np.arange(400)
    x = np.column_stack([rows * 7 % 23, rows * 5 % 17, rows % 13]).astype(float)
    signal = np.sin(x[:, 0] / 4) + x[:, 1] * x[:, 2] / 100 + np.cos(rows)
    weights = weights_of(400) + 0.25
    settings = {"max_iter": 10, "max_leaf_nodes": 6, "min_samples_leaf": 1, "l2_regularization": 2}
    return {
        "boost.values": HistGradientBoostingRegressor(**settings).fit(x, signal, weights).predict(x),
        "boost.two": HistGradientBoostingClassifier(**settings).fit(x, signal > 0.5, weights).predict_proba(x),
    }


def weighted_scores() -> dict[str, ArrayLike]:
    random = np.random.default_rng(0)
    weights = weights_of(90)
    values: dict[str, ArrayLike] = {}
    for name, classes in (("two", 2), ("four", 4)):
        truth = random.integers(classes, size=90)
        chances = random.dirichlet(np.ones(classes), 90) + 0.3 * np.eye(classes)[truth]
        outputs = (random.multinomial(16, chances / chances.sum(axis=1, keepdims=True)) + 1) / (16 + classes)
        pair = (truth, outputs.argmax(axis=1))
        by = {"sample_weight": weights}
        ranked = [1] if classes == 2 else range(classes)
        own = {
            "truth": truth,
            "outputs": outputs,
            "accuracy": metrics.accuracy_score(*pair, **by),
            "balanced_accuracy": metrics.balanced_accuracy_score(*pair, **by),
            "precision_macro": metrics.precision_score(*pair, average="macro", **by),
            "recall_macro": metrics.recall_score(*pair, average="macro", **by),
            "f1_macro": metrics.f1_score(*pair, average="macro", **by),
            "f1_weighted": metrics.f1_score(*pair, average="weighted", **by),
            "mcc": metrics.matthews_corrcoef(*pair, **by),
            "kappa": metrics.cohen_kappa_score(*pair, **by),
            "auc": np.mean([metrics.roc_auc_score(truth == k, outputs[:, k], **by) for k in ranked]),
            "average_precision": np.mean(
                [metrics.average_precision_score(truth == k, outputs[:, k], **by) for k in ranked]
            ),
            "log_loss": metrics.log_loss(truth, outputs, **by),
            "brier": metrics.brier_score_loss(truth, outputs, **by),
            "specificities": [metrics.recall_score(truth != k, pair[1] != k, **by) for k in range(classes)],
        }
        values |= {f"scores.{name}.{key}": numbers for key, numbers in own.items()}
    target = 10 + 3 * random.normal(size=90)
    guess = target + random.normal(0.2, 1, size=90)
    own = {
        "truth": target,
        "outputs": guess,
        "rmse": metrics.root_mean_squared_error(target, guess, **by),
        "mae": metrics.mean_absolute_error(target, guess, **by),
        "r2": metrics.r2_score(target, guess, **by),
        "mape": metrics.mean_absolute_percentage_error(target, guess, **by),
        "bias": np.average(guess - target, weights=weights),
        "slope": LinearRegression().fit(target[:, None], guess, weights).coef_[0],
    }
    return values | {f"scores.values.{key}": numbers for key, numbers in own.items()}


def main() -> None:
    x, fat = load("tecator", "fat")
    x = scale(x)
    values = boosted() | weighted_scores()
    for shape, part, target in (("tall", x[:, ::10], fat), ("wide", x[:60], fat[:60])):
        fits = weighted_fits(part, target) | adjusted_fits(part, target)
        values |= {f"{shape}.{key}": numbers for key, numbers in fits.items()}
    write("weights", values, ["scikit-learn"], digits=13)


if __name__ == "__main__":
    main()
