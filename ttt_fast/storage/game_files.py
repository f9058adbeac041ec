"""Reads recorded games from Parquet, SQLite and CSV. Every format gives the same batches of arrays."""

import csv
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ttt_fast.errors import InputError, quoted
from ttt_fast.game.position import NO_MOVE
from ttt_fast.storage.parquet import Footer, is_as_written, read_footer, refusing_damage, swap_winner_and_outcome
from ttt_fast.storage.text_files import read_lines

MISSING = NO_MOVE  # what a null is read as, in any column
_NULLS = ("", "null", "none", "nan", "na", "n/a", "<na>", "\\n", "-")
_VALUES_AT_ONCE = 1 << 21
_MOST_TITLE_LINES = 100
_WANTED = "games have the columns move1, move2 ... and winner"


class Batch(NamedTuple):
    moves: NDArray[np.int16]  # [move, game], with MISSING for null
    outcomes: NDArray[np.int16]  # as the file states them, so not always valid
    counts: NDArray[np.int64] | None
    path: Path
    rows: Sequence[int]  # each game's row, as a message should give it


# Reads some of a file's games, with at least their first n moves. Pieces can be read side by side.
Piece = Callable[[int], Iterable[Batch]]


class Columns(NamedTuple):
    moves: list[int]
    rest: list[int]  # winner, and count if there is one


@dataclass
class Source:
    path: Path
    move_columns: int
    pieces: list[Piece] = field(default_factory=list)
    footer: Footer | None = None
    ours: bool = False  # untouched since we wrote it, so page checksums vouch for its games


def open_sources(path: Path) -> Iterator[Source]:
    if path.is_dir():
        files = sorted(file for file in path.glob("*.parquet") if not file.name.startswith("."))
        if not files:
            raise InputError(f"the folder {path} holds no .parquet files (its subfolders are not read)")
        yield from map(_open_parquet, files)
        return
    with refusing_damage(path), open(path, "rb") as file:
        magic = file.read(16)
    if magic.startswith(b"PAR1") or path.suffix.lower() == ".parquet":
        yield _open_parquet(path)
    else:
        yield _open_sqlite(path) if magic.startswith(b"SQLite format 3") else _open_csv(path)


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def _find_columns(path: Path, header: Sequence[str]) -> Columns:
    names = [_plain(name) for name in header]
    last = max((int(name[4:]) for name in names if re.fullmatch(r"move[0-9]{1,3}", name)), default=1)
    wanted = [*(f"move{number}" for number in range(1, last + 1)), "winner", *({"count"} & {*names})]
    if "move0" in names:
        raise InputError(f"{path} has a column move0, but moves are numbered from move1")
    for name in wanted:
        if names.count(name) != 1:
            raise InputError(f"{path} has {'more than one' if name in names else 'no'} column {name}: {_WANTED}")
    found = [names.index(name) for name in wanted]
    return Columns(found[:last], found[last:])


def _open_parquet(path: Path) -> Source:
    with refusing_damage(path):
        metadata = pq.read_metadata(path)
        names = metadata.schema.to_arrow_schema().names
        footer = read_footer(path, metadata)
    if footer and footer.get("table") != "games":
        raise InputError(f"{path} is a table of {footer.get('table')}, not of games")
    columns = _find_columns(path, names)
    source = Source(path, len(columns.moves), footer=footer, ours=bool(footer and is_as_written(footer, metadata)))
    # A folder may have a million parts, so only a large file's metadata are kept.
    kept = metadata if metadata.num_row_groups > 1 else None

    def read(group: int, row: int, moves: int) -> Iterator[Batch]:
        moves = min(moves, len(columns.moves))
        wanted = [names[i] for i in columns.moves[:moves] + columns.rest]
        with refusing_damage(path), pq.ParquetFile(path, metadata=kept, page_checksum_verification=True) as file:
            for table in file.iter_batches(_VALUES_AT_ONCE // len(wanted), [group], wanted, use_threads=False):
                rows = range(row, row := row + len(table))
                yield _batch([_from_arrow(table[name], name, path, rows) for name in wanted], moves, path, rows)

    row = 1
    for group in range(metadata.num_row_groups):
        source.pieces.append(partial(read, group, row))
        row += metadata.row_group(group).num_rows
    return source


def _from_arrow(array: pa.Array, name: str, path: Path, rows: Sequence[int]) -> NDArray[Any]:
    if not pa.types.is_signed_integer(array.type):
        return _numbers(array.to_pylist(), name, path, rows)
    bitmap, data = array.buffers()
    held = slice(array.offset, array.offset + len(array))
    values = np.frombuffer(data, f"i{array.type.byte_width}", held.stop)[held]
    nulls = (
        np.unpackbits(~np.frombuffer(bitmap, np.uint8), bitorder="little")[held].view(np.int8)
        if array.null_count
        else None
    )
    values = values if nulls is None else values | -nulls
    if np.count_nonzero(values < 0) > array.null_count:
        return _numbers(array.to_pylist(), name, path, rows)
    return values


def _open_sqlite(path: Path) -> Source:
    def query(sql: str) -> Iterator[Sequence[Any]]:
        try:
            with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
                yield from database.execute(sql)
        except sqlite3.Error as error:
            raise InputError(f"cannot read {path}: {error}") from None

    header = [name for (name,) in query("SELECT name FROM pragma_table_info('games')")]
    if not header:
        raise InputError(f"{path} has no table named games")
    return _rows_source(path, header, lambda: enumerate(query("SELECT * FROM games"), 1))


def _open_csv(path: Path) -> Source:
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
            if len({"move1", "move2", "winner"} & {*map(_plain, header)}) > 1:
                return _rows_source(path, header, partial(rows_after, skip, delimiter))
    raise InputError(f"{path} is not a file of games: it has no header, and {_WANTED}")


def _rows_source(
    path: Path, header: Sequence[str], numbered: Callable[[], Iterator[tuple[int, Sequence[Any]]]]
) -> Source:
    columns = _find_columns(path, header)
    wanted = columns.moves + columns.rest

    def read(moves: int) -> Iterator[Batch]:
        remaining = numbered()
        while chunk := list(islice(remaining, _VALUES_AT_ONCE // 8 // len(header))):
            rows = [number for number, _ in chunk]
            for number, row in chunk:
                if len(row) <= max(wanted) or any(row[len(header) :]):
                    raise InputError(
                        f"{path}, row {number}: the header has {len(header)} fields, and this has {len(row)}"
                    )
            values = [_numbers([row[i] for _, row in chunk], header[i], path, rows) for i in wanted]
            yield _batch(values, len(columns.moves), path, rows)

    return Source(path, len(columns.moves), [read])


@lru_cache(1 << 12, typed=True)
def _number(value: Any) -> int:
    text = str(value).strip().lower()
    if text in _NULLS:
        return MISSING
    # `4.0` is 4. `1.000` and `1,000` could be a thousand.
    if not (whole := re.fullmatch(r"\+?([0-9]{1,15})(?:[.,](?:0{1,2}|0{4,}))?", text)):
        raise ValueError
    return int(whole[1])


def _numbers(values: Sequence[Any], name: str, path: Path, rows: Sequence[int]) -> NDArray[np.int64]:
    numbers: list[int] = []
    try:
        numbers.extend(map(_number, values))
    except (ValueError, TypeError):
        at = len(numbers)
        raise InputError(
            f"{path}, row {rows[at]}: {name} is {quoted(str(values[at]))}, not a whole number from 0 up"
        ) from None
    return np.array(numbers, np.int64)


def _batch(columns: list[NDArray[Any]], moves: int, path: Path, rows: Sequence[int]) -> Batch:
    counts = columns[-1].astype(np.int64) if len(columns) > moves + 1 else None
    if counts is not None and counts.min() == MISSING:
        raise InputError(f"{path}, row {rows[int(counts.argmin())]}: count is missing")
    small = np.empty((moves + 1, len(rows)), np.int16)
    for into, values in zip(small, columns, strict=False):
        if values.itemsize > into.itemsize and values.max() > np.iinfo(np.int16).max:
            raise InputError(f"{path}, row {rows[int(values.argmax())]}: {values.max()} is neither a cell nor a winner")
        into[:] = values
    return Batch(small[:-1], swap_winner_and_outcome(small[-1]), counts, path, rows)
