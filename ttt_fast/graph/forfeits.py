"""Exact odds of matches in which a player may forfeit, and so loses the game there and then."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np

from ttt_fast.game import TIE, Position, win_for
from ttt_fast.graph.dense import DenseGraph
from ttt_fast.graph.odds import MAX_PLACES_FOR_ALL_PAIRS, together_or_apart
from ttt_fast.graph.passes import Graph
from ttt_fast.graph.positions import Array, Match
from ttt_fast.graph.tree import on_graph

_MATCHES_A_PASS = 4096


def odds_with_forfeits(start: Position, matches: Sequence[Match]) -> tuple[Array, Array]:
    """[match, outcome], and the chances [match, side] of a forfeit.

    Every game is followed to its real end, since a player can still forfeit where nobody can make a line.
    """

    def together(matches: Sequence[Match]) -> Array:
        passes = (matches[first : first + _MATCHES_A_PASS] for first in range(0, len(matches), _MATCHES_A_PASS))
        return np.vstack([_add_up(some, DenseGraph(start, [*chain(*some)])) for some in passes])

    def apart(matches: Sequence[Match]) -> Array:
        return np.vstack([on_graph(start, match, partial(_add_up, [match]), whole=True) for match in matches])

    is_small = len(start.open_cells) <= MAX_PLACES_FOR_ALL_PAIRS
    odds, forfeits = np.hsplit(together_or_apart(matches, 5, together, apart) if is_small else apart(matches), [3])
    for side in range(2):
        odds[:, win_for(1 - side)] += forfeits[:, side]
    return odds, forfeits


def _add_up(matches: Sequence[Match], graph: Graph) -> Array:
    """[match]: the chance of each outcome on the board, and then of each side's forfeit."""
    odds, forfeits = np.zeros((len(matches), 3)), np.zeros((len(matches), 2))
    for flow in graph.forward(matches, np.float64):
        odds += flow.ended
        mover = flow.step.positions.mover
        missing = {policy: 1 - weights.sum(0) for policy, weights in flow.weights.items() if policy.may_forfeit}
        for number, match in enumerate(matches):
            if (chances := missing.get(match[mover])) is not None:
                forfeits[number, mover] += flow.layer[number, flow.step.slots] @ np.where(chances > TIE, chances, 0)
    return np.hstack([odds, forfeits])
