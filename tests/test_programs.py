"""`run:COMMAND`, with a real C program."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from helpers import ROOT, assert_near, games_in, started, ttt, wait_until

import ttt_fast
from ttt_fast import InputError
from ttt_fast.bots import program

pytestmark = pytest.mark.slow
pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    path = tmp_path_factory.mktemp("a folder") / "bot"
    subprocess.run(["cc", "-o", path, ROOT / "tests/data/bot.c"], check=True)
    return f"run:'{path}'"


def is_running():
    try:
        return psutil.Process(int(Path("bot.pid").read_text())).status() != psutil.STATUS_ZOMBIE
    except (psutil.NoSuchProcess, ValueError):  # it may have been killed before it wrote the file
        return False


@pytest.mark.parametrize(("habit", "rules"), [("first", "first"), ("lists", "random"), ("lingers", "first")])
def test_a_program_plays_as_its_rules_do_and_is_then_stopped(compiled, habit, rules):
    found, truth = (ttt_fast.exact(each, "win", moves=[4, 0]) for each in (f"{compiled} {habit}", rules))
    assert found.fractions == truth.fractions
    assert not is_running()


def test_it_is_told_the_mover_on_any_board(compiled):
    ttt_fast.simulate(f"{compiled} sides", size="15x15", first="o", n=2, out="program.parquet")
    ttt_fast.simulate("first", "last", size="15x15", first="o", n=2, out="rules.parquet")
    assert games_in("program.parquet") == games_in("rules.parquet")


def test_a_program_that_samples(compiled):
    assert_near(ttt_fast.simulate(f"{compiled} draws", "win", n=400), ttt_fast.exact("random", "win").rates)
    assert not ttt_fast.audit(f"{compiled} draws", seconds=0.2).complete


@pytest.mark.parametrize(
    ("habit", "cause"),
    [
        ("exits", "status 7"),
        ("crashes", "signal"),
        ("stalls", "no answer"),
        ("chatters", "printed 'thinking... 0'"),
        ("floods", "printed '1111"),
        ("cheats", "played 4"),
    ],
)
def test_a_fault_names_its_board_and_leaves_nothing_running(compiled, habit, cause, monkeypatch):
    monkeypatch.setattr(program, "MOST_SECONDS_A_MOVE", 2)
    with pytest.raises(InputError, match=rf"{cause}.* on the board \.\.\./\.X\./\.\.\."):
        ttt_fast.simulate("center", f"{compiled} {habit}", n=10)
    assert not is_running()


@pytest.mark.skipif(not (shutil.which("timeout") and shutil.which("setsid")), reason="needs timeout and setsid")
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("BOT stalls <&3 & while [ ! -s bot.pid ]; do :; done; exit 3", "exited with status 3"),
        ("timeout 100 BOT stalls; exit", "no answer in 1 second"),
        ("setsid BOT stalls; exit", "no answer in 1 second"),
    ],
    ids=["its parent exits", "in its own group", "in its own session"],
)
def test_what_a_program_started_neither_holds_up_the_question_nor_outlives_it(compiled, script, cause, monkeypatch):
    monkeypatch.setattr(program, "MOST_SECONDS_A_MOVE", 1)
    Path("start.sh").write_text("exec 3<&0; " + script.replace("BOT", compiled.removeprefix("run:")))
    with pytest.raises(InputError, match=cause):
        ttt_fast.simulate("center", "run:sh start.sh", n=10)
    wait_until(lambda: not is_running(), 10)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP])
def test_a_signal_stops_the_program_too(compiled, stop):
    with started("simulate", "center", f"{compiled} stalls") as command:
        wait_until(lambda: os.path.exists("bot.pid") and Path("bot.pid").read_text())
        command.send_signal(stop)
        assert command.wait() == 128 + stop
    wait_until(lambda: not is_running(), 10)


def test_a_command_as_it_is_typed_on_windows():
    command = r"""run:"C:\Program Files\O'Neil\bot.exe" --book C:\Ada's\a.txt"""
    assert program.words_of(command, is_posix=False) == [
        r"C:\Program Files\O'Neil\bot.exe",
        "--book",
        r"C:\Ada's\a.txt",
    ]


def test_a_program_that_cannot_start():
    Path("bot").write_text("")
    for strategy, cause in [("run:", "name the program"), ("run:bot", "run:./bot"), ("run:'a", "cannot read")]:
        assert cause in ttt("exact", strategy, status=2).stderr
