"""Scores rule lists for `search` by branch and bound, on the whole game graph of a small board.

A *prefix* is the first few items of a list. In some positions it *decides* the move, because an item offers cells. In
the others it *passes*, and leaves the move to later items. Its *bound* is the score that it would get if every pass
were followed by the best move, so no list that begins with it can score more.

An item that is added decides more moves. Its *regret* is how much those moves lower the bound. Most items have too
much regret within the first few plies, and are dropped without a look at the rest of the graph.
"""

from typing import NamedTuple

from ttt_fast.kernels.base.jit import inline, kernel, routine
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.base.pointers import Pointer, copy_items, struct
from ttt_fast.kernels.base.words import count_bits, mix
from ttt_fast.kernels.layers.steps import ENDS


@struct
class Nodes(NamedTuple):
    """A flattened game graph, with what each term offers in it."""

    size: int
    plies: int
    first_node: Pointer  # [ply]
    first_edge: Pointer  # [node]
    child: Pointer  # [edge]
    cell: Pointer  # [edge]
    opponent: Pointer  # [edge]: the chance that the opponent plays it
    judged: Pointer  # [side]: how much its games count in a list's score: 0, 1/2 or 1
    first_row: Pointer  # [term]: its first row in `offers`. A term that tosses coins has several, all equally likely.
    offers: Pointer  # [row, node]: cells
    reach: Pointer  # scratch, [node]: the chance of getting there. Each use leaves it zero.


@struct
class Prefix(NamedTuple):
    decided: Pointer  # [edge]: the chance that the prefix plays it
    passing: Pointer  # [node]: the chance that the prefix offers nothing there
    bounds: Pointer  # [side, node]; at the three ends, these are the payoffs


@inline
def _decide(graph: Nodes, term: int, node: int, chance: float, decided: Pointer) -> float:
    """Shares `chance` among the term's offers at a node. Returns what is left."""
    first, end = graph.first_row[term], graph.first_row[term + 1]
    passes = 0
    for row in range(first, end):
        offered = graph.offers[row * graph.size + node]
        passes += not offered
        if offered:
            share = chance / ((end - first) * count_bits(offered))
            for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
                decided[edge] += share * ((offered >> graph.cell[edge]) & 1)
    return chance * passes / (end - first)


@routine
def _back_up(graph: Nodes, prefix: Prefix, side: int, last_ply: int) -> None:
    """Computes the prefix's bound at each node, from `last_ply` back to the start, when it plays `side`."""
    bounds = prefix.bounds + side * (graph.size + ENDS)
    for ply in range(last_ply, -1, -1):
        own = (ply & 1) == side
        chances = prefix.decided if own else graph.opponent
        for node in range(graph.first_node[ply], graph.first_node[ply + 1]):
            mean, most = 0.0, -1.0
            for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
                bound = bounds[graph.child[edge]]
                mean += chances[edge] * bound
                most = bound if bound > most else most
            bounds[node] = mean + prefix.passing[node] * most if own else mean


@routine
def _fingerprint(graph: Nodes, prefix: Prefix) -> int:
    """A hash that is equal for prefixes that play the same moves in every position that they can reach."""
    hashed = 0
    for side in range(2):
        graph.reach[0] = graph.judged[side]
        for ply in range(graph.plies):
            own = (ply & 1) == side
            chances = prefix.decided if own else graph.opponent
            for node in range(graph.first_node[ply], graph.first_node[ply + 1]):
                if graph.reach[node]:
                    graph.reach[node] = 0.0
                    for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
                        graph.reach[graph.child[edge]] += chances[edge] + own * prefix.passing[node]
                        if own and chances[edge]:
                            hashed ^= mix((edge << 32) | int(chances[edge] * 1e9 + 0.25))
    return hashed


@routine
def _regret(graph: Nodes, prefix: Prefix, term: int, plies: int, is_last: bool, most: float, scratch: Pointer) -> float:
    """How much an item lowers the prefix's bound. The count stops early once it is above `most`.

    After the last item of a list, a pass means a random move, so the regret is exact. Otherwise it is a lower bound:
    play is followed beyond a pass only where every move but the best would lose more than `most`.
    """
    regret = 0.0
    for side in range(1, -1, -1):
        bounds = prefix.bounds + side * (graph.size + ENDS)
        graph.reach[0] = graph.judged[side]
        for ply in range(graph.plies):
            own, anywhere = (ply & 1) == side, False
            chances = prefix.decided if own else graph.opponent
            for node in range(graph.first_node[ply], graph.first_node[ply + 1]):
                reach = graph.reach[node]
                graph.reach[node] = 0.0
                if not reach or regret > most:
                    continue
                first, end, anywhere = graph.first_edge[node], graph.first_edge[node + 1], True
                for edge in range(first, end):
                    graph.reach[graph.child[edge]] += reach * chances[edge]
                if not own or not prefix.passing[node]:
                    continue
                left, best, second = reach * prefix.passing[node], -1.0, -1.0
                for edge in range(first, end):
                    bound = bounds[graph.child[edge]]
                    scratch[edge], best, second = 0.0, max(best, bound), max(second, min(best, bound))
                if (plies >> ply) & 1:
                    left = _decide(graph, term, node, left, scratch)
                is_forced = left * (best - second) > most
                for edge in range(first, end):
                    loss = best - bounds[graph.child[edge]]
                    moved = scratch[edge] + (left / (end - first) if is_last else left * (is_forced and not loss))
                    graph.reach[graph.child[edge]] += moved
                    regret += moved * loss
            if not anywhere:
                break
    return regret


@kernel
def extend(graph: Nodes, prefix: Prefix, term: int, plies: int, floor: float, longer: Prefix) -> tuple[float, int]:
    """Makes `longer` the prefix followed by one item: `term`, at the plies whose bits are set in `plies`.

    Returns its bound and its fingerprint. If the bound is below `floor`, the fingerprint is not computed.
    """
    copy_items(prefix.decided, longer.decided, graph.first_edge[graph.size])
    copy_items(prefix.passing, longer.passing, graph.size)
    copy_items(prefix.bounds, longer.bounds, 2 * (graph.size + ENDS))
    bound = 0.0
    for side in range(1, -1, -1):
        last_ply = -1
        for ply in range(side, graph.plies, 2):
            if (plies >> ply) & 1:
                last_ply = ply
                for node in range(graph.first_node[ply], graph.first_node[ply + 1]):
                    if longer.passing[node]:
                        longer.passing[node] = _decide(graph, term, node, longer.passing[node], longer.decided)
        _back_up(graph, longer, side, last_ply)
        bound = graph.judged[0] * longer.bounds[0] + graph.judged[1] * longer.bounds[graph.size + ENDS]
        if bound < floor:
            return bound, 0
    return bound, _fingerprint(graph, longer)


@kernel
def find_bounds(graph: Nodes, prefix: Prefix) -> None:
    for side in range(2):
        _back_up(graph, prefix, side, graph.plies - 1)


@kernel
def find_regrets(
    graph: Nodes, prefix: Prefix, items: Words, is_last: bool, most: float, scratch: Pointer, regrets: Pointer
) -> None:
    """Finds the regret of each item. A row of `items` is a term and its plies."""
    for item in range(len(items)):
        regrets[item] = _regret(graph, prefix, items[item, 0], items[item, 1], is_last, most, scratch)
