"""Targets, groups, times and columns stay with their rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.svm import SVC

import foldspan
from foldspan.estimators import Classifier

random = np.random.default_rng(0)
X = random.normal(size=(60, 3))
Y = X[:, 0] + random.normal(size=60) / 3
QUICK = {"models": "ridge(alpha=1)", "folds": 3, "repeats": 1}


@pytest.mark.parametrize("keyword", ["y", "groups", "time"])
def test_an_index_in_another_order_is_refused(keyword):
    given = {"y": Y, keyword: pd.Series(Y).sort_values()}
    with pytest.raises(foldspan.Error, match=f"{keyword}.loc"):
        foldspan.evaluate(pd.DataFrame(X), **given, **QUICK)


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1]])
def test_whole_numbers_name_columns(order, numbers):
    frame = pd.DataFrame(X)[order]
    fitted = foldspan.fit(frame, Y, "ridge(alpha=1)")
    for other in ([0, 1, 2], [2, 1, 0]):
        assert fitted.predict(frame[other]) == pytest.approx(fitted.predict(frame))
        tests = [foldspan.evaluate(frame[:40], Y[:40], "pls", test=(new[40:], Y[40:])) for new in (frame, frame[other])]
        assert numbers(tests[0])["models"] == numbers(tests[1])["models"]


@pytest.mark.parametrize(
    "y", [np.ma.array(Y), Y.astype(object), pd.Series(Y, dtype="Float64"), pd.Series(Y, dtype="float64[pyarrow]")]
)
def test_numbers_are_numbers_however_they_are_held(y, numbers):
    assert numbers(foldspan.evaluate(X, y, **QUICK)) == numbers(foldspan.evaluate(X, Y, **QUICK))


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.ma.array(Y, mask=np.arange(60) == 7), "missing in row 7"),
        (np.array([*Y[:7], pd.NA, *Y[8:]], object), "missing in row 7"),
        (np.rec.fromarrays([Y > 0, Y], names="event,time"), "event, time"),
    ],
)
def test_a_target_that_is_no_plain_vector_is_refused(y, message):
    with pytest.raises(foldspan.Error, match=message):
        foldspan.evaluate(X, y, **QUICK)


def test_durations_are_times(numbers):
    days = pd.to_timedelta(np.arange(60), "D")
    plain = foldspan.evaluate(X, Y, "ridge", forward=3, time=np.arange(60) * 86400, time_gap=5 * 86400)
    for times, gap in [(days, pd.Timedelta(days=5)), (days.to_pytimedelta(), np.timedelta64(5, "D"))]:
        assert numbers(foldspan.evaluate(X, Y, "ridge", forward=3, time=times, time_gap=gap)) == numbers(plain)


def test_a_class_called_na_is_scored():
    table = {"truth": ["NA", "NA", "EU", "EU"] * 5, "prediction": ["NA", "EU", "EU", "EU"] * 5}
    assert foldspan.score(table).to_dict()["models"][0]["metrics"]["accuracy"]["estimate"] == 0.75


@pytest.mark.parametrize("labels", [["1", "2"], [1, 2], ["False", "True"], [False, True]])
def test_labels_keep_their_type_in_a_model_file(labels, tmp_path):
    y = np.array(labels)[(Y > 0).astype(int)]
    foldspan.fit(X, y, "lda", save=tmp_path / "model.json")
    assert foldspan.load(tmp_path / "model.json").classes.tolist() == labels


@pytest.mark.parametrize(
    ("spec", "theirs"), [("ridge(alpha=1)", RidgeClassifier()), ("svm(c=1,gamma=0.5)", SVC(gamma=0.5))]
)
def test_the_decision_function_is_scikit_learns(spec, theirs):
    ours = Classifier(spec).fit(X, Y > 0).decision_function(X)
    assert ours == pytest.approx(theirs.fit(X, Y > 0).decision_function(X), abs=5e-3)
