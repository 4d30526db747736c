"""evaluate(), merge(), score() and compare()."""

import json
import math
import os
import tempfile
import time as clock
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np

from . import _cluster, _frames, _models, _native
from ._data import OF_UNLIKE_TARGETS, Data, companion, data_of, with_roles
from ._fitted import FittedModel, final_fit
from ._job import Job, metrics_of
from ._keywords import PathLike, request_of, take_objects, texts
from ._messages import Error, warn
from ._plans import give_splits
from ._result import Result
from ._vectors import labels_like
from ._waiting import wait_for


def reported(result: _native.Result, *of_run: Any) -> Result:
    warn(result.warnings + result.run_warnings)
    return Result(result, *of_run)


def take_scorers(keywords: dict[str, Any]) -> dict[str, Any]:
    """By name. A scorer that is the main metric leaves its name in the keywords."""
    scorers = keywords.pop("metrics", None) or {}
    if isinstance(scorers, list | tuple) and all(isinstance(name, str) for name in scorers):
        scorers = {name: name for name in scorers if not _native.is_metric(name)}
    if not isinstance(scorers, Mapping):
        raise Error("metrics takes a dict from names to scorers. Every built-in metric is computed anyway.")
    scorers, main = dict(scorers), keywords.get("metric")
    if isinstance(main, str) and main not in scorers and not _native.is_metric(main):
        with suppress(ImportError):
            from sklearn.metrics import get_scorer_names

            scorers |= {main: main} if main in get_scorer_names() else {}
    if not scorers and isinstance(main, str | None):
        return {}
    from ._scorers import name_of, scorer_of

    if not isinstance(main, str | None):
        keywords["metric"] = name = next((name for name, one in scorers.items() if one is main), None) or name_of(main)
        scorers[name] = main
    return {name: scorer_of(name, scorer) for name, scorer in scorers.items()}


def take_flag(keywords: dict[str, Any], name: str) -> bool:
    """For a keyword that takes True in place of a path."""
    return bool(take_objects(keywords, name).get(name))


def prepare(X: Any, y: Any, given: Any, keywords: dict[str, Any]) -> tuple[Job, Data]:
    groups, time = keywords.pop("groups", None), keywords.pop("time", None)
    roles, by = {name: keywords.pop(name, None) for name in ("weights", "hold_out_by")}, keywords.pop("by", None)
    scorers, objects = take_scorers(keywords), take_objects(keywords, "splits", "test")
    keeps_predictions, models = take_flag(keywords, "predictions"), _models.listed(given)
    if roles["hold_out_by"] is not None and _frames.is_frame(table := _frames.as_pandas(X)):
        own = [label for label, cells in table.items() if np.array_equal(cells, roles["hold_out_by"])]
        keywords["ignore"] = texts(own) + texts(() if keywords.get("ignore") is None else keywords["ignore"]) or None
    request = request_of(_native.Command.run, keywords)
    data = data_of(request, X, y, groups, time, _models.readers_of(models, request))
    data._data.rows = with_roles(data._data.rows, X, roles)
    if scorers and not data._are_alike:
        raise Error(OF_UNLIKE_TARGETS.format("a scorer"))
    splits = [] if objects.get("splits") is None else give_splits(objects["splits"], data)
    if (test := objects.get("test")) is not None:
        data._data.test = companion(request, data, test, "test")
    elif request.has("test"):
        data._data.read_test(request)
    tested = "rows" if data._data.test is None else "test"
    setattr(data._data, tested, with_roles(getattr(data._data, tested), X if tested == "rows" else None, {"by": by}))
    data = data._with_classes_of_run(test[1] if isinstance(test, tuple) else ())
    built = _models.models_of(models, data, request, test[0] if isinstance(test, tuple) else None, splits)
    return Job(keywords, built, scorers, data._classes, keeps_predictions), data


def compute(job: Job, data: Data, control: _native.Control) -> _native.Result:
    with job.evaluation(data._data, control) as (request, evaluation):
        return _native.evaluate(request, data._data, evaluation, control)


def compute_on(executor: Any, job: Job, data: Data, control: _native.Control) -> _native.Result:
    """The journals that come back are a checkpoint, from which a run here takes all its work."""
    start = clock.perf_counter()
    with tempfile.TemporaryDirectory(prefix="foldspan-") as scratch:
        folder = job.keywords.get("checkpoint") or scratch
        job = replace(job, keywords={**job.keywords, "checkpoint": folder})
        with job.evaluation(data._data, control) as (request, evaluation):
            _native.check_outputs(request, data._data)
            splits = _cluster.compute_on(executor, job, request, evaluation, Path(folder), control.report)
        seconds = clock.perf_counter() - start
        result = compute(job, replace(data, _data=data._data.accepting(["changed"])), control)
    result.count_as_computed(splits, seconds)
    return result


def compute_shard(job: Job, data: Data, control: _native.Control) -> list[str]:
    with job.evaluation(data._data, control) as (request, evaluation):
        return _native.evaluate_shard(request, evaluation, math.inf, control) or []


def forecast(job: Job, data: Data, control: _native.Control) -> dict[str, Any]:
    with job.evaluation(data._data, control) as (request, evaluation):
        content: dict[str, Any] = json.loads(_native.with_keywords(evaluation.forecast(request)))
    return content


def fit_leader(job: Job, data: Data, result: _native.Result, **keywords: Any) -> FittedModel:
    """As the command line saves it, unless the keywords of fit() say otherwise."""
    shared = ("seed", "threads", "memory", "cpu_level", "plugin", "inner_folds", "rule", "method", "guard_level")
    inherited = {name: job.keywords[name] for name in shared if name in job.keywords}
    inherited["level"] = job.keywords.get("prediction_interval") or job.keywords.get("level")
    return final_fit(job.models, data, inherited | keywords, result, metrics_of(job.scorers, job.classes))


@overload
def evaluate(
    X: Any, y: Any = None, models: Any = None, *, dry_run: Literal[True], **keywords: Any
) -> dict[str, Any]: ...
@overload
def evaluate(X: Any, y: Any = None, models: Any = None, *, shard: tuple[int, int] | str, **keywords: Any) -> None: ...
@overload
def evaluate(X: Any, y: Any = None, models: Any = None, **keywords: Any) -> Result: ...
def evaluate(X: Any, y: Any = None, models: Any = None, **keywords: Any) -> Any:
    """Fits and scores every model on every split, by default 10 folds repeated 10 times.

    X is an array or a data frame, anything else that the estimators take, or with no y what read() returns. y may have
    a column for each of several targets. A model is a spec such as "snv | plsda", a scikit-learn estimator or a Tune;
    `models` is one, a list, or a dict of them.
    The keywords are the flags of `foldspan run`, and `executor`, which computes the run in shards. Ctrl-C stops the
    work, and leaves what is finished in the `checkpoint`. A `shard` returns nothing, and a `dry_run` a dict.
    """
    progress, executor = keywords.pop("progress", None), keywords.pop("executor", None)
    job, data = prepare(X, y, models, keywords)
    if keywords.get("dry_run"):
        return wait_for(partial(forecast, job, data))
    if keywords.get("shard") is not None:
        if executor is not None:
            raise Error("an executor divides the run by itself, so it cannot go with shard. Choose one.")
        return warn(wait_for(partial(compute_shard, job, data), progress))
    control = _native.Control()
    work = compute if executor is None else partial(compute_on, executor)
    native = wait_for(partial(work, job, data), progress, control)
    fit = partial(fit_leader, job, data, native)
    result = reported(native, predictions_of(keywords, control), data._labels(), fit)
    if keywords.get("save"):
        try:
            result.fit_leader(save=keywords["save"])
        except (Error, OSError) as error:
            # The result may have taken days.
            warn([f"No model was saved: {error}"])
    return result


def predictions_of(keywords: Mapping[str, Any], control: _native.Control) -> str | Path:
    return Path(keywords["predictions"]).absolute() if keywords.get("predictions") else control.predictions or ""


def classes_for_scorers(result: _native.Result) -> list[str]:
    """Of several targets, only their whole results tell the classes."""
    content = json.loads(result.json())
    if result.classes or content["data"]["task"] == "regression":
        return result.classes
    if not (each := [own["data"]["classes"] for own in content.get("results", ())]):
        raise Error("a merge cannot tell a scorer the classes of over 20 targets. Call evaluate() with the checkpoint.")
    if any(own != each[0] for own in each):
        raise Error(OF_UNLIKE_TARGETS.format("a scorer"))
    return list(each[0])


def merge(checkpoints: PathLike | Iterable[PathLike], **keywords: Any) -> Result:
    """Joins the checkpoints of shards into the result of the whole run, as `foldspan merge` does.

    If the shards had scorers, give the same `metric` and `metrics`.
    """
    scorers, control = take_scorers(keywords), _native.Control()
    keywords.pop("metric", None)
    control.predictions = "" if take_flag(keywords, "predictions") else None
    request = request_of(_native.Command.merge, keywords)
    request.set("file", texts(checkpoints))
    # Scorers need the classes, which only the journals can tell.
    plain = request_of(_native.Command.merge, {"threads": keywords.get("threads")})
    plain.set("file", texts(checkpoints))
    names = classes_for_scorers(wait_for(partial(_native.merge, plain, []))) if scorers else []
    native = wait_for(partial(_native.merge, request, metrics_of(scorers, labels_like(names))), False, control)
    labels = dict(zip(native.classes, labels_like(native.classes), strict=True))
    return reported(native, predictions_of(keywords, control), labels)


def score(predictions: Any, **keywords: Any) -> Result:
    """Metrics, intervals and tests for the held-out predictions of any tool, as `foldspan score` gives them.

    `predictions` is a data frame, a dict of columns, a file or a list of files. It needs the columns truth and
    prediction, and may have model, repeat, fold, row, group, and prob_ or score_ with each class's name.
    """
    request = request_of(_native.Command.score, keywords)
    if isinstance(predictions, str | os.PathLike | list):
        request.set("file", texts(predictions))
        return reported(_native.score(request, None))
    import pandas as pd

    table = pd.DataFrame(_frames.as_pandas(predictions)).infer_objects()
    return reported(_native.score(request, _frames.frame_of(table, "predictions", number_kinds="iuf")))


def compare(scores: Any, **keywords: Any) -> Result:
    """Ranks models across independent data sets, as `foldspan compare` does.

    `scores` is a list of results or their files; or a data frame or a file, with a row for each data set and a column
    for each model.
    """
    request = request_of(_native.Command.compare, keywords)
    if isinstance(scores, str | os.PathLike):
        request.set("file", texts(scores))
        return reported(_native.compare(request, None))
    if isinstance(scores, list | tuple) and scores:
        results = [(one if isinstance(one, Result) else Result.load(one))._result for one in scores]
        return reported(_native.compare_results(request, results))
    if not _frames.is_frame(scores):
        raise Error("compare takes a list of results, or a data frame with a row for each data set.")
    table = scores.infer_objects().rename_axis("data set").reset_index()
    return reported(_native.compare(request, _frames.frame_of(table, "scores", ["data set"])))
