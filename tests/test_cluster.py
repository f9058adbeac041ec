"""A real scheduler and two worker processes, on loopback."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import count, islice
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from distributed import Client
from helpers import started, ttt, wait_until

import ttt_fast
from ttt_fast import InputError
from ttt_fast.runtime.cluster import Cluster
from ttt_fast.runtime.threads import in_order


@contextmanager
def dask(folder, workers):
    def run(module, *arguments):
        options = (
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            "scheduler.json",
        )
        return subprocess.Popen(
            [sys.executable, "-m", f"distributed.cli.{module}", *options, *arguments],
            cwd=folder,
            stderr=subprocess.DEVNULL,
        )

    processes = [run("dask_scheduler", "--port", "0")]
    try:
        processes += [run("dask_worker", "--nthreads", "1", "--no-nanny") for _ in range(workers)]
        with Client(scheduler_file=str(folder / "scheduler.json"), set_as_default=False) as client:
            wait_until(lambda: len(client.nthreads()) == workers)
            yield client, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with dask(tmp_path_factory.mktemp("dask"), 2) as (connected, _):
        yield connected


@pytest.mark.parametrize(
    "options", [{"out": "games"}, {"out": "games.parquet"}, {"out": "games.parquet", "distinct": True}]
)
def test_the_same_games_as_here(client, options):
    run = partial(ttt_fast.simulate, "optimal", lambda board: board.index("."), n=2_200_000, seed=1, by="opening")
    there = run(cluster=client.scheduler.address, **options)
    assert there.groups == run(**options | {"out": "here.parquet"}).groups
    assert pq.read_table(options["out"]).equals(pq.read_table("here.parquet"))


def test_counts_and_tournaments(client):
    run = partial(ttt_fast.tournament, "win", "expert", size="5x5", n="3M", seed=2)
    assert run(cluster=client.scheduler.address).matches == run().matches


def test_a_task_run_twice(client, monkeypatch):
    once = Cluster.map

    def twice(cluster, work, tasks):
        yield from islice(once(cluster, work, (task for task in tasks for _ in range(2))), 1, None, 2)

    monkeypatch.setattr(Cluster, "map", twice)
    there = ttt_fast.simulate(n="3M", seed=3, out="twice", cluster=client.scheduler.address)
    assert there.counts == ttt_fast.simulate(n="3M", seed=3, out="once").counts
    assert pq.read_table("twice").equals(pq.read_table("once"))


def test_a_worker_killed_mid_run(tmp_path):
    with dask(tmp_path, 2) as (connected, processes):
        run = started(
            "simulate", "-n", "12M", "--seed", "4", "--out", "there", "--cluster", connected.scheduler.address, "--json"
        )
        wait_until(lambda: any(Path("there").glob("*")))
        processes[-1].kill()
        assert run.poll() is None
        counts = json.loads(run.communicate(timeout=200)[0])["counts"]
    assert counts == ttt_fast.simulate(n="12M", seed=4, out="here").counts._asdict()
    assert pq.read_table("there").equals(pq.read_table("here"))


def test_another_version_on_a_worker(client):
    def claim(version):
        __import__("ttt_fast").__version__ = version

    client.run(claim, "0.0.1", workers=[min(client.nthreads())])
    try:
        with pytest.raises(InputError, match=r"has ttt-fast 0\.0\.1"):
            ttt_fast.simulate(cluster=client.scheduler.address)
    finally:
        client.run(claim, ttt_fast.__version__)


def test_a_folder_that_workers_do_not_share(client):
    def see_files(seen):
        import pathlib

        pathlib.Path.real_exists = getattr(pathlib.Path, "real_exists", pathlib.Path.exists)
        pathlib.Path.exists = pathlib.Path.real_exists if seen else lambda path: False

    client.run(see_files, False, workers=[min(client.nthreads())])
    try:
        with pytest.raises(InputError, match="does not see games"):
            ttt_fast.simulate(out="games", cluster=client.scheduler.address)
    finally:
        client.run(see_files, True)
    assert not list(Path().rglob("*.parquet"))


def test_an_unreachable_scheduler():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "cannot reach" in ttt("simulate", "--cluster", f"127.0.0.1:{deaf.getsockname()[1]}", status=2).stderr


def test_a_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"ttt-fast\[cluster\]"):
        ttt_fast.simulate(cluster="127.0.0.1:1")


def test_tasks_are_submitted_in_a_bounded_window():
    tasks = count()
    with ThreadPoolExecutor(2) as executor:
        assert list(islice(in_order(executor, 4, abs, tasks), 10)) == list(range(10))
    assert next(tasks) <= 10 + 4
