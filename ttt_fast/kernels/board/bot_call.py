"""Calls a user's compiled bot or evaluation, by its address, and checks what it answers.

The call follows numba's own convention, so an exception in the bot unwinds the kernel and arrives in Python.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ttt_fast.game import EMPTY, Game
from ttt_fast.kernels.base.jit import inline, kernel, routine
from ttt_fast.kernels.base.pointers import Pointer, copy_items, load_word, store_word, struct, zeros
from ttt_fast.kernels.base.words import EACH_BYTE, shift_down, wrapping_multiply
from ttt_fast.kernels.board.board import Board
from ttt_fast.kernels.board.cell_sets import has_cell
from ttt_fast.kernels.board.rng import Rng, draw_below

# What a bot's entry returns in place of a cell.
GAVE_WEIGHTS, GAVE_NONE, GAVE_WRONG_SHAPE, GAVE_PAIR_OFF_BOARD, NO_ANSWER_YET = range(-(2**62), -(2**62) + 5)
MOST_VALUE = 0x7FF << 52  # what `evaluation_of` gives for infinity
_STEPS = 2**53  # of a draw from 0 to 1


class BadAnswerError(Exception):
    """The answer is in the BotCall."""


@struct
class BotCall(NamedTuple):
    """One bot's memory on one thread."""

    entry: int  # the address of a function of (this, seed), or 0 if there is no bot. Seed 0 leaves np.random as it is.
    rows: int
    columns: int
    integers: Pointer  # its arguments
    floats: Pointer
    grid: Pointer  # [cell]: the board that it is given, and may change
    answer: Pointer  # [1]: what the entry last returned
    weights: Pointer  # [cell]
    up_to_row: Pointer  # [row]: the weight of the open cells in that row and the earlier ones


def new_bot_call(game: Game, entry: int = 0, integers: Any = (), floats: Any = ()) -> BotCall:
    return BotCall(
        entry=entry,
        rows=game.rows,
        columns=game.columns,
        integers=Pointer(np.array(integers, np.int64)),
        floats=Pointer(np.array(floats, np.float64)),
        grid=Pointer(np.zeros(game.cells + 256, np.int8)[128:]),  # the margins keep it off other threads' cache lines
        answer=zeros(1),
        weights=zeros(game.cells, np.float64),
        up_to_row=zeros(game.rows, np.float64),
    )


@intrinsic
def _enter(typing: Any, entry: Any, call: Any, seed: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convention, kinds = context.call_conv, signature.args[1:]
        function = builder.inttoptr(args[0], convention.get_function_type(types.int64, kinds).as_pointer())
        status, answer = convention.call_function(builder, function, types.int64, kinds, args[1:])
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return answer

    return types.int64(types.int64, call, types.int64), generate


@inline
def _fill_grid(board: Board, mover: int, grid: Pointer) -> None:
    for cell in range(0, board.cells, 8):
        owners = load_word(board.owners + cell)
        taken = ~shift_down(owners, 1) & EACH_BYTE
        theirs = (owners ^ (mover * EACH_BYTE)) & taken
        store_word(grid + cell, taken | wrapping_multiply(theirs, 0xFF))


@inline
def _drawn_by_weight(board: Board, call: BotCall, rng: Rng) -> tuple[Rng, int]:
    """It draws a row and then a cell, since the CPU can add up all the rows at once."""
    total, is_negative = 0.0, False
    for row in range(call.rows):
        in_row = 0.0
        for cell in range(row * call.columns, (row + 1) * call.columns):
            weight = _if_open(board.owners[cell], call.weights[cell])
            is_negative |= weight < 0
            in_row += weight
            call.weights[cell] = in_row
        total += in_row
        call.up_to_row[row] = total
    if is_negative or not 0 < total < np.inf:
        raise BadAnswerError
    while True:  # it goes round again only if rounding has taken the draw past the last cell
        rng, steps = draw_below(rng, _STEPS)
        drawn = steps / _STEPS * total
        row = _count_up_to(call.up_to_row, call.rows - 1, drawn)
        before = call.up_to_row[row - 1] if row else 0.0
        column = _count_up_to(call.weights + row * call.columns, call.columns, drawn - before)
        if column < call.columns:
            return rng, row * call.columns + column


@inline
def _if_open(owner: int, weight: float) -> float:
    """Or else 0. It masks the bits, since the CPU could not predict a branch."""
    return float(np.int64(np.float64(weight).view(np.int64) & -(owner >> 1)).view(np.float64))


@inline
def _count_up_to(sums: Pointer, count: int, limit: float) -> int:
    found = 0
    for at in range(count):
        found += sums[at] <= limit
    return found


@routine
def bot_move(board: Board, call: BotCall, mover: int, seed: int, rng: Rng) -> tuple[Rng, int]:
    _fill_grid(board, mover, call.grid)
    call.answer[0] = cell = _enter(call.entry, call, seed)
    if cell == GAVE_WEIGHTS:
        for each in range(board.cells * board.has_gravity):
            call.weights[each] = call.weights[each] if has_cell(board.open, each) else 0
        return _drawn_by_weight(board, call, rng)
    if board.has_gravity and 0 <= cell < call.columns:  # a column
        while cell + call.columns < board.cells and board.owners[cell + call.columns] == EMPTY:
            cell += call.columns
    if not 0 <= cell < board.cells or not has_cell(board.open, cell):
        raise BadAnswerError
    return rng, cell


@inline
def evaluation_of(call: BotCall) -> int:
    """Of its grid. An evaluation's entry gives one weight, and this is a whole number that is in the same order."""
    call.answer[0] = NO_ANSWER_YET
    answer = _enter(call.entry, call, 0)
    bits = load_word(call.weights)
    size = bits & (2**63 - 1)
    if answer != GAVE_WEIGHTS or size > MOST_VALUE:  # None or NaN
        raise BadAnswerError
    call.answer[0] = answer
    return -size if bits < 0 else size


@kernel
def ask_about_grids(
    call: BotCall,
    grids: Pointer,
    seeds: Pointer,
    count: int,
    answers: Pointer,
    weights: Pointer,
    asked: Pointer,
    stop: Pointer,
) -> None:
    """It checks nothing. asked[0] is the number of the grid that it is at."""
    cells = call.rows * call.columns
    for at in range(count):
        if stop[0]:
            return
        asked[0] = at
        copy_items(grids + at * cells, call.grid, cells)
        answers[at] = _enter(call.entry, call, seeds[at])
        if answers[at] == GAVE_WEIGHTS:
            copy_items(call.weights, weights + at * cells, cells)
