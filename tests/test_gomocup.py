"""Engines of the Gomocup protocol, against a strict mock."""

import shlex
import sys
from pathlib import Path

import pytest
from helpers import ROOT, games_in, simulate_on, ttt

import ttt_fast
from ttt_fast import InputError
from ttt_fast.simulation.asking import AskingLoop

pytestmark = pytest.mark.slow


def engine(*habits):
    return "gomocup:" + shlex.join([sys.executable, str(ROOT / "tests/gomocup_engine.py"), *habits])


def heard():
    return Path("heard").read_text().splitlines()


@pytest.mark.parametrize("habit", ["plain", "chatters", "suggests", "old", "mute", "drops", "cr", "adds"])
@pytest.mark.parametrize("size", ["7x7", "5x8"])
def test_it_plays_as_the_rule_that_it_follows(habit, size):
    """The mock takes the first open cell, so a row and a column that were swapped would show."""
    for side in (slice(None), slice(None, None, -1)):
        options = {"size": size, "n": 3, "threads": 1, "seed": 1, "force": True, "move_seconds": 20}
        ttt_fast.simulate(*[engine(habit), "random"][side], out="engine.parquet", **options)
        simulate_on(AskingLoop, *["first", "random"][side], out="rule.parquet", **options)
        assert games_in("engine.parquet") == games_in("rule.parquet")


def test_it_is_told_its_clock_asked_once_for_each_move_and_ended():
    options = "--size", "15x15", "-n", 2, "--move-seconds", 12.5, "--out", "games.parquet", "--threads", 1
    assert ": thinking" in ttt("simulate", engine("chatters"), "random", *options).stderr
    assert heard()[0] == "START 15" and heard()[-1] == "END"
    assert "INFO timeout_turn 12500" in heard()
    moves = sum((len(moves) + 1) // 2 for moves, _ in games_in("games.parquet"))
    words = [line.split()[0] for line in heard()]
    assert list(map(words.count, ("START", "RESTART", "BEGIN", "TURN", "BOARD"))) == [1, 1, 2, moves - 2, 0]


def test_it_plays_itself_after_openings_and_after_rules():
    options = {"size": "9x9", "n": 4, "openings": ["e5 a1 e6", "a1 b1"], "move_seconds": 20}
    played = ttt_fast.tournament(engine(), f"win, block, {engine()}", **options).matches
    played = ttt_fast.tournament(engine(), **options).matches + played
    wanted = ttt_fast.tournament("first", "win, block, first", sample=True, **options)
    assert [each.counts for each in played] == [each.counts for each in wanted.matches[:3]]


def test_it_has_a_second_of_grace_and_restarts_off_its_clock():
    options = {"size": "5x5", "moves": [0, 24, 1, 23, 2, 22, 3, 21], "n": 2, "threads": 1, "move_seconds": 0.2}
    result = ttt_fast.simulate(engine("slow"), "last", forfeit=True, **options)
    assert result.counts == (2, 0, 0) and result.players[0].fault is None


@pytest.mark.parametrize(
    ("habit", "cause"),
    [
        ("hangs", "gave no answer in 0.5 seconds"),
        ("crashes", "exited with status 3"),
        ("errs", "ERROR no idea"),
        ("strays", "played 99,99"),
        ("refuses", "answered START 15 with"),
    ],
)
def test_a_fault(habit, cause):
    options = {"size": "15x15", "n": 2, "move_seconds": 0.5}
    with pytest.raises(InputError, match=cause):
        ttt_fast.simulate(engine(habit), "random", **options)
    result = ttt_fast.simulate(engine(habit), "random", forfeit=True, **options)
    assert result.counts == (0, 0, 2) and cause in result.players[0].fault


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["simulate", engine()], "plays five in a row"),
        (["exact", engine(), "--size", "5x5"], "no exact odds"),
        (["simulate", "gomocup:absent-engine", "--size", "15x15"], "cannot run 'absent-engine'"),
    ],
)
def test_what_an_engine_cannot_do(arguments, cause):
    assert cause in ttt(*arguments, status=2).stderr
