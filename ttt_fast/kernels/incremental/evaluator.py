"""The incremental interpreter: it runs a program (see rules/program.py and player.py) on one position."""

from ttt_fast.game import EMPTY, NO_MOVE
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer, load_word, zero_items
from ttt_fast.kernels.base.words import EACH_BYTE, GOLDEN, lowest_bit, mix
from ttt_fast.kernels.board.board import Board, mover_at
from ttt_fast.kernels.board.cell_sets import add_cell, intersect
from ttt_fast.kernels.board.dice import new_dice
from ttt_fast.kernels.incremental.line_rules import (
    count_forks,
    find_completing_cells,
    find_fork_blocks,
    find_forks,
    find_threat_moves,
    first_scanned,
    has_threat,
)
from ttt_fast.kernels.incremental.nearest import find_nearest
from ttt_fast.kernels.incremental.notes import NEAREST_READ, OWN_CURSORS, Notes
from ttt_fast.kernels.incremental.player import ALWAYS, DATA, FIELDS, MY_FORK, MY_THREAT, THEIR_THREAT, BoardPlayer
from ttt_fast.kernels.incremental.scorer import find_highest
from ttt_fast.kernels.incremental.scoring_rules import find_liveliest, find_solved_best
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.lookahead.depth_rules import Foresight, find_minimax, find_quickest_wins, load_position
from ttt_fast.kernels.lookahead.uct import find_most_visited
from ttt_fast.kernels.lookahead.variant_rules import find_best_drops, find_by_every_move
from ttt_fast.rules.program import LOOK_AHEAD_OPS, NO_COIN
from ttt_fast.rules.vocabulary import ODD_CELLS, Op


@inline
def threat_alerts(board: Board, notes: Notes, mover: int) -> int:
    return ALWAYS | has_threat(board, notes, mover) * MY_THREAT | has_threat(board, notes, 1 - mover) * THEIR_THREAT


@inline
def fork_alerts(board: Board, notes: Notes, mover: int) -> int:
    alerts = 0
    for whose in range(2):
        alerts |= (count_forks(board, notes, mover ^ whose) != 0) * (MY_FORK << whose)
    return alerts


@inline
def _offer_tiers(board: Board, data: Pointer, spent: Pointer, given: Pointer, nested: int, out: Pointer) -> bool:
    """spent[0] counts the tiers that are known to be full, which need no further look in this game."""
    for tier in range(spent[0], data[0]):
        if intersect(data + 1 + tier * board.words, given, board.words, out):
            return True
        if not nested and not board.has_gravity:
            spent[0] = tier + 1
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
    board: Board, notes: Notes, solved: Solved | None, op: int, coin: int, ply: int, given: Pointer, out: Pointer
) -> bool:
    """Sets `out` to the cells that the rule would offer if they are given.

    Returns False if the rule is spent: it can offer nothing more in this game.
    """
    mover = mover_at(board, ply)
    if op in (Op.WIN, Op.BLOCK, Op.SCAN_WIN, Op.SCAN_BLOCK):
        side = mover ^ (op in (Op.BLOCK, Op.SCAN_BLOCK))
        if op in (Op.WIN, Op.BLOCK):
            find_completing_cells(board, notes, side, out)
        else:
            zero_items(out, board.words)
            cell = first_scanned(board, notes, side, given)
            add_cell(out, max(cell, 0), int(cell != NO_MOVE))
    elif op in (Op.FORK, Op.THEIR_FORK):
        find_forks(board, notes, mover ^ (op == Op.THEIR_FORK), out)
    elif op == Op.BLOCK_FORK:
        find_fork_blocks(board, notes, mover, out)
    elif op == Op.OPPOSITE_CORNER:
        return _find_opposite_corners(board, mover, out)
    elif op == Op.THREAT:
        find_threat_moves(board, notes, mover, out)
    elif op == Op.LIVELIEST:
        find_liveliest(board, notes, ply, given, out)
    elif op == Op.NEAREST:
        find_nearest(board, notes.nearness, notes.cursors + NEAREST_READ, ply, given, out)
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
def _next_seed(notes: Notes) -> int:
    notes.seed[0] = mix(notes.seed[0] ^ GOLDEN)
    return notes.seed[0]


@inline
def offer_highest(
    board: Board, notes: Notes, player: BoardPlayer, index: int, ply: int, nested: int, given: Pointer, out: Pointer
) -> bool:
    """Runs the `score` that is instruction `index`."""
    mover = mover_at(board, ply)
    scorer = notes.scorers[2 * player.data[player.instructions[index * FIELDS + DATA]] + mover]
    seed = _next_seed(notes) if scorer.samples else 0
    read = notes.cursors + OWN_CURSORS + 2 * index + mover
    return find_highest(board, scorer, read, ply, seed, nested | board.has_gravity, given, out)


@inline
def _look_ahead(
    board: Board, notes: Notes, foresight: Foresight, op: int, number: int, ply: int, given: Pointer, out: Pointer
) -> None:
    if op == Op.SOLVE:
        find_best_drops(foresight, board, ply, number, given, out)
    elif op != Op.MCTS and not foresight.marks_never_harm:
        find_by_every_move(foresight, board, ply, op, number, given, out)
    elif op == Op.FORCING:
        find_quickest_wins(foresight, board, ply, number, 1, given, out)
    elif op == Op.MINIMAX:
        find_minimax(foresight, board, ply, number, given, out)
    else:
        dice = new_dice(_next_seed(notes), 0)
        find_most_visited(foresight.tree, board, ply, number, dice, foresight.stop, given, out)


@routine
def evaluate(
    board: Board,
    notes: Notes,
    solved: Solved | None,
    foresight: Foresight | None,
    player: BoardPlayer,
    ply: int,
    alerts: int,
    tosses: int,
) -> bool:
    """Returns whether a rule offers cells, which are then in `notes.offers`. Coin c landed as bit c of `tosses`.

    A `random` that ends the program is left to the caller, who has a quicker way to draw an open cell.
    """
    waiting, mover = 1, mover_at(board, ply)  # a bit for each level that waits
    gates, index, is_loaded = notes.gates + mover * notes.gate_count, 0, False
    while index < player.length:
        awake = load_word(gates + index) & (alerts * EACH_BYTE)
        index += lowest_bit(awake) >> 3
        if not awake:
            continue
        fields = player.instructions + index * FIELDS
        op, level, nested, coin, data = fields[0], fields[1], fields[2], fields[3], player.data + fields[DATA]
        offers = notes.offers + level * board.words
        given = offers + board.words if nested else board.open
        if op == Op.NEST:
            if data[1 + ply] & (coin == NO_COIN or tosses >> coin) & (waiting >> level):
                waiting |= 2 << level
                zero_items(offers + board.words, board.words)
            else:
                index = data[0]
        elif (waiting >> level) & 1:
            cursor = notes.cursors + OWN_CURSORS + 2 * index + mover
            if op == Op.TIERS:
                found = _offer_tiers(board, data, cursor, given, nested, offers)
                goes_on = cursor[0] < data[0]
            elif op == Op.SCORE:
                found, goes_on = offer_highest(board, notes, player, index, ply, nested, given, offers), True
            elif foresight is not None and op in LOOK_AHEAD_OPS:
                if not is_loaded and op in (Op.FORCING, Op.MINIMAX):
                    load_position(foresight, board, ply)
                    is_loaded = True
                _look_ahead(board, notes, foresight, op, data[0], ply, given, offers)
                found, goes_on = intersect(offers, given, board.words, offers), True
            else:
                goes_on = _find_wanted(board, notes, solved, op, (tosses >> (coin & 63)) & 1, ply, given, offers)
                found = intersect(offers, board.open if op == Op.NOT else given, board.words, offers)
            if found and not level:
                return True
            if not goes_on:
                gates[index] = 0
            waiting ^= found << level
        index += 1
    return False
