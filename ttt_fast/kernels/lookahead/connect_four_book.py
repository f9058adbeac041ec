"""The opening book of 6x7 Connect Four: Markus Thill's, from the package `bitbully-databases`.

It has the positions of 12 marks in which nobody has won and the mover cannot win at once, each as one of its two mirror
images. An entry is a key, and a byte: 100 less the moves to the end, negated if the mover loses, or 0 for a draw.
A key lists the columns from the left, each from the bottom: 10 for a mark of the mover's, 11 for the other's, and 0 to
end the column. One more 0 makes 32 bits, and the entries are in order of those as signed numbers.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ttt_fast.game import Position
from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.pointers import Pointer, integers, struct, zeros
from ttt_fast.kernels.base.words import bit_length

BOOK_PLY, NOT_IN_BOOK = 12, 127
_COLUMNS, _HEIGHT = 7, 7  # of a bitboard
_SIGN, _GROUP_BITS = 1 << 31, 14


@struct
class OpeningBook(NamedTuple):
    ply: int  # of its positions, or -1 if it has none
    keys: Pointer
    entries: Pointer  # the byte of each
    groups: Pointer  # where the keys begin that share all but their lowest _GROUP_BITS
    column_codes: Pointer  # [a column as `look_up` gets it]: its part of a key


_NO_BOOK = OpeningBook(
    ply=-1, keys=zeros(1, np.int32), entries=zeros(1, np.int8), groups=zeros(1), column_codes=zeros(1)
)


def book_for(start: Position) -> OpeningBook:
    """It is read only if a search from `start` can meet its positions."""
    return _read_book() if start.game.size == "6x7" and start.ply < BOOK_PLY else _NO_BOOK


@cache
def _read_book() -> OpeningBook:
    from bitbully_databases import BitBullyDatabases

    stored = np.fromfile(BitBullyDatabases.get_database_path("12-ply-dist"), [("key", ">i4"), ("entry", "i1")])
    keys = stored["key"].astype(np.int32)
    groups = keys.searchsorted(np.arange(-_SIGN, _SIGN, 1 << _GROUP_BITS).astype(np.int32))
    return OpeningBook(
        ply=BOOK_PLY,
        keys=Pointer(keys),
        entries=Pointer(stored["entry"]),
        groups=integers(np.append(groups, len(keys))),
        column_codes=integers([_column_code(column) for column in range(1 << _HEIGHT)]),
    )


def _column_code(column: int) -> int:
    marks = ("10" if (column >> row) & 1 else "11" for row in range(column.bit_length() - 1))
    return int("".join(marks) + "0", 2)


@inline
def _find(book: OpeningBook, key: int) -> int:
    """`key` is unsigned."""
    group, wanted = (key ^ _SIGN) >> _GROUP_BITS, (key ^ _SIGN) - _SIGN
    at, count = book.groups[group], book.groups[group + 1] - book.groups[group]
    while count > 1:
        half = count >> 1
        at, count = at + half * (book.keys[at + half] <= wanted), count - half
    return book.entries[at] if count and book.keys[at] == wanted else NOT_IN_BOOK


@inline
def look_up(book: OpeningBook, columns: int) -> int:
    """The byte of a position of BOOK_PLY marks, or NOT_IN_BOOK.

    `columns` is a bitboard of connect_four.py's, with the mover's marks and the lowest open place of each column.
    """
    key = mirrored = length = 0
    for column in range(_COLUMNS):
        code = book.column_codes[(columns >> (column * _HEIGHT)) & (2**_HEIGHT - 1)]
        bits = bit_length(code | 1)
        key, mirrored, length = (key << bits) | code, mirrored | (code << length), length + bits
    return min(_find(book, key << 1), _find(book, mirrored << 1))
