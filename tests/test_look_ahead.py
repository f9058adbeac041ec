"""The rules that look ahead, held to their naive twins and to known odds."""

import math
import random
import threading
from collections import Counter
from fractions import Fraction
from functools import partial

import expected
import naive
import pytest
from helpers import assert_near, games_in, ttt_json, wait_until
from test_large_boards import assert_plays_as_its_twin
from test_rules import assert_agrees

import ttt_fast
from ttt_fast import InputError
from ttt_fast.runtime.threads import StoppedError, stopping_when

ON_3X3 = [state for state in naive.reachable(naive.State()) if not naive.result(state)]


@pytest.mark.parametrize(
    "name", ["potential", "forcing-1", "forcing-2", "forcing-4", *(f"minimax-{d}" for d in range(1, 8))]
)
@pytest.mark.slow
def test_every_3x3_position(name):
    assert_agrees(name, ON_3X3)
    assert_agrees(f"{name}(not(last(win, block, highest)))", ON_3X3[::3])


@pytest.mark.parametrize(
    ("game", "depth"), [((3, 5, 2), 5), ((4, 4, 3), 5), ((4, 5, 4), 5), ((6, 5, 4), 4), ((7, 7, 4), 3), ((9, 9, 5), 2)]
)
@pytest.mark.slow
def test_sampled_larger_positions(game, depth):
    chance, cells = random.Random(2), game[0] * game[1]
    for marks in chance.choices(range(cells // 3, cells * 3 // 4), k=8):
        state = naive.random_state(naive.State.empty(*game, chance.choice("XO")), marks, chance)
        for name in ("potential", "forcing-4", f"minimax-{depth - 1}", f"minimax-{depth}"):
            for text in (name, f"{name}(not(win, block, highest))"):
                assert_agrees(text, [state])
                assert_plays_as_its_twin(text, state)


@pytest.mark.parametrize(("x", "o", "odds"), expected.LOOK_AHEAD_ODDS)
def test_odds(x, o, odds):
    assert ttt_fast.exact(x, o).fractions == tuple(map(Fraction, odds.split()))
    assert_near(ttt_fast.simulate(x, o, n="50k", seed=1), map(Fraction, odds.split()))


@pytest.mark.parametrize(("depth", "losses"), expected.MINIMAX_LOSSES.items())
def test_losing_games(depth, losses):
    found = ttt_fast.audit(f"minimax-{depth}", limit=0)
    assert (found.x.losing_games, found.o.losing_games) == losses


def test_seeing_to_the_end_is_perfect_play():
    assert ttt_fast.exact("minimax-12", "win", size="3x4").rates == ttt_fast.exact("perfect", "win", size="3x4").rates


@pytest.mark.parametrize(("moves", "cells"), expected.FORCING_WINS)
def test_the_shortest_forcing_wins(moves, cells):
    start = ttt_fast.best(moves=moves, size="15x15", seconds=0.01).board
    for rules, wanted in (("forcing-4, 0", [0]), ("forcing-5, 0", cells), ("forcing-32", cells)):
        assert [group.cell for group in ttt_fast.simulate(rules, start=start, n=200, by="opening").groups] == wanted


@pytest.mark.parametrize(("moves", "playouts"), [((), 5), ((4,), 30), ((0, 4, 8), 60)])
@pytest.mark.slow
def test_mcts_chooses_as_its_twin_does(moves, playouts):
    state, chance, tries = naive.State(), random.Random(1), 2000
    for cell in moves:
        state = state.play(cell)
    twin = Counter(naive.uct(state, playouts, chance) for _ in range(tries))
    ours = ttt_fast.simulate(f"mcts-{playouts}", start=state.board, n=100_000, seed=1, by="opening")
    for group in ours.groups:
        assert abs(twin[group.cell] - tries * group.share) < 5 * math.sqrt(tries * group.share) + 2


def test_mcts_chooses_among_the_given_cells():
    groups = ttt_fast.simulate("mcts-50(edge)", n=500, by="opening").groups
    assert [group.cell for group in groups] == [1, 3, 5, 7]


def test_mcts_has_no_exact_odds():
    with pytest.raises(InputError, match=r"samples its moves.*simulate"):
        ttt_fast.exact("win, mcts-10")
    assert ttt_fast.tournament("mcts-10", "win", n=10).method == "simulation"


def test_a_seed_gives_the_same_games_on_any_threads():
    run = partial(ttt_fast.simulate, "win, mcts-40", "10%: random, strong", size="7x7", k=4, seed=3)
    run(n=700, threads=2, out="two.parquet")
    run(n=20, threads=1, out="one.parquet")
    assert games_in("one.parquet") == games_in("two.parquet")[:20]


def test_some_3x3_positions():
    for name in ("potential", "forcing-2", "minimax-4"):
        assert_agrees(name, ON_3X3[::10])


def test_a_search_that_would_never_end_stops_when_it_is_told_to():
    ttt_fast.simulate("minimax-1", size="15x15", n=1)
    threads = threading.active_count()
    for rules in ("minimax-64", "mcts-1000000"):
        with pytest.raises(StoppedError), stopping_when(lambda: True):
            ttt_fast.simulate(rules, size="26x26", n=4)
    wait_until(lambda: threading.active_count() <= threads)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("minimax", "minimax-"), ("minimax-0", "1 to 64"), ("mcts-1,000", "comma"), ("minmax-3", "minimax")],
)
def test_mistakes(text, cause):
    with pytest.raises(InputError, match=cause):
        ttt_fast.simulate(text)


def test_they_are_listed():
    assert "minimax-D" in [rule["name"] for rule in ttt_json("strategies")["look_ahead"]]
