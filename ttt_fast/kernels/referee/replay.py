"""Replays recorded games, to find the first that cannot have been played."""

import numpy as np
from numpy.typing import NDArray

from ttt_fast.kernels.base.jit import inline, kernel
from ttt_fast.kernels.base.lists import span
from ttt_fast.kernels.planes.geometry import Geometry
from ttt_fast.kernels.planes.rollout import NO_MOVE

_OPEN = -1


@inline
def _completes_line(geometry: Geometry, owners: NDArray[np.int8], cell: int) -> bool:
    found = False
    for i in span(geometry.lines_through, cell):
        line, whole = geometry.lines + geometry.lines_through.items[i] * geometry.k, True
        for j in range(geometry.k):
            whole &= owners[line[j]] == owners[cell]
        found |= whole
    return found


@kernel
def first_impossible(
    geometry: Geometry, moves: NDArray[np.int16], winners: NDArray[np.int16], owners: NDArray[np.int8]
) -> int:
    """The game's number, or -1. moves[move, game]; `owners` is scratch, one for each cell."""
    for side in range(2):
        for i in span(geometry.start_marks, side):
            owners[geometry.start_marks.items[i]] = side
    for game in range(len(winners)):
        for place in range(geometry.places):
            owners[geometry.cell_at[place]] = _OPEN
        winner = length = 0
        for depth in range(len(moves)):
            cell, mover = moves[depth, game], geometry.first_mover + depth & 1
            if cell == NO_MOVE:
                continue
            if winner or depth != length or not 0 <= cell < geometry.cells or owners[cell] != _OPEN:
                return game
            owners[cell] = mover
            length += 1
            if geometry.start_ply + length >= 2 * geometry.k - 1 and _completes_line(geometry, owners, cell):
                winner = mover + 1
        if winner != winners[game] or (not winner and length < geometry.places):
            return game
    return -1
