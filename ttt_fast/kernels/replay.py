"""Replays recorded games, to find the first that cannot have been played."""

import numpy as np
from numpy.typing import NDArray

from ttt_fast.kernels.board import Board, span
from ttt_fast.kernels.jit import inline, kernel
from ttt_fast.kernels.rollout import NO_MOVE

_OPEN = -1


@inline
def _completes_line(board: Board, owners: NDArray[np.int8], cell: int) -> bool:
    found = False
    for i in span(board.lines_through, cell):
        line, whole = board.lines + board.lines_through.items[i] * board.k, True
        for j in range(board.k):
            whole &= owners[line[j]] == owners[cell]
        found |= whole
    return found


@kernel
def first_impossible(
    board: Board, moves: NDArray[np.int16], winners: NDArray[np.int16], owners: NDArray[np.int8]
) -> int:
    """The game's number, or -1. moves[move, game]; `owners` is scratch, one for each cell."""
    for side in range(2):
        for i in span(board.start_marks, side):
            owners[board.start_marks.items[i]] = side
    for game in range(len(winners)):
        for place in range(board.places):
            owners[board.cell_at[place]] = _OPEN
        winner = length = 0
        for depth in range(len(moves)):
            cell, mover = moves[depth, game], board.first_mover + depth & 1
            if cell == NO_MOVE:
                continue
            if winner or depth != length or not 0 <= cell < board.cells or owners[cell] != _OPEN:
                return game
            owners[cell] = mover
            length += 1
            if board.start_ply + length >= 2 * board.k - 1 and _completes_line(board, owners, cell):
                winner = mover + 1
        if winner != winners[game] or (not winner and length < board.places):
            return game
    return -1
