"""Cross-validation and the bootstrap with honest intervals, for built-in models and scikit-learn's.

`foldspan.estimators` offers specs and plans to scikit-learn in turn.
"""

from . import _runtime  # noqa: F401
from ._data import Data, read
from ._fitted import FittedModel, fit, load
from ._messages import Error, FoldspanWarning
from ._native import version as __version__
from ._result import Result
from ._study import compare, evaluate, merge, score
from ._tune import Tune

__all__ = [
    "Data",
    "Error",
    "FittedModel",
    "FoldspanWarning",
    "Result",
    "Tune",
    "__version__",
    "compare",
    "evaluate",
    "fit",
    "load",
    "merge",
    "read",
    "score",
]
