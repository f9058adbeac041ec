"""The Nash mixture of most entropy (Balduzzi and others, 2018): weights for the entrants that no entrant beats.

Where only one mixture is unbeaten, a copy of an entrant takes a share of that entrant's weight and changes no other.
Among entrants that tie, the weight is spread evenly, so there a copy counts as one more.
"""

import numpy as np
from scipy.special import softmax

from ttt_fast.graph.positions import Array

_NOISE = 1e-12  # a smaller margin is a tie but for rounding
_CLEAR_LOSS = 1e-7  # against a mixture, as a share of the loser's largest margin
_NO_WEIGHT = 1e-9
_BARRIERS = 10.0 ** -np.arange(14)
_MOST_STEPS = 100  # for each barrier


def nash_mixture(margins: Array) -> Array:
    """margins[a, b] is a's wins minus losses against b. A mixture p is unbeaten if `margins @ p` is nowhere above 0.

    It solves the game among a few entrants, and adds more until all the rest lose to the answer. One that loses to an
    unbeaten mixture is part of none, so that is the answer for all.
    """
    margins = np.where(abs(margins) > _NOISE, margins, 0)
    among, mixture, rows = np.argsort(-margins.sum(1))[:8], np.zeros(len(margins)), _scaled(margins)
    while True:
        mixture[among] = _of_most_entropy(_scaled(margins[np.ix_(among, among)]))
        gains = rows @ mixture
        gains[among] = -np.inf
        if gains.max() < -_CLEAR_LOSS:
            mixture[mixture < _NO_WEIGHT] = 0
            return mixture / mixture.sum()
        best = np.argsort(-gains)[: len(among)]
        among = np.append(among, best[gains[best] >= -_CLEAR_LOSS])
        if len(among) > len(margins) / 2:  # solving once for all costs less than several times for most
            among = np.arange(len(margins))


def _scaled(margins: Array) -> Array:
    """Scaling a row changes no constraint, and keeps small margins from falling below the tolerances."""
    return margins / abs(margins).max(1, keepdims=True).clip(_NOISE)


def _of_most_entropy(rows: Array) -> Array:
    """By Newton's method on the dual problem, which has a price for each row, with a barrier that shrinks.

    It minimises logsumexp(-prices @ rows) + barrier * sum(prices - log(prices)). The linear term lets a row gain as
    much as the barrier, so there is one minimum even where entrants tie. Without it there is a whole ray of them, and
    SciPy's minimisers stop short and report success.
    """
    prices, logs = np.ones(len(rows)), -rows.sum(0)

    def gradient(change: Array, barrier: float) -> Array:
        return barrier * (1 - 1 / (prices + change)) - rows @ softmax(logs - change @ rows)

    for barrier in _BARRIERS:
        for _ in range(_MOST_STEPS):
            weights, slopes = softmax(logs), gradient(np.zeros(len(rows)), barrier)
            spread = (rows - (rows @ weights)[:, None]) * np.sqrt(weights)
            hessian = spread @ spread.T
            hessian += np.diag(barrier / prices**2 + 1e-14 * hessian.diagonal())  # or rounding could make it singular
            change = -np.linalg.solve(hessian, slopes)
            if -slopes @ change < barrier / 100:
                break
            while (prices + change).min() <= 0 or gradient(change, barrier) @ change > 0:
                change /= 2
            prices += change
            logs -= change @ rows
    return softmax(logs)
