"""Solves a board by retrograde analysis: every position's score under perfect play, from the last ply back."""

from functools import lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game import Position, X
from ttt_fast.graph.dense import DenseGraph, check_fits
from ttt_fast.graph.positions import ANY_MOVE, Array
from ttt_fast.kernels.base.pointers import Pointer, integers
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.layers.steps import find_slots

# A game that X wins at depth d scores HORIZON - d, one that O wins d - HORIZON, and a draw 0.
HORIZON = 64


def end_scores(depth: int) -> NDArray[np.int8]:
    return np.array([HORIZON - depth, 0, depth - HORIZON], np.int8)


def best_score(mover: int, scores: Array) -> Array:
    """The mover's best among scores[move, position], for each position."""
    return scores.max(0) if mover == X else scores.min(0)


def is_lost(scores: Array, side: int) -> Array:
    return scores < 0 if side == X else scores > 0


def solve(graph: DenseGraph) -> list[NDArray[np.int8]]:
    """[depth][slot]: each position's score."""
    graph.check_memory(0, kept=2)
    reached = graph.reached_by((ANY_MOVE, ANY_MOVE)) if graph.start.game.has_gravity else None  # few slots are
    steps = graph.backward(end_scores, lambda step, scores: best_score(step.positions.mover, scores), reached)
    by_depth = {step.depth: layer for step, _, layer in steps}
    return [by_depth.get(depth, np.zeros(size, np.int8)) for depth, size in enumerate(graph.sizes)]


@lru_cache(2)
def solved_from(start: Position) -> Solved:
    """What the rules `optimal` and `perfect` read."""
    check_fits(start, "`optimal` and `perfect` need that work; the other rules run on any board.")
    graph = DenseGraph(start)
    return Solved(
        layout=graph.layout,
        scores=Pointer(np.concatenate(solve(graph))),
        first_slot=integers([0, *accumulate(graph.sizes)]),
        cell_at=integers(start.open_cells),
    )


def scores_at(start: Position, depths: int | Array, keys: Array) -> Array:
    """The scores of positions that follow from `start`."""
    solved, slots = solved_from(start), np.empty_like(keys)
    find_slots(solved.layout, keys, slots)
    return solved.scores.array[solved.first_slot.array[depths] + slots]
