"""Puts the rows of a table with a row for each move into games, and each game's rows into the order of play."""

from collections.abc import Callable, Sequence
from itertools import count

import numpy as np
import pyarrow as pa

from ttt_fast.errors import InputError
from ttt_fast.storage.games.from_parquet import integers_in
from ttt_fast.storage.games.table import Values
from ttt_fast.storage.games.values import Numbers, distinct


class GameNumbers:
    """Numbers the games as their names first appear. A name is kept once for each run of rows, outside Python."""

    def __init__(self) -> None:
        self._names, self._lengths, self._rows = list[pa.Array](), list[Numbers](), list[Numbers]()

    def add(self, values: Values, rows: Sequence[int], where: Callable[[int], str]) -> None:
        if isinstance(values, pa.Array):
            names, at = distinct(values)
        else:
            names, first_at = list(map(str, values)), dict[str, int]()
            at = np.fromiter(map(first_at.setdefault, names, count()), np.int32, len(names))
        starts = np.flatnonzero(np.diff(at, prepend=-2))
        texts = [str(names[each]).strip() for each in at[starts].tolist()]
        for missing in {"", "None"}.intersection(texts):
            raise InputError(f"{where(starts[texts.index(missing)])} is empty")
        self._names.append(pa.array(texts, pa.string()))
        self._lengths.append(np.diff(starts, append=len(at)).astype(np.int32))
        self._rows.append(np.array([rows[start] for start in starts.tolist()], np.uint32))

    def finish(self) -> tuple[Numbers, Numbers]:
        """[row]: its game. And [game]: the number of its first row in the file."""
        runs = integers_in(pa.concat_arrays(self._names).dictionary_encode().indices)
        is_new = np.diff(np.maximum.accumulate(runs), prepend=np.int32(-1)) > 0
        return runs.repeat(np.concatenate(self._lengths)), np.concatenate(self._rows)[is_new]


def sort_keys(values: Values | None, rows: int) -> Numbers:
    """From a column that may number the moves. It may also hold anything else, which gives 0."""
    try:
        if isinstance(values, pa.Array):
            return integers_in(values.cast(pa.int32()))
        return np.fromiter(map(float, values or ()), np.float64, rows).astype(np.int32, casting="unsafe")
    except (ValueError, TypeError, pa.ArrowException):
        return np.zeros(rows, np.int32)


def order_of_play(games: Numbers, keys: Numbers) -> Numbers | slice:
    """The rows by game, and within a game by `keys`. If two rows of a game have one key, the file's order stands."""
    steps = np.diff(games)
    if (steps >= 0).all() and ((steps > 0) | (np.diff(keys) > 0)).all():
        return slice(None)
    order = np.lexsort((keys, games))
    has_ties = ((np.diff(games[order]) == 0) & (np.diff(keys[order]) == 0)).any()
    return np.argsort(games, kind="stable") if has_ties else order
