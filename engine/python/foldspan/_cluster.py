"""A run in shards on an executor. Journals travel as bytes, so no folder is shared."""

import atexit
import pickle
import queue
import tempfile
import threading
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import _native
from ._job import Job
from ._messages import Error

SHARDS_PER_THREAD = 2  # With more, Dask queues them unevenly, and a short run takes a quarter longer.
PAUSE_SECONDS = 10.0
KEPT_SECONDS = 60
# A shard reads and writes no file of the caller's.
OF_THE_CALLER = {"save", "guard_level", "predictions", "test", "test_labels", "splits", "checkpoint", "threads"}
OF_THE_CALLER |= {"scan", "scan_file"}  # The data brings its sets of columns.


@dataclass(frozen=True)
class Parcel:
    """What every worker gets once."""

    version: str
    job: Job
    data: bytes
    journals: Mapping[str, bytes]  # Those of earlier runs that were divided otherwise.


@dataclass(frozen=True)
class Part:
    """A shard, which comes back now and then so that its work is seen and saved, and so that it can be stopped."""

    index: int
    count: int
    seconds: float
    journal: bytes = b""
    done: int = 0  # Fits, over all its journeys.
    is_finished: bool = False

    @property
    def file_name(self) -> str:
        return f"shard-{self.index}-of-{self.count}.journal"


class Stay:
    """A run's parcel in a worker, until no shard has used it for a while."""

    def __init__(self, run: str, parcel: bytes) -> None:
        self.run, self.parcel = run, parcel
        self.lock = threading.Lock()
        self.content: tuple[Parcel, _native.Data] | None = None
        self.timer: threading.Timer | None = None

    def extend(self) -> None:
        with self.lock:
            if self.timer:
                self.timer.cancel()
            stays[self.run], self.timer = self, threading.Timer(KEPT_SECONDS, stays.pop, (self.run, None))
            self.timer.daemon = True
            self.timer.start()

    def open(self) -> tuple[Parcel, _native.Data]:
        with self.lock:
            if self.content is None:
                parcel: Parcel = pickle.loads(self.parcel)
                if parcel.version != _native.version:
                    raise Error(f"a worker has foldspan {_native.version}, not {parcel.version}. Install one on all.")
                self.content, self.parcel = (replace(parcel, data=b""), _native.Data.unpacked(parcel.data)), b""
            return self.content


stays: dict[str, Stay] = {}
atexit.register(stays.clear)


def deliver(run: str, parcel: bytes | None) -> Stay | None:
    stay = stays.get(run) if parcel is None else stays.setdefault(run, Stay(run, parcel))
    if stay:
        stay.extend()
    return stay


def has_parcel(run: str, parcel: bytes | None = None) -> bool:
    return deliver(run, parcel) is not None


def compute_part(run: str, parcel: bytes | None, part: Part) -> Part | None:
    """None asks for the parcel."""
    if (stay := deliver(run, parcel)) is None:
        return None
    content, data = stay.open()
    control = _native.Control()
    with tempfile.TemporaryDirectory(prefix="foldspan-") as folder:
        for name, journal in {**content.journals, part.file_name: part.journal}.items():
            Path(folder, name).write_bytes(journal)
        keywords = {**content.job.keywords, "checkpoint": folder, "shard": (part.index, part.count)}
        with replace(content.job, keywords=keywords).evaluation(data, control, in_process=True) as (request, ready):
            is_finished = _native.evaluate_shard(request, ready, part.seconds, control) is not None
        journal = Path(folder, part.file_name).read_bytes()
    stay.extend()
    # Fits that failed are made again after a pause, and could fill every journey.
    seconds = 2 * part.seconds if control.progress[0] <= part.done else part.seconds
    return Part(part.index, part.count, seconds, journal, control.progress[0], is_finished)


def is_dask(executor: Any) -> bool:
    return hasattr(executor, "nthreads") and hasattr(executor, "run")


def supply(client: Any, run: str, parcel: bytes) -> None:
    """As an input of the tasks, the parcel would draw them all to the first of Dask's workers that holds it."""
    if lacking := [worker for worker, has in client.run(has_parcel, run, on_error="return").items() if has is False]:
        client.run(has_parcel, run, parcel, workers=lacking, on_error="ignore")


def threads_of(executor: Any) -> int:
    """A cluster that grows on demand has none yet, and not every executor tells."""
    if not hasattr(executor, "submit"):
        raise Error(f"executor takes a concurrent.futures.Executor or a Dask client, not {executor!r}.")
    return int(sum(executor.nthreads().values()) if is_dask(executor) else getattr(executor, "_max_workers", 0)) or 16


def parcel_of(job: Job, request: _native.Request, data: bytes, journals: Mapping[str, bytes]) -> bytes:
    keywords = {name: value for name, value in job.keywords.items() if name not in OF_THE_CALLER}
    keywords |= {"cpu_level": request.cpu_level, "threads": job.keywords.get("threads") or 1}
    keywords["method"] = keywords.get("method") if request.has("prediction-interval") else None
    job = replace(job, keywords=keywords, keeps_predictions=job.keeps_predictions or request.has("predictions"))
    parcel = Parcel(_native.version, job, data, journals)
    if job.models.inputs is None and not job.scorers:
        return pickle.dumps(parcel)
    from joblib import wrap_non_picklable_objects

    return pickle.dumps(wrap_non_picklable_objects(parcel, keep_wrapper=False))


def compute_on(
    executor: Any,
    job: Job,
    request: _native.Request,
    evaluation: _native.Evaluation,
    folder: Path,
    report: Callable[[int, int], None],
) -> int:
    """Leaves the journals in `folder`, and returns the number of splits computed. `report` raises to stop."""
    work, threads = evaluation.work(), threads_of(executor)
    if not work.fits:
        return 0
    folder.mkdir(parents=True, exist_ok=True)
    journals = {path.name: path.read_bytes() for path in folder.glob("*.journal")}
    # The journal of a whole run is left to the caller.
    count = max(min(work.tasks, SHARDS_PER_THREAD * threads), 2)
    parts = [Part(index, count, PAUSE_SECONDS) for index in range(count)]
    parts = [replace(part, journal=journals.pop(part.file_name, b"")) for part in parts]
    run, parcel = uuid.uuid4().hex, parcel_of(job, request, evaluation.packed(), journals)
    pending: dict[Any, Part] = {}
    returned: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def send(part: Part, with_parcel: bool) -> None:
        if not is_dask(executor):
            future = executor.submit(compute_part, run, parcel if with_parcel else None, part)
        else:
            if with_parcel:
                supply(executor, run, parcel)
            future = executor.submit(compute_part, run, None, part, pure=False)
        pending[future] = part
        future.add_done_callback(returned.put)

    total = work.reused + work.fits
    try:
        for part in parts:
            send(part, part.index < (1 if is_dask(executor) else threads))
        while pending:
            report(min(max(sum(part.done for part in parts), work.reused), total), total)
            try:
                future = returned.get(timeout=0.05)
            except queue.Empty:
                continue
            sent, part = pending.pop(future), future.result()
            if part is None:
                send(sent, True)
                continue
            _native.write_file(folder / part.file_name, part.journal)
            parts[part.index] = replace(part, journal=b"")
            if not part.is_finished:
                send(part, False)
    finally:
        for future in pending:
            future.cancel()
    return work.splits
