"""Exact odds, from the passes over the graph."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import chain, compress

import numpy as np

from ttt_fast.errors import RemembersError
from ttt_fast.game import DRAW, OUTCOMES, TIE, Position, X, win_for
from ttt_fast.graph.census import census, has_census
from ttt_fast.graph.dense import DenseGraph, by_edge, fits_densely, flattened, is_best_dense
from ttt_fast.graph.history import History
from ttt_fast.graph.passes import Graph, Step
from ttt_fast.graph.positions import ANY_MOVE, LEAST_CHANCE, Array, Match, Numbers, Policy, Positions
from ttt_fast.graph.tree import on_graph
from ttt_fast.kernels.layers.steps import ENDS, LANES, play_lanes
from ttt_fast.runtime import progress
from ttt_fast.runtime.threads import on_threads

MAX_PLACES_FOR_ALL_PAIRS = 9
_BYTES_A_PASS = 1 << 29
_MATCHES_A_PASS = 4096  # with forfeits


def odds_by_length(graph: Graph, matches: Sequence[Match], numbers: Numbers) -> Array:
    """[match, moves played, outcome]"""
    ended: Array = np.zeros((len(matches), graph.places + 1, 3), numbers)
    for flow in graph.forward(matches, numbers):
        ended[:, flow.step.depth] += flow.ended
    draws = ended[:, :, DRAW].sum(1)  # any that were cut short would have filled the board
    ended[:, :, DRAW], ended[:, -1, DRAW] = 0, draws
    return ended


def odds_of_match(start: Position, match: Match) -> Array:
    """[moves played, outcome]"""
    if _is_for_census(start, match):
        return _random_odds(start)
    return on_graph(start, match, lambda graph: odds_by_length(graph, [match], graph.chances)[0])


def _is_for_census(start: Position, match: Match) -> bool:
    is_random = all(policy.is_uniform for policy in match)
    return is_random and not fits_densely(start) and has_census(start)


def _random_odds(start: Position) -> Array:
    """[moves played, outcome], as Fractions. In random play, all games of one length are equally likely."""
    places = len(start.open_cells)
    odds = np.zeros((places + 1, 3), np.object_)
    if start.result:
        odds[0, OUTCOMES.index(start.result)] = Fraction(1)
    for layer in () if start.result else census(start):
        odds[layer.depth] = [Fraction(games, math.perm(places, layer.depth)) for games in layer.games]
    return odds


def odds_of_matches(start: Position, matches: Sequence[Match]) -> Array:
    """[match, outcome]. As many matches share a pass as fit, and a pass asks each policy once."""
    if not is_best_dense(start):
        return _odds_of_each(start, matches)
    return together_or_apart(matches, 3, partial(_odds_in_one_graph, start), partial(_odds_of_each, start))


Pass = Callable[[Sequence[Match]], Array]  # gives a row for each match


def together_or_apart(matches: Sequence[Match], columns: int, together: Pass, apart: Pass) -> Array:
    """Matches share a graph of positions, except those of a bot that turns out to remember."""
    rows, are_apart = np.zeros((len(matches), columns)), np.zeros(len(matches), np.bool_)
    while not are_apart.all():
        try:
            rows[~are_apart] = together(list(compress(matches, ~are_apart)))
            break
        except RemembersError:
            known, are_apart = are_apart, np.array([x.remembers or o.remembers for x, o in matches])
            if (known == are_apart).all():
                raise
    if are_apart.any():
        rows[are_apart] = apart(list(compress(matches, are_apart)))
    return rows


def _odds_in_one_graph(start: Position, matches: Sequence[Match]) -> Array:
    odds, whole = np.zeros((len(matches), 3)), DenseGraph(start, [policy for match in matches for policy in match])
    # Where one pass cannot take them all, the symmetric matches get the smaller, folded graph.
    is_split = 8 * whole.widest_pair * len(matches) > _BYTES_A_PASS
    folds = np.array([is_split and x.symmetric and o.symmetric for x, o in matches], np.bool_)
    with progress.task("Matches", len(matches)) as advance:
        for is_folded in np.unique(folds):
            graph, numbers = DenseGraph(start) if is_folded else whole, np.flatnonzero(folds == is_folded)
            at_once = max(_BYTES_A_PASS // (8 * graph.widest_pair), 1)
            for first in range(0, len(numbers), at_once):
                some = numbers[first : first + at_once]
                odds[some] = odds_by_length(graph, [matches[number] for number in some], np.float64).sum(1)
                advance(len(some))
    return odds


def _odds_of_each(start: Position, matches: Sequence[Match]) -> Array:
    odds: dict[Match, Array] = {}
    with progress.task("Matches", len(set(matches))) as advance:
        for match in dict.fromkeys(matches):
            odds[match] = odds_of_match(start, match).sum(0)
            advance(1)
    return np.array([odds[match] for match in matches], np.float64).reshape(-1, 3)


def expectation(chances: Array, values: Array) -> Array:
    """The mean of values[move, position, ...] over the moves."""
    return np.einsum("mp,mp...->p...", chances, values)


def odds_backward(graph: Graph, match: Match, reached: Sequence[Array]) -> Iterator[tuple[Step, Array, Array]]:
    """The backward pass whose values are the odds of each outcome."""
    numbers = graph.chances

    def choose(step: Step, values: Array) -> Array:
        return expectation(match[step.positions.mover].weights(step.positions, numbers), values)

    return graph.backward(lambda depth: np.eye(3, dtype=numbers), choose, reached)


def odds_by_move(start: Position, match: Match) -> Array:
    """[move, outcome]: the odds after each first move that the match can begin with."""
    if _is_for_census(start, match):
        after = cache(lambda cell: _random_odds(start.play(cell)).sum(0))
        return np.array([after(start.mirror_images(cell)[0]) for cell in start.open_cells])
    return on_graph(start, match, lambda graph: at_start(odds_backward(graph, match, graph.reached_by(match))))


def odds_by_opening(start: Position, match: Match) -> Array:
    """[move, outcome]: the chance of that first move and that outcome."""
    by_move = odds_by_move(start, match)
    if _is_for_census(start, match):
        return by_move / len(by_move)
    at_the_start = Positions.at(start).in_games(History.at(start, np.zeros(1, np.int64)))
    return match[start.mover].weights(at_the_start, by_move.dtype.type) * by_move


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

    reached = graph.reached_by(match)
    return graph.backward(lambda depth: np.eye(3, dtype=numbers), choose, reached)


def at_start(backward: Iterator[tuple[Step, Array, Array]]) -> Array:
    """Runs a backward pass, and gives the values of the start's moves."""
    ((_, values, _),) = deque(backward, maxlen=1)
    return values[:, 0]


def odds_of_all_pairs(graph: DenseGraph, policies: Sequence[Policy]) -> Array:
    """[X's policy, O's policy, outcome]. Each policy is asked about every position, whether or not it can meet it."""
    flat = flattened(graph)
    movers = np.concatenate([np.full(len(step.slots), step.positions.mover) for step in flat.steps])
    chances = np.zeros((math.ceil(len(policies) / LANES) * LANES, len(flat.targets)))  # [policy, edge]
    with progress.task("Reading the strategies", len(policies)) as advance:
        for row, policy in zip(chances, policies, strict=False):
            row[:] = by_edge(policy.weights(step.positions, np.float64) for step in flat.steps if len(step.slots))
            advance(1)

    def against(first: int) -> Array:
        o_chances, reach = chances[first : first + LANES].T.copy(), np.empty((len(movers) + ENDS, LANES))
        odds = np.empty((len(policies), LANES, ENDS))
        for row, x_chances in zip(odds, chances, strict=False):
            play_lanes(movers, flat.first_edge, flat.targets, x_chances, o_chances, LEAST_CHANCE, reach)
            row[:] = reach[-ENDS:].T
        advance(LANES)
        return odds

    with progress.task("Matches", len(chances)) as advance:
        blocks = list(on_threads(graph.threads, against, range(0, len(chances), LANES)))
    return np.concatenate(blocks, 1)[:, : len(policies)]


def odds_with_forfeits(start: Position, matches: Sequence[Match]) -> tuple[Array, Array]:
    """[match, outcome], and the chances [match, side] of a forfeit, which loses the game there and then.

    Every game is followed to its real end, since a player can still forfeit where nobody can make a line.
    """

    def together(matches: Sequence[Match]) -> Array:
        passes = (matches[first : first + _MATCHES_A_PASS] for first in range(0, len(matches), _MATCHES_A_PASS))
        return np.vstack([_odds_and_forfeits(some, DenseGraph(start, [*chain(*some)])) for some in passes])

    def apart(matches: Sequence[Match]) -> Array:
        return np.vstack(
            [on_graph(start, match, partial(_odds_and_forfeits, [match]), whole=True) for match in matches]
        )

    is_small = len(start.open_cells) <= MAX_PLACES_FOR_ALL_PAIRS
    odds, forfeits = np.hsplit(together_or_apart(matches, 5, together, apart) if is_small else apart(matches), [3])
    for side in range(2):
        odds[:, win_for(1 - side)] += forfeits[:, side]
    return odds, forfeits


def _odds_and_forfeits(matches: Sequence[Match], graph: Graph) -> Array:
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
