"""The steps of a pass over only the positions that are reached, which are given as keys of any width."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game import DRAW, O, Position, X
from ttt_fast.kernels.base.jit import inline, kernel
from ttt_fast.kernels.base.keys import HALF, LOW_HALF, Words, used_in
from ttt_fast.kernels.base.pointers import Pointer, integers, struct, zeros
from ttt_fast.kernels.base.words import WORD_BITS, count_bits, lowest_bit
from ttt_fast.kernels.layers.steps import GOES_ON
from ttt_fast.kernels.referee import OpenLines, completes_line, open_lines_of, swapped

LINE_MADE = -1  # in every word of a key, it stands for any position in which the last move completed a line
_NO_LINE = 1 << 20  # as the number of marks that one lacks


@struct
class Turns(NamedTuple):
    """Some of a start's symmetries. The images of a key lie one after another."""

    order: int  # how many
    width: int
    words: Pointer  # [place, symmetry]: the word of the images that has the place
    bits: Pointer  # [side, place, symmetry]: that side's mark there
    places: int


@lru_cache(8)
def turns_of(start: Position, count: int) -> Turns:
    """The first `count` of them."""
    width, images = open_lines_of(start).width, np.array(start.place_symmetries()[:count]).T
    return Turns(
        order=count,
        width=width,
        words=integers(images // HALF + width * np.arange(count)),
        bits=integers([1 << (images % HALF + side * HALF) for side in (X, O)]),
        places=len(images),
    )


@inline
def _flip_mark(turns: Turns, side: int, place: int, images: Pointer) -> None:
    words, bits = turns.words + place * turns.order, turns.bits + (side * turns.places + place) * turns.order
    for symmetry in range(turns.order):
        images[words[symmetry]] ^= bits[symmetry]


@inline
def _set_images(turns: Turns, key: Pointer, images: Pointer) -> None:
    if turns.order == 1:
        for word in range(turns.width):
            images[word] = key[word]
        return
    for word in range(turns.order * turns.width):
        images[word] = 0
    for word in range(turns.width):
        marks = key[word]
        while marks:
            bit = lowest_bit(marks)
            _flip_mark(turns, bit // HALF, word * HALF + bit % HALF, images)
            marks &= marks - 1


@inline
def _least(turns: Turns, images: Pointer) -> int:
    least, first = 0, images[0]
    for symmetry in range(1, turns.order):
        own = images[symmetry * turns.width]
        is_less = own < first
        if own == first:
            word, one, other = 0, images + symmetry * turns.width, images + least * turns.width
            while word < turns.width - 1 and one[word] == other[word]:
                word += 1
            is_less = one[word] < other[word]
        least, first = least + (symmetry - least) * is_less, min(own, first)
    return least


@kernel
def _find_images(turns: Turns, count: int, keys: Pointer, images: Pointer, least: Pointer) -> None:
    for at in range(count):
        own = images + at * turns.order * turns.width
        _set_images(turns, keys + at * turns.width, own)
        least[at] = _least(turns, own)


def images_of(turns: Turns, keys: Words) -> tuple[Words, Words]:
    """The images[position, symmetry, word], and for each position the symmetry that gives the least."""
    images, least = Pointer(np.empty((len(keys), turns.order, turns.width), np.int64)), zeros(len(keys))
    _find_images(turns, len(keys), Pointer(keys), images, least)
    return images.array, least.array


class Edges(NamedTuple):
    """Moves that are played. Each array is [edge]."""

    positions: Words
    moves: Words
    keys: Words  # of the canonical position that the move leads to, or LINE_MADE
    turns: Words  # the symmetry that made it canonical


def edges_from(
    start: Position, turns: Turns, mover: int, keys: Words, played: NDArray[np.bool_], merges_ends: bool = True
) -> Edges:
    """Of played[move, position]. Unless it `merges_ends`, no key is LINE_MADE."""
    count = np.count_nonzero(played)
    positions, moves, turned = np.empty((3, count), np.int64)
    edges = Edges(positions, moves, np.empty((count, turns.width), np.int64), turned)
    images = zeros(turns.order * turns.width + WORD_BITS)  # the margin keeps other threads off its cache lines
    lines, out = open_lines_of(start), map(Pointer, edges)
    _find_edges(lines, turns, mover, merges_ends, len(keys), Pointer(keys), Pointer(played), images, *out)
    return edges


@kernel
def _find_edges(
    lines: OpenLines,
    turns: Turns,
    mover: int,
    merges_ends: bool,
    count: int,
    keys: Pointer,
    played: Pointer,
    images: Pointer,
    positions: Pointer,
    moves: Pointer,
    children: Pointer,
    turned: Pointer,
) -> None:
    edge, width = 0, turns.width
    for at in range(count):
        key, move = keys + at * width, 0
        _set_images(turns, key, images)
        for word in range(width):
            free, chosen = ~used_in(key[word]) & (LOW_HALF >> max((word + 1) * HALF - turns.places, 0)), 0
            first_move, left = move, free
            while left:
                chosen |= (left & -left) * played[move * count + at]
                left, move = left & (left - 1), move + 1
            while chosen:
                place = word * HALF + lowest_bit(chosen)
                positions[edge], moves[edge] = at, first_move + count_bits(free & ((chosen & -chosen) - 1))
                _flip_mark(turns, mover, place, images)
                ends = merges_ends and completes_line(lines, images, mover, place)
                turned[edge] = least = _least(turns, images)
                for part in range(width):
                    children[edge * width + part] = images[least * width + part] | (LINE_MADE * ends)
                _flip_mark(turns, mover, place, images)
                chosen, edge = chosen & (chosen - 1), edge + 1


@inline
def _has_line_within(lines: OpenLines, key: Pointer, side: int, marks: int) -> bool:
    """Whether that many more marks of the side's would complete a line."""
    for line in range(lines.first_lines[side], lines.first_lines[side + 1]):
        lacks = 0
        for at in range(lines.needs.starts[line], lines.needs.starts[line + 1], 2):
            word, needs = key[lines.needs.items[at]], lines.needs.items[at + 1]
            lacks += count_bits(needs & ~word) + _NO_LINE * (needs & swapped(word) != 0)
        if lacks <= marks:
            return True
    return False


@kernel
def find_outcomes(
    lines: OpenLines, keys: Pointer, mover: int, left: int, hopeful: int, outcomes: NDArray[np.int8]
) -> None:
    """Of positions with `left` open cells. A game goes on while a side in the set `hopeful` can still make a line.

    If that set is empty, the ends were not merged, and every game goes on to its real end.
    """
    for at in range(len(outcomes)):
        key, outcomes[at] = keys + at * lines.width, DRAW
        if key[0] == LINE_MADE or (not hopeful and _has_line_within(lines, key, 1 - mover, 0)):
            outcomes[at] = lines.outcomes[1 - mover]
        elif (
            (not hopeful and left)
            or ((hopeful >> mover) & 1 and _has_line_within(lines, key, mover, (left + 1) // 2))
            or ((hopeful >> (1 - mover)) & 1 and _has_line_within(lines, key, 1 - mover, left // 2))
        ):
            outcomes[at] = GOES_ON
