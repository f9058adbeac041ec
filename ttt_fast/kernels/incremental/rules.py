"""The rules about nearly complete lines, which read the board's logs, and those that score each cell and keep the best.

Two open cells are *partners* for a side when one of its lines lacks just those two. A cell with two partners is a fork.
"""

import numpy as np

from ttt_fast.game import EMPTY, NO_MOVE
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.keys import HALF
from ttt_fast.kernels.base.pointers import Pointer, add_to_word, copy_items, load_word, zero_items
from ttt_fast.kernels.base.words import wide_multiply
from ttt_fast.kernels.board.board import (
    CELL,
    DIRECTIONS,
    LINE,
    OTHER_CELL,
    PAIRS,
    THREATS,
    Board,
    entry_at,
    is_live,
    mover_at,
)
from ttt_fast.kernels.board.cell_sets import add_cell, has_cell, keep_highest
from ttt_fast.kernels.board.rng import Rng, draw_below
from ttt_fast.kernels.incremental.rule_state import (
    FIRST_LIVE,
    FORK_CELLS,
    LIVE_PAIRS,
    LIVELIEST_READ,
    PAIRS_LISTED,
    PAIRS_READ,
    SCORE_STRIDE,
    RuleState,
)
from ttt_fast.kernels.layers.layout import Solved, best_places


@inline
def has_threat(board: Board, state: RuleState, side: int) -> bool:
    """Whether `side` could win with one move. Entries that are dead stay dead, so none is looked at twice."""
    first, end = state.cursors[FIRST_LIVE + side], board.log_ends[THREATS + side]
    while first < end and not is_live(board, entry_at(board, THREATS + side, first)):
        first += 1
    state.cursors[FIRST_LIVE + side] = first
    return first < end


@inline
def find_completing_cells(board: Board, state: RuleState, side: int, out: Pointer) -> None:
    """Some of them may have been taken since."""
    zero_items(out, board.words)
    for index in range(state.cursors[FIRST_LIVE + side], board.log_ends[THREATS + side]):
        add_cell(out, entry_at(board, THREATS + side, index)[CELL], 1)


@inline
def draw_completing_cell(board: Board, state: RuleState, side: int, rng: Rng) -> tuple[Rng, int]:
    """The next `rng`, and one of the side's winning cells, each as likely however many lines it completes."""
    first, count = state.cursors[FIRST_LIVE + side], board.log_ends[THREATS + side] - state.cursors[FIRST_LIVE + side]
    while True:
        rng, drawn = draw_below(rng, count)
        cell = entry_at(board, THREATS + side, first + drawn)[CELL]
        counts = board.owners[cell] == EMPTY
        for earlier in range(first, first + drawn):
            counts &= entry_at(board, THREATS + side, earlier)[CELL] != cell
        if counts:
            return rng, cell


@inline
def first_scanned(board: Board, state: RuleState, side: int, given: Pointer | None) -> int:
    """The given cell that completes the first of the side's threats, by direction and then by lowest cell."""
    least, cell = DIRECTIONS * board.cells, NO_MOVE
    for index in range(state.cursors[FIRST_LIVE + side], board.log_ends[THREATS + side]):
        entry = entry_at(board, THREATS + side, index)
        order = np.uint32(entry[LINE]) // np.uint32(board.cells) * board.cells + board.line_cells[entry[LINE]]
        if order < least and (is_live(board, entry) if given is None else has_cell(given, entry[CELL])):
            least, cell = order, entry[CELL]
    return cell


@inline
def _live_pairs(board: Board, state: RuleState, side: int) -> tuple[Pointer, int]:
    """The numbers of the live entries in the side's log of pairs, and how many there are."""
    indices, count = state.live_pairs + side * board.slots, state.cursors[LIVE_PAIRS + side]
    for index in range(state.cursors[PAIRS_LISTED + side], board.log_ends[PAIRS + side]):
        indices[count] = index
        count += 1
    live = 0
    for i in range(count):
        indices[live] = indices[i]
        live += is_live(board, entry_at(board, PAIRS + side, indices[i]))
    state.cursors[PAIRS_LISTED + side], state.cursors[LIVE_PAIRS + side] = board.log_ends[PAIRS + side], live
    return indices, live


@inline
def find_threat_moves(board: Board, state: RuleState, side: int, out: Pointer) -> None:
    indices, count = _live_pairs(board, state, side)
    zero_items(out, board.words)
    for i in range(count):
        entry = entry_at(board, PAIRS + side, indices[i])
        add_cell(out, entry[CELL], 1)
        add_cell(out, entry[OTHER_CELL], 1)


@inline
def _links(board: Board, state: RuleState, side: int) -> Pointer:
    return state.links + 4 * side * (board.slots + 1)


@inline
def _fork_cells(board: Board, state: RuleState, side: int) -> Pointer:
    return state.fork_cells + 2 * side * board.slots


@inline
def _is_fork(board: Board, state: RuleState, side: int, cell: int, taken: int) -> bool:
    """Whether `cell` has two different partners, not counting the cell `taken`."""
    links, link, first = _links(board, state, side), state.first_link[side * board.cells + cell], NO_MOVE
    while link:
        partner, link = links[2 * link], links[2 * link + 1]
        if board.owners[partner] == EMPTY and partner != taken and partner != first:
            if first != NO_MOVE:
                return True
            first = partner
    return False


@inline
def _link(board: Board, first_link: Pointer, links: Pointer, link: int, cell: int, partner: int) -> int:
    """Puts `partner` first on the cell's list. Returns 1 if the one that was first is another, and still open."""
    old = first_link[cell]
    links[2 * link], links[2 * link + 1], first_link[cell] = partner, old, link
    return (old != 0) & (links[2 * old] != partner) & (board.owners[links[2 * old]] >> 1)


@inline
def count_forks(board: Board, state: RuleState, side: int) -> int:
    """Leaves just the side's forks in its `fork_cells`, and returns how many that is. A fork may be there twice.

    An open cell that is not in that list has at most one open partner, which is first on its list of partners.
    """
    read, count = state.cursors[PAIRS_READ + side], state.cursors[FORK_CELLS + side]
    if read == board.log_ends[PAIRS + side] and not count:
        return 0
    first_link, links = state.first_link + side * board.cells, _links(board, state, side)
    fork_cells, forks = _fork_cells(board, state, side), 0
    if not read:
        zero_items(first_link, board.cells)
    for i in range(count):
        cell = fork_cells[forks] = fork_cells[i]
        if board.owners[cell] == EMPTY:
            if _is_fork(board, state, side, cell, NO_MOVE):
                forks += 1
            else:
                while first_link[cell] and board.owners[links[2 * first_link[cell]]] != EMPTY:
                    first_link[cell] = links[2 * first_link[cell] + 1]
    for index in range(read, board.log_ends[PAIRS + side]):
        entry = entry_at(board, PAIRS + side, index)
        if is_live(board, entry):
            fork_cells[forks] = entry[CELL]
            forks += _link(board, first_link, links, 2 * index + 2, entry[CELL], entry[OTHER_CELL])
            fork_cells[forks] = entry[OTHER_CELL]
            forks += _link(board, first_link, links, 2 * index + 3, entry[OTHER_CELL], entry[CELL])
    state.cursors[PAIRS_READ + side], state.cursors[FORK_CELLS + side] = board.log_ends[PAIRS + side], forks
    return forks


@inline
def find_forks(board: Board, state: RuleState, side: int, out: Pointer) -> None:
    """`count_forks` must come first."""
    zero_items(out, board.words)
    for i in range(state.cursors[FORK_CELLS + side]):
        add_cell(out, _fork_cells(board, state, side)[i], 1)


@routine
def find_fork_blocks(board: Board, state: RuleState, mover: int, out: Pointer) -> None:
    """What `block-fork` offers. `count_forks` must come first, for the opponent, and have found some."""
    them, forks = 1 - mover, _fork_cells(board, state, 1 - mover)
    their_forks, ruled_out = state.scratch, state.scratch + board.words
    find_forks(board, state, them, their_forks)
    zero_items(out, board.words)
    zero_items(ruled_out, board.words)
    indices, count = _live_pairs(board, state, mover)
    for i in range(count):  # a threat will do, unless the reply that it forces is a fork
        entry = entry_at(board, PAIRS + mover, indices[i])
        a, b = entry[CELL], entry[OTHER_CELL]
        add_cell(out, a, 1)
        add_cell(out, b, 1)
        if has_cell(their_forks, a) | has_cell(their_forks, b):
            add_cell(ruled_out, a, int(_is_fork(board, state, them, b, a)))
            add_cell(ruled_out, b, int(_is_fork(board, state, them, a, b)))
    # Any other move must spoil every fork. To spoil the first, it must be that cell or one of its partners.
    links, link, cell = _links(board, state, them), state.first_link[them * board.cells + forks[0]], forks[0]
    while True:
        spoils_all = True
        for i in range(state.cursors[FORK_CELLS + them]):
            spoils_all = spoils_all and (forks[i] == cell or not _is_fork(board, state, them, forks[i], cell))
        add_cell(out, cell, int(spoils_all))
        if not link:
            break
        cell, link = links[2 * link], links[2 * link + 1]
    for word in range(board.words):
        out[word] &= ~ruled_out[word]


@inline
def _subtract_bytes(amounts: int, count: int, scores: Pointer, step: int) -> None:
    for i in range(min(count, 8)):
        scores[i * step] -= amounts
        amounts >>= 8


@inline
def _spoil(board: Board, unspoiled: Pointer, scores: Pointer, step: int) -> None:
    """Spoils k neighbouring slots, and lowers the scores of the 2k - 1 cells that they hold, which lie `step` apart."""
    for word in range(len(board.ones)):
        newly = load_word(unspoiled + 8 * word) & board.ones[word]
        add_to_word(unspoiled + 8 * word, -newly)
        for other in range(len(board.ones)):
            # Multiplying by k ones spreads each line over its k cells, and adds up the lines that overlap.
            (high, low), at = wide_multiply(newly, board.ones[other]), 8 * (word + other)
            _subtract_bytes(low, 2 * board.k - 1 - at, scores + at * step, step)
            _subtract_bytes(high, 2 * board.k - 9 - at, scores + (at + 8) * step, step)


@inline
def find_liveliest(board: Board, state: RuleState, ply: int, given: Pointer, out: Pointer) -> None:
    mover = mover_at(board, ply)
    scores, unspoiled = state.liveliest + mover * SCORE_STRIDE, state.unspoiled + mover * board.slots
    read = state.cursors[LIVELIEST_READ + mover]
    state.cursors[LIVELIEST_READ + mover] = ply
    if not read:
        copy_items(state.lines_at, scores, board.cells)
        copy_items(board.is_line, unspoiled, board.slots)
    for earlier in range(read + (mover_at(board, read) == mover), ply, 2):  # the opponent's moves since then
        cell = board.moves[earlier]
        first_slots, steps = (
            board.first_slots + DIRECTIONS * cell,
            (1, board.columns, board.columns + 1, board.columns - 1),
        )
        for direction in range(DIRECTIONS):
            first_score = scores + (cell - (board.k - 1) * steps[direction])
            _spoil(board, unspoiled + first_slots[direction], first_score, steps[direction])
    keep_highest(scores, given, board.words, out)


@routine
def find_solved_best(board: Board, solved: Solved, mover: int, by_speed: bool, given: Pointer, out: Pointer) -> None:
    key = choices = 0
    for place in range(solved.layout.places):
        owner = board.owners[solved.cell_at[place]]
        key |= (owner != EMPTY) << (place + (owner & 1) * HALF)
        choices |= has_cell(given, solved.cell_at[place]) << place
    choices = best_places(solved, key, choices, mover, by_speed)
    zero_items(out, board.words)
    for place in range(solved.layout.places):
        add_cell(out, solved.cell_at[place], (choices >> place) & 1)
