"""Tests across data sets, by SciPy and statsmodels."""

from itertools import combinations

import numpy as np
from common import write
from numpy.typing import ArrayLike, NDArray
from scipy import stats
from statsmodels.stats.multitest import multipletests


def main() -> None:
    rng = np.random.default_rng(3)
    # Whole percentages, so that ties are exact here. The tests divide them by 100, which makes them inexact.
    scores = np.round(rng.normal(80, 6, (12, 1)) + rng.normal([0, 1, 3, 3.5], 1.5, (12, 4)))
    every_sign = stats.PermutationMethod(n_resamples=2**12)
    p = [stats.wilcoxon(scores[:, a] - scores[:, b], method=every_sign).pvalue for a, b in combinations(range(4), 2)]
    untied = rng.normal(0.3, 1, 40)
    many = np.round(rng.normal(0.6, 3, 120))

    def friedman(*columns: NDArray[np.float64]) -> float:
        return float(stats.friedmanchisquare(*columns).statistic)

    def permuted_p(rows: int, models: int, resamples: float) -> float:
        columns = scores[:rows, :models].T
        return float(
            stats.permutation_test(
                columns, friedman, permutation_type="samples", n_resamples=resamples, alternative="greater", rng=1
            ).pvalue
        )

    values: dict[str, ArrayLike] = {
        "friedman.exact": permuted_p(5, 3, np.inf),
        "friedman.sampled": permuted_p(6, 4, 49999),
        "scores": scores,
        "mean_ranks": stats.rankdata(-scores, axis=1).mean(axis=0),
        "friedman": stats.friedmanchisquare(*scores.T),
        "wilcoxon": p,
        "holm": multipletests(p, method="holm")[1],
        "range_0.95": [stats.studentized_range.ppf(0.95, count, np.inf) for count in [2, 4, 10, 100]],
        "range_0.9": stats.studentized_range.ppf(0.9, 4, np.inf),
        "untied": untied,
        "untied.p": stats.wilcoxon(untied, method="exact").pvalue,
        "many": many,
        "many.p": stats.wilcoxon(many, method="asymptotic").pvalue,
    }
    write("across", values, ["scipy", "statsmodels"])


if __name__ == "__main__":
    main()
