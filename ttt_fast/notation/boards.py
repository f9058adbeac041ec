"""Reads a board as people type or paste it, and gives a legal position.

The text may split into rows of cells in several ways. The first that makes a whole board is taken, and then checked.
"""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_
from string import ascii_lowercase
from typing import Any, NamedTuple

from ttt_fast.errors import InputError, check_choice, quoted
from ttt_fast.game import MAX_SIDE, MIN_SIDE, SIDES, Game, O, Position, Size, X, mask_of, new_game, read_size
from ttt_fast.notation.marks import Marks, flat_board, plain_mark
from ttt_fast.notation.moves import play_moves

MAX_BOARD_TEXT = 20_000
_DRAWN_RULE = re.compile(r"[-+=|:\s\u2500-\u257f]+")
_EMPTY_SIGN = re.compile(r"[-._b*#0-9\u00b7\u2b1c\u2b1b\u25a1]", re.IGNORECASE)
_ROW_LABEL = re.compile(r"[\s|]*([0-9]{1,2}|[a-z])(?![0-9a-z])[.:)]?(.*)", re.IGNORECASE)
_ITEM = re.compile(r"""('[^']*'|"[^"]*"|[-0-9.]+|None|True|False|[\])])\s*,?""")

BoardLike = str | Sequence[Any]
Grid = list[list[str]]


def grids_in(board: BoardLike) -> Iterator[Grid]:
    """Each way to split `board` into rows of cells, likeliest first."""
    if isinstance(board, list | tuple):
        yield from _list_readings(board)
        return
    if not isinstance(board, str):
        raise InputError("a board is text or a list")
    if len(board) > MAX_BOARD_TEXT:
        raise InputError(f"it is longer than {MAX_BOARD_TEXT:,} characters")
    text = board.translate({0xFEFF: None, 0xFE0F: None, 0xA0: " ", 0x2502: "|", 0x2503: "|"})
    text = re.sub(r"(?m)^\s*```.*\n?|^\s*(?:array|tensor)\((?=\[)|(?<=\])(?:,\s*dtype=.*)?\)\s*$", "", text)
    if text.lstrip().startswith("["):
        yield from _list_readings(_literal(text))
        return
    rows = re.split(r"\r\n|\\n|[\r\n/]", text.strip("\r\n"))
    if len(rows) == 1 and "|" in text:
        yield from _row_readings(text.strip().strip("|").split("|"))
        yield from _row_readings(text.split("|"))
    undrawn = [row for row in rows if row.strip() and not _is_drawn_rule(row, "|" in text)]
    yield from _inside_labels(undrawn)
    yield from _row_readings(undrawn or rows)
    yield from _row_readings(rows)
    if unlabelled := _without_row_labels(undrawn):
        yield from _row_readings(unlabelled)


def _count_along(labels: Sequence[str]) -> bool:
    """Whether they are 0 1 2 ..., 1 2 3 ... or a b c ..., either way round."""
    axes = [*map(str, range(MAX_SIDE))], [*map(str, range(1, MAX_SIDE + 1))], list(ascii_lowercase)
    labels = [label.lower() for label in labels]
    return len(labels) >= MIN_SIDE and any(axis[: len(labels)] in (labels, labels[::-1]) for axis in axes)


def _inside_labels(rows: list[str]) -> Iterator[Grid]:
    """If a line above or below labels the columns. The board is read as it is drawn, whichever way the labels run."""
    ends = {at: row.replace("|", " ").split() for at, row in enumerate(rows) if at in (0, len(rows) - 1)}
    labels = {at: words for at, words in ends.items() if _count_along(words)}
    inner = [row for at, row in enumerate(rows) if at not in labels]
    # With no labels for the rows, a line of numbers might be empty cells that show their own numbers.
    is_plain = _EMPTY_SIGN.search(text := "".join(inner)) and not re.search("[0-9]", text)
    if labels and len(inner) >= MIN_SIDE and (inner := _without_row_labels(inner) or inner * bool(is_plain)):
        width = len(next(iter(labels.values())))
        readings = (*_row_readings(inner), *_row_readings([re.sub(r"^\s*\|", "", row) for row in inner]))
        yield from (grid for grid in readings if {*map(len, grid)} == {width})


def _without_row_labels(rows: list[str]) -> list[str]:
    """Empty unless each row begins with its label. It may end with it too."""
    found = [parts for row in rows if (parts := _ROW_LABEL.fullmatch(row))]
    if len(found) < len(rows) or not _count_along([parts[1] for parts in found]):
        return []
    if all(parts[2].rstrip().endswith(f" {parts[1]}") for parts in found):
        return [parts[2].rstrip().removesuffix(parts[1]) for parts in found]
    return [parts[2] for parts in found]


def _is_drawn_rule(row: str, piped: bool) -> bool:
    """Whether the row is a drawn line such as `--+--`, and holds no cells.

    Dashes alone can be empty cells, so they count as a drawn line only if the board also has pipes. Even then,
    `- | - | -` is a row of empty cells.
    """
    return bool(_DRAWN_RULE.fullmatch(row) and re.search(r"[+=\u2500-\u257f]" + ("|--|- -" if piped else ""), row))


def _row_readings(rows: list[str]) -> Iterator[Grid]:
    # If empty cells are written with a sign such as `.`, then spaces around a row are padding, and not empty cells.
    if any(_EMPTY_SIGN.search(row) for row in rows):
        yield from _splits([row.strip(" \t|,;") for row in rows])
    yield from _splits(rows)


def _splits(rows: list[str]) -> Iterator[Grid]:
    if any(re.search(r"[|,;\t]", row) for row in rows):
        if all(re.fullmatch(r"\s*\|.*\|\s*", row) for row in rows):
            rows = [row.strip()[1:-1] for row in rows]
        yield [[cell.strip("_") for cell in re.split(r"[|,;\t]", row)] for row in rows]
    else:
        yield [row.split() for row in rows]
        yield [list(row) for row in rows]
        yield [list("".join(row.split())) for row in rows]
    if len(rows) == 1:
        yield [list(row) for row in re.split(r"[\s,;]+", rows[0].strip())]


def _literal(text: str) -> Sequence[Any]:
    text = re.sub(r"\b(null|true|false)\b", lambda word: "None" if word[1] == "null" else word[1].title(), text.strip())
    text = _ITEM.sub(r"\1,", text).removesuffix(",")  # NumPy prints no commas
    try:
        return list(ast.literal_eval(text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise InputError("text that starts with [ must be a JSON or Python list") from None


def _list_readings(items: Sequence[Any]) -> Iterator[Grid]:
    if items and all(isinstance(row, list | tuple) for row in items):
        yield [[str(cell) for cell in row] for row in items]
    elif all(isinstance(row, str) for row in items) and any(len(row) > 2 for row in items):
        yield from _row_readings(list(items))
    else:
        yield [[str(cell) for cell in items]]


def shape_of(grid: Grid, size: tuple[int, int] | None) -> tuple[int, int]:
    if len(grid) <= 1:
        cells = sum(map(len, grid))
        rows, columns = size or (math.isqrt(cells),) * 2
        if size and rows * columns != cells:
            raise InputError(f"it has {cells} cells, and a {rows}x{columns} board has {rows * columns}")
        if rows * columns != cells or not MIN_SIDE <= rows <= MAX_SIDE:
            raise InputError(f"it has {cells} cells; give 9, 16, 25 ... {MAX_SIDE**2}, or rows split by /, or --size")
        return rows, columns
    widths = [len(row) for row in grid]
    usual = max(widths, key=widths.count)
    for number, width in enumerate(widths, 1):
        if width != usual:
            raise InputError(f"row {number} has {width} cells, and row {widths.index(usual) + 1} has {usual}")
    if not size and usual > len(grid) and any(all(row[edge] == " " for row in grid) for edge in (0, -1)):
        raise InputError(
            "the spaces at its side could be empty cells or padding: write . for an empty cell, or give --size"
        )
    if size and size != (len(grid), usual):
        raise InputError(f"it is {len(grid)}x{usual}, but the size given is {size[0]}x{size[1]}")
    return read_size((len(grid), usual))


Moves = str | Sequence[Any]


class Setting(NamedTuple):
    """What the user said about the game. None leaves it to the board, or else to the default."""

    size: Size | None = None
    k: int | None = None
    first: str | None = None
    marks: Marks | None = None

    @classmethod
    def of(cls, game: Game) -> "Setting":
        return cls(game.size, game.k, SIDES[game.first])

    def position(self, board: BoardLike | None = None, moves: Moves | None = None) -> Position:
        """The position on `board`, or after `moves`, or the empty board."""
        if board is not None and moves is not None:
            raise InputError("give a board or --moves, not both")
        if board is None:
            empty = Position(new_game(self.size, self.k, self._starter(X)))
            return empty if moves is None else play_moves(empty, moves)
        if hasattr(board, "tolist"):
            board = board.tolist()
        try:
            shape, flat, coding = _read_cells(board, self.size, self.marks)
        except InputError as error:
            raise InputError(f"cannot read the board {quoted(str(board))}: {error}") from None
        x, o = (mask_of(cell for cell, mark in enumerate(flat) if mark == side) for side in "XO")
        starter = self._starter(O if o.bit_count() > x.bit_count() else X)
        position = Position(new_game(shape, self.k, starter), (x, o))
        if fault := _fault(position):
            read_as = f" (read as {coding})" if coding else ""
            raise InputError(f"the board {position}{read_as} is impossible: {fault}")
        return position

    def _starter(self, default: int) -> int:
        if self.first is None:
            return default
        first = str(self.first).lower()
        check_choice("first", first, SIDES)
        return SIDES.index(first)


def _fault(position: Position) -> str | None:
    """Why no game reaches this position, if none does."""
    first = position.game.first
    starter, other = "XO"[first], "OX"[first]
    lead = position.marks[first].bit_count() - position.marks[1 - first].bit_count()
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
