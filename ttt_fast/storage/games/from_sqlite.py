"""A table from a SQLite file: the one named `games`, or else the only one that holds moves."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from operator import methodcaller
from pathlib import Path

from ttt_fast.errors import InputError
from ttt_fast.storage.games.columns import layout_of, listed
from ttt_fast.storage.games.table import ROWS_AT_ONCE, Chunk, Table, gathered, transposed
from ttt_fast.storage.paths import PathLike


@contextmanager
def _opened(path: PathLike) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = methodcaller("decode", "utf-8", "replace")
            yield database
    except sqlite3.Error as error:
        raise InputError(f"cannot read {path}: {error}") from None


def open_sqlite(path: PathLike) -> Table:
    with _opened(path) as database:
        name = _table_of_games(path, database)
        header = _header(database, name)

    def read(columns: Sequence[int]) -> Iterator[Chunk]:
        names, done = ", ".join(_identifier(header[column]) for column in columns), 0
        with _opened(path) as database:
            # With an index on just these columns, SQLite might otherwise give the rows in the index's order.
            cursor = database.execute(f"SELECT {names} FROM {_identifier(name)} NOT INDEXED")
            while rows := cursor.fetchmany(ROWS_AT_ONCE):
                values = transposed(rows, range(len(columns))).values()
                yield Chunk(range(done + 1, (done := done + len(rows)) + 1), dict(zip(columns, values, strict=True)))

    return Table(path, header, [gathered(read)])


def _header(database: sqlite3.Connection, table: str) -> list[str]:
    return [name for (name,) in database.execute("SELECT name FROM pragma_table_xinfo(?)", [table])]


def _table_of_games(path: PathLike, database: sqlite3.Connection) -> str:
    if layout_of(_header(database, "games")):
        return "games"
    names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    with_moves = [name for name in names if layout_of(_header(database, name))]
    if len(with_moves) > 1:
        raise InputError(f"{path} has moves in several tables, {listed(with_moves)}: name the one to read games")
    # One with no moves is refused later, by a message that lists its columns.
    candidates = with_moves or [name for name in names if name.lower() == "games" or len(names) == 1]
    if not candidates:
        raise InputError(f"{path} has no table named games, and none with moves: its tables are {listed(names)}")
    return candidates[0]


def _identifier(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
