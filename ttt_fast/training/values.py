"""The value of every move on many boards, under perfect play."""

import math
from collections import defaultdict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ttt_fast.errors import InputError, TooLargeError
from ttt_fast.game import Game, Position, mask_of, new_game
from ttt_fast.graph.positions import Array
from ttt_fast.graph.retrograde import scores_at
from ttt_fast.kernels.base.keys import HALF
from ttt_fast.kernels.layers.layout import MAX_GRAPH_PLACES
from ttt_fast.runtime import progress
from ttt_fast.solving.perfect_play import solver_for
from ttt_fast.solving.verdicts import WORTH, all_have_values

_BOARDS_AT_ONCE = 1 << 15
_seconds_searched: dict[Game, float] = defaultdict(float)  # as estimated, in all calls so far


def values(boards: ArrayLike, k: int | None = None, *, variant: str | None = None) -> NDArray[np.float32]:
    """[n, cells]: each move's value for the mover, as 1, 0 or -1; NaN where there is no such move.

    `boards` is [n, rows, columns]: 1 for the mover's marks, -1 for the other's and 0 for open cells.
    A board may have at most 20 open cells, except in Connect Four.
    """
    given = np.asarray(boards)
    if given.ndim != 3 or given.dtype.kind not in "iuf":
        raise InputError(
            f"boards must be numbers of shape (n, rows, columns), not {given.dtype} of shape {given.shape}"
        )
    game = new_game((given.shape[1], given.shape[2]), k, variant=variant)
    flat = given.reshape(len(given), game.cells)
    found = np.full(flat.shape, np.nan, np.float32)
    with progress.task("Solving", len(flat)) as advance:
        for first in range(0, len(flat), _BOARDS_AT_ONCE):
            some = np.ascontiguousarray(flat[first : first + _BOARDS_AT_ONCE].T)
            going = _going_on(game, some, first)
            if len(going):
                found[first + going] = _solved(game, some.take(going, 1)).T
            advance(some.shape[1])
    return found


def _going_on(game: Game, boards: Array, first: int) -> Array:
    """Those of boards[cell, board] whose games are not over. In a message they are numbered from `first`."""

    def refuse(is_wrong: Array, why: str, error: type[InputError] = InputError) -> None:
        if is_wrong.any():
            raise error(f"board {first + is_wrong.argmax()} {why}")

    mine, theirs, is_open = boards == 1, boards == -1, boards == 0
    refuse(~(mine | theirs | is_open).all(0), "has a value other than 1 for the mover, -1 for the other side, and 0")
    goes_on = is_open.any(0)
    for line in map(list, game.lines):
        goes_on &= ~(mine[line].all(0) | theirs[line].all(0))
    behind = theirs.sum(0) - mine.sum(0)
    refuse(
        goes_on & (behind != 0) & (behind != 1),
        "is impossible: 1 stands for the mover, who has as many marks as the other side, or one fewer",
    )
    if game.has_gravity:
        hangs = ~is_open[: -game.columns] & is_open[game.columns :]
        refuse(hangs.any(0), "has a mark that hangs: the last row is the bottom")
    refuse(
        goes_on & (is_open.sum(0) > MAX_GRAPH_PLACES) & (not game.is_connect_four),
        f"has more than {MAX_GRAPH_PLACES} open cells, which is the most that is solved. "
        "`best` proves what it can on any board",
        TooLargeError,
    )
    return np.flatnonzero(goes_on)


def _solved(game: Game, boards: Array) -> Array:
    """[cell, board]. Boards are searched one by one until that would cost more than solving the whole game once."""
    if game.cells > MAX_GRAPH_PLACES:
        return _by_search(game, boards)
    seconds_to_solve = 4e-9 * 3**game.cells  # both estimates were fitted on 4x4, 3x6 and 4x5
    if _seconds_searched[game] < seconds_to_solve:
        _seconds_searched[game] += 3e-5 * (1.5 ** (boards == 0).sum(0)).sum()
    if _seconds_searched[game] < seconds_to_solve:
        return _by_search(game, boards)
    return _from_graph(game, boards)


def _from_graph(game: Game, boards: Array) -> Array:
    """[cell, board]. The side that began is taken to be X."""
    depths = (boards != 0).sum(0)
    movers = depths % 2
    bits = 1 << np.arange(game.cells)
    mine, theirs = bits @ (boards == 1), bits @ (boards == -1)
    keys = (mine << (movers * HALF)) | (theirs << ((1 - movers) * HALF))
    found = np.full(boards.shape, np.nan, np.float32)
    playable = boards == 0
    if game.has_gravity:
        playable[: -game.columns] &= ~playable[game.columns :]
    for cell, at in enumerate(map(np.flatnonzero, playable)):
        scores = scores_at(Position(game), depths[at] + 1, keys[at] | (1 << (cell + movers[at] * HALF)))
        found[cell, at] = np.sign(scores) * (1 - 2 * movers[at])
    return found


def _by_search(game: Game, boards: Array) -> Array:
    """[cell, board]. The mover is taken to be X."""
    different, same_as = np.unique(boards, axis=1, return_inverse=True)
    found = np.full(different.shape, np.nan, np.float32)
    for number, board in enumerate(different.T):
        mine, theirs = (mask_of(np.flatnonzero(board == mark).tolist()) for mark in (1, -1))
        position = Position(new_game(game.size, game.k, int(np.count_nonzero(board)) % 2, game.variant), (mine, theirs))
        for cell, verdict in solver_for(position).solve(math.inf, all_have_values).items():
            assert verdict.value
            found[cell, number] = WORTH[verdict.value]
    return found[:, same_as.ravel()]
