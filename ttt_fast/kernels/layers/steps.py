"""The steps of a pass over the game graph. A position's moves are its open places, lowest first."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game import DRAW, OUTCOMES, X
from ttt_fast.kernels.base.jit import inline, kernel, vectorized_kernel
from ttt_fast.kernels.base.keys import HALF, LOW_HALF, Words, used_in
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.words import bit_length, count_bits, lowest_bit
from ttt_fast.kernels.layers.layout import MAX_GRAPH_PLACES, Layout, image, key_at, locate, pattern_of, row_of

GOES_ON = -1
_HALF_BITS = MAX_GRAPH_PLACES // 2
TABLES = 2 << _HALF_BITS


@kernel
def survey(
    layout: Layout,
    has_line: Pointer,
    line_outcome: int,
    depth: int,
    slots: Words,
    keys: Words,
    outcomes: NDArray[np.int8],
) -> None:
    """Finds the key of the position in each slot, and its outcome, which is GOES_ON if the game is not over.

    has_line[marks] tells whether those marks hold a line of the side that moved last, which means `line_outcome`.
    """
    last_mover, width = (layout.start_mover + depth + 1) & 1, layout.widths[depth]
    no_line = DRAW if depth == layout.places else GOES_ON
    row = 0
    for i in range(len(slots)):
        if not 0 <= slots[i] - row * width < width:
            row = slots[i] // width
        key = key_at(layout, depth, row, slots[i] - row * width)
        keys[i] = key
        outcomes[i] = line_outcome if has_line[(key >> (last_mover * HALF)) & LOW_HALF] else no_line


@inline
def _tabulate_patterns(layout: Layout, symmetry: int, used: int, least_used: int, pieces: Pointer) -> None:
    """Fills the tables that give what a pattern on `used` becomes after `symmetry`, as a pattern on `least_used`.

    A symmetry only moves bits. So a pattern can be cut in two, and what its halves become ORed together.
    """
    marks = count_bits(used)
    for rank in range(marks):
        is_high = rank >= marks // 2
        table, half = pieces + (is_high << _HALF_BITS), 1 << (rank - is_high * (marks // 2))
        bit = 1 << count_bits(least_used & (image(layout, symmetry, 1 << lowest_bit(used)) - 1))
        for low in range(half):
            table[half + low] = table[low] | bit
        used &= used - 1


@kernel
def find_children(layout: Layout, depth: int, positions: int, keys: Pointer, scratch: Pointer, out: Pointer) -> None:
    """Sets out[move, position] to the slot that each move leads to.

    It does what `locate` does, but positions that have the same used places share the work.
    `scratch` is zeroed, and has room for TABLES and then for the positions.
    """
    first, x_moves, patterns, low_bits = 0, (layout.start_mover + depth + 1) & 1, scratch + TABLES, depth // 2
    while first < positions:
        used, end = used_in(keys[first]), first
        while end < positions and used_in(keys[end]) == used:
            patterns[end] = pattern_of(layout, used, keys[end] & LOW_HALF)
            end += 1
        children, free = out, ~used & ((1 << layout.places) - 1)
        while free:
            move = free & -free
            first_slot, least_used, folds = row_of(layout, used | move)
            for symmetry in range(lowest_bit(folds), bit_length(folds)):
                mark = x_moves << count_bits(least_used & (image(layout, symmetry, move) - 1))
                if symmetry == 0:  # the marks keep their order, so those after the move just shift up
                    after = -1 << count_bits(used & (move - 1))
                    for at in range(first, end):
                        children[at] = first_slot + layout.columns[patterns[at] + (patterns[at] & after) + mark]
                elif (folds >> symmetry) & 1:
                    _tabulate_patterns(layout, symmetry, used, least_used, scratch)
                    for at in range(first, end):
                        low, high = patterns[at] & ((1 << low_bits) - 1), patterns[at] >> low_bits
                        slot = first_slot + layout.columns[scratch[low] | scratch[(1 << _HALF_BITS) + high] | mark]
                        children[at] = slot if symmetry == lowest_bit(folds) else min(slot, children[at])
            children, free = children + positions, free ^ move
        first = end


@kernel
def gather(count: int, slots: Pointer, width: int, layer: Pointer, out: Pointer) -> None:
    """out[i] = layer[slots[i]], where each value has `width` items. NumPy's `take` would first widen the slots."""
    if width == 1:
        for i in range(count):
            out[i] = layer[slots[i]]
    else:
        for i in range(count):
            for item in range(width):
                out[i * width + item] = layer[slots[i] * width + item]


@kernel
def find_slots(layout: Layout, keys: Words, slots: Words) -> None:
    for i in range(len(keys)):
        slots[i] = locate(layout, used_in(keys[i]), keys[i] & LOW_HALF)


@kernel
def count_images(layout: Layout, keys: Words, counts: NDArray[np.int8]) -> None:
    """How many different images each canonical position has."""
    for i in range(len(keys)):
        key, folds, images = keys[i], layout.folds[used_in(keys[i])], layout.symmetries
        if count_bits(folds) > 1:
            x, alike = key & LOW_HALF, 0
            for symmetry in range(layout.symmetries):
                alike += (folds >> symmetry) & (image(layout, symmetry, x) == x)
            images //= alike
        counts[i] = images


@kernel
def push_reach(reach: NDArray[Any], weights: NDArray[Any], children: NDArray[np.int32], into: NDArray[Any]) -> None:
    """Adds reach[position] * weights[move, position] to each child."""
    for move in range(len(children)):
        for position in range(len(reach)):
            into[np.uint32(children[move, position])] += reach[position] * weights[move, position]


@kernel
def judge_moves(keys: Words, scores: NDArray[np.int8], values: NDArray[np.int8], best: Pointer, ends: Pointer) -> None:
    """From the mover's scores[move, position], sets values[place, position] to their signs, and lists the best places.

    Those of each position follow those of the one before in `best`, and stop at ends[position].
    """
    listed = 0
    for position in range(len(keys)):
        free, top = ~used_in(keys[position]), -128
        for move in range(len(scores)):
            top = max(top, scores[move, position])
        for move in range(len(scores)):
            place, score = lowest_bit(free), scores[move, position]
            values[place, position], best[listed] = (score > 0) - (score < 0), place
            free, listed = free & (free - 1), listed + (score == top)
        ends[position] = listed


LANES = 32
ENDS = len(OUTCOMES)  # the last nodes of a flattened graph
Floats = NDArray[np.float64]


@vectorized_kernel
def play_lanes(
    movers: Words, first_edge: Words, targets: Words, x_chances: Floats, o_chances: Floats, least: float, reach: Floats
) -> None:
    """A whole forward pass on a small graph, for matches that share their X and run in SIMD lanes.

    It leaves each outcome's chance in reach[node, lane], from x_chances[edge] and o_chances[edge, lane].
    A reach above 0 is raised to `least`, so that it cannot underflow.
    """
    reach[:], reach[0] = 0, 1
    for node in range(len(movers)):
        here = reach[node]
        for lane in range(len(here)):
            here[lane] = max(here[lane], least * (here[lane] > 0))
        for edge in range(first_edge[node], first_edge[node + 1]):
            there, x_chance, its_o_chances = reach[targets[edge]], x_chances[edge], o_chances[edge]
            if movers[node] != X:
                for lane in range(len(here)):
                    there[lane] += here[lane] * its_o_chances[lane]
            elif x_chance:
                for lane in range(len(here)):
                    there[lane] += here[lane] * x_chance
