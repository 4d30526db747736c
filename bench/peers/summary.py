"""The results file, and the tables and the plot that are made from it."""

import json
import statistics
from dataclasses import asdict, dataclass
from pathlib import Path

from cases import CASES, Case

TWO_PROCESSES = "two processes"
PEER_NAMES = {
    "sklearn": "scikit-learn",
    "onedal": "oneDAL",
    "numpy": "NumPy PLS",
    "pls": "R pls",
    "ranger": "ranger",
    "glmnet": "glmnet",
}


@dataclass(frozen=True)
class Record:
    case: str
    tool: str
    version: str
    threads: int
    milliseconds: list[float]  # A split or replicate, for each run.
    scored: int  # How many splits have a score.
    apart: float  # The distance of those scores from foldspan's.
    agrees: bool

    @property
    def median(self) -> float:
        return statistics.median(self.milliseconds)

    def over(self, other: "Record") -> float:
        """The median ratio of the times of runs that were made in the same turn."""
        return statistics.median(a / b for a, b in zip(self.milliseconds, other.milliseconds, strict=True))


Records = dict[tuple[str, str, int], Record]


def keyed(records: list[Record]) -> Records:
    return {(record.case, record.tool, record.threads): record for record in records}


def load(path: Path) -> Records:
    return keyed([Record(**json.loads(line)) for line in path.read_text().splitlines()] if path.exists() else [])


def add(path: Path, records: list[Record]) -> None:
    """Drops the earlier times of the same case, which would not pair with the new ones."""
    kept = [record for record in load(path).values() if record.case != records[0].case]
    path.write_text("".join(json.dumps(asdict(record)) + "\n" for record in kept + records))


def ratios(records: Records, threads: int) -> list[tuple[Case, Record, dict[str, float]]]:
    """For each case that has peers: foldspan's record, and each peer's time as a multiple of it."""
    rows = []
    for case in CASES:
        if case.method.peers and (ours := records.get((case.name, "foldspan", threads))):
            theirs = [records.get((case.name, tool, threads)) for tool in PEER_NAMES]
            rows.append((case, ours, {peer.tool: peer.over(ours) for peer in theirs if peer and peer.agrees}))
    return rows


def rounded(number: float, digits: int) -> str:
    return f"{float(f'{number:.{digits}g}'):g}"


def as_ratio(ratio: float) -> str:
    return f"{rounded(ratio, 3 if ratio >= 100 else 2)}x"


def markdown(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n\n" if rows else ""


def tables(records: Records, threads: int) -> str:
    beside = [
        [case.title, rounded(ours.median, 3)]
        + [as_ratio(times["sklearn"]) if "sklearn" in times else ""]
        + [", ".join(f"{PEER_NAMES[tool]} {as_ratio(ratio)}" for tool, ratio in times.items() if tool != "sklearn")]
        for case, ours, times in ratios(records, threads)
    ]
    scaling = []
    for case in CASES:
        one, two = (records.get((case.name, "foldspan", count)) for count in (1, 2))
        if one and two:
            seconds = [rounded(record.median * record.scored / 1000, 3) for record in (one, two)]
            gains = [two, records.get((case.name, TWO_PROCESSES, 2))]
            scaling.append([case.title, *seconds, *(f"{one.over(run):.2f}x" if run else "" for run in gains)])
    versions = {f"{PEER_NAMES.get(record.tool, '')} {record.version}".strip() for record in records.values()}
    return (
        markdown(["work", "foldspan, ms a fit", "scikit-learn", "other peers"], beside)
        + markdown(["work", "one thread, s", "two threads, s", "gain", "gain of two processes"], scaling)
        + "; ".join(sorted(versions))
    )


def plot(records: Records, threads: int, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    rows = ratios(records, threads)
    figure = Figure(figsize=(8, 1.2 + 0.25 * len(rows)), layout="constrained")
    axes = figure.subplots()
    colours = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
    for (tool, name), colour, marker in zip(PEER_NAMES.items(), colours, "os^DvP", strict=True):
        places = [place for place, (_, _, times) in enumerate(rows) if tool in times]
        axes.plot([rows[place][2][tool] for place in places], places, marker, color=colour, label=name)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xscale="log", xlabel="the peer's time as a multiple of foldspan's", ylim=(len(rows) - 0.5, -0.5))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_yticks(range(len(rows)), [case.title for case, _, _ in rows])
    axes.grid(color="0.9")
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "foldspan"}):
        figure.savefig(path, format="svg", metadata={"Date": None, "Creator": None})
