"""The rules that ask a search about the given cells, at ever greater depths, and the memory of all that look ahead.

They are `forcing-N`; `minimax-D` where it can prune by threats, which is with no evaluation and in the standard game;
and `optimal` and `perfect` in Connect Four.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from ttt_fast.game import Position, new_game
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer, Structs, copy_items, struct, zero_items, zeros
from ttt_fast.kernels.base.words import WORD_BITS, lowest_bit
from ttt_fast.kernels.board.board import Board, mover_at
from ttt_fast.kernels.board.bot_call import NO_ANSWER_YET
from ttt_fast.kernels.board.cell_sets import add_cell, count_cells, has_cell, nth_cell
from ttt_fast.kernels.lookahead.alpha_beta import YES, begin_by_ply, search_every_move
from ttt_fast.kernels.lookahead.connect_four import FourSearch, new_four_search
from ttt_fast.kernels.lookahead.connect_four_moves import BOUND, LOW, highest_low, narrow
from ttt_fast.kernels.lookahead.minimax import Minimax, new_minimax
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
from ttt_fast.kernels.lookahead.uct import UctTree, new_tree
from ttt_fast.rules.program import MinimaxRule, Program
from ttt_fast.rules.score import potential_weights
from ttt_fast.rules.vocabulary import Op


@struct
class Lookahead(NamedTuple):
    """The memory that the rules which look ahead work in. It serves one thread."""

    search: ProofSearch
    tree: UctTree
    minimaxes: Pointer  # [number of the search, side]
    four: FourSearch  # unused unless a rule solves Connect Four
    stop: Pointer  # [1]: once another thread sets it, every rule returns at once, with offers that mean nothing
    useful: Pointer  # scratch: sets of cells
    losing: Pointer
    bounds: Pointer  # scratch, for `narrow`


@cache
def _idle_four_search() -> FourSearch:
    return new_four_search(Position(new_game()))


@cache
def _idle_minimax() -> Minimax:
    return new_minimax(new_game(), MinimaxRule(1, potential_weights(3), None))


@contextmanager
def lookahead_for(start: Position, programs: Sequence[Program], stop: Pointer) -> Iterator[Lookahead | None]:
    """For X's and O's programs, if either looks ahead. An error that a user's evaluation causes becomes its fault."""
    searches = [each for row in zip_longest(*(program.searches for program in programs)) for each in row]
    minimaxes = [new_minimax(start.game, each) if each else _idle_minimax() for each in searches]
    looks_ahead = any(program.looks_ahead for program in programs)
    try:
        yield _new_lookahead(start, programs, minimaxes, stop) if looks_ahead else None
    except Exception as error:
        for search, minimax in zip(searches, minimaxes, strict=True):
            if search and search.evaluation and minimax.evaluation.answer.array[0] == NO_ANSWER_YET:
                raise search.evaluation.fault(minimax.grid.array, minimax.evaluation, error) from None
        raise


def _new_lookahead(start: Position, programs: Sequence[Program], minimaxes: list[Minimax], stop: Pointer) -> Lookahead:
    depth, playouts = (max(program.highest_number(op) for program in programs) for op in (Op.MINIMAX, Op.MCTS))
    search = new_search(start, new_transpositions(min(len(start.open_cells) + 5, 20 if depth > 6 else 14)))
    solves = any(each.op == Op.SOLVE for program in programs for each in program.instructions)
    return Lookahead(
        search=search,
        tree=new_tree(start, playouts),
        minimaxes=Structs(minimaxes or [_idle_minimax()]),
        four=new_four_search(start) if solves else _idle_four_search(),
        stop=stop,
        useful=zeros(search.board.words),
        losing=zeros(search.board.words),
        bounds=zeros(BOUND * start.game.columns),
    )


NODES_BETWEEN_LOOKS = 1000  # at the stop flag


@routine
def _wins(lookahead: Lookahead, ply: int, attacker: int, moves: int, order: int) -> bool:
    begin(lookahead.search, ply, attacker, moves, order)
    while not lookahead.stop[0]:
        answer = search_further(lookahead.search, NODES_BETWEEN_LOOKS)
        if answer != OPEN:
            return answer != NO
    return False


@routine
def _cells_winning_within(
    lookahead: Lookahead, ply: int, attacker: int, moves: int, order: int, given: Pointer, out: Pointer
) -> int:
    """Sets `out` to the given cells after which the attacker wins within `moves`, counted from now. Counts them."""
    search, board, useful = lookahead.search, lookahead.search.board, lookahead.useful
    attacking = mover_at(board, ply) == attacker
    find_useful(search, 0, attacker, min(moves, order + 1), moves if order == ANY_ORDER else 0, useful)
    pass_wins = order == ANY_ORDER and _wins(lookahead, ply + 1, attacker, moves - attacking, order)
    for word in range(board.words):
        out[word], left = given[word] & ~useful[word] & -pass_wins, given[word] & useful[word]
        while left and not lookahead.stop[0]:
            cell = word * WORD_BITS + lowest_bit(left)
            left &= left - 1
            wins = (
                attacking if push(search, cell, ply) else _wins(lookahead, ply + 1, attacker, moves - attacking, order)
            )
            add_cell(out, cell, int(wins))
            if not lookahead.stop[0]:  # or else the search has left its own moves on the board
                pop(search, ply)
    return count_cells(out, board.words)


@inline
def load_position(lookahead: Lookahead, board: Board, ply: int) -> None:
    """It must come before `forcing` or `minimax`. They leave the position as they found it."""
    copy_position(board, lookahead.search.board)
    hash_position(lookahead.search, board.moves, ply)


@routine
def find_quickest_wins(
    lookahead: Lookahead, board: Board, ply: int, most_moves: int, order: int, given: Pointer, out: Pointer
) -> bool:
    """Sets `out` to the given cells that force a win soonest, within `most_moves`. Returns whether there are any."""
    mover = mover_at(board, ply)
    if _wins(lookahead, ply, mover, most_moves, order):
        for moves in range(1, most_moves + 1):
            if _wins(lookahead, ply, mover, moves, order) and _cells_winning_within(
                lookahead, ply, mover, moves, order, given, out
            ):
                return True
    zero_items(out, board.words)
    return False


@routine
def find_minimax(lookahead: Lookahead, board: Board, ply: int, depth: int, given: Pointer, out: Pointer) -> None:
    if find_quickest_wins(lookahead, board, ply, (depth + 1) // 2, ANY_ORDER, given, out):
        return
    them, losing = 1 - mover_at(board, ply), lookahead.losing
    copy_items(given, out, board.words)
    if _wins(lookahead, ply + 1, them, depth // 2, ANY_ORDER):  # or else not even a pass would lose
        for moves in range(1, depth // 2 + 1):
            if count_cells(out, board.words) > 1 and _wins(lookahead, ply + 1, them, moves, ANY_ORDER):
                if _cells_winning_within(lookahead, ply, them, moves, ANY_ORDER, out, losing) == count_cells(
                    out, board.words
                ):
                    return
                for word in range(board.words):
                    out[word] &= ~losing[word]


@routine
def _cells_forcing_by(lookahead: Lookahead, ply: int, end: int, given: Pointer, out: Pointer) -> bool:
    """Sets `out` to the given cells that win by threats, by the ply `end`. Returns whether there are any."""
    search, board = lookahead.search, lookahead.search.board
    zero_items(out, board.words)
    for rank in range(count_cells(given, board.words)):
        cell, answer = nth_cell(given, board.words, rank), OPEN
        if push(search, cell, ply):
            answer = YES
        begin_by_ply(search, ply + 1, mover_at(board, ply), end, 1)
        while answer == OPEN:
            if lookahead.stop[0]:
                return False
            answer = search_every_move(search, NODES_BETWEEN_LOOKS)
        add_cell(out, cell, int(answer == YES))
        pop(search, ply)
    return count_cells(out, board.words) > 0


@routine
def find_forcing_drops(lookahead: Lookahead, board: Board, ply: int, moves: int, given: Pointer, out: Pointer) -> None:
    """What `forcing` offers under gravity."""
    for end in range(ply + 1, min(ply + 2 * moves, board.cells + 1), 2):
        if _cells_forcing_by(lookahead, ply, end, given, out) or lookahead.stop[0]:
            return


@routine
def find_best_drops(lookahead: Lookahead, board: Board, ply: int, by_speed: int, given: Pointer, out: Pointer) -> None:
    """What `optimal`, or with `by_speed` `perfect`, offers in Connect Four."""
    four, bounds, mover = lookahead.four, lookahead.bounds, mover_at(board, ply)
    mine = theirs = moves = count = 0
    for cell in range(board.cells):
        mine |= four.bit_of[cell] * (board.owners[cell] == mover)
        theirs |= four.bit_of[cell] * (board.owners[cell] == 1 - mover)
        moves |= four.bit_of[cell] * has_cell(given, cell)
    highest = (board.cells - ply + 1) // 2 if by_speed else 1
    for column in range(four.columns):
        move = moves & four.in_order[column]
        if move:
            each, count = bounds + BOUND * count, count + 1
            each[0], each[1], each[2] = move, -highest, highest
    while count and not lookahead.stop[0]:
        four.nodes_left[0] = NODES_BETWEEN_LOOKS
        if narrow(four, mine, theirs, bounds, count, True):
            break
    for index in range(count):
        if bounds[BOUND * index + LOW] < highest_low(bounds, count):
            moves ^= bounds[BOUND * index]
    zero_items(out, board.words)
    for cell in range(board.cells):
        add_cell(out, cell, int(moves & four.bit_of[cell] != 0))
