"""Reads a board as people type or paste it, and gives a legal position.

The text may split into rows of cells in several ways. The first that makes a whole board is taken, and then checked.
"""

import ast
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import repeat
from operator import and_
from string import ascii_lowercase
from typing import Any, NamedTuple

from ttt_fast.errors import InputError, check_choice, counted, quoted, warn
from ttt_fast.game import (
    GRAVITY,
    MAX_SIDE,
    MIN_SIDE,
    SIDES,
    STANDARD,
    Game,
    O,
    Position,
    Size,
    X,
    cells_of,
    mask_of,
    new_game,
    read_size,
    read_variant,
    usual_size,
)
from ttt_fast.notation.marks import Marks, flat_board, plain_mark
from ttt_fast.notation.moves import play_moves
from ttt_fast.notation.stacks import can_be_unstacked

MAX_BOARD_TEXT = 20_000
BY_ROWS, BY_COLUMNS = "rows", "columns"  # the order of the cells of a flat board
ZERO_BASED_UNUSED = (
    "--zero-based is about the columns in --moves or in a file of moves, and there are none. "
    "As a strategy, write 'games:PATH --zero-based'"
)
_UNDERLINED = re.compile(r"[\s|]*(?:_[^|]*_ ?\| ?)+_[^|]*_[\s|]*")  # as in `_X_|___|_O_`
_MIDDLE_CELL = re.compile(r"\s+\|(?:\s*|( *)\S\1)\|\s*")  # between two blank cells, so its pipes are no frame
EMPTY_SIGN = re.compile(r"[-._b*#0-9\u00b7\u2b1c\u2b1b\u25a1]", re.IGNORECASE)
_ROW_LABEL = re.compile(r"[\s|]*([0-9]{1,2}|[a-z])(?![0-9a-z])[.:)]?(.*)", re.IGNORECASE)
_ITEM = re.compile(r"""('[^']*'|"[^"]*"|[-0-9.]+|None|True|False|[\])])\s*,?""")
_AXES = [*map(str, range(MAX_SIDE))], [*map(str, range(1, MAX_SIDE + 1))], list(ascii_lowercase)
_FIRST_LABELS = [axis[0] for axis in _AXES]

BoardLike = str | Sequence[Any]
Moves = str | Sequence[Any]
Grid = list[list[str]]
Reading = tuple[Grid, str | None]  # with a warning about its labels


class WrittenBoard(NamedTuple):
    """A board as it was written, which may yet be impossible."""

    shape: tuple[int, int]
    flat: str  # X, O or a dot for each cell
    coding: str | None  # what the numbers meant, if it was written in numbers
    warning: str | None


class Setting(NamedTuple):
    """What the user said about the game. None leaves it to the board, or else to the default."""

    size: Size | None = None
    k: int | None = None
    first: str | None = None
    variant: str | None = None
    marks: Marks | None = None
    one_based: bool = False  # whether the numbers in `moves` count from 1
    warn: Callable[[str], None] = warn
    zero_based: bool = False  # whether the numbers in `moves` are columns from 0. Then there must be `moves`.
    layout: str | None = None

    @classmethod
    def of(cls, game: Game) -> "Setting":
        return cls(game.size, game.k, SIDES[game.first], game.variant or STANDARD)

    def with_layout(self, layout: str | None) -> "Setting":
        """Boards by columns are Connect Four's, unless the user names another game."""
        if layout is not None:
            check_choice("the layout", layout, (BY_ROWS, BY_COLUMNS))
        if layout != BY_COLUMNS or self.variant is not None:
            return self._replace(layout=layout)
        if self.size is not None:
            raise InputError("--layout columns with --size needs --variant too: gravity, misere or standard")
        return self._replace(layout=layout, variant=GRAVITY, size=usual_size(GRAVITY))

    def position(self, board: BoardLike | None = None, moves: Moves | None = None) -> Position:
        """The position on `board`, or after `moves`, or the empty board."""
        if board is not None and moves is not None:
            raise InputError("give a board or --moves, not both")
        if self.zero_based and moves is None:
            raise InputError(ZERO_BASED_UNUSED)
        if board is None:
            empty = Position(new_game(self.size, self.k, self._starter(X), self.variant))
            return empty if moves is None else play_moves(empty, moves, self.one_based, self.zero_based)
        shape, flat, coding, warning = self.cells(board)
        x, o = (mask_of(cell for cell, mark in enumerate(flat) if mark == side) for side in "XO")
        starter = self._starter(O if o.bit_count() > x.bit_count() else X)
        position = Position(new_game(shape, self.k, starter, self.variant), (x, o))
        if self.first is None and x.bit_count() == o.bit_count() and position.game.has_gravity and _fault(position):
            begun_by_o = Position(new_game(shape, self.k, O, self.variant), (x, o))
            position = position if _fault(begun_by_o) else begun_by_o
        if fault := _fault(position):
            read_as = f" (read as {coding})" if coding else ""
            if position.game.has_gravity and not self.layout and self._replace(layout=BY_COLUMNS).reads(board):
                fault += ". If it is written column by column, give it to best or accuracy with --layout columns"
            raise InputError(f"the board {position}{read_as} is impossible: {fault}")
        if warning:
            self.warn(warning)
        return position

    def reads(self, board: BoardLike) -> bool:
        """Whether it is a legal board."""
        try:
            self.position(board)
        except InputError:
            return False
        return True

    def cells(self, board: BoardLike) -> WrittenBoard:
        if hasattr(board, "tolist"):
            board = board.tolist()
        if self.size is None and read_variant(self.variant) == GRAVITY:
            with suppress(InputError):  # 42 cells in one row say no size of their own
                return _read_cells(board, usual_size(GRAVITY), self.marks, self.layout)
        try:
            return _read_cells(board, self.size, self.marks, self.layout)
        except InputError as error:
            raise InputError(f"cannot read the board {quoted(str(board))}: {error}") from None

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
        return f"X has {counted(x, 'mark')} and O has {o}, so {starter if lead > 0 else other} moved twice"
    if lead < 0:
        return f"{other} has more marks, so {starter} cannot have started"
    taken, columns = position.marks[X] | position.marks[O], position.game.columns
    covered = (taken << columns) & ((1 << position.game.cells) - 1) if position.game.has_gravity else 0
    if below := covered & ~taken:
        return f"a mark in column {next(cells_of(below)) % columns + 1} hangs: the last row is the bottom"
    if position.game.has_gravity and not can_be_unstacked(position):
        return f"no game that {starter} starts stacks the marks like that"
    made, too_early = position.whole_lines(1 - position.mover), position.whole_lines(position.mover)
    mover, last = "XO"[position.mover], "OX"[position.mover]
    if made and too_early:
        return "both X and O have a line"
    if too_early:
        hint = f" (if {other} started, say --first {other.lower()})" if lead == 0 else ""
        return f"{last} moved after {mover} had {'won' if position.game.line_worth > 0 else 'lost'}{hint}"
    if made and not reduce(and_, made) & ~covered:
        return f"no single move makes all of {last}'s lines, so the game was over before"
    return None


def _read_cells(board: BoardLike, size: Size | None, marks: Marks | None, layout: str | None) -> WrittenBoard:
    """Tries each way to read `board`, and takes the first that gives a whole one."""
    wanted, shape_errors, mark_errors = None if size is None else read_size(size), [], []
    for grid, warning in _readings(board):
        try:
            shape = _shape_of(grid, wanted)
        except InputError as error:
            oddness = any(len(cell.strip()) > 2 for row in grid for cell in row), len(set(map(len, grid)))
            shape_errors.append((oddness, error))
            continue
        try:
            flat, coding = flat_board([plain_mark(cell) for row in grid for cell in row], marks)
        except InputError as error:
            mark_errors.append(error)
            continue
        if layout == BY_COLUMNS:
            if len(grid) > 1:
                raise InputError("--layout columns is for a flat board, and this one is in rows")
            flat = "".join(flat[height :: shape[0]] for height in reversed(range(shape[0])))
        return WrittenBoard(shape, flat, coding, warning)
    # Report the error of the likeliest reading: one that had a whole shape, or else one with short cells and even rows.
    raise mark_errors[0] if mark_errors else min(shape_errors, key=lambda found: found[0])[1]


def _readings(board: BoardLike) -> Iterator[Reading]:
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
    rule = _drawn_rule(rows, is_drawing="\n" in text)
    undrawn = _rows_between_rules(rows, rule) or _without_gaps([row for row in rows if not rule.fullmatch(row)])
    yield from _inside_labels(undrawn)
    yield from _row_readings(undrawn or rows)
    yield from _row_readings(rows)
    down, unlabelled = _split_row_labels(undrawn)
    if down:
        yield from _row_readings(unlabelled, _warning_about(down, []))


def _count_along(labels: Sequence[str]) -> bool:
    """Whether they are 0 1 2 ..., 1 2 3 ... or a b c ..., either way round."""
    labels = [label.lower() for label in labels]
    return len(labels) >= MIN_SIDE and any(axis[: len(labels)] in (labels, labels[::-1]) for axis in _AXES)


def _inside_labels(rows: list[str]) -> Iterator[Reading]:
    """If a line above or below labels the columns."""
    ends = {at: row.replace("|", " ").split() for at, row in enumerate(rows) if at in (0, len(rows) - 1)}
    labels = {at: words for at, words in ends.items() if _count_along(words)}
    inner = [row for at, row in enumerate(rows) if at not in labels]
    if not labels or len(inner) < MIN_SIDE:
        return
    across, (down, inner) = next(iter(labels.values())), _split_row_labels(inner)
    # With no labels for the rows, a line of numbers might be empty cells that show their own numbers.
    cells = f"|{'||'.join(inner)}|"
    if down or ((EMPTY_SIGN.search(cells) or re.search(r"\|\s+\|", cells)) and not re.search("[0-9]", cells)):
        for some in (inner, [re.sub(r"^\s*\|", "", row) for row in inner]):
            readings = _row_readings(some, _warning_about(down, across))
            yield from (reading for reading in readings if set(map(len, reading[0])) == {len(across)})


def _split_row_labels(rows: list[str]) -> tuple[list[str], list[str]]:
    """The labels, and the rest of each row. There are none unless each row begins with one. It may end with it too."""
    found = list(filter(None, map(_ROW_LABEL.fullmatch, rows)))
    labels = [parts[1] for parts in found]
    if len(found) < len(rows) or not _count_along(labels):
        return [], rows
    if all(parts[2].rstrip().endswith(f" {parts[1]}") for parts in found):
        return labels, [parts[2].rstrip().removesuffix(parts[1]) for parts in found]
    return labels, [parts[2] for parts in found]


def _warning_about(down: list[str], across: list[str]) -> str | None:
    """A board is read as it is drawn, so labels that run another way would mislead whoever reads the answer by them."""
    if down and down[0].lower() not in _FIRST_LABELS:
        theirs = f"rows count from the bottom, and the answer's from the top: its row {down[0]} is the answer's first"
    elif across and across[0].lower() not in _FIRST_LABELS:
        theirs = f"columns count from the right, and the answer's from the left: its {across[0]} is the answer's first"
    elif down and down[0].isalpha():
        theirs = "letters name rows, and the answer's name columns"
    else:
        return None
    return f"the board is read as it is drawn, with cell 0 (a1) at the top left. Its {theirs}"


def _drawn_rule(rows: list[str], is_drawing: bool) -> re.Pattern[str]:
    """Matches a drawn line such as `--+--`, which holds no cells.

    Dashes or underscores alone can be empty cells. They are a drawn line only if the other rows write cells otherwise.
    """
    signs = [r"[+=\u2500-\u257f]"]
    if any("|" in row for row in rows):
        signs += ["--", "- -", r"^[\s_]+$"]  # `- | - | -` is still a row
    elif is_drawing:
        rows = [row.strip() for row in rows if not (re.search(signs[0], row) or _count_along(row.split()))]
        for sign in "-_":
            others = "/".join(row for row in rows if row.strip(f"{sign} "))
            if EMPTY_SIGN.search(others) and not re.search(f"{sign}(?![0-9])", others):
                signs.append(sign)
            elif " " in others and not re.search(f"(?i){sign}[{sign}xo]|[xo]{sign}", others):
                signs.append(sign * 2)
    return re.compile(rf"(?=.*(?:{'|'.join(signs)}))[-_+=|:\s\u2500-\u257f]+")


def _rows_between_rules(lines: list[str], rule: re.Pattern[str]) -> list[str] | None:
    """In a grid with a rule under each row, a row may be several lines tall. Gives the line that has its marks."""
    rows: list[list[str]] = [[]]
    for line in filter(str.strip, lines):
        if rule.fullmatch(line):
            rows.append([])
        elif "|" not in line:  # labels
            rows += [[line], []]
        elif _UNDERLINED.fullmatch(line):
            rows[-1].append(line.replace("_", " "))
            rows.append([])
        else:
            rows[-1].append(line)
    marked = [[line for line in row if line.strip("| \t")] or row[:1] for row in rows if row]
    is_grid = sum("|" in row[0] for row in marked) >= MIN_SIDE and all(len(row) == 1 for row in marked)
    return [row[0] for row in marked] if is_grid else None


def _without_gaps(rows: list[str]) -> list[str]:
    """Blank lines are left out, except those as wide as every other row, on a board whose empty cells are blank."""
    marked = [row for row in rows if row.strip()]
    widths = {row.count("\t") or len(row) for row in marked}
    if len(widths) > 1 or any(EMPTY_SIGN.search(row) or "|" in row for row in marked):
        return marked
    return [row for row in rows if (row.count("\t") or len(row)) in widths]


def _row_readings(rows: list[str], warning: str | None = None) -> Iterator[Reading]:
    # If empty cells are written with a sign such as `.`, then spaces around a row are padding, and not empty cells.
    if any(EMPTY_SIGN.search(row) for row in rows):
        yield from zip(_splits([row.strip(" \t|,;") for row in rows]), repeat(warning))
    yield from zip(_splits(rows), repeat(warning))


def _splits(rows: list[str]) -> Iterator[Grid]:
    if any(re.search(r"[|,;\t]", row) for row in rows):
        if all(re.fullmatch(r"\s*\|.*\|\s*", row) for row in rows) and not all(map(_MIDDLE_CELL.fullmatch, rows)):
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


def _list_readings(items: Sequence[Any]) -> Iterator[Reading]:
    if items and all(isinstance(row, list | tuple) for row in items):
        yield [[str(cell) for cell in row] for row in items], None
    elif all(isinstance(row, str) for row in items) and any(len(row) > 2 for row in items):
        yield from _row_readings(list(items))
    else:
        yield [[str(cell) for cell in items]], None


def _shape_of(grid: Grid, size: tuple[int, int] | None) -> tuple[int, int]:
    if len(grid) <= 1:
        cells = sum(map(len, grid))
        rows, columns = size or (math.isqrt(cells),) * 2
        if size and rows * columns != cells:
            raise InputError(f"it has {counted(cells, 'cell')}, and a {rows}x{columns} board has {rows * columns}")
        if rows * columns != cells or not MIN_SIDE <= rows <= MAX_SIDE:
            ways = f"9, 16, 25 ... {MAX_SIDE**2}, or rows split by /, or --size"
            if cells == new_game(variant=GRAVITY).cells:
                ways = f"--variant gravity for Connect Four, or {ways}"
            raise InputError(f"it has {counted(cells, 'cell')}; give {ways}")
        return rows, columns
    widths = [len(row) for row in grid]
    usual = max(widths, key=widths.count)
    for number, width in enumerate(widths, 1):
        if width != usual:
            raise InputError(
                f"row {number} has {counted(width, 'cell')}, and row {widths.index(usual) + 1} has {usual}"
            )
    if not size and usual > len(grid) and any(all(row[edge] == " " for row in grid) for edge in (0, -1)):
        raise InputError(
            "the spaces at its side could be empty cells or padding: write . for an empty cell, or give --size"
        )
    if size and size != (len(grid), usual):
        raise InputError(f"it is {len(grid)}x{usual}, but the size given is {size[0]}x{size[1]}")
    return read_size((len(grid), usual))
