"""Time runs with weights beside the same without, and Harrell's optimism beside a scikit-learn loop. One thread."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from made_up import Array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

FOLDS = ["--folds", "10", "--repeats", "20"]
# The model, rows, columns, classes and plan.
CASES = [
    ("ridge(alpha=1)", 4000, 100, 0, FOLDS),
    ("ridge", 400, 2000, 0, ["--repeats", "4"]),
    ("ridge(alpha=1)", 400, 2000, 0, FOLDS),
    ("scale | ridge(alpha=1)", 400, 2000, 0, FOLDS),
    ("ridge(alpha=1)", 2000, 100, 0, ["--bootstrap", "1000"]),
    ("pls(components=10)", 4000, 100, 0, FOLDS),
    ("plsda(components=10)", 400, 2000, 3, FOLDS),
    ("plsda(components=10)", 4000, 100, 2, ["--bootstrap", "1000"]),
    ("logistic(c=1)", 2000, 50, 2, FOLDS),
    ("enet(alpha=0.01,l1=1)", 2000, 100, 0, FOLDS),
    ("lda(shrinkage=0.1)", 2000, 100, 3, FOLDS),
    ("knn(k=5)", 2000, 50, 2, FOLDS),
    ("svm(c=1,gamma=0.02)", 1000, 50, 2, ["--repeats", "4"]),
    ("forest(trees=20)", 2000, 20, 2, ["--repeats", "4"]),
    ("boost(trees=30)", 2000, 20, 0, ["--repeats", "4"]),
]
REPLICATES = 1000


def made_up(rows: int, cols: int, classes: int) -> tuple[Array, Array]:
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, cols))
    y = x[:, :5].sum(axis=1) / 2 + random.logistic(size=rows)
    return x, np.digitize(y, np.quantile(y, np.arange(1, classes) / classes)).astype(float) if classes else y


def run(program: Path, folder: Path, flags: list[str]) -> tuple[float, Any]:
    """The whole process is timed."""
    command: list[str | Path] = [program, "run", folder / "x.npy", "--labels", folder / "y.csv", "--target", "y"]
    start = time.perf_counter()
    done = subprocess.run([*command, *flags, "--threads", "1", "--json", "-"], capture_output=True, check=True)
    return time.perf_counter() - start, json.loads(done.stdout)


def save(folder: Path, x: Array, y: Array) -> None:
    np.save(folder / "x.npy", x)
    weights = np.random.default_rng(1).lognormal(0, 0.7, len(y))
    pd.DataFrame({"y": y, "w": weights}).to_csv(folder / "y.csv", index=False)


def optimism_by_loop(x: Array, y: Array) -> tuple[float, float]:
    """Seconds and the corrected AUC. The loop scores nothing else."""
    random = np.random.default_rng(0)
    start = time.perf_counter()
    optimism = []
    for _ in range(REPLICATES):
        rows = random.integers(len(y), size=len(y))
        scores = LogisticRegression().fit(x[rows], y[rows]).decision_function(x)
        optimism.append(roc_auc_score(y[rows], scores[rows]) - roc_auc_score(y, scores))
    apparent = roc_auc_score(y, LogisticRegression().fit(x, y).decision_function(x))
    return time.perf_counter() - start, float(apparent - np.mean(optimism))


def time_optimism(program: Path, folder: Path, runs: int) -> None:
    x, y = made_up(600, 20, 2)
    save(folder, x, y)
    print("\n| optimism, 600 x 20 | foldspan, s | scikit-learn, s | ratio |\n|---|--:|--:|--:|")
    for title, more in (("every metric", []), ("AUC alone", ["--metric", "auc", "--only", "auc"])):
        flags = ["--model", "logistic(c=1)", "--bootstrap", str(REPLICATES), "--optimism", *more]
        rounds = []
        for _ in range(runs):
            (ours, result), (theirs, corrected) = run(program, folder, flags), optimism_by_loop(x, y)
            if abs(result["models"][0]["metrics"]["auc"]["optimism_corrected"] - corrected) > 0.003:
                sys.exit("the corrected AUCs disagree")
            rounds.append((ours, theirs))
        ours, theirs = np.median(rounds, axis=0)
        print(f"| {title} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/release/bin/foldspan"))
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    print("| model | data | plan | without, s | with weights, s | ratio |\n|---|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        for spec, rows, cols, classes, plan in CASES:
            save(folder := Path(name), *made_up(rows, cols, classes))
            flags = ["--model", spec, *plan]
            rounds = [
                [run(options.program, folder, flags + more)[0] for more in ([], ["--weights", "w"])]
                for _ in range(options.runs)
            ]
            plain, weighted = (statistics.median(seconds) for seconds in zip(*rounds, strict=True))
            cells = [spec.replace("|", "\\|"), f"{rows} x {cols}", " ".join(plan), f"{plain:.2f}", f"{weighted:.2f}"]
            print(f"| {' | '.join(cells)} | {weighted / plain:.2f} |", flush=True)
        time_optimism(options.program, Path(name), options.runs)


if __name__ == "__main__":
    main()
