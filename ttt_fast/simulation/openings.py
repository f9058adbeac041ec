"""Games that begin with the openings of a list, each in its turn."""

import hashlib
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from ttt_fast.errors import InputError, is_whole_number, warn
from ttt_fast.files.board_lines import read_move_lists
from ttt_fast.files.paths import PathLike, check_spares, local_path
from ttt_fast.game import Cells, O, Position, X, mask_of
from ttt_fast.notation.boards import ZERO_BASED_UNUSED, Moves, Setting
from ttt_fast.notation.moves import read_game

GivenOpenings = int | PathLike | Sequence[Moves]


class Openings(NamedTuple):
    random_moves: Any = 0  # it is checked where the players are given it
    listed: tuple[Cells, ...] = ()

    @property
    def digest(self) -> str | None:
        """For a file's footer."""
        return hashlib.sha256(repr(self.listed).encode()).hexdigest()[:16] if self.listed else None


def read_openings(given: GivenOpenings, start: Position, out: PathLike | None, zero_based: bool = False) -> Openings:
    """From a number of random moves, a file with a list of moves on each line, or a list of such lists."""
    lines: list[tuple[str, Any]]
    if isinstance(given, str | os.PathLike):
        path = local_path(given)
        check_spares(out, [path])
        setting = Setting.of(start.game)._replace(zero_based=zero_based)
        lines = [(f"{path}, line {number}", text) for number, text, _ in read_move_lists(path, setting)]
    elif isinstance(given, list | tuple):
        lines = [(f"opening {number}", moves) for number, moves in enumerate(given, 1)]
    elif zero_based:
        raise InputError(ZERO_BASED_UNUSED)
    else:
        return Openings(given)
    if start.ply:
        raise InputError("a list of openings begins at the empty board, so it cannot go with --from or --moves")
    if not lines:
        raise InputError(f"there are no openings in {given}")
    return Openings(listed=tuple(_opening(place, moves, start, zero_based) for place, moves in lines))


def _opening(place: str, moves: Any, start: Position, zero_based: bool) -> Cells:
    try:
        cells = read_game(start, [moves] if is_whole_number(moves) else moves, zero_based=zero_based)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    if after(start, cells).result:
        raise InputError(f"{place}: the game is over after these moves, so they are no opening")
    return cells


def warn_unless_all_are_played(openings: Sequence[Cells], games: int) -> None:
    if games < len(openings):
        warn(f"only the first {games:,} of the {len(openings):,} openings are played: raise -n")


def after(start: Position, cells: Cells) -> Position:
    """The moves must be legal."""
    x, o = (cells[::2], cells[1::2]) if start.mover == X else (cells[1::2], cells[::2])
    return Position(start.game, (start.marks[X] | mask_of(x), start.marks[O] | mask_of(o)))
