"""Trees on large tables beside LightGBM, XGBoost and oneDAL, on the same splits. No tool is timed while it starts or
reads the table."""

import json
import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import inputs
import numpy as np
import pandas as pd
from cases import SPAM
from large import KEEP_MEMORY, ONE_THREAD, Command, timed
from numpy.typing import NDArray
from summary import markdown, rounded

BOOST = "boost(trees=100,rate=0.1,leaves=31,min_leaf=20,bins=255)"
FOREST = "forest(trees=100)"
FOLDS = ("--folds", "5", "--repeats", "1")
ONE_SPLIT = ("--holdout", "0.2", "--repeats", "1")
ENVIRONMENTS = {
    "LightGBM": "FOLDSPAN_BOOSTERS_ENV",
    "XGBoost": "FOLDSPAN_BOOSTERS_ENV",
    "oneDAL": "FOLDSPAN_ONEDAL_ENV",
}


def signal(columns: NDArray[np.float64]) -> NDArray[np.float64]:
    """Curves, a product and a step, from the first ten of these columns."""
    a, b, c, d, *rest = columns.T
    return np.asarray(np.sin(2 * a) + b * c + (d > 0.5) + np.linspace(0.6, 0.1, 6) @ np.array(rest[:6]))


def numbers(rows: int, cols: int, classes: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    features = random.normal(size=(rows, cols))
    scores = np.column_stack([signal(np.roll(features, 3 * k, axis=1)) for k in range(max(classes, 1))])
    scores += 0.5 * random.normal(size=scores.shape)
    return pd.DataFrame(features).add_prefix("x").assign(y=scores.argmax(axis=1) if classes else scores[:, 0])


def census() -> pd.DataFrame:
    """Ten numbers and six categories with unequal levels. A tenth of all cells are missing."""
    random, rows = np.random.default_rng(0), 50_000
    frame = pd.DataFrame(random.normal(size=(rows, 10))).add_prefix("x")
    score = signal(frame.to_numpy())
    for levels in (3, 8, 20, 50, 100, 200):
        codes = random.choice(levels, rows, p=random.dirichlet(np.full(levels, 2.0)))
        score += random.normal(0, 0.5, levels)[codes] + random.normal(0, 0.3, levels)[codes] * frame["x4"].to_numpy()
        frame[f"of{levels}"] = [f"level{code}" for code in codes]
    return frame.mask(random.uniform(size=frame.shape) < 0.1).assign(y=(score > random.logistic(0, 0.5, rows)) * 1)


def tall() -> pd.DataFrame:
    return numbers(200_000, 50, 2)


@dataclass(frozen=True)
class Job:
    name: str
    title: str
    table: Callable[[], pd.DataFrame] | None  # None for spam.
    plan: tuple[str, ...] = FOLDS
    model: str = BOOST
    peers: tuple[str, ...] = ("LightGBM", "XGBoost")


JOBS = [
    Job("trees-small", "boost, 5000 x 20, values", lambda: numbers(5000, 20, 0)),
    Job("trees-tall", "boost, 200,000 x 50, one split", tall, ONE_SPLIT),
    Job("trees-spam", "boost, spam", None),
    Job("trees-classes", "boost, 20,000 x 20, five classes", lambda: numbers(20_000, 20, 5)),
    Job("trees-categories", "boost, 50,000 rows, up to 200 levels, 10% missing", census),
    Job("trees-forest", "forest, 200,000 x 50, one split", tall, ONE_SPLIT, FOREST, ("oneDAL",)),
]


def table_of(job: Job) -> inputs.Table | None:
    """Generated files are made once."""
    if job.table is None:
        return inputs.table_of(SPAM)
    path = inputs.WORK / f"{next(other.name for other in JOBS if other.table is job.table)}.csv"
    if not path.exists():
        job.table().to_csv(path.with_suffix(".partial"), index=False, float_format="%.6g")
        path.with_suffix(".partial").rename(path)
    return inputs.Table(path, "y", not pd.api.types.is_float_dtype(pd.read_csv(path, nrows=100)["y"]))


def measure(job: Job, program: Path, runs: int, threads: int) -> list[list[str]]:
    """A row for each peer. The tools take turns."""
    peers = [peer for peer in job.peers if ENVIRONMENTS[peer] in os.environ]
    if (table := table_of(job)) is None or not peers:
        print(f"{job.name}: skipped; it needs {job.peers[0]} or FOLDSPAN_DATA", file=sys.stderr)
        return []
    data, metric = [*table.flags(), "--group", "none", *job.plan], "accuracy" if table.classify else "rmse"
    settings = KEEP_MEMORY | dict.fromkeys(ONE_THREAD, str(threads))
    times: dict[str, list[float]] = {tool: [] for tool in ("foldspan", *peers)}
    scores = {}
    with tempfile.TemporaryDirectory() as folder:
        splits, result = Path(folder, "splits.csv"), Path(folder, "result.json")
        splits.write_text(timed([program, "splits", *data], {})[1])
        # A named interval adds no folds.
        interval = ["--interval", "adaptive"] * (job.plan == FOLDS)
        ours: Command = [program, "run", *data, *interval, "--model", job.model, "--only", metric, "--json", result]
        for _ in range(runs):
            whole = timed([*ours, "--threads", str(threads)], {})[0]
            times["foldspan"].append(json.loads(result.read_text())["run"]["seconds"])
            for peer in peers:
                script = [Path(os.environ[ENVIRONMENTS[peer]], "bin/python"), Path(__file__).with_name("booster.py")]
                output = timed([*script, peer, table.path, table.target, splits, str(threads)], settings)[1]
                scores[peer], seconds = map(float, output.split()[-2:])
                times[peer].append(seconds)
        score = json.loads(result.read_text())["models"][0]["metrics"][metric]["estimate"]
    own = times["foldspan"]
    return [
        [
            job.title,
            rounded(statistics.median(own), 3),
            rounded(whole, 3),
            peer,
            f"{statistics.median(np.divide(times[peer], own)):.2f}x",
            f"{metric} {score:.4f}",
            f"{scores[peer]:.4f}",
        ]
        for peer in peers
    ]


def table(rows: list[list[str]]) -> str:
    return markdown(["work", "foldspan, s", "with reading", "peer", "ratio", "foldspan's score", "the peer's"], rows)
