"""What a study found."""

import html
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from . import _keywords, _native
from ._fitted import FittedModel
from ._frames import frame_from
from ._keywords import Names, PathLike
from ._messages import Error


@dataclass(eq=False, repr=False)
class Result:
    """Printing it gives the command line's report, and a notebook shows the whole page.

    `show` names the metrics to put first, or "all". `axis` and `signal` are the titles of a spectrum's two axes.
    """

    _result: _native.Result
    _predictions: str | Path = ""  # The CSV, or its file.
    _labels: Mapping[str, Any] = field(default_factory=dict)  # The caller's for each of the engine's.
    _fit_leader: Callable[..., FittedModel] | None = None

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Reads what to_json() or the command line wrote."""
        return cls(_native.Result.read(path))

    def to_dict(self) -> dict[str, Any]:
        content: dict[str, Any] = json.loads(self.to_json())
        return content

    def to_json(self, path: PathLike | None = None) -> str:
        """The command line's JSON, so its remarks name flags."""
        return written(_native.with_flags(self._result.json()), path)

    def to_html(self, path: PathLike | None = None, show: Names = (), *, axis: str = "", signal: str = "") -> str:
        options = _native.ReportOptions(_keywords.texts(show), axis, signal)
        return written(_native.with_keywords(self._result.html(options)), path)

    def to_figures(self, folder: PathLike, show: Names = (), *, axis: str = "", signal: str = "") -> list[Path]:
        """Writes each figure of the page as an SVG file."""
        return self._result.figures(folder, _native.ReportOptions(_keywords.texts(show), axis, signal))

    def report(self, show: Names = ()) -> str:
        return _native.with_keywords(self._result.text(_keywords.texts(show)))

    def methods(self) -> str:
        """For a paper: what was done and found, with references."""
        return self._result.methods()

    @property
    def warnings(self) -> list[str]:
        return [_native.with_keywords(text) for text in self._result.warnings + self._result.run_warnings]

    @property
    def table_names(self) -> list[str]:
        return self._result.table_names

    def table(self, name: str) -> Any:
        """One of `table_names`, as a pandas data frame."""
        return frame_from(self._result.table(name, []))

    def summary(self) -> Any:
        """A row for each model: its main scores with their intervals, or after compare() its rank.

        With several targets or a scan, a row for each problem and model.
        """
        return self.table(self.table_names[0])

    def predictions(self) -> Any:
        """Every held-out prediction, as a data frame that score() takes. The run needs `predictions=True`."""
        if not self._predictions:
            raise Error("this result holds no predictions. Run it with predictions=True.")
        text = self._predictions.read_text("utf-8") if isinstance(self._predictions, Path) else self._predictions
        of_classes = ["truth", "prediction"] if self._labels else []
        frame = frame_from(text, ["group", "id", *of_classes])
        are_known = all(frame[name].dropna().isin(list(self._labels)).all() for name in of_classes)
        return frame.assign(**{name: frame[name].map(self._labels) for name in of_classes if are_known})

    def fit_leader(self, **keywords: Any) -> FittedModel:
        """The best-scoring model, fitted to all rows. The keywords are those of fit(), such as `method` and `level`."""
        if self._fit_leader is None:
            raise Error(
                "this result was loaded or merged, so it has no data to fit. Call evaluate() with the same checkpoint, "
                "which reuses all its work."
            )
        return self._fit_leader(**keywords)

    def __repr__(self) -> str:
        return self.report()

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles away from the notebook's.
        page = html.escape(self.to_html())
        return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 80vh; border: 0"></iframe>'

    def __reduce__(self) -> tuple[Any, ...]:
        return parsed, (self._result.json(), self._predictions, self._labels)


def parsed(text: str, predictions: str | Path = "", labels: Mapping[str, Any] | None = None) -> Result:
    return Result(_native.Result.parse(text), predictions, labels or {})


def written(text: str, path: PathLike | None) -> str:
    if path is not None:
        _native.refuse_to_replace_data(path)
        _native.write_file(path, text.encode())
    return text
