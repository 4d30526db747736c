"""Improved kernel PLS (Dayal and MacGregor 1997) in NumPy: no deflation of X, and no iteration."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def coefficients(x: Array, y: Array, components: int) -> Array:
    """Regression coefficients for centred x and y. Tall data goes through X'X, which is then the cheaper way."""
    rows, cols = x.shape
    gram = x.T @ x if rows > cols and cols < 50 * components else None
    cross = y.T @ x
    rotations = np.zeros((components, cols))
    loadings = np.zeros((components, cols))
    y_loadings = np.zeros((components, y.shape[1]))
    for a in range(components):
        weight = cross[0] if len(cross) == 1 else np.linalg.eigh(cross @ cross.T)[1][:, -1] @ cross
        weight = weight / np.linalg.norm(weight)
        rotation = weight - (loadings[:a] @ weight) @ rotations[:a]
        product = (x @ rotation) @ x if gram is None else gram @ rotation
        energy = rotation @ product
        rotations[a] = rotation
        loadings[a] = product / energy
        y_loadings[a] = cross @ rotation / energy
        cross -= np.outer(y_loadings[a], product)
    return rotations.T @ y_loadings


def fit_predict(x: Array, y: Array, new: Array, components: int, scale: bool) -> Array:
    """Fit and predict. To save a copy it centres x in place."""
    centre = x.mean(axis=0)
    x -= centre
    new = new - centre
    if scale:
        factor = 1 / np.sqrt(np.einsum("ij,ij->j", x, x) / len(x))
        x *= factor
        new *= factor
    mean = y.mean(axis=0)
    return np.asarray(new @ coefficients(x, y - mean, components) + mean)
