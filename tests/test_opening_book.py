"""Connect Four from its first move. The openings in data/ were solved by bitbully."""

import json
import random
import subprocess
import sys

import naive
import numpy as np
import pytest
from helpers import ROOT, read_position

import ttt_fast
from ttt_fast.kernels.lookahead import connect_four, connect_four_book
from ttt_fast.solving.perfect_play import solver_for

GRAVITY = {"variant": "gravity"}
OPENINGS = [json.loads(line) for line in (ROOT / "tests/data/connect-four-openings.jsonl").read_text().splitlines()]
EMPTY = naive.State.empty(6, 7, 4, variant="gravity")


def by_column(verdicts):
    found = {cell % 7: list(verdict) for cell, verdict in verdicts.items()}
    return [found.get(column) for column in range(7)]


@pytest.mark.parametrize("first", "xo")
def test_every_moves_value_and_distance(first):
    for case in OPENINGS:
        position = read_position(moves=case["moves"] or None, first=first, **GRAVITY)
        assert by_column(solver_for(position).solve(60)) == case["columns"], case["moves"]


def test_each_verdict_comes_with_a_game_of_its_length():
    for move in ttt_fast.best(moves="4453", **GRAVITY).moves:
        start = read_position(moves="4453", **GRAVITY)
        end = read_position(moves=[*start.moves, *move.continuation], **GRAVITY)
        assert (len(move.continuation), end.result) == (move.plies, "x" if move.value == "win" else "o")


@pytest.mark.parametrize("count", [2, pytest.param(20, marks=pytest.mark.slow)])
def test_the_book_agrees_with_our_own_search(count, monkeypatch):
    chance = random.Random(count)
    states = [naive.random_state(EMPTY, 11, chance) for _ in range(count)]
    positions = [read_position(state.text, **state.options) for state in states]
    from_book = [solver_for(position).solve(60) for position in positions]
    connect_four.kept_tables.cache_clear()
    monkeypatch.setattr(connect_four, "book_for", lambda start: connect_four_book._NO_BOOK)
    assert from_book == [solver_for(position).solve(600) for position in positions]


@pytest.mark.parametrize("rule", ["optimal", "perfect"])
@pytest.mark.slow
def test_the_rules_offer_the_best_columns(rule):
    for case in OPENINGS:
        worths = [({"win": 1, "draw": 0, "loss": -1}[value], plies) for value, plies in case["columns"]]
        standings = [naive.standing(each)[: 1 + (rule == "perfect")] for each in worths]
        played = ttt_fast.simulate(
            f"gt={len(case['moves']) + 1}: {rule}", moves=case["moves"] or None, n=200, by="opening", **GRAVITY
        )
        assert sorted(group.cell % 7 for group in played.groups) == naive.most(range(7), standings.__getitem__)


def test_perfect_wins_every_game_as_x():
    assert ttt_fast.simulate("perfect", "5%: random, strong", n=20, **GRAVITY).counts.x == 20


def test_values_of_the_empty_board():
    assert ttt_fast.values(np.zeros((1, 6, 7)), **GRAVITY)[0, 35:].tolist() == [-1, -1, 0, 1, 0, -1, -1]


def test_a_review_judges_every_move():
    for moves, blunders in (("444", [False] * 3), ("11", [True] * 2)):
        assert [move.blunder for move in ttt_fast.review(moves, **GRAVITY).moves] == blunders


def test_a_position_that_is_past_the_book_does_not_load_it():
    code = "import sys, ttt_fast; ttt_fast.best(moves='51113212144162', variant='gravity'); print(*sys.modules)"
    assert "bitbully" not in subprocess.check_output([sys.executable, "-c", code], text=True)
