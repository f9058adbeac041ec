"""The incremental board and its interpreter, held to the naive twin, to exact odds, and to the bit-sliced loop."""

import math
import random
import subprocess
import sys
from fractions import Fraction
from functools import partial

import expected
import naive
import numpy as np
import pyarrow.parquet as pq
import pytest
from helpers import assert_near, games_in, read_position, simulate_on
from test_rules import COMPOUND

import ttt_fast
from ttt_fast.bots.loading import players_of
from ttt_fast.kernels.base.jit import kernel
from ttt_fast.kernels.board.board import make, new_board, set_up, take_back
from ttt_fast.rules.vocabulary import NAMED, RULES
from ttt_fast.simulation.loops import BoardLoop, LaneLoop, PlaneLoop
from ttt_fast.simulation.run import new_run

ANY_BOARD = [name for name, rule in RULES.items() if not rule.only_3x3 and not rule.needs_solution]
simulate = partial(simulate_on, BoardLoop, seed=1, threads=1)


def assert_plays_as_its_twin(text, state):
    """The first moves are just the cells that the twin offers, each at its own rate."""
    truth = naive.moves(text, state)
    games = math.ceil(25 / min(truth.values()))
    groups = simulate(text, start=state.text, n=games, by="opening", **state.options).groups
    assert [group.cell for group in groups] == sorted(truth), (text, state.text)
    for group in groups:
        mean = games * truth[group.cell]
        assert abs(sum(group.counts) - mean) < 6 * math.sqrt(mean), (text, state.text)


@pytest.mark.parametrize("text", [*RULES, *NAMED, *COMPOUND])
@pytest.mark.slow
def test_a_rule_on_3x3(text):
    states = [state for first in "XO" for state in naive.reachable(naive.State(me=first)) if not naive.result(state)]
    for state in random.Random(text).sample(states, 40):
        assert_plays_as_its_twin(text, state)


@pytest.mark.parametrize("game", [(3, 3, 2), (3, 7, 5), (6, 5, 4), (9, 8, 3), (12, 13, 5), (3, 26, 9), (19, 4, 17)])
@pytest.mark.slow
def test_every_rule_on_sampled_positions(game):
    chance = random.Random(1)
    for marks in [0, 1, *chance.choices(range(game[0] * game[1]), k=4)]:
        state = naive.random_state(naive.State.empty(*game, chance.choice("XO")), marks, chance)
        for name in ANY_BOARD:
            assert_plays_as_its_twin(name, state)
            assert_plays_as_its_twin(f"{name}(not(last(win, block, highest)))", state)
        for both in ("win, block", "intermediate", "win, scan-block"):
            assert_plays_as_its_twin(both, state)


@pytest.mark.parametrize(("x", "o", "odds"), expected.ODDS)
def test_rates_approach_the_exact_odds(x, o, odds):
    assert_near(simulate(x, o, n="200k"), map(Fraction, odds.split()))


MATCHES = [
    ("win, block", "win, block"),
    ("win, block", "block"),
    ("intermediate", "win, block"),
    ("random", "random"),
    ("expert", "expert"),
    ("50%: fork, block-fork, their-fork", "30%: threat, scan-win(edge), block-fork(corner, edge)"),
    ("win, block, liveliest", "20%: random, win, block, nearest"),
    ("gt>5: nearest(liveliest)", "lt=3: liveliest, opposite-corner, lowest"),
]


@pytest.mark.parametrize(("x", "o"), MATCHES)
@pytest.mark.parametrize("board", [{"size": "3x5", "k": 3}, {"size": "3x4", "k": 2, "first": "o"}])
def test_whole_games_approach_the_exact_lengths(x, o, board):
    """What the rules remember from move to move is at work here, and not in a single position."""
    played, truth = simulate(x, o, n="100k", by="length", **board), ttt_fast.exact(x, o, by="length", **board)
    shares = {group.length: group.share for group in played.groups}
    assert_near(played, truth.rates)
    assert shares.keys() <= {group.length for group in truth.groups}
    for group in truth.groups:
        assert shares.get(group.length, 0) == pytest.approx(group.share, abs=5 * math.sqrt(group.share / 1e5) + 3e-5)


@pytest.mark.parametrize(("x", "o"), MATCHES)
def test_both_loops_give_the_same_rates_on_a_large_board(x, o):
    games, means = 20_000, []
    runs = [simulate_on(loop, x, o, size="11x13", n=games, by="length", seed=1) for loop in (BoardLoop, PlaneLoop)]
    for run in runs:
        mean = sum(group.length * group.share for group in run.groups)
        means.append((mean, sum((group.length - mean) ** 2 * group.share for group in run.groups) / games))
    assert abs(means[0][0] - means[1][0]) <= 5 * math.sqrt(means[0][1] + means[1][1])
    assert runs[0].rates == pytest.approx(runs[1].rates, abs=5 * math.sqrt(0.5 / games))


@pytest.mark.parametrize(("x", "o"), MATCHES)
def test_every_move_of_a_recorded_game_is_one_that_the_twin_offers(x, o):
    start = naive.State.empty(9, 10, 5).play(44)
    simulate(x, o, start=start.text, n=6, out="games.parquet", **start.options)
    for moves, winner in games_in("games.parquet"):
        state = start
        for cell in moves:
            assert not naive.result(state)
            assert cell in naive.moves(x if state.me == "X" else o, state)
            state = state.play(cell)
        assert naive.result(state) == ["draw", "x", "o"][winner]


def test_a_seed_gives_the_same_games_however_they_are_played():
    run = partial(ttt_fast.simulate, "10%: random, expert", "win, block, nearest", size="26x26", seed=4)
    counts = run(n=20_000, threads=1, out="one.parquet").counts
    assert run(n=20_000, threads=2, out="parts").counts == run(n=20_000).counts == counts
    assert run(n=20_000, distinct=True).counts == counts
    run(n=7, out="short.parquet")
    whole = pq.read_table("one.parquet")
    assert pq.read_table("parts").equals(whole)
    assert pq.read_table("short.parquet").equals(whole[:7])
    pq.write_table(whole, "plain.parquet")  # without our footer, so that every game is replayed
    assert sum(move.games for move in ttt_fast.best(games="plain.parquet", size="26x26").moves) == 20_000


@pytest.mark.parametrize(
    ("text", "board", "loop"),
    [
        ("win, block", {"size": "9x9"}, PlaneLoop),
        ("win, block", {"size": "10x10"}, LaneLoop),
        ("intermediate", {"size": "15x15"}, LaneLoop),
        ("win, block", {"size": "16x16"}, BoardLoop),
        ("win", {"size": "11x11"}, PlaneLoop),
        ("win", {"size": "12x12"}, BoardLoop),
        ("expert", {"size": "11x11"}, BoardLoop),
        ("win, block, nearest", {"size": "14x14"}, BoardLoop),
        ("weighted", {"size": "14x14"}, BoardLoop),
        ("win, block, liveliest", {"size": "14x14"}, PlaneLoop),
        ("10%: random, weighted", {"size": "14x14"}, PlaneLoop),
        ("nearest(edge)", {"size": "14x14"}, PlaneLoop),
        ("win, block", {"size": "14x14", "variant": "gravity"}, PlaneLoop),
        ("win, block, liveliest", {"size": "15x15"}, BoardLoop),
    ],
)
def test_the_faster_loop_is_chosen(text, board, loop):
    start = read_position(**board)
    assert type(new_run(start, *players_of(start, text, text), seed=1).loop) is loop


def test_a_small_board_compiles_nothing_of_this():
    script = "import ttt_fast; ttt_fast.simulate('expert', n=9); from ttt_fast.kernels.incremental.rollout import *"
    assert (
        subprocess.check_output([sys.executable, "-c", f"{script}; print(play_games.signatures)"], text=True) == "[]\n"
    )


@kernel
def make_and_take_back(board, kept, made):
    set_up(board, 0)
    for ply in range(made):
        make(board, board.moves[ply], ply)
    for ply in range(made - 1, kept - 1, -1):
        take_back(board, ply)


@pytest.mark.parametrize(("size", "k"), [("15x15", 5), ("4x4", 2), ("26x12", 10)])
def test_taking_moves_back_restores_the_board(size, k):
    start, states = read_position(None, size, k), []
    order = np.random.default_rng(1).permutation(start.game.cells)
    for made in (len(order) // 3, len(order)):
        board = new_board(start, most_lacking=2)
        board.moves.array[:] = order
        make_and_take_back(board, len(order) // 3, made)
        states.append(board.state.array.tolist())
    assert states[0] == states[1] != board.start_state.array.tolist()
