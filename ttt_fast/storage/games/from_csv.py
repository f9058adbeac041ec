"""A table from a CSV, or from a table in Markdown."""

import csv
from collections.abc import Iterator, Sequence
from itertools import compress, islice, repeat

from ttt_fast.errors import InputError
from ttt_fast.storage.games.columns import layout_of
from ttt_fast.storage.games.table import ROWS_AT_ONCE, Chunk, Table, gathered, transposed
from ttt_fast.storage.paths import PathLike
from ttt_fast.storage.text_files import FENCE, open_text

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\0"
_MOST_TITLE_LINES = 100
_DRAWING = " \t-:"  # a row of only these is blank, or is the line under a Markdown header


def open_csv(path: PathLike) -> Table:
    delimiter, skip, header = _find_header(path)
    table = Table(path, header)
    # A row may stop after its last move, if no other column that is read comes after that.
    needed = 1 + max([*table.layout.roles.values(), *table.layout.each_move[:1]])

    def read(columns: Sequence[int]) -> Iterator[Chunk]:
        for numbers, rows in _rows(path, delimiter if header[1:] else _NO_DELIMITER, skip, ROWS_AT_ONCE):
            if set(map(len, rows)) != {len(header)}:
                for number, row in zip(numbers, rows, strict=True):
                    if len(row) < needed or any(row[len(header) :]):
                        raise InputError(
                            f"{path}, row {number}: the header has {len(header)} fields, and this has {len(row)}"
                        )
                    row.extend([""] * (len(header) - len(row)))
            yield Chunk(numbers, transposed(rows, columns))

    table.parts.append(gathered(read))
    return table


def _rows(path: PathLike, delimiter: str, skip: int, at_once: int) -> Iterator[tuple[Sequence[int], list[list[str]]]]:
    """The rows that hold anything, numbered as a spreadsheet would number them."""
    with open_text(path) as file:
        reader, done = csv.reader(file, delimiter=delimiter, skipinitialspace=True), skip
        remaining = islice(reader, skip, None)
        try:
            while rows := list(islice(remaining, at_once)):
                numbers: Sequence[int] = range(done + 1, (done := done + len(rows)) + 1)
                texts = list(map(str.strip, map("".join, rows), repeat(_DRAWING)))
                if not all(texts) or FENCE in "".join(texts):
                    kept = [text and not text.startswith(FENCE) for text in texts]
                    numbers, rows = list(compress(numbers, kept)), list(compress(rows, kept))
                if rows:
                    yield numbers, rows
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}") from None


def _find_header(path: PathLike) -> tuple[str, int, list[str]]:
    """The delimiter, and the header's row and names. Of the first rows, it is the widest that names a layout."""
    candidates = [
        (delimiter, numbers[0], rows[0])
        for delimiter in _DELIMITERS
        for numbers, rows in islice(_rows(path, delimiter, 0, 1), _MOST_TITLE_LINES)
    ]
    if not candidates:
        raise InputError(f"{path} holds no games: it is empty")

    def merit(header: list[str]) -> tuple[bool, int, int]:
        layout = layout_of(header)
        return bool(layout), len(layout.roles) + len(layout.each_move) if layout else 0, sum(map(bool, header))

    return max(candidates, key=lambda candidate: merit(candidate[2]))
