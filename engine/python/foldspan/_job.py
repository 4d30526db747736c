"""A run that is ready to compute, here or on an executor's worker."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from . import _native
from ._keywords import request_of
from ._messages import Error
from ._models import Models

OF_WIDE_CATEGORIES = (
    "A category of over 100 levels counts among the features beside a built-in model, if categorical names it, and in "
    "release 0.2. If this checkpoint counted one, name it in categorical."
)


def metrics_of(scorers: Mapping[str, Any], classes: NDArray[Any]) -> list[_native.Metric]:
    if not scorers:
        return []
    from ._scorers import metric_of

    return [metric_of(name, scorer, classes) for name, scorer in scorers.items()]


@dataclass(frozen=True)
class Job:
    """All but the engine's data. It pickles."""

    keywords: Mapping[str, Any]  # Those that are options of the engine.
    models: Models
    scorers: Mapping[str, Any]
    classes: NDArray[Any]
    keeps_predictions: bool

    @contextmanager
    def evaluation(
        self, data: _native.Data, control: _native.Control, in_process: bool = False
    ) -> Iterator[tuple[_native.Request, _native.Evaluation]]:
        request = request_of(_native.Command.run, self.keywords)
        control.predictions = "" if self.keeps_predictions else None
        with self.models.built(request, in_process=in_process) as models:
            try:
                metrics = metrics_of(self.scorers, self.classes)
                yield request, _native.Evaluation.of(request, data, models, metrics, control)
            except Error as error:
                if self.models.inputs is None or "differs in: features" not in str(error):
                    raise
                raise Error(f"{error}. {OF_WIDE_CATEGORIES}") from None
