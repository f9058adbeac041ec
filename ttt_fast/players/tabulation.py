"""Finds every position that a player can meet in a match, and what it plays there, on a board of any size."""

from collections.abc import Callable, Iterator

import numpy as np

from ttt_fast import progress
from ttt_fast.errors import TooLargeError
from ttt_fast.game.position import Position
from ttt_fast.graph.policy import Match
from ttt_fast.graph.positions import Array, Positions
from ttt_fast.kernels.base.keys import KeyIndex
from ttt_fast.kernels.planes.lookup import MoveTable
from ttt_fast.players.bot import Bot
from ttt_fast.players.rule_player import RulePolicy
from ttt_fast.rules.syntax import Use

MAX_LAYER = 10_000_000
_MOVES_AT_ONCE = 1 << 18


def meetings(start: Position, match: Match, check: Callable[[int, int], None]) -> Iterator[tuple[Positions, Array]]:
    """The positions where the game goes on, with the mover's chances[move, position].

    `check(mover, count)` hears how many the next layer has so far, and can refuse before any of them is asked about.
    """
    wins = RulePolicy("win", Use("win"), start.game, must_move=False)
    layer = Positions.of(start, start)
    with progress.task("Listing positions", layer.moves) as advance:
        while len(layer) and layer.moves:
            following, count = KeyIndex(layer.keys.shape[1]), max(_MOVES_AT_ONCE // layer.moves, 1)
            for first in range(0, len(layer), count):
                positions = layer[first : first + count]
                chances = match[layer.mover].weights(positions, np.float64)
                yield positions, chances
                moves, at = np.nonzero((chances != 0) & (wins.weights(positions, np.float64) == 0))
                following.add(positions[at].after(positions.open_places()[moves, at]).keys)
                check(1 - layer.mover, len(following) if layer.moves > 1 else 0)
            layer = Positions(start, layer.depth + 1, following.keys)
            advance(1)


def bot_tables(start: Position, match: Match) -> dict[int, MoveTable]:
    """A table for each side that a bot plays."""
    rows: dict[int, list[tuple[Array, ...]]] = {side: [] for side in (0, 1) if isinstance(match[side], Bot)}
    if not rows:
        return {}
    met = 0

    def check(mover: int, count: int) -> None:
        if isinstance(bot := match[mover], Bot):
            bot.check_room(met + count)
        elif count > MAX_LAYER:
            raise TooLargeError(
                f"a bot's opponent can meet more than {MAX_LAYER:,} positions at one move. Use a smaller board."
            )

    for positions, chances in meetings(start, match, check):
        if positions.mover in rows:
            met += len(positions)
            played = chances.T != 0
            row = positions.keys, played.sum(1), positions.open_places().T[played], chances.T.cumsum(1)[played]
            rows[positions.mover].append(row)
    return {side: MoveTable(*map(np.concatenate, zip(*parts, strict=True))) for side, parts in rows.items() if parts}
