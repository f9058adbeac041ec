"""A board that keeps a count of each side's marks in every line, so that a move looks only at its own lines.

A *track* is a whole row, column or diagonal. All the tracks are laid end to end, and any k cells in a row there have a
*slot*: a byte that counts one side's marks in them. Slots that run over the end of a track are no lines, and are
ignored. A cell's lines in one direction are then k neighbouring bytes, so one 64-bit addition counts the move in all.

The counts begin so high that a line's top bit comes on when it is nearly complete. Only then is the line looked at.
If it holds none of the opponent's marks, it goes into a *log*: of threats, which lack one mark, or of pairs, which
lack two. An entry stays in its log until its move is taken back, and it is live as long as its cells are open.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game import EMPTY, NO_MOVE, Game, O, Position, X, cells_of, mask_of
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import (
    Pointer,
    add_to_word,
    aligned,
    copy_items,
    integers,
    load_word,
    struct,
    zero_items,
    zeros,
)
from ttt_fast.kernels.base.words import (
    EACH_BYTE,
    WORD_BITS,
    bit_length,
    count_bits,
    lowest_bit,
    shift_down,
    wrapping_add,
)
from ttt_fast.kernels.board.cell_sets import (
    GROUP,
    add_cell,
    as_cell_set,
    cells_scoring,
    count_cells,
    flip_cell,
    has_cell,
    intersect,
    nth_bit,
    nth_cell,
    padded_words,
    set_words,
)
from ttt_fast.kernels.board.rng import Rng, draw_below

DIRECTIONS = 4
THREATS, PAIRS = 0, 2  # the logs are numbered THREATS + side and PAIRS + side
ENTRY = 4  # numbers in a log's entry:
PLY, LINE, CELL, OTHER_CELL = range(ENTRY)


@struct
class Board(NamedTuple):
    cells: int
    columns: int
    k: int
    words: int  # in a set of cells
    slots: int
    first: int  # the side that moves on the empty board
    has_gravity: bool
    line_worth: int
    line_outcomes: Pointer  # [side]
    no_marks: int  # the count of a line that has none. A slot that is no line counts from 0, and is always lower.
    first_slots: Pointer  # [cell, direction]: the first of the k slots that hold the cell
    is_line: Pointer  # [slot]
    line_cells: Pointer  # the cells of slot s are line_cells[s : s + k]
    # k bytes that are 1, as words. The length is part of the type, so the usual k, up to 8, compiles to no loop.
    ones: tuple[int, ...]
    moves: Pointer  # [ply]: a cell
    logs: Pointer  # [log, slots, ENTRY]
    # The rest change with each move. They all lie in `state`, so one copy saves or restores a position.
    state_bytes: int
    state: Pointer
    start_state: Pointer
    open: Pointer  # a set of cells: the open ones that may be played. Words of 0 fill up its last GROUP.
    log_ends: Pointer  # [log]: how many entries it has
    owners: Pointer  # [cell]: X, O or EMPTY
    counts: Pointer  # [side, slot]


class Slots(NamedTuple):
    """As a Board has them."""

    first_slots: NDArray[np.int16]
    line_cells: NDArray[np.int16]
    is_line: NDArray[np.bool_]


@lru_cache(8)
def slots_of(game: Game) -> Slots:
    tracks = [track for of_direction in game.tracks for track in of_direction]
    order, track_at = np.concatenate(tracks), np.arange(len(tracks)).repeat([len(track) for track in tracks])
    before, after = game.k - 1, WORD_BITS  # room for the first cell's slots, and to read 64 from the last
    is_line = np.pad(track_at[:-before] == track_at[before:], (before, before + after))
    first_slots = np.argsort(order, kind="stable").reshape(game.cells, DIRECTIONS)
    return Slots(first_slots.astype(np.int16), np.pad(order, (before, after)).astype(np.int16), is_line)


def new_board(start: Position, most_lacking: int) -> Board:
    """The empty board of `start`. `set_up` adds the marks.

    It logs the lines that lack up to `most_lacking` marks: 0, 1 or 2. The fewer those are, the quicker is a move.
    """
    game, no_marks = start.game, 128 - max(start.game.k - most_lacking, 1)
    first_slots, line_cells, is_line = slots_of(game)
    parts: list[NDArray[Any]] = [
        np.array(as_cell_set(game.legal_moves(range(game.cells)), padded_words(game.cells) * WORD_BITS), np.int64),
        np.zeros(PAIRS + 2, np.int64),
        np.full(game.cells, EMPTY, np.int8),  # it is read 64 at a time, which may run on into the counts
        np.tile(np.where(is_line, no_marks, 0).astype(np.uint8), 2),
    ]
    state = aligned(np.concatenate([part.view(np.uint8) for part in parts]))
    pieces = np.split(state, np.cumsum([part.nbytes for part in parts[:-1]]))
    open_cells, log_ends, owners, counts = (
        Pointer(piece.view(part.dtype)) for piece, part in zip(pieces, parts, strict=True)
    )
    return Board(
        cells=game.cells,
        columns=game.columns,
        k=game.k,
        words=set_words(game.cells),
        slots=len(is_line),
        first=game.first,
        has_gravity=game.has_gravity,
        line_worth=game.line_worth,
        line_outcomes=integers(game.line_outcomes),
        no_marks=no_marks,
        first_slots=Pointer(first_slots),
        is_line=Pointer(is_line.view(np.int8)),
        line_cells=Pointer(line_cells),
        ones=tuple((np.arange(8 if game.k <= 8 else 32) < game.k).view(np.int64).tolist()),
        moves=Pointer(np.array([*_marks_in_turn(start), *start.open_cells], np.int16)),
        logs=zeros((PAIRS + 2) * len(is_line) * ENTRY, np.int16),
        state_bytes=len(state),
        state=Pointer(state),
        start_state=Pointer(aligned(state)),
        open=open_cells,
        log_ends=log_ends,
        owners=owners,
        counts=counts,
    )


def position_on(board: Board, game: Game) -> Position:
    """Where a kernel has left it."""
    x, o = (mask_of(np.flatnonzero(board.owners.array == side).tolist()) for side in (X, O))
    return Position(game, (x, o))


def _marks_in_turn(position: Position) -> list[int]:
    """Its marked cells, with the sides taking turns."""
    by_side = [list(cells_of(marks)) for marks in position.marks]
    return [by_side[(position.game.first + ply) % 2][ply // 2] for ply in range(position.ply)]


@inline
def mover_at(board: Board, ply: int) -> int:
    return (board.first + ply) & 1


@inline
def marks_in(board: Board, side: int, slot: int) -> int:
    """Below 0 if the slot is no line."""
    return board.counts[side * board.slots + slot] - board.no_marks


@inline
def entry_at(board: Board, log: int, index: int) -> Pointer:
    return board.logs + (log * board.slots + index) * ENTRY


@inline
def is_live(board: Board, entry: Pointer) -> int:
    """1 or 0. In a threat, both cells are the one that it lacks."""
    return (board.owners[entry[CELL]] & board.owners[entry[OTHER_CELL]]) >> 1


@inline
def _open_bit(board: Board, line: int, i: int) -> int:
    return (board.owners[board.line_cells[line + i]] >> 1) << i


@inline
def open_in(board: Board, line: int) -> int:
    """A bit for each of its cells that is open. Five are read whatever k is, so that the usual k needs no loop."""
    lacking = _open_bit(board, line, 0) | _open_bit(board, line, 1) | _open_bit(board, line, 2)
    lacking |= _open_bit(board, line, 3) | _open_bit(board, line, 4)
    for i in range(5, board.k):
        lacking |= _open_bit(board, line, i)
    return lacking & ((1 << board.k) - 1)


@inline
def log_line(board: Board, log: int, line: int, lacking: int, ply: int) -> None:
    """`lacking` is what `open_in` gives."""
    entry = entry_at(board, log, board.log_ends[log])
    entry[PLY], entry[LINE] = ply, line
    entry[CELL] = board.line_cells[line + lowest_bit(lacking)]
    entry[OTHER_CELL] = board.line_cells[line + bit_length(lacking) - 1]
    board.log_ends[log] += 1


@inline
def _nearly_complete(board: Board, own: Pointer, other: Pointer, slot: int, word: int) -> int:
    """A byte for each slot from `slot` on: 1 if its own count has the top bit, and the other side has no mark there."""
    blocked = wrapping_add(load_word(other + slot), (127 - board.no_marks) * EACH_BYTE)
    return shift_down(load_word(own + slot) & ~blocked, 7) & board.ones[word]


@inline
def has_lines_to_log(board: Board, cell: int, side: int) -> bool:
    """After `mark`, whose own answer costs less but is often a false alarm, which the CPU would mispredict."""
    first_slots, nearly = board.first_slots + DIRECTIONS * cell, 0
    for word in range(len(board.ones)):
        own, other = board.counts + side * board.slots + 8 * word, board.counts + (1 - side) * board.slots + 8 * word
        nearly |= _nearly_complete(board, own, other, first_slots[0], word)
        nearly |= _nearly_complete(board, own, other, first_slots[1], word)
        nearly |= _nearly_complete(board, own, other, first_slots[2], word)
        nearly |= _nearly_complete(board, own, other, first_slots[3], word)
    return nearly != 0


@inline
def log_lines(board: Board, cell: int, ply: int) -> bool:
    """Logs the nearly complete lines through the move that `mark` has just made. Returns whether one is complete."""
    side, first_slots, is_complete = mover_at(board, ply), board.first_slots + DIRECTIONS * cell, False
    for word in range(len(board.ones)):
        own, other = board.counts + side * board.slots + 8 * word, board.counts + (1 - side) * board.slots + 8 * word
        nearly = (  # bit 8i + d stands for slot i of direction d
            _nearly_complete(board, own, other, first_slots[0], word)
            | (_nearly_complete(board, own, other, first_slots[1], word) << 1)
            | (_nearly_complete(board, own, other, first_slots[2], word) << 2)
            | (_nearly_complete(board, own, other, first_slots[3], word) << 3)
        )
        while nearly:
            bit = lowest_bit(nearly)
            nearly &= nearly - 1
            line = first_slots[bit & 7] + 8 * word + (bit >> 3)
            lacks = board.k - marks_in(board, side, line)
            if lacks:
                log_line(board, side + 2 * (lacks - 1), line, open_in(board, line), ply)
            else:
                is_complete = True
    return is_complete


@inline
def _add_to_lines(counts: Pointer, first_slots: Pointer, amount: int) -> int:
    """Returns the four sums, ORed together."""
    # All four are read first, since a CPU may hold back a read until it knows where earlier writes go.
    across, down, falling, rising = first_slots[0], first_slots[1], first_slots[2], first_slots[3]
    straight = add_to_word(counts + across, amount) | add_to_word(counts + down, amount)
    return straight | add_to_word(counts + falling, amount) | add_to_word(counts + rising, amount)


@inline
def mark(board: Board, cell: int, ply: int, side: int) -> bool:
    """The heart of `make`, which leaves `board.open` to the caller. Returns whether `log_lines` must follow."""
    counts, first_slots, nearly = board.counts + side * board.slots, board.first_slots + DIRECTIONS * cell, 0
    for word in range(len(board.ones)):
        nearly |= _add_to_lines(counts + 8 * word, first_slots, board.ones[word]) & (board.ones[word] << 7)
    board.owners[cell], board.moves[ply] = side, cell
    return nearly != 0


@inline
def update_open(board: Board) -> None:
    """Takes from `board.open` the cells that `mark` has left there."""
    for word in range(board.words):
        board.open[word] &= cells_scoring(board.owners + word * WORD_BITS, EMPTY)


@inline
def flip_open(board: Board, cell: int) -> None:
    """Updates `board.open` for a move, or for taking it back. The moves may come in any order."""
    flip_cell(board.open, cell)
    if board.has_gravity and cell >= board.columns:
        flip_cell(board.open, cell - board.columns)


@inline
def make(board: Board, cell: int, ply: int) -> bool:
    """Makes the move that follows `ply` others. Returns whether it completes a line."""
    flip_open(board, cell)
    return mark(board, cell, ply, mover_at(board, ply)) and log_lines(board, cell, ply)


@inline
def take_back(board: Board, ply: int) -> None:
    """Undoes the last move, which followed `ply` others."""
    side, cell = mover_at(board, ply), board.moves[ply]
    for word in range(len(board.ones)):
        counts = board.counts + side * board.slots + 8 * word
        _add_to_lines(counts, board.first_slots + DIRECTIONS * cell, -board.ones[word])
    board.owners[cell] = EMPTY
    flip_open(board, cell)
    for log in (THREATS + side, PAIRS + side):
        while board.log_ends[log] and entry_at(board, log, board.log_ends[log] - 1)[PLY] == ply:
            board.log_ends[log] -= 1


@routine
def make_listed(board: Board, first_ply: int, end_ply: int) -> None:
    """Makes the moves that are already in `board.moves`."""
    for ply in range(first_ply, end_ply):
        make(board, board.moves[ply], ply)


@routine
def set_up(board: Board, start_ply: int) -> None:
    """Brings a new board to its start."""
    if board.k == 2:  # every line of the empty board is a pair
        for slot in range(board.slots):
            for side in range(2):
                if marks_in(board, side, slot) == 0:
                    log_line(board, PAIRS + side, slot, open_in(board, slot), -1)
    make_listed(board, 0, start_ply)
    copy_items(board.state, board.start_state, board.state_bytes)


@inline
def go_back_to_start(board: Board) -> None:
    copy_items(board.start_state, board.state, board.state_bytes)


@inline
def draw_cell(board: Board, cells: Pointer, rng: Rng) -> tuple[Rng, int]:
    """One of a set of cells, each with the same chance."""
    rng, rank = draw_below(rng, count_cells(cells, board.words))
    return rng, nth_cell(cells, board.words, rank)


@inline
def draw_open_cell(board: Board, cells: Pointer, scratch: Pointer, rng: Rng) -> tuple[Rng, int]:
    """As `draw_cell` does with the open cells of the set, or NO_MOVE if it has none.

    It reads at least GROUP words of `cells`. `scratch` is a set of cells.
    """
    if board.words > GROUP:
        if intersect(cells, board.open, board.words, scratch):
            return draw_cell(board, scratch, rng)
        return rng, NO_MOVE
    first, second = cells[0] & board.open[0], cells[1] & board.open[1]
    third, fourth = cells[2] & board.open[2], cells[3] & board.open[3]
    in_first, in_third = count_bits(first), count_bits(third)
    in_low_half = in_first + count_bits(second)
    count = in_low_half + (in_third + count_bits(fourth))
    if not count:
        return rng, NO_MOVE
    rng, rank = draw_below(rng, count)
    skipped = 0
    if rank >= in_low_half:
        first, second, in_first, rank, skipped = third, fourth, in_third, rank - in_low_half, 2
    if rank >= in_first:
        first, rank, skipped = second, rank - in_first, skipped + 1
    return rng, skipped * WORD_BITS + nth_bit(first, rank)


@inline
def winning_cell(board: Board, side: int) -> tuple[int, bool]:
    """A cell that would complete a line for `side`, or else NO_MOVE; and whether there are others."""
    found, are_several = NO_MOVE, False
    for index in range(board.log_ends[THREATS + side]):
        entry = entry_at(board, THREATS + side, index)
        if is_live(board, entry) and entry[CELL] != found:
            found, are_several = entry[CELL], found != NO_MOVE
    return found, are_several


@inline
def find_threats_and_forks(board: Board, side: int, partners: Pointer, out: Pointer, forks: Pointer) -> None:
    """Sets `out` to the cells that make a threat, and `forks` to those that make two with different winning cells."""
    zero_items(out, board.words)
    zero_items(forks, board.words)
    for index in range(board.log_ends[PAIRS + side]):
        entry = entry_at(board, PAIRS + side, index)
        if is_live(board, entry):
            for cell, partner in ((entry[CELL], entry[OTHER_CELL]), (entry[OTHER_CELL], entry[CELL])):
                add_cell(forks, cell, has_cell(out, cell) & (partners[cell] != partner))
                add_cell(out, cell, 1)
                partners[cell] = partner
