"""Several targets and scans give what a loop over them gives."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import KFold, cross_val_predict

import foldspan

random = np.random.default_rng(0)
X = random.normal(size=(60, 8))
Y = np.tile(X[:, :5], 5) + random.normal(size=(60, 25)) / 2
GAPPY = pd.DataFrame({"oil": Y[:, 0], "starch": np.where(np.arange(60) % 7, Y[:, 1], np.nan)})
KINDS = pd.DataFrame({"size": np.where(Y[:, 0] > 0, "big", "small"), "grade": np.digitize(Y[:, 1], [-0.5, 0.5]) + 3})
FOLDS = KFold(4)
QUICK = {"folds": 3, "repeats": 1, "interval": "adaptive", "threads": 1}


def rmse_of(features, values, alpha):
    return np.sqrt(np.mean((cross_val_predict(Ridge(alpha), features, values, cv=FOLDS) - values) ** 2))


@pytest.mark.parametrize("count", [3, 25])
def test_each_target_scores_as_in_scikit_learn(count):
    table = foldspan.evaluate(X, Y[:, :count], ["ridge(alpha=2)", Ridge(2)], splits=FOLDS, threads=1).summary()
    assert table["name"].tolist() == [str(place) for place in range(count) for _ in range(2)]
    assert table["rmse"].to_numpy() == pytest.approx(np.repeat([rmse_of(X, y, 2) for y in Y.T[:count]], 2))


def test_each_window_scores_as_in_scikit_learn():
    frame = pd.DataFrame(X).add_prefix("c")
    result = foldspan.evaluate(frame, Y[:, 3], ["ridge(alpha=2)", Ridge(2)], splits=FOLDS, scan=2, threads=1)
    expected = [rmse_of(some, Y[:, 3], 2) for some in np.hsplit(X, 4)]
    assert result.summary()["rmse"].to_numpy() == pytest.approx(np.repeat(expected, 2))
    alone = Ridge(2).fit(X[:, 2:4], Y[:, 3]).predict(X[:5, 2:4])
    assert result.fit_leader().predict(frame[:5]) == pytest.approx(alone)


def test_the_leader_of_a_scan_of_an_array_takes_all_columns():
    leader = foldspan.evaluate(X, Y[:, 3], "ridge(alpha=2)", scan=2, **QUICK).fit_leader()
    assert leader.predict(X[:5]) == pytest.approx(Ridge(2).fit(X[:, 2:4], Y[:, 3]).predict(X[:5, 2:4]))


def test_a_target_with_gaps_is_evaluated_on_its_own_rows():
    known = GAPPY["starch"].notna().to_numpy()
    result = foldspan.evaluate(X, GAPPY, Ridge(), predictions=True, **QUICK)
    own = foldspan.evaluate(X[known], GAPPY["starch"][known], Ridge(), **QUICK)
    assert result.summary()["rmse"][1] == pytest.approx(own.summary()["rmse"][0])
    rows = result.predictions().query("problem == 'starch'")
    assert rows["truth"].to_numpy() == pytest.approx(GAPPY["starch"].to_numpy()[rows["row"]])


def test_targets_keep_their_own_classes():
    table = foldspan.evaluate(X, KINDS, LogisticRegression(), **QUICK).summary()
    for place, name in enumerate(KINDS):
        own = foldspan.evaluate(X, KINDS[name], LogisticRegression(), **QUICK).to_dict()
        assert table["accuracy"][place] == pytest.approx(own["models"][0]["metrics"]["accuracy"]["estimate"])
    model = pickle.loads(pickle.dumps(foldspan.fit(X, KINDS, "lda")))
    assert model.targets["grade"].classes.tolist() == [3, 4, 5]
    assert (
        model.predict_table(X)["prediction_size"].tolist() == foldspan.fit(X, KINDS["size"], "lda").predict(X).tolist()
    )


def test_labels_mean_the_callers_classes_or_are_refused(numbers, tmp_path):
    scorers = {"metrics": {"mine": make_scorer(f1_score, pos_label=1)}}
    with pytest.raises(foldspan.Error, match="a scorer.*same labels"):
        foldspan.evaluate(X, KINDS, "lda", **scorers, **QUICK)
    with pytest.raises(foldspan.Error, match="class_weight.*same labels"):
        foldspan.evaluate(X, KINDS, foldspan.Tune(LogisticRegression(), {"class_weight": [None, {1: 5}]}), **QUICK)
    alike = np.where(Y > 0, 2, 1)  # The label 1 has the code 0.
    whole = foldspan.evaluate(X, alike[:, :2], "lda", checkpoint=tmp_path / "few", **scorers, **QUICK)
    assert numbers(foldspan.merge(tmp_path / "few", **scorers)) == numbers(whole)
    foldspan.evaluate(X, alike, "lda", checkpoint=tmp_path / "many", **scorers, **QUICK)
    with pytest.raises(foldspan.Error, match="over 20 targets"):
        foldspan.merge(tmp_path / "many", **scorers)


def test_one_file_predicts_all_targets(tmp_path):
    foldspan.fit(X, Y[:, :3], "ridge(alpha=2)", save=tmp_path / "all.json")
    model = foldspan.load(tmp_path / "all.json")
    assert model.predict(X) == pytest.approx(Ridge(2).fit(X, Y[:, :3]).predict(X))
    assert list(model.predict_table(X).columns[:4]) == ["prediction_0", "low_0", "high_0", "prediction_1"]


def test_an_executor_gives_the_local_result(numbers, tmp_path):
    (sets := tmp_path / "sets.csv").write_text("set,column\nfirst,1..3\nlast,7\nlast,8\n")
    with ThreadPoolExecutor(2) as pool:
        for y, keywords in [(Y, {}), (GAPPY, {}), (Y[:, 0], {"scan_file": sets})]:
            local = foldspan.evaluate(X, y, "pls", permutations=5, **QUICK, **keywords)
            remote = foldspan.evaluate(X, y, "pls", permutations=5, executor=pool, **QUICK, **keywords)
            assert numbers(remote) == numbers(local)


def test_what_cannot_be_done_is_refused():
    with pytest.raises(foldspan.Error, match="no value in row 2"):
        foldspan.evaluate(X, np.where(np.arange(60)[:, None] == 2, np.nan, Y[:, :2]))
    with pytest.raises(foldspan.Error, match="all values or all classes"):
        foldspan.evaluate(X, KINDS.assign(oil=Y[:, 0]))
    with pytest.raises(foldspan.Error, match="one target at a time"):
        foldspan.fit(X, Y[:, :2], Ridge())
