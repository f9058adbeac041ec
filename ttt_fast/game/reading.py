"""Reads a board as people type it, and gives a legal position. Its shape is checked first, and then its legality."""

from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import Any, NamedTuple

from ttt_fast.errors import InputError, check_choice, quoted
from ttt_fast.game.game import Size, mask_of, new_game, read_size
from ttt_fast.game.grids import BoardLike, grids_in, shape_of
from ttt_fast.game.marks import Marks, flat_board, plain_mark
from ttt_fast.game.moves import play_moves
from ttt_fast.game.position import SIDES, O, Position, X

Moves = str | Sequence[Any]


def read_position(
    board: BoardLike | None = None,
    size: Size | None = None,
    k: int | None = None,
    first: str | None = None,
    moves: Moves | None = None,
    marks: Marks | None = None,
) -> Position:
    """The position on `board`, or after `moves`, or the empty board. `first` says who started, where marks cannot."""
    if moves is not None:
        if board is not None:
            raise InputError("give a board or --moves, not both")
        return play_moves(read_position(None, size, k, first), moves)
    if first is not None:
        first = str(first).lower()
        check_choice("first", first, SIDES)
    if board is None:
        return Position(new_game(size, k), first=O if first == "o" else X)
    if hasattr(board, "tolist"):
        board = board.tolist()
    try:
        shape, flat, coding = _read_cells(board, size, marks)
    except InputError as error:
        raise InputError(f"cannot read the board {quoted(str(board))}: {error}") from None
    x, o = (mask_of(cell for cell, mark in enumerate(flat) if mark == side) for side in "XO")
    o_started = first == "o" or (first is None and o.bit_count() > x.bit_count())
    position = Position(new_game(shape, k), (x, o), O if o_started else X)
    if fault := _fault(position):
        raise InputError(f"the board {position}{f' (read as {coding})' if coding else ''} is impossible: {fault}")
    return position


def _fault(position: Position) -> str | None:
    """Why no game reaches this position, if none does."""
    starter, other = ("XO"[side] for side in (position.first, 1 - position.first))
    lead = position.marks[position.first].bit_count() - position.marks[1 - position.first].bit_count()
    x, o = (marks.bit_count() for marks in position.marks)
    if abs(lead) > 1:
        return f"X has {x} marks and O has {o}, so {starter if lead > 0 else other} moved twice"
    if lead < 0:
        return f"{other} has more marks, so {starter} cannot have started"
    made, too_early = position.whole_lines(1 - position.mover), position.whole_lines(position.mover)
    mover, last = "XO"[position.mover], "OX"[position.mover]
    if made and too_early:
        return "both X and O have a line"
    if too_early:
        hint = f" (if {other} started, say --first {other.lower()})" if lead == 0 else ""
        return f"{last} moved after {mover} had won{hint}"
    if made and not reduce(and_, made):
        return f"no single move makes all of {last}'s lines, so the game was over before"
    return None


def _read_cells(board: BoardLike, size: Size | None, marks: Marks | None) -> tuple[tuple[int, int], str, str | None]:
    """Tries each way to read `board`, and takes the first that gives a whole one.

    Returns its shape, its marks as a flat string and, if they were written as numbers, what the numbers meant.
    """
    wanted, shape_errors, mark_errors = None if size is None else read_size(size), [], []
    for grid in grids_in(board):
        try:
            shape = shape_of(grid, wanted)
        except InputError as error:
            oddness = any(len(cell.strip()) > 2 for row in grid for cell in row), len(set(map(len, grid)))
            shape_errors.append((oddness, error))
            continue
        try:
            return shape, *flat_board([plain_mark(cell) for row in grid for cell in row], marks)
        except InputError as error:
            mark_errors.append(error)
    # Report the error of the likeliest reading: one that had a whole shape, or else one with short cells and even rows.
    raise mark_errors[0] if mark_errors else min(shape_errors, key=lambda found: found[0])[1]


class Setting(NamedTuple):
    """What the user said about the game, beside the board. None leaves it to the board, or else to the default."""

    size: Size | None = None
    k: int | None = None
    first: str | None = None
    marks: Marks | None = None

    def position(self, board: BoardLike | None) -> Position:
        return read_position(board, self.size, self.k, self.first, marks=self.marks)
