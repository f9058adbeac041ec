"""Ordinary settings of the machine, the shell and the file system."""

import errno
import fcntl
import os
import resource
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from helpers import games_in, ttt, ttt_json

import ttt_fast
from ttt_fast import InputError, TooLargeError
from ttt_fast.runtime import machine
from ttt_fast.runtime.machine import thread_count


@pytest.mark.parametrize("out", ["s3://bucket/g", "gs://bucket/g.parquet", Path("hdfs://host/g"), "file:///tmp/g"])
def test_a_uri_is_refused(out):
    for question in (
        partial(ttt_fast.simulate, n=1, out=out),
        partial(ttt_fast.export, "win", to="c", out=out),
        partial(ttt_fast.plot, ttt_fast.best(), f"{out}.png"),
        partial(ttt_fast.best, games=out),
    ):
        with pytest.raises(InputError, match="is a URI"):
            question()
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("question", "strategy", "out"),
    [
        (partial(ttt_fast.export, to="c"), "bot.py:choose", "bot.py"),
        (partial(ttt_fast.export, to="c"), "bot.py:choose", "link"),
        (partial(ttt_fast.export, to="c"), "bot.py:choose", "helper.py"),
        (partial(ttt_fast.export, to="html"), "@rules.txt", "./rules.txt"),
        (ttt_fast.simulate, "games:games", "games"),
        (ttt_fast.simulate, "games:g.parquet", "g.parquet"),
        (ttt_fast.exact, "games:g.parquet", "g.parquet"),
        (ttt_fast.tournament, "games:games", "games/part-000000000000000.parquet"),
    ],
)
def test_a_command_never_replaces_its_own_input(question, strategy, out):
    Path("bot.py").write_text("from helper import choose")
    Path("helper.py").write_text("def choose(board): return board.index('.')")
    Path("link").symlink_to("bot.py")
    Path("rules.txt").write_text("win")
    for games in ("games", "g.parquet"):
        ttt_fast.simulate(n=10, out=games)
    with pytest.raises(InputError, match="which this command reads"):
        question(strategy, out=out, force=True)


@pytest.mark.slow
def test_a_plot_ignores_the_users_matplotlib_settings():
    ttt("best", "--plot", "plain.svg")
    Path("matplotlibrc").write_text("text.usetex: True\nfont.size: 40\nsavefig.bbox: tight\n")
    ttt("best", "--plot", "notebook.svg", env={"MPLBACKEND": "module://matplotlib_inline.backend_inline"})
    ttt("best", "--plot", "unknown.svg", env={"MPLBACKEND": "inline"})
    assert len({path.read_text() for path in Path().glob("*.svg")}) == 1


def test_a_name_that_stdout_cannot_encode():
    printed = ttt(
        "tournament", "win # \u68cb", "block # \udcff", "--out", "m.parquet", env={"PYTHONIOENCODING": "cp1252"}
    )
    assert "win # \\u68cb" in printed.stdout
    assert pq.read_table("m.parquet")["x"][0].as_py() == "win # \u68cb"


@pytest.mark.slow
def test_a_damaged_cache_costs_a_compile(tmp_path):
    run = partial(ttt, "best", "--size", "3x4", env={"NUMBA_CACHE_DIR": str(tmp_path)})
    right = run().stdout
    for damage in (lambda code: b"", lambda code: code[:-2000] + bytes(2000)):
        for file in Path().rglob("*.nbc"):
            file.write_bytes(damage(file.read_bytes()))
        again = run()
        assert (again.stdout, "Compiling" in again.stderr) == (right, True)
    assert run().stderr == ""


@pytest.mark.slow
def test_a_cache_that_cannot_be_written(tmp_path):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    found = ttt_json("best", "--size", "3x4", env={"NUMBA_CACHE_DIR": str(tmp_path)}, preexec_fn=no_room)
    assert found == ttt_fast.best(size="3x4").to_dict()
    assert [path for path in Path().rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("out", ["games", "games.parquet"])
@pytest.mark.parametrize("error", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_with_no_locks(error, out, monkeypatch):
    def refuse(*arguments):
        raise OSError(error, os.strerror(error))

    monkeypatch.setattr(fcntl, "flock", refuse)
    ttt_fast.simulate(n=10, out=out)
    assert (os.listdir(), len(games_in(out))) == ([out], 10)


def test_a_stage_is_removed_only_once_nothing_in_it_is_open(monkeypatch):
    def as_on_windows(folder, rmdir=os.rmdir, **options):
        if any(str(folder) in os.path.realpath(link) for link in Path("/proc/self/fd").glob("*")):
            raise PermissionError
        rmdir(folder, **options)

    monkeypatch.setattr(os, "rmdir", as_on_windows)
    ttt_fast.simulate(n=10, out="games.parquet")
    assert os.listdir() == ["games.parquet"]


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/job/step",
            {
                "job/cpu.max": "50000 100000",
                "job/step/cpu.max": "max 100000",
                "job/memory.max": "3000000000",
                "job/memory.stat": "anon 2900000000\nfile 100000000",
                "job/step/memory.max": "max",
            },
        ),
        (
            "5:cpu,cpuacct:/job/step\n4:memory:/job/step",
            {
                "cpu,cpuacct/job/cpu.cfs_quota_us": "100000",
                "cpu,cpuacct/job/cpu.cfs_period_us": "100000",
                "cpu,cpuacct/cpu.cfs_quota_us": "-1",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "memory/job/memory.limit_in_bytes": "3000000000",
                "memory/job/memory.stat": "rss 0\ntotal_rss 2900000000",
            },
        ),
    ],
    ids=["version 2", "version 1"],
)
def test_limits_on_a_group_above_ours(membership, files, tmp_path, monkeypatch):
    for name, text in {"membership": membership, **files}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "MOUNT", tmp_path)
    assert thread_count() == thread_count(64) == 1
    with pytest.raises(TooLargeError, match=r"0\.1 GB is free"):
        ttt_fast.enumerate(size="5x5")
