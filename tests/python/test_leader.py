"""Tuned estimators, and what a result leads on to."""

import json
import pickle
import resource
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, KFold, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

import foldspan

random = np.random.default_rng(0)
X = random.normal(size=(90, 4))
Y = X[:, 0] + random.normal(size=90) / 2
LABELS = np.where(Y > 0, "2", "10")
QUICK = {"folds": 3, "repeats": 1}


def test_tune_chooses_as_the_built_in_model_does():
    alphas = [300, 10, 0.1]
    models = {"theirs": foldspan.Tune(Ridge(), {"alpha": alphas}), "ours": "ridge(alpha=[300,10,0.1])"}
    theirs, ours = foldspan.evaluate(X, Y, models, groups=np.arange(90) // 3, **QUICK).to_dict()["models"]
    assert theirs["metrics"]["rmse"]["per_split"] == pytest.approx(ours["metrics"]["rmse"]["per_split"])
    assert theirs["tuning"][0]["name"] == "alpha"
    assert theirs["tuning"][0]["curve"]["mean"] == pytest.approx(ours["tuning"][0]["curve"]["mean"])


def test_tune_races_its_candidates():
    search = foldspan.Tune(Ridge(), {"alpha": [1e6, 0.1], "fit_intercept": [True, False]})
    tuning = foldspan.evaluate(X, Y, search, race=True, **QUICK).to_dict()["models"][0]["tuning"]
    curve = next(parameter["curve"] for parameter in tuning if parameter["name"] == "alpha")
    assert dict(zip(curve["values"], curve["folds"], strict=True))[1e6] == 1
    assert foldspan.fit(X, Y, search, race=True, method="none").choices.keys() == {"alpha", "fit_intercept"}


def test_tune_keeps_groups_whole():
    groups = np.arange(90) // 3
    copies, noise = X[groups] + random.normal(size=(90, 4)) / 100, random.normal(size=30)[groups]
    search = foldspan.Tune(KNeighborsRegressor(), {"n_neighbors": [1, 30]})
    assert foldspan.fit(copies, noise, search, groups=groups, method="none").choices == {"n_neighbors": "30"}
    with pytest.raises(foldspan.Error, match="neighbours"):
        foldspan.evaluate(X, Y, foldspan.Tune(KNeighborsRegressor(), {"neighbours": [1]}))


def test_a_built_in_leader_is_the_model_that_save_writes(tmp_path):
    result = foldspan.evaluate(X, Y, ["baseline", "ridge"], seed=3, level=0.8, save=tmp_path / "saved.json", **QUICK)
    result.fit_leader().save(tmp_path / "fitted.json")
    saved = json.loads((tmp_path / "saved.json").read_text())
    assert saved == json.loads((tmp_path / "fitted.json").read_text())
    assert (saved["name"], saved["seed"], saved["level"]) == ("ridge", 3, 0.8)
    assert foldspan.evaluate(X, Y, **QUICK).fit_leader().predict(X).shape == (90,)
    with pytest.raises(foldspan.Error, match="checkpoint"):
        pickle.loads(pickle.dumps(result)).fit_leader()


def test_an_estimator_leads_with_intervals_and_a_guard_and_pickles():
    frame = pd.DataFrame({"a": X[:, 0], "b": np.round(X[:, 1] * 3).astype(int), "c": X[:, 2] > 0})
    typed = make_pipeline(
        make_column_transformer(("passthrough", lambda frame: [dtype.kind != "b" for dtype in frame.dtypes])), Ridge()
    )
    fitted = pickle.loads(pickle.dumps(foldspan.evaluate(frame, Y, [typed, "baseline"], **QUICK).fit_leader()))
    new = frame[:3].assign(a=[0, 1, 100])
    table = fitted.predict_table(new)
    assert table.prediction.to_numpy() == pytest.approx(typed.fit(frame, Y).predict(new))
    assert fitted.estimator[-1].coef_ == pytest.approx(typed[-1].coef_)
    assert (table.low < table.prediction)[:2].all() and table.flag.tolist() == ["", "", "unlike-training"]
    with pytest.raises(foldspan.Error, match="Pickle"):
        fitted.save("unwritten.json")


def test_a_leader_on_text_is_tuned_for_the_main_scorer_and_pickles():
    texts = [f"level{round(row[0])} word{round(row[1] * 9)}" for row in X]
    model = make_pipeline(TfidfVectorizer(), LogisticRegression())
    search = foldspan.Tune(model, {"logisticregression__C": [1e-4, 3]})
    result = foldspan.evaluate(texts, LABELS, search, metric="neg_log_loss", inner_folds=2, **QUICK)
    assert "elsewhere" not in result.methods()
    fitted = pickle.loads(pickle.dumps(result.fit_leader()))
    model.set_params(logisticregression__C=3).fit(texts, LABELS)
    assert fitted.classes.tolist() == ["2", "10"] and fitted.choices == {"logisticregression__C": "3"}
    assert fitted.predict_proba(texts[:9]) == pytest.approx(model.predict_proba(texts[:9])[:, ::-1])
    assert fitted.predict_table(texts[:9]).prediction.tolist() == model.predict(texts[:9]).tolist()


def test_a_fitted_estimator_keeps_its_threshold():
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.1)
    fitted = foldspan.fit(X, Y > 0, model, folds=3)
    assert fitted.predict(X).tolist() == model.fit(X, Y > 0).predict(X).tolist()
    assert fitted.predict_proba(X) == pytest.approx(model.predict_proba(X))
    with pytest.raises(foldspan.Error, match="probability=true"):
        foldspan.fit(X, Y > 0, "plsda").predict_proba(X)


@pytest.mark.parametrize("to_file", [False, True])
def test_predictions_are_a_frame_with_the_callers_labels(to_file, tmp_path):
    model, wanted = LogisticRegression(), tmp_path / "held.csv" if to_file else True
    result = foldspan.evaluate(X, LABELS, model, splits=KFold(3), predictions=wanted)
    table = result.predictions().sort_values("row")
    assert table.truth.tolist() == LABELS.tolist()
    assert table.prediction.tolist() == cross_val_predict(model, X, LABELS, cv=KFold(3)).tolist()
    with pytest.raises(foldspan.Error, match="predictions=True"):
        foldspan.evaluate(X, Y, "ridge", **QUICK).predictions()


def test_a_dry_run_counts_the_fits_and_writes_nothing(tmp_path):
    plan = foldspan.evaluate(X, Y, [Ridge(), "pls"], folds=5, repeats=4, dry_run=True, checkpoint=tmp_path / "saved")
    assert [model["fits"] for model in plan["models"]] == [20, 20] and not list(tmp_path.iterdir())


@pytest.mark.parametrize("output", ["save", "predictions"])
def test_a_disk_that_fills_up_costs_only_the_file(output, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.warns(foldspan.FoldspanWarning, match="saved"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            result = foldspan.evaluate(X, Y, "ridge", repeats=30, **{output: tmp_path / "out"})
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(result.summary()) == 1 and not list(tmp_path.iterdir())


LONG_PREDICTION = """import signal, sys, numpy as np, foldspan
X = np.random.default_rng(0).normal(size=(3_000_000, 3))
fitted = foldspan.fit(X[:2000], X[:2000, 0] * X[:2000, 1], "forest(trees=100)", folds=10, accept="all")
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.3)
try:
    fitted.predict(X)
except KeyboardInterrupt:
    sys.exit(3)"""


def test_ctrl_c_stops_a_prediction():
    assert subprocess.run([sys.executable, "-c", LONG_PREDICTION], timeout=120).returncode == 3
