"""The Nash mixture of most entropy (Balduzzi and others, 2018): weights for the entrants that no entrant beats.

Where only one mixture is unbeaten, a copy of an entrant takes a share of that entrant's weight and changes no other.
Among entrants that tie, the weight is spread evenly, so there a copy counts as one more.
"""

import numpy as np
from scipy.optimize import linprog, minimize
from scipy.sparse import bmat, csr_array, eye_array
from scipy.special import logsumexp, softmax

from ttt_fast.graph.positions import Array

_NOISE = 1e-12  # a smaller margin is a tie but for rounding
_SOLVER_TOLERANCE = 1e-7
_WIDEST_RATIO = 1e6  # between two weights that both count


def nash_mixture(margins: Array) -> Array:
    """margins[a, b] is a's wins minus losses against b. A mixture p is unbeaten if `margins @ p` is nowhere above 0."""
    margins = np.where(abs(margins) > _NOISE, margins, 0)
    unbeaten = _any_unbeaten(margins)
    # Only an entrant that holds its own against one unbeaten mixture can be part of any.
    candidates = np.flatnonzero((_scaled(margins) @ unbeaten > -_SOLVER_TOLERANCE) | (unbeaten > 0))
    # Margins of very different sizes can call for a weight too small for `_can_have_weight` to see.
    support = candidates[_can_have_weight(margins[:, candidates]) | (unbeaten[candidates] > 0)]
    mixture = np.zeros(len(margins))
    mixture[support] = _of_most_entropy(margins[:, support])
    return mixture


def _scaled(margins: Array) -> Array:
    """Scaling a row changes no constraint, and keeps small margins from falling below the solver's tolerance."""
    return margins / abs(margins).max(1, keepdims=True).clip(_NOISE)


def _any_unbeaten(margins: Array) -> Array:
    """It solves the game among a few entrants, and adds those that beat the answer, until none does."""
    among, mixture = np.argsort(-margins.sum(1))[:8], np.zeros(len(margins))
    while True:
        count = len(among)
        mixture[among] = _least_beaten(_scaled(margins[np.ix_(among, among)]))
        gains = _scaled(margins) @ mixture
        gains[among] = 0
        if gains.max() <= _SOLVER_TOLERANCE:
            return mixture
        best = np.argsort(-gains)[:count]
        among = np.append(among, best[gains[best] > _SOLVER_TOLERANCE])


def _least_beaten(rows: Array) -> Array:
    """It minimises the largest gain. That is 0, but to demand 0 would leave no answer once it has been rounded."""
    count = len(rows)
    limits, total = np.column_stack([rows, -np.ones(count)]), [[1] * count + [0]]
    return linprog([0] * count + [1], limits, np.zeros(count), total, [1]).x[:count].clip(0)


def _constraints(margins: Array) -> Array:
    """The rows that some mixture could break."""
    return _scaled(margins[(margins > 0).any(1)])


def _can_have_weight(margins: Array) -> Array:
    """[column]. The weights need not add up to 1 here, so all that can be above 0 can be 1 or more together."""
    rows, count = _constraints(margins), margins.shape[1]
    limits = bmat([[csr_array(rows), None], [-eye_array(count), eye_array(count)]])
    bounds = [(0, _WIDEST_RATIO)] * count + [(0, 1)] * count
    found = linprog(np.repeat([0, -1], count), limits, np.zeros(limits.shape[0]), bounds=bounds)
    return found.x[count:] > 0.5


def _of_most_entropy(margins: Array) -> Array:
    """By the dual problem, which has a price for each constraint."""
    rows = _constraints(margins)

    def dual(prices: Array) -> tuple[float, Array]:
        return logsumexp(-prices @ rows), -rows @ softmax(-prices @ rows)

    prices = np.zeros(len(rows))
    if len(rows):
        options = {"ftol": 0, "gtol": 1e-12, "maxcor": 50}
        prices = minimize(dual, prices, jac=True, bounds=[(0, None)] * len(rows), options=options).x
    return softmax(-prices @ rows)
