"""Any estimator, scorer and splitter gives the scores of cross_validate() on the same splits."""

import numpy as np
import pandas as pd
import pyarrow
import pytest
import sklearn
from scipy import sparse
from sklearn import compose, discriminant_analysis, ensemble, linear_model, metrics, model_selection, preprocessing, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsOneClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import foldspan
from foldspan.estimators import Splitter

pytestmark = pytest.mark.filterwarnings("ignore")

ROWS = 120
random = np.random.default_rng(0)
DENSE = random.normal(size=(ROWS, 6))
SIGNAL = DENSE[:, 0] + DENSE[:, 1] / 2 + random.normal(size=ROWS) / 2
GROUPS = random.permutation(np.arange(ROWS) // 5 + 1)
TEXTS = [" ".join([f"level{round(row[0])}", *(f"word{k}" for k in random.integers(40, size=5))]) for row in DENSE]
FRAME = pd.DataFrame(
    {
        "size": DENSE[:, 1].astype(np.float32),
        "count": np.round(DENSE[:, 0] * 3).astype(int),
        "flag": DENSE[:, 2] > 0,
        "holes": pd.array(np.where(DENSE[:, 3] > 1, None, DENSE[:, 3]), dtype="Float64"),
        "kind": pd.Categorical(random.choice(["b", "a", "c"], ROWS), ["c", "b", "a", "unused"]),
        "town": pd.array(random.choice(["Oslo", "Lima"], ROWS), dtype="string[pyarrow]"),
        "review": TEXTS,
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.permutation(ROWS), "D"),
    },
    index=random.permutation(ROWS) + 1000,
)
TABLES = {
    "dense": DENSE,
    "floats": DENSE.astype(np.float32),
    "lists": DENSE.tolist(),
    "frame": FRAME,
    "sparse": sparse.coo_matrix(np.maximum(DENSE, 0)),
    "texts": TEXTS,
    "dicts": [{"x": row[0], "sign": str(row[1] > 0)} for row in DENSE],
    "images": DENSE.reshape(ROWS, 2, 3),
    "kernel": DENSE @ DENSE.T,
    "distances": metrics.pairwise_distances(DENSE),
}
TARGETS = {
    "values": SIGNAL,
    "two": (SIGNAL > 0.2).astype(int),
    "three": np.array(["10", "2", "NA"])[np.digitize(SIGNAL, [-0.5, 0.5])],
}
SCORERS = {
    "values": ["neg_median_absolute_error", "explained_variance", "d2_absolute_error_score"],
    "two": ["roc_auc", "jaccard", "matthews_corrcoef"],
    "three": ["f1_micro", "jaccard_macro", "precision_weighted"],
}
SPLITTERS = [
    model_selection.KFold(3, shuffle=True, random_state=0),
    model_selection.ShuffleSplit(3, test_size=0.3, random_state=0),
    model_selection.GroupKFold(3),
    model_selection.RepeatedKFold(n_splits=2, n_repeats=2, random_state=0),
    model_selection.GroupShuffleSplit(3, test_size=0.3, random_state=0),
    model_selection.TimeSeriesSplit(2),
    model_selection.PredefinedSplit(np.arange(ROWS) % 3 - 1),
    Splitter(bootstrap=3),
]


def by_type(kind, step="passthrough"):
    return compose.make_column_transformer((step, compose.make_column_selector(dtype_include=kind)))


def trees(model, **settings):
    return model(n_estimators=5, random_state=0, **settings)


VOTERS = [("bayes", GaussianNB()), ("logistic", LogisticRegression())]
WEEKDAY = FunctionTransformer(lambda frame: frame.day.dt.weekday.to_frame())
CASES = [
    ("dense", "values", Ridge()),
    ("lists", "values", linear_model.Lasso(0.05)),
    ("floats", "values", linear_model.SGDRegressor(random_state=0)),
    ("dense", "values", PLSRegression(2)),
    ("dense", "values", trees(ensemble.RandomForestRegressor)),
    ("dense", "values", trees(ensemble.GradientBoostingRegressor, subsample=0.5)),
    ("dense", "values", MLPRegressor(hidden_layer_sizes=4, max_iter=10, batch_size=8, random_state=0)),
    ("dense", "values", compose.TransformedTargetRegressor(Ridge(), transformer=StandardScaler())),
    ("dense", "values", model_selection.GridSearchCV(svm.SVR(), {"C": [0.1, 10]}, cv=2)),
    ("dense", "values", FrozenEstimator(Ridge().fit(DENSE[:10], SIGNAL[:10]))),
    ("kernel", "values", KernelRidge(kernel="precomputed")),
    ("distances", "values", KNeighborsRegressor(metric="precomputed")),
    ("images", "values", make_pipeline(FunctionTransformer(lambda images: images[:, 0]), Ridge())),
    ("dicts", "values", make_pipeline(DictVectorizer(sparse=False), Ridge())),
    ("frame", "values", make_pipeline(by_type(np.int64), Ridge())),
    ("frame", "values", make_pipeline(by_type([bool, np.float32]), Ridge())),
    ("frame", "values", make_pipeline(by_type("Float64", SimpleImputer()), Ridge())),
    ("frame", "values", make_pipeline(by_type("datetime", WEEKDAY), Ridge())),
    ("sparse", "values", make_pipeline(TruncatedSVD(3, random_state=0), Ridge())),
    ("dense", "two", linear_model.RidgeClassifier()),
    ("dense", "two", svm.LinearSVC(random_state=0)),
    ("dense", "two", model_selection.FixedThresholdClassifier(LogisticRegression(), threshold=0.2)),
    ("dense", "two", model_selection.TunedThresholdClassifierCV(GaussianNB(), cv=2, random_state=0)),
    ("dense", "two", ensemble.StackingClassifier(VOTERS, cv=2)),
    ("dense", "two", CalibratedClassifierCV(svm.SVC(), cv=2)),
    ("kernel", "two", svm.SVC(kernel="precomputed")),
    ("sparse", "two", MultinomialNB()),
    ("texts", "two", make_pipeline(TfidfVectorizer(), LogisticRegression())),
    ("frame", "two", make_pipeline(compose.make_column_transformer((TfidfVectorizer(), "review")), MultinomialNB())),
    ("frame", "two", make_pipeline(by_type("category", OneHotEncoder(handle_unknown="ignore")), LogisticRegression())),
    ("dense", "three", svm.SVC(decision_function_shape="ovo")),
    ("dense", "three", OneVsOneClassifier(linear_model.Perceptron(random_state=0))),
    ("dense", "three", ensemble.VotingClassifier(VOTERS)),
    ("dense", "three", KNeighborsClassifier(4)),
    ("dense", "three", DecisionTreeClassifier(class_weight="balanced", random_state=0)),
    ("dense", "three", make_pipeline(PCA(3), discriminant_analysis.QuadraticDiscriminantAnalysis(reg_param=0.1))),
    ("floats", "three", make_pipeline(preprocessing.PolynomialFeatures(), SelectKBest(k=5), GaussianNB())),
    ("dense", "three", ensemble.HistGradientBoostingClassifier(max_iter=3, min_samples_leaf=3, random_state=0)),
]


def per_split(result, metric):
    return result.to_dict()["models"][0]["metrics"][metric]["per_split"]


@pytest.mark.parametrize("case", range(len(CASES)))
def test_scores_equal_those_of_cross_validate(case):
    table, target, estimator = CASES[case]
    X, y, scorers = TABLES[table], TARGETS[target], SCORERS[target]
    ours = {"r2": "r2"} if target == "values" else {"accuracy": "accuracy"}
    if target != "values" and hasattr(sklearn.clone(estimator).fit(X, y), "predict_proba"):
        ours["brier" if target == "two" else "auc"] = "neg_brier_score" if target == "two" else "roc_auc_ovr"
    for splitter in SPLITTERS[case % 4 :: 4]:
        groups = GROUPS if "Group" in type(splitter).__name__ else None
        result = foldspan.evaluate(
            X, y, estimator, groups=groups, splits=splitter, metric=scorers[0], metrics=scorers[1:], threads=2
        )
        theirs = model_selection.cross_validate(
            estimator, X, y, groups=groups, cv=splitter, scoring=[*scorers, *ours.values()], error_score="raise"
        )
        for own, name in [*zip(scorers, scorers, strict=True), *ours.items()]:
            expected = theirs[f"test_{name}"] * (-1 if own == "brier" else 1)
            assert per_split(result, own) == pytest.approx(expected, rel=1e-6, abs=1e-9), (own, splitter)


def test_margins_of_pairs_are_not_taken_for_scores_of_classes():
    results = [
        foldspan.evaluate(DENSE, TARGETS["three"], svm.SVC(decision_function_shape=shape), folds=3, repeats=1)
        for shape in ("ovo", "ovr")
    ]
    assert per_split(results[0], "auc") == per_split(results[1], "auc")


def test_the_callers_settings_and_routed_groups_reach_the_estimator():
    with sklearn.config_context(transform_output="pandas", enable_metadata_routing=True):
        first = FunctionTransformer(lambda frame: frame[["x0", "x1"]])
        search = model_selection.GridSearchCV(
            make_pipeline(StandardScaler(), first, Ridge()), {"ridge__alpha": [1, 3, 10]}, cv=SPLITTERS[2]
        )
        result = foldspan.evaluate(DENSE, SIGNAL, search, groups=GROUPS, splits=SPLITTERS[2])
        theirs = model_selection.cross_validate(search, DENSE, SIGNAL, params={"groups": GROUPS}, cv=SPLITTERS[2])
    assert per_split(result, "r2") == pytest.approx(theirs["test_score"])


def test_a_splitter_gets_the_callers_own_values():
    class Seasons:
        def split(self, X, y, groups):
            assert X is FRAME
            for last in sorted(set(groups))[8:12]:
                yield np.flatnonzero(groups < last), np.flatnonzero(groups == last)

    model = make_pipeline(by_type(np.int64), Ridge())
    result = foldspan.evaluate(FRAME, SIGNAL, model, groups=GROUPS, splits=Seasons(), predictions=True)
    assert result.predictions()["group"].astype(int).unique().tolist() == [9, 10, 11, 12]


@pytest.mark.parametrize("table", ["frame", "sparse", "texts"])
def test_a_test_set_is_the_callers_own_too(table):
    X, y = sparse.csr_matrix(TABLES[table]) if table == "sparse" else TABLES[table], TARGETS["two"]
    model = next(model for name, target, model in CASES if (name, target) == (table, "two"))
    test = X[80:].iloc[:, ::-1] if table == "frame" else X[80:]
    result = foldspan.evaluate(X[:80], y[:80], [model, "baseline"], test=(test, y[80:]), train_scores=True)
    assert per_split(result, "accuracy") == [
        pytest.approx(sklearn.clone(model).fit(X[:80], y[:80]).score(X[80:], y[80:]))
    ]


def test_an_arrow_table_is_a_data_frame():
    table = pyarrow.table({"a": DENSE[:, 0], "b": DENSE[:, 1]})
    result = foldspan.evaluate(table, SIGNAL, Ridge(), splits=SPLITTERS[0])
    expected = model_selection.cross_val_score(Ridge(), DENSE[:, :2], SIGNAL, cv=SPLITTERS[0])
    assert per_split(result, "r2") == pytest.approx(expected)


def test_a_wide_category_is_coded_only_for_a_built_in_model(tmp_path):
    levels = pd.Categorical(np.arange(1200) % 300)
    frame, y = pd.DataFrame({"shop": levels, "x": random.normal(size=1200)}), random.normal(size=1200)
    model = make_pipeline(by_type("category", OneHotEncoder(handle_unknown="ignore")), Ridge())
    alone, beside = (foldspan.evaluate(frame, y, [model, *more], folds=2, repeats=1) for more in ([], ["pls"]))
    assert [result.to_dict()["data"]["features"] for result in (alone, beside)] == [1, 301]
    assert per_split(alone, "rmse") == per_split(beside, "rmse")
    stored = {"folds": 2, "repeats": 1, "checkpoint": tmp_path}
    foldspan.evaluate(frame, y, [model, "ridge(alpha=1)"], **stored)
    with pytest.raises(foldspan.Error, match="categorical"):
        foldspan.evaluate(frame, y, model, **stored)
    assert foldspan.evaluate(frame, y, model, categorical="shop", **stored).to_dict()["run"]["splits_reused"] == 2


def test_what_leaks_or_is_ignored_does_not_reach_an_estimator():
    y = np.repeat([0, 1], ROWS // 2)
    frame = pd.DataFrame({"number": np.arange(ROWS), "x": DENSE[:, 0], "z": DENSE[:, 1], "answer": y + DENSE[:, 2] / 9})
    with pytest.warns(foldspan.FoldspanWarning, match="do not get the columns number"):
        foldspan.evaluate(frame.drop(columns="answer"), y, GaussianNB(), splits=SPLITTERS[0])
    result = foldspan.evaluate(frame, y, GaussianNB(), ignore="answer", splits=SPLITTERS[0])
    expected = model_selection.cross_val_score(GaussianNB(), frame[["x", "z"]], y, cv=SPLITTERS[0])
    assert per_split(result, "accuracy") == pytest.approx(expected)


def test_a_failing_scorer_loses_only_its_own_scores():
    with pytest.warns(foldspan.FoldspanWarning, match="'log' failed"):
        result = foldspan.evaluate(
            DENSE, TARGETS["two"], svm.SVC(), splits=SPLITTERS[0], metrics={"log": "neg_log_loss"}
        )
    expected = model_selection.cross_val_score(svm.SVC(), DENSE, TARGETS["two"], cv=SPLITTERS[0])
    assert per_split(result, "accuracy") == pytest.approx(expected)
    assert result.to_dict()["models"][0]["metrics"]["log"]["estimate"] is None


def test_a_scorer_is_pooled_over_tiny_folds():
    y, model = TARGETS["two"][:40], LogisticRegression()
    result = foldspan.evaluate(DENSE[:40], y, model, leave_one_out=True, metric="jaccard")
    held_out = model_selection.cross_val_predict(model, DENSE[:40], y, cv=model_selection.LeaveOneOut())
    score = result.to_dict()["models"][0]["metrics"]["jaccard"]
    assert score["estimate"] == pytest.approx(metrics.jaccard_score(y, held_out))
    assert 0 <= score["low"] < score["estimate"] < score["high"] <= 1


def test_a_scorers_interval_keeps_to_the_range_seen():
    share = metrics.make_scorer(lambda truth, predicted: np.mean(abs(truth - predicted) > 1.25))
    result = foldspan.evaluate(DENSE, SIGNAL, "ridge", metrics={"share": share}, repeats=2)
    score = result.to_dict()["models"][0]["metrics"]["share"]
    assert 0 == score["low"] < score["estimate"] < score["high"]
