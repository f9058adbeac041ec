"""What the values in a table of games mean: moves, sides, winners and counts, each as a small whole number."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ttt_fast.errors import InputError, quoted
from ttt_fast.files.games.table import MAX_COUNTED, Values
from ttt_fast.files.parquet import integers_in
from ttt_fast.game import DRAW, NO_MOVE, SIDES, Game, O, Position, X, win_for
from ttt_fast.notation.marks import Dialect, plain_mark
from ttt_fast.notation.moves import read_column, read_move

Array = NDArray[Any]
Where = Callable[[int], str]  # names the place of a value that cannot be read
UNSTATED = NO_MOVE  # what a null is read as, in any column
DECIDED = 3  # a stated outcome such as "win", which does not say whose it is
SAYS_MOVER = 1 << 10  # a move's number is its cell, plus this if it says that it is X's, or twice this if O's
_PACKED = 1 << 20
_MOST_REMEMBERED = 1 << 16
_NULLS = {"", "null", "none", "nan", "na", "n/a", "<na>", "\\n", "-", "--", "---", "?"}
_WINNERS = {
    **dict.fromkeys(("x", "1", "1-0", "p1", "first", "black", "cross"), win_for(X)),
    **dict.fromkeys(("o", "2", "-1", "0-1", "p2", "second", "white", "nought"), win_for(O)),
    **dict.fromkeys(("0", "0.5", "1/2-1/2", "\u00bd-\u00bd", "0.5-0.5"), DRAW),
    **dict.fromkeys(("d", "draw", "drawn", "t", "tie", "tied", "cat", "nobody"), DRAW),
    **dict.fromkeys(("win", "won", "loss", "lose", "lost"), DECIDED),
    **dict.fromkeys((*_NULLS, "*", "ongoing", "unfinished", "incomplete", "inprogress"), UNSTATED),
}


class Column:
    """Reads each different value once, since a column has few."""

    def __init__(self, read: Callable[[Any], int]) -> None:
        self._read = lru_cache(_MOST_REMEMBERED, typed=True)(read)

    def __call__(self, values: Values, where: Where) -> Array:
        encoded, found = as_array(values).dictionary_encode(), list[int]()
        at, different = integers_in(encoded.indices), encoded.dictionary.to_pylist()
        try:
            found.extend(map(self._read, [*different, None] if encoded.null_count else different))
        except InputError as error:
            is_it = at == (len(found) if len(found) < len(different) else -1)
            raise InputError(f"{where(int(is_it.argmax()))}: {error}") from None
        return np.array(found, np.int64)[at]


def as_array(values: Values) -> pa.Array:
    """Of plain values. Those of mixed types become text, and so does a list, which may be a row and a column."""
    try:
        array = values if isinstance(values, pa.Array) else pa.array(values)
        if pa.types.is_dictionary(array.type):
            return array.dictionary_decode()
        if pa.types.is_nested(array.type):
            return pc.binary_join(array.cast(pa.list_(pa.string())), ",")
        return array.cast(pa.int8()) if pa.types.is_null(array.type) else array
    except (pa.ArrowException, OverflowError, UnicodeError):
        items = values.to_pylist() if isinstance(values, pa.Array) else values
        return pa.array([str(item).encode(errors="replace") for item in items], pa.string())


class ValueReader:
    """One for a whole file, so that a number means the same on every line."""

    def __init__(self, game: Game, dialect: Dialect) -> None:
        self.game, self.one_based, self._marks = game, dialect.one_based, dialect.marks or ()
        self.zero_based = dialect.zero_based
        self.has_numbers = False  # moves whose meaning depends on --one-based
        self.moves, self.sides, self.winners = Column(self._move), Column(self._side), Column(self._winner)
        self.counts, self.wholes, self._pairs = Column(_count), Column(_whole), Column(self._packed_pair)

    def pairs(self, rows: Values, columns: Values, where: Where) -> Array:
        """The moves whose rows and columns are kept apart."""
        row, column = (self.wholes(each, where).clip(max=_PACKED - 1) for each in (rows, columns))
        return self._pairs(np.where((row | column) < 0, NO_MOVE, row * _PACKED + column), where)

    def _packed_pair(self, both: int) -> int:
        return NO_MOVE if both == NO_MOVE else self._move(str(divmod(both, _PACKED)))

    def _move(self, value: Any) -> int:
        text = plain_mark(value)
        if text in _NULLS or text == "-1":
            return NO_MOVE
        move = read_move(re.sub(r",00+$", "", text))
        if self.zero_based and len(move.numbers) == 1 and move.numbers[0] >= 0:  # see `fallen`
            return self.game.cells + read_column(str(move.numbers[0]), self.game, True) + said_by(move.mark)
        self.has_numbers |= not (move.is_lettered or self.zero_based)
        return move.cell(self.game, self.one_based) + said_by(move.mark)

    def _side(self, value: Any) -> int:
        """A name or a number does not say which side is X, unless --marks has it."""
        text = plain_mark(value).removeprefix("player").strip(" _")
        sides = dict(zip(SIDES, (X, O), strict=True)) | dict(zip(self._marks, (X, O), strict=False))
        return sides.get(text, UNSTATED)

    def _winner(self, value: Any) -> int:
        outcomes = _WINNERS | dict(zip(self._marks, (win_for(X), win_for(O), DRAW), strict=False))
        text = re.sub(r"[\s_!]|(?<=[0-9]),0+$", "", plain_mark(value))
        for word in (text, re.sub(r"^\+|^player|^winner:?|-?(player)?(wins?|won)$|player$", "", text) or text):
            if word in outcomes:
                return outcomes[word]
        raise InputError(
            f"{quoted(str(value))} is not X, O or draw. The moves say who won, so --columns winner= may leave it out"
        )


def fallen(moves: Array, start: Position) -> Array:
    """In moves[move, game], a column is read as a number past the cells. It becomes the cell where its mark lands.

    A full one gives its top cell, which is taken.
    """
    game, flat, every = start.game, start.flat, np.arange(moves.shape[1])
    open_rows = np.tile([flat[column :: game.columns].count(".") for column in range(game.columns)], (len(every), 1))
    cells = moves.copy()
    for each in cells:
        columns = each % game.columns
        open_rows[every, columns] -= each != NO_MOVE
        each[:] = np.where(each < game.cells, each, open_rows[every, columns].clip(0) * game.columns + columns)
    return cells


def said_by(mark: str) -> int:
    return SAYS_MOVER * (1 + SIDES.index(mark)) if mark else 0


def plies_in(values: Values) -> Array:
    """From a column that may number the moves. It may also hold anything else, which is UNSTATED."""
    array = as_array(values)
    try:
        plies = integers_in(array.cast(pa.float64()).cast(pa.int64()))
    except pa.ArrowException:
        found = pc.extract_regex(array.cast(pa.string(), safe=False), r"^\s*(?P<ply>[0-9]{1,18})(?:[.,]0*)?\s*$")
        plies = integers_in(pc.struct_field(found, "ply").cast(pa.int64()))
    return plies.astype(np.min_scalar_type(-2 - abs(plies).max()))


def _whole(value: Any) -> int:
    text = str(value).strip().lower()
    if text in _NULLS:
        return UNSTATED
    # A typed number is never ambiguous, however many zeros it prints with.
    if isinstance(value, str) and re.fullmatch(r"\+?[0-9]{1,3}([.,\s][0-9]{3})+", text):
        raise InputError(f"{quoted(value)} has a sign for decimals or thousands: write it with digits alone")
    is_number = re.fullmatch(r"\+?[0-9]+([.,][0-9]+)?(e[-+]?[0-9]{1,3})?", text)
    number = Decimal(text.replace(",", ".")) if is_number else None
    if number is None or number != number.to_integral_value():
        raise InputError(f"{quoted(str(value))} is not a whole number from 0 up")
    if number > MAX_COUNTED:
        raise InputError(f"{quoted(str(value))} is more than {MAX_COUNTED:,}, the most that can be counted")
    return int(number)


def _count(value: Any) -> int:
    count = _whole(value)
    if count == UNSTATED:
        raise InputError("it is missing")
    return count
