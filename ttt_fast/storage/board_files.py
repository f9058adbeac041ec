"""A file of boards: one on each line, or a CSV with a cell in each column."""

import csv
import math
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ttt_fast.errors import InputError
from ttt_fast.game.game import MIN_SIDE, Size, new_game
from ttt_fast.game.reading import MARKS, read_position
from ttt_fast.storage.text_files import read_lines

_SAMPLED_LINES = 100
_FEWEST_CELLS = MIN_SIDE**2
_NOT_CELLS = re.compile(r"|id|index|row|game|unnamed.*|turn|player|to.?move|class|label|winner|result|best.*|move")
_BY_NAME = ["tl", "tm", "tr", "ml", "mm", "mr", "bl", "bm", "br"]

Row = list[str]


class _Table(NamedTuple):
    delimiter: str
    skip: int  # lines, down to the header
    columns: list[int]  # of the cells, in order; or of the whole board
    blank_is_empty: bool  # if not, a row of blanks is no board


def read_boards(path: Path, size: Size | None) -> Iterator[tuple[int, str]]:
    """Each board's line number and text."""
    cells = new_game(size).cells
    numbered = enumerate((line.rstrip("\n") for line in read_lines(path)), 1)
    lines = ((number, text) for number, text in numbered if text.strip() or text == " " * cells)
    sample, table = list(islice(lines, 1)), None
    # A first line that is a board is answered at once, since a program may be waiting for that on a pipe.
    if sample and not _is_plainly_a_board(sample[0][1], size):
        sample += islice(lines, _SAMPLED_LINES)
        table = _find_table(path, [text for _, text in sample], cells if size else None)
    for number, text in chain(sample[table.skip if table else 0 :], lines):
        if not table:
            yield number, text[1:-1] if re.fullmatch(r'"[^"]*"', text) else text
            continue
        row = _fields(text, table.delimiter)
        if any(row) or table.blank_is_empty:
            yield number, ",".join(row[column] for column in table.columns if column < len(row))


def _is_plainly_a_board(text: str, size: Size | None) -> bool:
    try:
        read_position(text, size)
    except InputError:
        return False
    return not _counts_up(re.split(r"[,;\t]", text))


def _fields(text: str, delimiter: str) -> Row:
    try:
        return [field.strip() for field in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return [text]


def _counts_up(row: Row) -> bool:
    """Whether the row is a header that only numbers its columns, such as 0, 1, 2 ..."""
    return len(row) >= _FEWEST_CELLS and any(
        row[1:_FEWEST_CELLS] == [str(i + base) for i in range(_FEWEST_CELLS - 1)] for base in (0, 1, 2)
    )


def _is_cell(field: str) -> bool:
    return field.lower() in MARKS or bool(re.fullmatch(r"(-1|[012])(\.0)?", field))


def _is_header(row: Row) -> bool:
    return _counts_up(row) or sum(not _is_cell(field) and not field.isdigit() for field in row) > len(row) / 2


def _find_table(path: Path, lines: list[str], cells: int | None) -> _Table | None:
    delimiter = max(",;\t", key="".join(lines).count)
    rows = [[] if line.lstrip().startswith("[") else _fields(line, delimiter) for line in lines]
    for skip, row in enumerate(rows, 1):
        if "board" in (names := [name.lower() for name in row]):
            return _Table(delimiter, skip, [names.index("board")], False)
    wide = [number for number, row in enumerate(rows) if len(row) >= _FEWEST_CELLS and any(row)]
    while (
        len(wide) > 1
        and sum(map(bool, rows[wide[0]])) < len(rows[wide[0]]) / 2
        and not all(map(_is_cell, rows[wide[0]]))
    ):
        del wide[0]  # a title, which a spreadsheet pads with delimiters
    has_header = bool(wide) and _is_header(rows[wide[0]]) and len(lines) > 1
    if not has_header and 2 * len(wide) <= len(rows):
        return None
    skip, width = wide[0] + 1 if has_header else 0, len(rows[wide[0]])
    names, data = (
        [name.lower() for name in rows[skip - 1]] if has_header else [],
        [rows[number] for number in wide if number >= skip],
    )
    columns = [
        column
        for column in range(width)
        if 2 * sum(column < len(row) and _is_cell(row[column]) for row in data) >= len(data)
    ]
    if names:
        columns = _in_order([column for column in columns if not _NOT_CELLS.fullmatch(names[column])], names)
    elif width == (cells or math.isqrt(width) ** 2):
        return None
    while (
        not names
        and len(columns) > (cells or math.isqrt(len(columns)) ** 2)
        and not any(any(row[columns[-1] :]) for row in data)
    ):
        columns.pop()  # every line ends in a delimiter
    if len(columns) != (cells or math.isqrt(len(columns)) ** 2):
        raise InputError(
            f"{len(columns)} columns of {path} look like cells, which is no {'such ' if cells else 'square '}board. "
            "Give --size, or remove the other columns, or head them with names such as id, turn or class."
        )
    return _Table(
        delimiter,
        skip,
        columns,
        any(not field for row in data for field in row[min(columns, default=0) : max(columns, default=0) + 1]),
    )


def _in_order(columns: list[int], names: Row) -> list[int]:
    """Puts the columns in the order of their cells, if their names tell it: TL ... BR, or numbers."""
    if sorted(names[column] for column in columns) == sorted(_BY_NAME):
        return [names.index(name) for name in _BY_NAME]
    if len({re.sub(r"[0-9]+", "#", names[column]) for column in columns}) == 1:
        return sorted(columns, key=lambda column: [int(number) for number in re.findall(r"[0-9]{1,9}", names[column])])
    return columns
