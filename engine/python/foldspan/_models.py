"""From specs and estimators to the engine's models."""

from collections.abc import Mapping
from typing import Any

from . import _native
from ._data import Data
from ._messages import Error


def model_of(given: Any, data: Data, registry: _native.Registry) -> _native.Model:
    if isinstance(given, str):
        return registry.parse(given)
    if isinstance(given, type) or not (hasattr(given, "fit") and hasattr(given, "get_params")):
        raise Error(f"a model is a spec such as 'snv | pls', or an estimator such as SVC(), not {given!r}.")
    # scikit-learn is needed only from here on.
    from . import _contestant

    return _contestant.model_of(given, data)


def models_of(given: Any, data: Data, request: _native.Request) -> list[_native.Model]:
    """`given` is one model, a list, a mapping from names to models, or None, which leaves the choice to the engine."""
    registry = _native.Registry.of(request)
    if given is None:
        return []
    if isinstance(given, Mapping | list | tuple) and not given:
        raise Error("there is no model to evaluate: give at least one, or None for the usual ones.")
    if isinstance(given, Mapping):
        return [model_of(model, data, registry).named(str(name)) for name, model in given.items()]
    models = [model_of(model, data, registry) for model in (given if isinstance(given, list | tuple) else [given])]
    if len({model.name for model in models}) < len(models):
        raise Error("two models have the same name. Pass models as a dict from names to models.")
    return models
