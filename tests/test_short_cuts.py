"""The incremental loop's short cuts past the interpreter, which must neither break a rule nor change a seed's games."""

import naive
import pytest
import released
from helpers import games_in

import ttt_fast
from ttt_fast.simulation.loops import BoardLoop

NEAREST = "win, block, nearest"
# X, O, the board, and a digest of the first games of seed 1.
RUNS = [
    ("win, block", "win, block", {"size": "20x20"}, "a585c851e019"),  # the longest tracks that fit in narrow vectors
    ("win, block", "win, block", {"size": "21x21", "first": "o"}, "d5f3493e51e7"),
    ("win, block", "intermediate", {"size": "3x26", "k": 3}, "cad0d11e5502"),
    ("win", "block", {"size": "26x7", "k": 4}, "a7c04c477607"),  # threats pile up
    ("win, block", "random", {"size": "26x26", "k": 9}, "2c12230d8ee3"),
    ("win, block", "win, block", {"size": "4x5", "k": 2}, "b4ce4c0b5daa"),
    ("win, block", "win, block", {"size": "6x6", "variant": "misere"}, "2e3c335bdaae"),  # many fill the board
    ("expert", "expert", {"size": "16x16"}, "b0548d1fa8d8"),  # the most cells that fit in one group of words
    ("expert", "scan-win, scan-block, nearest", {"size": "17x17"}, "cb61d9742b9b"),
    (NEAREST, NEAREST, {"size": "26x26", "openings": 3}, "4a7ded9150c3"),
    (NEAREST, "10%: edge, expert", {"size": "15x15"}, "5c8fe67b79ba"),
    ("nearest", "lowest", {"size": "9x9", "k": 9}, "2d3f1881f168"),
    (NEAREST, "win, block, edge", {"size": "9x9", "variant": "gravity"}, "4c6dfacd4f14"),
    ("strong", "win, block, nearest(minimax-4)", {"size": "11x11", "openings": 2}, "9e175518137e"),
]


@pytest.mark.parametrize(("x", "o", "board", "digest"), RUNS)
def test_a_seed_keeps_its_games(x, o, board, digest):
    ttt_fast.simulate(x, o, n=200, seed=1, stream=BoardLoop.stream, out="games.parquet", **board)
    assert released.digest(games_in("games.parquet")).startswith(digest)


@pytest.mark.parametrize("touching", range(1, 9))
@pytest.mark.parametrize("middle", [40, 256, 511])
def test_nearest_counts_every_neighbour(touching, middle):
    """Cells 256 and 511 have neighbours in two groups of words."""
    around = [middle + step for step in (-27, -26, -25, -1, 1, 25, 26, 27)]
    state = naive.State.empty(26, 26, 5)
    for far, near in enumerate(around[:touching]):
        state = state.play(650 + 2 * far).play(near)
    played = ttt_fast.simulate("nearest", start=state.text, n=500, seed=1, by="opening", **state.options)
    assert [group.cell for group in played.groups] == sorted(naive.moves("nearest", state))
