"""Jackknife+ and split conformal intervals from their definitions, around scikit-learn's ridge."""

import numpy as np
from common import write
from numpy.typing import ArrayLike
from sklearn.linear_model import Ridge


def main() -> None:
    rng = np.random.default_rng(5)
    features = np.round(rng.normal(size=(53, 4)), 3)
    targets = np.round(features @ [1, -2, 0.5, 0] + rng.normal(size=53), 3)
    train, calibration, new = slice(0, 30), slice(30, 49), slice(49, 53)
    whole = Ridge(alpha=2).fit(features[train], targets[train])

    lows, highs = [], []
    for row in range(30):
        fit = Ridge(alpha=2).fit(np.delete(features[train], row, 0), np.delete(targets[train], row))
        miss = abs(targets[row] - fit.predict(features[[row]])[0])
        lows.append(fit.predict(features[new]) - miss)
        highs.append(fit.predict(features[new]) + miss)
    misses = np.sort(abs(targets[calibration] - whole.predict(features[calibration])))

    # At a level of 0.9: the floor(0.1 x 31) = 3rd and the ceil(0.9 x 31) = 28th of 30, and the 0.9 x 20 = 18th of 19.
    values: dict[str, ArrayLike] = {
        "features": features,
        "targets": targets,
        "prediction": whole.predict(features[new]),
        "jackknife.low": np.sort(lows, axis=0)[2],
        "jackknife.high": np.sort(highs, axis=0)[27],
        "split.low": whole.predict(features[new]) - misses[17],
        "split.high": whole.predict(features[new]) + misses[17],
    }
    write("conformal", values, ["scikit-learn"])


if __name__ == "__main__":
    main()
