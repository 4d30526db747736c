"""How a checkpoint knows an estimator: by its class and parameters, alike in every process.

No hash sees all that an estimator depends on, so the engine also fits a stored split again.
"""

import functools
import hashlib
import pickle
import types
from typing import Any

import joblib


def parts_of(value: Any) -> Any:
    """Nested lists of text. A function counts with its code, so that an edited one is another."""
    if isinstance(value, type | types.ModuleType):
        return [getattr(value, "__module__", ""), value.__name__]
    if hasattr(value, "get_params"):
        return [parts_of(type(value)), parts_of(value.get_params(deep=False))]
    if isinstance(value, dict):
        return sorted(([repr(key), parts_of(item)] for key, item in value.items()), key=repr)
    if isinstance(value, list | tuple):
        return [parts_of(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(parts_of, value), key=repr)
    if isinstance(value, functools.partial):
        return parts_of([value.func, value.args, value.keywords])
    if isinstance(value, types.FunctionType):
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
        read = [value.__globals__.get(name) for name in value.__code__.co_names]
        values = [item for item in captured + read if not callable(item) and is_data(item)]
        return parts_of([value.__module__, value.__qualname__, value.__code__, value.__defaults__, values])
    if isinstance(value, types.CodeType):
        return parts_of([value.co_code, value.co_consts, value.co_names])
    if value is None or isinstance(value, str | bytes | int | float):
        return repr(value)
    try:
        return joblib.hash(value)
    except (pickle.PicklingError, AttributeError, TypeError):
        return parts_of(type(value))


def is_data(value: Any) -> bool:
    return isinstance(value, str | int | float | list | tuple | dict) or hasattr(value, "__array__")


def checksum_of(value: Any) -> str:
    return hashlib.sha256(repr(parts_of(value)).encode()).hexdigest()[:16]
