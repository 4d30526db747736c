"""evaluate(), score() and compare()."""

import os
from collections.abc import Mapping
from typing import Any

from . import _frames, _native
from ._data import companion, data_of
from ._keywords import request_of, take_objects, texts
from ._messages import Error, warn
from ._models import models_of
from ._plans import give_splits
from ._result import Result
from ._waiting import wait_for


def reported(result: _native.Result) -> Result:
    warn(result.warnings + result.run_warnings)
    return Result(result)


def take_scorers(keywords: dict[str, Any]) -> dict[str, Any]:
    """By name. A scorer that is the main metric leaves its name in the keywords."""
    scorers = keywords.pop("metrics", None) or {}
    if not isinstance(scorers, Mapping):
        raise Error("metrics takes a dict from names to scorers. Every built-in metric is computed anyway.")
    if (main := take_objects(keywords, "metric").get("metric")) is None:
        return dict(scorers)
    from ._scorers import name_of

    keywords["metric"] = name_of(main)
    return {**scorers, keywords["metric"]: main}


def evaluate(X: Any, y: Any = None, models: Any = None, **keywords: Any) -> Result:
    """Fits and scores every model on every split, by default 10 folds repeated 10 times.

    X is an array or a data frame, or with no y what read() returns. A model is a spec such as "snv | plsda", or a
    scikit-learn estimator; `models` is one, a list, or a dict that names them. The keywords are the flags of
    `foldspan run`. Ctrl-C stops the work, and leaves what is finished in the `checkpoint`.
    """
    groups, time, progress = (keywords.pop(name, None) for name in ("groups", "time", "progress"))
    scorers, objects = take_scorers(keywords), take_objects(keywords, "splits", "test")
    request = request_of(_native.Command.run, keywords)
    data = data_of(request, X, y, groups, time)
    if objects.get("splits") is not None:
        give_splits(objects["splits"], data)
    if objects.get("test") is not None:
        data._data.test = companion(request, data, objects["test"], "test")
    metrics = []
    if scorers:
        from ._scorers import metric_of

        metrics = [metric_of(name, scorer, data._classes) for name, scorer in scorers.items()]
    contestants = models_of(models, data, request)
    result, of_saving = wait_for(
        lambda control: _native.evaluate(request, data._data, contestants, metrics, control), progress
    )
    warn(of_saving)
    return reported(result)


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
