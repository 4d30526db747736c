"""Time a saved PLS-DA pipeline beside the same one in scikit-learn: loading it, and predicting one row."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from made_up import Array, spectra, write_table
from sklearn.cross_decomposition import PLSRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from threadpoolctl import threadpool_limits

ROWS, NEW_ROWS, CLASSES, COMPONENTS = 400, 100, 3, 10


def snv(x: Array) -> Array:
    return np.asarray((x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True))


def seconds_for_a_row(pipeline: Any, rows: Array) -> float:
    seconds = []
    for call in range(2000):
        row = rows[call % len(rows), None]
        start = time.perf_counter()
        pipeline.predict(row)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def compare(programs: Path, model: Path, new: Path, pipeline: Any, rows: Array) -> list[str]:
    """The medians of five rounds in which the two take turns, as cells of a table."""
    rounds = []
    for _ in range(5):
        output = subprocess.check_output([programs / "time_saved", model, new], text=True)
        loading, ours, *scores = map(float, output.split())
        if not np.allclose(scores, pipeline.predict(rows[:1])[0], rtol=0, atol=1e-6):
            sys.exit("the two pipelines disagree")
        rounds.append((loading, ours, seconds_for_a_row(pipeline, rows)))
    loading, ours, theirs = np.median(rounds, axis=0)
    megabytes = model.stat().st_size / 1e6
    return [
        f"{megabytes:.1f}",
        f"{1e3 * loading:.0f}",
        f"{1e6 * ours:.0f}",
        f"{1e6 * theirs:.0f}",
        f"{theirs / ours:.1f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build/release/bin"))
    programs = parser.parse_args().programs
    labels = np.arange(ROWS + NEW_ROWS) % CLASSES
    x = spectra(labels)
    steps = {"snv": FunctionTransformer(snv), "scale": StandardScaler()}

    print("| steps | method | file, MB | load, ms | one row, µs | scikit-learn, µs | ratio |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        data, new, model = (Path(folder) / name for name in ("data.csv", "new.csv", "model.json"))
        write_table(data, x[:ROWS], labels[:ROWS])
        write_table(new, x[ROWS:], labels[ROWS:])
        for names in (["snv"], ["scale"], ["snv", "scale"]):
            pls = PLSRegression(COMPONENTS, scale=False, tol=1e-20, max_iter=100_000)
            pipeline = make_pipeline(*(steps[name] for name in names), pls)
            pipeline.fit(x[:ROWS], np.eye(CLASSES)[labels[:ROWS]])
            spec = " | ".join([*names, f"plsda(components={COMPONENTS})"])
            for method in ("none", "cv+"):
                flags = ["--target", "class", "--model", spec, "--method", method]
                subprocess.run(
                    [programs / "foldspan", "fit", data, *flags, "--save", model], check=True, capture_output=True
                )
                cells = compare(programs, model, new, pipeline, x[ROWS:])
                print("| " + " | ".join([", ".join(names), method, *cells]) + " |", flush=True)


if __name__ == "__main__":
    main()
