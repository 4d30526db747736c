"""Calibration, net benefit, Harrell's optimism and adjusted t statistics, by statsmodels and scikit-learn.

The bootstrap's draws come from `foldspan splits`, which must be on the PATH.
"""

import io
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from common import write
from families import logistic
from numpy.typing import ArrayLike
from pipelines import Array
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss, roc_auc_score

ROWS = 120


def scores(events: Array, risks: Array, weights: Array) -> Array:
    """AUC, Brier score, calibration slope and intercept, and observed over expected."""
    given = {"family": sm.families.Binomial(), "var_weights": weights}
    slope = sm.GLM(events, sm.add_constant(logit(risks)), **given).fit(tol=1e-14).params[1]
    intercept = sm.GLM(events, np.ones(len(events)), offset=logit(risks), **given).fit(tol=1e-14).params[0]
    ranks = roc_auc_score(events, risks, sample_weight=weights)
    brier = brier_score_loss(events, risks, sample_weight=weights)
    return np.array([ranks, brier, slope, intercept, (weights @ events) / (weights @ risks)])


def draws(x: Array, events: Array) -> list[Array]:
    """Each replicate's rows, each as often as it was drawn."""
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(x).add_prefix("f").assign(event=events).to_csv(path := Path(folder, "rows.csv"), index=False)
        command: list[str | Path] = ["foldspan", "splits", path, "--target", "event", "--bootstrap", "40"]
        table = pd.read_csv(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))
    return [own["row"].to_numpy() for _, own in table[table["role"] == "train"].groupby("repeat")]


def main() -> None:
    random = np.random.default_rng(1)
    x = np.round(random.normal(size=(ROWS, 5)), 3)
    events = (random.random(ROWS) < expit(x[:, 0] - 0.7 * x[:, 3] - 0.5)).astype(int)
    values: dict[str, ArrayLike] = {"features": x, "events": events}
    replicates = draws(x, events)
    for name, weights in (("plain", np.ones(ROWS)), ("weighted", 0.25 + np.arange(ROWS) * 7 % 11 / 4)):

        def risks(rows: Array, weights: Array = weights) -> Array:
            return np.asarray(logistic(1).fit(x[rows], events[rows], weights[rows]).predict_proba(x)[:, 1])

        apparent = scores(events, risks(np.arange(ROWS)), weights)
        optimism = [
            scores(events[rows], risks(rows)[rows], weights[rows]) - scores(events, risks(rows), weights)
            for rows in replicates
        ]
        left_out = [(np.setdiff1d(np.arange(ROWS), rows), risks(rows)) for rows in replicates]
        slopes = []
        for ten in (left_out[first : first + 10] for first in range(0, len(left_out), 10)):
            tested = np.concatenate([rows for rows, _ in ten])
            slopes.append(scores(events[tested], np.concatenate([own[rows] for rows, own in ten]), weights[tested])[2])
        held_out = np.zeros(ROWS)
        for fold in range(5):
            held_out[fold::5] = risks(np.flatnonzero(np.arange(ROWS) % 5 != fold))[fold::5]
        treated = [weights * (held_out >= cut) / weights.sum() for cut in (0.2, 0.5)]
        values |= {
            f"{name}.apparent": apparent,
            f"{name}.corrected": apparent - np.mean(optimism, axis=0),
            f"{name}.out_of_bag_slope": [np.mean(slopes)],
            f"{name}.held_out": scores(events, held_out, weights),
            f"{name}.every_third": scores(events[::3], held_out[::3], weights[::3]),
            f"{name}.net_benefit": [
                own @ events - own @ (1 - events) * odds for own, odds in zip(treated, (0.25, 1), strict=True)
            ],
        }
    values["adjusted_t"] = [sm.OLS(events, sm.add_constant(x[:, [col, 3, 4]])).fit().tvalues[1] for col in range(3)]
    write("risks", values, ["scikit-learn", "statsmodels"], digits=13)


if __name__ == "__main__":
    main()
