"""A short cut past the interpreter, for as long as neither side has a threat or a fork.

At such a time the same rule decides a side's moves over and over: its first that is not spent. That is its *habit*.
"""

from ttt_fast.game import NO_MOVE
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import load_word
from ttt_fast.kernels.base.words import EACH_BYTE, likely, lowest_bit, unlikely
from ttt_fast.kernels.board.board import (
    CELL,
    THREATS,
    Board,
    draw_open_cell,
    entry_at,
    flip_open,
    has_lines_to_log,
    log_lines,
    mark,
    mover_at,
)
from ttt_fast.kernels.board.dice import Deck, Dice, deal
from ttt_fast.kernels.incremental.evaluator import fork_alerts
from ttt_fast.kernels.incremental.nearest import highest_level
from ttt_fast.kernels.incremental.notes import HABIT, NEAREST_READ, OWN_CURSORS, Notes
from ttt_fast.kernels.incremental.player import ALWAYS, DATA, FIELDS, BoardPlayer
from ttt_fast.rules.vocabulary import Op

_NONE, _DEALS, _NEAREST = 0, -1, -2  # any other habit is a tier, by where it lies in the player's data
QUIET, ALERTED, LINE_MADE = range(3)  # the state in which a run of moves leaves the game


@inline
def _find_habit(board: Board, notes: Notes, player: BoardPlayer, side: int) -> int:
    awake = load_word(notes.gates + side * notes.gate_count + player.usual_index) & (ALWAYS * EACH_BYTE)
    index = player.usual_index + (lowest_bit(awake) >> 3)
    if index >= player.length:
        return _DEALS if player.ends_at_random and not board.has_gravity else _NONE
    fields = player.instructions + index * FIELDS
    if awake and fields[0] == Op.TIERS:
        return fields[DATA] + 1 + notes.cursors[OWN_CURSORS + 2 * index + side] * board.words
    return _NEAREST if awake and fields[0] == Op.NEAREST else _NONE


@inline
def note_habit(board: Board, notes: Notes, player: BoardPlayer, ply: int) -> None:
    """For the mover's later moves. A player that tosses coins has none."""
    if not player.coins and ply + 2 >= player.usual_from:
        side = mover_at(board, ply)
        notes.cursors[HABIT + side] = _find_habit(board, notes, player, side)


@inline
def has_habit(notes: Notes, side: int) -> bool:
    return bool(notes.cursors[HABIT + side] != _NONE)


@inline
def _log_and_block(
    board: Board, notes: Notes, players: tuple[BoardPlayer, BoardPlayer], cell: int, ply: int
) -> tuple[int, int]:
    """Logs a move's lines, and plays on while a lone threat is simply blocked. Returns the state and the ply."""
    while True:
        side = mover_at(board, ply)
        old = board.log_ends[THREATS + side]
        if log_lines(board, cell, ply):
            return LINE_MADE, ply + 1
        ply, threats = ply + 1, board.log_ends[THREATS + side] - old
        if not threats:
            return ALERTED if fork_alerts(board, notes, side) else QUIET, ply
        if threats > 1 or not (players[0] if side else players[1]).blocks_by:
            return ALERTED, ply
        cell = entry_at(board, THREATS + side, old)[CELL]
        flip_open(board, cell)
        mark(board, cell, ply, 1 - side)


@routine
def play_by_habit(
    board: Board, notes: Notes, deck: Deck, players: tuple[BoardPlayer, BoardPlayer], ply: int, cards: int, dice: Dice
) -> tuple[int, int, int, Dice]:
    """Plays on from a position with no alert. Returns the state, the next ply, the cards left and the dice.

    It stops while still QUIET if the board is full, or if the mover's habit has no cell to offer.
    """
    side = mover_at(board, ply)
    while likely(ply < board.cells and has_habit(notes, side)):
        habit = notes.cursors[HABIT + side]
        if habit == _DEALS:
            cell, cards, dice = deal(deck, board.owners, cards, dice)
        else:
            if habit == _NEAREST:
                cells = highest_level(board, notes.nearness, notes.cursors + NEAREST_READ, ply)
            else:
                cells = (players[1] if side else players[0]).data + habit
            dice, cell = draw_open_cell(board, cells, notes.scratch, dice)
            if unlikely(cell == NO_MOVE):
                break
        flip_open(board, cell)
        mark(board, cell, ply, side)
        if likely(not has_lines_to_log(board, cell, side)):
            ply, side = ply + 1, 1 - side
        else:
            state, ply = _log_and_block(board, notes, players, cell, ply)
            if state != QUIET:
                return state, ply, cards, dice
            side = mover_at(board, ply)
    return QUIET, ply, cards, dice
