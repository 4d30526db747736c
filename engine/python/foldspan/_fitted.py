"""Models that have been fitted to all rows."""

import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from . import _frames, _keywords, _models, _native
from ._data import Data, companion, data_of, labelled, with_roles
from ._frames import Matrix, frame_from
from ._keywords import PathLike
from ._messages import Error, warn
from ._vectors import check_index, labels_like, vector_of
from ._waiting import wait_for

CELLS_AT_ONCE = 10_000
FLAGS = np.array(["", "unlike-training", "missing-values"])


def predicted_parts(model: _native.FittedModel, rows: NDArray[Any], groups: list[str] | None) -> dict[str, Any]:
    """A few rows are not worth the thread that lets Ctrl-C be heard."""
    work = partial(model.predict, rows, groups)
    return wait_for(work) if rows.size > CELLS_AT_ONCE else work(_native.Control())


def parts_without_guard(fit: Any, new: Any) -> dict[str, Any]:
    table = fit.contestant.form.of_table(new, "the table")
    prediction = fit.predicted(table)
    unknown = np.full(len(prediction), np.nan)
    return {
        "prediction": prediction,
        "scores": fit.outputs(table, None) if fit.places else None,
        "has_probabilities": fit.contestant.has_probabilities,
        "sets": [[]] * len(prediction),
        "flags": np.zeros(len(prediction), int),
        **dict.fromkeys(["low", "high", "distances"], unknown),
    }


class FittedModel:
    """What fit() and load() return.

    New rows are a data frame or a file, whose columns are found by name or by their place on the axis; or an array
    with the training data's columns in their order. The keywords describe a file. A model of several targets gives a
    column of predictions for each.
    """

    def __init__(
        self,
        model: _native.FittedModel,
        classes: NDArray[Any],
        fits: Mapping[float, Any] | None = None,
        is_all_coded: bool = True,
        of_each: Sequence[NDArray[Any]] = (),
    ) -> None:
        self._model = model
        # The model of each of several targets, by name.
        self.targets = {
            own.target: FittedModel(own, of_each[place] if of_each else classes_of(own))
            for place, own in enumerate(model.targets)
        }
        self.classes = classes  # Empty for regression, and for several targets.
        self._fits = fits or {}  # Of an estimator: that on the most rows predicts, and any others give the intervals.
        self._is_all_coded = is_all_coded  # If not, new rows go to the estimator as they are.

    @property
    def estimator(self) -> Any:
        """The fitted scikit-learn estimator that makes the predictions; None for a built-in model."""
        return self._main_fit().estimator if self._fits else None

    @property
    def choices(self) -> dict[str, str]:
        """What tuning picked."""
        self._require_one_target("choices")
        return dict(self._model.choices)

    def predict(self, new: Any, **keywords: Any) -> NDArray[Any]:
        """A class or a value for each row. A row without any value gets None or NaN. Flagged rows draw a warning."""
        parts = self._parts(new, None, keywords)
        each = [labelled(own["prediction"], model.classes) for model, own in self._each(parts)]
        return np.column_stack(each) if self.targets else each[0]

    def predict_proba(self, new: Any, **keywords: Any) -> Matrix:
        """A column for each of `classes`."""
        self._require_one_target("predict_proba")
        parts = self._parts(new, None, keywords)
        if not parts["has_probabilities"]:
            raise Error(
                f"{self._model.name} gives no probabilities. Use predict_table(), or fit a classifier that gives them, "
                "such as 'plsda(probability=true)'."
            )
        return np.reshape(parts["scores"], (-1, len(self.classes)))

    def predict_table(self, new: Any, groups: Any = None, **keywords: Any) -> Any:
        """A data frame with each prediction, its interval or its scores and set, its flag and its distance.

        With `groups`, it has one row for each group of replicates.
        """
        import pandas as pd

        check_index(new, groups, "groups")
        names = None if groups is None else [_frames.text_of(group) for group in vector_of(groups, "groups")]
        parts = self._parts(new, names, keywords)
        table: dict[str, Any] = {}
        for model, own in self._each(parts):
            table |= model._columns(own, f"_{model._model.target}" if self.targets else "")
        index = new.index if hasattr(new, "iloc") else None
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
        if self._fits:
            raise Error("an estimator cannot be saved as JSON, since that holds only data. Pickle this model instead.")
        self._model.save(path)
        warn(filter(None, [self._model.note_on_saving]))

    def _main_fit(self) -> Any:
        return max(self._fits.values(), key=lambda fit: len(fit.rows))

    def _parts(self, new: Any, groups: list[str] | None, keywords: dict[str, Any]) -> dict[str, Any]:
        if not self._is_all_coded:
            if groups is not None or keywords:
                raise Error("this estimator gets new rows as they are, so they take no groups and no keywords.")
            return parts_without_guard(self._main_fit(), new)
        rows = self._rows(new, keywords)
        parts = predicted_parts(self._model, rows, groups)
        warn(parts["warnings"])
        if self._fits and len(self.classes) and groups is None and (has_values := ~np.isnan(parts["prediction"])).any():
            # An estimator may have a threshold of its own.
            fit, parts["prediction"] = self._main_fit(), parts["prediction"].copy()
            table = fit.contestant.form.of_features(rows[has_values].astype(float))
            parts["prediction"][has_values] = fit.predicted(table)
        return parts

    def _rows(self, new: Any, keywords: dict[str, Any]) -> NDArray[Any]:
        request = _keywords.request_of(_native.Command.read_new, keywords)
        if isinstance(new, Data):
            columns = _frames.columns_of(new._data.columns)
            new = _frames.decode(new.features, columns) if columns else new.features
        new = _frames.in_order_of(_frames.as_pandas(new), self._model.columns)
        if isinstance(new, str | os.PathLike):
            rows = self._model.read_new(request, new)
        elif _frames.has_columns(new) or request.has("missing") or self._model.skips_columns:
            text = _frames.categories_among(self._model.columns)
            rows = self._model.read_frame(request, _frames.frame_of(new, "the table", text))
        else:
            return _frames.matrix_of(new)
        warn(rows.warnings)
        return np.asarray(rows.features)

    def _each(self, parts: dict[str, Any]) -> Iterable[tuple["FittedModel", dict[str, Any]]]:
        return zip(self.targets.values() or [self], parts.get("targets") or [parts], strict=True)

    def _columns(self, parts: dict[str, Any], suffix: str) -> dict[str, Any]:
        table = {f"prediction{suffix}": labelled(parts["prediction"], self.classes)}
        if not len(self.classes):
            return table | {f"{end}{suffix}": parts[end] for end in ("low", "high")}
        kind = "prob" if parts["has_probabilities"] else "score"
        scores = parts["scores"].reshape(-1, len(self.classes))
        table |= {f"{kind}{suffix}_{name}": scores[:, place] for place, name in enumerate(self._model.classes)}
        return {**table, f"set{suffix}": [self.classes[places].tolist() for places in parts["sets"]]}

    def _require_one_target(self, method: str) -> None:
        if self.targets:
            raise Error(
                f"{method} is for one target. Ask one of targets, such as targets[{next(iter(self.targets))!r}]."
            )

    def __repr__(self) -> str:
        return f"<foldspan.FittedModel {self._model.name!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        with tempfile.TemporaryDirectory() as folder:
            self._model.save(path := Path(folder, "model.json"))
            if not self._fits:
                of_each = [own.classes for own in self.targets.values()]
                return unpickled, (path.read_bytes(), self.classes, None, True, of_each)
            from joblib import wrap_non_picklable_objects

            fits = wrap_non_picklable_objects(self._fits, keep_wrapper=False)
            return unpickled, (path.read_bytes(), self.classes, fits, self._is_all_coded)


def classes_of(model: _native.FittedModel) -> NDArray[Any]:
    return np.array(model.classes) if model.has_text_labels else labels_like(model.classes)


def unpickled(
    saved: bytes, classes: NDArray[Any], fits: Any = None, is_all_coded: bool = True, of_each: Any = ()
) -> FittedModel:
    registry = _native.Registry.of(_native.Request(_native.Command.fit))
    registry.add_fits(fits)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.json")).write_bytes(saved)
        return FittedModel(_native.FittedModel.load(path, registry), classes, fits, is_all_coded, of_each)


def final_fit(
    models: _models.Models,
    data: Data,
    keywords: dict[str, Any],
    result: _native.Result | None = None,
    metrics: Sequence[_native.Metric] = (),
) -> FittedModel:
    """Of the one model, or of the leader of `result`."""
    calibration = _keywords.take_objects(keywords, "calibration").get("calibration")
    request, fits = _keywords.request_of(_native.Command.fit, keywords), WeakValueDictionary[float, Any]()
    data = replace(data, _data=data._data.accepting([]))
    if calibration is not None:
        data._data.calibration = companion(request, data, calibration, "calibration")
    if data._data.target_count and models.inputs is not None:
        raise Error("an estimator gets its final fit for one target at a time. Call fit() with each column of y.")
    # A test set may have brought further classes.
    classes = (
        data._classes[:0] if data._of_each else data._classes[np.isin(data._data.classes, data._data.rows.classes)]
    )
    with models.for_final_fit(classes).built(request, fits) as built:
        known = {one.name: one for one in built}
        names = [built[0].name] if result is None else result.leaders
        chosen = [known.get(name) or _native.Registry.of(request).parse(name) for name in names]
        model = chosen[0]
        if model.takes_row_numbers and not (request.has("method") or request.has("folds") or calibration):
            request.set("method", ["none"])
        elif model.takes_row_numbers and keywords.get("method") != "none":
            raise Error("prediction intervals need an X of numbers and small categories. Leave out their keywords.")
        native = wait_for(lambda control: _native.fit(request, data._data, chosen, result, list(metrics), control))
    if data._given is not None and all(own.dtype.kind in "OU" for own in data._of_each or [data._classes]):
        native = native.with_text_labels()
    warn(native.warnings)
    labels = data._labels()
    of_each = [np.array([labels.get(name, name) for name in own.classes]) for own in native.targets]
    fitted = FittedModel(native, classes, dict(fits), not model.takes_row_numbers, of_each)
    if keywords.get("save"):
        try:
            fitted.save(keywords["save"])
        except OSError as error:
            warn([f"No model was saved: {error}"])
    return fitted


def fit(X: Any, y: Any = None, model: Any = None, **keywords: Any) -> FittedModel:
    """Fits one model to all rows, with prediction intervals or sets, and a guard against rows unlike these.

    X, y and the model are as for evaluate(), and the keywords are the flags of `foldspan fit`.
    """
    groups, time, weights = (keywords.pop(name, None) for name in ("groups", "time", "weights"))
    objects = _keywords.take_objects(keywords, "calibration")
    request = _keywords.request_of(_native.Command.fit, keywords)
    if model is None:
        raise Error("fit needs a model, such as model='snv | pls'.")
    models = _models.listed([model])
    data = data_of(request, X, y, groups, time, _models.readers_of(models, request))
    data._data.rows = with_roles(data._data.rows, X, {"weights": weights})
    return final_fit(_models.models_of(models, data, request), data, keywords | objects)


def load(path: PathLike, plugin: PathLike | Iterable[PathLike] = ()) -> FittedModel:
    """Reads a model that save() or the command line wrote."""
    registry = _native.Registry.of(_keywords.request_of(_native.Command.fit, {"plugin": plugin}))
    model = _native.FittedModel.load(path, registry)
    return FittedModel(model, np.array([]) if model.targets else classes_of(model))
