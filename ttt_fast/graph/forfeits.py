"""Exact odds of matches in which a player may forfeit, and so loses the game there and then."""

from collections.abc import Sequence

import numpy as np

from ttt_fast.game import TIE, Position, win_for
from ttt_fast.graph.dense import DenseGraph
from ttt_fast.graph.odds import MAX_PLACES_FOR_ALL_PAIRS
from ttt_fast.graph.passes import Graph
from ttt_fast.graph.positions import Array, Match
from ttt_fast.graph.reachable import graph_for

_MATCHES_A_PASS = 4096


def odds_with_forfeits(start: Position, matches: Sequence[Match]) -> tuple[Array, Array]:
    """[match, outcome], and the chances [match, side] of a forfeit.

    Every game is followed to its real end, since a player can still forfeit where nobody can make a line.
    """
    odds, forfeits = np.zeros((len(matches), 3)), np.zeros((len(matches), 2))
    is_small = len(start.open_cells) <= MAX_PLACES_FOR_ALL_PAIRS
    at_once = _MATCHES_A_PASS if is_small else 1
    for first in range(0, len(matches), at_once):
        some = slice(first, first + at_once)
        policies = [policy for match in matches[some] for policy in match]
        graph = DenseGraph(start, policies) if is_small else graph_for(start, matches[first], whole=True)
        _add_up(graph, matches[some], odds[some], forfeits[some])
    for side in range(2):
        odds[:, win_for(1 - side)] += forfeits[:, side]
    return odds, forfeits


def _add_up(graph: Graph, matches: Sequence[Match], odds: Array, forfeits: Array) -> None:
    for flow in graph.forward(matches, np.float64):
        odds += flow.ended
        mover = flow.step.positions.mover
        missing = {policy: 1 - weights.sum(0) for policy, weights in flow.weights.items() if policy.may_forfeit}
        for number, match in enumerate(matches):
            if (chances := missing.get(match[mover])) is not None:
                forfeits[number, mover] += flow.layer[number, flow.step.slots] @ np.where(chances > TIE, chances, 0)
