"""Fits scikit-learn's models on foldspan's splits, and has foldspan score and compare them.

Run it from the project's root, with foldspan on the PATH. Arguments go on to `foldspan score`.
"""

import io
import subprocess
import sys

import pandas as pd
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

DATA = "data/tecator.csv"
MODELS = {
    "ridge": RidgeClassifier(alpha=0.01),
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
}

data = pd.read_csv(DATA)
features = data.drop(columns=["sample", "fat", "grade"])
plan = ["--target", "grade", "--ignore", "fat", "--group", "sample", "--folds", "10", "--repeats", "5"]
splits = pd.read_csv(io.BytesIO(subprocess.check_output(["foldspan", "splits", DATA, *plan])))

parts = []
for (repeat, fold), split in splits.groupby(["repeat", "fold"]):
    train = split.loc[split["role"] == "train", "row"]
    test = split.loc[split["role"] == "test", "row"].to_numpy()
    for name, model in MODELS.items():
        model.fit(features.loc[train], data.loc[train, "grade"])
        part = pd.DataFrame({"model": name, "repeat": repeat, "fold": fold, "n_train": len(train), "row": test})
        part["group"] = data.loc[test, "sample"].to_numpy()
        part["truth"] = data.loc[test, "grade"].to_numpy()
        part["prediction"] = model.predict(features.loc[test])
        if hasattr(model, "predict_proba"):
            part[[f"prob_{label}" for label in model.classes_]] = model.predict_proba(features.loc[test])
        else:
            # For two classes, scikit-learn gives the second one's score, and one column is enough.
            part[f"score_{model.classes_[1]}"] = model.decision_function(features.loc[test])
        parts.append(part)

predictions = pd.concat(parts).to_csv(index=False)
subprocess.run(["foldspan", "score", "-", *sys.argv[1:]], input=predictions, text=True, check=True)
