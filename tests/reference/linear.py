"""Ridge and PLS predictions on the real data: scikit-learn's, and beyond 20 components a long-double NIPALS."""

import numpy as np
from common import load, write
from numpy.typing import ArrayLike, NDArray
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

Array = NDArray[np.float64]

# Name, file, target, and how many of its rows to use. The first 80 rows of tecator make a wide regression.
SETS = [
    ("olive", "olive_oil_ftir", "origin", None),
    ("wine", "wine_ftir", "variety", None),
    ("meat", "fresh_meat_ftir", "meat", None),
    ("tecator80", "tecator", "fat", 80),
    ("tecator", "tecator", "fat", None),
    ("cancer", "breast_cancer", "diagnosis", None),
    ("digits", "digits", "digit", None),
    ("diabetes", "diabetes", "progression", None),
    ("spam", "spam", "type", None),
]
SPECTRA = ["olive", "wine", "meat", "tecator80", "tecator"]
ALPHAS = [1e-4, 0.01, 1.0]
COMPONENTS = [1, 5, 10, 20]
MANY_COMPONENTS = [25, 40]
KEPT_ROWS = 8


def long_double_pls(train: Array, targets: Array, test: Array, components: int) -> Array:
    x, y, new = (np.asarray(matrix, dtype=np.longdouble) for matrix in (train, targets, test))
    predictions = np.tile(y.mean(axis=0), (len(new), 1))
    x, y, new = x - x.mean(axis=0), y - y.mean(axis=0), new - x.mean(axis=0)
    for _ in range(components):
        covariances = x.T @ y
        power = covariances.T @ covariances
        for _ in range(40):
            power /= np.trace(power)
            power = power @ power
        weight = covariances @ power[np.argmax(np.diag(power))]
        scores, new_scores = x @ weight, new @ weight
        x_loading, y_loading = scores @ x / (scores @ scores), scores @ y / (scores @ scores)
        x, y = x - np.outer(scores, x_loading), y - np.outer(scores, y_loading)
        new = new - np.outer(new_scores, x_loading)
        predictions += np.outer(new_scores, y_loading)
    return np.asarray(predictions, dtype=float)


def predictions_of(name: str, train: Array, labels: Array, test: Array, classes: int) -> dict[str, ArrayLike]:
    targets = np.eye(classes)[labels.astype(int)] if classes else labels[:, None]
    codes = 2 * targets - 1 if classes else targets
    values: dict[str, ArrayLike] = {
        "ridge": [Ridge(alpha, solver="svd").fit(train, codes).predict(test) for alpha in ALPHAS],
        "pls": [
            PLSRegression(min(count, train.shape[1]), scale=False, tol=1e-26, max_iter=100_000)
            .fit(train, targets)
            .predict(test)
            for count in COMPONENTS
        ],
    }
    if classes:
        weights = compute_sample_weight("balanced", labels)
        values["balanced"] = Ridge(ALPHAS[1], solver="svd").fit(train, codes, weights).predict(test)
    if name in SPECTRA:
        values["long_pls"] = [long_double_pls(train, targets, test, count) for count in MANY_COMPONENTS]
    return values


def main() -> None:
    random = np.random.default_rng(0)
    values: dict[str, ArrayLike] = {"alphas": ALPHAS, "components": COMPONENTS, "many_components": MANY_COMPONENTS}
    for name, file, target, limit in SETS:
        features, labels = (array[:limit] for array in load(file, target))
        rows = len(labels)
        classes = 0 if target in ("fat", "progression") else len(np.unique(labels))
        draws = {
            "fold": (random.permutation(rows) >= rows // 10).astype(int),
            "bootstrap": np.bincount(random.integers(rows, size=rows), minlength=rows),
        }
        for plan, counts in draws.items():
            kept = random.choice(np.flatnonzero(counts == 0), KEPT_ROWS, replace=False)
            drawn = np.repeat(np.arange(rows), counts)
            values[f"{name}.{plan}.counts"] = counts
            values[f"{name}.{plan}.test"] = kept
            scaled = StandardScaler().fit(features[drawn]).transform(features)
            for form, matrix in (("raw", features), ("scaled", scaled)):
                for model, predicted in predictions_of(
                    name, matrix[drawn], labels[drawn], matrix[kept], classes
                ).items():
                    values[f"{name}.{plan}.{form}.{model}"] = predicted
    write("linear", values, ["scikit-learn", "numpy"], digits=11)


if __name__ == "__main__":
    main()
