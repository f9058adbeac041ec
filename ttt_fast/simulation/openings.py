"""Games that begin with the openings of a list, each in its turn."""

import hashlib
import os
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ttt_fast.errors import InputError, is_whole_number, warn
from ttt_fast.game import NO_MOVE, Cells, Position
from ttt_fast.notation.boards import Moves, Setting
from ttt_fast.notation.moves import read_game
from ttt_fast.players.player import Compiled
from ttt_fast.runtime.threads import check_stop
from ttt_fast.simulation.loops import BoardLoop, Loop, Record, Tally, power_of_two_within
from ttt_fast.storage.boards.lines import read_move_lists
from ttt_fast.storage.paths import PathLike, check_spares, local_path

GivenOpenings = int | PathLike | Sequence[Moves]
_SEED_STEP = 0x1E3779B97F4A7C15  # between openings, whose games must be independent


class Openings(NamedTuple):
    random_moves: Any = 0  # it is checked where the players are given it
    listed: tuple[Cells, ...] = ()

    @property
    def digest(self) -> str | None:
        """For a file's footer."""
        return hashlib.sha256(repr(self.listed).encode()).hexdigest()[:16] if self.listed else None


def read_openings(given: GivenOpenings, start: Position, out: PathLike | None) -> Openings:
    """From a number of random moves, a file with a list of moves on each line, or a list of such lists."""
    lines: list[tuple[str, Any]]
    if isinstance(given, str | os.PathLike):
        path = local_path(given)
        check_spares(out, [path])
        lines = [(f"{path}, line {number}", text) for number, text, _ in read_move_lists(path, Setting.of(start.game))]
    elif isinstance(given, list | tuple):
        lines = [(f"opening {number}", moves) for number, moves in enumerate(given, 1)]
    else:
        return Openings(given)
    if start.ply:
        raise InputError("a list of openings begins at the empty board, so it cannot go with --from or --moves")
    if not lines:
        raise InputError(f"there are no openings in {given}")
    return Openings(listed=tuple(_opening(place, moves, start) for place, moves in lines))


def _opening(place: str, moves: Any, start: Position) -> Cells:
    try:
        cells = tuple(read_game(start, [moves] if is_whole_number(moves) else moves))
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    if after(start, cells).result:
        raise InputError(f"{place}: the game is over after these moves, so they are no opening")
    return cells


def warn_unless_all_are_played(openings: Sequence[Cells], games: int) -> None:
    if games < len(openings):
        warn(f"only the first {games:,} of the {len(openings):,} openings are played: raise -n")


def after(start: Position, cells: Cells) -> Position:
    return reduce(Position.play, cells, start)


class OpeningsLoop(Loop):
    """Gives the games of each opening to a board loop that starts there."""

    stream = BoardLoop.stream

    @staticmethod
    def can_run(players: Sequence[Compiled]) -> bool:
        """A solution serves only its own start."""
        return BoardLoop.can_run(players) and not any(player.solved for player in players)

    def __init__(self, start: Position, players: Sequence[Compiled], openings: Sequence[Cells]) -> None:
        self._start, self._players, self._openings = start, players, openings
        plain = BoardLoop(start, players)
        self.identities, self._shortest_task = plain.identities, plain.shortest_task
        self.batch = plain.batch * power_of_two_within(len(openings))

    @property
    def shortest_task(self) -> int:
        return self._shortest_task

    def play(self, seed: int, games: range, count_openings: bool, recorded: bool) -> tuple[Tally, Record]:
        count, places = len(self._openings), len(self._start.open_cells)
        by_length, by_opening = (np.zeros((rows, 3), np.int64) for rows in (places + 1, self._start.game.cells))
        moves = np.full((places, len(games) if recorded else 0), NO_MOVE, np.int16)
        outcomes = np.zeros(moves.shape[1], np.int16)
        for column, game in enumerate(games[:count]):
            check_stop()
            (turn, number), times = divmod(game, count), len(games[column::count])
            cells, own_seed = self._openings[number], (seed + number * _SEED_STEP) % 2**63
            loop = BoardLoop(after(self._start, cells), self._players)
            tally, record = loop.play(own_seed, range(turn, turn + times), count_openings and not cells, recorded)
            by_length[len(cells) :] += tally.by_length
            if cells:
                by_opening[cells[0]] += tally.by_length.sum(0)
            elif count_openings:
                by_opening += tally.by_opening
            if recorded:
                moves[: len(cells), column::count] = np.array(cells)[:, None]
                moves[len(cells) :, column::count], outcomes[column::count] = record
        return Tally(by_length, by_opening), Record(moves, outcomes)
