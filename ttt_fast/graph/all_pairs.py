"""The exact odds of every policy against every other, on a graph so small that all their chances fit in memory."""

from collections.abc import Sequence

import numpy as np

from ttt_fast import progress
from ttt_fast.graph.passes import Graph, Step
from ttt_fast.graph.policy import ANY_MOVE, LEAST_CHANCE, Policy
from ttt_fast.graph.positions import Array
from ttt_fast.kernels.layers.pairs import ENDS, LANES, play_lanes
from ttt_fast.runtime.threads import on_threads

MAX_PLACES_FOR_ALL_PAIRS = 9


def odds_of_all_pairs(graph: Graph, policies: Sequence[Policy]) -> Array:
    """[X's policy, O's policy, outcome]. Each policy is asked about every position, whether or not it can meet it."""
    steps = [flow.step for flow in graph.forward([(ANY_MOVE, ANY_MOVE)], np.int64)]
    movers, first_edge, targets = _as_one_graph(graph, steps)
    chances = np.zeros((-(-len(policies) // LANES) * LANES, len(targets)))  # [policy, edge]
    with progress.task("Reading the strategies", len(policies)) as advance:
        for row, policy in zip(chances, policies, strict=False):
            row[:] = np.concatenate(
                [policy.weights(step.positions, np.float64).T.ravel() for step in steps if len(step.slots)]
            )
            advance(1)

    def against(first: int) -> Array:
        o_chances, mass = chances[first : first + LANES].T.copy(), np.empty((len(movers), LANES))
        odds = np.empty((len(policies), LANES, ENDS))
        for row, x_chances in zip(odds, chances, strict=False):
            play_lanes(movers, first_edge, targets, x_chances, o_chances, LEAST_CHANCE, mass)
            row[:] = mass[:ENDS].T
        advance(LANES)
        return odds

    with progress.task("Matches", len(chances)) as advance:
        blocks = list(on_threads(graph.threads, against, range(0, len(chances), LANES)))
    return np.concatenate(blocks, 1)[:, : len(policies)]


def _as_one_graph(graph: Graph, steps: Sequence[Step]) -> tuple[Array, Array, Array]:
    """Numbers the positions of all layers as nodes. Gives each node's mover and first edge, and each edge's target."""
    node_of, movers, edges = [np.zeros(size, np.int64) for size in graph.sizes], [0] * ENDS, [0] * (ENDS + 1)
    for step in steps:
        node_of[step.depth][step.slots] = len(movers) + np.arange(len(step.slots))
        node_of[step.depth][step.end_slots] = step.outcomes
        movers += [step.positions.mover] * len(step.slots)
        edges += [step.positions.moves] * len(step.slots)
    targets = [node_of[step.depth + 1][step.children].T.ravel() for step in steps if len(step.slots)]
    return np.array(movers), np.cumsum(edges), np.concatenate(targets)
