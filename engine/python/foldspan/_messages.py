"""Errors and warnings."""

import inspect
import warnings
from collections.abc import Iterable
from pathlib import Path

from . import _native

Error = _native.Error
Error.__module__ = "foldspan"


class FoldspanWarning(UserWarning):
    """Something about the data, a fit or a result looks wrong."""


def warn(texts: Iterable[str]) -> None:
    """The warnings point at the caller's own line."""
    level, frame = 1, inspect.currentframe()
    while frame and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        level, frame = level + 1, frame.f_back
    for text in texts:
        warnings.warn(_native.with_keywords(text), FoldspanWarning, stacklevel=level)
