"""What a program offers in given positions, by whichever interpreter can run it."""

from functools import partial

import numpy as np

from ttt_fast.game.position import Position
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.incremental.offers import offers_on_board
from ttt_fast.kernels.layers.solved import Solved
from ttt_fast.kernels.planes.evaluator import new_plane_player
from ttt_fast.kernels.planes.offers import OfferFinder
from ttt_fast.lazy import lazy
from ttt_fast.rules.program import Program
from ttt_fast.runtime.stopping import stoppable


class RuleOffers:
    """For positions that follow `start`. It has scratch memory of its own, so it serves one thread."""

    def __init__(self, start: Position, solved: Solved | None) -> None:
        self._start, self._solved = start, solved

    @lazy
    def _on_planes(self) -> OfferFinder:
        return OfferFinder(self._start, self._solved)

    def offers(self, program: Program, keys: Words, seeds: Words | None = None) -> Words:
        """As `OfferFinder.offers`. A program that samples needs a seed for each position."""
        if not program.looks_ahead:
            return self._on_planes.offers(new_plane_player(program), keys)
        seeds = np.zeros(len(keys), np.int64) if seeds is None else seeds
        return stoppable(partial(offers_on_board, self._start, self._solved, program, keys, seeds))
