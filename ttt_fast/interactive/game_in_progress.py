"""One game between a person and a player, in the terminal or on the page."""

import random
from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from ttt_fast.game import Cells, Position
from ttt_fast.graph.history import History
from ttt_fast.graph.positions import Positions
from ttt_fast.notation.stacks import moves_to
from ttt_fast.players.player import Player


def positions_along(start: Position, moves: Iterable[int]) -> list[Position]:
    """The start, and the position after each move. It refuses an illegal one."""
    return list(accumulate(moves, Position.play, initial=start))


class GameInProgress:
    """It holds the bot's copy for this game until it is closed. The seed and the moves decide each reply."""

    def __init__(self, start: Position, player: Player, seed: int | None) -> None:
        chance = random.Random(seed)
        self._start, self._player = start, player
        self._history = History.at(start, np.array([chance.getrandbits(53)]))
        self._draws = np.array([chance.random() for _ in range(start.game.cells)])  # by ply
        self._asked: set[Cells] = set()  # the moves before each turn that the history has the player's answer to

    def reply(self, moves: Iterable[int]) -> int:
        """The player's move after those moves from the start, which need not follow on from the last call's.

        A bot may remember, so it is first asked about each earlier turn of its own that it has not seen.
        """
        *earlier, now = reversed(positions_along(self._start, moves)[::-2])
        for position in earlier if self._player.bot else ():
            if position.moves not in self._asked:
                self._ask(position)
        return self._ask(now)

    def _ask(self, position: Position) -> int:
        history, ply = self._history, position.ply
        history.moves[0, :ply], history.asked[0, ply:] = moves_to(position), 0
        self._asked &= {position.moves[:length] for length in range(len(position.moves))}
        here = Positions.of(self._start, position).in_games(history)
        (cell,) = self._player.choose(here, self._draws[ply : ply + 1]).tolist()
        self._asked.add(position.moves)
        return int(cell)

    def close(self) -> None:
        self._history.close()
