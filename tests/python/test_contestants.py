"""scikit-learn's estimators, splitters and scorers in a run."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import fbeta_score, get_scorer, make_scorer
from sklearn.model_selection import GroupKFold, RepeatedKFold, ShuffleSplit, TimeSeriesSplit, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

import foldspan
from foldspan.estimators import Splitter


def per_split(result, metric, model=0):
    return result.to_dict()["models"][model]["metrics"][metric]["per_split"]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(), SVC(C=30)),
        make_pipeline(StandardScaler(), LogisticRegression(class_weight={0: 1, 1: 3, 2: 1})),
        LGBMClassifier(n_estimators=5, verbose=-1, random_state=0),
        XGBClassifier(n_estimators=3, random_state=0),
    ],
)
def test_scores_equal_cross_validate(estimator, threads, meat, spectra):
    y = np.digitize(meat.fat, [10, 25])
    result = foldspan.evaluate(spectra, y, estimator, groups=meat["sample"], folds=3, repeats=2, threads=threads)
    theirs = cross_validate(
        estimator, spectra, y, groups=meat["sample"], cv=Splitter(3, 2), scoring=["accuracy", "f1_macro"]
    )
    assert per_split(result, "accuracy") == pytest.approx(theirs["test_accuracy"], abs=1e-15)
    assert per_split(result, "f1_macro") == pytest.approx(theirs["test_f1_macro"], abs=1e-15)


def test_xgboost_takes_text_labels(meat, spectra):
    codes = np.unique(meat.grade, return_inverse=True)[1]
    by_text, by_code = (
        foldspan.evaluate(spectra, y, XGBClassifier(n_estimators=2), folds=3, repeats=1) for y in (meat.grade, codes)
    )
    assert per_split(by_text, "accuracy") == per_split(by_code, "accuracy")


@pytest.mark.parametrize(
    ("splitter", "repeats"),
    [
        (RepeatedKFold(n_splits=3, n_repeats=2, random_state=0), 2),
        (ShuffleSplit(4, random_state=0), 4),
        (TimeSeriesSplit(3), 1),
        (Splitter(bootstrap=3), 3),
    ],
)
def test_a_splitter_is_a_plan_and_a_pipeline_gets_its_frame(splitter, repeats, meat, spectra):
    frame = spectra.iloc[:, :5].assign(grade=meat.grade)
    frame.iloc[7, 2] = np.nan
    coder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["grade"]), remainder=SimpleImputer(strategy="median")
    )
    estimator = make_pipeline(coder, Ridge())
    result = foldspan.evaluate(frame, meat.fat, estimator, splits=splitter, accept="all")
    theirs = cross_validate(estimator, frame, meat.fat, cv=splitter, scoring="neg_mean_squared_error")
    assert per_split(result, "mse") == pytest.approx(-theirs["test_score"], rel=1e-10)
    assert result.to_dict()["plan"]["repeats"] == repeats


def test_scorers_are_metrics(meat, spectra):
    y, estimator = (meat.fat > 20).astype(int), make_pipeline(StandardScaler(), LogisticRegression())
    scorers = {name: get_scorer(name) for name in ("roc_auc", "neg_brier_score")}
    main, common = make_scorer(fbeta_score, beta=2), {"groups": meat["sample"]}
    result = foldspan.evaluate(spectra, y, estimator, splits=GroupKFold(3), metric=main, metrics=scorers, **common)
    scorers["fbeta_score(beta=2)"] = main
    theirs = cross_validate(estimator, spectra, y, cv=GroupKFold(3), scoring=scorers, **common)
    assert result.to_dict()["statistics"]["metric"] == "fbeta_score(beta=2)"
    for name in scorers:
        assert per_split(result, name) == pytest.approx(theirs[f"test_{name}"], abs=1e-8)


def test_an_estimator_is_seeded_permuted_and_explained_like_any_model(meat, spectra, numbers):
    models = {"trees": ExtraTreesRegressor(3), "theirs": Ridge(), "ours": "ridge(alpha=1)"}
    keywords = {"folds": 3, "repeats": 1, "permutations": 2, "explain": True, "resamples": 100}
    one, other = (
        numbers(foldspan.evaluate(spectra.iloc[:, ::25], meat.fat, models, threads=count, **keywords))
        for count in (1, 2)
    )
    assert one == other
    theirs, ours = one["models"][1:]
    assert theirs["permutation"]["scores"] == pytest.approx(ours["permutation"]["scores"], rel=1e-9)
    rises = [[band["estimate"] for band in model["explanation"]["reliance"]] for model in (theirs, ours)]
    assert rises[0] == pytest.approx(rises[1], rel=1e-7) and len(rises[0]) == 4


def test_a_checkpoint_knows_an_estimator_by_its_class_and_parameters(meat, spectra, tmp_path):
    def computed(estimator):
        result = foldspan.evaluate(spectra, meat.fat, {"m": estimator}, folds=3, repeats=1, checkpoint=tmp_path)
        return result.to_dict()["run"]["splits_computed"]

    def powered(power):
        return make_pipeline(FunctionTransformer(lambda rows: rows**power), Ridge())

    estimators = [Ridge(), Ridge(), Ridge(alpha=2), DummyRegressor(), powered(2), powered(2), powered(3)]
    assert [computed(estimator) for estimator in estimators] == [3, 0, 3, 3, 3, 0, 3]


@pytest.mark.parametrize(("mishap", "message"), [("raises", "KeyError: 'cursed'"), ("dies", "worker process failed")])
def test_a_mishap_fails_that_fit_alone(mishap, message):
    class Unlucky(RegressorMixin, BaseEstimator):
        def fit(self, X, y):
            if 0.5 not in y:
                os._exit(1) if mishap == "dies" else {}["cursed"]
            return self

        def predict(self, X):
            return np.zeros(len(X))

    with pytest.warns(foldspan.FoldspanWarning, match=message):
        result = foldspan.evaluate(np.eye(12), np.arange(12) + 0.5, Unlucky(), folds=4, repeats=1)
    assert result.to_dict()["models"][0]["failed_splits"] == 1


def test_an_estimators_warnings_are_counted_and_it_cannot_be_saved(meat, spectra, tmp_path):
    with pytest.warns(foldspan.FoldspanWarning, match="3 of 3 splits: ConvergenceWarning"):
        foldspan.evaluate(spectra, meat.grade, LogisticRegression(max_iter=1), folds=3, repeats=1)
    with pytest.raises(foldspan.Error, match="task='classification'"):
        foldspan.evaluate(spectra, meat.fat, SVC())
    with pytest.raises(foldspan.Error, match="saved"):
        foldspan.evaluate(spectra, meat.fat, Ridge(), save=tmp_path / "model.json")
    fitted = foldspan.fit(spectra, meat.fat, Ridge(), folds=3)
    assert fitted.predict(spectra) == pytest.approx(Ridge().fit(spectra, meat.fat).predict(spectra))


ENDLESS = """import pathlib, signal, sys, time, foldspan
from sklearn.linear_model import Ridge
signal.signal(signal.SIGINT, signal.default_int_handler)
begun = pathlib.Path(sys.argv[1], "begun")
class Stuck(Ridge):
    def fit(self, X, y):
        begun.touch()
        time.sleep(1000)
def progress(done, total):
    if done >= 6 and sys.argv[2] == "built-in":
        begun.touch()
slow = Stuck() if sys.argv[2] == "estimator" else "boost(trees=1000000)"
data = foldspan.read("data/tecator.csv", target="fat", group="sample", ignore="grade")
try:
    foldspan.evaluate(data, models=["pls", slow], folds=3, repeats=2,
                      checkpoint=sys.argv[1], threads=1, progress=progress)
except KeyboardInterrupt:
    sys.exit(3)"""


@pytest.mark.parametrize("kind", ["built-in", "estimator"])
def test_ctrl_c_stops_a_fit_and_leaves_the_checkpoint_sound(kind, tmp_path, numbers):
    with subprocess.Popen([sys.executable, "-c", ENDLESS, tmp_path, kind], start_new_session=True) as process:
        while not (tmp_path / "begun").exists() and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(timeout=60) == 3
    data = foldspan.read("data/tecator.csv", target="fat", group="sample", ignore="grade")
    resumed = foldspan.evaluate(data, models="pls", folds=3, repeats=2, checkpoint=tmp_path)
    assert resumed.to_dict()["run"]["splits_reused"] == 6
    assert numbers(resumed) == numbers(foldspan.evaluate(data, models="pls", folds=3, repeats=2))
