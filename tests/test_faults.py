"""After each fault, what was there before is whole, and nothing partial looks complete."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import psutil
import pyarrow.parquet as pq
import pytest
from helpers import ROOT, TTT, footer, obey_permissions, started, ttt, ttt_json, wait_until

import ttt_fast
from ttt_fast import InputError

pytestmark = pytest.mark.slow
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def interrupt(process):
    """Measured in the process's own CPU time, so that a busy machine cannot fail it."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime + psutil.Process(process.pid).cpu_times().user
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=30)
    assert process.returncode == 130
    assert "Traceback" not in errors
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before < 1


@pytest.mark.parametrize(
    "arguments",
    [
        "simulate -n 1T",
        "simulate -n 1T --out old.parquet --force --plot new.png",
        "simulate -n 1T --out old --force",
        "exact --size 3x6 -k 5 --out new.parquet",
        "enumerate --size 4x7",
        "best --size 8x8 --seconds 600",
        "simulate minimax-64 --size 15x15",
        "audit intermediate --size 3x6 -k 5",
        "sweep expert random --size 26x26 -n 1B --out new.parquet",
        "search --against random --max-size 7",
    ],
)
def test_ctrl_c(arguments):
    for out in ("old.parquet", "old"):
        ttt_fast.simulate(n=10, out=out)
    before, process = files(), started(*arguments.split())
    wait_until(lambda: process.poll() is not None or psutil.Process(process.pid).cpu_times().user > 3)
    interrupt(process)
    assert files() == before


def test_ctrl_c_while_compiling(tmp_path):
    process = started("simulate", "-n", "1T", env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)})
    assert "Compiling" in process.stderr.readline()
    interrupt(process)


@linux_only
def test_a_closed_terminal_leaves_no_file_and_no_program():
    Path("stuck.py").write_text("import os, time\nos.mkdir(f'pid-{os.getpid()}')\ntime.sleep(600)")
    terminal, its_end = os.openpty()
    command = [*TTT, "simulate", f"run:{sys.executable} stuck.py", "--size", "9x9", "-n", "1", "--out", "out/games.csv"]
    with subprocess.Popen(command, preexec_fn=lambda: os.login_tty(its_end)) as process:
        os.close(its_end)
        try:
            wait_until(lambda: any(Path().glob("pid-*")) and any(Path().glob("out/.*")), 40)
            program = psutil.Process(int(min(Path().glob("pid-*")).name.removeprefix("pid-")))
        finally:
            os.close(terminal)
    assert (process.returncode, os.listdir("out")) == (129, [])
    with suppress(psutil.NoSuchProcess):
        wait_until(lambda: program.status() == psutil.STATUS_ZOMBIE)


@linux_only
def test_a_run_under_nohup_outlives_its_terminal():
    with started(
        "best", "--boards", "-", stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
    ) as process:
        for _ in range(2):
            print("X........", file=process.stdin, flush=True)
            assert "Best: 4" in process.stdout.readline()
            process.send_signal(signal.SIGHUP)
        process.communicate()
    assert process.returncode == 0


def test_a_result_is_kept_if_its_file_cannot_be_replaced(monkeypatch):
    """As on Windows, while a spreadsheet has the file open."""
    Path("games.csv").write_text("old")
    monkeypatch.setattr(os, "replace", Mock(side_effect=PermissionError))
    with pytest.raises(InputError, match=r"open in another program.*games-[0-9]+\.csv"):
        ttt_fast.simulate(n=10, out="games.csv", force=True)
    kept, old = sorted(Path().iterdir())
    assert (len(kept.read_text().splitlines()), old.read_text()) == (11, "old")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_to_the_same_games(stop):
    with started("simulate", "-n", "8M", "--out", "games", "--threads", "1") as process:
        wait_until(lambda: len(list(Path("games").glob("*"))) >= 2)
        process.send_signal(stop)
    kept, damaged, *_ = sorted(Path("games").iterdir())
    assert "incomplete" in ttt_fast.best(games="games").warnings[0]
    written, seed = kept.stat().st_mtime_ns, footer(kept)["seed"]
    damaged.write_bytes(damaged.read_bytes()[:1000])
    resumed = ttt_fast.simulate(n="8M", out="games", resume=True)
    assert resumed.counts == ttt_fast.simulate(n="8M", out="unbroken", seed=seed).counts
    assert pq.read_table("games").equals(pq.read_table("unbroken"))
    assert kept.stat().st_mtime_ns == written
    assert sorted(os.listdir()) == ["games", "unbroken"]


def test_a_killed_run_leaves_no_file():
    with started("simulate", "-n", "1T", "--out", "games.parquet") as process:
        wait_until(lambda: any(Path().glob(".*/draft*")))
        process.kill()
    assert not Path("games.parquet").exists()
    ttt_fast.simulate(n=10, out="games.parquet")
    assert os.listdir() == ["games.parquet"]


@pytest.mark.parametrize(
    "change", [{"seed": 2}, {"n": 101}, {"o": "random"}, {"k": 2}, {"first": "o"}, {"x": lambda b: b.rindex(".")}]
)
def test_resume_refuses_other_settings(change):
    settings = {"x": lambda b: b.index("."), "o": "win", "n": 100, "seed": 1, "out": "games"}
    ttt_fast.simulate(**settings)
    before = files()
    with pytest.raises(InputError, match="other settings"):
        ttt_fast.simulate(**settings | change, resume=True)
    assert files() == before


@pytest.mark.parametrize("out", ["games", "games.parquet"])
def test_a_full_disk(out):
    ttt_fast.simulate(n=10, out=out)
    before = files()
    full = ttt(
        "simulate",
        "--out",
        out,
        "--force",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6)),
    )
    assert "File too large" in full.stderr
    assert files() == before


@linux_only
def test_a_full_disk_under_stdout():
    with open("/dev/full", "w") as full:
        assert "the disk is full" in ttt("best", stdout=full, status=1).stderr


@linux_only
@pytest.mark.parametrize("out", ["locked", "locked/games", "locked/games.parquet"])
def test_an_unwritable_folder(out):
    Path("locked").mkdir(0o555)
    assert "Permission denied" in ttt("simulate", "--out", out, status=2, preexec_fn=obey_permissions).stderr
    assert files() == {}


@pytest.mark.parametrize("out", ["games", "games.parquet"])
def test_two_runs_at_one_path(out):
    with started("simulate", "-n", "12M", "--out", out, "--threads", "1") as first:
        wait_until(lambda: len(list(Path().glob(".*/*"))) > 1)
        first.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(InputError, match="another run"):
                ttt_fast.simulate(n=10, out=out, force=True)
        finally:
            first.send_signal(signal.SIGCONT)
        first.communicate()
    assert pq.read_table(out).num_rows == 12_000_000


def test_a_truncated_or_corrupted_file():
    ttt_fast.simulate(n=100_000, out="games.parquet", seed=1)
    whole = Path("games.parquet").read_bytes()
    for damaged in (whole[:-100], b"", whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]):
        Path("games.parquet").write_bytes(damaged)
        with pytest.raises(InputError, match=r"games\.parquet: it is damaged"):
            ttt_fast.best(games="games.parquet")


def copy_of_the_package():
    """It is imported in place of the installed one, since commands run in this folder."""
    return Path(shutil.copytree(ROOT / "ttt_fast", "ttt_fast", ignore=shutil.ignore_patterns("__pycache__")))


@linux_only
def test_a_read_only_install_with_no_cache_folder(tmp_path):
    copy_of_the_package()
    before = files()
    subprocess.run(["chmod", "-R", "a-w", "."], check=True)
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path))
    done = ttt("enumerate", env=nowhere, preexec_fn=obey_permissions)
    assert "5,478 positions" in done.stdout and done.stderr.count("no cache folder can be written") == 1
    assert files() == before


def test_two_first_runs_at_once_then_a_warm_cache(tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path)}
    runs = [started("simulate", "--seed", "1", "--json", env=os.environ | cache) for _ in range(2)]
    outputs = [run.communicate() for run in runs]
    warm = ttt("simulate", "--seed", "1", "--json", env=cache)
    assert any("Compiling" in errors for _, errors in outputs)
    assert warm.stderr == ""
    assert all(f'"x": {ttt_fast.simulate(seed=1).counts.x},' in text for text, _ in [*outputs, (warm.stdout, "")])


def test_a_changed_callee_is_compiled_again():
    package = copy_of_the_package()
    assert "Compiling" in ttt("best", "--size", "3x4", env={}).stderr
    assert ttt("best", "--size", "3x4", env={}).stderr == ""
    with open(package / "kernels/base/words.py", "a") as callee:
        callee.write("# changed\n")
    assert "Compiling" in ttt("best", "--size", "3x4", env={}).stderr


@pytest.mark.parametrize(
    ("x", "o", "size"),
    [
        ("10%: random, expert", "win, liveliest", "8x8"),
        ("10%: random, expert", "win, 50%: liveliest, potential", "15x15"),
        ("win, block", "intermediate", "15x15"),
    ],
)
def test_any_cpu_plays_the_same_games(x, o, size, tmp_path):
    arguments = (
        "simulate",
        x,
        o,
        "--size",
        size,
        "-n",
        "3000",
        "--seed",
        "1",
        "--out",
    )
    ttt(*arguments, "generic.parquet", env={"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)})
    ttt(*arguments, "native.parquet")
    assert pq.read_table("generic.parquet").equals(pq.read_table("native.parquet"))


def test_ctrl_c_while_a_bot_holds_the_gil():
    Path("bot.py").write_text("def choose(board):\n    open('asked', 'w').close()\n    return sum(range(10**13))")
    process = started("exact", "bot.py:choose")
    wait_until(Path("asked").exists)
    time.sleep(0.2)
    interrupt(process)


def test_a_signal_to_a_bots_own_child_does_not_stop_the_command():
    Path("bot.py").write_text(
        "import multiprocessing, time\n"
        "child = multiprocessing.get_context('fork').Process(target=time.sleep, args=[60])\n"
        "child.start(); time.sleep(0.2); child.terminate(); time.sleep(0.5)\n"
        "def choose(board): return board.index('.')"
    )
    assert ttt_json("exact", "bot.py:choose", "--out", "odds.parquet")["rates"]["x"] == 1
