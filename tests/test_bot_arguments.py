"""Bots that take arguments, and which strategies are the same player."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import ttt_json

import ttt_fast
from ttt_fast import InputError, batch
from ttt_fast.bots.finding import BotName

SOURCE = """
import ttt_fast
with open("loads", "a") as loads: loads.write("x")
def choose(b, at=0, note=""): return b.open[at]
def starred(b, *at): return b.open[sum(at)]
@ttt_fast.batch
def many(boards, last):
    is_open = boards.reshape(-1, 9) == 0
    return 8 - is_open[:, ::-1].argmax(1) if last else is_open.argmax(1)
class Agent:
    def __init__(self, at=0): self.at = at
    def pick(self, b, shift=0): return b.open[self.at + shift]
    __call__ = pick
"""


@pytest.fixture(autouse=True)
def _bot_file():
    Path("bot.py").write_text(SOURCE)


def odds(strategy):
    return ttt_fast.exact(strategy, "first").fractions, ttt_fast.exact("center, last", strategy).fractions


@pytest.mark.parametrize(
    "call",
    [
        "choose(at=-1)",
        "choose(-1, note='a, b.py:c # d')",
        "starred(1, -2)",
        "many(True)",
        "Agent(-1).pick",
        "Agent(at=1).pick(shift=-2)",
        "Agent.pick(-1)",
        "Agent(at=-1)",
    ],
)
@pytest.mark.slow
def test_arguments_follow_the_board_or_go_to_the_class(call):
    assert odds(f"bot.py:{call}") == odds("last") != odds("bot.py:choose()")


def test_a_bot_in_a_module(monkeypatch):
    Path("installed/ttt_agents").mkdir(parents=True)
    Path("installed/ttt_agents/simple.py").write_text(SOURCE)
    monkeypatch.syspath_prepend("installed")
    assert odds("ttt_agents.simple:choose(-1)") == odds("last")
    with pytest.raises(InputError, match=r"cannot load ttt_agents\.other: ModuleNotFoundError"):
        ttt_fast.exact("ttt_agents.other:choose")


def test_the_arguments_become_the_keywords_of_a_partial():
    module = SimpleNamespace(choose=lambda b, at=0, note="": 0)
    found = BotName("bot.py", "choose(1, note=[2])").function_in([module])
    assert (type(found), found.args, found.keywords) == (partial, (), {"at": 1, "note": [2]})


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("choose(at=last)", "must be a Python literal.* not 'last'"),
        ("choose(print(1))", "must be a Python literal"),
        ("choose(ta=1)", r"choose\(b, at, note\).*unexpected keyword argument 'ta'"),
        ("many(lats=1)", "unexpected keyword argument 'lats'"),
        ("choose(1, 2, 3)", "too many positional"),
        ("choose(b=1)", "multiple values"),
        ("choose(at=1, at=2)", "repeated"),
        ("choose(at=1", "cannot read.*never closed"),
        ("choose(**{})", "cannot read"),
        ("choose(1).pick", "not a class"),
        ("Agent(ta=1).pick", r"cannot make Agent\(ta=1\).*'ta'"),
        ("Agent(1).drop", "no function named 'Agent.drop'"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(InputError, match=cause):
        ttt_fast.exact(f"bot.py:{call}")


def test_a_sweep_runs_the_file_once():
    found = ttt_json("sweep", "bot.py:choose(at={a})", "random", "--set", "a=0,-1")
    truth = [ttt_fast.exact(rule, "random").to_dict()["rates"] for rule in ("first", "last")]
    assert [row["rates"] for row in found["rows"]] == list(map(pytest.approx, truth))
    assert Path("loads").read_text() == "x"


def test_partials_are_named_by_their_arguments():
    @batch
    def leaning(boards, centre, model=None):
        return np.tile([1, 1, 1, 1, centre, 1, 1, 1, 1], (len(boards), 1))

    found = ttt_fast.tournament(partial(leaning, centre=np.float64(1)), partial(leaning, centre=9, model=object()))
    assert [each.strategy for each in found.standings] == ["leaning(centre=9, model=object)", "leaning(centre=1.0)"]


@dataclass
class Agent:
    rule: str = field(compare=False)
    table: object = None

    def __call__(self, board):
        return board.open if self.rule == "random" else board.open[0]


@pytest.mark.parametrize("table", [lambda: None, lambda: np.zeros(3)], ids=["equal", "an array"])
def test_agents_that_compare_equal_are_two_players(table):
    a, b = Agent("first", table()), Agent("random", table())
    assert ttt_fast.compare(a, b).margin == pytest.approx(ttt_fast.compare("first", "random").margin)
    found, truth = ttt_fast.tournament(a, against=b), ttt_fast.tournament("first", against="random")
    assert [match.rates for match in found.matches] == [pytest.approx(match.rates) for match in truth.matches]
