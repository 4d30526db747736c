"""Long work runs on a thread of its own, so that the caller's can show progress and hear Ctrl-C."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from . import _native

Outcome = TypeVar("Outcome")


class Counter:
    """One line on standard error, which appears after a second."""

    def __init__(self) -> None:
        self.due = time.monotonic() + 1
        self.shown = ""

    def __call__(self, done: int, total: int) -> None:
        if total and time.monotonic() > self.due:
            self.due = time.monotonic() + 0.25
            self.shown = f"foldspan: {done:,} of {total:,} fits"
            print(f"\r{self.shown}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.shown:
            print(f"\r{' ' * len(self.shown)}\r", end="", file=sys.stderr, flush=True)


def wait_for(
    work: Callable[[_native.Control], Outcome],
    progress: bool | Callable[[int, int], object] | None = False,
    control: _native.Control | None = None,
) -> Outcome:
    """With None, progress is shown on a terminal and in a notebook."""
    if progress is None:
        progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    control, counter = control or _native.Control(), Counter()
    show = counter if progress is True else progress or (lambda done, total: None)
    with ThreadPoolExecutor(1) as thread:
        try:
            future = thread.submit(work, control)
            while not wait([future], timeout=0.05).done:
                show(*control.progress)
            outcome = future.result()
            show(*control.progress)
            return outcome
        finally:
            control.stop()
            counter.clear()
