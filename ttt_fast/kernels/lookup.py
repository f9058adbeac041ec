"""Players that are tables, such as bots and recorded games: each game looks its position up and draws a move."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.kernels.block import Block, to_words
from ttt_fast.kernels.board import Board
from ttt_fast.kernels.jit import routine
from ttt_fast.kernels.keys import ABSENT, HALF, HashTable, KeyIndex, Words, slot_of
from ttt_fast.kernels.planes import BLOCK, WORDS, Plane, as_words, clear, word_of
from ttt_fast.kernels.pointers import Pointer
from ttt_fast.kernels.stream import random_plane
from ttt_fast.kernels.words import lowest_bit, shift_down

_DRAW_BITS = 53  # a double's precision


class MoveTable(NamedTuple):
    """Row r has the choices starts[r] to starts[r + 1]. Each takes the draws from the bound before it to its own."""

    keys: Words
    starts: Words
    cells: NDArray[np.int16]
    bounds: Words


def new_move_table(keys: Words, counts: Words, cells: NDArray[np.integer], shares: NDArray[np.float64]) -> MoveTable:
    """`shares` holds each choice's chance, added to those before it in its row."""
    starts = np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
    bounds = np.round(shares * 2**_DRAW_BITS).astype(np.int64)
    bounds[starts[1:] - 1] = 2**_DRAW_BITS
    return MoveTable(keys, starts, cells.astype(np.int16), bounds)


class Lookup(NamedTuple):
    positions: HashTable
    starts: Pointer
    cells: Pointer
    bounds: Pointer


def new_lookup(table: MoveTable) -> Lookup:
    # Spare slots make collisions rare, and each collision is a mispredicted branch.
    index = KeyIndex(table.keys.shape[1], max(min(8 * len(table.keys), 1 << 16), len(table.keys), 1))
    if len(table.keys):
        index.add(table.keys)
    return Lookup(index.table, *map(Pointer, table[1:]))


@routine
def look_up(board: Board, block: Block, lookup: Lookup, waiting: Plane, out: Pointer) -> None:
    """One cell for each waiting game whose position is in the table."""
    width = lookup.positions.width
    for word in range(width):
        to_words(board, block.marks, block.marks + board.cells, word * HALF, block.squares + 64 * word)
    for row in range(64):
        block.squares[64 * width + row] = random_plane(block.stream) >> 64 - _DRAW_BITS
    clear(out, board.cells)
    keys, draws, chosen = as_words(block.squares), as_words(block.squares + 64 * width), as_words(out)
    for word in range(WORDS):
        left = word_of(waiting, word)
        while left:
            game, bit = lowest_bit(left) * WORDS + word, left & ~(left - 1)
            left ^= bit
            row = lookup.positions.slots[slot_of(lookup.positions, keys + game, BLOCK)]
            if row == ABSENT:
                continue
            first, draw = lookup.starts[row], draws[game]
            # Start where equal chances would put the draw, which is most often right.
            choice = first + shift_down(draw * (lookup.starts[row + 1] - first), _DRAW_BITS)
            while draw >= lookup.bounds[choice]:
                choice += 1
            while (choice > first) & (draw < lookup.bounds[max(choice - 1, 0)]):
                choice -= 1
            chosen[lookup.cells[choice] * WORDS + word] |= bit
