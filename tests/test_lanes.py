"""The loop that plays `win, block` in SIMD lanes, held to the naive twin, the exact odds and the other loops."""

import math
import random
from functools import partial

import naive
import numpy as np
import pytest
from helpers import assert_near, games_in, read_position, simulate_on

import ttt_fast
from ttt_fast.bots.loading import players_of
from ttt_fast.kernels import lanes
from ttt_fast.kernels.base.jit import kernel
from ttt_fast.simulation.loops import BoardLoop, LaneLoop
from ttt_fast.simulation.run import new_run

BOTH = "win, block"
PAIRS = [(BOTH, BOTH), ("intermediate", "intermediate"), ("win, scan-block", "scan-win, block")]
simulate = partial(simulate_on, LaneLoop, seed=1)


@pytest.mark.parametrize(("x", "o"), PAIRS)
@pytest.mark.parametrize("game", [(15, 15, 5), (15, 15, 3), (3, 15, 4), (15, 3, 4), (9, 12, 2), (7, 7, 7), (6, 5, 4)])
@pytest.mark.slow
def test_every_move_is_one_that_the_twin_offers(x, o, game):
    chance = random.Random(sum(game))
    start = naive.random_state(naive.State.empty(*game, chance.choice("XO")), 1 if game[2] > 2 else 0, chance)
    simulate(x, o, n=70, start=start.text, out="games.parquet", **start.options)
    for moves, winner in games_in("games.parquet", every=23 if game == (15, 15, 5) else 5):
        state = start
        for cell in moves:
            assert not naive.result(state) and cell in naive.moves(x if state.me == "X" else o, state)
            state = state.play(cell)
        assert naive.result(state) == ["draw", "x", "o"][winner]


@pytest.mark.parametrize("by", ["length", "opening"])
@pytest.mark.parametrize(
    "board", [{}, {"size": "3x5", "k": 3, "first": "o"}, {"size": "4x4", "k": 3, "variant": "misere", "moves": "0"}]
)
def test_it_approaches_the_exact_odds(board, by):
    games = 2_000_000
    played, truth = simulate(BOTH, n=games, by=by, **board), ttt_fast.exact(BOTH, by=by, **board)
    for found, exact in zip(played.groups, truth.groups, strict=True):
        assert (found.length, found.cell) == (exact.length, exact.cell)
        assert found.share == pytest.approx(exact.share, abs=5 * math.sqrt(exact.share / games))
        assert_near(found, exact.rates)


def test_each_of_three_threats_is_as_likely_to_be_blocked_or_to_win():
    """On 3x4 with k=2, the first mark threatens each of its neighbours."""
    simulate(BOTH, size="3x4", k=2, n=72_000, out="games.parquet")
    ends = [moves[1:] for moves, _ in games_in("games.parquet") if moves[0] == 0]
    assert {end: ends.count(end) for end in set(ends)} == pytest.approx(
        {(a, b): 1000 for a in (1, 4, 5) for b in (1, 4, 5) if a != b}, abs=160
    )


def test_the_lengths_on_15x15_are_those_of_the_other_loop():
    runs = (simulate_on(loop, BOTH, size=15, n=300_000, by="length", seed=1) for loop in (LaneLoop, BoardLoop))
    shares = [{group.length: group.share for group in run.groups} for run in runs]
    ours, theirs = (np.cumsum([each.get(length, 0) for length in range(226)]) for each in shares)
    assert abs(ours - theirs).max() < 2.3 * math.sqrt(2 / 300_000)  # Kolmogorov and Smirnov, at one in 20,000


def test_a_game_depends_only_on_the_seed_and_its_number():
    start = read_position(size=11)
    run = new_run(start, *players_of(start, BOTH, BOTH), seed=5)
    whole, part = (run.record(games)[1] for games in (range(200), range(77, 80)))
    assert isinstance(run.loop, LaneLoop) and (whole.moves[:, 77:80] == part.moves).all()


@kernel
def draw_ranks(state):
    lanes._draw_ranks(state)


def test_a_draw_that_would_be_biased_is_made_again():
    """The top 24 bits of each are 0. With 225 cells that is rejected, and with 64 no number is."""
    for size, is_rejected in (("15x15", True), ("8x8", False)):
        state = lanes.new_lanes(read_position(size=size), [(False, False)] * 2)
        words, generators = state.words.array.reshape(-1, lanes.LANES), state.random_words.array.reshape(4, -1)
        words[lanes._LEFT], generators[0] = state.places, range(lanes.LANES)
        draw_ranks(state)
        assert len(set(words[lanes._RANK])) > lanes.LANES / 2 if is_rejected else not words[lanes._RANK].any()


@pytest.mark.parametrize(
    ("o", "board"),
    [
        ("win", {}),
        ("block, win", {}),
        ("10%: random, win, block", {}),
        ("win, block, center", {}),
        (BOTH, {"size": "16x15"}),
        (BOTH, {"variant": "gravity"}),
        (BOTH, {"moves": "0 30 1 31 2 32 3"}),
    ],
)
def test_it_leaves_other_matches_to_the_other_loops(o, board):
    start = read_position(**{"size": "15x15"} | board)
    assert not isinstance(new_run(start, *players_of(start, BOTH, o), seed=1).loop, LaneLoop)
