"""Models that have been fitted to all rows."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _frames, _keywords, _native
from ._data import Data, companion, data_of, vector_of
from ._frames import Matrix, frame_from
from ._keywords import PathLike
from ._messages import Error, warn
from ._models import model_of
from ._waiting import wait_for

FLAGS = np.array(["", "unlike-training", "missing-values"])


def labels_like(names: list[str]) -> NDArray[Any]:
    """A model file holds text. Whole numbers and truth values get their type back."""
    if all(name.removeprefix("-").isdecimal() and name == str(int(name)) for name in names):
        return np.array([int(name) for name in names])
    return np.array([name == "True" for name in names] if names == ["False", "True"] else names)


class FittedModel:
    """What fit() and load() return.

    New rows are a data frame or a file, whose columns are found by name or by their place on the axis; or an array
    with the training data's columns in their order. The keywords describe a file.
    """

    def __init__(self, model: _native.FittedModel, classes: NDArray[Any]) -> None:
        self._model = model
        self.classes = classes  # Empty for regression.

    @property
    def choices(self) -> dict[str, str]:
        """What tuning picked."""
        return dict(self._model.choices)

    def predict(self, new: Any, **keywords: Any) -> NDArray[Any]:
        """A class or a value for each row. A row without any value gets None or NaN. Flagged rows draw a warning."""
        parts = self._model.predict(self._rows(new, keywords), None)
        warn(parts["warnings"])
        return self._labelled(parts["prediction"])

    def predict_table(self, new: Any, groups: Any = None, **keywords: Any) -> Any:
        """A data frame with each prediction, its interval or its scores and set, its flag and its distance.

        With `groups`, it has one row for each group of replicates.
        """
        import pandas as pd

        names = None if groups is None else [_frames.text_of(group) for group in vector_of(groups, "groups")]
        parts = self._model.predict(self._rows(new, keywords), names)
        warn(parts["warnings"])
        table: dict[str, Any] = {"prediction": self._labelled(parts["prediction"])}
        if len(self.classes):
            kind = "prob" if parts["has_probabilities"] else "score"
            scores = parts["scores"].reshape(-1, len(self.classes))
            table |= {f"{kind}_{name}": scores[:, place] for place, name in enumerate(self._model.classes)}
            table["set"] = [self.classes[places].tolist() for places in parts["sets"]]
        else:
            table |= {"low": parts["low"], "high": parts["high"]}
        index = new.index if _frames.is_frame(new) else None
        return pd.DataFrame(
            table | {"flag": FLAGS[parts["flags"]], "distance": parts["distances"]},
            index if groups is None else vector_of(groups, "groups")[parts["rows"]],
        )

    def coefficients(self) -> Any:
        """Those of a linear model, as a data frame."""
        text, in_own_units = self._model.coefficients()
        if not in_own_units:
            warn(["These coefficients apply after the last step that is not linear, and not to the raw columns."])
        return frame_from(text)

    def save(self, path: PathLike) -> None:
        """Writes the JSON that load() and `foldspan predict` read. It holds only data."""
        self._model.save(path)
        warn(filter(None, [self._model.note_on_saving]))

    def _rows(self, new: Any, keywords: dict[str, Any]) -> NDArray[Any]:
        request = _keywords.request_of(_native.Command.read_new, keywords)
        if isinstance(new, Data):
            columns = _frames.columns_of(new._data.columns)
            new = _frames.decode(new.features, columns) if columns else new.features
        new = _frames.as_pandas(new)
        if isinstance(new, str | os.PathLike):
            rows = self._model.read_new(request, new)
        elif _frames.has_columns(new) or request.has("missing") or self._model.skips_columns:
            text = _frames.categories_among(self._model.columns)
            rows = self._model.read_frame(request, _frames.frame_of(new, "the table", text))
        else:
            return _frames.matrix_of(new)
        warn(rows.warnings)
        return np.asarray(rows.features)

    def _labelled(self, predictions: Matrix) -> NDArray[Any]:
        if not len(self.classes):
            return predictions
        classes = np.array([*self.classes, None], dtype=object) if np.isnan(predictions).any() else self.classes
        return np.asarray(classes[np.nan_to_num(predictions, nan=-1).astype(int)])

    def __repr__(self) -> str:
        return f"<foldspan.FittedModel {self._model.name!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        with tempfile.TemporaryDirectory() as folder:
            self._model.save(path := Path(folder, "model.json"))
            return unpickled, (path.read_bytes(), self.classes)


def unpickled(saved: bytes, classes: NDArray[Any]) -> FittedModel:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.json")).write_bytes(saved)
        return FittedModel(load(path)._model, classes)


def fit(X: Any, y: Any = None, model: Any = None, **keywords: Any) -> FittedModel:
    """Fits one model to all rows, with prediction intervals or sets, and a guard against rows unlike these.

    X, y and the model are as for evaluate(), and the keywords are the flags of `foldspan fit`.
    """
    groups, time = keywords.pop("groups", None), keywords.pop("time", None)
    calibration = _keywords.take_objects(keywords, "calibration").get("calibration")
    request = _keywords.request_of(_native.Command.fit, keywords)
    if model is None:
        raise Error("fit needs a model, such as model='snv | pls'.")
    data = data_of(request, X, y, groups, time)
    chosen = model_of(model, data, _native.Registry.of(request))
    if calibration is not None:
        data._data.calibration = companion(request, data, calibration, "calibration")
    fitted = wait_for(lambda control: _native.fit(request, data._data, chosen, control))
    warn(fitted.warnings)
    warn(filter(None, [fitted.note_on_saving] if request.has("save") else []))
    return FittedModel(fitted, data._classes)


def load(path: PathLike, plugin: PathLike | Iterable[PathLike] = ()) -> FittedModel:
    """Reads a model that save() or the command line wrote."""
    registry = _native.Registry.of(_keywords.request_of(_native.Command.fit, {"plugin": plugin}))
    model = _native.FittedModel.load(path, registry)
    return FittedModel(model, labels_like(model.classes))
