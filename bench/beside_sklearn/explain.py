"""Time a run of PLS-DA with --explain beside the same refits and shuffles in scikit-learn, on one thread each."""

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
from made_up import COLUMNS, Array, spectra, write_table
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import RepeatedStratifiedKFold
from threadpoolctl import threadpool_limits

ROWS, COMPONENTS, BANDS, PERMUTATIONS = 400, 10, 20, 2000


def fit(x: Array, y: Array, scaled: bool) -> Any:
    return PLSRegression(COMPONENTS, scale=scaled).fit(x, y)


def vip(model: Any) -> Array:
    explained = (model.x_scores_**2).sum(axis=0) * (model.y_loadings_**2).sum(axis=0)
    return np.asarray(np.sqrt(COLUMNS * (model.x_weights_**2 @ explained) / explained.sum()))


def adjusted_p(x: Array, y: Array, rng: np.random.Generator) -> Array:
    """Step-down max-T p-values, with all permutations in one matrix product."""
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    observed = np.abs((y - y.mean()) @ x)
    order = np.argsort(observed)
    permuted = np.abs(rng.permuted(np.tile(y - y.mean(), (PERMUTATIONS, 1)), axis=1) @ x[:, order])
    reached = (np.maximum.accumulate(permuted, axis=1) >= observed[order]).sum(axis=0)
    return np.asarray(np.maximum.accumulate((reached[::-1] + 1) / (PERMUTATIONS + 1))[::-1][np.argsort(order)])


def explain(x: Array, labels: NDArray[np.int64], scaled: bool) -> tuple[Array, Array, Array]:
    """The VIP on all rows, the bands' mean rises, and p-values. One column is the quickest coding of two classes."""
    y = labels.astype(float)
    rng = np.random.default_rng(0)
    weights, rises = [], []
    for train, test in RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0).split(x, labels):
        model = fit(x[train], y[train], scaled)
        weights.append((model.coef_, vip(model)))
        own = x[test]
        mixed = own.copy()
        donors = np.roll(order := rng.permutation(len(test)), 1)[np.argsort(order)]
        losses = [((model.predict(own) - y[test]) ** 2).mean()]
        for first in range(0, COLUMNS, COLUMNS // BANDS):
            band = slice(first, first + COLUMNS // BANDS)
            mixed[:, band] = own[donors, band]
            losses.append(((model.predict(mixed) - y[test]) ** 2).mean())
            mixed[:, band] = own[:, band]
        rises.append(np.array(losses[1:]) - losses[0])
    return vip(fit(x, y, scaled)), np.mean(rises, axis=0), adjusted_p(x, y, rng)


def run(program: Path, data: Path, spec: str, *flags: str) -> Any:
    command = [str(program), "run", str(data), "--target", "class", "--model", spec, "--threads", "1", "--json", "-"]
    return json.loads(subprocess.run([*command, *flags], check=True, capture_output=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/release/bin/foldspan"))
    program = parser.parse_args().program
    labels = np.arange(ROWS) % 2
    x = spectra(labels)
    print("| steps | run, s | run with --explain, s | scikit-learn, s | ratio |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1), config_context(assume_finite=True):
        data = Path(folder) / "data.csv"
        write_table(data, x, labels)
        for scaled in (False, True):
            spec = "scale | " * scaled + f"plsda(components={COMPONENTS})"
            rounds = []
            for _ in range(3):
                start = time.perf_counter()
                their_vip, their_rises, their_p = explain(x, labels, scaled)
                theirs = time.perf_counter() - start
                result = run(program, data, spec, "--explain")
                rounds.append((run(program, data, spec)["run"]["seconds"], result["run"]["seconds"], theirs))
            found = result["models"][0]["explanation"]
            rises = [band["estimate"] for band in found["reliance"]]
            if (
                not np.allclose(found["vip"]["estimate"], their_vip)
                or not np.allclose(found["association"]["p_adjusted"], their_p, atol=0.06)
                or np.corrcoef(rises, their_rises)[0, 1] < 0.99
            ):
                sys.exit("the two explanations disagree")
            bare, ours, theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
            print(f"| {'scale' if scaled else 'none'} | {bare:.3f} | {ours:.3f} | {theirs:.2f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
