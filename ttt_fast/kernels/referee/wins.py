"""Whether a move completes a line, for positions that are given as keys (see kernels/base/keys.py)."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game.game import cells_of
from ttt_fast.game.position import O, Position, X
from ttt_fast.kernels.base.jit import inline, kernel
from ttt_fast.kernels.base.keys import Words, key_width, key_words
from ttt_fast.kernels.base.lists import Lists, new_lists, span
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.structs import struct


@struct
class OpenLines(NamedTuple):
    """The lines that each side can still make from a start."""

    places: int
    width: int  # of a key, in words
    through: Lists  # by side and then by place: the lines that need the place
    needs: Lists  # by line: pairs of a word's number and the bits of that word that the line needs


@lru_cache(8)
def open_lines_of(start: Position) -> OpenLines:
    places = len(start.open_cells)
    through: list[list[int]] = [[] for _ in range(2 * places)]
    needs: list[list[int]] = []
    for side in (X, O):
        for line in start.open_lines(side):
            for place in cells_of(line):
                through[side * places + place].append(len(needs))
            needs.append(
                [part for word, bits in enumerate(key_words(line, side, places)) if bits for part in (word, bits)]
            )
    return OpenLines(places=places, width=key_width(places), through=new_lists(through), needs=new_lists(needs))


def line_table(start: Position, side: int) -> NDArray[np.bool_]:
    """[marks]: whether those marks, as a mask of places, complete a line for `side`. Only for few places."""
    table = np.zeros(1 << len(start.open_cells), np.bool_)
    table[start.open_lines(side)] = True
    for place in range(len(start.open_cells)):
        halves = table.reshape(-1, 2, 1 << place)
        halves[:, 1] |= halves[:, 0]
    return table


@inline
def completes_line(lines: OpenLines, key: Pointer, side: int, place: int) -> bool:
    """Whether the mark of `side` on `place`, which `key` already holds, is part of a whole line."""
    for i in span(lines.through, side * lines.places + place):
        line = lines.through.items[i]
        at, end = lines.needs.starts[line], lines.needs.starts[line + 1]
        while at < end and not lines.needs.items[at + 1] & ~key[lines.needs.items[at]]:
            at += 2
        if at == end:
            return True
    return False


@kernel
def find_wins(lines: OpenLines, keys: Pointer, side: int, places: Words, won: NDArray[np.bool_]) -> None:
    """Sets won[i] if the mark of `side` on places[i] has won the position keys[i]."""
    for i in range(len(places)):
        won[i] = completes_line(lines, keys + i * lines.width, side, places[i])
