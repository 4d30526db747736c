"""Predictions of scikit-learn's model families, run to convergence. Every fifth row of tecator is new.

`tall` has every tenth column, and `wide` has all columns of the first 60 rows. The columns are standardised over all
rows, so that scikit-learn's solvers converge.
"""

from typing import Any

import numpy as np
from common import load, write
from numpy.typing import ArrayLike
from pipelines import Array, pls
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR


def logistic(c: float, **more: Any) -> Any:
    return LogisticRegression(C=c, solver="newton-cholesky", tol=1e-13, max_iter=1000, **more)


def nearest_centroids(x: Array, y: Array, new: Array, mahalanobis: bool) -> Array:
    model = pls(4).fit(x, np.eye(3)[y])
    scores = model.transform(x)
    weights = np.linalg.inv(np.cov(scores.T)) if mahalanobis else np.eye(4)
    gaps = [model.transform(new) - scores[y == label].mean(axis=0) for label in range(3)]
    return np.asarray(np.argmin([((gap @ weights) * gap).sum(axis=1) for gap in gaps], axis=0))


def predictions(x: Array, fat: Array) -> dict[str, ArrayLike]:
    new = np.arange(len(fat)) % 5 == 0
    targets = {"values": fat, "two": (fat > 15).astype(int), "three": np.digitize(fat, [10, 25])}
    values: dict[str, ArrayLike] = {}

    def add(key: str, target: str, model: Any, method: str = "predict_proba") -> Any:
        model.fit(x[~new], targets[target][~new])
        values[f"{key}.{target}"] = getattr(model, "predict" if target == "values" else method)(x[new])
        return model

    for target in ("two", "three"):
        fitted = add("logistic", target, logistic(10))
        values[f"logistic.{target}.coefficients"] = fitted.coef_[-1]
        add("logistic.strong", target, logistic(1e-4))
        add("logistic.balanced", target, logistic(0.5, class_weight="balanced"))
        add("lda", target, LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.001))
        classes = targets[target].max() + 1
        add("lda.balanced", target, LinearDiscriminantAnalysis("lsqr", 0.1, priors=np.ones(classes) / classes))
        add("knn", target, KNeighborsClassifier(5))
        add("svm", target, SVC(C=30, gamma=0.05, tol=1e-9), "decision_function")
        add("svm.linear", target, SVC(C=2, kernel="linear", class_weight="balanced", tol=1e-9), "decision_function")
    add("knn", "values", KNeighborsRegressor(4))
    add("svm", "values", SVR(C=100, gamma=0.05, epsilon=0.5, tol=1e-9))
    add("svm.linear", "values", SVR(C=3, kernel="linear", tol=1e-9))
    add("enet", "values", ElasticNet(alpha=0.02, l1_ratio=0.5, tol=1e-14, max_iter=10**7))
    add("lasso", "values", ElasticNet(alpha=0.01, l1_ratio=1, tol=1e-14, max_iter=10**8))
    add("threshold", "two", FixedThresholdClassifier(logistic(10), threshold=0.2), "predict")
    for rule in ("centroid", "mahalanobis"):
        values[f"{rule}.three"] = nearest_centroids(x[~new], targets["three"][~new], x[new], rule == "mahalanobis")
    return values


def main() -> None:
    x, fat = load("tecator", "fat")
    x = scale(x)
    values: dict[str, ArrayLike] = {}
    for shape, part, target in (("tall", x[:, ::10], fat), ("wide", x[:60], fat[:60])):
        values |= {f"{shape}.{key}": numbers for key, numbers in predictions(part, target).items()}

    splits = TimeSeriesSplit(3, gap=2, max_train_size=7).split(np.arange(30))
    values["window"] = np.concatenate([[train[0], train[-1], test[0], test[-1]] for train, test in splits])
    write("families", values, ["scikit-learn"], digits=11)


if __name__ == "__main__":
    main()
