"""A solved board, as the rules `optimal` and `perfect` read it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ttt_fast.game.position import X
from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.keys import LOW_HALF, used_in
from ttt_fast.kernels.base.pointers import Pointer, zeros
from ttt_fast.kernels.base.structs import struct
from ttt_fast.kernels.base.words import count_bits, lowest_bit
from ttt_fast.kernels.layers.layout import Layout, locate, new_layout


@struct
class Solved(NamedTuple):
    """Every position's score under perfect play: above 0 if X wins, below if O does, further from 0 if sooner."""

    layout: Layout
    scores: Pointer
    first_slot: Pointer  # [depth]
    cell_at: Pointer  # [place]


@cache
def unsolved() -> Solved:
    """Stands in for a solution that no rule will read."""
    return Solved(layout=new_layout([(0,)], X), scores=zeros(0, np.int8), first_slot=zeros(0), cell_at=zeros(0))


@inline
def best_places(solved: Solved, key: int, choices: int, mover: int, by_speed: bool) -> int:
    """Those of `choices` with the best game value. With `by_speed`, sooner wins and later losses are better."""
    used, x, best, best_score = used_in(key), key & LOW_HALF, 0, -128
    while choices:
        move = 1 << lowest_bit(choices)
        choices ^= move
        slot = locate(solved.layout, used | move, x if mover else x | move)
        score = solved.scores[solved.first_slot[count_bits(used) + 1] + slot] * (1 - 2 * mover)
        if not by_speed:
            score = (score > 0) - (score < 0)
        best = (best if score <= best_score else 0) | (move if score >= best_score else 0)
        best_score = max(score, best_score)
    return best
