"""Exact odds, from the passes over the graph."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from ttt_fast.game.position import TIE, X
from ttt_fast.graph.passes import Graph, Step
from ttt_fast.graph.policy import ANY_MOVE, Match, Policy
from ttt_fast.graph.positions import Array, Numbers, Positions


def odds_by_length(graph: Graph, matches: Sequence[Match], numbers: Numbers) -> Array:
    """[match, moves played, outcome]"""
    ended: Array = np.zeros((len(matches), graph.places + 1, 3), numbers)
    for flow in graph.forward(matches, numbers):
        ended[:, flow.step.depth] += flow.ended
    return ended


def expectation(chances: Array, values: Array) -> Array:
    """The mean of values[move, position, ...] over the moves."""
    return np.einsum("mp,mp...->p...", chances, values)


def odds_backward(graph: Graph, match: Match, reached: Sequence[Array]) -> Iterator[tuple[Step, Array, Array]]:
    """The backward pass whose values are the odds of each outcome."""
    numbers = graph.chances

    def choose(step: Step, values: Array) -> Array:
        return expectation(match[step.positions.mover].weights(step.positions, numbers), values)

    return graph.backward(lambda depth: np.eye(3, dtype=numbers), choose, reached)


class AfterAnyOpening(Policy):
    """Makes any first move, and then follows a policy."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        return (self._policy if positions.depth else ANY_MOVE).weights(positions, numbers)


def odds_by_opening(graph: Graph, match: Match) -> Array:
    """[move, outcome]: the chance of that first move and that outcome."""
    start = Positions.of(graph.start, graph.start)
    odds = at_start(odds_backward(graph, match, graph.reached(graph.forward([match], np.int64))))
    return match[start.mover].weights(start, graph.chances) * odds


def odds_by_move(graph: Graph, match: Match) -> Array:
    """[move, outcome]: the odds after each first move, whether or not the policy would play it."""
    opened = AfterAnyOpening(match[0]), AfterAnyOpening(match[1])
    return at_start(odds_backward(graph, opened, graph.reached(graph.forward([opened], np.int64))))


def against_anyone(policy: Policy, side: int) -> Match:
    """The match in which `policy` plays `side`, and its opponent tries every move."""
    return (policy, ANY_MOVE) if side == X else (ANY_MOVE, policy)


def best_replies(
    graph: Graph, me: int, opponent: Policy, goals: Sequence[Sequence[int]]
) -> Iterator[tuple[Step, Array, Array]]:
    """The backward pass of the odds when the side `me` always makes its best reply to `opponent`.

    A goal is a payoff for each outcome. The best reply has the highest payoff by goals[0], and goals[1] breaks ties.
    """
    numbers, match = graph.chances, against_anyone(opponent, 1 - me)

    def choose(step: Step, values: Array) -> Array:
        if step.positions.mover != me:
            return expectation(opponent.weights(step.positions, numbers), values)
        first, second = (values @ np.array(goal) for goal in goals)
        tied = first >= first.max(0) - (0 if numbers is np.object_ else TIE)
        return values[np.where(tied, second, -2).argmax(0), np.arange(values.shape[1])]

    reached = graph.reached(graph.forward([match], np.int64))
    return graph.backward(lambda depth: np.eye(3, dtype=numbers), choose, reached)


def at_start(backward: Iterator[tuple[Step, Array, Array]]) -> Array:
    """Runs a backward pass, and gives the values of the start's moves."""
    ((_, values, _),) = deque(backward, maxlen=1)
    return values[:, 0]
