"""The rules that score each cell and keep the best: liveliest, optimal and perfect."""

from ttt_fast.game import EMPTY
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.keys import HALF
from ttt_fast.kernels.base.pointers import Pointer, add_to_word, copy_items, load_word, zero_items
from ttt_fast.kernels.base.words import wide_multiply
from ttt_fast.kernels.board.board import DIRECTIONS, Board, mover_at
from ttt_fast.kernels.board.cell_sets import add_cell, has_cell, keep_highest
from ttt_fast.kernels.incremental.notes import LIVELIEST_READ, SCORE_STRIDE, Notes
from ttt_fast.kernels.layers.layout import Solved, best_places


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
def find_liveliest(board: Board, notes: Notes, ply: int, given: Pointer, out: Pointer) -> None:
    mover = mover_at(board, ply)
    scores, unspoiled = notes.liveliest + mover * SCORE_STRIDE, notes.unspoiled + mover * board.slots
    read = notes.cursors[LIVELIEST_READ + mover]
    notes.cursors[LIVELIEST_READ + mover] = ply
    if not read:
        copy_items(notes.lines_at, scores, board.cells)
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
