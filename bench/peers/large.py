"""Large jobs beside a specialist's own script. Each side is timed as whole processes, reading included."""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import inputs
import numpy as np
from cases import GASTRIC, Synthetic
from numpy.typing import NDArray
from summary import markdown, rounded

Arrays = dict[str, NDArray[Any]]
Command = list[str | Path]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Otherwise glibc returns NumPy's temporaries to the system, and the yardstick spends half its time on page faults.
KEEP_MEMORY = dict.fromkeys(("MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"), str(2**30))
ALPHAS = ",".join(f"{alpha:.6g}" for alpha in np.logspace(0, 6, 13))
# A named interval adds no folds, so both sides fit the same number of splits.
ONCE = "--repeats 1 --interval adaptive"


def linear_targets(rows: int, cols: int, count: int) -> Arrays:
    """From nearly noise to nearly exact, so that targets need different penalties."""
    random = np.random.default_rng(0)
    features = random.normal(size=(rows, cols))
    signal = features @ random.normal(size=(cols, count)) * random.uniform(0, 3, count) / np.sqrt(cols)
    return {"X": features, "y": signal + random.normal(size=(rows, count))}


def two_classes(rows: int, cols: int) -> Arrays:
    random, labels = np.random.default_rng(0), np.arange(rows) % 2
    return {"X": random.normal(size=(rows, cols)) + np.outer(labels, random.normal(0, 0.15, cols)), "y": labels}


def analytes(count: int) -> Arrays:
    random, features = np.random.default_rng(0), inputs.spectra(Synthetic(400, 2000, 0)).to_numpy()[:, :-1]
    values = features @ random.normal(size=(2000, count))
    return {"X": features, "y": values / values.std(0) + 0.2 * random.normal(size=(400, count))}


def pixels() -> Arrays:
    """200 images of 5000 pixels, each with four classes and an offset of its own. y has the class and the image."""
    random, images = np.random.default_rng(0), np.arange(1_000_000) // 5000
    labels, features = random.integers(4, size=len(images)), random.standard_normal((len(images), 100), np.float32)
    features += random.normal(0, 0.15, (4, 100)).astype(np.float32)[labels]
    features += random.normal(0, 0.2, (200, 100)).astype(np.float32)[images]
    return {"X": features, "y": np.column_stack([labels, images])}


def genotypes() -> Arrays:
    random = np.random.default_rng(0)
    alleles = random.binomial(2, random.uniform(0.05, 0.5, 50_000), (3000, 50_000)).astype(np.int8)
    return {"X": alleles, "y": alleles[:, :500] @ random.normal(size=500) / 15 + random.normal(size=3000)}


def sparse_signal() -> Arrays:
    random = np.random.default_rng(0)
    features = random.normal(size=(3000, 10_000))
    return {"X": features, "y": features[:, :50] @ random.normal(0, 0.3, 50) + random.normal(size=3000)}


@dataclass(frozen=True)
class Job:
    name: str
    title: str
    arrays: Callable[[], Arrays] | None  # None for the gastric workbook.
    flags: str
    metric: str
    yardstick: str = ""  # Without one, `penalties` or `apart`, the peer is the released program.
    penalties: int = 0  # Those of cv.glmnet, which is then the peer.
    apart: tuple[str, ...] = ()  # Runs that foldspan would otherwise need.
    slack: float = 0.05  # The splits differ, and so the scores may.


TUNED_PLS = f"--model pls --folds 10 {ONCE}"
PIXELS = "--target 1 --group 2 --model 'plsda(components=10)' --interval adaptive"
ONE_SPLIT = "--holdout 0.2 --repeats 1"
JOBS = [
    Job(
        "large-targets",
        "nested ridge, 13 alphas, 5 folds, 1500 x 1000, 2000 targets",
        lambda: linear_targets(1500, 1000, 2000),
        f"--targets 1..-1 --model 'ridge(alpha=[{ALPHAS}])' --folds 5 {ONCE}",
        "r2",
        "targets",
    ),
    Job(
        "large-permutations",
        "1000 permutations of `scale \\| ridge`, 200 x 4000",
        lambda: two_classes(200, 4000),
        f"--model 'scale | ridge(alpha=1)' --permutations 1000 --folds 10 {ONCE}",
        "accuracy",
        "permutations",
        slack=0.1,
    ),
    Job(
        "large-windows",
        "200 windows of 400 x 64, ridge, 1000 permutations",
        lambda: two_classes(400, 200 * 64),
        f"--scan 64 --model 'ridge(alpha=1)' --permutations 1000 --folds 10 {ONCE}",
        "accuracy",
        "windows",
    ),
    Job(
        "large-gastric",
        "999 permutations of `log \\| impute \\| scale \\| plsda`, gastric",
        None,
        "--model 'log | impute | scale | plsda' --permutations 999 --folds 10 --repeats 1",
        "accuracy",
    ),
    Job(
        "large-analytes",
        "tuned PLS for 8 targets, 400 x 2000",
        lambda: analytes(8),
        f"--targets 1..8 {TUNED_PLS}",
        "rmse",
        apart=tuple(f"--target {target} {TUNED_PLS}" for target in range(1, 9)),
        slack=1e-6,
    ),
    Job(
        "large-folds",
        "PLS-DA, 1,000,000 x 100 floats in 200 groups, accuracy, 10 x 10 folds",
        pixels,
        f"{PIXELS} --only accuracy",
        "accuracy",
        "folds",
    ),
    Job(
        "large-replicates",
        "the same, 1000 replicates",
        pixels,
        f"{PIXELS} --only accuracy --bootstrap 1000",
        "accuracy",
        "replicates",
    ),
    Job("large-metrics", "the same folds, with every metric", pixels, PIXELS, "accuracy"),
    Job(
        "large-genotypes",
        "ridge, 3000 x 50,000 bytes, 10 x 10 folds",
        genotypes,
        "--model 'ridge(alpha=20000)'",
        "rmse",
        "genotypes",
    ),
    Job(
        "large-scaled",
        "the same after `scale`, beside the unscaled script",
        genotypes,
        "--model 'scale | ridge(alpha=60000)'",
        "rmse",
        "genotypes",
    ),
    Job(
        "large-lasso",
        "tuned lasso, 3000 x 10,000, each tool on its own grid",
        sparse_signal,
        f"--model 'enet(l1=1)' {ONE_SPLIT}",
        "rmse",
        penalties=100,
        slack=0.1,
    ),
    Job(
        "large-lasso-grid",
        "the same, both on 9 penalties down to 0.01",
        sparse_signal,
        f"--model 'enet(l1=1,alpha_share=geom(0.01,1,9))' {ONE_SPLIT}",
        "rmse",
        penalties=9,
        slack=0.1,
    ),
]


def folder_of(job: Job) -> Path:
    """Jobs on the same arrays share the files of the first."""
    return inputs.WORK / next(other.name for other in JOBS if other.arrays is job.arrays)


def data_flags(job: Job) -> Command | None:
    """Generated files are made once. None if a real set is not at hand."""
    if job.arrays is None:
        table = inputs.table_of(GASTRIC)
        return [*table.flags()] if table else None
    if not (folder := folder_of(job)).exists():
        (partial := folder.with_suffix(".partial")).mkdir(exist_ok=True)
        for name, array in job.arrays().items():
            np.save(partial / name, array)
        partial.rename(folder)
    return [folder / "X.npy", "--labels", folder / "y.npy"]


def timed(command: Command, settings: dict[str, str]) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False, env=os.environ | settings)
    if done.returncode != 0:
        sys.exit(f"{shlex.join(map(str, command))} failed:\n{done.stderr}")
    return time.perf_counter() - start, done.stdout


def time_program(program: Path, data: Command, runs: tuple[str, ...], metric: str) -> tuple[float, float]:
    """The seconds of all runs, and their mean score."""
    seconds, scores = 0.0, []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "result.json")
        for flags in runs:
            seconds += timed([program, "run", *data, *shlex.split(flags), "--threads", "1", "--json", path], {})[0]
            result = json.loads(path.read_text())
            scores.append(np.mean((result.get("problems") or result)["models"][0]["metrics"][metric]["estimate"]))
    return seconds, float(np.mean(scores))


def script_of(job: Job) -> Command | None:
    """The peer, if it is a script."""
    here = Path(__file__).parent
    if job.penalties and (prefix := os.environ.get("FOLDSPAN_R_ENV")):
        return [Path(prefix, "bin/Rscript"), here / "lasso.R", str(job.penalties), folder_of(job)]
    return [sys.executable, here / "yardstick.py", job.yardstick, folder_of(job)] if job.yardstick else None


def measure(job: Job, program: Path, released: Path | None, runs: int) -> list[str] | None:
    """A row of the table. The two sides take turns."""
    script = script_of(job)
    if (data := data_flags(job)) is None or not (script or job.apart or (released and not job.penalties)):
        print(f"{job.name}: skipped; it needs R, FOLDSPAN_DATA or --released", file=sys.stderr)
        return None
    turns = []
    for _ in range(runs):
        ours, score = time_program(program, data, (job.flags,), job.metric)
        if script:
            theirs, output = timed(script, ONE_THREAD | KEEP_MEMORY)
            peer_score, inside = map(float, output.split())
        else:
            peer = program if job.apart or released is None else released
            theirs, peer_score = time_program(peer, data, job.apart or (job.flags,), job.metric)
            inside = theirs
        if abs(score - peer_score) > job.slack:
            sys.exit(f"{job.name}: the scores are {score:.4g} and {peer_score:.4g}, so the times do not compare")
        turns.append((ours, theirs, theirs / ours, inside / ours))
    ours, theirs, ratio, bare = map(statistics.median, zip(*turns, strict=True))
    language = "glmnet" if job.penalties else "NumPy"
    beside = language if script else f"{len(job.apart)} runs" if job.apart else "release"
    return [
        job.title,
        rounded(ours, 3),
        beside,
        rounded(theirs, 3),
        f"{ratio:.2f}x",
        f"{bare:.2f}x" * bool(script),
    ]


def table(rows: list[list[str]]) -> str:
    return markdown(["work", "foldspan, s", "peer", "peer, s", "ratio", "without the peer's start"], rows)
