"""Our Parquet files: how they are encoded, and what their footers say."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ttt_fast.errors import InputError
from ttt_fast.files.paths import PathLike
from ttt_fast.game import NO_MOVE, SIDES, Position

FORMAT, STANDARD_FORMAT = 2, 1  # only a variant's files have the newer, so that older releases refuse just those
KEY = b"ttt_fast"
OPTIONS = {"compression": "zstd", "compression_level": 1, "write_page_checksum": True, "store_schema": False}

Footer = dict[str, Any]
Write = Callable[[pa.Table], None]


def new_footer(table: str, start: Position) -> Footer:
    game = start.game
    board = {"rows": game.rows, "columns": game.columns, "k": game.k}
    footer = {
        "format": STANDARD_FORMAT,
        "table": table,
        "board": board,
        "start": str(start),
        "first": SIDES[game.first],
    }
    return footer | {"format": FORMAT, "variant": game.variant} if game.variant else footer


@contextmanager
def writing(path: Path, footer: Footer) -> Iterator[Write]:
    """Gives a function that appends a table, in row groups of its own. It must be called at least once."""
    with pa.OSFile(os.fspath(path), "wb") as sink:
        writers: list[pq.ParquetWriter] = []

        def write(table: pa.Table) -> None:
            if not writers:
                writers.append(pq.ParquetWriter(sink, table.schema, **OPTIONS))
            writers[0].write_table(table, row_group_size=1 << 20)

        try:
            yield write
            writers[0].add_key_value_metadata({KEY: json.dumps({**footer, "data_bytes": sink.tell()})})
        finally:
            for writer in writers:
                writer.close()


def column(values: NDArray[Any], valid: NDArray[np.bool_] | None = None) -> pa.Array:
    """Wraps numbers without `pa.array`, which imports pandas."""
    bitmap = None if valid is None or valid.all() else pa.py_buffer(np.packbits(valid, bitorder="little"))
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [bitmap, data])


def integers_in(array: pa.Array) -> NDArray[Any]:
    """The numbers of a column of a signed type. A null becomes -1."""
    bitmap, data = array.buffers()
    held = slice(array.offset, array.offset + len(array))
    values = np.frombuffer(data, f"i{array.type.byte_width}", held.stop)[held]
    if not array.null_count:
        return values
    return values | -np.unpackbits(~np.frombuffer(bitmap, np.uint8), bitorder="little")[held].view(np.int8)


def cell_column(cells: int, values: NDArray[Any]) -> pa.Array:
    """Cell numbers, in the smallest type that a board of that many cells allows. NO_MOVE becomes null."""
    return column(values.astype(np.int8 if cells <= 128 else np.int16), values != NO_MOVE)


def swap_winner_and_outcome(values: NDArray[Any]) -> NDArray[Any]:
    """Files give a `winner` as 0 for a draw, 1 for X and 2 for O. An outcome has 0 and 1 the other way round."""
    return values ^ (values < 2)


def winner_column(outcomes: NDArray[Any]) -> pa.Array:
    return column(swap_winner_and_outcome(outcomes.astype(np.int8)))


def games_table(
    cells: int, moves: NDArray[np.int16], outcomes: NDArray[Any], counts: NDArray[np.int64] | None = None
) -> pa.Table:
    """`moves` is indexed by move and then by game."""
    columns = {f"move{number}": cell_column(cells, move) for number, move in enumerate(moves, 1)}
    columns["winner"] = winner_column(outcomes)
    if counts is not None:
        columns["count"] = column(counts)
    return pa.Table.from_arrays(list(columns.values()), list(columns))


def games_in(path: PathLike, table: pa.Table, places: int) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    """The moves and outcomes that `games_table` was given."""
    names = [*(f"move{number}" for number in range(1, places + 1)), "winner"]
    if table.column_names == [*names, "opening_moves"]:
        table = table.select(names)
    if table.column_names != names or not all(map(pa.types.is_signed_integer, table.schema.types)):
        raise damaged_footer(path)
    values = np.empty((len(names), len(table)), np.int16)
    for row, chunks in zip(values, table.columns, strict=True):
        np.concatenate([integers_in(chunk) for chunk in chunks.chunks], out=row)
    return values[:-1], swap_winner_and_outcome(values[-1])


@contextmanager
def refusing_damage(path: PathLike) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException, UnicodeDecodeError) as error:
        if isinstance(error, OSError) and error.errno:
            raise InputError(f"cannot read {path}: {os.strerror(error.errno)}") from None
        raise InputError(
            f"cannot read {path}: it is damaged, cut short or not Parquet ({str(error).strip()})"
        ) from None


def damaged_footer(path: PathLike) -> InputError:
    return InputError(f"cannot read {path}: its footer is damaged")


def read_footer(path: PathLike, metadata: pq.FileMetaData) -> Footer | None:
    """None for a file that some other program made."""
    if KEY not in (metadata.metadata or {}):
        return None
    try:
        footer = json.loads(metadata.metadata[KEY])
        is_newer = footer["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise damaged_footer(path) from None
    if is_newer:
        raise InputError(
            f"{path} has format version {footer['format']}, and this release reads up to {FORMAT}: upgrade ttt-fast"
        )
    if (footer["format"] == FORMAT) != ("variant" in footer):
        raise damaged_footer(path)
    if not all(isinstance(footer.get(key, 0), int) for key in ("games", "run_games", "first_game", "openings")):
        raise damaged_footer(path)
    return dict(footer)


def is_as_written(path: PathLike, footer: Footer) -> bool:
    """Whether the file is as we wrote it. Another program may keep our footer, but its data end at another byte.

    The file's last bytes say where the data end. So do its column chunks, but pyarrow aborts on a damaged one.
    """
    with open(path, "rb") as file:
        end = file.seek(-8, os.SEEK_END)
        return bool(footer.get("data_bytes") == end - int.from_bytes(file.read(4), "little"))
