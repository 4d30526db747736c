"""evaluate(), score() and compare()."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Unpack

from . import _frames, _keywords, _native
from ._data import Data, data_of
from ._files import as_csv, check_place, replacing
from ._messages import Error, warn
from ._models import models_of
from ._plans import plan_of
from ._result import Result
from ._waiting import wait_for


def reported(result: _native.Result) -> Result:
    warn(result.warnings + result.run_warnings)
    return Result(result)


def with_scorers(keywords: dict[str, Any], data: Data) -> dict[str, Any]:
    main = keywords.get("metric", "")
    if "metrics" not in keywords and isinstance(main, str):
        return keywords
    from . import _scorers

    if not isinstance(keywords.get("metrics", {}), Mapping):
        raise Error("metrics takes a dict from names to scorers. Every built-in metric is computed anyway.")
    scorers = dict(keywords.get("metrics", {}))
    if not isinstance(main, str):
        scorers[_scorers.name_of(main)] = main
        main = _scorers.name_of(main)
    metrics = [_scorers.metric_of(name, scorer, data._classes) for name, scorer in scorers.items()]
    return keywords | {"metric": main, "metrics": metrics}


def evaluate(X: Any, y: Any = None, models: Any = None, **keywords: Unpack[_keywords.Evaluate]) -> Result:
    """Fits and scores every model on every split, by default 10 folds repeated 10 times.

    X is an array or a data frame, or with no y what read() returns. A model is a spec such as "snv | plsda", or a
    scikit-learn estimator; `models` is one, a list, or a dict that names them. The keywords are the flags of
    `foldspan run`. Ctrl-C stops the work, and leaves what is finished in the `checkpoint`.
    """
    options = _keywords.checked(keywords, _keywords.Evaluate)
    data = data_of(X, y, options)
    options = with_scorers(options, data)
    plan, contestants = plan_of(data, options), models_of(models, data, options)
    intervals = {"level": options.get("prediction_interval", options.get("level")), "method": options.get("method")}
    if "prediction_interval" in options:
        contestants = [_native.with_intervals(model, intervals) for model in contestants]
    elif "method" in options and "save" not in options:
        raise Error("method needs prediction_interval or save. For the intervals of scores, use interval.")
    for model in contestants if "save" in options else []:
        model.check_savable()
        if "prediction_interval" not in options:
            _native.with_intervals(model, intervals)  # Refuses a wrong method before the work.
        check_place(options["save"])
    with ExitStack() as stack:
        if "predictions" in options:
            options["predictions"] = stack.enter_context(replacing(options["predictions"]))
        result = wait_for(
            lambda control: _native.evaluate(data._dataset, contestants, plan, options, control),
            options.get("progress"),
        )
        if "save" in options:
            own = intervals | {name: options.get(name) for name in ("seed", "threads", "memory", "cpu_level")}
            try:
                leader = wait_for(lambda control: _native.fit(data._dataset, contestants, result, own, control))
                leader.save(options["save"])
                warn(leader.warnings)
            except Error as error:
                # The result may have taken days.
                warn([f"No model was saved: {error}"])
    return reported(result)


def score(predictions: Any, **keywords: Unpack[_keywords.Score]) -> Result:
    """Metrics, intervals and tests for the held-out predictions of any tool, as `foldspan score` gives them.

    `predictions` is a data frame, a dict of columns, a file or a list of files. It needs the columns truth and
    prediction, and may have model, repeat, fold, row, group, and prob_ or score_ with each class's name.
    """
    options = _keywords.naming_columns(keywords, _keywords.Score)
    if isinstance(predictions, str | os.PathLike | list):
        return reported(_native.score(_keywords.texts(predictions), options))
    import pandas as pd

    with as_csv(pd.DataFrame(_frames.as_pandas(predictions)), "predictions", index=False) as path:
        return reported(_native.score([path], {"delimiter": ",", "decimal": ".", "header": True} | options))


def compare(scores: Any, **keywords: Unpack[_keywords.Compare]) -> Result:
    """Ranks models across independent data sets, as `foldspan compare` does.

    `scores` is a list of results or their files; or a data frame or a file, with a row for each data set and a column
    for each model.
    """
    options = _keywords.checked(keywords, _keywords.Compare)
    if isinstance(scores, str | os.PathLike):
        return reported(_native.compare([], scores, options))
    if isinstance(scores, list | tuple) and scores:
        results = [(one if isinstance(one, Result) else Result.load(one))._result for one in scores]
        return reported(_native.compare(results, Path(), options))
    if not _frames.is_frame(scores):
        raise Error("compare takes a list of results, or a data frame with a row for each data set.")
    with as_csv(scores, "scores", index=True) as path:
        return reported(_native.compare([], path, options))
