"""One library's trees on foldspan's splits: booster.py TOOL TABLE TARGET SPLITS THREADS. It prints its score and
the seconds that it took to fit and predict, which leave out starting Python and reading the table."""

import importlib
import sys
import time
from typing import Any

import numpy as np
import pandas as pd


def estimator(tool: str, classifies: bool, threads: int) -> Any:
    """The settings are those of BOOST and FOREST in trees.py."""
    kind = "Classifier" if classifies else "Regressor"
    shared = {"n_estimators": 100, "n_jobs": threads}
    if tool == "oneDAL":
        return getattr(importlib.import_module("sklearnex.ensemble"), f"RandomForest{kind}")(**shared)
    boosting = shared | {"learning_rate": 0.1, "max_bin": 255, "reg_lambda": 0}
    if tool == "LightGBM":
        lightgbm = getattr(importlib.import_module("lightgbm"), f"LGBM{kind}")
        return lightgbm(num_leaves=31, min_child_samples=20, verbose=-1, **boosting)
    # XGBoost limits a leaf's curvature and not its rows, which is the same only for values.
    xgboost = getattr(importlib.import_module("xgboost"), f"XGB{kind}")
    leaves = {"grow_policy": "lossguide", "max_leaves": 31, "max_depth": 0, "min_child_weight": 1 if classifies else 20}
    return xgboost(enable_categorical=True, **leaves, **boosting)


def main(tool: str, table: str, column: str, splits: str, threads: str) -> None:
    frame = pd.read_csv(table)
    target = frame.pop(column)
    classifies = not pd.api.types.is_float_dtype(target)
    truth = pd.factorize(target, sort=True)[0] if classifies else target.to_numpy()
    categories = frame.select_dtypes(exclude="number").columns
    features = frame.astype(dict.fromkeys(categories, "category")) if len(categories) else frame.to_numpy().copy()
    seconds, scores = 0.0, []
    for _, split in pd.read_csv(splits).groupby("fold"):
        train, test = (split["row"][split["role"] == role].to_numpy() for role in ("train", "test"))
        seen, unseen = features.take(train, axis=0), features.take(test, axis=0)
        model = estimator(tool, classifies, int(threads))
        start = time.perf_counter()
        errors = model.fit(seen, truth[train]).predict(unseen) - truth[test]
        seconds += time.perf_counter() - start
        scores.append(np.mean(errors == 0) if classifies else np.sqrt(np.mean(errors**2)))
    print(np.mean(scores), seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
