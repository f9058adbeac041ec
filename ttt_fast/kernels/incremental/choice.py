"""One move of a game: the short cuts, and then the interpreter and what ends the program."""

from ttt_fast.game import NO_MOVE
from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.board.board import Board, draw_open_cell, mover_at
from ttt_fast.kernels.board.dice import Deck, Dice, deal, draw_below
from ttt_fast.kernels.incremental.bot_call import bot_move
from ttt_fast.kernels.incremental.evaluator import evaluate, offer_highest
from ttt_fast.kernels.incremental.line_rules import draw_completing_cell, first_scanned
from ttt_fast.kernels.incremental.notes import BOT_SEEDED, Notes
from ttt_fast.kernels.incremental.player import ALWAYS, MY_THREAT, THEIR_THREAT, BoardPlayer
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.lookahead.depth_rules import Foresight
from ttt_fast.rules.vocabulary import Op


@inline
def urgent_move(
    board: Board, notes: Notes, player: BoardPlayer, mover: int, alerts: int, dice: Dice
) -> tuple[Dice, int]:
    """A short cut past `follow_rules`: the dice, and the win or block that the list begins with, or else NO_MOVE."""
    op, side = (player.wins_by, mover) if alerts & MY_THREAT else (player.blocks_by, 1 - mover)
    if not op or not alerts & (MY_THREAT | THEIR_THREAT):
        return dice, NO_MOVE
    if op in (Op.WIN, Op.BLOCK):
        return draw_completing_cell(board, notes, side, dice)
    return dice, first_scanned(board, notes, side, None)


@inline
def follow_rules(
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
    if player.usually_scores and ply >= player.usual_from and alerts == ALWAYS and not tosses:
        found = offer_highest(board, notes, player, player.usual_index, ply, 0, board.open, notes.offers)
    else:
        found = player.length > 0 and evaluate(board, notes, solved, foresight, player, ply, alerts, tosses)
    if found or (board.has_gravity and not player.ends_in_bot):
        dice, cell = draw_open_cell(board, notes.offers if found else board.open, notes.scratch, dice)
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
