"""Replays recorded games, to find how each one ends."""

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game.position import DRAW, NO_MOVE, Position
from ttt_fast.kernels.base.jit import kernel
from ttt_fast.kernels.base.keys import ABSENT, HALF, Words, place_numbers, used_in
from ttt_fast.kernels.base.pointers import Pointer, integers
from ttt_fast.kernels.referee.wins import OpenLines, completes_line, open_lines_of

UNFINISHED, IMPOSSIBLE = 3, 4


def replayed(start: Position, moves: NDArray[np.int16]) -> NDArray[np.int16]:
    """[game]: its outcome, UNFINISHED or IMPOSSIBLE, from moves[move, game]."""
    lines, outcomes = open_lines_of(start), np.empty(moves.shape[1], np.int16)
    _replay(lines, place_numbers(start), start.mover, moves, outcomes, integers([0] * lines.width))
    return outcomes


@kernel
def _replay(
    lines: OpenLines,
    place_of: Words,
    first_mover: int,
    moves: NDArray[np.int16],
    outcomes: NDArray[np.int16],
    key: Pointer,
) -> None:
    """`key` is scratch."""
    for game in range(len(outcomes)):
        for word in range(lines.width):
            key[word] = 0
        outcome, length = UNFINISHED, 0
        for depth in range(len(moves)):
            cell, mover = moves[depth, game], (first_mover + depth) & 1
            if cell == NO_MOVE:
                continue
            if outcome != UNFINISHED or depth != length or not 0 <= cell < len(place_of) or place_of[cell] == ABSENT:
                outcome = IMPOSSIBLE
                break
            word, bit = divmod(place_of[cell], HALF)
            if (used_in(key[word]) >> bit) & 1:
                outcome = IMPOSSIBLE
                break
            key[word] |= 1 << (bit + mover * HALF)
            length += 1
            if completes_line(lines, key, mover, place_of[cell]):
                outcome = 2 * mover
        outcomes[game] = DRAW if outcome == UNFINISHED and length == lines.places else outcome
