"""The same data and splits for every tool: a CSV file for foldspan, and raw arrays for the peers."""

import io
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from cases import Case, Predictions, Real, Synthetic
from numpy.typing import ArrayLike

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build" / "peers"
PEAKS = 30


@dataclass(frozen=True)
class Table:
    path: Path
    target: str = "target"
    classify: bool = True
    group: str = ""
    ignore: str = ""
    features: str = ""

    def flags(self) -> list[str]:
        task = "classification" if self.classify else "regression"
        given = {
            "target": self.target,
            "task": task,
            "group": self.group,
            "ignore": self.ignore,
            "features": self.features,
        }
        return [str(self.path), *(word for name, value in given.items() if value for word in (f"--{name}", value))]


def spectra(shape: Synthetic) -> pd.DataFrame:
    """Mixtures of overlapping peaks on a drifting baseline, with noise. The target depends on four peaks' heights."""
    random = np.random.default_rng(0)
    axis = np.linspace(0, 1, shape.cols)
    peaks = 1 / (1 + ((axis - random.uniform(size=(PEAKS, 1))) / random.uniform(0.005, 0.05, (PEAKS, 1))) ** 2)
    deviations = random.normal(size=(shape.rows, PEAKS))
    targets: ArrayLike
    if shape.classes:
        targets = np.arange(shape.rows) % shape.classes
        deviations[np.arange(shape.rows), np.remainder(targets, PEAKS)] += 2.5
    else:
        targets = deviations[:, :4].sum(axis=1) + 0.5 * random.normal(size=shape.rows)
    drift = 0.05 * (random.normal(size=(shape.rows, 1)) + random.normal(size=(shape.rows, 1)) * axis)
    features = (0.5 + 0.1 * deviations) @ peaks + drift + 0.01 * random.normal(size=(shape.rows, shape.cols))
    features.flat[random.choice(features.size, shape.missing, replace=False)] = np.nan
    return pd.DataFrame(features).assign(target=targets)


def predictions(shape: Predictions) -> pd.DataFrame:
    random = np.random.default_rng(0)
    truth = (random.uniform(size=shape.rows) < 0.3).astype(int)
    score = 1.5 * (truth - 0.5) + random.normal(size=shape.rows)
    return pd.DataFrame({"truth": truth, "prediction": (score > 0).astype(int), "score_0": -score, "score_1": score})


def table_of(data: Synthetic | Real | Predictions) -> Table | None:
    """Synthetic files are made once. None if a real set is not at hand."""
    if isinstance(data, Real):
        for folder in (ROOT / "data", Path(os.environ.get("FOLDSPAN_DATA", ROOT / "data"))):
            if (path := folder / (data.name if Path(data.name).suffix else f"{data.name}.csv")).exists():
                return Table(path, data.target, data.classify, data.group, data.ignore, data.features)
        return None
    if isinstance(data, Synthetic):
        table = Table(
            WORK / f"spectra-{data.rows}x{data.cols}-{data.classes}-{data.missing}.csv", classify=data.classes > 0
        )
    else:
        table = Table(WORK / f"predictions-{data.rows}.csv", "truth")
    if not table.path.exists():
        partial = table.path.with_suffix(".partial")
        frame = spectra(data) if isinstance(data, Synthetic) else predictions(data)
        frame.to_csv(partial, index=False, float_format="%.8g")
        partial.rename(table.path)
    return table


def first_splits(plan: tuple[str, ...]) -> list[str]:
    """The start of a plan, about 60 splits. A split does not depend on how many follow it."""
    return [*plan[:-1], "6" if "--folds" in plan else "60"]


def export(case: Case, table: Table, foldspan: Path, all_splits: bool, folder: Path) -> dict[str, int]:
    """Write the peers' input, and return its shape. splits.bin holds (split, row, is_test) as 32-bit integers."""
    frame = pd.read_csv(table.path, float_precision="round_trip")
    targets = frame[table.target].to_numpy()
    classes = 0
    if table.classify:
        names, targets = np.unique(targets, return_inverse=True)
        classes = len(names)
    groups = pd.factorize(frame[table.group])[0] if table.group else np.arange(len(frame))
    features = frame.drop(columns=[name for name in (table.target, table.group, table.ignore) if name])
    features.to_numpy(dtype=float).tofile(folder / "features.bin")
    targets.astype(float).tofile(folder / "targets.bin")
    groups.astype(np.int32).tofile(folder / "groups.bin")

    count = int(case.plan[-1])
    if not isinstance(case.data, Predictions):
        plan = case.plan if all_splits else first_splits(case.plan)
        plan = plan[2:] if plan[0] == "--inner-folds" else plan
        listing = subprocess.run([foldspan, "splits", *table.flags(), *plan], check=True, stdout=subprocess.PIPE).stdout
        splits = pd.read_csv(io.BytesIO(listing))
        index = splits["repeat"] * (splits["fold"].max() + 1) + splits["fold"]
        np.column_stack([index, splits["row"], splits["role"] == "test"]).astype(np.int32).tofile(folder / "splits.bin")
        count = int(index.max()) + 1
    return {"rows": len(frame), "cols": features.shape[1], "classes": classes, "splits": count}
