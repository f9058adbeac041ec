"""Reads recorded games from the `games` table of a SQLite file."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ttt_fast.errors import InputError
from ttt_fast.storage.game_rows import Source, find_columns, rows_source
from ttt_fast.storage.paths import PathLike


def open_sqlite(path: PathLike) -> Source:
    def query(sql: str) -> Iterator[Sequence[Any]]:
        try:
            with closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)) as database:
                database.text_factory = lambda text: text.decode(errors="replace")
                yield from database.execute(sql)
        except sqlite3.Error as error:
            raise InputError(f"cannot read {path}: {error}") from None

    header = [name for (name,) in query("SELECT name FROM pragma_table_xinfo('games')")]  # with generated columns
    if not header:
        raise InputError(f"{path} has no table named games")
    columns = find_columns(path, header)
    names = [header[i] for i in columns.moves + columns.rest]
    # With an index on just these columns, SQLite might otherwise give the rows in the index's order.
    sql = "SELECT {} FROM games NOT INDEXED".format(", ".join(f'"{name}"' for name in names))
    return rows_source(path, names, lambda: enumerate(query(sql), 1))
