"""What explains a model, by scikit-learn and SciPy, on every tenth column of tecator. Row i lies in fold i % 5."""

from typing import Any

import numpy as np
from common import load, write
from numpy.typing import ArrayLike
from pipelines import Array, pls, ridge
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.feature_selection import f_classif, f_regression
from sklearn.metrics import roc_curve
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict

FOLDS = 5


def vip(model: Any) -> Array:
    explained = (model.x_scores_**2).sum(axis=0) * (model.y_loadings_**2).sum(axis=0)
    weights = model.x_weights_
    return np.asarray(np.sqrt(len(weights) * (weights**2 @ explained) / explained.sum()))


def selectivity_ratio(model: Any, x: Array) -> Array:
    """The variance of each column that the fitted targets explain, over that which they do not."""
    centred = x - x.mean(axis=0)
    fitted = centred @ model.coef_.T
    explained = fitted @ np.linalg.lstsq(fitted, centred, rcond=1e-10)[0]
    return np.asarray((explained**2).sum(axis=0) / ((centred - explained) ** 2).sum(axis=0))


def opls_scores(x: Array, y: Array, orthogonal: int) -> list[Array]:
    """Trygg and Wold's algorithm: the predictive scores, then the orthogonal ones."""
    x = x - x.mean(axis=0)
    weight = x.T @ (y - y.mean())
    weight /= np.linalg.norm(weight)
    scores = []
    for _ in range(orthogonal):
        loading = x.T @ (x @ weight)
        other = loading - (weight @ loading) * weight
        score = x @ other / np.linalg.norm(other)
        x = x - np.outer(score, score @ x) / (score @ score)
        scores.append(score)
    return [x @ weight, *scores]


def main() -> None:
    x, fat = load("tecator", "fat")
    x = x[:, ::10]
    thirds = np.digitize(fat, [10, 25])
    folds = np.arange(len(fat)) % FOLDS
    values: dict[str, ArrayLike] = {}

    whole = pls(4).fit(x, fat)
    values["pls.coefficients"] = whole.coef_
    values["pls.intercept"] = whole.predict(np.zeros((1, x.shape[1])))
    values["pls.vip"] = vip(whole)
    values["pls.selectivity_ratio"] = selectivity_ratio(whole, x)
    values["pls.r2y"] = whole.score(x, fat)
    squares = (whole.x_scores_**2).sum(axis=0) * (whole.x_loadings_**2).sum(axis=0)
    values["pls.r2x"] = squares / x.var(axis=0).sum() / len(x)
    values["pls.scores"] = whole.x_scores_[:, 1]
    values["pls.loadings"] = whole.x_loadings_[:, 1]
    values["opls.predictive"], values["opls.orthogonal"] = opls_scores(x, fat, 3)[:2]

    refits = [pls(4).fit(x[folds != fold], fat[folds != fold]) for fold in range(FOLDS)]
    quantile = stats.t.ppf(0.975, 1 / (1 / (FOLDS - 1) + 1 / (len(fat) - 1)))
    for key, vectors in (("coefficients", [one.coef_[0] for one in refits]), ("vip", [vip(one) for one in refits])):
        values[f"pls.{key}.half_width"] = quantile * np.sqrt((FOLDS - 1) * np.var(vectors, axis=0))

    classes = pls(3).fit(x, np.eye(3)[thirds])
    values["plsda.coefficients"] = classes.coef_[2]
    values["plsda.vip"] = vip(classes)
    values["plsda.selectivity_ratio"] = selectivity_ratio(classes, x)

    scaled = (x - x.mean(axis=0)) / x.std(axis=0)
    values["ridge.coefficients"] = ridge(0.5).fit(scaled, fat).coef_ / x.std(axis=0)
    values["pca.r2x"] = PCA(5).fit(scaled).explained_variance_ratio_
    stumps = GradientBoostingRegressor(n_estimators=20, max_depth=1, min_samples_leaf=12, random_state=0)
    values["boost.gain"] = stumps.fit(x, fat).feature_importances_
    values["t"] = np.sqrt(f_regression(x, fat)[0])
    values["f"] = f_classif(x, thirds)[0]

    # Columns of noise, of which the first few follow the target. Their q-values are near those of the t test.
    noise = np.sin(np.outer(np.arange(len(fat)), np.arange(1, 41)) ** 2) + np.outer(fat, np.arange(40) < 8) / 100
    values["q"] = stats.false_discovery_control(f_regression(noise, fat)[1])

    held_out = cross_val_predict(pls(4), x, fat, cv=PredefinedSplit(folds)).ravel()
    values["sep"] = np.std(held_out - fat, ddof=1)
    values["slope"] = np.polyfit(fat, held_out, 1)[0]
    values["q2"] = 1 - ((held_out - fat) ** 2).sum() / ((fat - fat.mean()) ** 2).sum()
    is_fat = (fat > 15).astype(float)
    scores = cross_val_predict(pls(2), x, is_fat, cv=PredefinedSplit(folds)).ravel()
    false_alarms, hits, _ = roc_curve(is_fat, scores, drop_intermediate=False)
    values["sensitivity_at_0.9"] = hits[false_alarms <= 0.1].max()
    values["sensitivity"] = (scores[is_fat == 1] > 0.5).mean()
    values["plsda.q2"] = 1 - ((scores - is_fat) ** 2).sum() / ((is_fat - is_fat.mean()) ** 2).sum()

    search = GridSearchCV(pls(1), {"n_components": range(1, 9)}, scoring="neg_root_mean_squared_error")
    results = search.set_params(cv=PredefinedSplit(folds)).fit(x, fat).cv_results_
    values["curve.mean"] = -results["mean_test_score"]
    values["curve.se"] = results["std_test_score"] / np.sqrt(FOLDS - 1)
    write("explain", values, ["scikit-learn", "scipy"], digits=13)


if __name__ == "__main__":
    main()
