"""Where estimators are fitted: in loky's worker processes, since they would otherwise take turns at the GIL."""

import contextlib
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, wait
from functools import partial
from typing import Any

import joblib
from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.process_executor import ShutdownExecutorError

from . import _native
from ._inputs import Inputs
from ._turns import Answer, turns

IDLE_SECONDS = 300
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1")

# It takes the inputs and a seed.
Work = Callable[[Inputs, int], Any]

# In a worker: the inputs of the run under way, by the run's name and the path of its file.
loaded: dict[tuple[str, str], Inputs] = {}


def start_worker(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
            if not all(os.path.exists(path) for _, path in list(loaded)):
                loaded.clear()
        os._exit(1)

    # Ctrl-C reaches the workers too, and must not pass for a fit that failed.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def serve(source: tuple[str, str], work: Work, seed: int) -> Answer:
    if (inputs := loaded.get(source)) is None:
        loaded.clear()
        inputs = loaded[source] = joblib.load(source[1], mmap_mode="r")
    start = time.perf_counter()
    answer = turns.attempt(partial(work, inputs, seed), seed, alone=True)
    answer.seconds = time.perf_counter() - start
    return answer


class Pool:
    """It outlives its run, because workers take a second to start."""

    def __init__(self, size: int) -> None:
        self.size, self.started, self.surroundings = size, time.time(), surroundings()
        self.executor = ProcessPoolExecutor(
            size, timeout=IDLE_SECONDS, initializer=start_worker, initargs=(os.getpid(),), env=ONE_THREAD
        )

    def is_current(self) -> bool:
        """Whether new workers would run the same code."""
        for module in list(sys.modules.values()):
            with contextlib.suppress(OSError, TypeError, KeyError):
                if os.stat(vars(module)["__file__"]).st_ctime > self.started:
                    return False
        return bool(self.surroundings == surroundings())

    def close(self) -> None:
        self.executor.shutdown(kill_workers=True)


def surroundings() -> Any:
    return list(sys.path), os.getcwd()


idle: list[Pool] = []
os.register_at_fork(after_in_child=idle.clear)


class InProcess:
    """For a process that is a worker already."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.drawing: set[str] = set()

    def call(self, identity: str, work: Work, seed: int, stop: _native.StopToken | None) -> Answer:
        attempt = partial(turns.attempt, partial(work, self.inputs, seed), seed)
        if identity not in self.drawing and not (answer := attempt(alone=False)).has_drawn:
            return answer
        if (answer := attempt(alone=True)).has_drawn:
            self.drawing.add(identity)
        return answer

    def close(self) -> None:
        pass


class InWorkers:
    """Safe from many threads. Nothing starts before the first fit."""

    def __init__(self, inputs: Inputs, size: int) -> None:
        self.inputs, self.size = inputs, size
        self.lock = threading.Lock()
        self.pool: Pool | None = None
        # It has no name, so no kill can leave it behind.
        self.file = tempfile.TemporaryFile()
        self.source = uuid.uuid4().hex, f"/proc/{os.getpid()}/fd/{self.file.fileno()}"

    def take_pool(self) -> Pool:
        with self.lock:
            if not self.file.tell():
                joblib.dump(self.inputs, self.file)
                self.file.flush()
                with contextlib.suppress(IndexError):
                    self.pool = idle.pop()
                if self.pool and not (self.pool.size == self.size and self.pool.is_current()):
                    self.pool.close()
                    self.pool = None
            self.pool = self.pool or Pool(self.size)
            return self.pool

    def drop(self, pool: Pool) -> None:
        with self.lock:
            self.pool = None if self.pool is pool else self.pool
        pool.close()

    def wait_on(self, pool: Pool, work: Work, seed: int, stop: _native.StopToken) -> Answer:
        if not stop.stopped:
            future = pool.executor.submit(serve, self.source, work, seed)
            while not stop.stopped:
                if wait([future], timeout=0.05).done:
                    answer: Answer = future.result()
                    return answer
        self.drop(pool)
        raise InterruptedError("stopped")

    def call(self, identity: str, work: Work, seed: int, stop: _native.StopToken) -> Answer:
        pool = self.take_pool()
        try:
            return self.wait_on(pool, work, seed, stop)
        except (BrokenExecutor, ShutdownExecutorError):
            self.drop(pool)
        # A crash ends all fits under way, so each is made again by itself to find the one that caused it.
        with contextlib.closing(Pool(1)) as own:
            try:
                return self.wait_on(own, work, seed, stop)
            except BrokenExecutor as error:
                cause = str(error).partition("\n")[0]
                return Answer(failure=f"the estimator's worker process failed. {cause}")

    def close(self) -> None:
        self.file.close()
        # A child process waits for its own children before it ends.
        if self.pool and (idle or multiprocessing.current_process().name != "MainProcess"):
            self.pool.close()
        elif self.pool:
            idle.append(self.pool)


Runner = InProcess | InWorkers


def runner_for(inputs: Inputs, size: int, in_process: bool) -> Runner:
    """A daemon, such as a worker of multiprocessing.Pool, may start no processes."""
    return InProcess(inputs) if in_process or multiprocessing.current_process().daemon else InWorkers(inputs, size)
