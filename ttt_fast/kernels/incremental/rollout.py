"""Plays games to their end, one after another and move by move, and counts or records them."""

from ttt_fast.game import DRAW, NO_MOVE
from ttt_fast.kernels.base.jit import inline, kernel, routine
from ttt_fast.kernels.base.pointers import Lists, Pointer, span
from ttt_fast.kernels.base.results import Results
from ttt_fast.kernels.board.balances import Balances, add_mark, log_threats, reset_balances, set_up_balances
from ttt_fast.kernels.board.board import (
    Board,
    flip_open,
    go_back_to_start,
    log_lines,
    make_listed,
    mark,
    mover_at,
    set_up,
)
from ttt_fast.kernels.board.rng import Rng, Shuffle, new_rng, reset_shuffle
from ttt_fast.kernels.incremental.evaluator import follow_rules, fork_alerts, threat_alerts, urgent_move
from ttt_fast.kernels.incremental.player import ALWAYS, MY_THREAT, BoardPlayer
from ttt_fast.kernels.incremental.rule_state import RuleState, begin_game
from ttt_fast.kernels.incremental.short_cuts import (
    LINE_MADE,
    QUIET,
    has_quiet_rule,
    play_at_random,
    play_by_quiet_rules,
    play_by_threats,
    update_quiet_rule,
)
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.lookahead.rules import Lookahead


@routine
def _play_by_rules(
    board: Board,
    state: RuleState,
    shuffle: Shuffle,
    solved: Solved | None,
    lookahead: Lookahead | None,
    players: tuple[BoardPlayer, BoardPlayer],
    ply: int,
    rng: Rng,
) -> tuple[int, int]:
    """For any two players. Returns the ply after the last move, and the outcome."""
    undrawn, is_quiet = shuffle.size, False
    while ply < board.cells:
        mover, alerts, cell = mover_at(board, ply), ALWAYS, NO_MOVE
        if not is_quiet:
            alerts = threat_alerts(board, state, mover)
            rng, cell = urgent_move(board, state, players[1] if mover else players[0], mover, alerts, rng)
            if cell == NO_MOVE:
                alerts |= fork_alerts(board, state, mover)
            elif alerts & MY_THREAT:
                board.moves[ply] = cell  # it ends the game, so the lines need not be counted
                return ply + 1, board.line_outcomes[mover]
            is_quiet = alerts == ALWAYS
        if is_quiet and has_quiet_rule(state, mover):
            status, ply, undrawn, rng = play_by_quiet_rules(board, state, shuffle, players, ply, undrawn, rng)
            mover, is_quiet = mover_at(board, ply), status == QUIET
            if status == LINE_MADE:
                return ply, board.line_outcomes[1 - mover]
            if not is_quiet or ply == board.cells:
                continue
        if cell == NO_MOVE:
            player = players[1] if mover else players[0]
            cell, undrawn, rng = follow_rules(
                board, state, shuffle, solved, lookahead, player, ply, alerts, undrawn, rng
            )
            if is_quiet:
                update_quiet_rule(board, state, player, ply)
        flip_open(board, cell)
        if mark(board, cell, ply, mover):
            if log_lines(board, cell, ply):
                return ply + 1, board.line_outcomes[mover]
            is_quiet = False
        ply += 1
    return ply, DRAW


@routine
def _list_opening(board: Board, openings: Lists, number: int, ply: int) -> int:
    """Writes that opening into `board.moves`, from `ply` on. Returns the ply after it."""
    for at in span(openings, number):
        board.moves[ply] = openings.items[at]
        ply += 1
    return ply


@routine
def _make_listed_on_balances(board: Board, balances: Balances, first_ply: int, end_ply: int) -> None:
    """As `make_listed` does, for `play_by_threats`."""
    for ply in range(first_ply, end_ply):
        cell, side = board.moves[ply] + 0, mover_at(board, ply)  # the sum is an int64, as other cells are
        if add_mark(board, balances, cell, ply, side):
            log_threats(board, balances, cell, ply, side)


@inline
def _begin_with_listed(board: Board, start: int, ply: int) -> None:
    go_back_to_start(board)
    if ply > start:
        make_listed(board, start, ply)


@kernel
def play_games(
    board: Board,
    balances: Balances,
    state: RuleState,
    shuffle: Shuffle,
    solved: Solved | None,
    lookahead: Lookahead | None,
    x: BoardPlayer,
    o: BoardPlayer,
    openings: Lists,
    opening_count: int,
    results: Results,
    seed: int,
    first: int,
    games: int,
    stop: Pointer,
) -> None:
    """Plays `games` games on a new board, starting at game number `first`, or fewer if stop[0] is set.

    The shuffle has the start's open cells. The games begin with the openings in turn, none of which may end a game.
    """
    start = board.cells - shuffle.size
    set_up(board, start)
    set_up_balances(board, balances, start)
    for game in range(games):
        if stop[0]:
            return
        reset_shuffle(shuffle)
        begin_game(state)
        rng = new_rng(seed, first + game)
        ply = _list_opening(board, openings, (first + game) % opening_count, start) if opening_count else start
        if not x.random_when_quiet or not o.random_when_quiet:
            _begin_with_listed(board, start, ply)
            end, outcome = _play_by_rules(board, state, shuffle, solved, lookahead, (x, o), ply, rng)
        elif x.length or o.length:
            reset_balances(board, balances)
            if ply > start:
                _make_listed_on_balances(board, balances, start, ply)
            end, outcome = play_by_threats(board, balances, state, shuffle, solved, lookahead, (x, o), ply, rng)
        else:
            _begin_with_listed(board, start, ply)
            end, outcome = play_at_random(board, shuffle, ply, rng)
        results.by_length[3 * (end - start) + outcome] += 1
        results.by_opening[3 * board.moves[start] + outcome] += 1
        if results.stride:
            results.outcomes[game] = outcome
            for depth in range(end - start):
                results.moves[depth * results.stride + game] = board.moves[start + depth]
