"""A real scheduler and two worker processes, on loopback."""

import json
import pickle
import re
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from itertools import count, islice
from pathlib import Path

import distributed
import numpy as np
import pyarrow.parquet as pq
import pytest
from distributed import Client
from helpers import ROOT, Uniform, started, ttt, wait_until

import ttt_fast
from ttt_fast import InputError
from ttt_fast.runtime.cluster import Cluster, map_on, open_workers
from ttt_fast.runtime.threads import in_order

pytestmark = pytest.mark.slow


def dask_process(folder, module, *arguments):
    """It imports from `folder` first."""
    options = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 --scheduler-file scheduler.json"
    command = [sys.executable, "-m", f"distributed.cli.{module}", *options.split(), *arguments]
    return subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)


def worker(folder):
    return dask_process(folder, "dask_worker", "--nthreads", "1", "--no-nanny")


@contextmanager
def dask(folder, workers):
    """The scheduler cannot import ttt_fast, since it never needs to."""
    (home := folder / "scheduler").mkdir()
    (home / "ttt_fast.py").write_text("raise ModuleNotFoundError('ttt_fast')")
    processes = [dask_process(home, "dask_scheduler", "--port", "0")]
    (folder / "scheduler.json").symlink_to(home / "scheduler.json")
    try:
        processes += [worker(folder) for _ in range(workers)]
        with Client(scheduler_file=str(home / "scheduler.json"), set_as_default=False, timeout=30) as client:
            wait_until(lambda: len(client.nthreads()) == workers)
            address = client.scheduler.address
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with dask(tmp_path_factory.mktemp("dask"), 2) as (address, _), Client(address, set_as_default=False) as connected:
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
    large = partial(run, size="15x15", n=9000)
    assert large(cluster=client.scheduler.address).matches == large(threads=1).matches


def test_scores_compiled_bots_and_tuning(client):
    @ttt_fast.jit
    def leaning(board, centre):
        weights = np.random.random(board.shape)
        weights[3, 3] *= centre
        return weights

    address, shapes = client.scheduler.address, "win, score[mine2=1 .XX*.={a} temperature=2]"
    play = partial(ttt_fast.simulate, partial(leaning, centre=9), shapes.format(a=5), size="7x7", n=20_000, seed=1)
    assert play(cluster=address, by="length").groups == play(threads=1, by="length").groups
    tune = partial(ttt_fast.tune, shapes, set="a=0:9", against="win, block", size="7x7", rounds=3, seed=1)
    assert tune(cluster=address).rounds == tune().rounds


@pytest.mark.parametrize("variant", ["gravity", "misere"])
def test_a_variant(client, variant):
    play = partial(ttt_fast.simulate, "win, block", "minimax-2", variant=variant, n=2000, seed=1)
    assert play(cluster=client.scheduler.address).counts == play().counts


def test_comparisons_sweeps_and_searches(client):
    address = client.scheduler.address
    compare = partial(ttt_fast.compare, "win", "5%: random, win", size="5x5", seed=1)
    assert compare(cluster=address).matches == compare().matches
    sweep = partial(ttt_fast.sweep, "{p}%: win", set="p=0,50", size="5x5", seed=1)
    assert sweep(cluster=address).rows == sweep().rows
    assert ttt_fast.search(size="5x5", against="random", seconds=1, cluster=address).strategies[0].score > 0.5


def test_a_function_that_is_asked_as_the_games_go_is_refused(client):
    with pytest.raises(InputError, match=r"give a bot as FILE\.py:FUNCTION"):
        ttt_fast.simulate(lambda board: np.random.choice(board.open), cluster=client.scheduler.address)


def test_a_bot_from_a_file_is_asked_on_the_workers(client):
    Path("bot.py").write_text(
        "import os, random\ndef choose(b):\n    open(f'asked-by-{os.getppid()}', 'w')\n"
        "    return None if b[0] == b[1] == 'O' else random.choice(b.open)"
    )
    play = partial(ttt_fast.simulate, "bot.py:choose", "win", size="5x5", n=3000, seed=1, forfeit=True, by="length")
    there, here = play(cluster=client.scheduler.address), play()
    assert len(list(Path().glob("asked-by-*"))) == 3
    assert there.groups == here.groups
    assert there.players[0].forfeits == here.players[0].forfeits > 0
    assert there.players[0].fault == here.players[0].fault


def test_a_task_run_twice(client, monkeypatch):
    once = Cluster.each

    def twice(cluster, calls):
        yield from islice(once(cluster, (call for call in calls for _ in range(2))), 1, None, 2)

    monkeypatch.setattr(Cluster, "each", twice)
    there = ttt_fast.simulate(n="3M", seed=3, out="twice", cluster=client.scheduler.address)
    assert there.counts == ttt_fast.simulate(n="3M", seed=3, out="once").counts
    assert pq.read_table("twice").equals(pq.read_table("once"))


def test_a_worker_killed_mid_run(tmp_path):
    with dask(tmp_path, 2) as (address, processes):
        run = started("simulate", "-n", "7M", "--seed", "4", "--out", "there", "--cluster", address, "--json")
        wait_until(lambda: any(Path("there").glob("*")))
        processes[-1].kill()
        assert run.poll() is None
        counts = json.loads(run.communicate(timeout=200)[0])["counts"]
    assert counts == ttt_fast.simulate(n="7M", seed=4, out="here").counts._asdict()
    assert pq.read_table("there").equals(pq.read_table("here"))


def test_another_version_on_a_worker(client):
    def claim(version):
        __import__("ttt_fast.runtime.cluster_task", fromlist=["*"]).VERSION = version

    client.run(claim, "0.0.1", workers=[min(client.nthreads())])
    try:
        with pytest.raises(InputError, match=r"has ttt-fast 0\.0\.1"):
            ttt_fast.simulate(cluster=client.scheduler.address)
    finally:
        client.run(claim, ttt_fast.__version__)


def test_a_folder_that_workers_do_not_share(client):
    def see_files(seen):
        import os

        os.real_stat = getattr(os, "real_stat", os.stat)
        os.stat = os.real_stat if seen else lambda path, **how: os.real_stat(str(path).replace("ttt-stage", "x"), **how)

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


def test_tasks_are_submitted_in_a_window_that_can_grow():
    submitted, window = [], [4]
    futures = in_order(lambda task: submitted.append(task) or Future(), lambda: window[0], count())
    next(futures)
    assert submitted == list(range(4))
    window[0] = 12
    next(futures)
    assert submitted == list(range(13))


def test_a_large_table_is_sent_once_and_results_wait_on_the_workers(client, monkeypatch):
    sent, fetched, submit, result = [], [], Client.submit, distributed.Future.result

    def weighed(self, function, *arguments, **options):
        sent.append(len(pickle.dumps(arguments)))
        return submit(self, function, *arguments, **options)

    monkeypatch.setattr(Client, "submit", weighed)
    monkeypatch.setattr(distributed.Future, "result", lambda self: fetched.append(self) or result(self))
    table = np.arange(2_000_000)
    with open_workers(None, client.scheduler.address) as cluster:
        for taken, found in enumerate(map_on(cluster, partial(np.take, table), range(20)), 1):
            assert (found, len(fetched)) == (taken - 1, taken)
    assert table.nbytes < sum(sent) < 1.1 * table.nbytes


def test_a_player_that_must_be_asked_is_refused(client):
    with pytest.raises(InputError, match="leave out --cluster"):
        ttt_fast.simulate(Uniform(), cluster=client.scheduler.address)


def long_run(address):
    run = started("simulate", "-n", "10B", "--out", "games", "--cluster", address)
    wait_until(lambda: any(Path("games").glob("*")))
    return run


def assert_ends_with(run, status, cause):
    try:
        errors = run.communicate(timeout=100)[1]
    finally:
        run.kill()
    assert (run.returncode, "Traceback" in errors) == (status, False), errors
    assert re.search(f"{cause}.*--resume", errors), errors


@pytest.mark.parametrize(
    ("lost", "how", "cause"),
    [(0, signal.SIGKILL, "the scheduler"), (0, signal.SIGSTOP, "the scheduler"), (1, signal.SIGKILL, "every worker")],
)
def test_a_cluster_that_is_lost_mid_run(lost, how, cause, tmp_path):
    with dask(tmp_path, 1) as (address, processes):
        run = long_run(address)
        processes[lost].send_signal(how)
        assert_ends_with(run, 1, cause)
    assert "incomplete" in ttt_fast.best(games="games").warnings[0]


@pytest.mark.parametrize(
    ("change", "cause"), [("# changed", r"has ttt-fast \S+ \(source"), ("import absent", "no ttt-fast")]
)
def test_a_late_worker_with_another_build(change, cause, tmp_path):
    package = shutil.copytree(ROOT / "ttt_fast", tmp_path / "late/ttt_fast", ignore=shutil.ignore_patterns("*.nbc"))
    (package / "__init__.py").write_text(f"{change}\n{(package / '__init__.py').read_text()}")
    with dask(tmp_path, 1) as (address, processes):
        run = long_run(address)
        shutil.copy(tmp_path / "scheduler.json", package.parent)
        processes.append(worker(package.parent))
        assert_ends_with(run, 2, cause)


def test_a_bot_with_arguments_plays_on_a_cluster(client):
    Path("bot.py").write_text("def choose(b, count): return b.open[:count]")
    options = {"set": "c=1,3", "sample": True, "n": 5000, "seed": 1}
    here, there = (
        ttt_fast.sweep("bot.py:choose({c})", "win", **options, cluster=at) for at in (None, client.scheduler.address)
    )
    assert here.rows == there.rows
    assert here.rows[0].counts != here.rows[1].counts


@pytest.mark.parametrize("size", ["3x3", "5x5"])
def test_a_bot_that_remembers_plays_the_same_games_on_a_cluster(client, size):
    Path("bot.py").write_text(
        "import random\nmine = []\ndef choose(b):\n    assert mine == b.moves[len(b.moves) % 2 :: 2]\n"
        "    mine.append(random.choice(b.open))\n    return mine[-1]"
    )
    here, there = (
        ttt_fast.simulate("bot.py:choose", size=size, n=100, seed=1, by="length", cluster=at)
        for at in (None, client.scheduler.address)
    )
    assert here.groups == there.groups
