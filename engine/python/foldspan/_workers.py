"""Worker processes for estimators, which would otherwise take turns at the GIL.

Each has an executor of its own, so that a crash or a stop costs only the fit that it was doing.
"""

import contextlib
import signal
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, wait
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from . import _native

IDLE_SECONDS = 300
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1")
idle: list[Any] = []


def take_worker() -> Any:
    with contextlib.suppress(IndexError):
        return idle.pop()
    # Ctrl-C reaches the workers too, and must not pass for a fit that failed.
    deaf = (signal.SIGINT, signal.SIG_IGN)
    return ProcessPoolExecutor(1, timeout=IDLE_SECONDS, initializer=signal.signal, initargs=deaf, env=ONE_THREAD)


def call(stop: _native.StopToken, function: Callable[..., Any], *arguments: Any) -> Any:
    """Safe from many threads."""
    worker = take_worker()
    try:
        future = worker.submit(function, *arguments)
    except BrokenExecutor:
        # It was killed while idle.
        return call(stop, function, *arguments)
    while not wait([future], timeout=0.05).done:
        if stop.stopped:
            worker.shutdown(wait=False, kill_workers=True)
            raise InterruptedError("stopped")
    if isinstance(future.exception(), BrokenExecutor):
        # If Ctrl-C caught it starting up, the stop request is on its way.
        time.sleep(0.2)
        cause = str(future.exception()).partition("\n")[0]
        raise ChildProcessError(f"the estimator's worker process failed. {cause}")
    idle.append(worker)
    return future.result()
