"""Finds the game that shows a proved win, from a search that only says yes or no."""

import math
from collections.abc import Callable, Sequence

from ttt_fast.game import Cells

_GLANCE = 20_000  # positions

# Whether the winner wins after some moves, within so many plies that count those moves too. None if that takes a
# search of more than so many positions.
Wins = Callable[[Cells, int, float], bool | None]


def winning_game(
    wins: Wins, moves_after: Callable[[Cells], Sequence[int]], cell: int, is_winners: bool, plies: int, is_exact: bool
) -> Cells:
    """It begins with `cell`, after which the winner is known to win within `plies`, or in just that many if `is_exact`.

    The winner takes the quickest win that a glance can find, and the loser holds out as long as a glance shows it can.
    """
    line: Cells = (cell,)
    # The most plies that are known not to be enough. Only every second ply can end the game for the winner.
    too_few = plies - 2 if is_exact else plies % 2 - 2
    while True:
        while too_few + 2 < plies and (answer := wins(line, too_few + 2, _GLANCE)) is not None:
            plies, too_few = (too_few + 2, too_few) if answer else (plies, too_few + 2)
        if len(line) == plies:
            return line
        winner_moves = (len(line) % 2 == 0) == is_winners
        line = next(
            (*line, move)
            for nodes in (_GLANCE, math.inf)
            for move in moves_after(line)
            if wins((*line, move), plies if winner_moves else too_few, nodes) is winner_moves
        )
