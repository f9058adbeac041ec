"""Replays recorded games, to find the first that cannot have been played."""

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game.position import DRAW, NO_MOVE, Position
from ttt_fast.kernels.base.jit import kernel
from ttt_fast.kernels.base.keys import ABSENT, HALF, Words, place_numbers, used_in
from ttt_fast.kernels.base.pointers import Pointer, integers
from ttt_fast.kernels.referee.wins import OpenLines, completes_line, open_lines_of


def first_impossible(start: Position, moves: NDArray[np.int16], outcomes: NDArray[np.int16]) -> int | None:
    """The number of the first game with an illegal move, or an outcome that its moves[move, game] do not give."""
    lines = open_lines_of(start)
    game = _replay(lines, place_numbers(start), start.mover, moves, outcomes, integers([0] * lines.width))
    return game if game < len(outcomes) else None


@kernel
def _replay(
    lines: OpenLines,
    place_of: Words,
    first_mover: int,
    moves: NDArray[np.int16],
    outcomes: NDArray[np.int16],
    key: Pointer,
) -> int:
    """Returns how many games came before the first impossible one. `key` is scratch."""
    for game in range(len(outcomes)):
        for word in range(lines.width):
            key[word] = 0
        outcome, length = DRAW, 0
        for depth in range(len(moves)):
            cell, mover = moves[depth, game], (first_mover + depth) & 1
            if cell == NO_MOVE:
                continue
            if outcome != DRAW or depth != length or not 0 <= cell < len(place_of) or place_of[cell] == ABSENT:
                return game
            word, bit = divmod(place_of[cell], HALF)
            if (used_in(key[word]) >> bit) & 1:
                return game
            key[word] |= 1 << (bit + mover * HALF)
            length += 1
            if completes_line(lines, key, mover, place_of[cell]):
                outcome = 2 * mover
        if outcome != outcomes[game] or (outcome == DRAW and length < lines.places):
            return game
    return len(outcomes)
