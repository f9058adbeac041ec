"""Estimates how many positions a match can reach, from a few probe games (after Knuth, 1975).

A probe takes each move that the mover might play with equal chance. If it reaches a position with chance p, that
position stands for 1/p of its layer, and the mean over the probes is an unbiased estimate of the layer.
"""

from collections.abc import Collection

import numpy as np

from ttt_fast.game.position import Position
from ttt_fast.graph.policy import Match
from ttt_fast.graph.positions import Array, Positions
from ttt_fast.kernels.base.keys import place_numbers
from ttt_fast.kernels.referee.draws import draws_for
from ttt_fast.players.player import drawn_cells

_PROBES = 64
_FEWEST_WITNESSES = 4  # no one probe, however unlikely its path, may settle the question


def seems_to_exceed(limit: int, start: Position, match: Match, sides: Collection[int]) -> bool:
    """Whether `sides` have the move in more than `limit` positions. The answer is the same in every run."""
    probes, total = np.arange(_PROBES), 0.0
    positions, stands_for = Positions.of(start, start)[np.zeros_like(probes)], np.ones(_PROBES)
    while len(probes) and positions.moves:
        if positions.mover in sides and stands_for.sum() > _PROBES * limit / 100:  # smaller layers hardly count
            stands_for = 1 / _chances_of_reaching(positions, match)
            total += stands_for.clip(max=limit * _PROBES / _FEWEST_WITNESSES).sum() / _PROBES
            if total > limit:
                return True
        possible = match[positions.mover].weights(positions, np.int64)
        places = place_numbers(start)[drawn_cells(positions, possible, draws_for(0, positions.depth, probes))]
        positions = positions.after(places)
        goes_on = ~positions.won_by(places)
        # This counts only the probe's own order of moves, so it is too high until it is computed again above.
        probes, positions, stands_for = probes[goes_on], positions[goes_on], (stands_for * possible.sum(0))[goes_on]
    return False


def _chances_of_reaching(targets: Positions, match: Match) -> Array:
    """[target]: the chance that a probe gets there, by any order of moves."""
    start, marks = targets.start, targets.owners()
    bound_for = np.arange(len(targets))
    chances: Array = np.ones(len(targets))
    layer = Positions.of(start, start)[np.zeros_like(bound_for)]
    while layer.depth < targets.depth:
        possible, open_places = match[layer.mover].weights(layer, np.int64), layer.open_places()
        moves, at = np.nonzero((possible != 0) & (marks[bound_for, open_places] == layer.mover))
        children = layer[at].after(open_places[moves, at])
        rows, merged = np.unique(np.column_stack([bound_for[at], children.keys]), axis=0, return_inverse=True)
        chances = np.bincount(merged.ravel(), (chances / possible.sum(0))[at])
        bound_for, layer = rows[:, 0], Positions(start, children.depth, np.ascontiguousarray(rows[:, 1:]))
    return chances
