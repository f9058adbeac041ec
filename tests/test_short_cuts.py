"""The incremental loop's short cuts past the interpreter, which must not break a rule."""

from functools import reduce

import naive
import pytest
from helpers import games_in, simulate_on

import ttt_fast
from ttt_fast.simulation.loops import BoardLoop

NEAREST = "win, block, nearest"
RUNS = [
    ("win, block", "win, block", {"size": "20x20"}),  # the longest tracks that fit in narrow vectors
    ("win, block", "win, block", {"size": "21x21", "first": "o"}),
    ("win, block", "intermediate", {"size": "3x26", "k": 3}),
    ("win", "block", {"size": "26x7", "k": 4}),  # threats pile up
    ("win, block", "random", {"size": "26x26", "k": 9}),
    ("win, block", "win, block", {"size": "4x5", "k": 2}),
    ("win, block", "win, block", {"size": "6x6", "variant": "misere"}),  # many fill the board
    ("expert", "expert", {"size": "16x16"}),  # the most cells that fit in one group of words
    ("expert", "scan-win, scan-block, nearest", {"size": "17x17"}),
    (NEAREST, NEAREST, {"size": "26x26"}),
    (NEAREST, "10%: edge, expert", {"size": "15x15"}),
    ("nearest", "lowest", {"size": "9x9", "k": 9}),
    (NEAREST, "win, block, edge", {"size": "9x9", "variant": "gravity"}),
]


@pytest.mark.parametrize(("x", "o", "board"), RUNS)
@pytest.mark.slow
def test_a_game_ends_with_moves_that_the_twin_offers(x, o, board):
    """Only its end, since the twin is slow on such boards."""
    played = simulate_on(BoardLoop, x, o, n=2, seed=1, out="games.parquet", **board)
    rows, columns = map(int, played.size.split("x"))
    for moves, winner in games_in("games.parquet"):
        state = naive.State.empty(rows, columns, played.k, played.turn.upper(), played.variant)
        state = reduce(naive.State.play, moves[:-20], state)
        for cell in moves[-20:]:
            assert not naive.result(state)
            assert cell in naive.moves(x if state.me == "X" else o, state)
            state = state.play(cell)
        assert naive.result(state) == ["draw", "x", "o"][winner]


@pytest.mark.parametrize("touching", range(1, 9))
@pytest.mark.parametrize("middle", [40, 256, 511])
@pytest.mark.slow
def test_nearest_counts_every_neighbour(touching, middle):
    """Cells 256 and 511 have neighbours in two groups of words."""
    around = [middle + step for step in (-27, -26, -25, -1, 1, 25, 26, 27)]
    state = naive.State.empty(26, 26, 5)
    for far, near in enumerate(around[:touching]):
        state = state.play(650 + 2 * far).play(near)
    played = ttt_fast.simulate("nearest", start=state.text, n=500, seed=1, by="opening", **state.options)
    assert [group.cell for group in played.groups] == sorted(naive.moves("nearest", state))
