"""Turns players into tables, by finding every position that they can meet in a match and what they play there."""

import math
from collections.abc import Callable, Iterator
from itertools import accumulate

import numpy as np

from ttt_fast.errors import MustBeAskedError, TooManyPositionsError
from ttt_fast.game import Game, Position
from ttt_fast.graph.dense import fits_densely
from ttt_fast.graph.estimate import Estimator
from ttt_fast.graph.positions import Array, Match, Positions
from ttt_fast.kernels.base.keys import KeyIndex
from ttt_fast.kernels.planes.evaluator import runs_on_planes
from ttt_fast.kernels.planes.lookup import MoveTable
from ttt_fast.players.player import Compiled, Player, has_faulted
from ttt_fast.runtime import progress

MAX_ASKED = 1_000_000  # for a table
MAX_LAYER = 10_000_000
FEW_PLACES = 12  # from which there are under 150,000 positions
FEW_GAMES = 64  # below which a table is never worth its questions
GAMES_FOR_A_CHECK = 2000  # below which it is not worth the checks of a bot that may remember
_ALWAYS_WORTH_IT = 9  # places, which have under 3,000 positions for a side
_GAMES_FOR_AN_ESTIMATE = 30_000  # which may itself ask a bot about some thousands of positions
_MOVES_AT_ONCE = 1 << 18


class ForfeitsError(MustBeAskedError):
    reason = "a table holds no forfeits"


def check_room(name: str, game: Game, positions: int, most: float) -> None:
    if positions > most:
        raise TooManyPositionsError(
            f"the bot {name} can meet more than {most:,} positions on {game.size}, which is the most that it is asked "
            "about for this. Use `ttt simulate`, which asks it as the games go, or --from a later position."
        )


def seems_to_meet_more(start: Position, match: Match, sides: list[int], most: int) -> bool:
    """Whether a quick estimate says that `sides` have the move in more positions than that."""
    if not sides or len(start.open_cells) <= FEW_PLACES:
        return False
    layers = enumerate(Estimator(start, match, hopeful=()).layers(), start.mover)
    return any(total > most for total in accumulate(size for ply, size in layers if ply % 2 in sides))


def compile_match(start: Position, x: Player, o: Player, games: float = math.inf) -> list[Compiled] | None:
    """Both players in a form that a kernel can run, or None if they must be asked for their moves as the games go.

    A table is given up once it has more positions at one move than there are `games`, or seems far too large. A seed's
    games depend on which it is, so no clock decides.
    """
    if x.compiled and o.compiled:
        return [x.compiled, o.compiled]
    if games < FEW_GAMES:
        return None
    # To know which positions a player will meet, one must also know its opponent's policy.
    if not all(player.policy and (player.compiled or player.tabulates(start, games)) for player in (x, o)):
        return None
    if any(player.compiled and not runs_on_planes(player.compiled.program) for player in (x, o)):
        return None  # only the planes can play from a table
    checks = games == math.inf or (games >= GAMES_FOR_A_CHECK and fits_densely(start))
    match = (x.required_policy(), o.required_policy()) if checks else (x.policy_by_board(), o.policy_by_board())
    sides = [side for side, player in enumerate((x, o)) if not player.compiled]
    try:
        if games > _GAMES_FOR_AN_ESTIMATE and seems_to_meet_more(start, match, sides, 3 * MAX_ASKED):
            return None
        tables = _tables(start, (x, o), match, sides, games if len(start.open_cells) > _ALWAYS_WORTH_IT else math.inf)
    except MustBeAskedError:
        return None
    return [player.compiled or Compiled.from_table(start.game, tables.get(side)) for side, player in enumerate((x, o))]


def _tables(
    start: Position, players: tuple[Player, Player], match: Match, sides: list[int], widest: float
) -> dict[int, MoveTable]:
    """A table for each of `sides` that ever gets a move."""
    rows: dict[int, list[tuple[Array, ...]]] = {side: [] for side in sides}
    met = 0

    def check(mover: int, count: int) -> None:
        if mover in sides:
            check_room(match[mover].name, start.game, met + count, MAX_ASKED)
            check_room(match[mover].name, start.game, count, widest)
        elif count > MAX_LAYER:
            raise TooManyPositionsError(
                f"a bot's opponent can meet more than {MAX_LAYER:,} positions at one move. Use a smaller board."
            )

    for positions, chances in _meetings(start, match, check):
        if has_faulted(players[positions.mover]):
            raise ForfeitsError(f"{players[positions.mover].name} has a fault, and {ForfeitsError.reason}")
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
    layer = Positions.at(start)
    with progress.task("Listing positions", layer.move_count) as advance:
        while len(layer) and layer.move_count:
            following, count = KeyIndex(layer.keys.shape[1]), max(_MOVES_AT_ONCE // layer.move_count, 1)
            for first in range(0, len(layer), count):
                positions = layer[first : first + count]
                chances = match[layer.mover].weights(positions, np.float64)
                yield positions, chances
                moves, at = np.nonzero(chances)
                places = positions.open_places()[moves, at]
                children = positions[at].after(places)
                following.add(children.keys[~children.made_line(places)])
                check(1 - layer.mover, len(following) if layer.move_count > 1 else 0)
            layer = Positions(start, layer.depth + 1, following.keys)
            advance(1)
