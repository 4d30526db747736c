"""Time foldspan beside its peers, add the times to a results file, and print the tables."""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import inputs
import summary
from cases import CASES, Case, Predictions
from inputs import ROOT, WORK, Table

HERE = Path(__file__).parent
PYTHON = ("bin/python", HERE / "peer.py")
R = ("bin/Rscript", HERE / "peer.R")
PEERS = {
    "sklearn": ("FOLDSPAN_SKLEARN_ENV", *PYTHON),
    "numpy": ("FOLDSPAN_SKLEARN_ENV", *PYTHON),
    "onedal": ("FOLDSPAN_ONEDAL_ENV", *PYTHON),
    "pls": ("FOLDSPAN_R_ENV", *R),
    "ranger": ("FOLDSPAN_R_ENV", *R),
}


@dataclass
class Timing:
    version: str
    seconds: list[float]  # A split or replicate, for each run.
    scores: list[float]  # Of the first splits; for fixed predictions, AUC, F1 and MCC.
    splits: int = 0


def output_of(command: list[str | Path], threads: int) -> str:
    limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], str(threads))
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | limits, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def time_foldspan(case: Case, table: Table, threads: int, program: Path) -> Timing:
    """One run."""
    fixed = isinstance(case.data, Predictions)
    command = ["score", str(table.path), "--interval", "percentile"] if fixed else ["run", *table.flags()]
    command += [word for spec in case.method.specs for word in ("--model", spec)]
    command += [*case.plan, "--threads", str(threads), "--json", "-"]
    result = json.loads(output_of([program, *command], threads))
    metrics = result["models"][0]["metrics"]
    if fixed:
        splits, scores = int(case.plan[-1]), [metrics[name]["estimate"] for name in ("auc", "f1", "mcc")]
    else:
        splits, scores = result["plan"]["splits"], metrics["accuracy" if table.classify else "rmse"]["per_split"]
    version = output_of([program, "--version"], 1).strip()
    return Timing(version, [result["run"]["seconds"] / splits], scores, splits)


def time_two_processes(case: Case, table: Table, program: Path) -> Timing:
    """Two runs at once, on one thread each. They share nothing, so two threads can do no better on this machine."""
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: time_foldspan(case, table, 1, program), range(2))
    return replace(first, seconds=[1 / (1 / first.seconds[0] + 1 / second.seconds[0])])


def time_own_runs(case: Case, table: Table, options: argparse.Namespace) -> dict[tuple[str, int], Timing]:
    """By tool and threads. The kinds of run take turns, so that a drift in the machine's speed touches them alike."""
    first = time_foldspan(case, table, options.threads, options.foldspan)
    kinds = {("foldspan", options.threads): partial(time_foldspan, case, table, options.threads, options.foldspan)}
    seconds = first.seconds[0] * first.splits
    if options.scaling and options.threads == 1 and seconds >= 1:
        kinds["foldspan", 2] = partial(time_foldspan, case, table, 2, options.foldspan)
        kinds[summary.TWO_PROCESSES, 2] = partial(time_two_processes, case, table, options.foldspan)
    timings = {kind: replace(first, seconds=[]) for kind in kinds} | {("foldspan", options.threads): first}
    for run in range(options.runs):
        for kind, timing in timings.items():
            if len(timing.seconds) == run:
                timing.seconds += kinds[kind]().seconds
    return timings


def time_peer(tool: str, job: dict[str, object], folder: Path, options: argparse.Namespace) -> Timing:
    variable, program, script = PEERS[tool]
    seconds = 1e9 if options.all_splits else options.seconds
    settings = {"tool": tool, "threads": options.threads, "runs": options.runs, "seconds": seconds}
    (folder / "job.json").write_text(json.dumps(job | settings))
    return Timing(**json.loads(output_of([Path(os.environ[variable]) / program, script, folder], options.threads)))


def disagreement(case: Case, table: Table, rows: int, ours: list[float], theirs: list[float]) -> tuple[float, float]:
    """How far the scores are apart, and how far they may be: absolute for accuracy, relative for RMSE."""
    pairs = list(zip(ours, theirs, strict=False))
    differences = [a - b if table.classify else a / b - 1 for a, b in pairs]
    if isinstance(case.data, Predictions) or not (case.method.random or table.classify):
        return max(map(abs, differences)), 1e-6
    # scikit-learn's PLS stops iterating early, which can move a row that lies on a boundary.
    tested = min(len(pairs) * rows / 10, rows)
    return abs(statistics.mean(differences)), 0.01 + 0.6 / math.sqrt(tested) if case.method.random else 0.005


def measure(case: Case, table: Table, options: argparse.Namespace) -> list[summary.Record]:
    def record(tool: str, threads: int, timing: Timing, apart: float = 0, allowed: float = 0) -> summary.Record:
        milliseconds = [float(f"{1000 * seconds:.4g}") for seconds in timing.seconds]
        print(
            f"{case.name:18} {tool:13} {threads} thread(s) {statistics.median(milliseconds):10.4g} ms", file=sys.stderr
        )
        splits = timing.splits or len(timing.scores)
        return summary.Record(
            case.name, tool, timing.version, threads, milliseconds, splits, float(f"{apart:.2g}"), apart <= allowed
        )

    own = time_own_runs(case, table, options)
    ours = own["foldspan", options.threads]
    records = [record(tool, threads, timing) for (tool, threads), timing in own.items()]
    peers = [tool for tool in case.method.peers if tool in options.peers.split(",") and PEERS[tool][0] in os.environ]
    if peers:
        with tempfile.TemporaryDirectory() as folder:
            shape = inputs.export(case, table, options.foldspan, options.all_splits, Path(folder))
            job: dict[str, object] = {"method": case.method.name, **case.method.settings, **shape}
            for tool in peers:
                theirs = time_peer(tool, job, Path(folder), options)
                apart, allowed = disagreement(case, table, shape["rows"], ours.scores, theirs.scores)
                records.append(record(tool, options.threads, theirs, apart, allowed))
    return records


def parse_options() -> argparse.Namespace:
    names = ", ".join(case.name for case in CASES)
    parser = argparse.ArgumentParser("bench/peers/run", description=__doc__, epilog=f"Cases: {names}.")
    parser.add_argument("cases", nargs="*", default=["*"], help="names or patterns such as 'forest-*'; default: all")
    parser.add_argument("--peers", default=",".join(PEERS), help="default: %(default)s; '' for foldspan alone")
    parser.add_argument("--threads", type=int, default=1, help="for every tool; default: 1")
    parser.add_argument("--runs", type=int, default=5, help="the tables give their median; default: 5")
    parser.add_argument("--seconds", type=float, default=0.5, help="a peer's run takes no new split after this long")
    parser.add_argument("--all-splits", action="store_true", help="the peers run every split too, which takes hours")
    parser.add_argument("--no-scaling", dest="scaling", action="store_false", help="skip foldspan on two threads")
    parser.add_argument("--foldspan", type=Path, default=ROOT / "build/release/bin/foldspan", help="the program")
    parser.add_argument("--results", type=Path, default=WORK / "results.jsonl", help="new times replace older ones")
    parser.add_argument("--report", action="store_true", help="measure nothing, and print what the results file holds")
    parser.add_argument("--plot", type=Path, help="write the ratios to this SVG file")
    options = parser.parse_args()
    for pattern in options.cases:
        if not any(fnmatch(case.name, pattern) for case in CASES):
            parser.error(f"no case matches '{pattern}'; the cases are {names}")
    if unknown := set(options.peers.split(",")) - {"", *PEERS}:
        parser.error(f"unknown peer {', '.join(sorted(unknown))}; the peers are {', '.join(PEERS)}")
    if options.runs < 1 or options.threads < 1:
        parser.error("--runs and --threads must be at least 1")
    if not options.report and not options.foldspan.exists():
        parser.error(f"{options.foldspan} does not exist; use ./dev bench, or name the program with --foldspan")
    return options


def main() -> None:
    options = parse_options()
    WORK.mkdir(parents=True, exist_ok=True)
    for case in CASES:
        if options.report or not any(fnmatch(case.name, pattern) for pattern in options.cases):
            continue
        if table := inputs.table_of(case.data):
            summary.add(options.results, measure(case, table, options))
        else:
            print(f"{case.name}: skipped; set FOLDSPAN_DATA to the folder of the real data sets", file=sys.stderr)
    records = summary.load(options.results)
    print(summary.tables(records, options.threads))
    if options.plot:
        summary.plot(records, options.threads, options.plot)
    if differing := [f"{record.case} ({record.tool})" for record in records.values() if not record.agrees]:
        sys.exit(f"The scores differ from foldspan's, so these times do not compare: {', '.join(differing)}")


if __name__ == "__main__":
    main()
