"""Times one Python peer: peer.py FOLDER TOOL reads FOLDER/job.json. peer.R does the same for R.

It warms up and prints its version. Then it makes one run for each line of input, and answers with a line of JSON.
A run takes split after split until its time is up, and the next run goes on from there. The clock covers picking the
rows, fitting, predicting and one score.
"""

import json
import sys
import time
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import kernel_pls
import numpy as np
import sklearn
from kernel_pls import Array
from numpy.typing import NDArray
from sklearn import metrics
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Job = dict[str, Any]
Rows = NDArray[np.int32]


def same_winner(codes: Array, scores: Array) -> float:
    return float(np.mean(codes.argmax(axis=1) == scores.argmax(axis=1)))


class ScatterCorrection:
    """Multiplicative scatter correction, which scikit-learn lacks, in place and for all rows at once."""

    def fit(self, features: Array, _: object = None) -> "ScatterCorrection":
        reference = features.mean(axis=0)
        self.level = reference.mean()
        self.shape = reference - self.level
        return self

    def transform(self, features: Array) -> Array:
        features -= features.mean(axis=1, keepdims=True)
        features *= (self.shape @ self.shape / (features @ self.shape))[:, None]
        features += self.level
        return features


def estimator(job: Job) -> Any:
    package = "sklearnex" if job["tool"] == "onedal" else "sklearn"
    if job["method"] == "forest":
        forests = import_module(f"{package}.ensemble")
        if job["classes"]:
            return forests.RandomForestClassifier(n_jobs=job["threads"], random_state=0)
        return forests.RandomForestRegressor(max_features=job["cols"] // 3, n_jobs=job["threads"], random_state=0)
    if job["method"] == "boost":
        return (GradientBoostingClassifier if job["classes"] else GradientBoostingRegressor)(random_state=0)
    if job["method"] == "ridge":
        model = import_module(f"{package}.linear_model").Ridge(alpha=job["alpha"], copy_X=False)
    else:
        model = PLSRegression(job["components"], scale=False, copy=False)
    if job.get("scale"):
        return make_pipeline(StandardScaler(copy=False), model)
    if job.get("impute"):
        return make_pipeline(SimpleImputer(copy=False), model)
    if job.get("msc"):
        return make_pipeline(ScatterCorrection(), model)
    return model


def predictor(job: Job, features: Array, targets: Array, groups: Rows) -> Callable[[Rows, Rows], Array]:
    """A function that fits on the first rows and predicts the second."""
    if job["method"] in ("pls", "nested"):
        coded = np.eye(job["classes"])[targets.astype(int)] if job["classes"] else targets[:, None]
    else:
        coded = targets
    if job["tool"] == "numpy":
        return lambda train, test: kernel_pls.fit_predict(
            features[train], coded[train], features[test], job["components"], job["scale"]
        )
    if job["method"] in ("forest", "boost"):
        features = features.astype(np.float32)  # What the trees work in; this spares them a copy in every fit.
    model = estimator(job)

    def tuned(train: Rows) -> Any:
        inner = list(StratifiedGroupKFold(5).split(train, targets[train], groups[train]))
        grid = {"n_components": range(1, job["components"] + 1)}
        return GridSearchCV(model, grid, scoring=metrics.make_scorer(same_winner), cv=inner, n_jobs=job["threads"])

    def predict(train: Rows, test: Rows) -> Array:
        fitted = (tuned(train) if job["method"] == "nested" else model).fit(features[train], coded[train])
        return np.asarray(fitted.predict(features[test]))

    return predict


def split_scorer(job: Job, folder: Path, features: Array, targets: Array) -> Callable[[int], float]:
    listing = np.fromfile(folder / "splits.bin", np.int32).reshape(-1, 3)
    parts = np.split(listing, np.flatnonzero(np.diff(listing[:, 0])) + 1)
    splits = [(part[part[:, 2] == 0, 1], part[part[:, 2] == 1, 1]) for part in parts]
    predict = predictor(job, features, targets, np.fromfile(folder / "groups.bin", np.int32))

    def score(index: int) -> float:
        train, test = splits[index]
        predicted = predict(train, test)
        if not job["classes"]:
            return float(np.sqrt(np.mean((predicted.ravel() - targets[test]) ** 2)))
        return float(np.mean((predicted.argmax(axis=1) if predicted.ndim == 2 else predicted) == targets[test]))

    return score


def three_metrics(truth: Rows, predicted: Rows, scores: Array) -> list[float]:
    auc = metrics.roc_auc_score(truth, scores)
    return [auc, metrics.f1_score(truth, predicted), metrics.matthews_corrcoef(truth, predicted)]


def say(value: object) -> None:
    print(json.dumps(value), flush=True)


def serve_runs(job: Job, work: Callable[[int], Any], fixed_scores: list[float] | None = None) -> None:
    """Answers with the seconds a split, and the scores of the splits that have been reached."""
    results = {0: work(0)}
    say(version({"sklearn": "scikit-learn", "onedal": "scikit-learn-intelex", "numpy": "numpy"}[job["tool"]]))
    index = 0
    while sys.stdin.readline():
        start = time.perf_counter()
        done = 0
        while done == 0 or (done < job["splits"] and time.perf_counter() - start < job["seconds"]):
            index = (index + 1) % job["splits"]
            results[index] = work(index)
            done += 1
        seconds = (time.perf_counter() - start) / done
        say({"seconds": seconds, "scores": fixed_scores or list(results.values())})


def main() -> None:
    folder = Path(sys.argv[1])
    job = json.loads((folder / "job.json").read_text()) | {"tool": sys.argv[2]}
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    features = np.fromfile(folder / "features.bin").reshape(job["rows"], job["cols"])
    targets = np.fromfile(folder / "targets.bin")
    if job["method"] == "metrics":
        columns = (targets.astype(np.int32), features[:, 0].astype(np.int32), features[:, 2].copy())
        random = np.random.default_rng(0)

        def replicate(_: int) -> list[float]:
            rows = random.integers(job["rows"], size=job["rows"])
            return three_metrics(columns[0][rows], columns[1][rows], columns[2][rows])

        serve_runs(job, replicate, three_metrics(*columns))
    else:
        serve_runs(job, split_scorer(job, folder, features, targets))


if __name__ == "__main__":
    main()
