"""`minimax-D[...]` in Connect Four, on one thread: beside C, and with the same weights as a compiled function."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Row, baseline, faster, output, rates_in_turn
from heuristics import TEXTBOOK
from playing import speed

import ttt_fast
from ttt_fast.game import new_game

LINES = np.array(new_game(variant="gravity").lines)
WORTHS = np.zeros((5, 5))  # [my marks, their marks]
WORTHS[2, 0], WORTHS[3, 0], WORTHS[0, 3] = 2, 5, -4


@ttt_fast.jit
def textbook(board: np.ndarray) -> float:
    """It looks at every line, as a course's would."""
    total, cells = 0.0, board.flat
    for row in range(6):
        total += 3 * (board[row, 3] == 1)
    for line in range(len(LINES)):
        mine = theirs = 0
        for at in range(4):
            mine += cells[LINES[line, at]] == 1
            theirs += cells[LINES[line, at]] == -1
        total += WORTHS[mine, theirs]
    return total


def rows() -> Iterator[Row]:
    """Also checks our rates against the C's."""
    program = baseline("minimax", 6, 7, 4)
    for depth, games in ((2, 30_000), (4, 4000), (6, 500)):
        terms, function = (f"10%: random, minimax-{depth}[{each}]" for each in (TEXTBOOK, f"{__name__}:textbook"))
        rates = ttt_fast.simulate(terms, variant="gravity", n=10 * games).rates
        assert np.allclose(rates, output(program, depth, 10 * games)[:3], atol=games**-0.5)
        ours, theirs, compiled = rates_in_turn(
            9,
            partial(speed, terms, games, variant="gravity"),
            lambda depth=depth, games=games: output(program, depth, games)[-1],
            partial(speed, function, games // 10, variant="gravity"),
        )
        yield faster(f"terms, depth {depth}", ours, "minimax.c", theirs)
        yield faster(f"a compiled evaluation, depth {depth}", compiled, "terms", ours)
