"""The steps for spectra and peak tables, fitted to the first 60 rows of tecator and applied to rows 100 and 150.

For the keys that end in `gaps`, the cells where row * 7 + column * 3 is a multiple of 11 are missing.
"""

from typing import Any

import numpy as np
from chemotools.scale import ParetoScaler
from chemotools.scatter import ExtendedMultiplicativeScatterCorrection
from common import load, write
from numpy.typing import ArrayLike
from pybaselines import Baseline
from scipy.signal import detrend
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.preprocessing import normalize

x = load("tecator", "fat")[0]
rows, columns = np.indices(x.shape)
holed = np.where((rows * 7 + columns * 3) % 11 == 0, np.nan, x)
NEW = [100, 150]


def fitted(step: Any, table: Any = x) -> Any:
    return step.fit(table[:60]).transform(table[NEW])


def quotients(table: Any) -> Any:
    totals = np.nansum(np.abs(table[:60]), axis=1)
    reference = np.nanmedian(table[:60] / totals[:, None], axis=0) * np.median(totals)
    return table[NEW] / np.nanmedian(table[NEW] / reference, axis=1)[:, None]


def interpolated(row: Any) -> Any:
    present = np.flatnonzero(~np.isnan(row))
    return np.interp(np.arange(len(row)), present, row[present])


baseline = Baseline(np.arange(100))
values: dict[str, ArrayLike] = {
    "detrend.1": detrend(x[NEW]),
    "pareto": fitted(ParetoScaler()),
    "pqn": quotients(x),
    "pqn.gaps": quotients(holed),
    "median.gaps": fitted(SimpleImputer(strategy="median"), holed),
    "half-min.gaps": fitted(SimpleImputer(strategy=lambda present: present.min() / 2), holed),
    "knn.gaps": fitted(KNNImputer(n_neighbors=3), holed),
    "interpolate.gaps": [interpolated(row) for row in holed[NEW]],
}
for order in 2, 6:
    values[f"detrend.{order}"] = [row - baseline.poly(row, poly_order=order)[0] for row in x[NEW]]
for order in 1, 2, 3:
    values[f"emsc.{order}"] = fitted(ExtendedMultiplicativeScatterCorrection(order=order))
for key, smoothness, asymmetry in ("asls", 1e5, 0.01), ("asls.supple", 100, 0.1):
    values[key] = [row - baseline.asls(row, lam=smoothness, p=asymmetry)[0] for row in x[NEW]]
for key, norm in ("sum", "l1"), ("l2", "l2"), ("max", "max"):
    values[f"normalize.{key}"] = normalize(x[NEW], norm=norm)
write("steps", values, ["scikit-learn", "scipy", "chemotools", "pybaselines"], digits=13)
