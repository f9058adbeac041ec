"""Plays games to their end, one after another and move by move, and counts or records them."""

from ttt_fast.game import DRAW, NO_MOVE, O, X
from ttt_fast.kernels.base.jit import inline, kernel, routine
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.results import Results
from ttt_fast.kernels.board.board import (
    CELL,
    ENTRY,
    THREATS,
    Board,
    draw_cell,
    entry_at,
    flip_open,
    go_back_to_start,
    log_lines,
    mark,
    mover_at,
    set_up,
    update_open,
)
from ttt_fast.kernels.board.dice import Deck, Dice, deal, draw_below, new_dice, reset_deck
from ttt_fast.kernels.incremental.bot_call import bot_move
from ttt_fast.kernels.incremental.evaluator import evaluate, find_alerts, offer_highest, urgent_move
from ttt_fast.kernels.incremental.notes import BOT_SEEDED, Notes, begin_game
from ttt_fast.kernels.incremental.player import ALWAYS, MY_THREAT, BoardPlayer
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.lookahead.depth_rules import Foresight
from ttt_fast.rules.vocabulary import Op


@routine
def _mark_random_moves(board: Board, deck: Deck, cards: int, dice: Dice, ply: int) -> tuple[int, int, Dice]:
    """Marks random moves until one needs `log_lines`, or the board is full. Most moves of most games are made here.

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
def _play_at_random(board: Board, deck: Deck, dice: Dice) -> tuple[int, int]:
    """`_play_game` for two players who have no rules, and so pay no heed to threats."""
    ply, cards = board.cells - deck.size, deck.size
    while ply < board.cells:
        ply, cards, dice = _mark_random_moves(board, deck, cards, dice, ply)
        if log_lines(board, board.moves[ply], ply):
            return ply + 1, board.line_outcomes[mover_at(board, ply)]
        ply += 1
    return ply, DRAW


@inline
def _play_quietly(
    board: Board, deck: Deck, cards: int, dice: Dice, ply: int, players: tuple[BoardPlayer, BoardPlayer]
) -> tuple[int, int, Dice, bool]:
    """Plays on while no rule need be run: random moves and the replies of `win, block` to a threat.

    There is no threat to begin with. Returns the next ply, the cards left, the dice, and whether a line is made.
    """
    while ply < board.cells:
        ply, cards, dice = _mark_random_moves(board, deck, cards, dice, ply)
        is_near = True
        while is_near:
            log = THREATS + mover_at(board, ply)
            old = board.log_ends[log]
            log_lines(board, board.moves[ply], ply)
            threats, cells = board.log_ends[log] - old, entry_at(board, log, old) + CELL
            if not threats:
                break
            ply += 1
            blocks_by = players[mover_at(board, ply)].blocks_by
            if threats == 2 and blocks_by == Op.BLOCK and players[log - THREATS].wins_by and cells[0] != cells[ENTRY]:
                dice, blocked = draw_below(dice, 2)  # and the other wins
                board.moves[ply], board.moves[ply + 1] = cells[ENTRY * blocked], cells[ENTRY * (1 - blocked)]
                return ply + 2, cards, dice, True
            if not blocks_by or threats > 1:
                return ply, cards, dice, False
            is_near = mark(board, cells[0], ply, mover_at(board, ply))
        ply += 1
    return ply, cards, dice, False


@inline
def _follow_rules(
    board: Board,
    notes: Notes,
    deck: Deck,
    solved: Solved | None,
    foresight: Foresight | None,
    player: BoardPlayer,
    ply: int,
    alerts: int,
    cards: int,
    dice: Dice,
) -> tuple[int, int, Dice]:
    """Tosses the player's coins, and draws one of the cells that it offers. Returns what `deal` does."""
    tosses = 0
    for coin in range(player.coins):
        dice, drawn = draw_below(dice, player.chances[2 * coin + 1])
        tosses |= (drawn < player.chances[2 * coin]) << coin
    notes.seed[0] = dice[0]
    if ply >= player.scores_from and alerts == ALWAYS and not tosses:
        found = offer_highest(board, notes, player, player.score_index, ply, 0, board.open, notes.offers)
    else:
        found = player.length > 0 and evaluate(board, notes, solved, foresight, player, ply, alerts, tosses)
    if found or (board.has_gravity and not player.ends_in_bot):
        dice, cell = draw_cell(board, notes.offers if found else board.open, dice)
        return cell, cards, dice
    if not player.ends_in_bot:
        return deal(deck, board.owners, cards, dice)
    mover, seed = mover_at(board, ply), 0
    if not notes.cursors[BOT_SEEDED + mover]:  # once in each game
        notes.cursors[BOT_SEEDED + mover] = 1
        dice, seed = draw_below(dice, 2**62)
        seed += 1
    dice, cell = bot_move(board, notes.bots[mover], mover, seed, dice)
    return cell, cards, dice


@inline
def _play_game(
    board: Board,
    notes: Notes,
    deck: Deck,
    solved: Solved | None,
    foresight: Foresight | None,
    players: tuple[BoardPlayer, BoardPlayer],
    dice: Dice,
) -> tuple[int, int]:
    """Returns the ply after the last move, and the outcome."""
    ply, cards = board.cells - deck.size, deck.size
    both_deal = players[X].deals_when_quiet and players[O].deals_when_quiet
    alerts, is_near, is_open_current = ALWAYS, True, True
    while ply < board.cells:
        mover = mover_at(board, ply)
        if is_near or alerts != ALWAYS:  # or else the last move cannot have changed them
            alerts = find_alerts(board, notes, mover, not both_deal)
        if both_deal and alerts == ALWAYS:
            ply, cards, dice, made_line = _play_quietly(board, deck, cards, dice, ply, players)
            if made_line:
                return ply, board.line_outcomes[mover_at(board, ply - 1)]
            is_near, is_open_current = True, False
        else:
            player = players[mover]
            dice, cell = urgent_move(board, notes, player, mover, alerts, dice)
            if cell != NO_MOVE and alerts & MY_THREAT:
                board.moves[ply] = cell  # it ends the game, so the lines need not be counted
                return ply + 1, board.line_outcomes[mover]
            if cell == NO_MOVE:
                if not is_open_current:
                    update_open(board)
                    is_open_current = True
                cell, cards, dice = _follow_rules(
                    board, notes, deck, solved, foresight, player, ply, alerts, cards, dice
                )
            is_near = mark(board, cell, ply, mover)
            flip_open(board, cell)
            if is_near and log_lines(board, cell, ply):
                return ply + 1, board.line_outcomes[mover]
            ply += 1
    return ply, DRAW


@kernel
def play_games(
    board: Board,
    notes: Notes,
    deck: Deck,
    solved: Solved | None,
    foresight: Foresight | None,
    x: BoardPlayer,
    o: BoardPlayer,
    results: Results,
    seed: int,
    first: int,
    games: int,
    stop: Pointer,
) -> None:
    """Plays `games` games on a new board, starting at game number `first`, or fewer if stop[0] is set.

    The deck has the start's open cells.
    """
    start = board.cells - deck.size
    set_up(board, start)
    for game in range(games):
        if stop[0]:
            return
        go_back_to_start(board)
        reset_deck(deck)
        begin_game(notes)
        dice = new_dice(seed, first + game)
        if x.length or o.length or x.ends_in_bot or o.ends_in_bot or board.has_gravity:
            end, outcome = _play_game(board, notes, deck, solved, foresight, (x, o), dice)
        else:
            end, outcome = _play_at_random(board, deck, dice)
        results.by_length[3 * (end - start) + outcome] += 1
        results.by_opening[3 * board.moves[start] + outcome] += 1
        if results.stride:
            results.outcomes[game] = outcome
            for depth in range(end - start):
                results.moves[depth * results.stride + game] = board.moves[start + depth]
