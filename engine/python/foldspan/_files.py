"""Files that the package writes."""

import csv
import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ._keywords import PathLike


def check_place(path: PathLike) -> None:
    if Path(path).is_dir() or not Path(path).resolve().parent.is_dir():
        raise FileNotFoundError(f"cannot write {os.fspath(path)!r}. Name a file in a folder that exists.")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A place to write, which becomes `path` if all goes well."""
    check_place(path)
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        yield target
        return
    with tempfile.TemporaryDirectory(prefix=".foldspan-", dir=target.parent) as folder:
        yield Path(folder, target.name)
        Path(folder, target.name).replace(target)


@contextmanager
def as_csv(frame: Any, name: str, index: bool) -> Iterator[Path]:
    """A data frame as a temporary file, for the engine's readers and all their checks. Doubles stay exact."""
    with tempfile.TemporaryDirectory(prefix="foldspan-") as folder:
        path = Path(folder, f"{name}.csv")
        frame.to_csv(path, index=index, index_label="data set")
        yield path


def frame_from(text: str) -> Any:
    """The engine's CSV as a data frame. Only an empty cell is missing, and names stay text."""
    import pandas as pd

    texts = {"model", "class", "feature", "a", "b", "data_set", "name", "from", "to", "output"}
    names = texts & set(next(csv.reader(io.StringIO(text))))
    frame = pd.read_csv(
        io.StringIO(text),
        dtype=dict.fromkeys(names, str),
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
    )
    # The writer puts an apostrophe before a name that looks like a formula or a missing value.
    return frame.replace(r"^'(?='*(?:[-=+@#\t\r]|(?i:n/?a|<na>|nan|\?)$))", "", regex=True)
