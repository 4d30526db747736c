"""scikit-learn's forests and gradient boosting. Row i is held out in fold i % 5."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from common import load, write
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.model_selection import PredefinedSplit, cross_val_predict

TARGETS = {"breast_cancer": "diagnosis", "digits": "digit", "spam": "type", "diabetes": "progression"}


def pooled_score(make: Callable[..., Any], name: str, seeds: int) -> float:
    """Accuracy or RMSE of the held-out predictions, averaged over seeds."""
    features, targets = load(name, TARGETS[name])
    folds = PredefinedSplit(np.arange(len(targets)) % 5)
    scores = []
    for seed in range(seeds):
        model = make(random_state=seed)
        errors = cross_val_predict(model, features, targets, cv=folds) - targets
        scores.append(np.mean(errors == 0) if is_classifier(model) else np.sqrt(np.mean(errors**2)))
    return float(np.mean(scores))


def fitted_values(make: Callable[..., Any], features: ArrayLike, targets: ArrayLike) -> ArrayLike:
    """Predictions for the training rows. The seed only breaks ties between cuts, and must not matter."""
    runs = []
    for seed in range(8):
        model = make(n_estimators=20, max_depth=2, min_samples_leaf=12, random_state=seed).fit(features, targets)
        runs.append(model.predict_proba(features) if is_classifier(model) else model.predict(features))
    assert np.ptp(runs, axis=0).max() < 1e-11
    return np.asarray(runs[0])


def binned_values() -> dict[str, ArrayLike]:
    """With fewer values than bins, all libraries bin alike. Column 1 has gaps, and column 3 is a category."""
    random = np.random.default_rng(0)
    features = np.column_stack([random.integers(40, size=(400, 3)), random.integers(4, size=400)]).astype(float)
    signal = np.sin(features[:, 0] / 6) + features[:, 1] * features[:, 2] / 600 + 3 * (features[:, 3] % 2)
    signal = np.round(signal + 0.3 * random.normal(size=400), 3)
    features[(random.uniform(size=400) < 0.3) & (signal > 2), 1] = np.nan
    values: dict[str, ArrayLike] = {"binned/features": np.nan_to_num(features, nan=-1), "binned/signal": signal}
    settings = {"max_iter": 10, "max_leaf_nodes": 6, "min_samples_leaf": 25, "early_stopping": False}
    numbers = features[:, :3]
    values["binned/squared"] = (
        HistGradientBoostingRegressor(l2_regularization=2, **settings).fit(numbers, signal).predict(numbers)
    )
    two = HistGradientBoostingClassifier(l2_regularization=2, **settings).fit(numbers, signal > 2)
    values["binned/classes2"] = two.predict_proba(numbers)
    # scikit-learn leaves out Friedman's factor of (classes - 1) / classes on each step.
    three = HistGradientBoostingClassifier(learning_rate=0.1 * 2 / 3, **settings).fit(
        numbers, np.digitize(signal, [1, 3])
    )
    values["binned/classes3"] = three.predict_proba(numbers)
    stumps = HistGradientBoostingRegressor(max_iter=5, max_leaf_nodes=2, categorical_features=[3], early_stopping=False)
    values["binned/category"] = stumps.fit(features, signal).predict(features)
    return values


def main() -> None:
    values = binned_values()
    for name in ("breast_cancer", "digits", "spam"):
        values[f"forest/{name}"] = pooled_score(RandomForestClassifier, name, 3)
    values["forest/diabetes"] = pooled_score(partial(RandomForestRegressor, max_features=1 / 3), "diabetes", 3)
    values["boost/breast_cancer"] = pooled_score(GradientBoostingClassifier, "breast_cancer", 1)
    values["boost/diabetes"] = pooled_score(GradientBoostingRegressor, "diabetes", 3)

    # Three channels of tecator, two as differences from the first so that they do not sort the rows alike.
    spectra, fat = load("tecator", "fat")
    features = np.column_stack([spectra[:, 0], spectra[:, 40] - spectra[:, 0], spectra[:, 99] - spectra[:, 0]])
    values["fitted/squared"] = fitted_values(GradientBoostingRegressor, features, fat)
    values["fitted/classes2"] = fitted_values(GradientBoostingClassifier, features, np.digitize(fat, [20]))
    values["fitted/classes3"] = fitted_values(GradientBoostingClassifier, features, np.digitize(fat, [10, 25]))

    features, progression = load("diabetes", "progression")
    folds = PredefinedSplit(np.arange(len(progression)) % 5)
    for quantile in (0.1, 0.9):
        model = GradientBoostingRegressor(loss="quantile", alpha=quantile, random_state=0)
        errors = progression - cross_val_predict(model, features, progression, cv=folds)
        values[f"pinball/{quantile}"] = np.mean(np.maximum(quantile * errors, (quantile - 1) * errors))
    write("trees", values, ["scikit-learn"], digits=12)


if __name__ == "__main__":
    main()
