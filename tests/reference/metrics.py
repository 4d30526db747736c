"""Every metric, by scikit-learn, on predictions with ties, absent classes and a class that is never predicted."""

import warnings

import numpy as np
import statsmodels.api as sm
from common import write
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit
from sklearn import metrics

Floats = NDArray[np.float64]


def of_classes(truth: NDArray[np.int64], probabilities: Floats) -> dict[str, ArrayLike]:
    labels = np.arange(probabilities.shape[1])
    predicted = probabilities.argmax(axis=1)
    indicators = np.eye(len(labels))[truth]
    ranked = [1] if len(labels) == 2 else np.unique(truth)
    values: dict[str, ArrayLike] = {
        "truth": truth,
        "outputs": probabilities,
        "confusion": metrics.confusion_matrix(truth, predicted, labels=labels),
        "accuracy": metrics.accuracy_score(truth, predicted),
        "error_rate": metrics.zero_one_loss(truth, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
        "precision_macro": metrics.precision_score(truth, predicted, average="macro"),
        "recall_macro": metrics.recall_score(truth, predicted, average="macro"),
        "f1_macro": metrics.f1_score(truth, predicted, average="macro"),
        "f1_weighted": metrics.f1_score(truth, predicted, average="weighted"),
        "mcc": metrics.matthews_corrcoef(truth, predicted),
        "kappa": metrics.cohen_kappa_score(truth, predicted),
        "auc": np.mean([metrics.roc_auc_score(truth == k, probabilities[:, k]) for k in ranked]),
        "average_precision": np.mean(
            [metrics.average_precision_score(truth == k, probabilities[:, k]) for k in ranked]
        ),
        "log_loss": metrics.log_loss(truth, probabilities, labels=labels),
        "brier": metrics.brier_score_loss(truth, probabilities, labels=labels),
        "q2": 1 - ((indicators - probabilities) ** 2).sum() / ((indicators - indicators.mean(axis=0)) ** 2).sum(),
    }
    if len(labels) == 2:
        table = metrics.confusion_matrix(truth, predicted, normalize="true")
        epsilon = np.finfo(float).eps
        log_odds = logit(np.clip(probabilities[:, 1], epsilon, 1 - epsilon))
        values |= {
            "precision": metrics.precision_score(truth, predicted),
            "recall": metrics.recall_score(truth, predicted),
            "f1": metrics.f1_score(truth, predicted),
            "sensitivity": table[1, 1],
            "specificity": table[0, 0],
            "fpr": table[0, 1],
            "fnr": table[1, 0],
            "calibration_slope": sm.Logit(truth, sm.add_constant(log_odds)).fit(disp=0, tol=1e-14).params[1],
            "calibration_intercept": sm.Logit(truth, np.ones(len(truth)), log_odds).fit(disp=0, tol=1e-14).params[0],
            "observed_expected": truth.sum() / probabilities[:, 1].sum(),
        }
    return values


def of_values(truth: Floats, outputs: Floats) -> dict[str, ArrayLike]:
    predicted, low, high = outputs.T
    return {
        "truth": truth,
        "outputs": outputs,
        "mae": metrics.mean_absolute_error(truth, predicted),
        "mse": metrics.mean_squared_error(truth, predicted),
        "rmse": metrics.root_mean_squared_error(truth, predicted),
        "r2": metrics.r2_score(truth, predicted),
        "bias": np.mean(predicted - truth),
        "q2": metrics.r2_score(truth, predicted),
        "sep": np.std(predicted - truth, ddof=1),
        "slope": np.cov(truth, predicted)[0, 1] / truth.var(ddof=1),
        "rpd": truth.std(ddof=1) / metrics.root_mean_squared_error(truth, predicted),
        "mape": metrics.mean_absolute_percentage_error(truth, predicted),
        "mpe": np.mean((truth - predicted) / truth),
        "relative_accuracy": 1 - metrics.mean_absolute_percentage_error(truth, predicted),
        "pi_coverage": np.mean((low <= truth) & (truth <= high)),
        "pi_width": np.mean(high - low),
    }


def main() -> None:
    warnings.simplefilter("ignore")
    random = np.random.default_rng(0)

    def votes(truth: NDArray[np.int64], classes: int, ignored: int = -1) -> Floats:
        chances = random.dirichlet(np.full(classes, 0.4), len(truth)) + 0.4 * np.eye(classes)[truth]
        chances[:, np.arange(classes) == ignored] = 0
        return np.asarray(random.multinomial(16, chances / chances.sum(axis=1, keepdims=True)) / 16)

    cases = {}
    for name, rows, classes in [("two", 37, 2), ("many_rows", 601, 2), ("four", 83, 4)]:
        truth = random.integers(classes, size=rows)
        cases[name] = of_classes(truth, votes(truth, classes))
    truth = random.integers(3, size=41)
    cases["absent"] = of_classes(truth, votes(truth, 4))
    cases["ignored"] = of_classes(truth, votes(truth, 3, ignored=1))
    for name, level in [("values", 1.0), ("offset", 1e6)]:
        target = level + 3 * random.normal(size=43)
        guess = target + random.normal(0.2, 1, size=43)
        cases[name] = of_values(target, np.column_stack([guess, guess - random.random(43), guess + 1.5]))
    values = {f"{name}.{key}": numbers for name, case in cases.items() for key, numbers in case.items()}
    write("metrics", values, ["scikit-learn", "statsmodels"])


if __name__ == "__main__":
    main()
