"""Plays runs of moves without the interpreter, while a position is *quiet*: neither side has a threat or a fork.

Most moves on a large board are quiet. There are three short cuts, and the first that fits both players is the quickest.

play_at_random        Neither player has a rule, so every move comes from the shuffle.
play_by_threats       Both play at random until there is a threat, as `win, block` does. It keeps only the balances.
play_by_quiet_rules   A side's *quiet rule* is its first that can still offer a cell in a quiet position. That rule
                      decides move after move. If it is a fixed set, `nearest` or `random`, it is run alone.
"""

from ttt_fast.game import DRAW, NO_MOVE, O, X
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import load_word
from ttt_fast.kernels.base.words import EACH_BYTE, likely, lowest_bit, unlikely
from ttt_fast.kernels.board.balances import Balances, add_mark, log_threats, only_block
from ttt_fast.kernels.board.board import (
    CELL,
    ENTRY,
    THREATS,
    Board,
    draw_open_cell,
    entry_at,
    flip_open,
    has_lines_to_log,
    log_lines,
    mark,
    mover_at,
    update_open,
)
from ttt_fast.kernels.board.rng import Rng, Shuffle, draw_below, next_shuffled
from ttt_fast.kernels.incremental.evaluator import follow_rules, fork_alerts, threat_alerts, urgent_move
from ttt_fast.kernels.incremental.nearest import highest_level
from ttt_fast.kernels.incremental.player import ALWAYS, DATA, FIELDS, BoardPlayer
from ttt_fast.kernels.incremental.rule_state import FIRST_LIVE, NEAREST_READ, OWN_CURSORS, QUIET_RULE, RuleState
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.lookahead.rules import Lookahead
from ttt_fast.rules.vocabulary import Op


@routine
def _mark_random_moves(board: Board, shuffle: Shuffle, undrawn: int, rng: Rng, ply: int) -> tuple[int, int, Rng]:
    """Marks random moves until one needs `log_lines`, or the board is full.

    Returns the last move's ply, `undrawn` and `rng`.
    """
    side, last = mover_at(board, ply), board.cells - 1
    while True:  # a move of each side in every round, so that neither side's counts have to be looked up again
        cell, undrawn, rng = next_shuffled(shuffle, board.owners, undrawn, rng)
        if mark(board, cell, ply, side) or ply == last:
            return ply, undrawn, rng
        cell, undrawn, rng = next_shuffled(shuffle, board.owners, undrawn, rng)
        if mark(board, cell, ply + 1, 1 - side) or ply + 1 == last:
            return ply + 1, undrawn, rng
        ply += 2


@inline
def play_at_random(board: Board, shuffle: Shuffle, ply: int, rng: Rng) -> tuple[int, int]:
    """For two players who have no rules. Returns the ply after the last move, and the outcome."""
    undrawn = shuffle.size
    while ply < board.cells:
        ply, undrawn, rng = _mark_random_moves(board, shuffle, undrawn, rng, ply)
        if log_lines(board, board.moves[ply], ply):
            return ply + 1, board.line_outcomes[mover_at(board, ply)]
        ply += 1
    return ply, DRAW


@inline
def _take_turn(
    board: Board,
    balances: Balances,
    shuffle: Shuffle,
    replier: BoardPlayer,
    side: int,
    cell: int,
    ply: int,
    undrawn: int,
    rng: Rng,
) -> tuple[int, int, Rng]:
    """Plays `cell` where there is no threat, and returns the reply as `next_shuffled` does.

    The reply is NO_MOVE if the board is full, or if the move makes threats that are not simply blocked.
    """
    if likely(not add_mark(board, balances, cell, ply, side)):
        return (
            next_shuffled(shuffle, board.owners, undrawn, rng)
            if likely(ply + 1 < board.cells)
            else (NO_MOVE, undrawn, rng)
        )
    return only_block(board, balances, cell, side) if replier.blocks_by else NO_MOVE, undrawn, rng


@routine
def _play_quietly(
    board: Board,
    balances: Balances,
    shuffle: Shuffle,
    players: tuple[BoardPlayer, BoardPlayer],
    ply: int,
    undrawn: int,
    rng: Rng,
) -> tuple[int, int, Rng]:
    """Takes turns until there is no reply. Returns the next ply, `undrawn` and `rng`."""
    cell, undrawn, rng = next_shuffled(shuffle, board.owners, undrawn, rng)
    if mover_at(board, ply) == O:
        cell, undrawn, rng = _take_turn(board, balances, shuffle, players[X], O, cell, ply, undrawn, rng)
        ply += 1
    while cell != NO_MOVE:  # each side has its own copy of the code, in which its arithmetic is fixed
        cell, undrawn, rng = _take_turn(board, balances, shuffle, players[O], X, cell, ply, undrawn, rng)
        if cell == NO_MOVE:
            return ply + 1, undrawn, rng
        cell, undrawn, rng = _take_turn(board, balances, shuffle, players[X], O, cell, ply + 1, undrawn, rng)
        ply += 2
    return ply, undrawn, rng


@inline
def play_by_threats(
    board: Board,
    balances: Balances,
    state: RuleState,
    shuffle: Shuffle,
    solved: Solved | None,
    lookahead: Lookahead | None,
    players: tuple[BoardPlayer, BoardPlayer],
    ply: int,
    rng: Rng,
) -> tuple[int, int]:
    """For two players who move at random while there is no threat. Returns what `play_at_random` does."""
    undrawn = shuffle.size
    while ply < board.cells:
        mover = mover_at(board, ply)
        alerts = threat_alerts(board, state, mover)
        if alerts == ALWAYS:
            ply, undrawn, rng = _play_quietly(board, balances, shuffle, players, ply, undrawn, rng)
            side, last = mover_at(board, ply - 1), board.moves[ply - 1] + 0  # the sum is an int64, as other cells are
            log_threats(board, balances, last, ply - 1, side)
            first = state.cursors[FIRST_LIVE + side]
            cells = entry_at(board, THREATS + side, first) + CELL
            has_two = board.log_ends[THREATS + side] == first + 2 and cells[0] != cells[ENTRY]
            if has_two and players[1 - side].blocks_by == Op.BLOCK and players[side].wins_by:
                rng, blocked = draw_below(rng, 2)  # and the other wins
                board.moves[ply], board.moves[ply + 1] = cells[ENTRY * blocked], cells[ENTRY * (1 - blocked)]
                return ply + 2, board.line_outcomes[side]
            continue
        player = players[mover]
        rng, cell = urgent_move(board, state, player, mover, alerts, rng)
        if cell == NO_MOVE:
            update_open(board)
            cell, undrawn, rng = follow_rules(
                board, state, shuffle, solved, lookahead, player, ply, alerts, undrawn, rng
            )
        if add_mark(board, balances, cell, ply, mover) and log_threats(board, balances, cell, ply, mover):
            return ply + 1, board.line_outcomes[mover]
        ply += 1
    return ply, DRAW


_NONE, _RANDOM, _NEAREST = 0, -1, -2  # any other quiet rule is a fixed set, by its offset in the player's data
QUIET, ALERTED, LINE_MADE = range(3)  # the status in which a run of moves leaves the game


@inline
def _find_quiet_rule(board: Board, state: RuleState, player: BoardPlayer, side: int) -> int:
    awake = load_word(state.gates + side * state.gate_count + player.usual_index) & (ALWAYS * EACH_BYTE)
    index = player.usual_index + (lowest_bit(awake) >> 3)
    if index >= player.length:
        return _RANDOM if player.ends_at_random and not board.has_gravity else _NONE
    fields = player.instructions + index * FIELDS
    if awake and fields[0] == Op.FIXED_SETS:
        return fields[DATA] + 1 + state.cursors[OWN_CURSORS + 2 * index + side] * board.words
    return _NEAREST if awake and fields[0] == Op.NEAREST else _NONE


@inline
def update_quiet_rule(board: Board, state: RuleState, player: BoardPlayer, ply: int) -> None:
    """For the mover's later moves. A player that tosses coins has none."""
    if not player.coins and ply + 2 >= player.usual_from:
        side = mover_at(board, ply)
        state.cursors[QUIET_RULE + side] = _find_quiet_rule(board, state, player, side)


@inline
def has_quiet_rule(state: RuleState, side: int) -> bool:
    return bool(state.cursors[QUIET_RULE + side] != _NONE)


@inline
def _log_and_block(
    board: Board, state: RuleState, players: tuple[BoardPlayer, BoardPlayer], cell: int, ply: int
) -> tuple[int, int]:
    """Logs a move's lines, and plays on while a lone threat is simply blocked. Returns the status and the ply."""
    while True:
        side = mover_at(board, ply)
        old = board.log_ends[THREATS + side]
        if log_lines(board, cell, ply):
            return LINE_MADE, ply + 1
        ply, threats = ply + 1, board.log_ends[THREATS + side] - old
        if not threats:
            return ALERTED if fork_alerts(board, state, side) else QUIET, ply
        if threats > 1 or not (players[0] if side else players[1]).blocks_by:
            return ALERTED, ply
        cell = entry_at(board, THREATS + side, old)[CELL]
        flip_open(board, cell)
        mark(board, cell, ply, 1 - side)


@routine
def play_by_quiet_rules(
    board: Board,
    state: RuleState,
    shuffle: Shuffle,
    players: tuple[BoardPlayer, BoardPlayer],
    ply: int,
    undrawn: int,
    rng: Rng,
) -> tuple[int, int, int, Rng]:
    """Plays on from a position with no alert. Returns the status, the next ply, `undrawn` and `rng`.

    It stops while still QUIET if the board is full, or if the mover's quiet rule has no cell to offer.
    """
    side = mover_at(board, ply)
    while likely(ply < board.cells and has_quiet_rule(state, side)):
        rule = state.cursors[QUIET_RULE + side]
        if rule == _RANDOM:
            cell, undrawn, rng = next_shuffled(shuffle, board.owners, undrawn, rng)
        else:
            if rule == _NEAREST:
                cells = highest_level(board, state.nearness, state.cursors + NEAREST_READ, ply)
            else:
                cells = (players[1] if side else players[0]).data + rule
            rng, cell = draw_open_cell(board, cells, state.scratch, rng)
            if unlikely(cell == NO_MOVE):
                break
        flip_open(board, cell)
        mark(board, cell, ply, side)
        if likely(not has_lines_to_log(board, cell, side)):
            ply, side = ply + 1, 1 - side
        else:
            status, ply = _log_and_block(board, state, players, cell, ply)
            if status != QUIET:
                return status, ply, undrawn, rng
            side = mover_at(board, ply)
    return QUIET, ply, undrawn, rng
