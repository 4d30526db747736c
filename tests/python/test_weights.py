"""Weights, covariates and sites, for arrays and for estimators."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import foldspan
from foldspan.estimators import Regressor

pytestmark = pytest.mark.filterwarnings("ignore::foldspan.FoldspanWarning")

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(80, 4))
Y = X[:, 0] - X[:, 3] + RANDOM.normal(size=80)
WEIGHTS = RANDOM.uniform(0.1, 3, size=80)


def metric(result, name, model=0):
    return result.to_dict()["models"][model]["metrics"][name]


def held_out(make, keyword):
    predicted = np.zeros(len(Y))
    for train, test in KFold(5).split(X):
        predicted[test] = make().fit(X[train], Y[train], **{keyword: WEIGHTS[train]}).predict(X[test])
    return predicted


def test_estimators_and_built_in_models_get_the_weights():
    def scaled():
        return make_pipeline(StandardScaler(), Ridge(3))

    models = [Ridge(3), "ridge(alpha=3)", scaled(), "scale | ridge(alpha=3)"]
    result = foldspan.evaluate(X, Y, models, weights=WEIGHTS, splits=KFold(5))
    predictions = [held_out(lambda: Ridge(3), "sample_weight"), held_out(scaled, "ridge__sample_weight")]
    for index in range(4):
        expected = metrics.mean_absolute_error(Y, predictions[index // 2], sample_weight=WEIGHTS)
        assert metric(result, "mae", index)["estimate"] == pytest.approx(expected, rel=1e-9)


def test_scorers_get_the_weights():
    scorer = metrics.make_scorer(metrics.median_absolute_error, greater_is_better=False)
    result = foldspan.evaluate(X, Y, [Ridge(3)], weights=WEIGHTS, splits=KFold(5), metrics={"median": scorer})
    predicted = held_out(lambda: Ridge(3), "sample_weight")
    expected = [
        -metrics.median_absolute_error(Y[test], predicted[test], sample_weight=WEIGHTS[test])
        for _, test in KFold(5).split(X)
    ]
    assert metric(result, "median")["per_split"] == pytest.approx(expected)


def test_what_takes_no_weights_is_refused():
    with pytest.raises(foldspan.Error, match="takes no sample_weight"):
        foldspan.evaluate(X, Y, [KNeighborsRegressor()], weights=WEIGHTS)
    with pytest.raises(foldspan.Error, match="row 3"):
        foldspan.evaluate(X, Y, ["ridge"], weights=np.where(np.arange(80) == 3, -1, WEIGHTS))
    with pytest.raises(foldspan.Error, match="needs its own"):
        foldspan.evaluate(X[:60], Y[:60], ["ridge"], weights=WEIGHTS[:60], test=(X[60:], Y[60:]))


def test_fits_and_test_sets_take_weights():
    expected = Ridge(3).fit(X[:60], Y[:60], WEIGHTS[:60]).predict(X[60:])
    fitted = Regressor("ridge(alpha=3)").fit(X[:60], Y[:60], sample_weight=WEIGHTS[:60])
    assert fitted.predict(X[60:]) == pytest.approx(expected)
    test = (X[60:], Y[60:], None, WEIGHTS[60:])
    result = foldspan.evaluate(X[:60], Y[:60], ["ridge(alpha=3)"], weights=WEIGHTS[:60], test=test)
    mae = metrics.mean_absolute_error(Y[60:], expected, sample_weight=WEIGHTS[60:])
    assert metric(result, "mae")["estimate"] == pytest.approx(mae)


@pytest.mark.parametrize("names", [[0, 1, 2, 3], list("nesw")])
def test_the_column_of_the_sites_is_no_feature(names):
    table = pd.DataFrame(X, columns=list("abcd")).assign(site=np.resize(names, 80))
    sites = table["site"].to_numpy()
    result = foldspan.evaluate(table, Y, "ridge(alpha=1)", hold_out_by=sites, ignore=table.columns[2:4])
    assert result.to_dict()["data"]["columns"]["names"] == list("ab")


def test_covariates_sites_and_subgroups():
    table = pd.DataFrame(X, columns=["age", "a", "b", "c"])
    sex = pd.Series(np.where(np.arange(80) % 2, "f", "m"), name="sex")
    models = [LogisticRegression(), "logistic"]
    result = foldspan.evaluate(table, Y > 0, models, covariates="age", by=sex, hold_out_by=np.arange(80) // 20)
    found = result.to_dict()["models"]
    assert [model["name"] for model in found[1:]] == ["logistic", "covariates"]
    assert [(part["name"], part["rows"]) for part in found[0]["by"]] == [
        *((site, 20) for site in "0123"),
        ("f", 40),
        ("m", 40),
    ]
    risks = LogisticRegression().fit(X[20:], Y[20:] > 0).predict_proba(X[:20])[:, 1]
    auc = metrics.roc_auc_score(Y[:20] > 0, risks)
    assert found[0]["by"][0]["metrics"]["auc"]["estimate"] == pytest.approx(auc)


def test_the_covariates_alone_may_lead_and_be_fitted():
    table = pd.DataFrame(X[:, :3], columns=["age", "a", "b"])
    result = foldspan.evaluate(table, X[:, 0] + 0.1 * X[:, 3], ["baseline"], covariates="age")
    assert result.fit_leader().predict(table) == pytest.approx(X[:, 0], abs=0.1)
