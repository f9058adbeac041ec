"""Finds the column of a table of boards that says whose turn it is."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from ttt_fast.errors import InputError
from ttt_fast.game import SIDES, Position
from ttt_fast.notation.boards import Setting
from ttt_fast.notation.marks import MARKS, USUAL_NUMBERS, plain_mark
from ttt_fast.storage.boards.columns import Row, Table

_TURN = re.compile(r"turn|mover|(side|player)?.?to.?(move|play)|(next|current).?(player|turn)|whose.?turn")
_PERHAPS_TURN = re.compile(r"player|side")  # or the side that has just moved
Seen = list[tuple[str, Position]]  # a column's value in each row whose game goes on


def turn_reader(path: Path, table: Table, sample: list[Row], setting: Setting) -> Callable[[Row], str | None]:
    """Gives the side to move in a row, if the file says."""
    positions = []
    for row in sample[table.skip :]:
        with suppress(InputError):
            positions.append((row, setting.position(table.board(row))))

    def seen_in(column: int) -> Seen:
        return [(_value(row, column), each) for row, each in positions if not each.result and _value(row, column)]

    for pattern in (_TURN, _PERHAPS_TURN):
        for column in (column for column, name in enumerate(table.names) if pattern.fullmatch(name)):
            sides = _sides(seen := seen_in(column), setting)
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
        if values <= (sides := dict(zip(marks, SIDES, strict=False))).keys() and _agrees(sides, seen):
            return letters | sides | ({} if setting.marks else {"2": "o", "-1": "o"})
    if any(all(value == str(each.ply // pace + base) for value, each in seen) for pace in (1, 2) for base in (0, 1)):
        return {}
    for order in (SIDES, SIDES[::-1]):
        sides = dict(zip(sorted(values), order, strict=False))
        if len(values) <= 2 and _telling(seen) and _agrees(sides, seen):
            return sides
    return None
