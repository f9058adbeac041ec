"""From the matches of a tournament to its standings."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from ttt_fast.game import TIE, X
from ttt_fast.graph.positions import Array
from ttt_fast.kernels.base.keys import Words
from ttt_fast.matches.elo import elo_ratings
from ttt_fast.matches.nash import nash_mixture
from ttt_fast.matches.outcomes import Outcomes
from ttt_fast.results.goals import variance
from ttt_fast.results.matches import Standing
from ttt_fast.results.odds import Z_95


def rank(
    names: Sequence[str], entrants: int, opponents: list[int], pairs: Words, outcomes: Outcomes, are_out: Array
) -> tuple[tuple[Standing, ...], tuple[tuple[str, ...], ...]]:
    """The standings of the first `entrants`, and the cycles. With no `opponents`, each has met every other.

    A player that is out says nothing of the others' strength, so it has no part in the ratings.
    """
    as_x, errors = np.full((2, len(names), len(names)), np.nan)
    as_x[*pairs.T], errors[*pairs.T] = outcomes.rates[:, 0] - outcomes.rates[:, 2], 0
    if outcomes.counts is not None:
        errors[*pairs.T] = np.sqrt(variance("score", X, outcomes.counts.T)) * ~outcomes.one_game
    # Matches share a seed, so their errors may all lean one way. Adding the errors, not their squares, allows for that.
    margins, errors = (as_x - as_x.T) / 2, (errors + errors.T) / 2
    np.fill_diagonal(errors, 0)  # a match against itself cancels out
    met = opponents or slice(None)
    scores, reaches = margins[:entrants, met].mean(1), Z_95 * errors[:entrants, met].mean(1)
    rated, (elos, weights) = np.flatnonzero(~are_out), np.full((2, len(names)), np.nan)
    if len(known := np.intersect1d(rated, opponents or rated)):
        among, games = (
            margins[np.ix_(rated, rated)],
            None if outcomes.counts is None else 2 * int(outcomes.counts[0].sum()),
        )
        elos[rated] = elo_ratings(among, games)
        elos -= elos[known].mean()
        weights[rated] = np.nan if opponents else nash_mixture(among)
    standings = []
    for at, score in enumerate(scores.tolist()):
        reach = float(reaches[at])
        interval = None if outcomes.counts is None else (max(score - reach, -1), min(score + reach, 1))
        elo, weight = (None if np.isnan(each[at]) else float(each[at]) for each in (elos, weights))
        standings.append(Standing(names[at], score, interval, elo, weight))
    order = sorted(
        range(len(names)), key=lambda at: 2 * are_out[at] - round(standings[at].score, 12) if at < entrants else 4
    )
    # The chance that noise makes any one of all these verdicts is at most 5% (Bonferroni).
    beats = margins > NormalDist().inv_cdf(1 - 0.05 / max(len(pairs), 2)) * errors + 10 * TIE
    cycles = shortest_cycles(beats[np.ix_(order, order)])
    ranked = tuple(standings[at] for at in order[:entrants])
    return ranked, tuple(tuple(names[order[at]] for at in cycle) for cycle in cycles)


def shortest_cycles(beats: Array) -> list[tuple[int, ...]]:
    """For each entrant that is in any cycle of beats[a, b], a shortest one. Each begins at its lowest number."""
    graph, found = csr_array(beats, dtype=float), set[tuple[int, ...]]()
    _, groups = connected_components(graph, connection="strong")
    for first in range(len(beats)):
        if (groups == groups[first]).sum() > 1:
            nearest_first, previous = breadth_first_order(graph, first)
            cycle = [int(nearest_first[beats[nearest_first, first].argmax()])]
            while cycle[0] != first:
                cycle.insert(0, int(previous[cycle[0]]))
            lowest = cycle.index(min(cycle))
            found.add((*cycle[lowest:], *cycle[:lowest]))
    return sorted(found, key=lambda cycle: (len(cycle), cycle))
