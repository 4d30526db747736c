"""What a study found."""

import html
import json
from typing import Any, Self

from . import _keywords, _native
from ._frames import frame_from
from ._keywords import Names, PathLike


class Result:
    """Printing it gives the command line's report, and a notebook shows the whole page.

    `show` names the metrics to put first, or "all".
    """

    def __init__(self, result: _native.Result) -> None:
        self._result = result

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

    def to_html(self, path: PathLike | None = None, show: Names = ()) -> str:
        return written(_native.with_keywords(self._result.html(_keywords.texts(show))), path)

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
        """A row for each model: its main scores with their intervals, or after compare() its rank."""
        return self.table(self.table_names[0])

    def __repr__(self) -> str:
        return self.report()

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles away from the notebook's.
        page = html.escape(self.to_html())
        return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 80vh; border: 0"></iframe>'

    def __reduce__(self) -> tuple[Any, ...]:
        return parsed, (self._result.json(),)


def parsed(text: str) -> Result:
    return Result(_native.Result.parse(text))


def written(text: str, path: PathLike | None) -> str:
    if path is not None:
        _native.write_file(path, text)
    return text
