"""Made-up tables, and runs of the program on them."""

import json
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build" / "cluster"
# The folder of the programs, which may be another release's.
BIN = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "build/release/bin"


def table(rows: int, cols: int, classes: int) -> list[str]:
    """The arguments that name a table of positive features. With 0 classes, its target is a value."""
    path = WORK / f"{rows}x{cols}-{classes}.csv"
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        draws = random.Random(0)
        lines = [",".join(["y", *(f"x{col}" for col in range(cols))])]
        for row in range(rows):
            level = row % classes if classes else draws.gauss(0, 1)
            values = (20 + col % 7 + level * (col % 5 == 0) / 2 + draws.gauss(0, 1) for col in range(cols))
            lines.append(",".join([f"c{level}" if classes else f"{level:.5f}", *(f"{value:.5f}" for value in values)]))
        path.write_text("\n".join(lines))
    return [str(path), "--target", "y"]


def run(command: list[str]) -> tuple[dict[str, Any], float]:
    """The JSON that a command prints, and the bytes that it held at its peak. The JSON is empty if it was refused."""
    output = WORK / "output.json"
    with output.open("w") as out:
        # A child's peak starts at its parent's size, so a small parent stands between.
        done = subprocess.run(
            ["/usr/bin/time", "--format=%M", *command, "--json", "-"],
            stdout=out,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
    if "this run needs at least" in done.stderr:
        return {}, 0
    if done.returncode != 0:
        sys.exit(done.stderr)
    return json.loads(output.read_text()), 1024 * float(done.stderr.split()[-1])


def print_row(*cells: object) -> None:
    print("|", " | ".join(str(cell).replace("|", "\\|") for cell in cells), "|", flush=True)
