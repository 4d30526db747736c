"""Time foldspan beside its peers, add the times to a results file, and print the tables."""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import inputs
import large
import race
import summary
import trees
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
    "glmnet": ("FOLDSPAN_R_ENV", *R),
}


@dataclass
class Timing:
    """One run."""

    version: str
    seconds: float  # A split or replicate.
    scores: list[float]  # Of the first splits; for fixed predictions, AUC, F1 and MCC.
    splits: int = 0


Runners = dict[tuple[str, int], Callable[[], Timing]]  # By tool and threads.


def output_of(command: list[str | Path]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def time_foldspan(case: Case, table: Table, threads: int, program: Path) -> Timing:
    fixed = isinstance(case.data, Predictions)
    command = ["score", str(table.path), "--interval", "percentile"] if fixed else ["run", *table.flags()]
    command += [word for spec in case.method.specs for word in ("--model", spec)]
    command += ["--plugin", str(program.parent / case.method.plugin)] if case.method.plugin else []
    # A named interval adds no folds, so both tools fit the same splits.
    command += ["--interval", "adaptive"] if "--folds" in case.plan else []
    command += [*case.plan, "--threads", str(threads), "--json", "-"]
    result = json.loads(output_of([program, *command]))
    metrics = result["models"][0]["metrics"]
    if fixed:
        splits, scores = int(case.plan[-1]), [metrics[name]["estimate"] for name in ("auc", "f1", "mcc")]
    else:
        splits, scores = result["plan"]["splits"], metrics["accuracy" if table.classify else "rmse"]["per_split"]
    version = output_of([program, "--version"]).strip()
    return Timing(version, result["run"]["seconds"] / splits, scores, splits)


def time_two_processes(case: Case, table: Table, program: Path) -> Timing:
    """Two runs at once, on one thread each. They share nothing, so two threads can do no better on this machine."""
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: time_foldspan(case, table, 1, program), range(2))
    return replace(first, seconds=1 / (1 / first.seconds + 1 / second.seconds))


def own_runners(case: Case, table: Table, options: argparse.Namespace) -> Runners:
    run = partial(time_foldspan, case, table, program=options.foldspan)
    runners: Runners = {("foldspan", options.threads): partial(run, options.threads)}
    if options.scaling and options.threads == 1:
        trial = run(1)
        seconds = trial.seconds * trial.splits
        if seconds >= 1 or not case.method.peers:
            runners["foldspan", 2] = partial(run, 2)
            if seconds < 10:
                runners[summary.TWO_PROCESSES, 2] = partial(time_two_processes, case, table, options.foldspan)
    return runners


@contextmanager
def peer_runner(tool: str, folder: Path, threads: int) -> Iterator[Callable[[], Timing]]:
    """Starts a peer, which sleeps between the runs that it is asked for."""
    variable, program, script = PEERS[tool]
    command: list[str | Path] = [Path(os.environ[variable]) / program, script, folder, tool]
    limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], str(threads))
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=os.environ | limits) as peer:

        def answer() -> str:
            assert peer.stdout
            return peer.stdout.readline() or sys.exit(f"{tool} failed; its message is above.")

        def run() -> Timing:
            print(file=peer.stdin, flush=True)
            return Timing(version, **json.loads(answer()))

        version = json.loads(answer())
        yield run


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
    """The tools take turns, so that a drift in the machine's speed touches them alike."""
    runners = own_runners(case, table, options)
    peers = [tool for tool in case.method.peers if tool in options.peers.split(",") and PEERS[tool][0] in os.environ]
    rows = 1
    with ExitStack() as stack:
        if peers:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            shape = inputs.export(case, table, options.foldspan, options.all_splits, folder)
            rows = shape["rows"]
            limits = {"threads": options.threads, "seconds": 1e9 if options.all_splits else options.seconds}
            job = case.method.job() | shape | limits
            (folder / "job.json").write_text(json.dumps(job))
        for tool in peers:
            runners[tool, options.threads] = stack.enter_context(peer_runner(tool, folder, options.threads))
        turns = [{kind: run() for kind, run in runners.items()} for _ in range(options.runs)]

    records = []
    ours = turns[-1]["foldspan", options.threads].scores
    for (tool, threads), last in turns[-1].items():
        apart, allowed = disagreement(case, table, rows, ours, last.scores)
        times = [float(f"{1000 * turn[tool, threads].seconds:.4g}") for turn in turns]
        print(f"{case.name:20} {tool:13} {threads} thread(s) {statistics.median(times):10.4g} ms", file=sys.stderr)
        scored = last.splits or len(last.scores)
        records.append(
            summary.Record(
                case.name, tool, last.version, threads, times, scored, float(f"{apart:.2g}"), apart <= allowed
            )
        )
    return records


def measure_whole_jobs(options: argparse.Namespace) -> None:
    """These print their own tables, and keep no records."""

    def is_wanted(name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in options.cases)

    if jobs := [job for job in large.JOBS if is_wanted(job.name)]:
        rows = [large.measure(job, options.foldspan, options.released, options.runs) for job in jobs]
        print(large.table([row for row in rows if row]))
    if grown := [job for job in trees.JOBS if is_wanted(job.name)]:
        parts = [trees.measure(job, options.foldspan, options.runs, options.threads) for job in grown]
        print(trees.table([row for part in parts for row in part]))
    for name in filter(is_wanted, race.SEARCHES):
        print(race.table(name, options.foldspan, options.threads))


def parse_options() -> argparse.Namespace:
    known = [case.name for case in CASES] + [job.name for job in large.JOBS]
    known += [job.name for job in trees.JOBS] + [*race.SEARCHES]
    names = ", ".join(known)
    parser = argparse.ArgumentParser("bench/peers/run", description=__doc__, epilog=f"Cases: {names}.")
    parser.add_argument("cases", nargs="*", default=["*"], help="names or patterns such as 'forest-*'; default: all")
    parser.add_argument("--peers", default=",".join(PEERS), help="default: %(default)s; '' for foldspan alone")
    parser.add_argument("--threads", type=int, default=1, help="for every tool; default: 1")
    parser.add_argument("--runs", type=int, default=5, help="the tables give their median; default: 5")
    parser.add_argument("--seconds", type=float, default=0.5, help="a peer's run takes no new split after this long")
    parser.add_argument("--all-splits", action="store_true", help="the peers run every split too, which takes hours")
    parser.add_argument("--no-scaling", dest="scaling", action="store_false", help="skip foldspan on two threads")
    parser.add_argument("--foldspan", type=Path, default=ROOT / "build/release/bin/foldspan", help="the program")
    parser.add_argument("--released", type=Path, help="the program of release 0.2, for the cases timed beside it")
    parser.add_argument("--results", type=Path, default=WORK / "results.jsonl", help="new times replace older ones")
    parser.add_argument("--report", action="store_true", help="measure nothing, and print what the results file holds")
    parser.add_argument("--plot", type=Path, help="write the ratios to this SVG file")
    options = parser.parse_args()
    for pattern in options.cases:
        if not any(fnmatch(name, pattern) for name in known):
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
    if not options.report:
        measure_whole_jobs(options)
    records = summary.load(options.results)
    print(summary.tables(records, options.threads))
    if options.plot:
        summary.plot(records, options.threads, options.plot)
    if differing := [f"{record.case} ({record.tool})" for record in records.values() if not record.agrees]:
        sys.exit(f"The scores differ from foldspan's, so these times do not compare: {', '.join(differing)}")


if __name__ == "__main__":
    main()
