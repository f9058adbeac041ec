"""The rule `score[...]`. It keeps every cell's score for one side, and a move changes only the cells in line with it.

Lines: each slot of the board has a *state*, which counts both sides' marks, and a table says what a move adds to its
worth. Shapes: a cell has a *window* in each direction, a number that spells the places on both sides of it. A table
gives each window's worth, so any number of shapes cost the same.

Weights are data, so new ones never compile.
"""

import math
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from ttt_fast.game import Game
from ttt_fast.kernels.base.jit import inline, kernel, routine, unrolled
from ttt_fast.kernels.base.keys import HALF, Words
from ttt_fast.kernels.base.pointers import Pointer, add_to_word, aligned, copy_items, struct, zero_items, zeros
from ttt_fast.kernels.base.vectors import HAS_AVX_512
from ttt_fast.kernels.base.words import WORD_BITS, lowest_bit, shift_down, spread
from ttt_fast.kernels.board.board import DIRECTIONS, Board, slots_of
from ttt_fast.kernels.board.cell_sets import add_cell, keep_highest, set_words
from ttt_fast.rules.score import MAX_SCORE, Weights

# Scores count from these. So every open cell is above every taken one, and no score is negative.
_TAKEN, _OPEN = 2 * MAX_SCORE, 6 * MAX_SCORE
_MY_MARK, _THEIR_MARK = 1, 32  # in a line's state
_STATES = _THEIR_MARK**2
_EACH_STATE = 0x0001_0001_0001_0001
_NEGLIGIBLE = -50.0  # a cell whose chance is under e to this power times the best cell's is never drawn


@struct
class Scorer(NamedTuple):
    """One rule's weights and scores, for one side and one thread."""

    # The scores, states and windows lie together, so that one copy of `fresh` begins a new game.
    size: int  # in words
    fresh: Pointer
    scores: Pointer  # [cell]. Changes that fall off the board are 0, so they may land in a margin or in what follows.
    states: Pointer  # [slot]
    windows: Pointer  # [cell, direction], if there are shapes
    has_lines: bool  # whether lines have any weight
    line_gains: Pointer  # [mover's mark or the other's, state before it]
    has_shapes: bool
    first_neighbour: Pointer  # [cell]
    neighbours: Pointer  # pairs: a window that holds the cell, and what a mark of the mover's there adds to it
    window_worths: Pointer
    samples: bool
    temperature: Pointer  # [1]
    so_far: Pointer  # scratch: [cell]


def new_scorer(game: Game, weights: Weights) -> Scorer:
    fresh, (states, windows), line_gains, window_worths = _tables(game, weights)
    margin = 8 * math.ceil(game.k * (game.columns + 1) / 8)  # whole cache lines
    current = aligned(np.pad(fresh, margin))[margin:]
    _, first_neighbour, neighbours = _windows(game, _reach(weights))
    return Scorer(
        size=len(fresh),
        fresh=Pointer(fresh),
        scores=Pointer(current),
        states=Pointer(current[states:].view(np.uint16)),
        windows=Pointer(current[windows:].view(np.uint32)),
        has_lines=any(weights.mine + weights.theirs),
        line_gains=Pointer(line_gains),
        has_shapes=bool(weights.shapes),
        first_neighbour=Pointer(first_neighbour),
        neighbours=Pointer(neighbours),
        window_worths=Pointer(window_worths),
        samples=weights.temperature > 0,
        temperature=Pointer(np.array([weights.temperature], np.float64)),
        so_far=zeros(game.cells, np.float64),
    )


@lru_cache(32)
def _tables(game: Game, weights: Weights) -> tuple[Words, list[int], Words, Words]:
    """The memory of an empty board, where its states and windows begin, and the two tables of worths."""
    worths = np.zeros(_STATES + _THEIR_MARK, np.int64)
    worths[_MY_MARK * np.arange(game.k)] += weights.mine
    worths[_THEIR_MARK * np.arange(game.k)] += weights.theirs
    line_gains = np.array([worths[mark : mark + _STATES] - worths[:_STATES] for mark in (_MY_MARK, _THEIR_MARK)])
    is_line = slots_of(game).is_line
    states = np.full(4 * math.ceil(len(is_line) / 4), _MY_MARK + _THEIR_MARK, np.uint16)  # no line, as a blocked one
    states[np.flatnonzero(is_line)] = 0
    windows, window_worths = _windows(game, _reach(weights))[0], _window_worths(weights)
    scores = np.full(set_words(game.cells) * WORD_BITS, _TAKEN)
    lines_at = np.array([len(through) for through in game.lines_through])
    scores[: game.cells] = _OPEN + worths[0] * lines_at + window_worths[windows].sum(1)
    for cell, weight in weights.cells:
        scores[cell] += weight
    for column, weight in weights.columns:
        scores[column : game.cells : game.columns] += weight
    parts = [scores, states.view(np.int64), windows.view(np.int64).ravel()]
    ends = np.cumsum([len(part) for part in parts]).tolist()
    return aligned(np.concatenate(parts if weights.shapes else parts[:2])), ends[:2], line_gains, window_worths


def _reach(weights: Weights) -> int:
    return max((len(side) for shape, _ in weights.shapes for side in shape.split("*")), default=0)


@lru_cache
def _sides(reach: int) -> NDArray[np.str_]:
    """[number, place]: all that can lie on one side of a cell, nearest first. Marks are digits in base 3."""
    sides = [
        [*marks[::-1], *"|" * (reach - room)] for room in range(reach + 1) for marks in product(".XO", repeat=room)
    ]
    return np.array(sides, np.str_)


def _window_worths(weights: Weights) -> Words:
    """[window], which is the number of the side before the cell, and then of the side after it."""
    sides = _sides(_reach(weights))
    worths = np.zeros((len(sides), len(sides)), np.int64)
    for shape, weight in weights.shapes:
        before, after = shape.split("*")
        one, other = ((sides[:, : len(side)] == np.array([*side], np.str_)).all(1) for side in (before[::-1], after))
        worths[np.ix_(one, other)] += weight
        worths[np.ix_(other, one)] += weight
        worths[np.ix_(one & other, one & other)] -= weight  # it lies there both ways, and counts once
    return worths.ravel()


@lru_cache(8)
def _windows(game: Game, reach: int) -> tuple[NDArray[np.uint32], Words, NDArray[np.uint16]]:
    """[cell, direction]: the windows of the empty board. Then a Scorer's `first_neighbour` and `neighbours`."""
    side_count, windows = len(_sides(reach)), np.zeros((game.cells, DIRECTIONS), np.uint32)
    neighbours: list[list[int]] = [[] for _ in range(game.cells)]
    for direction, tracks in enumerate(game.tracks):
        for track in tracks:
            for at, cell in enumerate(track):
                for side, unit in ((track[:at][::-1][:reach], side_count), (track[at + 1 :][:reach], 1)):
                    windows[cell, direction] += unit * (3 ** len(side) - 1) // 2  # the first side with that much room
                    for distance, other in enumerate(side):
                        neighbours[other] += [DIRECTIONS * cell + direction, unit * 3**distance]
    first = np.cumsum([0, *map(len, neighbours)])
    return windows, first, np.array([number for each in neighbours for number in each], np.uint16)


@inline
def _add_along(scores: Pointer, step: int, states: Pointer, gains: Pointer, mark: int, k: int) -> None:
    """The cell farthest from the move shares one line with it, the next shares that line and one more, and so on."""
    before = after = 0
    for line in range(k - 1):
        before += gains[states[line]]
        after += gains[states[k - 1 - line]]
        scores[(line - k + 1) * step] += before
        scores[(k - 1 - line) * step] += after
    for first in range(0, k, 4):  # four states make a word
        add_to_word(states + first, mark * shift_down(_EACH_STATE, 16 * max(first + 4 - k, 0)))


@inline
def _add_to_lines(board: Board, scorer: Scorer, cell: int, is_theirs: int, k: int) -> None:
    gains, mark = scorer.line_gains + is_theirs * _STATES, _THEIR_MARK if is_theirs else _MY_MARK
    scores, states, first = scorer.scores + cell, scorer.states, board.first_slots + DIRECTIONS * cell
    across, down, falling, rising = states + first[0], states + first[1], states + first[2], states + first[3]
    _add_along(scores, 1, across, gains, mark, k)
    _add_along(scores, board.columns, down, gains, mark, k)
    _add_along(scores, board.columns + 1, falling, gains, mark, k)
    _add_along(scores, board.columns - 1, rising, gains, mark, k)


@inline
def _add_to_windows(scorer: Scorer, cell: int, is_theirs: int) -> None:
    for at in range(scorer.first_neighbour[cell], scorer.first_neighbour[cell + 1], 2):
        window = np.int64(scorer.neighbours[at])
        old = np.int64(scorer.windows[window])
        new = old + (np.int64(scorer.neighbours[at + 1]) << is_theirs)
        scorer.windows[window] = new
        scorer.scores[window >> 2] += scorer.window_worths[new] - scorer.window_worths[old]


@intrinsic
def _highest(typing: Any, scores: Any, count: Any) -> Any:
    """The highest of `count` scores, read 32 at a time.

    Words that are not negative have the same order as the floats with their bits, and every CPU has SIMD for those.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        floats, word = ir.VectorType(ir.DoubleType(), HALF), ir.IntType(64)
        vectors, highest = (
            builder.bitcast(args[0], floats.as_pointer()),
            cgutils.alloca_once_value(builder, floats(None)),
        )
        with cgutils.for_range(builder, builder.udiv(builder.add(args[1], word(HALF - 1)), word(HALF))) as loop:
            vector, old = builder.load(builder.gep(vectors, [loop.index]), align=8), builder.load(highest)
            builder.store(builder.select(builder.fcmp_ordered(">", old, vector), old, vector), highest)
        kind = ir.FunctionType(ir.DoubleType(), [floats])
        reduce = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fmax.v{HALF}f64")
        return builder.bitcast(builder.call(reduce, [builder.load(highest)], fastmath=("nnan", "nsz")), word)

    return types.int64(scores, types.int64), generate


@intrinsic
def _equal_to(typing: Any, scores: Any, score: Any) -> Any:
    """A bit for each of scores[:32] that equals `score`.

    Without AVX-512's masks, four at a time is quickest: more would have to be shuffled.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word, width = ir.IntType(64), HALF if HAS_AVX_512 else 4
        some = ir.VectorType(word, width)
        vectors, wanted, bits = builder.bitcast(args[0], some.as_pointer()), spread(builder, args[1], some), word(0)
        for at in range(HALF // width):
            equal = builder.icmp_signed("==", builder.load(builder.gep(vectors, [word(at)]), align=8), wanted)
            found = builder.zext(builder.bitcast(equal, ir.IntType(width)), word)
            bits = builder.or_(bits, builder.shl(found, word(width * at)))
        return bits

    return types.int64(scores, types.int64), generate


@inline
def _sample(board: Board, scorer: Scorer, highest: int, seed: int, given: Pointer, out: Pointer) -> None:
    total, coldness, last = 0.0, 1 / scorer.temperature[0], -1
    zero_items(scorer.so_far, board.cells)
    for word in range(board.words):
        left = given[word]
        while left:
            cell = word * WORD_BITS + lowest_bit(left)
            left &= left - 1
            below = scorer.scores[cell] - highest
            if not below or below * coldness > _NEGLIGIBLE:
                total += math.exp(below * coldness) if below else 1.0
                scorer.so_far[cell], last = total, cell
    drawn, cell = shift_down(seed, 11) / 2**53 * total, 0
    while cell < last and scorer.so_far[cell] <= drawn:
        cell += 1
    zero_items(out, board.words)
    add_cell(out, cell, int(last >= 0))


@unrolled
def _add_to_lines_of_5(board: Board, scorer: Scorer, cell: int, is_theirs: int) -> None:
    """Gomoku's k gets code of its own, which has no loops."""
    _add_to_lines(board, scorer, cell, is_theirs, 5)


@routine
def find_highest(
    board: Board, scorer: Scorer, read: Pointer, ply: int, seed: int, nested: int, given: Pointer, out: Pointer
) -> bool:
    """Sets `out` to what the rule offers, and returns whether that is any cell.

    read[0] is 0 in a new game, and else one more than the moves that it has seen.
    """
    if not read[0]:
        copy_items(scorer.fresh, scorer.scores, scorer.size)
    for earlier in range(max(read[0] - 1, 0), ply):
        cell, is_theirs = board.moves[earlier], (earlier ^ ply) & 1
        scorer.scores[cell] = _TAKEN
        if scorer.has_lines and board.k == 5:
            _add_to_lines_of_5(board, scorer, cell, is_theirs)
        elif scorer.has_lines:
            _add_to_lines(board, scorer, cell, is_theirs, board.k)
        if scorer.has_shapes:
            _add_to_windows(scorer, cell, is_theirs)
    read[0] = ply + 1
    if nested:
        highest = keep_highest(scorer.scores, given, board.words, out)
    else:  # every open cell is given, so no mask is needed
        highest = _highest(scorer.scores, board.cells)
        for word in range(board.words):
            first = word * WORD_BITS
            out[word] = _equal_to(scorer.scores + first, highest)
            if first + HALF < board.cells:
                out[word] |= _equal_to(scorer.scores + first + HALF, highest) << HALF
    if scorer.samples:
        _sample(board, scorer, highest, seed, given, out)
    return bool(highest)


@kernel
def score_cells(board: Board, scorer: Scorer, ply: int, scratch: Pointer) -> None:
    """Brings `scorer.scores` up to date for the mover."""
    scratch[0] = 0
    find_highest(board, scorer, scratch, ply, 0, 0, board.open, scratch + 1)
