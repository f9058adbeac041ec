"""Games between players whose moves come straight from the deck, as long as neither side has a threat."""

from ttt_fast.game import DRAW, NO_MOVE, O, X
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.words import likely
from ttt_fast.kernels.board.board import CELL, ENTRY, THREATS, Board, entry_at, log_lines, mark, mover_at, update_open
from ttt_fast.kernels.board.dice import Deck, Dice, deal, draw_below
from ttt_fast.kernels.board.leads import Leads, add_mark, log_threats, only_block
from ttt_fast.kernels.incremental.choice import follow_rules, urgent_move
from ttt_fast.kernels.incremental.evaluator import threat_alerts
from ttt_fast.kernels.incremental.notes import FIRST_LIVE, Notes
from ttt_fast.kernels.incremental.player import ALWAYS, BoardPlayer
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.lookahead.depth_rules import Foresight
from ttt_fast.rules.vocabulary import Op


@routine
def _mark_random_moves(board: Board, deck: Deck, cards: int, dice: Dice, ply: int) -> tuple[int, int, Dice]:
    """Marks random moves until one needs `log_lines`, or the board is full.

    Returns the last move's ply, the cards left and the dice.
    """
    side, last = mover_at(board, ply), board.cells - 1
    while True:  # a move of each side in every round, so that neither side's counts have to be looked up again
        cell, cards, dice = deal(deck, board.owners, cards, dice)
        if mark(board, cell, ply, side) or ply == last:
            return ply, cards, dice
        cell, cards, dice = deal(deck, board.owners, cards, dice)
        if mark(board, cell, ply + 1, 1 - side) or ply + 1 == last:
            return ply + 1, cards, dice
        ply += 2


@inline
def play_at_random(board: Board, deck: Deck, ply: int, dice: Dice) -> tuple[int, int]:
    """For two players who have no rules. Returns the ply after the last move, and the outcome."""
    cards = deck.size
    while ply < board.cells:
        ply, cards, dice = _mark_random_moves(board, deck, cards, dice, ply)
        if log_lines(board, board.moves[ply], ply):
            return ply + 1, board.line_outcomes[mover_at(board, ply)]
        ply += 1
    return ply, DRAW


@inline
def _take_turn(
    board: Board, leads: Leads, deck: Deck, replier: BoardPlayer, side: int, cell: int, ply: int, cards: int, dice: Dice
) -> tuple[int, int, Dice]:
    """Plays `cell` where there is no threat, and returns the reply as `deal` does.

    The reply is NO_MOVE if the board is full, or if the move makes threats that are not simply blocked.
    """
    if likely(not add_mark(board, leads, cell, ply, side)):
        return deal(deck, board.owners, cards, dice) if likely(ply + 1 < board.cells) else (NO_MOVE, cards, dice)
    return only_block(board, leads, cell, side) if replier.blocks_by else NO_MOVE, cards, dice


@routine
def _play_quietly(
    board: Board, leads: Leads, deck: Deck, players: tuple[BoardPlayer, BoardPlayer], ply: int, cards: int, dice: Dice
) -> tuple[int, int, Dice]:
    """Takes turns until there is no reply. Returns the next ply, the cards left and the dice."""
    cell, cards, dice = deal(deck, board.owners, cards, dice)
    if mover_at(board, ply) == O:
        cell, cards, dice = _take_turn(board, leads, deck, players[X], O, cell, ply, cards, dice)
        ply += 1
    while cell != NO_MOVE:  # each side has its own copy of the code, in which its arithmetic is fixed
        cell, cards, dice = _take_turn(board, leads, deck, players[O], X, cell, ply, cards, dice)
        if cell == NO_MOVE:
            return ply + 1, cards, dice
        cell, cards, dice = _take_turn(board, leads, deck, players[X], O, cell, ply + 1, cards, dice)
        ply += 2
    return ply, cards, dice


@inline
def play_by_threats(
    board: Board,
    leads: Leads,
    notes: Notes,
    deck: Deck,
    solved: Solved | None,
    foresight: Foresight | None,
    players: tuple[BoardPlayer, BoardPlayer],
    ply: int,
    dice: Dice,
) -> tuple[int, int]:
    """For two players who deal when it is quiet. Returns what `play_at_random` does."""
    cards = deck.size
    while ply < board.cells:
        mover = mover_at(board, ply)
        alerts = threat_alerts(board, notes, mover)
        if alerts == ALWAYS:
            ply, cards, dice = _play_quietly(board, leads, deck, players, ply, cards, dice)
            side, last = mover_at(board, ply - 1), board.moves[ply - 1] + 0  # the sum is an int64, as other cells are
            log_threats(board, leads, last, ply - 1, side)
            first = notes.cursors[FIRST_LIVE + side]
            cells = entry_at(board, THREATS + side, first) + CELL
            has_two = board.log_ends[THREATS + side] == first + 2 and cells[0] != cells[ENTRY]
            if has_two and players[1 - side].blocks_by == Op.BLOCK and players[side].wins_by:
                dice, blocked = draw_below(dice, 2)  # and the other wins
                board.moves[ply], board.moves[ply + 1] = cells[ENTRY * blocked], cells[ENTRY * (1 - blocked)]
                return ply + 2, board.line_outcomes[side]
            continue
        player = players[mover]
        dice, cell = urgent_move(board, notes, player, mover, alerts, dice)
        if cell == NO_MOVE:
            update_open(board)
            cell, cards, dice = follow_rules(board, notes, deck, solved, foresight, player, ply, alerts, cards, dice)
        if add_mark(board, leads, cell, ply, mover) and log_threats(board, leads, cell, ply, mover):
            return ply + 1, board.line_outcomes[mover]
        ply += 1
    return ply, DRAW
