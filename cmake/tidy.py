"""Runs clang-tidy on the sources that have changed since they last passed, or whose headers have.

A source that passes leaves a stamp in the user's cache folder. The stamp is named by a hash of the source, of the
project's headers that it reaches, of its flags and of clang-tidy's version and settings. It does not depend on where
the checkout lies, so a fresh clone checks only what is new in it.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE_FOLDERS = [ROOT / name for name in ("include", "engine", "tests", "bench")]
STAMPS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "foldspan" / "tidy"


@functools.cache
def includes_of(file: Path) -> list[Path]:
    names = re.findall(r'^\s*#\s*include ["<](.+?)[">]', file.read_text(), flags=re.MULTILINE)
    places = [folder / name for name in names for folder in (file.parent, *INCLUDE_FOLDERS)]
    return [place.resolve() for place in places if place.is_file()]


def files_read_by(source: Path) -> list[Path]:
    found = [source]
    for file in found:
        found.extend(header for header in includes_of(file) if header not in found)
    return found


def stamp_of(source: Path, command: str, settings: bytes) -> Path:
    digest = hashlib.sha256(settings + command.replace(str(ROOT), "").encode())
    for file in files_read_by(source):
        digest.update(file.read_bytes().replace(bytes(ROOT), b""))
    return STAMPS / digest.hexdigest()


def commands_for_clang(build: Path) -> dict[Path, dict[str, str]]:
    """One command for each source. A kernel is compiled for every CPU level; the widest has the most code."""
    entries = json.loads((build / "compile_commands.json").read_text())
    return {
        Path(entry["file"]).resolve(): entry | {"command": entry["command"].replace(" -fno-gnu-unique", "")}
        for entry in entries
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clang_tidy")
    parser.add_argument("build", type=Path, help="a configured build folder")
    parser.add_argument("scope", nargs="?", choices=["all"], help="check unchanged sources too")
    arguments = parser.parse_args()

    commands = commands_for_clang(arguments.build)
    database = arguments.build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(list(commands.values())))

    version = subprocess.run([arguments.clang_tidy, "--version"], capture_output=True, check=True).stdout
    settings = version + (ROOT / ".clang-tidy").read_bytes()
    stamps = {source: stamp_of(source, entry["command"], settings) for source, entry in commands.items()}
    due = [source for source, stamp in stamps.items() if arguments.scope == "all" or not stamp.exists()]
    STAMPS.mkdir(parents=True, exist_ok=True)

    def passes(source: Path) -> bool:
        check = subprocess.run([arguments.clang_tidy, "-quiet", "-p", database, source], capture_output=True, text=True)
        if check.returncode == 0:
            stamps[source].touch()
        else:
            stamps[source].unlink(missing_ok=True)
            print(check.stdout + check.stderr, end="", flush=True)
        return check.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failed = list(pool.map(passes, due)).count(False)
    print(f"clang-tidy read {len(due)} of {len(commands)} sources, and found fault with {failed}.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
