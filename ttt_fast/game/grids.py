"""Splits a board, as people type or paste it, into rows of cells. It may be split in several ways."""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import Any

from ttt_fast.errors import InputError
from ttt_fast.game.game import MAX_SIDE, MIN_SIDE, read_size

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
