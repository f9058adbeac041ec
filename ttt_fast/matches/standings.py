"""From the matches of a tournament to its standings."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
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
from ttt_fast.results.fields import Interval
from ttt_fast.results.goals import variance
from ttt_fast.results.matches import Standing
from ttt_fast.results.odds import Z_95


def rank(
    names: Sequence[str], entrants: int, opponents: list[int], pairs: Words, outcomes: Outcomes
) -> tuple[tuple[Standing, ...], tuple[tuple[str, ...], ...]]:
    """The standings of the first `entrants`, and the cycles. With no `opponents`, each has met every other."""
    as_x, errors = np.full((len(names), len(names), 3), np.nan), np.full((len(names), len(names)), np.nan)
    np.einsum("iio->io", as_x)[:] = 0  # self-play may be left out
    as_x[*pairs.T], errors[*pairs.T] = outcomes.rates, 0
    put_out = [at for at, fault_log in enumerate(outcomes.fault_logs) if fault_log and fault_log.why_out]
    if outcomes.counts is not None:
        errors[*pairs.T] = np.sqrt(variance("score", X, outcomes.counts.T)) * ~outcomes.one_game
        errors[*pairs[np.isin(pairs, put_out).any(1)].T] = 0  # no chance has a part in those matches
    shares = (as_x + as_x.transpose(1, 0, 2)[:, :, ::-1]) / 2  # [player, opponent]: wins, draws and losses
    # Matches share a seed, so their errors may all lean one way. Adding the errors, not their squares, allows for that.
    margins, errors = shares[:, :, 0] - shares[:, :, 2], (errors + errors.T) / 2
    np.fill_diagonal(errors, 0)  # a match against itself cancels out
    are_out, met = np.array([*map(outcomes.is_out, range(len(names)))]), np.array(opponents or range(len(names)))
    elos, weights = _ratings(margins, np.flatnonzero(~are_out), opponents, outcomes)

    def interval(middle: float, error: float, lowest: float) -> Interval | None:
        reach = Z_95 * float(error)
        return None if outcomes.counts is None else (max(middle - reach, lowest), min(middle + reach, 1.0))

    def standing(at: int) -> Standing:
        others = met[met != at] if (met != at).any() else met  # one that meets only itself has those games
        (wins, draws, losses), error = shares[at, others].mean(0).tolist(), errors[at, others].mean() / 2
        if are_out[at] or at in put_out:  # a match of two broken players has a winner, but earns it nothing
            wins, draws, losses, error = 0.0, 0.0, 1.0, 0.0
        points, score = wins + draws / 2, float(margins[at, met].mean())
        return Standing(
            strategy=names[at],
            rank=0,
            points=points,
            points_interval=interval(points, error, 0.0),
            wins=wins,
            draws=draws,
            losses=losses,
            score=score,
            interval=interval(score, errors[at, met].mean(), -1.0),
            elo=None if np.isnan(elos[at]) else float(elos[at]),
            nash=None if np.isnan(weights[at]) else float(weights[at]),
        )

    standings = list(map(standing, range(entrants)))
    keys = [(bool(are_out[at]), -round(each.points, 12)) for at, each in enumerate(standings)]
    order, best_first = [*sorted(range(entrants), key=keys.__getitem__), *range(entrants, len(names))], sorted(keys)
    # The chance that noise makes any one of all these verdicts is at most 5% (Bonferroni).
    beats = margins > NormalDist().inv_cdf(1 - 0.05 / max(len(pairs), 2)) * errors + 10 * TIE
    cycles = shortest_cycles(beats[np.ix_(order, order)])
    ranked = tuple(replace(standings[at], rank=1 + bisect_left(best_first, keys[at])) for at in order[:entrants])
    return ranked, tuple(tuple(names[order[at]] for at in cycle) for cycle in cycles)


def _ratings(margins: Array, rated: Words, opponents: list[int], outcomes: Outcomes) -> Array:
    """Elo and Nash weights, or NaN. A player that is out says nothing of the others' strength, so it is not `rated`."""
    elos, weights = found = np.full((2, len(margins)), np.nan)
    if len(known := np.intersect1d(rated, opponents or rated)):
        among = margins[np.ix_(rated, rated)]
        elos[rated] = elo_ratings(among, None if outcomes.counts is None else 2 * int(outcomes.counts[0].sum()))
        elos -= elos[known].mean()
        weights[rated] = np.nan if opponents else nash_mixture(among)
    return found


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
