"""The rules that look ahead, in the variants."""

from ttt_fast.kernels.base.jit import routine
from ttt_fast.kernels.base.pointers import Pointer, copy_items, zero_items
from ttt_fast.kernels.board.board import Board, mover_at
from ttt_fast.kernels.board.cell_sets import add_cell, count_cells, has_cell, nth_cell
from ttt_fast.kernels.lookahead.alpha_beta import YES, begin_by_ply, search_every_move
from ttt_fast.kernels.lookahead.connect_four import begin_four, search_four
from ttt_fast.kernels.lookahead.depth_rules import NODES_BETWEEN_LOOKS, Foresight
from ttt_fast.kernels.lookahead.proof import ANY_ORDER, OPEN, pop, push
from ttt_fast.rules.vocabulary import Op


@routine
def _sift(foresight: Foresight, ply: int, attacker: int, end: int, order: int, given: Pointer, out: Pointer) -> int:
    """Sets `out` to the given cells after which the attacker wins by the ply `end`. Counts them."""
    search, board = foresight.search, foresight.search.board
    zero_items(out, board.words)
    for rank in range(count_cells(given, board.words)):
        cell, answer = nth_cell(given, board.words, rank), OPEN
        if push(search, cell, ply):
            answer = int((mover_at(board, ply) == attacker) == (board.line_worth > 0))
        begin_by_ply(search, ply + 1, attacker, end, order)
        while answer == OPEN:
            if foresight.stop[0]:
                return 0
            answer = search_every_move(search, NODES_BETWEEN_LOOKS)
        add_cell(out, cell, int(answer == YES))
        pop(search, ply)
    return count_cells(out, board.words)


@routine
def find_by_every_move(
    foresight: Foresight, board: Board, ply: int, op: int, number: int, given: Pointer, out: Pointer
) -> None:
    """What `minimax` or `forcing` offers. Each ply can end the game for only one side."""
    mover, found, is_forcing = mover_at(board, ply), foresight.losing, op == Op.FORCING
    plies, order = (2 * number - 1, 1) if is_forcing else (number, ANY_ORDER)
    copy_items(given, out, board.words)
    for end in range(ply + 1, min(ply + plies, board.cells) + 1):
        if foresight.stop[0]:
            return
        if (mover_at(board, end - 1) == mover) == (board.line_worth > 0):
            if _sift(foresight, ply, mover, end, order, out, found):
                copy_items(found, out, board.words)
                return
        elif not is_forcing:
            if _sift(foresight, ply, 1 - mover, end, order, out, found) == count_cells(out, board.words):
                return
            for word in range(board.words):
                out[word] &= ~found[word]
    if is_forcing:
        zero_items(out, board.words)


@routine
def _reaches(foresight: Foresight, mine: int, theirs: int, cell: int, target: int) -> bool:
    answer = begin_four(foresight.four, mine, theirs, cell, target)
    while answer == OPEN and not foresight.stop[0]:
        answer = search_four(foresight.four, NODES_BETWEEN_LOOKS)
    return answer == 1


@routine
def find_best_drops(foresight: Foresight, board: Board, ply: int, by_speed: int, given: Pointer, out: Pointer) -> None:
    """What `optimal`, or with `by_speed` `perfect`, offers in Connect Four."""
    mover, mine, theirs = mover_at(board, ply), 0, 0
    for cell in range(board.cells):
        mine |= foresight.four.bit_of[cell] * (board.owners[cell] == mover)
        theirs |= foresight.four.bit_of[cell] * (board.owners[cell] == 1 - mover)
    highest = (board.cells - ply + 1) // 2 if by_speed else 1
    best = -highest
    zero_items(out, board.words)
    for cell in range(board.cells):
        if has_cell(given, cell) and (best == -highest or _reaches(foresight, mine, theirs, cell, best)):
            while best < highest and _reaches(foresight, mine, theirs, cell, best + 1):
                best += 1
                zero_items(out, board.words)
            add_cell(out, cell, 1)
