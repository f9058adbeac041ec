"""Runs the incremental interpreter on positions that are given as keys, as planes/offers.py does for the planes."""

import numpy as np

from ttt_fast.game import Position
from ttt_fast.kernels.base.jit import inline, kernel
from ttt_fast.kernels.base.keys import HALF, LOW_HALF, Words
from ttt_fast.kernels.base.pointers import Pointer, integers
from ttt_fast.kernels.base.words import lowest_bit
from ttt_fast.kernels.board.board import Board, go_back_to_start, make_listed, mover_at, new_board, set_up
from ttt_fast.kernels.board.cell_sets import has_cell
from ttt_fast.kernels.incremental.evaluator import evaluate, fork_alerts, threat_alerts
from ttt_fast.kernels.incremental.player import BoardPlayer, new_board_player
from ttt_fast.kernels.incremental.rule_state import RuleState, begin_game, new_rule_state
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.lookahead.rules import Lookahead, lookahead_for
from ttt_fast.rules.program import Program


def offers_on_board(
    start: Position, solved: Solved | None, program: Program, keys: Words, seeds: Words, stop: Pointer
) -> Words:
    """[tosses, position, word]: the places offered. A rule that samples begins from the position's seed."""
    board, player = new_board(start, most_lacking=2), new_board_player(program)
    state = new_rule_state(start.game, board, [program, program])
    masks, cell_at = np.zeros((1 << player.coins, *keys.shape), np.int64), integers(start.open_cells)
    with lookahead_for(start, [program, program], stop) as lookahead:
        _find_offers(board, state, solved, lookahead, player, start.ply, cell_at, Pointer(keys), Pointer(seeds), masks)
    return masks


@inline
def _load(board: Board, start: int, cell_at: Pointer, key: Pointer, width: int) -> int:
    """Returns the ply."""
    end = start
    for first in range(start, start + 2):
        ply = first
        for word in range(width):
            places = (key[word] >> (mover_at(board, first) * HALF)) & LOW_HALF
            while places:
                board.moves[ply] = cell_at[word * HALF + lowest_bit(places)]
                places, ply, end = places & (places - 1), ply + 2, end + 1
    go_back_to_start(board)
    make_listed(board, start, end)
    return end


@kernel
def _find_offers(
    board: Board,
    state: RuleState,
    solved: Solved | None,
    lookahead: Lookahead | None,
    player: BoardPlayer,
    start: int,
    cell_at: Pointer,
    keys: Pointer,
    seeds: Pointer,
    masks: Words,
) -> None:
    set_up(board, start)
    for position in range(masks.shape[1]):
        if lookahead is not None and lookahead.stop[0]:
            return
        ply = _load(board, start, cell_at, keys + position * masks.shape[2], masks.shape[2])
        begin_game(state)
        mover, state.seed[0] = mover_at(board, ply), seeds[position]
        alerts = threat_alerts(board, state, mover) | fork_alerts(board, state, mover)
        for tosses in range(len(masks)):
            found = evaluate(board, state, solved, lookahead, player, ply, alerts, tosses)
            offers = state.offers if found else board.open
            for place in range(board.cells - start if found or player.ends_at_random else 0):
                masks[tosses, position, place // HALF] |= has_cell(offers, cell_at[place]) << (place % HALF)
