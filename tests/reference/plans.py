"""Intervals and tests for resampling plans, from made-up predictions of two models.

The rules of docs/methods.md are written out the slow way, rescoring rows with scikit-learn's metrics.
"""

from collections.abc import Callable
from itertools import permutations

import numpy as np
from common import write
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, stats
from sklearn import metrics
from statsmodels.stats.multitest import multipletests

Floats = NDArray[np.float64]
Score = Callable[..., float]
ROWS, FOLDS, REPEATS, LEVEL = 62, 5, 6, 0.9
Q = stats.t.ppf(0.95, ROWS - 1)
random = np.random.default_rng(1)
fold_of = np.array([random.permutation(ROWS) % FOLDS for _ in range(REPEATS)])


def over_folds(score: Score, truth: Floats, predicted: Floats) -> Floats:
    """[repeat][fold]: the score of each fold."""
    masks = [[fold_of[r] == f for f in range(FOLDS)] for r in range(REPEATS)]
    return np.array([[score(truth[mask], predicted[r][mask]) for mask in masks[r]] for r in range(REPEATS)])


def slopes(score: Score, truth: Floats, predicted: Floats) -> Floats:
    """Each row's influence: the score's derivative by its weight, times the number of rows."""
    steps = 1e-3 * np.eye(truth.size)
    above, below = ([score(truth, predicted, sample_weight=1 + sign * step) for step in steps] for sign in (1, -1))
    return truth.size * (np.array(above) - np.array(below)) / 2e-3


def influences(score: Score, truth: Floats, predicted: Floats) -> Floats:
    """[repeat][row], for a score that pools."""
    return slopes(score, np.tile(truth, REPEATS), predicted.ravel()).reshape(REPEATS, ROWS)


def placements(score: Score, truth: Floats, predicted: Floats) -> Floats:
    """[repeat][row], for an area."""
    return np.array([score(truth, each) + slopes(score, truth, each) for each in predicted])


def variance_parts(losses: Floats) -> tuple[float, float]:
    """V0, and C or 0, pair by pair."""
    others = (losses.sum(axis=0) - losses) / (REPEATS - 1)
    d = losses - others
    products = [
        d[r, i] * d[r, j]
        for r in range(REPEATS)
        for i, j in permutations(range(ROWS), 2)
        if fold_of[r, i] == fold_of[r, j]
    ]
    return losses.mean(axis=0).var(ddof=1) / ROWS, max(float(np.mean(products)), 0)


def wilson(share: float, independent: float, covariance: float, most: float) -> Floats:
    """The ends, as roots of the score equation."""
    trials = min(share * (1 - share) / independent, most)
    extra = max(independent + covariance - share * (1 - share) / trials, 0)

    def excess(end: float) -> float:
        return float((share - end) ** 2 - Q**2 * (end * (1 - end) / trials + extra))

    return np.array([bound if excess(bound) < 0 else optimize.brentq(excess, share, bound) for bound in (0, 1)])


def hoped(share: float, averaged: float) -> float:
    """The averaged predictions' score, but with errors that fall no faster than the rows grow."""
    return float(np.clip(averaged, share, 1 - (1 - share) * (FOLDS - 1) / FOLDS))


def share_interval(share: float, averaged: float, parts: tuple[float, float], most: float) -> Floats:
    return np.array([share, wilson(share, *parts, most)[0], wilson(hoped(share, averaged), *parts, most)[1]])


def worse_quantile(losses: Floats) -> float:
    """By a studentised bootstrap, with far more resamples than foldspan takes."""
    drawn = np.random.default_rng(2).choice(losses, (200_000, losses.size))
    shortfalls = (losses.mean() - drawn.mean(axis=1)) / stats.sem(drawn, axis=1)
    return max(float(np.quantile(shortfalls, 0.95)), float(stats.t.ppf(0.95, losses.size - 1)))


def loss_interval(loss: float, averaged: float, losses: Floats) -> Floats:
    independent, covariance = variance_parts(losses)
    quantiles = np.array([Q, Q, worse_quantile(losses.mean(axis=0))])
    centres = np.array([loss, min(loss, averaged), loss])
    reach = np.sqrt(quantiles**2 * independent + Q**2 * covariance)
    return np.asarray(centres * np.exp(np.array([0, -1, 1]) * reach / centres))


def difference_variance(gaps: Floats, weight: float) -> float:
    independent, covariance = variance_parts(gaps)
    return max(independent + weight * FOLDS / (FOLDS - 1) * covariance, float(gaps.var()) / ROWS)


def mean_score(score: Score, truth: Floats, predicted: Floats) -> float:
    return float(np.mean([score(truth, each) for each in predicted]))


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
    voted = (a.mean(axis=0) > 0).astype(float)

    def of_labels(score: Score) -> tuple[float, float, Floats]:
        parts = variance_parts(influences(score, truth, labels_a))
        return mean_score(score, truth, labels_a), score(truth, voted), np.array(parts)

    for name, score, most in [
        ("accuracy", metrics.accuracy_score, ROWS),
        ("recall", metrics.recall_score, positives),
        ("precision", metrics.precision_score, labels_a.sum() / REPEATS),
        ("balanced_accuracy", metrics.balanced_accuracy_score, 4 / (1 / positives + 1 / (ROWS - positives))),
    ]:
        share, averaged, parts = of_labels(score)
        values[name] = share_interval(share, averaged, tuple(parts), most)
    f1, averaged, parts = of_labels(metrics.f1_score)
    either = np.maximum(labels_a, truth).sum() / REPEATS
    low, high = (wilson(f / (2 - f), *(4 * parts / (2 - f) ** 4), either) for f in (f1, hoped(f1, averaged)))
    values["f1"] = [f1, 2 * low[0] / (1 + low[0]), 2 * high[1] / (1 + high[1])]
    mcc, averaged, parts = of_labels(metrics.matthews_corrcoef)
    values["mcc"] = 2 * share_interval((1 + mcc) / 2, (1 + averaged) / 2, tuple(parts / 4), 2 * positives) - 1
    for name, score, most in [
        ("auc", metrics.roc_auc_score, 2 * positives),
        ("average_precision", metrics.average_precision_score, positives),
    ]:
        area, area_parts = over_folds(score, truth, a).mean(), variance_parts(placements(score, truth, a))
        ends = share_interval(area, score(truth, a.mean(axis=0)), area_parts, most)
        if name == "average_precision":
            ends[1] = min(ends[1], wilson(mean_score(score, truth, a), *area_parts, most)[0])
        values[name] = ends
    values["auc.pooled"] = metrics.roc_auc_score(truth, a[0])

    folds_a, folds_b = (over_folds(metrics.accuracy_score, truth, each) for each in (labels_a, labels_b))
    values["accuracy.per_split"] = folds_a
    values["accuracy.corrected-t"] = student(folds_a.mean(), corrected_variance(folds_a), folds_a.size - 1)[1:3]
    values["accuracy.spread"] = np.clip(stats.norm.interval(LEVEL, folds_a.mean(), folds_a.std(ddof=1)), 0, 1)
    hits = (labels_a == truth).astype(float) - (labels_b == truth)
    values["test.adaptive"] = student(hits.mean(), difference_variance(hits, 1), ROWS - 1)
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
    # Each fit errs to one side, which gives its rows a covariance.
    a = np.round(a + 0.4 * np.sign(a - truth) * (fold_of == np.arange(REPEATS)[:, None] % FOLDS), 3)
    values: dict[str, ArrayLike] = {"values.truth": truth, "values.a": a, "values.b": b}

    def of_values(score: Score) -> tuple[float, float, Floats]:
        return mean_score(score, truth, a), score(truth, a.mean(axis=0)), influences(score, truth, a)

    values["rmse"] = np.sqrt(loss_interval(*of_values(metrics.mean_squared_error)))
    values["mae"] = loss_interval(*of_values(metrics.mean_absolute_error))
    r2, averaged, merits = of_values(metrics.r2_score)
    values["r2"] = 1 - loss_interval(1 - r2, 1 - averaged, -merits)[[0, 2, 1]]
    repeat_errors = ((a - truth) ** 2).mean(axis=1)
    values["monte_carlo"] = [stats.sem(np.abs(a - truth).mean(axis=1)), stats.sem(np.sqrt(repeat_errors))]
    values["skewed.losses"] = skewed = np.round(np.random.default_rng(3).lognormal(0, 1.2, ROWS), 3)
    values["skewed"] = loss_interval(skewed.mean(), skewed.mean(), np.tile(skewed, (REPEATS, 1)))
    errors_a, errors_b = (a - truth) ** 2, (b - truth) ** 2
    *ends, p = student((errors_a - errors_b).mean(), difference_variance(errors_a - errors_b, 0.5), ROWS - 1)
    values["test.rmse"] = [*np.divide(ends, np.sqrt(errors_a.mean()) + np.sqrt(errors_b.mean())), p]

    # From the folds' scores alone.
    folds = over_folds(metrics.mean_absolute_error, truth, a)
    between_folds = folds.var(axis=1, ddof=1).mean() / FOLDS
    variance = between_folds + min(between_folds, (FOLDS - 1) * folds.mean(axis=1).var(ddof=1))
    values["mae.folds"] = student(folds.mean(), variance, 1 / (1 / (ROWS - 1) + 1 / (REPEATS * (FOLDS - 1))))[:3]

    # Forward splits: the last 60 rows in 5 blocks.
    blocks = np.abs(a[0] - truth)[2:].reshape(5, 12)
    squares = (blocks**2).mean(axis=1)
    reach = stats.t.ppf(0.95, 4) * stats.sem(squares) / squares.mean()
    of_rows = stats.sem(blocks.ravel() ** 2) / squares.mean()
    below, above = (max(reach, q * of_rows) for q in (stats.t.ppf(0.95, 59), worse_quantile(blocks.ravel() ** 2)))
    values["forward.mse"] = squares.mean() * np.exp([0, -below, above])
    paired = stats.ttest_rel(blocks.mean(axis=1), np.abs(b[0] - truth)[2:].reshape(5, 12).mean(axis=1))
    values["forward.test"] = [*paired.confidence_interval(LEVEL), paired.pvalue]

    # The bootstrap: each fold stands in for a replicate's out-of-bag rows, and `fit` for the fit on all rows.
    losses = over_folds(metrics.mean_absolute_error, truth, a)
    values["percentile"] = [losses.mean(), *np.quantile(losses, [0.05, 0.95])]
    gaps = losses - over_folds(metrics.mean_absolute_error, truth, b)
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
