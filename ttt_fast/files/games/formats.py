"""Opens Parquet, CSV, SQLite or JSON as a table."""

import csv
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, compress, islice, repeat
from operator import methodcaller
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ttt_fast.errors import InputError, TooLargeError, counted, quoted
from ttt_fast.files import parquet
from ttt_fast.files.games.table import ROWS_A_BATCH, Batch, Chunk, Part, Table, batches, chunks, layout_of, listed
from ttt_fast.files.paths import FENCE, PathLike, open_text, read_text
from ttt_fast.notation.marks import Renamed

MAX_DOCUMENT = 30_000_000  # characters of JSON. It is parsed whole, into objects of up to ten times its size.
_CHARACTERS_AT_ONCE = 1 << 14
_RECORDS_FOR_THE_HEADER = 10_000
_VALUES_AT_ONCE = 1 << 21
_MOST_TITLE_LINES = 100
_DRAWING = " \t-:"  # a row of only these is blank, or is the line under a Markdown header
_NO_DELIMITER = "\0"

Games = tuple[NDArray[np.int16], NDArray[Any], NDArray[np.int64] | None]  # moves[move, game], outcomes, counts


def open_parquet(path: PathLike, renamed: Renamed) -> Table:
    with parquet.refusing_damage(path):
        metadata = pq.read_metadata(path)
        names = metadata.schema.to_arrow_schema().names
        footer = parquet.read_footer(path, metadata)
    if footer and footer.get("table") != "games":
        raise InputError(f"{path} is a table of {footer.get('table')}, not of games")
    # A tournament's games have their players' names, which only the long way through a file reads.
    ours = footer is not None and "strategies" not in footer and parquet.is_as_written(path, footer)
    table = Table(path, names, {} if ours else renamed, footer=footer, ours=ours, rows=metadata.num_rows)
    if footer and ours:
        own_names = [f"move{number}" for number in range(1, len(table.layout.each_move) + 1)] + ["winner"]
        found = [name for name in names if name != "opening_moves"]
        is_distinct = found == [*own_names, "count"] and footer.get("distinct") is True
        if not is_distinct and (found != own_names or footer.get("distinct") or table.rows != footer.get("games")):
            raise parquet.damaged_footer(path)
    table.ours &= "opening_moves" not in names  # which the short way does not read
    if footer and footer.get("forfeit"):  # its games may stop early, so each must be read through
        table.ours, table.may_resign = False, True
    # A folder may have a million parts, so only a large file's metadata are kept.
    kept = metadata if metadata.num_row_groups > 1 else None

    def read(group: int, row: int, end: int, columns: Sequence[int]) -> Iterator[Chunk]:
        wanted = [names[column] for column in columns]
        at_once = _VALUES_AT_ONCE // (len(wanted) if table.layout.each_move else 128)
        with (
            parquet.refusing_damage(path),
            pq.ParquetFile(path, metadata=kept, page_checksum_verification=True) as file,
        ):
            for batch in file.iter_batches(at_once, [group], wanted, use_threads=False):
                yield Chunk(range(row, row + len(batch)), {column: batch[names[column]] for column in columns})
                row += len(batch)
        if row != end:
            raise parquet.damaged_footer(path)

    row = 1
    for group in range(metadata.num_row_groups):
        end = row + metadata.row_group(group).num_rows
        table.parts.append(partial(read, group, row, end))
        row = end
    if row - 1 != table.rows:
        raise parquet.damaged_footer(path)
    return table


def own_games(table: Table, part: Part, moves: int) -> Iterator[Games]:
    """The short way through our own Parquet: each game's first `moves` moves, checked only by the pages' checksums."""
    roles, wanted = table.layout.roles, table.layout.each_move[:moves]
    for rows, columns in part([*wanted, *roles.values()]):
        if not all(pa.types.is_signed_integer(column.type) for column in columns.values()):
            raise parquet.damaged_footer(table.path)
        cells = np.empty((len(wanted), len(rows)), np.int16)
        for into, column in zip(cells, wanted, strict=True):
            into[:] = parquet.integers_in(columns[column])
        counts = parquet.integers_in(columns[roles["count"]]).astype(np.int64) if "count" in roles else None
        yield cells, parquet.swap_winner_and_outcome(parquet.integers_in(columns[roles["winner"]])), counts


def open_csv(path: PathLike, renamed: Renamed) -> Table:
    """Or a table in Markdown. Of the first rows, split by any delimiter, the header is the one that names the most."""

    def merit(header: list[str]) -> tuple[int, int]:
        layout = layout_of(header, renamed)
        return len(layout.roles) + len(layout.each_move) if layout else 0, sum(map(bool, header))

    candidates = [
        (delimiter, numbers[0], rows[0])
        for delimiter in ",;\t|"
        for numbers, rows in islice(_csv_rows(path, delimiter, 0, size=1), _MOST_TITLE_LINES)
    ]
    if not candidates:
        raise InputError(f"{path} holds no games: it is empty")
    delimiter, skip, header = max(candidates, key=lambda candidate: merit(candidate[2]))
    table, width = Table(path, header, renamed, has_apostrophes=True), len(header)
    # A row may stop after its last move, if no other column that is read comes after that.
    needed = 1 + max([*table.layout.roles.values(), *table.layout.each_move[:1]])

    def full_rows() -> Iterator[Batch]:
        for numbers, rows in _csv_rows(path, delimiter if width > 1 else _NO_DELIMITER, skip):
            if set(map(len, rows)) != {width}:
                for number, row in zip(numbers, rows, strict=True):
                    if len(row) < needed or any(row[width:]):
                        raise InputError(
                            f"{path}, row {number}: the header has {counted(width, 'field')}, and this has {len(row)}"
                        )
                    row.extend([""] * (width - len(row)))
            yield numbers, rows

    table.parts.append(lambda columns: chunks(full_rows(), columns))
    return table


def _csv_rows(path: PathLike, delimiter: str, skip: int, size: int = ROWS_A_BATCH) -> Iterator[Batch]:
    """The rows that hold anything, numbered as a spreadsheet would number them."""
    with open_text(path) as file:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        try:
            for numbers, rows in batches(islice(reader, skip, None), skip + 1, size):
                texts = list(map(str.strip, map("".join, rows), repeat(_DRAWING)))
                if not all(texts) or FENCE in "".join(texts):
                    kept = [text and not text.startswith(FENCE) for text in texts]
                    numbers, rows = list(compress(numbers, kept)), list(compress(rows, kept))
                if rows:
                    yield numbers, rows
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}") from None


def open_sqlite(path: PathLike, renamed: Renamed) -> Table:
    with _database(path) as database:
        name = _table_of_games(path, database, renamed)
        header = _sqlite_header(database, name)

    def read(columns: Sequence[int]) -> Iterator[Chunk]:
        names = ", ".join(_identifier(header[column]) for column in columns)
        with _database(path) as database:
            # With an index on just these columns, SQLite might otherwise give the rows in the index's order.
            cursor = database.execute(f"SELECT {names} FROM {_identifier(name)} NOT INDEXED")
            for rows, values in chunks(batches(cursor), range(len(columns))):
                yield Chunk(rows, dict(zip(columns, values.values(), strict=True)))

    return Table(path, header, renamed, [read])


@contextmanager
def _database(path: PathLike) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = methodcaller("decode", "utf-8", "replace")
            yield database
    except sqlite3.Error as error:
        raise InputError(f"cannot read {path}: {error}") from None


def _sqlite_header(database: sqlite3.Connection, table: str) -> list[str]:
    return [name for (name,) in database.execute("SELECT name FROM pragma_table_xinfo(?)", [table])]


def _table_of_games(path: PathLike, database: sqlite3.Connection, renamed: Renamed) -> str:
    """The one named `games`, or else the only one that holds moves."""
    if layout_of(_sqlite_header(database, "games"), renamed):
        return "games"
    names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    with_moves = [name for name in names if layout_of(_sqlite_header(database, name), renamed)]
    if len(with_moves) > 1:
        raise InputError(f"{path} has moves in several tables, {listed(with_moves)}: name the one to read games")
    # One with no moves is refused later, by a message that lists its columns.
    candidates = with_moves or [name for name in names if name.lower() == "games" or len(names) == 1]
    if not candidates:
        raise InputError(
            f"{path} has no table named games, and none with moves: its tables are {listed(names)}. "
            "If a table's columns have other names, give --columns"
        )
    return candidates[0]


def _identifier(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def open_json(path: PathLike, renamed: Renamed) -> Table:
    """JSON Lines, or one JSON value. Each object is a row, and so is each bare list of moves."""
    document = None if _is_json_lines(path) else _rows_in(_json_document(path), renamed)

    def objects() -> Iterator[Batch]:
        for numbers, items in _json_lines(path) if document is None else batches(document):
            yield numbers, [item if type(item) is dict else {"moves": item} for item in items]

    first = islice(chain.from_iterable(rows for _, rows in objects()), _RECORDS_FOR_THE_HEADER)
    header = list(dict.fromkeys(chain.from_iterable(first)))
    table = Table(path, header or ["moves"], renamed)

    def checked_objects() -> Iterator[Batch]:
        for numbers, rows in objects():
            new = set().union(*rows).difference(header)
            if new and layout_of([*header, *new], renamed) != table.layout:
                raise InputError(
                    f"{path} has the key {quoted(min(new))} near row {numbers[0]}, "
                    f"and not in its first {_RECORDS_FOR_THE_HEADER:,} rows: give it to the first row too, as null"
                )
            yield numbers, rows

    def values_in(rows: list[Any], column: int) -> Iterable[Any]:
        return map(dict.get, rows, repeat(header[column]))

    table.parts.append(lambda columns: chunks(checked_objects(), columns, values_in))
    return table


def _parsed(path: PathLike, text: str, line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {line + error.lineno - 1}: this is not JSON: {error.msg}") from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path}, line {line}: {error}") from None


def _parsed_or_none(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _is_content(line: str) -> bool:
    return not (line.isspace() or line.startswith(FENCE))


def _is_json_lines(path: PathLike) -> bool:
    """Whether the first line is a whole value, and more follows."""
    with open_text(path) as file:
        lines = list(islice(filter(_is_content, iter(lambda: file.readline(MAX_DOCUMENT + 1), "")), 2))
    return len(lines) == 2 and _parsed_or_none(lines[0]) is not None


def _json_lines(path: PathLike) -> Iterator[Batch]:
    """Many lines are parsed as one array, which is much quicker. If that fails, each is parsed alone."""
    with open_text(path) as file:
        first = 1
        while lines := file.readlines(_CHARACTERS_AT_ONCE):
            numbers: Sequence[int] = range(first, first + len(lines))
            first += len(lines)
            items = _parsed_or_none(f"[{','.join(lines)}]") or []
            if len(items) != len(lines):
                kept = list(map(_is_content, lines))
                numbers, lines = list(compress(numbers, kept)), list(compress(lines, kept))
                items = [_parsed(path, line.rstrip(), number) for number, line in zip(numbers, lines, strict=True)]
            yield numbers, items


def _json_document(path: PathLike) -> Any:
    text = read_text(path, MAX_DOCUMENT)
    if len(text) > MAX_DOCUMENT:
        raise TooLargeError(
            f"{path} is one JSON value of more than {MAX_DOCUMENT // 10**6} MB, which is the most that is read whole. "
            "Save it as JSON Lines, with a game on each line."
        )
    if FENCE in text:
        text = "\n".join(line if _is_content(line) else "" for line in text.split("\n"))
    return _parsed(path, text)


def _rows_in(value: Any, renamed: Renamed) -> Iterable[Any]:
    """An object is one game, or holds the games: in its only list, or each under its own name."""
    if isinstance(value, list):
        return [value] if value and isinstance(value[0], int) else value
    if isinstance(value, dict) and not layout_of(list(value), renamed):
        lists = [each for each in value.values() if isinstance(each, list)]
        games = value.get("games", lists[0] if len(lists) == 1 else None)
        if isinstance(games, list):
            return games
        if all(isinstance(each, dict) for each in value.values()):
            return value.values()
    return [value]
