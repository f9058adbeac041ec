"""The rules about nearly complete lines: win, block, the scans, threat and the forks. They read the board's logs.

Two open cells are *partners* for a side when one of its lines lacks just those two. A cell with two partners is a fork.
"""

import numpy as np

from ttt_fast.game import EMPTY, NO_MOVE
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer, zero_items
from ttt_fast.kernels.board.board import CELL, DIRECTIONS, LINE, OTHER_CELL, PAIRS, THREATS, Board, entry_at, is_live
from ttt_fast.kernels.board.cell_sets import add_cell, has_cell
from ttt_fast.kernels.board.dice import Dice, draw_below
from ttt_fast.kernels.incremental.notes import FIRST_LIVE, LIVE_PAIRS, PAIRS_LISTED, PAIRS_READ, SUSPECTS, Notes


@inline
def has_threat(board: Board, notes: Notes, side: int) -> bool:
    """Whether `side` could win with one move. Entries that are dead stay dead, so none is looked at twice."""
    first, end = notes.cursors[FIRST_LIVE + side], board.log_ends[THREATS + side]
    while first < end and not is_live(board, entry_at(board, THREATS + side, first)):
        first += 1
    notes.cursors[FIRST_LIVE + side] = first
    return first < end


@inline
def find_completing_cells(board: Board, notes: Notes, side: int, out: Pointer) -> None:
    """Some of them may have been taken since."""
    zero_items(out, board.words)
    for index in range(notes.cursors[FIRST_LIVE + side], board.log_ends[THREATS + side]):
        add_cell(out, entry_at(board, THREATS + side, index)[CELL], 1)


@inline
def draw_completing_cell(board: Board, notes: Notes, side: int, dice: Dice) -> tuple[Dice, int]:
    """The dice, and one of the side's winning cells. A cell that completes two lines is no likelier than another."""
    first, count = notes.cursors[FIRST_LIVE + side], board.log_ends[THREATS + side] - notes.cursors[FIRST_LIVE + side]
    while True:
        dice, drawn = draw_below(dice, count)
        cell = entry_at(board, THREATS + side, first + drawn)[CELL]
        counts = board.owners[cell] == EMPTY
        for earlier in range(first, first + drawn):
            counts &= entry_at(board, THREATS + side, earlier)[CELL] != cell
        if counts:
            return dice, cell


@inline
def first_scanned(board: Board, notes: Notes, side: int, given: Pointer | None) -> int:
    """The given cell that completes the first of the side's threats, by direction and then by lowest cell."""
    least, cell = DIRECTIONS * board.cells, NO_MOVE
    for index in range(notes.cursors[FIRST_LIVE + side], board.log_ends[THREATS + side]):
        entry = entry_at(board, THREATS + side, index)
        order = np.uint32(entry[LINE]) // np.uint32(board.cells) * board.cells + board.line_cells[entry[LINE]]
        if order < least and (is_live(board, entry) if given is None else has_cell(given, entry[CELL])):
            least, cell = order, entry[CELL]
    return cell


@inline
def _live_pairs(board: Board, notes: Notes, side: int) -> tuple[Pointer, int]:
    """The numbers of the live entries in the side's log of pairs, and how many there are."""
    indices, count = notes.live_pairs + side * board.slots, notes.cursors[LIVE_PAIRS + side]
    for index in range(notes.cursors[PAIRS_LISTED + side], board.log_ends[PAIRS + side]):
        indices[count] = index
        count += 1
    live = 0
    for i in range(count):
        indices[live] = indices[i]
        live += is_live(board, entry_at(board, PAIRS + side, indices[i]))
    notes.cursors[PAIRS_LISTED + side], notes.cursors[LIVE_PAIRS + side] = board.log_ends[PAIRS + side], live
    return indices, live


@inline
def find_threat_moves(board: Board, notes: Notes, side: int, out: Pointer) -> None:
    indices, count = _live_pairs(board, notes, side)
    zero_items(out, board.words)
    for i in range(count):
        entry = entry_at(board, PAIRS + side, indices[i])
        add_cell(out, entry[CELL], 1)
        add_cell(out, entry[OTHER_CELL], 1)


@inline
def _links(board: Board, notes: Notes, side: int) -> Pointer:
    return notes.links + 4 * side * (board.slots + 1)


@inline
def _suspects(board: Board, notes: Notes, side: int) -> Pointer:
    return notes.suspects + 2 * side * board.slots


@inline
def _is_fork(board: Board, notes: Notes, side: int, cell: int, taken: int) -> bool:
    """Whether `cell` has two different partners, not counting the cell `taken`."""
    links, link, first = _links(board, notes, side), notes.first_link[side * board.cells + cell], NO_MOVE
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
def count_forks(board: Board, notes: Notes, side: int) -> int:
    """Leaves just the side's forks as its suspects, and returns how many entries that is. A fork may be there twice.

    An open cell that is no suspect has at most one open partner, which is first on its list.
    """
    read, count = notes.cursors[PAIRS_READ + side], notes.cursors[SUSPECTS + side]
    if read == board.log_ends[PAIRS + side] and not count:
        return 0
    first_link, links = notes.first_link + side * board.cells, _links(board, notes, side)
    suspects, forks = _suspects(board, notes, side), 0
    if not read:
        zero_items(first_link, board.cells)
    for i in range(count):
        cell = suspects[forks] = suspects[i]
        if board.owners[cell] == EMPTY:
            if _is_fork(board, notes, side, cell, NO_MOVE):
                forks += 1
            else:
                while first_link[cell] and board.owners[links[2 * first_link[cell]]] != EMPTY:
                    first_link[cell] = links[2 * first_link[cell] + 1]
    for index in range(read, board.log_ends[PAIRS + side]):
        entry = entry_at(board, PAIRS + side, index)
        if is_live(board, entry):
            suspects[forks] = entry[CELL]
            forks += _link(board, first_link, links, 2 * index + 2, entry[CELL], entry[OTHER_CELL])
            suspects[forks] = entry[OTHER_CELL]
            forks += _link(board, first_link, links, 2 * index + 3, entry[OTHER_CELL], entry[CELL])
    notes.cursors[PAIRS_READ + side], notes.cursors[SUSPECTS + side] = board.log_ends[PAIRS + side], forks
    return forks


@inline
def find_forks(board: Board, notes: Notes, side: int, out: Pointer) -> None:
    """`count_forks` must come first."""
    zero_items(out, board.words)
    for i in range(notes.cursors[SUSPECTS + side]):
        add_cell(out, _suspects(board, notes, side)[i], 1)


@routine
def find_fork_blocks(board: Board, notes: Notes, mover: int, out: Pointer) -> None:
    """What `block-fork` offers. `count_forks` must come first, for the opponent, and have found some."""
    them, forks = 1 - mover, _suspects(board, notes, 1 - mover)
    their_forks, ruled_out = notes.scratch, notes.scratch + board.words
    find_forks(board, notes, them, their_forks)
    zero_items(out, board.words)
    zero_items(ruled_out, board.words)
    indices, count = _live_pairs(board, notes, mover)
    for i in range(count):  # a threat will do, unless the reply that it forces is a fork
        entry = entry_at(board, PAIRS + mover, indices[i])
        a, b = entry[CELL], entry[OTHER_CELL]
        add_cell(out, a, 1)
        add_cell(out, b, 1)
        if has_cell(their_forks, a) | has_cell(their_forks, b):
            add_cell(ruled_out, a, int(_is_fork(board, notes, them, b, a)))
            add_cell(ruled_out, b, int(_is_fork(board, notes, them, a, b)))
    # Any other move must spoil every fork. To spoil the first, it must be that cell or one of its partners.
    links, link, cell = _links(board, notes, them), notes.first_link[them * board.cells + forks[0]], forks[0]
    while True:
        spoils_all = True
        for i in range(notes.cursors[SUSPECTS + them]):
            spoils_all = spoils_all and (forks[i] == cell or not _is_fork(board, notes, them, forks[i], cell))
        add_cell(out, cell, int(spoils_all))
        if not link:
            break
        cell, link = links[2 * link], links[2 * link + 1]
    for word in range(board.words):
        out[word] &= ~ruled_out[word]
