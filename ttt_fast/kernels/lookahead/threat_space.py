"""Finds long wins, by depth-first proof-number search (Nagai's df-pn) among threats. A yes is always a proof.

The *order* says how quiet the attacker's moves may be (Thomsen's lambda search). At order 1 each makes a threat. At
order 2 each would win at order 1 if the defender passed, and so on. Leaving out a move of the attacker's can only miss
a win, so any guess may do that. A move of the defender's is left out only if it fails to block a threat, or if it lies
outside the zone (zones.py) of a proof. Like proof.py, this rests on the fact that a mark never harms its owner.

The search goes where the least work seems to be left. It first tries the move that has won in a position of the same
*likeness* (Kawano's simulation). That is a hash which leaves out the moves that are likely to be beside the point: the
defender's own threats, their blocks, and its answers to quiet moves.
"""

from ttt_fast.game import NO_MOVE
from ttt_fast.kernels.base.jit import inline, kernel, routine
from ttt_fast.kernels.base.pointers import Pointer, copy_items
from ttt_fast.kernels.base.words import WORD_BITS, lowest_bit, mix
from ttt_fast.kernels.board.board import Board, find_threats_and_forks, mover_at, winning_cell
from ttt_fast.kernels.board.cell_sets import count_cells, first_cell, has_cell, intersect, keep_highest
from ttt_fast.kernels.lookahead.line_sums import add_cells_in_reach, sum_lines
from ttt_fast.kernels.lookahead.proof import ProofSearch, pop, push
from ttt_fast.kernels.lookahead.threat_graph import (
    CELL,
    CHILD,
    COST,
    COUNT,
    FORCED,
    KIND,
    LOWER_ORDER,
    MOVE,
    NEVER,
    NEXT,
    PASS,
    PLAIN,
    PLIES,
    QUIET,
    TO_FAIL,
    TO_SUCCEED,
    ZONE,
    ThreatGraph,
    add_edge,
    drop_edge,
    edge_of,
    has_room,
    hint_for,
    is_open,
    leave_hint,
    node_of,
    settle,
    zone_of,
)
from ttt_fast.kernels.lookahead.zones import add_counter_threats, add_needed_cell, add_spent_zone, add_zone, is_tight

FRAME = 8  # numbers for each position on the stack. The search stays below it while its numbers are under the limits.
_NODE, _PLY, _ORDER, _ATTACKING, _SUCCEED_LIMIT, _FAIL_LIMIT, _CAME_BY, _LIKENESS = range(FRAME)
NO_ROOM = -1
# An edge costs one of these over the square of its cell's score.
_THREAT_COST, _QUIET_COST, _DEFENCE_COST = 32_000, 2_000_000, 64_000
_CHANGE_OF_PLACE = 12  # the added cost of a move that shares no line with the attacker's last
_QUIET_DEFENCES = 600  # the work that is guessed to follow a pass, for each order above 1


@inline
def _parent(frame: Pointer) -> Pointer:
    return frame + -FRAME


@inline
def _share_a_line(board: Board, cell: int, other: int) -> bool:
    down, right = abs(cell // board.columns - other // board.columns), abs(cell % board.columns - other % board.columns)
    return max(down, right) < board.k and (down == right or not down or not right)


@routine
def _add_moves(search: ProofSearch, graph: ThreatGraph, node: Pointer, frame: Pointer, scale: int) -> None:
    """An edge for each cell in `search.untried`, but for the attacker's quiet moves that score far below the best."""
    board, cells, scores, attacking = search.board, search.untried, search.move_scores, frame[_ATTACKING]
    sum_lines(board, mover_at(board, frame[_PLY] + 1 - attacking), graph.weights, 4, 3, scores)
    lowest, hint, last = 0, NO_MOVE, NO_MOVE
    if attacking:
        hint, last = hint_for(graph, frame[_LIKENESS]), _parent(frame)[_CAME_BY]
        if frame[_ORDER] > 2:
            lowest = keep_highest(scores, cells, board.words, search.scratch) // 4
    for word in range(board.words):
        left = cells[word]
        while left:
            cell = word * WORD_BITS + lowest_bit(left)
            left &= left - 1
            if cell == hint:
                add_edge(graph, node, cell, 0)
            elif scores[cell] >= lowest:
                is_apart = last >= 0 and not _share_a_line(board, cell, last)
                add_edge(
                    graph, node, cell, 1 + scale // (scores[cell] * scores[cell] + 16) + is_apart * _CHANGE_OF_PLACE
                )


@inline
def _expand(search: ProofSearch, graph: ThreatGraph, node: Pointer, frame: Pointer) -> None:
    """Settles a new node, or gives it edges. One that gets none has failed."""
    board, order, attacking, mover = search.board, frame[_ORDER], frame[_ATTACKING], mover_at(search.board, frame[_PLY])
    wins, forced, forks = winning_cell(board, mover)[0], winning_cell(board, 1 - mover)[0], search.scratch
    if frame[_PLY] >= board.cells:
        settle(node, not attacking)
    elif wins != NO_MOVE:
        settle(node, True)
        if attacking:
            node[MOVE], node[PLIES] = wins, 1
            add_needed_cell(board, zone_of(graph, node), wins)
    elif forced != NO_MOVE:
        add_edge(graph, node, forced, 0)
        node[KIND] = FORCED if attacking else PLAIN
    elif not attacking and order == 1:
        settle(node, True)
    else:
        find_threats_and_forks(board, mover, search.partners, search.untried, forks)
        has_fork = count_cells(forks, board.words)
        if not attacking and has_fork:
            settle(node, True)
        elif not attacking:
            add_edge(graph, node, PASS, 1)
        elif has_fork:
            add_edge(graph, node, first_cell(forks), 0)
        elif order > 2:
            add_edge(graph, node, LOWER_ORDER, 0)
            copy_items(board.open, search.untried, board.words)
            _add_moves(search, graph, node, frame, _QUIET_COST)
        elif order == 2:
            add_cells_in_reach(board, mover, 3, search.untried)
            _add_moves(search, graph, node, frame, _THREAT_COST)
        elif count_cells(search.untried, board.words):
            _add_moves(search, graph, node, frame, 0)


@routine
def _node_for(search: ProofSearch, graph: ThreatGraph, frame: Pointer) -> int:
    question = 4 * frame[_ORDER] + 2 * frame[_ATTACKING] + mover_at(search.board, frame[_PLY])
    at, is_new = node_of(graph, search.position_hash[0] ^ mix(question), search.position_hash[1])
    if is_new:
        _expand(search, graph, graph.numbers + at, frame)
    return at


@inline
def _take_into_proof(board: Board, graph: ThreatGraph, node: Pointer, edge: Pointer) -> None:
    """The attacker wins after the edge. The node's main line follows its longest such edge."""
    child = graph.numbers + edge[CHILD]
    add_zone(board, zone_of(graph, node), zone_of(graph, child))
    if edge[CELL] >= 0:
        add_needed_cell(board, zone_of(graph, node), edge[CELL])
    if child[PLIES] >= node[PLIES]:
        node[MOVE], node[NEXT], node[PLIES] = edge[CELL], edge[CHILD], child[PLIES] + (edge[CELL] >= 0)


@routine
def _drop_defence(search: ProofSearch, graph: ThreatGraph, node: Pointer, frame: Pointer, edge: Pointer) -> None:
    """The attacker wins after this edge. So it does after any move outside that proof's zone, even with both made."""
    board, later = search.board, zone_of(graph, graph.numbers + edge[CHILD])
    if not node[ZONE]:  # this is its first edge to be dropped
        add_counter_threats(board, zone_of(graph, node), mover_at(board, frame[_PLY]))
    if edge[CELL] == PASS:
        node[KIND], node[COUNT] = QUIET if edge[COST] > 1 else PLAIN, 0
        add_spent_zone(board, zone_of(graph, node), later)
        intersect(later, board.open, board.words, search.untried)
        _add_moves(search, graph, node, frame, _DEFENCE_COST)
        return
    _take_into_proof(board, graph, node, edge)
    drop_edge(graph, node, edge)
    if node[KIND] == QUIET or is_tight(board, later):  # or else the node's own zone would grow to the whole board
        for number in range(node[COUNT] - 1, -1, -1):
            if not has_cell(later, edge_of(graph, node, number)[CELL]):
                add_spent_zone(board, zone_of(graph, node), later)
                drop_edge(graph, node, edge_of(graph, node, number))


@inline
def _take_answers(search: ProofSearch, graph: ThreatGraph, node: Pointer, frame: Pointer) -> None:
    """Drops the edges that are known to fail, and settles the node if it can."""
    number = 0
    while number < node[COUNT]:
        edge = edge_of(graph, node, number)
        child = graph.numbers + edge[CHILD]
        succeeds = (child[TO_FAIL] == 0) != (edge[CELL] == LOWER_ORDER)
        if is_open(child):
            number += 1
        elif not succeeds and frame[_ATTACKING]:
            drop_edge(graph, node, edge)
        elif not succeeds:
            _drop_defence(search, graph, node, frame, edge)
            number = 0
        elif edge[CELL] == PASS and edge[COST] + 1 < frame[_ORDER]:
            edge[COST], edge[CHILD] = edge[COST] + 1, 0
        else:
            if frame[_ATTACKING]:
                _take_into_proof(search.board, graph, node, edge)
                if edge[CELL] >= 0 and node[KIND] != FORCED:
                    leave_hint(graph, frame[_LIKENESS], edge[CELL])
            settle(node, True)
            return
    if not node[COUNT]:
        settle(node, False)


@inline
def _choose(graph: ThreatGraph, node: Pointer, frame: Pointer) -> Pointer:
    """Updates the node's numbers. Returns the edge with the least work to succeed, and readies the next frame for it.

    One edge must succeed, or all must fail. A child's mover is the other side, except after LOWER_ORDER.
    """
    least, second, to_fail, best, its_part = NEVER, NEVER, 0, graph.numbers, 0
    for number in range(node[COUNT]):
        edge = edge_of(graph, node, number)
        child = graph.numbers + edge[CHILD]
        work, part = child[TO_FAIL] + edge[COST], child[TO_SUCCEED]
        if edge[CELL] == LOWER_ORDER:
            work, part = child[TO_SUCCEED], child[TO_FAIL]
        to_fail += part + (edge[CELL] == PASS) * (edge[COST] - 1) * _QUIET_DEFENCES
        if work < least:
            least, second, best, its_part = work, least, edge, part
        else:
            second = min(second, work)
    node[TO_SUCCEED], node[TO_FAIL] = min(least, NEVER // 2), min(to_fail, NEVER // 2)
    # It stays until the work is half as much again as the next best's, so that it does not keep changing its mind.
    work_limit = min(frame[_SUCCEED_LIMIT], second + second // 2 + 1) - best[COST]
    part_limit = frame[_FAIL_LIMIT] - node[TO_FAIL] + its_part
    after = frame + FRAME
    after[_CAME_BY] = best[CELL]
    if best[CELL] == LOWER_ORDER:
        after[_PLY], after[_ATTACKING], after[_ORDER] = frame[_PLY], True, frame[_ORDER] - 1
        after[_SUCCEED_LIMIT], after[_FAIL_LIMIT] = work_limit, part_limit
    else:
        after[_PLY], after[_ATTACKING] = frame[_PLY] + 1, not frame[_ATTACKING]
        after[_ORDER] = best[COST] if best[CELL] == PASS else frame[_ORDER]
        after[_SUCCEED_LIMIT], after[_FAIL_LIMIT] = part_limit, work_limit
    return best


@inline
def _descend(search: ProofSearch, graph: ThreatGraph, node: Pointer, frame: Pointer, edge: Pointer) -> None:
    after, before = frame + FRAME, search.position_hash[0]
    if edge[CELL] >= 0:
        push(search, edge[CELL], frame[_PLY])
    if node[KIND] == PLAIN:
        after[_LIKENESS] = frame[_LIKENESS] ^ before ^ search.position_hash[0]
    elif node[KIND] == QUIET:
        after[_LIKENESS] = frame[_LIKENESS]
    else:  # as it was before the defender's threat
        after[_LIKENESS] = _parent(frame)[_LIKENESS]
    if not edge[CHILD]:
        edge[CHILD] = _node_for(search, graph, after)
    after[_NODE] = edge[CHILD]


@kernel
def prove(
    search: ProofSearch,
    graph: ThreatGraph,
    frames: Pointer,
    ply: int,
    attacker: int,
    order: int,
    likeness: int,
    steps: int,
) -> int:
    """Works on the position on the board for about that many steps. Returns its node, or NO_ROOM.

    All that it learns stays in the graph, so the next call goes on from there. `frames` needs a FRAME for each open
    cell and each order, and three more.
    """
    if not has_room(graph):
        return NO_ROOM
    frames[_CAME_BY], frames[_LIKENESS] = NO_MOVE, likeness
    frame, depth = frames + FRAME, 1
    frame[_PLY], frame[_ORDER], frame[_ATTACKING] = ply, order, mover_at(search.board, ply) == attacker
    frame[_SUCCEED_LIMIT], frame[_FAIL_LIMIT], frame[_CAME_BY], frame[_LIKENESS] = NEVER, NEVER, NO_MOVE, likeness
    root = frame[_NODE] = _node_for(search, graph, frame)
    while depth:
        if not has_room(graph):
            return NO_ROOM
        frame = frames + depth * FRAME
        node = graph.numbers + frame[_NODE]
        steps -= 1
        if is_open(node):
            _take_answers(search, graph, node, frame)
        if is_open(node):
            edge = _choose(graph, node, frame)
            if steps > 0 and node[TO_SUCCEED] < frame[_SUCCEED_LIMIT] and node[TO_FAIL] < frame[_FAIL_LIMIT]:
                _descend(search, graph, node, frame, edge)
                depth += 1
                continue
        if frame[_CAME_BY] >= 0:
            pop(search, frame[_PLY] - 1)
        depth -= 1
    return root
