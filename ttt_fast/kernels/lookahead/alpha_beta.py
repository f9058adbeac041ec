"""Can the attacker force a win by some ply? For the variants, in which a mark can harm its owner.

It tries every move that does not plainly lose, so a yes and a no are both proofs. It works in the memory of the search
in proof.py.
"""

from ttt_fast.kernels.base.jit import inline, kernel, routine
from ttt_fast.kernels.base.pointers import Pointer, copy_items, zero_items
from ttt_fast.kernels.board.board import CELL, THREATS, Board, entry_at, mover_at
from ttt_fast.kernels.board.cell_sets import add_cell, count_cells, first_cell, flip_cell, intersect, keep_highest
from ttt_fast.kernels.lookahead.proof import ANY_ORDER, NO, OPEN, ProofSearch, pop, push
from ttt_fast.kernels.lookahead.transpositions import recall, remember

YES = 1
_PLY, _END, _ATTACKER, _ORDER = range(4)  # the question, at the start of `frames`. The win must come by the ply _END.


@inline
def _find_completing(board: Board, side: int, out: Pointer) -> bool:
    """The legal moves that would complete a line of the side's. Returns whether there are any."""
    zero_items(out, board.words)
    for index in range(board.log_ends[THREATS + side]):
        add_cell(out, entry_at(board, THREATS + side, index)[CELL], 1)
    return intersect(out, board.open, board.words, out)


@inline
def _question(search: ProofSearch) -> int:
    return 2 * search.frames[_ORDER] + search.frames[_ATTACKER]


@inline
def _examine(search: ProofSearch, depth: int) -> int:
    """The answer, if it is clear without a search. Otherwise OPEN, with some moves to try."""
    board, untried, ply = search.board, search.untried + depth * search.board.words, search.frames[_PLY] + depth
    mover, left = mover_at(board, ply), search.frames[_END] - ply
    attacking = mover == search.frames[_ATTACKER]
    if left <= 0:
        return NO
    can_complete = _find_completing(board, mover, untried)
    if board.line_worth < 0:
        for word in range(board.words):
            untried[word] ^= board.open[word]
        if not count_cells(untried, board.words):
            return NO if attacking else YES
    elif can_complete:
        return YES if attacking else NO
    elif not _find_completing(board, 1 - mover, untried):  # or else the mover must block
        if not attacking and search.frames[_ORDER] == 1:
            return NO
        copy_items(board.open, untried, board.words)
    if left == 1:
        return NO
    enough, too_few = recall(search.table, search.position_hash, _question(search))
    return OPEN if too_few < left < enough else int(left >= enough)


@inline
def _take_preferred(search: ProofSearch, depth: int) -> int:
    untried = search.untried + depth * search.board.words
    keep_highest(search.preference, untried, search.board.words, search.scratch)
    cell = first_cell(search.scratch)
    flip_cell(untried, cell)
    return cell


@routine
def search_every_move(search: ProofSearch, nodes: int) -> int:
    """Searches on for that many positions. Returns the answer, or OPEN if it has paused."""
    board, depth = search.board, search.depth[0]
    for _ in range(nodes):
        answer = _examine(search, depth)
        while answer != OPEN:
            if not depth:
                return answer
            depth -= 1
            ply = search.frames[_PLY] + depth
            pop(search, ply)
            is_settled = (answer == YES) == (mover_at(board, ply) == search.frames[_ATTACKER])
            if is_settled or not count_cells(search.untried + depth * board.words, board.words):
                left = search.frames[_END] - ply
                remember(search.table, search.position_hash, _question(search), left, answer == YES)
            else:
                answer = OPEN
        push(search, _take_preferred(search, depth), search.frames[_PLY] + depth)
        depth += 1
    search.depth[0] = depth
    return OPEN


@inline
def begin_by_ply(search: ProofSearch, ply: int, attacker: int, end: int, order: int) -> None:
    """Asks whether the attacker wins by the time that the board has `end` marks. At order 1, only by threats."""
    frame = search.frames
    frame[_PLY], frame[_END], frame[_ATTACKER], frame[_ORDER] = ply, min(end, search.board.cells), attacker, order
    search.depth[0] = 0


@kernel
def ask_by_ply(search: ProofSearch, ply: int, attacker: int, end: int) -> None:
    begin_by_ply(search, ply, attacker, end, ANY_ORDER)


@kernel
def search_every_move_on(search: ProofSearch, nodes: int) -> int:
    return search_every_move(search, nodes)
