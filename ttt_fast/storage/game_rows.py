"""What all files of games have in common: their columns, and the batches of arrays that they are read as."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import InputError, quoted
from ttt_fast.game.position import NO_MOVE
from ttt_fast.storage.parquet import Footer, swap_winner_and_outcome
from ttt_fast.storage.paths import PathLike

MISSING = NO_MOVE  # what a null is read as, in any column
_NULLS = ("", "null", "none", "nan", "na", "n/a", "<na>", "\\n", "-")
VALUES_AT_ONCE = 1 << 21
WANTED_COLUMNS = "games have the columns move1, move2 ... and winner"


class Batch(NamedTuple):
    moves: NDArray[np.int16]  # [move, game], with MISSING for null
    winners: NDArray[np.int16]  # as the file states them, so not always valid
    counts: NDArray[np.int64] | None
    path: PathLike
    rows: Sequence[int]  # each game's row, as a message should give it

    def outcomes(self, games: Any = slice(None)) -> NDArray[np.int16]:
        return swap_winner_and_outcome(self.winners[games])


# Reads some of a file's games, with at least their first n moves. Pieces can be read side by side.
Piece = Callable[[int], Iterable[Batch]]


class Columns(NamedTuple):
    moves: list[int]
    rest: list[int]  # winner, and count if there is one


@dataclass
class Source:
    path: PathLike
    move_columns: int
    pieces: list[Piece] = field(default_factory=list)
    footer: Footer | None = None
    ours: bool = False  # untouched since we wrote it, so page checksums vouch for its games
    rows: int = 0  # known only for Parquet


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def find_columns(path: PathLike, header: Sequence[str]) -> Columns:
    names = [plain_name(name) for name in header]
    last = max((int(name[4:]) for name in names if re.fullmatch(r"move[0-9]{1,3}", name)), default=1)
    wanted = [*(f"move{number}" for number in range(1, last + 1)), "winner", *({"count"} & {*names})]
    if "move0" in names:
        raise InputError(f"{path} has a column move0, but moves are numbered from move1")
    for name in wanted:
        if names.count(name) != 1:
            raise InputError(f"{path} has {'more than one' if name in names else 'no'} column {name}: {WANTED_COLUMNS}")
    found = [names.index(name) for name in wanted]
    return Columns(found[:last], found[last:])


def rows_source(
    path: PathLike, header: Sequence[str], numbered: Callable[[], Iterator[tuple[int, Sequence[Any]]]]
) -> Source:
    columns = find_columns(path, header)
    wanted = columns.moves + columns.rest

    def read(moves: int) -> Iterator[Batch]:
        remaining = numbered()
        while chunk := list(islice(remaining, VALUES_AT_ONCE // 8 // len(header))):
            rows = [number for number, _ in chunk]
            for number, row in chunk:
                if len(row) <= max(wanted) or any(row[len(header) :]):
                    raise InputError(
                        f"{path}, row {number}: the header has {len(header)} fields, and this has {len(row)}"
                    )
            values = [read_numbers([row[i] for _, row in chunk], header[i], path, rows) for i in wanted]
            yield new_batch(values, len(columns.moves), path, rows)

    return Source(path, len(columns.moves), [read])


@lru_cache(1 << 12, typed=True)
def _number(value: Any) -> int:
    if isinstance(value, float | Decimal) and math.isfinite(value) and value == int(value):
        value = int(value)  # a typed number is never ambiguous, however many zeros it prints with
    text = str(value).strip().lower()
    if text in _NULLS:
        return MISSING
    # `4.0` is 4. `1.000` and `1,000` could be a thousand.
    if not (whole := re.fullmatch(r"\+?([0-9]{1,15})(?:[.,](?:0{1,2}|0{4,}))?", text)):
        raise ValueError
    return int(whole[1])


def read_numbers(values: Sequence[Any], name: str, path: PathLike, rows: Sequence[int]) -> NDArray[np.int64]:
    numbers: list[int] = []
    try:
        numbers.extend(map(_number, values))
    except (ValueError, TypeError):
        at = len(numbers)
        raise InputError(
            f"{path}, row {rows[at]}: {name} is {quoted(str(values[at]))}, not a whole number from 0 up"
        ) from None
    return np.array(numbers, np.int64)


def new_batch(columns: list[NDArray[Any]], moves: int, path: PathLike, rows: Sequence[int]) -> Batch:
    counts = columns[-1].astype(np.int64) if len(columns) > moves + 1 else None
    if counts is not None and counts.min() == MISSING:
        raise InputError(f"{path}, row {rows[int(counts.argmin())]}: count is missing")
    small = np.empty((moves + 1, len(rows)), np.int16)
    for into, values in zip(small, columns, strict=False):
        if values.itemsize > into.itemsize and values.max() > np.iinfo(np.int16).max:
            raise InputError(f"{path}, row {rows[int(values.argmax())]}: {values.max()} is neither a cell nor a winner")
        into[:] = values
    return Batch(small[:-1], small[-1], counts, path, rows)
