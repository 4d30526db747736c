"""The level and power of the permutation test, and the family-wise error over correlated problems."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
# With 120 permutations, an exact test passes in 6 of 121 data sets, which is nearly 5%.
FLAGS = ["--permutations", "120", "--folds", "5", "--repeats", "2", "--interval", "none"]
PROBLEMS = 200
# Rows, columns, the share of each class, the shift of the class means, the model, and the main metric.
DESIGNS = {
    "two classes": (40, 100, [0.5, 0.5], 0.24, "scale | ridge(alpha=10)", "accuracy"),
    "few rows, tuned": (24, 20, [0.5, 0.5], 0.45, "plsda", "accuracy"),
    "three classes": (45, 10, [1 / 3] * 3, 0.38, "lda(shrinkage=0.5)", "accuracy"),
    "a rare class": (60, 30, [0.8, 0.2], 0.35, "plsda(components=2)", "auc"),
    "a rare class, by accuracy": (60, 10, [0.75, 0.25], 0.5, "plsda(components=2)", "accuracy"),
}


def run(program: Path, features: Array, targets: Array, flags: list[str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        np.save(data := Path(folder, "X.npy"), features)
        np.save(labels := Path(folder, "y.npy"), targets)
        command: list[str | Path] = [program, "run", data, "--labels", labels, *FLAGS, *flags]
        done = subprocess.run([*command, "--threads", "1", "--json", "-"], capture_output=True, check=True)
    return json.loads(done.stdout)


def passes(program: Path, design: str, effect: float, seed: int) -> bool:
    rows, cols, shares, shift, model, metric = DESIGNS[design]
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat(np.arange(len(shares)), np.round(np.multiply(shares, rows)).astype(int)))
    means = random.normal(0, shift / np.sqrt(2), (len(shares), cols))
    features = random.normal(size=(rows, cols)) + effect * means[labels]
    result = run(program, features, labels.astype(float), ["--model", model, "--metric", metric, "--seed", str(seed)])
    return bool(result["models"][0]["permutation"]["p"] < 0.05)


def finds_any(program: Path, kind: str, seed: int) -> bool:
    """No problem has a signal. Neighbours are correlated, and targets of values differ in scale and in their tails."""
    random, rows = np.random.default_rng(seed), 40
    smooth = np.cumsum(random.normal(size=(rows, PROBLEMS + 10)), axis=1)
    smooth = smooth[:, 10:] - smooth[:, :-10]
    flags = ["--model", "ridge(alpha=1)", "--seed", str(seed), "--accept", "all"]
    if kind == "windows":
        features, targets = np.c_[smooth, random.normal(size=(rows, 3))], np.arange(rows) % 2.0
        flags += ["--scan", "4:1"]
    else:
        values = np.where(np.arange(PROBLEMS) % 4, smooth, np.exp(smooth / 3)) * np.exp(random.normal(size=PROBLEMS))
        features, targets = random.normal(size=(rows, 10)), values if kind == "values" else (smooth > 0) * 1.0
        flags += ["--targets", "1..-1"]
    adjusted = run(program, features, targets.astype(float), flags)["problems"]["models"][0]["permutation"][
        "p_adjusted"
    ]
    assert len(adjusted) == PROBLEMS
    return bool(min(adjusted) < 0.05)


def rate(trial: Callable[[int], bool], count: int) -> float:
    with ThreadPoolExecutor() as pool:
        return sum(pool.map(trial, range(count))) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("foldspan", type=Path, help="the program")
    parser.add_argument("released", type=Path, help="that of release 0.2, whose folds follow each shuffle")
    parser.add_argument("--data-sets", type=int, default=1000)
    options = parser.parse_args()
    print("| design | false positives | power | over that of refolding |\n|---|--:|--:|--:|")
    for design in DESIGNS:
        level, power, earlier = (
            rate(partial(passes, program, design, effect), options.data_sets)
            for program, effect in [(options.foldspan, 0), (options.foldspan, 1), (options.released, 1)]
        )
        print(f"| {design} | {level:.1%} | {power:.1%} | {power / earlier:.2f} |", flush=True)
    print(f"\n| {PROBLEMS} null problems | some p_adjusted passes |\n|---|--:|")
    for kind in ("values", "classes", "windows"):
        print(f"| {kind} | {rate(partial(finds_any, options.foldspan, kind), options.data_sets):.1%} |", flush=True)


if __name__ == "__main__":
    main()
