"""One fit in this process, among others on other threads.

Warnings, the threads of BLAS and NumPy's global generator belong to the whole process. Fits share the first two, and
one that draws from the third runs alone.
"""

import functools
import os
import random
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController


@dataclass
class Answer:
    value: Any = None
    failure: str = ""
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0  # Beyond the calling thread's own CPU time, which the engine counts.
    has_drawn: bool = False


@functools.lru_cache(1)
def thread_pools(_modules: int) -> Any:
    """Finding them takes long, so that is done again only after an import."""
    return ThreadpoolController()


def generator_state() -> Any:
    state: Any = np.random.get_state()
    return state[1].tobytes(), *state[2:]


class Turns:
    def __init__(self) -> None:
        self.door = threading.Lock()
        self.changed = threading.Condition()
        self.inside = 0
        self.settings = ExitStack()
        self.heard = threading.local()

    def change_settings(self) -> None:
        self.settings.enter_context(warnings.catch_warnings())
        warnings.simplefilter("always")
        show = warnings.showwarning

        def hear(message: Warning | str, category: type[Warning], *rest: Any) -> None:
            if (texts := getattr(self.heard, "texts", None)) is None:
                show(message, category, *rest)
            else:
                texts.append(f"{category.__name__}: {str(message).strip()}".partition("\n")[0])

        warnings.showwarning = hear  # type: ignore[assignment]
        self.settings.enter_context(thread_pools(len(sys.modules)).select(user_api="blas").limit(limits=1))

    @contextmanager
    def turn(self, alone: bool) -> Iterator[None]:
        with ExitStack() as door:
            door.enter_context(self.door)
            with self.changed:
                self.changed.wait_for(lambda: not (alone and self.inside))
                if not self.inside:
                    self.change_settings()
                self.inside += 1
            if not alone:
                door.close()
            try:
                yield
            finally:
                with self.changed:
                    self.inside -= 1
                    if not self.inside:
                        self.settings.close()
                    self.changed.notify_all()

    def attempt(self, work: Callable[[], Any], seed: int, alone: bool) -> Answer:
        """Unless `alone`, an answer that has drawn is not repeatable."""
        answer = Answer()
        with self.turn(alone), ExitStack() as undo:
            undo.enter_context(thread_pools(len(sys.modules)).select(user_api="openmp").limit(limits=1))
            if alone:
                undo.callback(np.random.set_state, np.random.get_state())
                undo.callback(random.setstate, random.getstate())
                np.random.seed(seed)
                random.seed(seed)
            before, start = generator_state(), time.perf_counter() - time.thread_time()
            self.heard.texts = answer.warnings
            undo.callback(delattr, self.heard, "texts")
            try:
                answer.value = work()
            except Exception as error:
                answer.failure = f"{type(error).__name__}: {' '.join(str(error).split())}"
            answer.seconds = max(time.perf_counter() - time.thread_time() - start, 0)
            answer.has_drawn = generator_state() != before
        return answer


turns = Turns()
os.register_at_fork(after_in_child=turns.__init__)  # type: ignore[misc]
