"""Turns players into tables, by finding every position that they can meet in a match and what they play there."""

from collections.abc import Callable, Iterator

import numpy as np

from ttt_fast import progress
from ttt_fast.errors import TooLargeError
from ttt_fast.game.game import Game
from ttt_fast.game.position import Position
from ttt_fast.graph.policy import Match
from ttt_fast.graph.positions import Array, Positions
from ttt_fast.kernels.base.keys import KeyIndex
from ttt_fast.kernels.planes.lookup import MoveTable
from ttt_fast.players.player import Compiled, Player

MAX_ASKED = 1_000_000
MAX_LAYER = 10_000_000
_MOVES_AT_ONCE = 1 << 18


def check_room(name: str, game: Game, positions: int) -> None:
    if positions > MAX_ASKED:
        raise TooLargeError(
            f"the bot {name} can meet more than {MAX_ASKED:,} positions on {game.size}, which is the most that a bot "
            "is asked. Use a smaller board, --from a later position, or write it as rules."
        )


def must_be_asked(x: Player, o: Player) -> bool:
    """Whether their games need a loop that asks them for their moves as it goes."""
    if x.compiled and o.compiled:
        return False
    # To know which positions a player will meet, one must also know its opponent's policy.
    return not all(player.policy and _runs_on_planes(player) for player in (x, o))


def _runs_on_planes(player: Player) -> bool:
    """Only the planes can play from a table."""
    return not player.compiled.program.looks_ahead if player.compiled else player.tabulates


def compile_match(start: Position, x: Player, o: Player) -> list[Compiled]:
    """Both players in a form that a kernel can run, where `must_be_asked` is false."""
    sides = [side for side, player in enumerate((x, o)) if not player.compiled]
    tables = _tables(start, (x.required_policy(), o.required_policy()), sides) if sides else {}
    return [player.compiled or Compiled.from_table(start.game, tables.get(side)) for side, player in enumerate((x, o))]


def _tables(start: Position, match: Match, sides: list[int]) -> dict[int, MoveTable]:
    """A table for each of `sides` that ever gets a move."""
    rows: dict[int, list[tuple[Array, ...]]] = {side: [] for side in sides}
    met = 0

    def check(mover: int, count: int) -> None:
        if mover in sides:
            check_room(match[mover].name, start.game, met + count)
        elif count > MAX_LAYER:
            raise TooLargeError(
                f"a bot's opponent can meet more than {MAX_LAYER:,} positions at one move. Use a smaller board."
            )

    for positions, chances in _meetings(start, match, check):
        if positions.mover in sides:
            met += len(positions)
            played = chances.T != 0
            row = positions.keys, played.sum(1), positions.open_places().T[played], chances.T.cumsum(1)[played]
            rows[positions.mover].append(row)
    return {side: MoveTable(*map(np.concatenate, zip(*parts, strict=True))) for side, parts in rows.items() if parts}


def _meetings(start: Position, match: Match, check: Callable[[int, int], None]) -> Iterator[tuple[Positions, Array]]:
    """The positions of the match in which the game goes on, with the mover's chances[move, position].

    `check(mover, count)` is told how many positions the next layer has so far. It can raise an error before a player
    is asked about any of them.
    """
    layer = Positions.of(start, start)
    with progress.task("Listing positions", layer.moves) as advance:
        while len(layer) and layer.moves:
            following, count = KeyIndex(layer.keys.shape[1]), max(_MOVES_AT_ONCE // layer.moves, 1)
            for first in range(0, len(layer), count):
                positions = layer[first : first + count]
                chances = match[layer.mover].weights(positions, np.float64)
                yield positions, chances
                moves, at = np.nonzero(chances)
                places = positions.open_places()[moves, at]
                children = positions[at].after(places)
                following.add(children.keys[~children.won_by(places)])
                check(1 - layer.mover, len(following) if layer.moves > 1 else 0)
            layer = Positions(start, layer.depth + 1, following.keys)
            advance(1)
