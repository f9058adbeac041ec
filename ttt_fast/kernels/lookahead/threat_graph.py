"""What the threat-space search knows: a *node* for each position met, and an *edge* for each move in question.

A node's two numbers guess the work that it would take to show that its mover succeeds, and that it fails. The attacker
succeeds by winning, and the defender by holding out. A node is settled once either number is 0.

Nodes and edges lie in `numbers` in the order of their making, and are known by their offsets there. Offset 0 holds a
node that stands for every child not yet made.
"""

from typing import NamedTuple

import numpy as np

from ttt_fast.game import NO_MOVE, Game
from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.pointers import Pointer, copy_items, integers, load_word, store_word, struct, zeros
from ttt_fast.kernels.board.cell_sets import set_words

NEVER = 1 << 30  # the work that it takes to show what is false
_NODE = 13  # numbers for each node. From ZONE to NEXT they describe the attacker's win. The last four are a hash.
TO_SUCCEED, TO_FAIL, EDGES, COUNT, KIND, ZONE, PLIES, MOVE, NEXT, _HASH = range(10)
# Kinds of node. QUIET: the defender would lose by passing, but not to threats alone. FORCED: the attacker must block.
PLAIN, QUIET, FORCED = range(3)
_EDGE = 3  # numbers for each edge:
CELL, COST, CHILD = range(_EDGE)
LOWER_ORDER, PASS = -1, -2  # in place of a cell. A pass's cost is the order of the search that follows it.
_NUMBERS_A_NODE = 32  # on average, with its edges
_NODES, _NUMBERS, _ZONES = range(3)  # in `used`
_CELL_BITS, _LAST_HINT = 10, (1 << 18) - 1
# For `sum_lines`, by the marks that a line lacks. These and the costs in threat_space.py were tuned on gomoku games.
_OWN_WEIGHTS, _THEIR_WEIGHTS = {2: 48, 3: 13, 4: 3}, {2: 7, 3: 1}


@struct
class ThreatGraph(NamedTuple):
    room: int  # for so many nodes: a power of two
    used: Pointer
    by_hash: Pointer  # a hash table of the nodes, which is at most half full
    numbers: Pointer
    zone_words: int
    zones: Pointer
    hints: Pointer  # the move that won in a position of some likeness: most of that number, and then the cell
    weights: Pointer


def new_threat_graph(game: Game, bits: int) -> ThreatGraph:
    room, zone_words = 1 << bits, 2 * set_words(game.cells)
    numbers = zeros(_NUMBERS_A_NODE * room + _NODE + 2 * _EDGE * (game.cells + 1), np.int32)
    numbers.array[[TO_SUCCEED, TO_FAIL]] = 1
    return ThreatGraph(
        room=room,
        used=integers([1, _NODE, zone_words]),
        by_hash=zeros(2 * room, np.int32),
        numbers=numbers,
        zone_words=zone_words,
        zones=zeros(zone_words * (room + 1)),
        hints=zeros(_LAST_HINT + 1),
        weights=integers(
            [[side.get(game.k - marks, 0) for marks in range(game.k)] for side in (_OWN_WEIGHTS, _THEIR_WEIGHTS)]
        ),
    )


@inline
def has_room(graph: ThreatGraph) -> bool:
    """For one more node, and two lists of edges."""
    return bool(graph.used[_NODES] < graph.room and graph.used[_NUMBERS] < _NUMBERS_A_NODE * graph.room)


@inline
def node_of(graph: ThreatGraph, first: int, second: int) -> tuple[int, bool]:
    """The node with those two words of hash, and whether it is new."""
    slot = first & (2 * graph.room - 1)
    while graph.by_hash[slot]:
        known = graph.numbers + graph.by_hash[slot] + _HASH
        if load_word(known) == first and load_word(known + 2) == second:
            return graph.by_hash[slot], False
        slot = (slot + 1) & (2 * graph.room - 1)
    at = graph.by_hash[slot] = graph.used[_NUMBERS]
    graph.used[_NODES] += 1
    graph.used[_NUMBERS] += _NODE
    node = graph.numbers + at
    node[TO_SUCCEED] = node[TO_FAIL] = 1
    store_word(node + _HASH, first)
    store_word(node + _HASH + 2, second)
    return at, True


@inline
def is_open(node: Pointer) -> bool:
    return bool(node[TO_SUCCEED] and node[TO_FAIL])


@inline
def settle(node: Pointer, succeeds: bool) -> None:
    node[TO_SUCCEED], node[TO_FAIL] = (0, NEVER) if succeeds else (NEVER, 0)


@inline
def edge_of(graph: ThreatGraph, node: Pointer, number: int) -> Pointer:
    return graph.numbers + node[EDGES] + number * _EDGE


@inline
def add_edge(graph: ThreatGraph, node: Pointer, cell: int, cost: int) -> None:
    """A node's edges must be added with nothing else made in between."""
    if not node[COUNT]:
        node[EDGES] = graph.used[_NUMBERS]
    edge = edge_of(graph, node, node[COUNT])
    edge[CELL], edge[COST] = cell, cost
    node[COUNT] += 1
    graph.used[_NUMBERS] += _EDGE


@inline
def drop_edge(graph: ThreatGraph, node: Pointer, edge: Pointer) -> None:
    """The last edge takes its place."""
    node[COUNT] -= 1
    copy_items(edge_of(graph, node, node[COUNT]), edge, _EDGE)


@inline
def zone_of(graph: ThreatGraph, node: Pointer) -> Pointer:
    """It begins empty."""
    if not node[ZONE]:
        node[ZONE] = graph.used[_ZONES]
        graph.used[_ZONES] += graph.zone_words
    return graph.zones + node[ZONE]


@inline
def hint_for(graph: ThreatGraph, likeness: int) -> int:
    """Or NO_MOVE. A wrong hint costs only time."""
    entry = graph.hints[likeness & _LAST_HINT]
    return entry & ((1 << _CELL_BITS) - 1) if entry >> _CELL_BITS == likeness >> _CELL_BITS else NO_MOVE


@inline
def leave_hint(graph: ThreatGraph, likeness: int, cell: int) -> None:
    if hint_for(graph, likeness) == NO_MOVE:
        graph.hints[likeness & _LAST_HINT] = (likeness >> _CELL_BITS << _CELL_BITS) | cell
