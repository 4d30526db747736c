"""Intervals and tests for resampling plans, from made-up predictions of two models.

The rules of docs/methods.md are written out the slow way, rescoring rows with scikit-learn's metrics.
"""

from collections.abc import Callable

import numpy as np
from common import write
from numpy.typing import ArrayLike, NDArray
from scipy import stats
from sklearn import metrics
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

Floats = NDArray[np.float64]
Score = Callable[[Floats, Floats], float]
ROWS, FOLDS, REPEATS, LEVEL = 62, 5, 6, 0.9
Q = stats.t.ppf(0.95, ROWS - 1)
random = np.random.default_rng(1)
fold_of = np.array([random.permutation(ROWS) % FOLDS for _ in range(REPEATS)])


def over_folds(score: Score, truth: Floats, predicted: Floats, inside: bool) -> Floats:
    """[repeat][fold]: the score of each fold, or of the repeat without it."""
    masks = [[(fold_of[r] == f) == inside for f in range(FOLDS)] for r in range(REPEATS)]
    return np.array([[score(truth[mask], predicted[r][mask]) for mask in masks[r]] for r in range(REPEATS)])


def pooled(score: Score, truth: Floats, predicted: Floats) -> tuple[Floats, Floats]:
    """Each repeat's score, and w."""
    whole = np.array([score(truth, each) for each in predicted])
    return whole, (FOLDS - 1) * over_folds(score, truth, predicted, inside=False)


def adaptive(whole: Floats, spread: Floats, gain: float) -> tuple[float, float, float]:
    """The estimate, its variance and the inflation."""
    jackknife = spread.var(axis=1, ddof=1).mean() / FOLDS
    inflation = min(3, 1 + gain * (FOLDS - 1) * whole.var(ddof=1) / jackknife)
    return whole.mean(), inflation * jackknife, inflation


def wilson(share: float, variance: float, most: float) -> Floats:
    trials = min(share * (1 - share) / variance, most)
    ends = proportion_confint(share * trials, trials, 2 * stats.norm.sf(Q), "wilson")
    return np.array([share, *ends])


def log_scale(loss: float, variance: float) -> Floats:
    return np.asarray(loss * np.exp(np.array([0, -1, 1]) * Q * np.sqrt(variance) / loss))


def student(mean: float, variance: float, freedom: float) -> list[float]:
    """The estimate, the interval's ends and p."""
    error = np.sqrt(variance)
    return [mean, *stats.t.interval(LEVEL, freedom, mean, error), 2 * stats.t.sf(abs(mean) / error, freedom)]


def corrected_variance(folds: Floats) -> float:
    return float(folds.var(ddof=1) * (1 / folds.size + 1 / (FOLDS - 1)))


def classification() -> dict[str, ArrayLike]:
    truth = (np.arange(ROWS) % 5 < 2).astype(float)
    positives = truth.sum()
    a, b = (
        np.round(gap * (truth - 0.5) + random.normal(size=ROWS) + random.normal(0, 0.3, (REPEATS, ROWS)), 3)
        for gap in (2, 1)
    )
    labels_a, labels_b = (a > 0).astype(float), (b > 0).astype(float)
    values: dict[str, ArrayLike] = {"classes.truth": truth, "classes.a": a, "classes.b": b}
    for name, score, most in [
        ("accuracy", metrics.accuracy_score, ROWS),
        ("recall", metrics.recall_score, positives),
        ("precision", metrics.precision_score, labels_a.sum() / REPEATS),
    ]:
        share, variance, inflation = adaptive(*pooled(score, truth, labels_a), 0.25)
        values[name] = wilson(share, variance, most / inflation)
    f1, variance, inflation = adaptive(*pooled(metrics.f1_score, truth, labels_a), 0.25)
    either = np.maximum(labels_a, truth).sum() / REPEATS
    shares = wilson(f1 / (2 - f1), 4 * variance / (2 - f1) ** 4, either / inflation)
    values["f1"] = 2 * shares / (1 + shares)
    mcc, variance, inflation = adaptive(*pooled(metrics.matthews_corrcoef, truth, labels_a), 0.25)
    values["mcc"] = 2 * wilson((1 + mcc) / 2, variance / 4, 2 * positives / inflation) - 1
    areas = over_folds(metrics.roc_auc_score, truth, a, inside=True)
    area, variance, inflation = adaptive(areas.mean(axis=1), areas, 0.75)
    values["auc"] = wilson(area, variance, 2 * positives / inflation)
    values["auc.pooled"] = metrics.roc_auc_score(truth, a[0])

    folds_a, folds_b = (over_folds(metrics.accuracy_score, truth, each, inside=True) for each in (labels_a, labels_b))
    values["accuracy.per_split"] = folds_a
    values["accuracy.corrected-t"] = student(folds_a.mean(), corrected_variance(folds_a), folds_a.size - 1)[1:3]
    values["accuracy.spread"] = np.clip(stats.norm.interval(LEVEL, folds_a.mean(), folds_a.std(ddof=1)), 0, 1)
    (whole_a, spread_a), (whole_b, spread_b) = (pooled(metrics.accuracy_score, truth, x) for x in (labels_a, labels_b))
    values["test.adaptive"] = student(*adaptive(whole_a - whole_b, spread_a - spread_b, 0.1)[:2], ROWS - 1)
    gaps = (folds_a - folds_b).ravel()
    values["test.corrected-t"] = student(gaps.mean(), corrected_variance(gaps), gaps.size - 1)
    paired = stats.ttest_rel(folds_a.ravel(), folds_b.ravel())
    values["test.paired-t"] = [gaps.mean(), *paired.confidence_interval(LEVEL), paired.pvalue]
    posterior = stats.t(gaps.size - 1, gaps.mean(), np.sqrt(corrected_variance(gaps)))
    values["test.bayes"] = [posterior.sf(0.01), posterior.cdf(0.01) - posterior.cdf(-0.01), posterior.cdf(-0.01)]
    return values


def regression() -> dict[str, ArrayLike]:
    truth = np.round(random.normal(10, 2, ROWS), 3)
    a, b = (
        np.round(truth + noise * random.normal(size=ROWS) + random.normal(0, 0.1, (REPEATS, ROWS)), 3)
        for noise in (1, 1.3)
    )
    values: dict[str, ArrayLike] = {"values.truth": truth, "values.a": a, "values.b": b}
    values["rmse"] = np.sqrt(log_scale(*adaptive(*pooled(metrics.mean_squared_error, truth, a), 0.75)[:2]))
    values["mae"] = log_scale(*adaptive(*pooled(metrics.mean_absolute_error, truth, a), 0.75)[:2])
    r2, variance, _ = adaptive(*pooled(metrics.r2_score, truth, a), 0.75)
    values["r2"] = 1 - log_scale(1 - r2, variance)[[0, 2, 1]]
    (whole_a, spread_a), (whole_b, spread_b) = (pooled(metrics.mean_squared_error, truth, x) for x in (a, b))
    *ends, p = student(*adaptive(whole_a - whole_b, spread_a - spread_b, 0.15)[:2], ROWS - 1)
    values["test.rmse"] = [*np.divide(ends, np.sqrt(whole_a.mean()) + np.sqrt(whole_b.mean())), p]

    # Forward splits: the last 60 rows in 5 blocks.
    blocks = np.abs(a[0] - truth)[2:].reshape(5, 12)
    squares = (blocks**2).mean(axis=1)
    reach = stats.t.ppf(0.95, 4) * stats.sem(squares) / squares.mean()
    values["forward.mse"] = squares.mean() * np.exp([0, -reach, reach])
    paired = stats.ttest_rel(blocks.mean(axis=1), np.abs(b[0] - truth)[2:].reshape(5, 12).mean(axis=1))
    values["forward.test"] = [*paired.confidence_interval(LEVEL), paired.pvalue]

    # The bootstrap: each fold stands in for a replicate's out-of-bag rows, and `fit` for the fit on all rows.
    losses = over_folds(metrics.mean_absolute_error, truth, a, inside=True)
    values["percentile"] = [losses.mean(), *np.quantile(losses, [0.05, 0.95])]
    gaps = losses - over_folds(metrics.mean_absolute_error, truth, b, inside=True)
    values["test.percentile"] = [gaps.mean(), *np.quantile(gaps, [0.05, 0.95]), 2 * (1 + (gaps >= 0).sum()) / 31]
    values["values.fit"] = fit = np.round(truth + 0.3 * random.normal(size=ROWS), 3)
    for name, power, weights in [("mae", 1, np.ones(ROWS)), ("mse", 2, np.ones(ROWS)), ("mape", 1, 1 / truth)]:
        apparent, out_of_bag, chance = (np.mean(weights * np.abs(x - truth) ** power) for x in (fit, a, fit[:, None]))
        weight = 0.632 / (1 - 0.368 * (out_of_bag - apparent) / (chance - apparent))
        values[f"632.{name}"] = [apparent + share * (out_of_bag - apparent) for share in (0.632, weight)]
    return values


def main() -> None:
    p = [0.04, 0.001, 0.3, 0.02, 0.021, 0.6]
    others: dict[str, ArrayLike] = {
        "holm.p": p,
        "holm.adjusted": multipletests(p, method="holm")[1],
        "distributions": [
            stats.norm.cdf(-1.3),
            stats.norm.ppf(0.995),
            stats.t.cdf(-2.1, 7.5),
            stats.t.ppf(0.975, 3),
            stats.beta.cdf(0.3, 2, 5.5),
            stats.beta.ppf(0.025, 4, 47),
            stats.chi2.sf(10, 2),
        ],
    }
    values = {"fold_of": fold_of, **classification(), **regression(), **others}
    write("plans", values, ["scikit-learn", "scipy", "statsmodels"], digits=15)


if __name__ == "__main__":
    main()
