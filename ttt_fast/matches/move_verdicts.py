"""Judges the moves of many games at once: from a solved board, or as far as wins in one show.

Verdicts are true or false for [depth, MOVES or BLUNDERS or UNSETTLED, game].
"""

import numpy as np

from ttt_fast.game import NO_MOVE, Position, X
from ttt_fast.graph.positions import Array
from ttt_fast.graph.retrograde import scores_at
from ttt_fast.kernels.base.keys import HALF, place_numbers

MOVES, BLUNDERS, UNSETTLED = range(3)


def by_solution(start: Position, moves: Array) -> Array:
    """Of moves[depth, game], on a board that can be solved whole."""
    found, keys = np.zeros((len(moves), 3, moves.shape[1]), np.bool_), np.zeros(moves.shape[1], np.int64)
    place_of, before = place_numbers(start), np.sign(scores_at(start, 0, keys))
    for depth, cells in enumerate(moves):
        mover, going = (start.mover + depth) % 2, cells != NO_MOVE
        keys[going] |= 1 << (place_of[cells[going]] + mover * HALF)
        after = before.copy()
        after[going] = np.sign(scores_at(start, depth + 1, keys[going]))
        found[depth, MOVES], found[depth, BLUNDERS] = going, after < before if mover == X else after > before
        before = after
    return found


def by_wins_in_one(start: Position, moves: Array) -> Array:
    """Of moves[depth, game], as far as they show with no search.

    A move that wins is no blunder. One that misses a win in one, and leaves one to the other side, is.
    """
    is_move, (can_win, wins) = moves != NO_MOVE, _wins_in_one(start, moves)
    is_blunder = is_move & can_win[:-1] & ~wins[:-1] & can_win[1:]
    return np.stack([is_move, is_blunder, is_move & ~is_blunder & ~wins[:-1]], 1)


def _wins_in_one(start: Position, moves: Array) -> Array:
    """Twice [depth, game], with one more depth than `moves`: whether the mover can win at once, and whether it does."""
    game, never = start.game, len(moves)
    can_win, wins = found = np.zeros((2, never + 1, moves.shape[1]), np.bool_)
    if game.line_worth < 0:
        return found
    # [cell, game]: the depth at which it is played, which is even for the start's mover. A last row takes NO_MOVE.
    played_at = np.full((game.cells + 1, moves.shape[1]), never, np.int16)
    played_at[:-1][[mark != "." for mark in start.flat]] = -1
    played_at[:-1][[mark == start.turn.upper() for mark in start.flat]] = -2
    np.put_along_axis(played_at, moves, np.arange(never, dtype=np.int16)[:, None], 0)
    lines, depths = np.array(game.lines), np.arange(never + 1)[:, None]
    for side in range(2):
        is_own = (played_at < never) & (played_at % 2 == side)
        line, of_game = np.nonzero(is_own[lines].sum(1, np.int8) >= game.k - 1)
        cells = lines[line].T  # [place, nearly whole line]
        times = played_at[cells, of_game]
        last, until = cells[times.argmax(0), np.arange(len(line))], times.max(0)
        is_threat = (is_own[cells, of_game] | (cells == last)).all(0)
        since = np.where(cells == last, -1, times).max(0)
        if game.has_gravity:  # the last cell must wait for the one below it
            below = last + game.columns
            since = np.maximum(since, np.where(below < game.cells, played_at[below % game.cells, of_game], -1))
        depth, threat = np.nonzero(is_threat & (since < depths) & (depths <= until) & (depths % 2 == side))
        can_win[depth, of_game[threat]] = True
        is_whole = is_own[cells, of_game].all(0)
        wins[until[is_whole], of_game[is_whole]] = True
    return found
