"""What every solver gives: a verdict on each move, and a game that shows a win. Standard library only."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from ttt_fast.game import Cells, Position

WORTH = {"win": 1, "draw": 0, "loss": -1}
OPPOSITE = {"win": "loss", "draw": "draw", "loss": "win", None: None}
_SHORT_SEARCH = 20_000  # positions
# Whether the winner wins after some moves, within so many plies that count those moves too. None if that takes a
# search of more than so many positions.
Wins = Callable[[Cells, int, float], bool | None]


class Verdict(NamedTuple):
    """A move's worth to its mover. Either part is None if it is not settled."""

    value: str | None
    plies: int | None

    @property
    def standing(self) -> tuple[int, float]:
        """Quick wins, slow wins, draws, unsettled moves, slow losses, quick losses. An unknown distance is longest."""
        plies = self.plies or float("inf")
        return {"win": (0, plies), "draw": (1, 0), None: (2, 0), "loss": (3, -plies)}[self.value]


Verdicts = Mapping[int, Verdict]  # for each legal move
Enough = Callable[[Verdicts], object]  # whether a search may stop, with these verdicts so far


class Solver(Protocol):
    def solve(self, seconds: float, is_enough: Enough | None = None) -> Verdicts:
        """Of the moves that are left unsettled, the most promising comes first. Another call goes on from here."""

    def continuation(self, cell: int) -> Cells:
        """A game that shows the win or loss which `solve` has proved: that move, and the rest to the end."""


def wins_in_one(position: Position) -> Cells:
    """The moves that win at once. No search is needed for those, so no clock can hide them."""
    if position.game.line_worth < 0:
        return ()
    lacking = {line & ~position.marks[position.mover] for line in position.game.line_masks}
    return tuple(cell for cell in position.legal_moves if 1 << cell in lacking)


def all_have_values(verdicts: Verdicts) -> bool:
    """As an `Enough`: the search need not go on to find how many moves each takes."""
    return all(verdict.value for verdict in verdicts.values())


def value_of(verdicts: Verdicts) -> str | None:
    """The position's value for its mover, or None if that is not settled."""
    values = {verdict.value for verdict in verdicts.values()}
    return next(value for value in ("win", None, "draw", "loss") if value in values)


def winning_game(
    wins: Wins, moves_after: Callable[[Cells], Sequence[int]], cell: int, is_winners: bool, plies: int, is_exact: bool
) -> Cells:
    """It begins with `cell`, after which the winner is known to win within `plies`, or in just that many if `is_exact`.

    The winner takes the quickest win that a short search finds, and the loser the longest defence that one finds.
    """
    line: Cells = (cell,)
    # The most plies that are known not to be enough. Only every second ply can end the game for the winner.
    too_few = plies - 2 if is_exact else plies % 2 - 2
    while True:
        while too_few + 2 < plies and (answer := wins(line, too_few + 2, _SHORT_SEARCH)) is not None:
            plies, too_few = (too_few + 2, too_few) if answer else (plies, too_few + 2)
        if len(line) == plies:
            return line
        winner_moves = (len(line) % 2 == 0) == is_winners
        line = next(
            (*line, move)
            for nodes in (_SHORT_SEARCH, math.inf)
            for move in moves_after(line)
            if wins((*line, move), plies if winner_moves else too_few, nodes) is winner_moves
        )
