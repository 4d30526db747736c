"""The models of a run: specs, and estimators with their inputs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._data import Data
from ._messages import Error
from ._native import Readers
from ._plans import Split
from ._tune import Tune

# scikit-learn is imported only where there is an estimator.
if TYPE_CHECKING:
    from ._entrants import Entry
    from ._inputs import Inputs

# A name, or None for the model's own, and a model.
Named = tuple[str | None, Any]


def listed(given: Any) -> list[Named]:
    """`given` is one model, a list, a mapping from names to models, or None, which leaves the choice to the engine."""
    if isinstance(given, Mapping | list | tuple) and not given:
        raise Error("there is no model to evaluate: give at least one, or None for the usual ones.")
    if isinstance(given, Mapping):
        models: list[Named] = [(str(name), model) for name, model in given.items()]
    elif isinstance(given, list | tuple):
        models = [(None, model) for model in given]
    else:
        models = [] if given is None else [(None, given)]
    for model in estimators_among(models):
        if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "get_params")):
            raise Error(f"a model is a spec such as 'snv | pls', or an estimator such as SVC(), not {model!r}.")
    return models


def estimators_among(models: Sequence[Named]) -> list[Any]:
    return [model.estimator if isinstance(model, Tune) else model for _, model in models if not isinstance(model, str)]


def is_scan(request: _native.Request) -> bool:
    return request.has("scan") or request.has("scan-file")


def readers_of(models: Sequence[Named], request: _native.Request) -> Readers:
    """An explanation shuffles features and a scan picks some, so there the estimators get the features alone."""
    estimators = estimators_among(models)
    if not estimators or request.has("explain") or is_scan(request):
        return Readers.built_in
    registry = _native.Registry.of(request)
    if any(isinstance(model, str) and not registry.parse(model).ignores_features for _, model in models):
        return Readers.both
    return Readers.nobody if any_takes_pairs(estimators) else Readers.estimators


def any_takes_pairs(estimators: Sequence[Any]) -> bool:
    from ._contestant import takes_pairs

    return any(map(takes_pairs, estimators))


@dataclass(frozen=True)
class Models:
    """It pickles, for an executor's workers."""

    entries: Sequence[tuple[str | None, "str | Entry"]]
    inputs: "Inputs | None" = None
    is_all_coded: bool = True  # Whether the engine's features hold all that estimators get.

    @contextmanager
    def built(
        self, request: _native.Request, fits: Any = None, in_process: bool = False
    ) -> Iterator[list[_native.Model]]:
        """Estimators can be fitted until the block ends. `fits` gets those fits that the engine keeps."""
        registry = _native.Registry.of(request)
        with ExitStack() as stack:
            if self.inputs is not None:
                from ._workers import runner_for

                runner = stack.enter_context(closing(runner_for(self.inputs, request.threads, in_process)))
            models = []
            for name, entry in self.entries:
                kept = WeakValueDictionary() if fits is None else fits
                model = registry.parse(entry) if isinstance(entry, str) else entry.model(request, runner, kept)
                models.append(model if name is None else model.named(name))
            if len({model.name for model in models}) < len(models):
                raise Error("two models have the same name. Pass models as a dict from names to models.")
            yield models

    def for_final_fit(self, classes: NDArray[Any]) -> "Models":
        """Intervals and the guard need estimators that take the features, where those are all there is."""
        if self.inputs is None:
            return self
        entries = [(name, one if isinstance(one, str) else one.with_classes(classes)) for name, one in self.entries]
        return Models(entries, replace(self.inputs, tables=() if self.is_all_coded else self.inputs.tables[:1]))


def models_of(
    models: Sequence[Named], data: Data, request: _native.Request, test: Any = None, splits: Sequence[Split] = ()
) -> Models:
    """`test` is the X of a test set that the caller gave as a table."""
    if not (estimators := estimators_among(models)):
        return Models(models)
    from . import _entrants, _inputs

    is_all_coded = (data._given is None or data._given.is_all_coded) and not any_takes_pairs(estimators)
    form, tables = _inputs.Form() if is_scan(request) else _inputs.form_of(data), []
    if not (request.has("explain") or is_scan(request)) or not is_all_coded:
        own = None if data._given is None else data._given.table
        has_marks = request.has("missing")
        tables = [_inputs.own_table(own, lambda: data.features, form, "X", has_marks)]
        if (rows := data._data.test) is not None:
            tables.append(_inputs.own_table(test, lambda: np.asarray(rows.features), form, "test", has_marks))
    inputs = _inputs.with_orders(_inputs.Inputs(tables, data.groups if data._groups is None else data._groups), splits)
    unseen = "" if is_all_coded else "".join(f" {_inputs.checksum_of_table(table)}" for table in tables)
    entries = [
        (name, model if isinstance(model, str) else _entrants.entry_of(model, data, form, inputs, unseen))
        for name, model in models
    ]
    return Models(entries, inputs, is_all_coded)
