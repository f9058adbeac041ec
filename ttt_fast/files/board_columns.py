"""Finds the columns of a table that hold the boards and the turns, from its first rows."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ttt_fast.errors import InputError
from ttt_fast.game import MIN_SIDE, SIDES, Position, new_game
from ttt_fast.notation.boards import Setting
from ttt_fast.notation.marks import MARKS, USUAL_NUMBERS, plain_mark

_FEWEST_CELLS = MIN_SIDE**2
_MOST_LABELS, _ENOUGH_ROWS = 2, 10
_NOT_CELLS = re.compile(
    r"|id|index|row|game|unnamed.*|.*turn|.*player|side|mover|.*to.?(move|play)|class|label|winner|result|best.*|move"
)
_BY_NAME = ["tl", "tm", "tr", "ml", "mm", "mr", "bl", "bm", "br"]
_TURN = re.compile(r"turn|mover|(side|player)?.?to.?(move|play)|(next|current).?(player|turn)|whose.?turn")
_PERHAPS_TURN = re.compile(r"player|side")  # or the side that has just moved
_WORD = re.compile("[ac-np-wyz]")  # has a letter that is no mark

Row = list[str]
Seen = list[tuple[str, Position]]  # a column's value in each row whose game goes on


class BoardTable(NamedTuple):
    skip: int  # rows, down to the header
    names: Row  # empty if there is no header
    columns: Sequence[int]  # of the cells, in order; or of the whole board
    blank_is_empty: bool = False  # if not, a row of blanks is no board

    def board(self, row: Row) -> str:
        return ",".join(row[column] for column in self.columns if column < len(row))


def find_table(path: Path, rows: list[Row], setting: Setting) -> BoardTable | None:
    """None if each line is just a board."""
    for skip, row in enumerate(rows, 1):
        names = [name.lower() for name in row]
        if "board" in names:
            return BoardTable(skip, names, [names.index("board")])
    return _cell_columns(path, rows, setting) or _board_column(path, rows, setting)


def counts_up(row: Row) -> bool:
    """Whether the row is a header that only numbers its columns, such as 0, 1, 2 ..."""
    return len(row) >= _FEWEST_CELLS and any(
        row[1:_FEWEST_CELLS] == [str(i + base) for i in range(_FEWEST_CELLS - 1)] for base in (0, 1, 2)
    )


def _board_column(path: Path, rows: list[Row], setting: Setting) -> BoardTable | None:
    """A column of whole boards, by whatever name, beside other columns."""
    width = len(rows[-1])
    held = {
        column: [at for at, row in enumerate(rows) if len(row) == width > 1 and setting.reads(row[column])]
        for column in range(width)
    }
    found = [column for column, boards in held.items() if boards and 2 * len(boards) >= len(rows) - 1]
    if len(found) > 1:
        raise InputError(f"{len(found)} columns of {path} hold boards: head the one to answer with the name board")
    if not found:
        return None
    for at in reversed(range(held[found[0]][0])):
        if len(rows[at]) == width and _WORD.search(rows[at][found[0]].lower()):
            return BoardTable(at + 1, [name.lower() for name in rows[at]], found)
    return BoardTable(0, [], found)


def _cell_columns(path: Path, rows: list[Row], setting: Setting) -> BoardTable | None:
    """A cell in each column."""

    def is_cell(field: str) -> bool:
        mark = plain_mark(field)
        return mark in MARKS or mark in (setting.marks or ("-1", "0", "1", "2"))

    def is_title(row: Row) -> bool:
        """A spreadsheet pads one with delimiters."""
        return sum(map(bool, row)) < len(row) / 2 and not all(map(is_cell, row))

    def cells_among(columns: int) -> int:
        game = new_game(setting.size, variant=setting.variant)
        return game.cells if setting.size or game.has_gravity else math.isqrt(columns) ** 2

    wide = [number for number, row in enumerate(rows) if len(row) >= _FEWEST_CELLS and any(row)]
    while wide[1:] and is_title(rows[wide[0]]):
        del wide[0]
    first = rows[wide[0]] if wide else []
    words = sum(not is_cell(field) and not field.isdigit() for field in first)
    has_header = len(rows) > 1 and (counts_up(first) or words > len(first) / 2)
    if not has_header and (2 * len(wide) <= len(rows) or len(first) == cells_among(len(first))):
        return None
    skip, names = (wide[0] + 1, [name.lower() for name in first]) if has_header else (0, [])
    data = [rows[number] for number in wide if number >= skip]
    columns = [
        column
        for column in range(len(first))
        if 2 * sum(column < len(row) and is_cell(row[column]) for row in data) >= len(data)
    ]
    if names:
        columns = _in_order([column for column in columns if not _NOT_CELLS.fullmatch(names[column])], names)
    while not names and len(columns) > cells_among(len(columns)) and not any(any(row[columns[-1] :]) for row in data):
        columns.pop()  # every line ends in a delimiter
    cells = cells_among(len(columns))
    if _FEWEST_CELLS <= cells < len(columns) <= cells + _MOST_LABELS:
        columns = _without_labels(columns, cells, data, setting)
    if len(columns) != cells:
        if table := _board_column(path, rows, setting):
            return table
        raise InputError(
            f"{len(columns)} columns of {path} look like cells, which is no {'such' if setting.size else 'square'} "
            "board. Give --size or --marks, or remove the other columns, or head them with names such as id or class."
        )
    if not columns:
        return None
    return BoardTable(
        skip, names, columns, any(not field for row in data for field in row[min(columns) : max(columns) + 1])
    )


def _without_labels(columns: list[int], cells: int, data: list[Row], setting: Setting) -> list[int]:
    """A label beside the cells may look like a mark. Then only the true cells make legal boards in every row.

    A few rows could do so by chance, so they must also have a label that is on none of their boards.
    """
    runs = [BoardTable(0, [], columns[at : at + cells]) for at in range(len(columns) - cells + 1)]
    legal = [run.columns for run in runs if all(setting.reads(run.board(row)) for row in data)]

    def values_in(some: Sequence[int]) -> set[str]:
        return {row[column] for row in data for column in some if column < len(row)}

    is_sure = len(legal) == 1 and (len(data) >= _ENOUGH_ROWS or values_in(columns) != values_in(legal[0]))
    return list(legal[0]) if is_sure else columns


def _in_order(columns: list[int], names: Row) -> list[int]:
    """Puts the columns in the order of their cells, if their names tell it: TL ... BR, or numbers."""
    if sorted(names[column] for column in columns) == sorted(_BY_NAME):
        return [names.index(name) for name in _BY_NAME]
    if len({re.sub(r"[0-9]+", "#", names[column]) for column in columns}) == 1:
        return sorted(columns, key=lambda column: [int(number) for number in re.findall(r"[0-9]{1,9}", names[column])])
    return columns


def turn_reader(path: Path, table: BoardTable, sample: list[Row], setting: Setting) -> Callable[[Row], str | None]:
    """Gives the side to move in a row, if the file says."""
    positions = []
    for row in sample[table.skip :]:
        with suppress(InputError):
            positions.append((row, setting.position(table.board(row))))

    def seen_in(column: int) -> Seen:
        return [(_value(row, column), each) for row, each in positions if not each.result and _value(row, column)]

    for pattern in (_TURN, _PERHAPS_TURN):
        for column in (column for column, name in enumerate(table.names) if pattern.fullmatch(name)):
            seen = seen_in(column)
            sides = _sides(seen, setting)
            if pattern is _TURN and sides is None and len({value for value, _ in seen}) <= 2:
                raise InputError(
                    f"cannot tell which side the column {table.names[column]} of {path} means: write X or O"
                )
            if sides and (pattern is _TURN or (_telling(seen) and _agrees(sides, seen))):
                return partial(_turn, column, sides)
    unnamed = set() if table.names else set(range(len(sample[-1]))) - set(table.columns)
    for column in unnamed:
        if any(value == "o" and not each.ply % 2 for value, each in seen_in(column)):
            raise InputError(
                f"column {column + 1} of {path} may say whose turn it is: add a header, and name it turn or class"
            )
    return lambda row: None


def _turn(column: int, sides: dict[str, str], row: Row) -> str | None:
    """A value that names no side is passed on, to be refused with its line."""
    value = _value(row, column)
    return sides.get(value, value) or None


def _value(row: Row, column: int) -> str:
    value = plain_mark(row[column]) if column < len(row) else ""
    return MARKS.get(value, value).lower().strip(".")


def _telling(seen: Seen) -> Seen:
    """The rows whose marks alone say who is to move."""
    return [(value, position) for value, position in seen if position.ply % 2]


def _agrees(sides: dict[str, str], seen: Seen) -> bool:
    return all(sides.get(value) == position.turn for value, position in _telling(seen))


def _sides(seen: Seen, setting: Setting) -> dict[str, str] | None:
    """What each value means. Empty if the column numbers the turns, and None if its meaning cannot be told."""
    values, letters = {value for value, _ in seen}, dict(zip(SIDES, SIDES, strict=True))
    if values & letters.keys():
        return letters
    for marks in [setting.marks] if setting.marks else USUAL_NUMBERS:
        sides = dict(zip(marks, SIDES, strict=False))
        if values <= sides.keys() and _agrees(sides, seen):
            return letters | sides | ({} if setting.marks else {"2": "o", "-1": "o"})
    if any(all(value == str(each.ply // pace + base) for value, each in seen) for pace in (1, 2) for base in (0, 1)):
        return {}
    for order in (SIDES, SIDES[::-1]):
        sides = dict(zip(sorted(values), order, strict=False))
        if len(values) <= 2 and _telling(seen) and _agrees(sides, seen):
            return sides
    return None
