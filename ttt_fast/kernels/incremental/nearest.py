"""The rule `nearest`.

For each side it keeps *levels*: level n is the set of cells that touch n or more of the opponent's marks. A move
changes a few bits of each, by SIMD, and the rule offers the highest level that has an open cell.
"""

from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ttt_fast.game import MAX_SIDE, Game
from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.pointers import Pointer, aligned, struct, zero_items, zeros
from ttt_fast.kernels.base.words import WORD_BITS, unlikely
from ttt_fast.kernels.board.board import Board, mover_at
from ttt_fast.kernels.board.cell_sets import GROUP, intersect, padded_words

_NEIGHBOURS = 8
_RARE = 4  # a level that an open cell seldom reaches
_SET = padded_words(MAX_SIDE**2)  # words from one set to the next
_SIDE = (_NEIGHBOURS + 1) * _SET


@struct
class Nearness(NamedTuple):
    masks: Pointer  # [cell, group, 2]: that group of the set of the cell's neighbours, and of the cell itself
    levels: Pointer  # [side, level, _SET]. Level 0 stays empty.
    taken: Pointer  # a set of cells. It is written a group at a time, since it is read so, and `board.open` is not.


def new_nearness(game: Game, is_used: bool) -> Nearness:
    """A large board's masks take milliseconds to make, so they are left out unless a rule reads them."""
    return Nearness(
        masks=_masks(game.rows, game.columns) if is_used else zeros(1),
        levels=Pointer(aligned(np.zeros(2 * _SIDE, np.int64))),
        taken=Pointer(aligned(np.zeros(_SET, np.int64))),
    )


@lru_cache(8)
def _masks(rows: int, columns: int) -> Pointer:
    cells = rows * columns
    row, column = np.divmod(np.arange(cells), columns)
    distances = np.maximum(abs(row[:, None] - row), abs(column[:, None] - column))
    bits = np.zeros((cells, 2, _SET * WORD_BITS), np.bool_)
    bits[:, 0, :cells], bits[:, 1, :cells] = distances == 1, distances == 0
    sets = np.packbits(bits, axis=2, bitorder="little").view(np.int64)
    return Pointer(aligned(sets.reshape(cells, 2, -1, GROUP).swapaxes(1, 2)))


def _group_at(builder: Any, pointer: Any, offset: int = 0) -> Any:
    word = ir.IntType(64)
    return builder.bitcast(builder.gep(pointer, [word(offset)]), ir.VectorType(word, GROUP).as_pointer())


def _raise_some(builder: Any, levels: Any, which: range, rising: Any, taken: Any) -> tuple[Any, list[Any]]:
    """Adds the rising cells to the first level, those that were there already to the next, and so on.

    Returns the cells that rise further, and whether each level has an open cell.
    """
    as_number, are_open = ir.IntType(GROUP * WORD_BITS), []
    for level in which:
        at = _group_at(builder, levels, level * _SET)
        old = builder.load(at)
        new, rising = builder.or_(old, rising), builder.and_(old, rising)
        builder.store(new, at)
        open_cells = builder.bitcast(builder.and_(new, builder.not_(taken)), as_number)
        are_open.append(builder.icmp_unsigned("!=", open_cells, as_number(0)))
    return rising, are_open


@intrinsic
def _raise_levels(typing: Any, levels: Any, taken: Any, mask: Any) -> Any:
    """Counts a move in one group of words. Returns how many of the levels then have an open cell there."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def count(conditions: list[Any]) -> Any:
            return reduce(builder.add, [builder.zext(each, ir.IntType(64)) for each in conditions])

        neighbours, own = (builder.load(_group_at(builder, args[2], offset)) for offset in (0, GROUP))
        now_taken = builder.or_(builder.load(_group_at(builder, args[1])), own)
        builder.store(now_taken, _group_at(builder, args[1]))
        rising, low = _raise_some(builder, args[0], range(1, _RARE + 1), neighbours, now_taken)
        height = cgutils.alloca_once_value(builder, count(low[:-1]))
        with builder.if_then(low[-1], likely=False):  # or else only taken cells would rise, which do not matter
            _, high = _raise_some(builder, args[0], range(_RARE + 1, _NEIGHBOURS + 1), rising, now_taken)
            builder.store(count(low + high), height)
        return builder.load(height)

    return types.int64(levels, taken, mask), generate


@inline
def _height(board: Board, nearness: Nearness, cursors: Pointer, ply: int) -> int:
    """The mover's highest level that has an open cell, or 0. `cursors` hold the last call's ply and its answer."""
    read, height = cursors[0], cursors[1]
    if unlikely(read == 0):
        zero_items(nearness.levels, 2 * _SIDE)
        zero_items(nearness.taken, _SET)
    while read < ply:
        levels = nearness.levels + mover_at(board, read + 1) * _SIDE
        mask = nearness.masks + board.moves[read] * 2 * _SET
        height, at = _raise_levels(levels, nearness.taken, mask), GROUP
        while unlikely(at < board.words):
            height = max(height, _raise_levels(levels + at, nearness.taken + at, mask + 2 * at))
            at += GROUP
        read += 1
    cursors[0], cursors[1] = ply, height
    return height


@inline
def highest_level(board: Board, nearness: Nearness, cursors: Pointer, ply: int) -> Pointer:
    """A set whose open cells are what the rule offers, if it is given them all."""
    return nearness.levels + mover_at(board, ply) * _SIDE + _height(board, nearness, cursors, ply) * _SET


@inline
def find_nearest(board: Board, nearness: Nearness, cursors: Pointer, ply: int, given: Pointer, out: Pointer) -> None:
    levels = nearness.levels + mover_at(board, ply) * _SIDE
    for level in range(_height(board, nearness, cursors, ply), -1, -1):
        if intersect(levels + level * _SET, given, board.words, out):
            return
