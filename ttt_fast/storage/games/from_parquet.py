"""A table from Parquet, and the short way through a file that we wrote ourselves."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ttt_fast.errors import InputError
from ttt_fast.storage.games.table import Chunk, Part, Table
from ttt_fast.storage.parquet import (
    damaged_footer,
    is_as_written,
    read_footer,
    refusing_damage,
    swap_winner_and_outcome,
)
from ttt_fast.storage.paths import PathLike

_VALUES_AT_ONCE = 1 << 21
Games = tuple[NDArray[np.int16], NDArray[Any], NDArray[np.int64] | None]  # moves[move, game], outcomes, counts


def open_parquet(path: PathLike) -> Table:
    with refusing_damage(path):
        metadata = pq.read_metadata(path)
        names = metadata.schema.to_arrow_schema().names
        footer = read_footer(path, metadata)
    if footer and footer.get("table") != "games":
        raise InputError(f"{path} is a table of {footer.get('table')}, not of games")
    table = Table(path, names, footer=footer, rows=metadata.num_rows)
    if footer and is_as_written(path, footer):
        table.ours = True
        own_names = [f"move{number}" for number in range(1, len(table.layout.each_move) + 1)] + ["winner"]
        is_distinct = names == [*own_names, "count"] and footer.get("distinct") is True
        if not is_distinct and (names != own_names or footer.get("distinct") or table.rows != footer.get("games")):
            raise damaged_footer(path)
    # A folder may have a million parts, so only a large file's metadata are kept.
    kept = metadata if metadata.num_row_groups > 1 else None

    def read(group: int, row: int, end: int, columns: Sequence[int]) -> Iterator[Chunk]:
        wanted = [names[column] for column in columns]
        at_once = _VALUES_AT_ONCE // (len(wanted) if table.layout.each_move else 128)
        with refusing_damage(path), pq.ParquetFile(path, metadata=kept, page_checksum_verification=True) as file:
            for batch in file.iter_batches(at_once, [group], wanted, use_threads=False):
                yield Chunk(range(row, row := row + len(batch)), {column: batch[names[column]] for column in columns})
        if row != end:
            raise damaged_footer(path)

    row = 1
    for group in range(metadata.num_row_groups):
        end = row + metadata.row_group(group).num_rows
        table.parts.append(partial(read, group, row, end))
        row = end
    if row - 1 != table.rows:
        raise damaged_footer(path)
    return table


def own_games(table: Table, part: Part, moves: int) -> Iterator[Games]:
    """With only their first `moves` moves, and with no check but the pages' checksums."""
    roles, wanted = table.layout.roles, table.layout.each_move[:moves]
    for rows, columns in part([*wanted, *roles.values()]):
        if not all(pa.types.is_signed_integer(column.type) for column in columns.values()):
            raise damaged_footer(table.path)
        cells = np.empty((len(wanted), len(rows)), np.int16)
        for into, column in zip(cells, wanted, strict=True):
            into[:] = integers_in(columns[column])
        counts = integers_in(columns[roles["copies"]]).astype(np.int64) if "copies" in roles else None
        yield cells, swap_winner_and_outcome(integers_in(columns[roles["winner"]])), counts


def integers_in(array: pa.Array) -> NDArray[Any]:
    """Of a signed type. A null becomes -1."""
    bitmap, data = array.buffers()
    held = slice(array.offset, array.offset + len(array))
    values = np.frombuffer(data, f"i{array.type.byte_width}", held.stop)[held]
    if not array.null_count:
        return values
    return values | -np.unpackbits(~np.frombuffer(bitmap, np.uint8), bitorder="little")[held].view(np.int8)
