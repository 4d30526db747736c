"""Intervals and tests on one test set, by SciPy, statsmodels and scikit-learn. test_set_r.R reads the same rows."""

from collections.abc import Callable

import numpy as np
from common import write
from numpy.typing import ArrayLike, NDArray
from scipy import stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

Array = NDArray[np.float64]
LEVEL = 0.9


def by_resampling(name: str, columns: tuple[Array, ...], statistic: Callable[..., Array]) -> dict[str, ArrayLike]:
    """The three intervals from so many resamples that little noise is left."""
    settings = {"paired": True, "vectorized": True, "confidence_level": LEVEL, "batch": 5000}
    drawn = stats.bootstrap(columns, statistic, n_resamples=200_000, rng=np.random.default_rng(1), **settings)
    return {
        f"{name}.{method.lower()}": stats.bootstrap(
            columns, statistic, n_resamples=0, bootstrap_result=drawn, method=method, **settings
        ).confidence_interval
        for method in ["percentile", "basic", "BCa"]
    }


def auc(truth: Array, scores: Array, axis: int) -> Array:
    positives = truth.sum(axis)
    rank_sum = (stats.rankdata(scores, axis=axis) * truth).sum(axis)
    area: Array = (rank_sum - positives * (positives + 1) / 2) / (positives * (truth.shape[axis] - positives))
    return area


def mse(truth: Array, predicted: Array, axis: int) -> Array:
    loss: Array = ((truth - predicted) ** 2).mean(axis)
    return loss


def main() -> None:
    rng = np.random.default_rng(7)
    truth = (rng.random(90) < 0.4).astype(float)
    shared = rng.normal(size=90)
    # Two decimals leave ties.
    a = np.round(stats.norm.cdf(1.6 * truth - 0.8 + 0.9 * shared), 2)
    b = np.round(stats.norm.cdf(1.0 * truth - 0.5 + 0.6 * shared + 0.7 * rng.normal(size=90)), 2)
    targets = np.round(rng.normal(10, 3, 50), 3)
    predicted = np.round(targets + rng.standard_t(4, 50), 3)
    values: dict[str, ArrayLike] = {"truth": truth, "a": a, "b": b, "targets": targets, "predicted": predicted}

    (tn, fp), (fn, tp) = metrics.confusion_matrix(truth, a > 0.5)
    shares = {"accuracy": (tp + tn, 90), "precision": (tp, tp + fp), "recall": (tp, tp + fn), "fpr": (fp, fp + tn)}
    shares["precision_of_0"] = (tn, tn + fn)
    for name, (hits, trials) in shares.items():
        for ours, theirs in {"wald": "normal", "wilson": "wilson", "clopper-pearson": "beta"}.items():
            values[f"{name}.{ours}"] = proportion_confint(hits, trials, 1 - LEVEL, theirs)

    rights = metrics.confusion_matrix((a > 0.5) == truth, (b > 0.5) == truth)
    values["mcnemar"] = mcnemar(rights, exact=True).pvalue
    values["mcnemar-chi2"] = mcnemar(rights, exact=False).pvalue

    values |= by_resampling("auc", (truth, a), auc)
    values |= by_resampling("mse", (targets, predicted), mse)
    values |= by_resampling("auc_lead", (truth, a, b), lambda y, p, q, axis: auc(y, p, axis) - auc(y, q, axis))

    # From given replicates, the intervals can be matched to rounding.
    settings = {"paired": True, "confidence_level": LEVEL}
    few = stats.bootstrap((targets, predicted), mse, n_resamples=200, rng=np.random.default_rng(2), **settings)
    values["few.replicates"] = few.bootstrap_distribution
    values["few.estimate"] = mse(targets, predicted, 0)
    values["few.jackknife"] = [mse(np.delete(targets, i), np.delete(predicted, i), 0) for i in range(50)]
    values["few.bca"] = few.confidence_interval
    values["few.basic"] = stats.bootstrap(
        (targets, predicted), mse, n_resamples=0, bootstrap_result=few, method="basic", **settings
    ).confidence_interval
    write("test_set", values, ["scipy", "statsmodels", "scikit-learn"])


if __name__ == "__main__":
    main()
