"""One move in each of many games that are at different depths."""

import numpy as np
from numpy.typing import NDArray

from ttt_fast.kernels.base.jit import kernel
from ttt_fast.kernels.base.keys import HALF, Words, used_in
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.words import shift_down
from ttt_fast.kernels.referee.wins import OpenLines, completes_line


@kernel
def make_moves(
    lines: OpenLines,
    keys: Pointer,
    depths: Words,
    moving: NDArray[np.bool_],
    cells: Pointer,
    results: NDArray[np.float32],
    is_over: NDArray[np.bool_],
) -> None:
    """In each game that is `moving`, plays its cell, and sets its result for that mover: 1, 0 or -1.

    The games began on the empty board. A key has the marks of the side to move where X's would be, so each move swaps
    its halves. A move on a taken cell loses, and leaves no mark.
    """
    for game in range(len(depths)):
        if not moving[game]:
            continue
        key, word, bit = keys + game * lines.width, cells[game] >> 5, cells[game] & (HALF - 1)
        if (used_in(key[word]) >> bit) & 1:
            results[game], is_over[game] = -1, True
        else:
            key[word] |= 1 << bit
            depths[game] += 1
            wins = completes_line(lines, key, 0, cells[game])
            results[game], is_over[game] = wins, wins | (depths[game] == lines.places)
        for word in range(lines.width):
            key[word] = (key[word] << HALF) | shift_down(key[word], HALF)
