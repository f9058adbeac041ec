"""The rules `forcing-N` and `minimax-D`. Each asks the proof search about the given cells, at ever greater depths."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ttt_fast.game import Position, new_game
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer, copy_items, struct, zero_items, zeros
from ttt_fast.kernels.base.words import WORD_BITS, lowest_bit
from ttt_fast.kernels.board.board import Board, mover_at
from ttt_fast.kernels.board.cell_sets import add_cell, count_cells
from ttt_fast.kernels.lookahead.connect_four import FourSearch, new_four_search
from ttt_fast.kernels.lookahead.proof import (
    ANY_ORDER,
    NO,
    OPEN,
    ProofSearch,
    begin,
    copy_position,
    find_useful,
    hash_position,
    new_search,
    pop,
    push,
    search_further,
)
from ttt_fast.kernels.lookahead.transpositions import new_transpositions
from ttt_fast.kernels.lookahead.uct import Tree, new_tree
from ttt_fast.rules.program import Program
from ttt_fast.rules.vocabulary import Op


@struct
class Foresight(NamedTuple):
    """The memory that the rules which look ahead work in. It serves one thread."""

    search: ProofSearch
    tree: Tree
    four: FourSearch  # unused unless a rule solves Connect Four
    marks_never_harm: bool
    stop: Pointer  # [1]: once another thread sets it, every rule returns at once, with offers that mean nothing
    useful: Pointer  # scratch: sets of cells
    losing: Pointer


@cache
def _idle_four_search() -> FourSearch:
    return new_four_search(new_game(), 0)


def new_foresight(start: Position, programs: Sequence[Program], stop: Pointer) -> Foresight:
    depth, playouts = (max(program.highest_number(op) for program in programs) for op in (Op.MINIMAX, Op.MCTS))
    search = new_search(start, new_transpositions(min(len(start.open_cells) + 5, 20 if depth > 6 else 14)))
    solves = any(each.op == Op.SOLVE for program in programs for each in program.instructions)
    return Foresight(
        search=search,
        tree=new_tree(start, playouts),
        four=new_four_search(start.game, min(len(start.open_cells), 20)) if solves else _idle_four_search(),
        marks_never_harm=start.game.marks_never_harm,
        stop=stop,
        useful=zeros(search.board.words),
        losing=zeros(search.board.words),
    )


NODES_BETWEEN_LOOKS = 1000  # at the stop flag


@routine
def _wins(foresight: Foresight, ply: int, attacker: int, moves: int, order: int) -> bool:
    begin(foresight.search, ply, attacker, moves, order)
    while not foresight.stop[0]:
        answer = search_further(foresight.search, NODES_BETWEEN_LOOKS)
        if answer != OPEN:
            return answer != NO
    return False


@routine
def _sift(foresight: Foresight, ply: int, attacker: int, moves: int, order: int, given: Pointer, out: Pointer) -> int:
    """Sets `out` to the given cells after which the attacker wins within `moves`, counted from now. Counts them."""
    search, board, useful = foresight.search, foresight.search.board, foresight.useful
    attacking = mover_at(board, ply) == attacker
    find_useful(search, 0, attacker, min(moves, order + 1), moves if order == ANY_ORDER else 0, useful)
    pass_wins = order == ANY_ORDER and _wins(foresight, ply + 1, attacker, moves - attacking, order)
    for word in range(board.words):
        out[word], left = given[word] & ~useful[word] & -pass_wins, given[word] & useful[word]
        while left and not foresight.stop[0]:
            cell = word * WORD_BITS + lowest_bit(left)
            left &= left - 1
            wins = (
                attacking if push(search, cell, ply) else _wins(foresight, ply + 1, attacker, moves - attacking, order)
            )
            add_cell(out, cell, int(wins))
            if not foresight.stop[0]:  # or else the search has left its own moves on the board
                pop(search, ply)
    return count_cells(out, board.words)


@inline
def load_position(foresight: Foresight, board: Board, ply: int) -> None:
    """It must come before `forcing` or `minimax`. They leave the position as they found it."""
    copy_position(board, foresight.search.board)
    hash_position(foresight.search, board.moves, ply)


@routine
def find_quickest_wins(
    foresight: Foresight, board: Board, ply: int, most_moves: int, order: int, given: Pointer, out: Pointer
) -> bool:
    """Sets `out` to the given cells that force a win soonest, within `most_moves`. Returns whether there are any."""
    mover = mover_at(board, ply)
    if _wins(foresight, ply, mover, most_moves, order):
        for moves in range(1, most_moves + 1):
            if _wins(foresight, ply, mover, moves, order) and _sift(foresight, ply, mover, moves, order, given, out):
                return True
    zero_items(out, board.words)
    return False


@routine
def find_minimax(foresight: Foresight, board: Board, ply: int, depth: int, given: Pointer, out: Pointer) -> None:
    if find_quickest_wins(foresight, board, ply, (depth + 1) // 2, ANY_ORDER, given, out):
        return
    them, losing = 1 - mover_at(board, ply), foresight.losing
    copy_items(given, out, board.words)
    if _wins(foresight, ply + 1, them, depth // 2, ANY_ORDER):  # or else not even a pass would lose
        for moves in range(1, depth // 2 + 1):
            if count_cells(out, board.words) > 1 and _wins(foresight, ply + 1, them, moves, ANY_ORDER):
                if _sift(foresight, ply, them, moves, ANY_ORDER, out, losing) == count_cells(out, board.words):
                    return
                for word in range(board.words):
                    out[word] &= ~losing[word]
