"""The rule `mcts-N`: Monte Carlo tree search by plain UCT (Kocsis and Szepesvari, 2006).

Each playout goes down the tree by the UCB1 formula, adds one node for a move that has not been tried, and plays on at
random. A result is worth 1, 0 or -1 to the side that moved into a node.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ttt_fast.game import Position
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer, copy_items, struct, zero_items, zeros
from ttt_fast.kernels.board.board import Board, draw_cell, flip_open, go_back_to_start, mark, mover_at, new_board
from ttt_fast.kernels.board.cell_sets import add_cell, count_cells, flip_cell, has_cell
from ttt_fast.kernels.board.rng import Rng, Shuffle, new_shuffle, next_shuffled

EXPLORATION = 0.7
_NODE = 8  # numbers for each node. The root is node 0, which is also the end of a list of children.
_CELL, _VISITS, _TOTAL, _FIRST_CHILD, _NEXT_SIBLING, _UNTRIED = range(6)
_MEAN, _SPREAD = 6, 7  # these two are floats: the total over the visits, and 1 over the square root of the visits


@struct
class UctTree(NamedTuple):
    board: Board  # logs nothing, so `mark` tells of a whole line
    empty_state: Pointer
    shuffle: Shuffle
    bonuses: Pointer  # [visits of a parent]
    nodes: Pointer  # [node, _NODE]
    floats: Pointer  # the same memory
    path: Pointer
    untried: Pointer  # a set of cells


@lru_cache(4)
def _bonuses(playouts: int) -> Pointer:
    """Rounded, because the last bit of a logarithm differs between machines, and a seed's games must not."""
    return Pointer(np.round(EXPLORATION * np.sqrt(np.log(np.arange(playouts + 1).clip(1))), 4).astype(np.float32))


def new_tree(start: Position, playouts: int) -> UctTree:
    board, nodes = new_board(start, most_lacking=0), np.empty((playouts + 1) * _NODE, np.int32)
    return UctTree(
        board=board,
        empty_state=Pointer(board.state.array.copy()),
        shuffle=new_shuffle(start.open_cells),
        bonuses=_bonuses(playouts),
        nodes=Pointer(nodes),
        floats=Pointer(nodes.view(np.float32)),
        path=zeros(board.cells + 1),
        untried=zeros(board.words),
    )


@inline
def _set_root(tree: UctTree, game_board: Board, ply: int) -> None:
    board, undrawn = tree.board, 0
    copy_items(tree.empty_state, board.state, board.state_bytes)
    for earlier in range(ply):
        mark(board, game_board.moves[earlier], earlier, mover_at(board, earlier))
    copy_items(game_board.open, board.open, board.words)
    copy_items(board.state, board.start_state, board.state_bytes)
    for cell in range(board.cells):
        if has_cell(board.open, cell):
            tree.shuffle.in_order[undrawn] = cell
            undrawn += 1


@inline
def _select(tree: UctTree, node: int) -> int:
    """The child with the highest upper confidence bound."""
    bonus, child = tree.bonuses[tree.nodes[node + _VISITS]], tree.nodes[node + _FIRST_CHILD] + 0
    best, highest = child, np.float32(-2)
    while child:
        bound = tree.floats[child + _MEAN] + bonus * tree.floats[child + _SPREAD]
        best = child if bound > highest else best
        highest = bound if bound > highest else highest
        child = tree.nodes[child + _NEXT_SIBLING] if node else child - _NODE  # the root's children come first, in a row
    return best


@inline
def _expand(tree: UctTree, node: int, new: int, cells: Pointer, rng: Rng) -> Rng:
    """Gives the node the child `new`, for a random one of `cells` that it has not tried."""
    nodes, words, child = tree.nodes, tree.board.words, tree.nodes[node + _FIRST_CHILD]
    copy_items(cells, tree.untried, words)
    while child:
        flip_cell(tree.untried, nodes[child + _CELL])
        child = nodes[child + _NEXT_SIBLING]
    zero_items(nodes + new, _NODE)
    rng, nodes[new + _CELL] = draw_cell(tree.board, tree.untried, rng)
    nodes[new + _NEXT_SIBLING], nodes[node + _FIRST_CHILD] = nodes[node + _FIRST_CHILD], new
    nodes[node + _UNTRIED] -= 1
    return rng


@inline
def _playout(tree: UctTree, root_ply: int, given: Pointer, new: int, rng: Rng) -> Rng:
    board, nodes, undrawn = tree.board, tree.nodes, tree.board.cells - root_ply
    go_back_to_start(board)
    ply, node, made_line = root_ply, 0, False
    while not made_line and ply < board.cells and node != new:
        if nodes[node + _UNTRIED]:
            rng = _expand(tree, node, new, board.open if node else given, rng)
            node = new
        else:
            node = _select(tree, node)
        tree.path[ply], cell = node, nodes[node + _CELL] + 0
        flip_open(board, cell)
        made_line = mark(board, cell, ply, mover_at(board, ply))
        ply += 1
    leaf_ply = ply
    if node == new:
        nodes[new + _UNTRIED] = count_cells(board.open, board.words)
    copy_items(tree.shuffle.in_order, tree.shuffle.cells, undrawn)
    while not made_line and ply < board.cells:
        if board.has_gravity:
            rng, cell = draw_cell(board, board.open, rng)
            flip_open(board, cell)
        else:
            cell, undrawn, rng = next_shuffled(tree.shuffle, board.owners, undrawn, rng)
        made_line = mark(board, cell, ply, mover_at(board, ply))
        ply += 1
    nodes[_VISITS] += 1
    worth = made_line * board.line_worth  # to the side that moved last
    for at in range(root_ply, leaf_ply):
        node = tree.path[at]
        visits = nodes[node + _VISITS] = nodes[node + _VISITS] + 1
        total = nodes[node + _TOTAL] = nodes[node + _TOTAL] + worth * (2 * ((ply - at) & 1) - 1)
        share = np.float32(1) / np.float32(visits)
        tree.floats[node + _MEAN], tree.floats[node + _SPREAD] = np.float32(total) * share, math.sqrt(share)
    return rng


@routine
def find_most_visited(
    tree: UctTree, board: Board, ply: int, playouts: int, rng: Rng, stop: Pointer, given: Pointer, out: Pointer
) -> None:
    """Of moves with equal visits it takes the one with the best results, and then a random one."""
    nodes, choices = tree.nodes, count_cells(given, board.words)
    copy_items(given, out, board.words)
    if choices > 1:
        _set_root(tree, board, ply)
        zero_items(nodes, _NODE)
        nodes[_UNTRIED] = choices
        for playout in range(1, playouts + 1):
            if stop[0]:
                return
            rng = _playout(tree, ply, given, playout * _NODE, rng)
        best = child = nodes[_FIRST_CHILD]
        while child:
            if (nodes[child + _VISITS], nodes[child + _TOTAL]) > (nodes[best + _VISITS], nodes[best + _TOTAL]):
                best = child
            child = nodes[child + _NEXT_SIBLING]
        zero_items(out, board.words)
        add_cell(out, nodes[best + _CELL], 1)
