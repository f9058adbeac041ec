"""Puts the rows of a table with a row for each move into games, and each game's rows into the order of play."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ttt_fast.errors import InputError
from ttt_fast.storage.games.from_parquet import integers_in
from ttt_fast.storage.games.table import Values
from ttt_fast.storage.games.values import Array, as_array


class GameNumbers:
    """Numbers the games as their names first appear. A name is kept once for each run of rows."""

    def __init__(self) -> None:
        self._names, self._lengths, self._rows = list[pa.Array](), list[Array](), list[Array]()

    def add(self, values: Values, rows: Sequence[int], where: Callable[[int], str]) -> None:
        names = as_array(values)
        starts = np.flatnonzero(np.diff(integers_in(names.dictionary_encode().indices), prepend=-2))
        texts = pc.utf8_trim_whitespace(names.take(starts).cast(pa.string())).fill_null("")
        if (missing := texts.index("").as_py()) >= 0:
            raise InputError(f"{where(starts[missing])} is empty")
        self._names.append(texts)
        self._lengths.append(np.diff(starts, append=len(names)).astype(np.int32))
        self._rows.append(np.array([rows[start] for start in starts.tolist()], np.uint32))

    def finish(self) -> tuple[Array, Array, Array]:
        """[row]: its game. [game]: how many rows it has, and the number of its first in the file."""
        runs = integers_in(pa.concat_arrays(self._names).dictionary_encode().indices)
        self._names.clear()
        pa.default_memory_pool().release_unused()
        is_new = np.diff(np.maximum.accumulate(runs), prepend=np.int32(-1)) > 0
        lengths = np.concatenate(self._lengths)
        return runs.repeat(lengths), np.bincount(runs, lengths).astype(np.int32), np.concatenate(self._rows)[is_new]


def sort_keys(values: Values) -> Array:
    """From a column that may number the moves. It may also hold anything else, which gives 0."""
    try:
        keys = integers_in(as_array(values).cast(pa.float64()).cast(pa.int64()))
    except pa.ArrowException:
        return np.zeros(len(values), np.int8)
    return keys.astype(np.min_scalar_type(-1 - abs(keys).max()))


def order_of_play(games: Array, keys: Array) -> Array | slice:
    """The rows by game, and within a game by `keys`. If two rows of a game have one key, the file's order stands."""
    if (games[1:] >= games[:-1]).all() and ((games[1:] > games[:-1]) | (keys[1:] >= keys[:-1])).all():
        return slice(None)
    order = np.lexsort((keys, games))
    has_ties = ((np.diff(games[order]) == 0) & (np.diff(keys[order]) == 0)).any()
    return np.argsort(games, kind="stable") if has_ties else order
