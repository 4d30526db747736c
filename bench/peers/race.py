"""What a race saves and loses beside the full search of 100 candidates, on the real data sets and the same splits."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import inputs
import numpy as np
from cases import DIABETES, MEAT, OLIVE_OIL, SPAM, TECATOR, WINE, Real
from large import Command, timed
from summary import markdown

SETS = [TECATOR, OLIVE_OIL, WINE, MEAT, Real("breast_cancer", "diagnosis"), DIABETES, Real("digits", "digit"), SPAM]
# No two candidates come from one fit, so each inner fold of each is a fit.
SEARCHES = {
    "race-boost": "boost(trees=20,bins=16,rate=geom(0.05,1,5),max_depth=[1,2,3,4,6],min_leaf=[1,5,15,40])",
    "race-svm": "scale | svm(relative_c=geom(0.01,100,10),relative_gamma=geom(0.001,10,10))",
}
INNER_FOLDS = 5


def search(command: Command) -> tuple[float, dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        seconds = timed([*command, "--json", Path(folder, "result.json")], {})[0]
        return seconds, json.loads(Path(folder, "result.json").read_text())["models"][0]


def compare(program: Path, table: inputs.Table, spec: str, threads: int) -> list[float]:
    """The shares of the fits and of the time, and the race's gain in the full search's standard errors."""
    # Small sets have noisy scores, and cheap repeats.
    folds, repeats = ("3", "1") if len(table.path.read_text().splitlines()) > 1000 else ("5", "2")
    plan = ["--folds", folds, "--repeats", repeats, "--interval", "adaptive", "--threads", str(threads)]
    command: Command = [program, "run", *table.flags(), "--model", spec, *plan]
    (full_seconds, full), (raced_seconds, raced) = search(command), search([*command, "--race"])
    metric, sign = ("accuracy", 1) if table.classify else ("rmse", -1)
    usual, own = full["metrics"][metric], raced["metrics"][metric]
    lasted = next(one for one in raced["tuning"] if one["name"] == "candidate")["curve"]["folds"]
    error = (usual["high"] - usual["low"]) / (2 * 1.96)
    return [
        np.mean(lasted) / INNER_FOLDS,
        raced_seconds / full_seconds,
        sign * (own["estimate"] - usual["estimate"]) / error,
    ]


def table(name: str, program: Path, threads: int) -> str:
    tables = {data.name: found for data in SETS if (found := inputs.table_of(data))}
    if len(tables) < len(SETS):
        print(f"{name}: some sets are skipped; set FOLDSPAN_DATA to their folder", file=sys.stderr)
    figures = {data: compare(program, found, SEARCHES[name], threads) for data, found in tables.items()}
    figures["mean"] = list(np.mean(list(figures.values()), axis=0))
    rows = [[data, f"{fits:.0%}", f"{time:.0%}", f"{gain:+.2f}"] for data, (fits, time, gain) in figures.items()]
    return markdown([name, "fits", "time", "gain, in standard errors"], rows)
