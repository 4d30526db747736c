"""Specs and plans inside scikit-learn."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from foldspan.estimators import Classifier, Regressor, Splitter


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [Regressor("pls"), Regressor("scale | ridge"), Classifier("plsda"), Classifier("logistic(c=1)")],
    ids=repr,
)
def test_check_estimator(estimator):
    tuned = {"check_sample_weight_equivalence_on_dense_data": "copies of a row change the inner folds"}
    outcomes = check_estimator(estimator, on_fail=None, expected_failed_checks={} if "=" in estimator.spec else tuned)
    assert len(outcomes) > 40
    assert [(one["check_name"], one["exception"]) for one in outcomes if one["status"] == "failed"] == []


def test_a_grid_search_over_specs_equals_one_over_scikit_learns_pls(meat, spectra):
    def scores(estimator, grid):
        search = GridSearchCV(estimator, grid, cv=Splitter(3, 2)).fit(spectra, meat.fat, groups=meat["sample"])
        return search.cv_results_["mean_test_score"]

    ours = scores(Regressor("pls"), {"spec": ["pls(components=2)", "pls(components=6)"]})
    assert ours == pytest.approx(scores(PLSRegression(scale=False), {"n_components": [2, 6]}), abs=1e-9)


def test_the_splitter_gives_the_command_lines_splits(meat, command):
    flags = "--target grade --group sample --ignore fat --folds 4 --repeats 3 --seed 5".split()
    listing = pd.read_csv(io.StringIO(command("splits", "data/tecator.csv", *flags)))
    expected = [rows.tolist() for _, rows in listing[listing.role == "test"].groupby(["repeat", "fold"]).row]
    splitter = Splitter(4, 3, seed=5)
    splits = list(splitter.split(meat, meat.grade, meat["sample"]))
    assert [test.tolist() for _, test in splits] == expected
    assert all(np.array_equal(np.union1d(train, test), meat.index) for train, test in splits)
    assert splitter.get_n_splits() == 12
