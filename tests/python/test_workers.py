"""An estimator's scores are its own, and its workers leave nothing behind."""

import importlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics import get_scorer, make_scorer, roc_auc_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import ExtraTreeRegressor

import foldspan

random = np.random.default_rng(0)
X = random.normal(size=(60, 3))
Y = X[:, 0] + random.normal(size=60) / 3
FOLDS = KFold(3)


def r2_of(result, model=0):
    return result.to_dict()["models"][model]["metrics"]["r2"]["per_split"]


def through(function):
    return make_pipeline(FunctionTransformer(lambda rows: function(rows)), Ridge())


def test_namesakes_keep_their_own_scores_in_a_checkpoint(tmp_path):
    models = {"plain": through(np.positive), "squared": through(np.square)}
    for reused in (0, 6):
        result = foldspan.evaluate(X, Y, models, splits=FOLDS, checkpoint=tmp_path)
        assert result.to_dict()["run"]["splits_reused"] == reused
        for place, model in enumerate(models.values()):
            assert r2_of(result, place) == pytest.approx(cross_val_score(model, X, Y, cv=FOLDS))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"models": through(np.positive)}, {"models": through(np.square)}),
        ({"models": FrozenEstimator(Ridge().fit(X, Y))}, {"models": FrozenEstimator(Ridge().fit(X, -Y))}),
        ({"metric": make_scorer(roc_auc_score)}, {"metric": get_scorer("roc_auc")}),
    ],
)
def test_stored_work_of_a_changed_model_or_scorer_is_not_reused(first, second, tmp_path):
    common = {"y": Y if "models" in first else Y > 0, "models": "ridge", "splits": FOLDS, "checkpoint": tmp_path}
    foldspan.evaluate(X, **common | first)
    with pytest.raises(foldspan.Error, match="changed"):
        foldspan.evaluate(X, **common | second)


def test_other_texts_are_fitted_anew(tmp_path):
    model = through(lambda texts: [[len(text)] for text in texts])
    runs = [
        foldspan.evaluate(["x" * k for k in lengths], Y, model, splits=FOLDS, checkpoint=tmp_path)
        for lengths in (range(60), range(60), range(60, 0, -1))
    ]
    assert [run.to_dict()["run"]["splits_computed"] for run in runs] == [3, 0, 3]


def test_a_reloaded_module_reaches_the_workers(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for body in ("0 * rows", "rows"):
        (tmp_path / "mended.py").write_text(f"def step(rows):\n    return {body}\n")
        model = make_pipeline(FunctionTransformer(importlib.reload(importlib.import_module("mended")).step), Ridge())
        result = foldspan.evaluate(X, Y, model, splits=FOLDS, threads=1)
        assert r2_of(result) == pytest.approx(cross_val_score(model, X, Y, cv=FOLDS))


def test_every_part_has_a_seed_of_its_own(numbers):
    voters = VotingRegressor([(str(k), ExtraTreeRegressor()) for k in range(10)])
    fitted = foldspan.fit(X, Y, voters, method="none").estimator
    assert len({tree.random_state for tree in fitted.estimators_}) == 10
    shuffling = RidgeCV([0.1, 3, 30], cv=KFold(2, shuffle=True))
    one, other = (foldspan.evaluate(X, Y, shuffling, folds=8, repeats=1, threads=count) for count in (1, 2))
    assert numbers(one) == numbers(other)


def test_model_seconds_are_the_workers():
    class Slow(RegressorMixin, BaseEstimator):
        def fit(self, X, y):
            time.sleep(0.1)
            return self

        def predict(self, X):
            return X[:, 0]

    assert sum(foldspan.evaluate(X, Y, Slow(), splits=FOLDS).to_dict()["run"]["model_seconds"]) >= 0.3


CHILDREN = """import multiprocessing, os, sys, numpy as np, foldspan
from sklearn.linear_model import Ridge
X = np.random.default_rng(0).normal(size=(40, 3))
def score(_=None):
    result = foldspan.evaluate(X, X[:, 0] + X[:, 1] ** 2, [Ridge(), "pls"], folds=3, repeats=1, threads=2)
    return result.summary().to_json()
def check(expected):
    sys.exit(score() != expected)
if __name__ == "__main__":
    expected = score()
    if not os.fork():
        os._exit(score() != expected)
    assert os.wait()[1] == 0
    for method in ("fork", "spawn"):
        child = multiprocessing.get_context(method).Process(target=check, args=[expected])
        child.start()
        child.join()
        assert child.exitcode == 0
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(score, [0, 1]) == [expected] * 2
    assert score() == expected
"""


def test_it_works_in_every_kind_of_child_process(tmp_path):
    (tmp_path / "children.py").write_text(CHILDREN)
    subprocess.run([sys.executable, "-W", "ignore", tmp_path / "children.py"], check=True, timeout=200)


STUCK = """import os, sys, time, numpy as np, foldspan
from sklearn.linear_model import Ridge
class Stuck(Ridge):
    def fit(self, X, y):
        print(os.getpid(), flush=True)
        time.sleep(1000)
foldspan.evaluate(np.eye(12), np.arange(12) + 0.5, Stuck(), folds=3, threads=1)"""


def is_running(process):
    try:
        return Path(f"/proc/{process}/cmdline").read_text() != ""
    except OSError:
        return False


def test_a_kill_leaves_no_worker_and_no_file(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", STUCK], stdout=subprocess.PIPE, env=environment) as process:
        worker = int(process.stdout.readline())
        process.send_signal(signal.SIGTERM)
    for _ in range(600):
        time.sleep(0.05 * is_running(worker))
    assert not is_running(worker) and not list(tmp_path.iterdir())


@pytest.mark.parametrize("modules", ["foldspan, sklearn.svm", "sklearn.svm, foldspan"])
def test_imports_work_in_either_order(modules):
    subprocess.run([sys.executable, "-c", f"import {modules}"], check=True)
