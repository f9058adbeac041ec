"""A file of boards: one on each line, or a CSV with a cell in each column."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from ttt_fast.game.reading import MARKS
from ttt_fast.storage.text import read_lines


def _is_cell(field: str) -> bool:
    return field.strip().lower() in MARKS or bool(re.fullmatch(r"\s*-?[0-9]+\s*", field))


def read_boards(path: Path, cells: int | None) -> Iterator[tuple[int, str]]:
    """Each board's line number and text. `cells` is the board's size, where the user gave one.

    A CSV's header is skipped, and so are the columns after its cells, such as a class.
    """
    seen_board, board_column = False, None
    for number, line in enumerate(read_lines(path), 1):
        text = line.rstrip("\n")
        if not text.strip() and len(text) != (cells or 9):
            continue
        delimiter = None if text.lstrip().startswith("[") else re.search(r"[,;\t]", text)
        fields = (
            next(csv.reader([text], delimiter=delimiter[0], skipinitialspace=True)) if delimiter else [text.strip('"')]
        )
        if not seen_board:
            names = [field.strip().lower() for field in fields]
            if "board" in names:
                board_column = names.index("board")
                continue
            if len(fields) >= 9 and sum(map(_is_cell, filter(None, names))) < sum(map(bool, names)) / 2 > 1:
                continue
        seen_board = True
        if board_column is not None and board_column < len(fields):
            yield number, fields[board_column]
        elif len(fields) < 9 or "/" in "".join(fields[:9]):
            yield number, text if delimiter else fields[0]
        else:
            count = cells or int(len(fields) ** 0.5) ** 2
            # More marks after the cells would mean a board of another shape, which the board reader will point out.
            extra_marks = any(field.strip().lower() in ("x", "o", "b", ".") for field in fields[count + 1 :])
            yield number, ",".join(fields if extra_marks else fields[:count])
