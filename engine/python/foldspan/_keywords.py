"""Keywords. The library's table of options says which there are, and reads their values."""

import difflib
import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

import numpy as np

from . import _native
from ._frames import text_of

PathLike = str | os.PathLike[str]
Names = str | int | Iterable[str | int]


def texts(values: Any) -> list[str]:
    is_one = isinstance(values, str | os.PathLike) or not isinstance(values, Iterable)
    each = [values] if is_one else values
    return [os.fspath(value) if isinstance(value, os.PathLike) else text_of(value) for value in each]


def request_of(command: _native.Command, keywords: Mapping[str, Any]) -> _native.Request:
    """None stands for the default."""
    request = _native.Request(command)
    takes_arrays = command in (_native.Command.run, _native.Command.fit, _native.Command.splits)
    known = {option.replace("-", "_"): of_file for option, of_file in request.keywords.items()}
    for name, value in keywords.items():
        name = "group" if name == "groups" else name
        if name not in known or (takes_arrays and known[name]):
            raise TypeError(f"there is no keyword {name} here.{hint_for(name, known)}")
        option = name.replace("_", "-")
        if isinstance(value, Mapping):
            for key, items in value.items():
                request.set(option, _native.Entry(str(key), texts(items)))
        elif isinstance(value, bool | np.bool_) and name != "positive":
            request.set(option, bool(value))
        elif isinstance(value, timedelta | np.timedelta64):
            request.set(option, texts(np.timedelta64(value) / np.timedelta64(1, "s")))
        elif name == "shard" and isinstance(value, tuple | list):
            request.set(option, ["/".join(texts(value))])
        elif value is not None:
            request.set(option, texts(value))
    return request


def hint_for(name: str, known: Iterable[str]) -> str:
    if name in ("html", "json"):
        return f" Call to_{name}(path) on the result."
    if name in known:
        return " For arrays, pass groups." if name == "group" else " It describes a file: give it to foldspan.read()."
    return "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(name, known, 1, 0.8))


def take_objects(keywords: dict[str, Any], *names: str) -> dict[str, Any]:
    """Takes out those of the keywords that hold an object where the flag has a name or a path."""
    objects = {name: keywords[name] for name in names if not isinstance(keywords.get(name, ""), str | os.PathLike)}
    return {name: keywords.pop(name) for name in objects}
