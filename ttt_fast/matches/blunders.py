"""Counts the blunders in recorded games, by the depth of the move."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import InputError, TooLargeError
from ttt_fast.files.games.collection import RecordedGames
from ttt_fast.game import NO_MOVE, Cells, Position, X
from ttt_fast.graph.positions import Array
from ttt_fast.graph.retrograde import scores_at, solved_from
from ttt_fast.kernels.base.keys import HALF
from ttt_fast.runtime import progress
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.solving.perfect_play import tables_from
from ttt_fast.solving.settled_game import SettledGame

MOVES, BLUNDERS, UNSETTLED = range(3)
_LEAST_SECONDS_A_GAME = 0.25  # fewer games that are judged well say more than many in which nothing is proved
_MOST_SEARCHED, _GAMES_AT_ONCE = 100_000, 4096
Batch = tuple[Array, Array]  # moves[depth, game], and how many times each game was played


def count_blunders(games: RecordedGames, seconds: float) -> tuple[NDArray[np.int64], bool]:
    """[depth, MOVES or BLUNDERS or UNSETTLED], and whether the whole board was solved."""
    start = games.start
    try:
        solved_from(start)
    except TooLargeError:
        return _by_search(games, seconds), False
    return sum((_by_solution(start, *batch) for batch in _batches(games)), _no_moves(start)), True


def nth_game(games: RecordedGames, number: int) -> Cells:
    """Counting from 1. A row with a count is one game. The whole file is read, for its warnings and its faults."""
    found, passed = None, 0
    for moves, _ in _batches(games):
        if passed < number <= passed + moves.shape[1]:
            found = _cells(moves[:, number - 1 - passed])
        passed += moves.shape[1]
    if found is None:
        raise InputError(f"there is no game {number:,}: {games.path} has {passed:,}, which are counted from 1")
    return found


def _batches(games: RecordedGames) -> Iterator[Batch]:
    for moves, _, counts in games.through(games.start, len(games.start.open_cells), lambda *batch: batch):
        yield moves, np.ones(moves.shape[1], np.int64) if counts is None else counts


def _cells(moves: Array) -> Cells:
    return tuple(moves[moves != NO_MOVE].tolist())


def _no_moves(start: Position) -> NDArray[np.int64]:
    return np.zeros((len(start.open_cells), 3), np.int64)


def _by_solution(start: Position, moves: Array, counts: Array) -> NDArray[np.int64]:
    found, keys = _no_moves(start), np.zeros(len(counts), np.int64)
    place_of = np.zeros(start.game.cells, np.int64)
    place_of[list(start.open_cells)] = range(len(start.open_cells))
    before = np.sign(scores_at(start, 0, keys))
    for depth, cells in enumerate(moves):
        mover, going = (start.mover + depth) % 2, cells != NO_MOVE
        keys[going] |= 1 << (place_of[cells[going]] + mover * HALF)
        after = before.copy()
        after[going] = np.sign(scores_at(start, depth + 1, keys[going]))
        found[depth, :UNSETTLED] = counts[going].sum(), counts[after < before if mover == X else after > before].sum()
        before = after
    return found


def _by_search(games: RecordedGames, seconds: float) -> NDArray[np.int64]:
    """In the order of the file, for as long as the time lasts. Wins in one are seen in every game."""
    start, found, different = games.start, _no_moves(games.start), Counter[Cells]()
    for moves, counts in _batches(games):
        for first in range(0, len(counts), _GAMES_AT_ONCE):
            some = slice(first, first + _GAMES_AT_ONCE)
            found[: len(moves)] += _by_wins_in_one(start, moves[:, some]) @ counts[some]
        for cells, count in islice(zip(moves.T, counts, strict=True), _MOST_SEARCHED - len(different)):
            different[_cells(cells)] += int(count)
    tables = tables_from(start)
    with Stopwatch(seconds) as clock, progress.timed_task("Reviewing", seconds) as show, progress.hidden():
        for done, (cells, count) in enumerate(different.items()):
            left = seconds - clock.seconds()
            if left <= 0:
                break
            game = SettledGame(start, cells, tables)
            game.settle(min(max(left / (len(different) - done), _LEAST_SECONDS_A_GAME), left))
            unsearched = _by_wins_in_one(start, np.array(cells, np.int64)[:, None])
            for depth in np.flatnonzero(unsearched[:, UNSETTLED]).tolist():
                verdict = game.is_blunder(depth)
                found[depth, BLUNDERS] += count * (verdict is True)
                found[depth, UNSETTLED] -= count * (verdict is not None)
            show(clock.seconds())
    return found


def _by_wins_in_one(start: Position, moves: Array) -> Array:
    """[depth, MOVES or BLUNDERS or UNSETTLED, game], as far as they show with no search.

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
