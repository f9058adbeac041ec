"""Elo ratings, by maximum likelihood in the Bradley-Terry model. A draw counts as half a win.

A clean sweep would be worth infinitely many points. So the prior adds one drawn game to each pair's games.
"""

import math

import numpy as np

from ttt_fast.graph.positions import Array

GAMES_IF_EXACT = 10_000  # what exact odds count as, beside the prior's one game
_POINTS = 400 / math.log(10)


def _expected_score(margin: Array | float, games: int | None) -> Array | float:
    games = games or GAMES_IF_EXACT
    return (1 + margin * games / (games + 1)) / 2


def elo_difference(margin: float, games: int | None) -> float:
    """Of one pair. `games` is None for exact odds."""
    score = float(_expected_score(margin, games))
    return _POINTS * math.log(score / (1 - score))


def elo_ratings(margins: Array, games: int | None) -> Array:
    """With a mean of 0. margins[a, b] is a's wins minus losses against b, or NaN if they did not meet."""
    from scipy.optimize import minimize
    from scipy.special import expit, log_expit

    met = ~np.isnan(margins)
    scores = np.where(met, _expected_score(margins, games), 0)

    # Only differences matter, so a penalty on the sum pins the ratings down at no cost to the fit.
    def loss(ratings: Array) -> tuple[float, Array]:
        gaps = ratings[:, None] - ratings
        slope = (met * expit(gaps) - scores).sum(1) + ratings.sum()
        return ratings.sum() ** 2 / 2 - (scores * log_expit(gaps)).sum(), slope

    def curvature(ratings: Array) -> Array:
        chances = expit(ratings[:, None] - ratings)
        spreads = met * chances * (1 - chances)
        return np.diag(spreads.sum(1)) - spreads + 1

    fit = minimize(loss, np.zeros(len(margins)), jac=True, hess=curvature, method="trust-exact", tol=1e-10)
    return _POINTS * (fit.x - fit.x.mean())
