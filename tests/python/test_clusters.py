"""Shards and executors give the result of a local run."""

import multiprocessing
import os
import signal
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import KFold, ShuffleSplit
from sklearn.pipeline import make_pipeline

import foldspan

random = np.random.default_rng(0)
X = random.normal(size=(60, 4))
Y = X[:, 0] + random.normal(size=60) / 2
TEXTS = [f"level{round(row[0])} word{round(row[1] * 9)}" for row in X]
SHUFFLING = RidgeCV([0.1, 3, 30], cv=KFold(2, shuffle=True))
RUNS = [
    dict(X=X, y=Y, models=[foldspan.Tune(Ridge(), {"alpha": [30, 1]}), SHUFFLING, "pls"], folds=3, repeats=2),
    dict(
        X=np.repeat(X, 2, 0).astype(np.float32), y=np.repeat(Y, 2), models="scale | ridge", permutations=3, explain=True
    ),
    dict(
        X=X[:40],
        y=Y[:40] > 0,
        models=[LogisticRegression(max_iter=1), "lda"],
        test=(X[40:], Y[40:] > 0),
        metric="jaccard",
        resamples=100,
    ),
    dict(X=TEXTS, y=Y, models=make_pipeline(TfidfVectorizer(), Ridge()), splits=ShuffleSplit(4, random_state=0)),
    dict(X=pd.DataFrame(X).assign(day=pd.date_range("2024", periods=60)[::-1]), y=Y, models="ridge", forward=4),
]


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        yield executor


@pytest.fixture
def threads():
    with ThreadPoolExecutor(3) as executor:
        yield executor


@pytest.mark.parametrize("executor", ["threads", "processes", "client"])
@pytest.mark.parametrize("run", RUNS)
def test_an_executor_gives_the_local_result(run, executor, request, numbers, tmp_path):
    seen = []
    local = foldspan.evaluate(**run, predictions=True)
    remote = foldspan.evaluate(
        **run,
        predictions=True,
        checkpoint=tmp_path,
        executor=request.getfixturevalue(executor),
        progress=lambda *both: seen.append(both),
    )
    assert numbers(remote) == numbers(local) and remote.predictions().equals(local.predictions())
    assert remote.to_dict()["run"]["splits_computed"] == local.to_dict()["run"]["splits_computed"]
    assert seen[-1][0] == seen[-1][1] > 0
    # Without the caller's own journal, only what the workers computed is left.
    (tmp_path / "shard-0-of-1.journal").unlink()
    assert foldspan.evaluate(**run, checkpoint=tmp_path, dry_run=True)["total"]["fits"] == 0


def test_the_workers_need_no_file_and_make_every_fit(processes, tmp_path, numbers):
    (tmp_path / "meat.csv").write_bytes(Path("data/tecator.csv").read_bytes())
    data = foldspan.read(tmp_path / "meat.csv", target="fat", group="sample")
    (tmp_path / "meat.csv").unlink()
    run = {"models": ["savgol | pls", Ridge()], "folds": 5, "repeats": 2, "checkpoint": tmp_path / "saved"}
    remote = foldspan.evaluate(data, **run, executor=processes)
    (tmp_path / "saved" / "shard-0-of-1.journal").unlink()
    local = foldspan.evaluate(data, **run | {"checkpoint": None})
    assert numbers(remote) == numbers(local) == numbers(foldspan.merge(tmp_path / "saved"))


def test_a_killed_worker_changes_nothing(client, tmp_path, numbers):
    fuse = tmp_path / "fuse"

    class Fatal(Ridge):
        def fit(self, X, y):
            try:
                os.unlink(fuse)
            except FileNotFoundError:
                return super().fit(X, y)
            os.kill(os.getpid(), signal.SIGKILL)

    local = foldspan.evaluate(X, Y, Fatal(), folds=5, repeats=4)
    fuse.touch()
    assert numbers(foldspan.evaluate(X, Y, Fatal(), folds=5, repeats=4, executor=client)) == numbers(local)
    assert not fuse.exists()


def test_an_interrupted_run_resumes_on_another_executor(threads, tmp_path, numbers):
    class Slow(Ridge):
        def fit(self, X, y):
            time.sleep(0.02)
            return super().fit(X, y)

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    run = {"X": X, "y": Y, "models": Slow(), "folds": 10, "repeats": 10}
    with ThreadPoolExecutor(1) as one, pytest.raises(KeyboardInterrupt):
        foldspan.evaluate(**run, executor=one, checkpoint=tmp_path, progress=interrupt)
    resumed = foldspan.evaluate(**run, executor=threads, checkpoint=tmp_path)
    assert 0 < resumed.to_dict()["run"]["splits_reused"] < 100
    assert numbers(resumed) == numbers(foldspan.evaluate(**run))


def test_a_shard_that_pauses_goes_on_where_it_stopped(monkeypatch, numbers):
    class Counting(ThreadPoolExecutor):
        journeys = 0

        def submit(self, *task):
            self.journeys += 1
            return super().submit(*task)

    monkeypatch.setattr("foldspan._cluster.PAUSE_SECONDS", 0.001)
    run = {"X": X, "y": Y, "models": Ridge(), "folds": 10, "repeats": 40}
    with Counting(1) as executor:
        assert numbers(foldspan.evaluate(**run, executor=executor)) == numbers(foldspan.evaluate(**run))
    assert executor.journeys > 2


def test_shards_merge_into_the_whole_run(tmp_path, numbers):
    run = {"X": X, "y": Y > 0, "models": [LogisticRegression(), "lda"], "folds": 3, "repeats": 2, "resamples": 100}
    both = {"metric": "roc_auc", "predictions": True}
    assert foldspan.evaluate(**run, **both, checkpoint=tmp_path, shard=(0, 2)) is None
    with pytest.raises(foldspan.Error, match="missing shard 1"):
        foldspan.merge(tmp_path)
    foldspan.evaluate(**run, **both, checkpoint=tmp_path, shard=(1, 2))
    merged, whole = foldspan.merge(tmp_path, **both), foldspan.evaluate(**run, **both)
    assert numbers(merged) == numbers(whole) and merged.predictions().equals(whole.predictions())


@pytest.mark.parametrize(
    ("keywords", "message"), [({"repeats": "auto"}, "auto"), ({"shard": (0, 2), "checkpoint": "unmade"}, "shard")]
)
def test_what_an_executor_cannot_do_is_refused(keywords, message, threads):
    with pytest.raises(foldspan.Error, match=message):
        foldspan.evaluate(X, Y, "ridge", executor=threads, **keywords)
