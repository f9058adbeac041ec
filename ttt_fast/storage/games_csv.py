"""Reads recorded games from CSV."""

import csv
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from ttt_fast.errors import InputError
from ttt_fast.storage.game_rows import WANTED_COLUMNS, Source, plain_name, rows_source
from ttt_fast.storage.paths import PathLike
from ttt_fast.storage.text_files import read_lines

_MOST_TITLE_LINES = 100


def open_csv(path: PathLike) -> Source:
    def rows(delimiter: str) -> Iterator[tuple[int, Sequence[Any]]]:
        reader = csv.reader(read_lines(path), delimiter=delimiter, skipinitialspace=True)
        try:
            yield from ((reader.line_num, row) for row in reader if "".join(row).strip())
        except csv.Error as error:
            raise InputError(f"{path}, row {reader.line_num}: {error}") from None

    def rows_after(skip: int, delimiter: str) -> Iterator[tuple[int, Sequence[Any]]]:
        return islice(rows(delimiter), skip, None)

    for delimiter in ",;\t|":
        for skip, (_, header) in enumerate(islice(rows(delimiter), _MOST_TITLE_LINES), 1):
            if len({"move1", "move2", "winner"} & {*map(plain_name, header)}) > 1:
                return rows_source(path, header, partial(rows_after, skip, delimiter))
    raise InputError(f"{path} is not a file of games: it has no header, and {WANTED_COLUMNS}")
