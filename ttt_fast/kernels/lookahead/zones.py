"""Relevance zones: the cells in which more marks of the defender's could spoil a proof that the attacker wins.

A zone is two sets of cells, the *inner* within the *outer*. It promises that the attacker still wins, and as soon, if
the defender is given one or two more marks: none in the inner set, and at most one in the outer. The idea is Thomsen's,
and the two sets are Wu and Lin's.

A proof keeps that promise if the marks take no cell that it needs, and give the defender no threat that it has not
allowed for. Each function here adds what one step of a proof needs.
"""

from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.board.board import Board
from ttt_fast.kernels.board.cell_sets import add_cell
from ttt_fast.kernels.lookahead.line_sums import add_cells_in_reach


@inline
def add_needed_cell(board: Board, zone: Pointer, cell: int) -> None:
    """A cell that the attacker plays, or threatens to play."""
    add_cell(zone, cell, 1)
    add_cell(zone + board.words, cell, 1)


@routine
def add_counter_threats(board: Board, zone: Pointer, defender: int) -> None:
    """Where the defender is to move and has no threat, the marks must not give it one.

    One mark would do that in a line that lacks two, and two marks in a line that lacks three.
    """
    add_cells_in_reach(board, defender, 2, zone)
    add_cells_in_reach(board, defender, 3, zone + board.words)


@inline
def add_zone(board: Board, zone: Pointer, later: Pointer) -> None:
    """The proof goes on with another, which the same marks must not spoil."""
    for word in range(2 * board.words):
        zone[word] |= later[word]


@inline
def add_spent_zone(board: Board, zone: Pointer, later: Pointer) -> None:
    """The proof relies on another to answer every move outside that one's inner set.

    Such a move is itself one more mark, and may lie in the outer set. That leaves room for only one other, outside it.
    """
    for word in range(board.words):
        zone[word] |= later[board.words + word]
        zone[board.words + word] = -1


@inline
def is_tight(board: Board, zone: Pointer) -> bool:
    """Whether two marks are still allowed somewhere. This only guides the search."""
    return bool(zone[2 * board.words - 1] != -1)
