"""How some games came to where they are. A bot that remembers needs that, beside the positions."""

from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game import NO_MOVE, Position
from ttt_fast.notation.stacks import moves_to

MOVED, MAY_HAVE_MOVED = 1, 2  # as against 0, where no bot was asked. The second is where a coin decides that.


class TooManyAtOnceError(Exception):
    """A bot has shown that it cannot play so many games side by side."""


class History(ExitStack):
    """A row for each game. Whoever runs the games writes the moves, and closes this to stop the bots that play them."""

    def __init__(self, moves: NDArray[np.int16], asked: NDArray[np.int8], seeds: NDArray[np.int64]) -> None:
        super().__init__()
        self.moves = moves  # [game, ply]: from the empty board, and then NO_MOVE
        self.asked = asked  # [game, ply]: whether a bot was asked for that move. The bot writes this.
        self.seeds = seeds  # [game]: decides what a bot draws. A row with a new seed is a new game.
        self.can_restart = False  # whether the games can be begun again, fewer at a time
        self.is_trial = False  # whether they only test a bot, and may be games that it will never play
        self.sessions: dict[object, Any] = {}  # by bot: what holds its copies for these games

    @classmethod
    def at(cls, start: Position, seeds: NDArray[np.int64]) -> "History":
        moves = np.full((len(seeds), start.game.cells), NO_MOVE, np.int16)
        moves[:, : start.ply] = moves_to(start)
        return cls(moves, np.zeros(moves.shape, np.int8), seeds)

    def __len__(self) -> int:
        return len(self.seeds)

    def begin_again(self, games: NDArray[np.bool_], seeds: NDArray[np.int64]) -> None:
        """From the empty board."""
        self.moves[games], self.asked[games], self.seeds[games] = NO_MOVE, 0, seeds

    def branches(self, games: NDArray[np.int64], ply: int, cells: NDArray[np.int64]) -> "History":
        """A new row for each of `games`, which goes on with its cell."""
        following = History(self.moves[games], self.asked[games], self.seeds[games])
        following.moves[:, ply] = cells
        following.is_trial = self.is_trial
        return following
