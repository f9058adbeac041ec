"""Recorded games as arrays to learn from: one row for each move."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ttt_fast.errors import check_range
from ttt_fast.files.games.collection import RecordedGames, open_games
from ttt_fast.files.paths import PathLike
from ttt_fast.game import NO_MOVE, Position, Size
from ttt_fast.graph.positions import Array, Positions
from ttt_fast.notation.boards import Setting
from ttt_fast.notation.marks import Columns, read_dialect

MAX_BATCH = 1 << 24
Rows = tuple[Array, ...]


def replay(
    path: PathLike,
    batch_size: int = 4096,
    *,
    size: Size | None = None,
    k: int | None = None,
    variant: str | None = None,
    first: str | None = None,
    one_based: bool = False,
    marks: str | Sequence[Any] | None = None,
    columns: Columns | None = None,
) -> Iterator[Rows]:
    """Yields (boards, moves, outcomes), with a row for each move of each game, in the file's order.

    A board is the one before the move: 1 for the mover's marks, -1 for the other's and 0 for open cells.
    An outcome is how the game ended for that mover: 1, 0 or -1. Every batch but the last has `batch_size` rows.
    `one_based`, `marks` and `columns` say what the file's numbers and names mean, as in `best`.
    """
    check_range("the batch size", batch_size, 1, MAX_BATCH)
    return _batches(
        open_games(path, Setting(size, k, first, variant), read_dialect(one_based, marks, columns)), batch_size
    )


def _batches(games: RecordedGames, batch_size: int) -> Iterator[Rows]:
    start = games.start
    held: list[Rows] = []  # the parts of the next batch
    room = batch_size
    for moves, outcomes, counts in games.through(start, len(start.open_cells), lambda *batch: batch):
        lengths = (moves != NO_MOVE).sum(0)
        ends = np.cumsum(lengths if counts is None else lengths * counts)  # a game with a count comes that many times
        done, total = 0, int(ends[-1]) if len(ends) else 0
        while done < total:
            rows = np.arange(done, min(done + room, total))
            game_of = np.searchsorted(ends, rows, "right")
            depths = (rows - ends[game_of]) % lengths[game_of]
            held.append(_rows(start, moves, outcomes, game_of, depths))
            done += len(rows)
            room -= len(rows)
            if not room:
                yield _joined(held)
                held, room = [], batch_size
    if held:
        yield _joined(held)


def _joined(parts: list[Rows]) -> Rows:
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def _rows(start: Position, moves: Array, outcomes: Array, games: Array, depths: Array) -> Rows:
    """The row of move depths[i] in games[i], from moves[move, game]."""
    different, at = np.unique(games, return_inverse=True)
    # [game, cell]: the depth at which it is played. A last column takes NO_MOVE.
    played_at = np.full((len(different), start.game.cells + 1), len(moves), np.int16)
    np.put_along_axis(played_at, moves[:, different].T, np.arange(len(moves), dtype=np.int16), 1)
    played_at = played_at[:, :-1]
    marks = (1 - 2 * (played_at % 2)).astype(np.int8)  # as the start's mover sees them
    boards = Positions.at(start).grids().reshape(-1) + marks[at] * (played_at[at] < depths[:, None])
    signs = (1 - 2 * (depths % 2)).astype(np.int8)
    return (
        (boards * signs[:, None]).reshape(-1, start.game.rows, start.game.columns),
        moves[depths, games].astype(np.int64),
        ((1 - outcomes[games]) * (1 - 2 * start.mover) * signs).astype(np.float32),
    )
