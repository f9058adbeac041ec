"""Estimates how many positions a match can reach, from a sample of each layer (after Knuth, 1975, and Chen, 1992).

Each position in the sample *stands for* some number of its layer's. A move from it stands for as many moves. A position
that m moves of the match lead to would be counted m times, so it stands for an m-th of that. The estimate is the same
in every run. It is unbiased, but can be off by a factor of two or more, and is more often low than high.
"""

from collections.abc import Callable, Collection, Iterator

import numpy as np

from ttt_fast.game import O, Position, X
from ttt_fast.graph.positions import Array, Match, Positions
from ttt_fast.kernels.base.keys import KeyIndex, Words
from ttt_fast.kernels.layers.steps import GOES_ON
from ttt_fast.kernels.reach import edges_from, turns_of
from ttt_fast.kernels.referee import draws_for

_SAMPLE = 96
_MOST_STEPS, _MOST_POSITIONS = 2500, 1_500_000  # that it looks at


class Estimator:
    """`look` is told how many positions a policy has just been asked about."""

    def __init__(
        self,
        start: Position,
        match: Match,
        hopeful: Collection[int] = (X, O),
        look: Callable[[int], None] = lambda asked: None,
    ) -> None:
        self._start, self._match, self._hopeful, self._look = start, match, hopeful, look
        self._steps = self._positions = 0

    def layers(self) -> Iterator[float]:
        """[depth]: the positions in which the game goes on, with no folding. It stops early if it gets too slow."""
        sample, stands_for, is_whole = Positions.at(self._start), np.ones(1), True
        while len(sample):
            yield float(stands_for.sum())
            if not is_whole and (self._steps > _MOST_STEPS or self._positions > _MOST_POSITIONS):
                return
            parents, sample = self._after(sample, self._played(sample))
            goes_on = sample.outcomes(self._hopeful) == GOES_ON
            sample, stands_for = sample[goes_on], stands_for[parents[goes_on]]
            if is_whole:
                sample = Positions(self._start, sample.depth, _different(sample.keys))
                stands_for = np.ones(len(sample))
            if len(sample) > _SAMPLE:
                sample, stands_for = _thinned(sample, stands_for)
            if not is_whole and len(sample):
                stands_for = stands_for / self._moves_into(sample)
            is_whole = is_whole and stands_for.sum() <= _SAMPLE

    def _played(self, positions: Positions) -> Array:
        played = self._match[positions.mover].weights(positions, np.int64) != 0
        self._steps, self._positions = self._steps + 1, self._positions + len(positions)
        self._look(len(positions))
        return played

    def _after(self, positions: Positions, played: Array) -> tuple[Words, Positions]:
        edges = edges_from(self._start, turns_of(self._start, 1), positions.mover, positions.keys, played)
        return edges.positions, Positions(self._start, positions.depth + 1, edges.keys)

    def _moves_into(self, targets: Positions) -> Words:
        """[target]: how many moves of the match lead there. It follows every game within the target's marks."""
        owners, bound_for = targets.owners(), np.arange(len(targets))
        layer = Positions.at(self._start, len(targets))
        while layer.depth < targets.depth:
            rows = _different(np.column_stack([bound_for, layer.keys]))
            bound_for, layer = rows[:, 0], Positions(self._start, layer.depth, np.ascontiguousarray(rows[:, 1:]))
            parents, layer = self._after(
                layer, self._played(layer) & (owners[bound_for, layer.open_places()] == layer.mover)
            )
            bound_for = bound_for[parents]
        return np.bincount(bound_for, minlength=len(targets))


def _different(rows: Words) -> Words:
    index = KeyIndex(rows.shape[1], len(rows))
    index.add(rows)
    return index.keys


def _thinned(sample: Positions, stands_for: Array) -> tuple[Positions, Array]:
    """One from each equal share of the whole."""
    so_far, shares = stands_for.cumsum(), np.arange(_SAMPLE)
    share = so_far[-1] / _SAMPLE
    drawn = np.searchsorted(so_far[:-1], (shares + draws_for(0, sample.depth, shares)) * share, "right")
    kept, times = np.unique(drawn, return_counts=True)
    return sample[kept], times * share
