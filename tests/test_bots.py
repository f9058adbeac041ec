import random
from collections import Counter
from pathlib import Path

import naive
import numpy as np
import pytest
from helpers import assert_near, games_in, ttt, ttt_json

import ttt_fast
from ttt_fast import InputError


def first_open(board):
    return board.index(".")


def any_open(board):
    return [cell for cell, mark in enumerate(board) if mark == "."]


def leaning(board):
    first, *rest = any_open(board)
    return {first: 0.3 + 0.7 / (len(rest) + 1), **dict.fromkeys(rest, 0.7 / (len(rest) + 1))}


@pytest.mark.parametrize(
    ("bot", "rules"),
    [
        (first_open, "first"),
        (any_open, "random"),
        (leaning, "30%: first"),
        (lambda b: np.array(any_open(b))[-1], "last"),
    ],
)
def test_a_bot_works_wherever_its_rules_do(bot, rules):
    odds = ttt_fast.exact(rules, "win").rates
    assert ttt_fast.exact(bot, "win").rates == pytest.approx(odds)
    assert_near(ttt_fast.simulate(bot, "win", seed=1), odds)
    assert len({ttt_fast.simulate(bot, "win", n=1000, seed=1, threads=threads).counts for threads in (1, 2)}) == 1
    assert_near(ttt_fast.simulate(bot, seed=1, start="....O...."), ttt_fast.exact(rules, start="....O....").rates)
    assert ttt_fast.best("X........", against=bot).best == ttt_fast.best("X........", against=rules).best
    assert ttt_fast.audit(bot).o.losing_classes == ttt_fast.audit(rules).o.losing_classes
    assert len({round(each.score, 9) for each in ttt_fast.tournament(bot, rules).standings}) == 1


@pytest.mark.parametrize("question", [ttt_fast.exact, ttt_fast.simulate])
def test_a_bot_is_asked_once_where_it_can_be_and_nowhere_else(question):
    asked = Counter()

    def bot(board):
        asked[board] += 1
        return any_open(board)

    question(bot, "win, block")
    met = set()
    for moves, _, _ in naive.games("random", "win, block", naive.State()):
        state = naive.State()
        for cell in moves:
            met.add(state.board if state.me == "X" else "." * 9)
            state = state.play(cell)
    assert set(asked) == met
    assert len(met) < asked.total() < 1.05 * len(met), "only a spot check asks again"


def test_a_bot_that_meets_few_positions_plays_on_a_large_board():
    ttt_fast.simulate(first_open, "last", size="19x19", k=19, n=5, out="bot.parquet")
    ttt_fast.simulate("first", "last", size="19x19", k=19, n=5, out="rules.parquet")
    assert games_in("bot.parquet") == games_in("rules.parquet")


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        (lambda board: 4, r"played 4 on the board .{3}/.X./.{3}.*taken"),
        (lambda board: 9, "played 9.*0 to 8"),
        (lambda board: -1, "played -1"),
        (lambda board: None, "returned None"),
        (lambda board: "4", "returned '4'"),
        (lambda board: True, "returned True"),
        (lambda board: [], r"returned \[\]"),
        (lambda board: {0: 2, 1: -1}, "returned"),
        (lambda board: {0: float("nan")}, "returned"),
        (lambda board: board[99], r"raised IndexError.*test_bots.py, line.* board \.\.\./"),
        (lambda board, chance=random.Random(1): chance.choice(any_open(board)), "two different answers"),  # noqa: B008
    ],
)
def test_a_bad_bot_is_reported_with_its_board(bot, cause):
    with pytest.raises(InputError, match=cause):
        ttt_fast.simulate(bot, "random")


def test_a_bot_in_a_file():
    Path("helper.py").write_text("EMPTY = '.'")
    Path("bot.py").write_text(
        "from helper import EMPTY\ndef choose(board):\n    print('thinking')\n    return board.index(EMPTY)\n"
    )
    Path("broken.py").write_text("def choose(:")
    assert ttt_json("exact", "bot.py:choose", "random")["rates"] == ttt_json("exact", "first", "random")["rates"]
    for strategy, cause in [
        ("bot.py", "bot.py:choose"),
        ("bot.py:pick", "no function"),
        ("no.py:f", "no bot file"),
        ("broken.py:f", "SyntaxError"),
    ]:
        assert cause in ttt("exact", strategy, status=2).stderr
