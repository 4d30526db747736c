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
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.linear_model import ElasticNet, LogisticRegression, RidgeCV
from sklearn.model_selection import GridSearchCV, KFold, StratifiedGroupKFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from steps import step

Job = dict[str, Any]
Rows = NDArray[np.int32]


def same_winner(codes: Array, scores: Array) -> float:
    return float(np.mean(codes.argmax(axis=1) == scores.argmax(axis=1)))


def model_of(job: Job) -> Any:
    package = "sklearnex" if job["tool"] == "onedal" else "sklearn"
    classifies, trees = job["classes"] > 0, job.get("trees", 100)

    def forest() -> Any:
        forests = import_module(f"{package}.ensemble")
        if classifies:
            return forests.RandomForestClassifier(trees, n_jobs=job["threads"], random_state=0)
        return forests.RandomForestRegressor(trees, max_features=1 / 3, n_jobs=job["threads"], random_state=0)

    boost = GradientBoostingClassifier if classifies else GradientBoostingRegressor
    makers: dict[str, Callable[[], Any]] = {
        "forest": forest,
        "boost": lambda: boost(n_estimators=trees, random_state=0),
        "ridge": lambda: import_module(f"{package}.linear_model").Ridge(alpha=job["alpha"], copy_X=False),
        "ridgecv": lambda: RidgeCV(job["alphas"]),
        "pls": lambda: PLSRegression(job["components"], scale=False, copy=False),
        "logistic": lambda: LogisticRegression(C=job["c"], max_iter=10_000),
        "enet": lambda: ElasticNet(job["alpha"], copy_X=False),
        "lda": lambda: LinearDiscriminantAnalysis("lsqr", job["shrinkage"]),
        "svm": lambda: SVC(C=job["c"], gamma=job.get("gamma", "scale")),
        "knn": lambda: KNeighborsClassifier(job["k"]),
    }
    return makers[job["method"]]()


def predictor(job: Job, features: Array, targets: Array, groups: Rows) -> Callable[[Rows, Rows], Array]:
    """A function that fits on the first rows and predicts the second."""
    is_coded = job["method"] == "pls" and job["classes"]
    coded = np.eye(job["classes"])[targets.astype(int)] if is_coded else targets
    if job["tool"] == "numpy":
        columns = coded.reshape(len(coded), -1)
        return lambda train, test: kernel_pls.fit_predict(
            features[train], columns[train], features[test], job["components"], job["scale"]
        )
    if job["method"] in ("forest", "boost") and not job["steps"]:
        features = features.astype(np.float32)  # What the trees work in; this spares them a copy in every fit.
    model, grid = model_of(job), job["grid"]
    if job["steps"]:
        model = Pipeline([*((f"step{i}", step(spec, job)) for i, spec in enumerate(job["steps"])), ("model", model)])
        grid = {f"model__{name}": values for name, values in grid.items()}

    def tuned(train: Rows) -> Any:
        folds = job.get("inner_folds", 5)
        if len(np.unique(groups)) < len(groups):
            inner = StratifiedGroupKFold(folds).split(train, targets[train], groups[train])
        else:
            inner = (StratifiedKFold if job["classes"] else KFold)(folds).split(train, targets[train])
        usual = None if job["classes"] else "neg_root_mean_squared_error"
        scoring = metrics.make_scorer(same_winner) if is_coded else usual
        return GridSearchCV(model, grid, scoring=scoring, cv=list(inner), n_jobs=job["threads"], error_score="raise")

    def predict(train: Rows, test: Rows) -> Array:
        fitted = (tuned(train) if grid else model).fit(features[train], coded[train])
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
