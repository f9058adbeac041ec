"""The incremental interpreter: it runs a program (see rules/program.py and player.py) on one position.

`evaluate` finds the cells that the program offers, and `follow_rules` chooses the move.
"""

from ttt_fast.game import EMPTY, NO_MOVE
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer, load_word, zero_items
from ttt_fast.kernels.base.words import EACH_BYTE, GOLDEN, lowest_bit, mix
from ttt_fast.kernels.board.board import Board, draw_open_cell, mover_at
from ttt_fast.kernels.board.bot_call import bot_move
from ttt_fast.kernels.board.cell_sets import add_cell, intersect
from ttt_fast.kernels.board.rng import Rng, Shuffle, draw_below, new_rng, next_shuffled
from ttt_fast.kernels.incremental.nearest import find_nearest
from ttt_fast.kernels.incremental.player import ALWAYS, DATA, FIELDS, MY_FORK, MY_THREAT, THEIR_THREAT, BoardPlayer
from ttt_fast.kernels.incremental.rule_state import BOT_SEEDED, NEAREST_READ, OWN_CURSORS, RuleState
from ttt_fast.kernels.incremental.rules import (
    count_forks,
    draw_completing_cell,
    find_completing_cells,
    find_fork_blocks,
    find_forks,
    find_liveliest,
    find_solved_best,
    find_threat_moves,
    first_scanned,
    has_threat,
)
from ttt_fast.kernels.incremental.scorer import find_highest
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.lookahead.minimax import find_highest_valued
from ttt_fast.kernels.lookahead.rules import (
    Lookahead,
    find_best_drops,
    find_forcing_drops,
    find_minimax,
    find_quickest_wins,
    load_position,
)
from ttt_fast.kernels.lookahead.uct import find_most_visited
from ttt_fast.rules.program import LOOK_AHEAD_OPS, NO_COIN
from ttt_fast.rules.vocabulary import ODD_CELLS, Op


@inline
def threat_alerts(board: Board, state: RuleState, mover: int) -> int:
    return ALWAYS | has_threat(board, state, mover) * MY_THREAT | has_threat(board, state, 1 - mover) * THEIR_THREAT


@inline
def fork_alerts(board: Board, state: RuleState, mover: int) -> int:
    alerts = 0
    for whose in range(2):
        alerts |= (count_forks(board, state, mover ^ whose) != 0) * (MY_FORK << whose)
    return alerts


@inline
def _offer_fixed_sets(board: Board, data: Pointer, full: Pointer, given: Pointer, nested: int, out: Pointer) -> bool:
    """full[0] counts the sets that are known to be full, which need no further look in this game."""
    for number in range(full[0], data[0]):
        if intersect(data + 1 + number * board.words, given, board.words, out):
            return True
        if not nested and not board.has_gravity:
            full[0] = number + 1
    return False


@inline
def _find_parity(board: Board, op: int, ply: int, coin: int) -> int:
    odd = coin
    if op != Op.COIN_PARITY and ply > 0:
        odd = int(op != Op.PARITY)
        for earlier in range(ply - 1, -1, -2):
            odd ^= (ODD_CELLS >> board.moves[earlier]) & 1
    return ODD_CELLS if odd else ~ODD_CELLS


@inline
def _find_opposite_corners(board: Board, mover: int, out: Pointer) -> bool:
    """Returns whether any corner is open."""
    zero_items(out, board.words)
    is_open = False
    for corner in (0, board.columns - 1, board.cells - board.columns, board.cells - 1):
        add_cell(out, corner, int(board.owners[board.cells - 1 - corner] == 1 - mover))
        is_open |= board.owners[corner] == EMPTY
    return is_open


@inline
def _find_wanted(
    board: Board, state: RuleState, solved: Solved | None, op: int, coin: int, ply: int, given: Pointer, out: Pointer
) -> bool:
    """Sets `out` to the cells that the rule would offer if they are given.

    Returns False if the rule is spent: it can offer nothing more in this game.
    """
    mover = mover_at(board, ply)
    if op in (Op.WIN, Op.BLOCK, Op.SCAN_WIN, Op.SCAN_BLOCK):
        side = mover ^ (op in (Op.BLOCK, Op.SCAN_BLOCK))
        if op in (Op.WIN, Op.BLOCK):
            find_completing_cells(board, state, side, out)
        else:
            zero_items(out, board.words)
            cell = first_scanned(board, state, side, given)
            add_cell(out, max(cell, 0), int(cell != NO_MOVE))
    elif op in (Op.FORK, Op.THEIR_FORK):
        find_forks(board, state, mover ^ (op == Op.THEIR_FORK), out)
    elif op == Op.BLOCK_FORK:
        find_fork_blocks(board, state, mover, out)
    elif op == Op.OPPOSITE_CORNER:
        return _find_opposite_corners(board, mover, out)
    elif op == Op.THREAT:
        find_threat_moves(board, state, mover, out)
    elif op == Op.LIVELIEST:
        find_liveliest(board, state, ply, given, out)
    elif op == Op.NEAREST:
        find_nearest(board, state.nearness, state.cursors + NEAREST_READ, ply, given, out)
    elif op == Op.NOT:
        for word in range(board.words):
            out[word] = ~given[word]
    elif op in (Op.COIN_PARITY, Op.PARITY, Op.REVERSE_PARITY):
        out[0] = _find_parity(board, op, ply, coin)
    elif solved is not None and op in (Op.OPTIMAL, Op.PERFECT):
        find_solved_best(board, solved, mover, op == Op.PERFECT, given, out)
    else:
        raise NotImplementedError("a rule's Op has no branch in _find_wanted")
    return True


@inline
def _next_seed(state: RuleState) -> int:
    state.seed[0] = mix(state.seed[0] ^ GOLDEN)
    return state.seed[0]


@inline
def offer_highest(
    board: Board, state: RuleState, player: BoardPlayer, index: int, ply: int, nested: int, given: Pointer, out: Pointer
) -> bool:
    """Runs the `score` that is instruction `index`."""
    mover = mover_at(board, ply)
    scorer = state.scorers[2 * player.data[player.instructions[index * FIELDS + DATA]] + mover]
    seed = _next_seed(state) if scorer.samples else 0
    read = state.cursors + OWN_CURSORS + 2 * index + mover
    return find_highest(board, scorer, read, ply, seed, nested | board.has_gravity, given, out)


@inline
def _look_ahead(
    board: Board, state: RuleState, lookahead: Lookahead, op: int, number: int, ply: int, given: Pointer, out: Pointer
) -> None:
    if op == Op.SOLVE:
        find_best_drops(lookahead, board, ply, number, given, out)
    elif op == Op.EVALUATE:
        find_highest_valued(
            lookahead.minimaxes[2 * number + mover_at(board, ply)], board, ply, lookahead.stop, given, out
        )
    elif op == Op.FORCING and board.has_gravity:
        find_forcing_drops(lookahead, board, ply, number, given, out)
    elif op == Op.FORCING:
        find_quickest_wins(lookahead, board, ply, number, 1, given, out)
    elif op == Op.MINIMAX:
        find_minimax(lookahead, board, ply, number, given, out)
    else:
        rng = new_rng(_next_seed(state), 0)
        find_most_visited(lookahead.tree, board, ply, number, rng, lookahead.stop, given, out)


@inline
def _toss(tosses: int, coin: int) -> int:
    """1 if the coin landed heads. The mask keeps the shift defined for NO_COIN."""
    return (tosses >> (coin & 63)) & 1


@routine
def evaluate(
    board: Board,
    state: RuleState,
    solved: Solved | None,
    lookahead: Lookahead | None,
    player: BoardPlayer,
    ply: int,
    alerts: int,
    tosses: int,
) -> bool:
    """Runs the instructions in order, until one at level 0 offers cells. Returns whether one does.

    The cells are then in `state.offers`. Coin c landed as bit c of `tosses`. A `random` that ends the program is left
    to the caller, who has a quicker way to draw an open cell.
    """
    # Bit n of `waiting` is set while the list at level n has begun, and none of its rules has offered a cell.
    waiting, mover = 1, mover_at(board, ply)
    gates, index, is_loaded = state.gates + mover * state.gate_count, 0, False
    while index < player.length:
        # Of the next eight instructions, go to the first whose gate an alert opens. If there is none, skip all eight.
        open_gates = load_word(gates + index) & (alerts * EACH_BYTE)
        index += lowest_bit(open_gates) >> 3
        if not open_gates:
            continue
        fields = player.instructions + index * FIELDS
        op, level, nested, coin, data = fields[0], fields[1], fields[2], fields[3], player.data + fields[DATA]
        offers = state.offers + level * board.words
        given = offers + board.words if nested else board.open  # the offers of its inner list, or the open cells
        if op == Op.NEST:
            # The inner list runs if it applies at this ply, any coin landed heads, and the outer list still waits.
            if data[1 + ply] & (coin == NO_COIN or tosses >> coin) & (waiting >> level):
                waiting |= 2 << level  # it begins one level up, with no offers
                zero_items(offers + board.words, board.words)
            else:
                index = data[0]  # skips it, and the rule that would have been given its offers
        elif (waiting >> level) & 1:
            cursor = state.cursors + OWN_CURSORS + 2 * index + mover
            if op == Op.FIXED_SETS:
                found = _offer_fixed_sets(board, data, cursor, given, nested, offers)
                may_offer_later = cursor[0] < data[0]  # some set is not yet known to be full
            elif op == Op.SCORE:
                found, may_offer_later = offer_highest(board, state, player, index, ply, nested, given, offers), True
            elif lookahead is not None and op in LOOK_AHEAD_OPS:
                if not is_loaded and op in (Op.FORCING, Op.MINIMAX):  # they search a copy of the board, made once
                    load_position(lookahead, board, ply)
                    is_loaded = True
                _look_ahead(board, state, lookahead, op, data[0], ply, given, offers)
                found, may_offer_later = intersect(offers, given, board.words, offers), True
            else:
                may_offer_later = _find_wanted(board, state, solved, op, _toss(tosses, coin), ply, given, offers)
                found = intersect(offers, board.open if op == Op.NOT else given, board.words, offers)
            if found and not level:
                return True
            if not may_offer_later:
                gates[index] = 0  # shut for the rest of this game
            waiting ^= found << level  # an inner list that has offered cells skips its other rules
        index += 1
    return False


@inline
def urgent_move(
    board: Board, state: RuleState, player: BoardPlayer, mover: int, alerts: int, rng: Rng
) -> tuple[Rng, int]:
    """A short cut past `follow_rules`: `rng`, and the win or block that the list begins with, or else NO_MOVE."""
    op, side = (player.wins_by, mover) if alerts & MY_THREAT else (player.blocks_by, 1 - mover)
    if not op or not alerts & (MY_THREAT | THEIR_THREAT):
        return rng, NO_MOVE
    if op in (Op.WIN, Op.BLOCK):
        return draw_completing_cell(board, state, side, rng)
    return rng, first_scanned(board, state, side, None)


@inline
def follow_rules(
    board: Board,
    state: RuleState,
    shuffle: Shuffle,
    solved: Solved | None,
    lookahead: Lookahead | None,
    player: BoardPlayer,
    ply: int,
    alerts: int,
    undrawn: int,
    rng: Rng,
) -> tuple[int, int, Rng]:
    """Tosses the player's coins, and draws one of the cells that it offers. Returns what `next_shuffled` does."""
    tosses = 0
    for coin in range(player.coins):
        rng, drawn = draw_below(rng, player.chances[2 * coin + 1])
        tosses |= (drawn < player.chances[2 * coin]) << coin
    state.seed[0] = rng[0]
    if player.usually_scores and ply >= player.usual_from and alerts == ALWAYS and not tosses:
        found = offer_highest(board, state, player, player.usual_index, ply, 0, board.open, state.offers)
    else:
        found = player.length > 0 and evaluate(board, state, solved, lookahead, player, ply, alerts, tosses)
    if found or (board.has_gravity and not player.ends_in_bot):
        rng, cell = draw_open_cell(board, state.offers if found else board.open, state.scratch, rng)
        return cell, undrawn, rng
    if not player.ends_in_bot:
        return next_shuffled(shuffle, board.owners, undrawn, rng)
    mover, seed = mover_at(board, ply), 0
    if not state.cursors[BOT_SEEDED + mover]:  # once in each game
        state.cursors[BOT_SEEDED + mover] = 1
        rng, seed = draw_below(rng, 2**62)
        seed += 1
    rng, cell = bot_move(board, state.bots[mover], mover, seed, rng)
    return cell, undrawn, rng
