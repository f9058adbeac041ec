"""Reads recorded games from Parquet."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ttt_fast.errors import InputError
from ttt_fast.storage.game_rows import VALUES_AT_ONCE, Batch, Source, find_columns, new_batch, read_numbers
from ttt_fast.storage.parquet import damaged_footer, is_as_written, read_footer, refusing_damage
from ttt_fast.storage.paths import PathLike


def open_parquet(path: PathLike) -> Source:
    with refusing_damage(path):
        metadata = pq.read_metadata(path)
        names = metadata.schema.to_arrow_schema().names
        footer = read_footer(path, metadata)
    if footer and footer.get("table") != "games":
        raise InputError(f"{path} is a table of {footer.get('table')}, not of games")
    columns = find_columns(path, names)
    source = Source(path, len(columns.moves), footer=footer, rows=metadata.num_rows)
    if footer and is_as_written(path, footer):
        source.ours = True
        own_names = [f"move{number}" for number in range(1, len(columns.moves) + 1)] + ["winner"]
        is_distinct = names == [*own_names, "count"] and footer.get("distinct") is True
        if not is_distinct and (names != own_names or footer.get("distinct") or source.rows != footer.get("games")):
            raise damaged_footer(path)
    # A folder may have a million parts, so only a large file's metadata are kept.
    kept = metadata if metadata.num_row_groups > 1 else None

    def read(group: int, row: int, end: int, moves: int) -> Iterator[Batch]:
        moves = min(moves, len(columns.moves))
        wanted = [names[i] for i in columns.moves[:moves] + columns.rest]
        with refusing_damage(path), pq.ParquetFile(path, metadata=kept, page_checksum_verification=True) as file:
            for table in file.iter_batches(VALUES_AT_ONCE // len(wanted), [group], wanted, use_threads=False):
                rows = range(row, row := row + len(table))
                yield new_batch([_from_arrow(table[name], name, path, rows) for name in wanted], moves, path, rows)
        if row != end:
            raise damaged_footer(path)

    row = 1
    for group in range(metadata.num_row_groups):
        end = row + metadata.row_group(group).num_rows
        source.pieces.append(partial(read, group, row, end))
        row = end
    if row - 1 != source.rows:
        raise damaged_footer(path)
    return source


def _from_arrow(array: pa.Array, name: str, path: PathLike, rows: Sequence[int]) -> NDArray[Any]:
    if not pa.types.is_signed_integer(array.type):
        return read_numbers(array.to_pylist(), name, path, rows)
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
        return read_numbers(array.to_pylist(), name, path, rows)
    return values
