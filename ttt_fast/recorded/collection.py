"""Recorded games, checked, and counted by the position that they pass through."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast import progress
from ttt_fast.errors import InputError, TooLargeError
from ttt_fast.game.game import cells_of
from ttt_fast.game.position import SIDES, Position
from ttt_fast.game.reading import BoardLike, Setting, read_position
from ttt_fast.recorded.cautions import warnings_about
from ttt_fast.recorded.checks import check_footer, check_possible
from ttt_fast.runtime.machine import require_memory, thread_count
from ttt_fast.runtime.threads import Done, on_threads
from ttt_fast.storage.game_files import GameFiles
from ttt_fast.storage.game_rows import Batch, Piece, Source
from ttt_fast.storage.parquet import damaged_footer, swap_winner_and_outcome
from ttt_fast.storage.paths import PathLike

Array = NDArray[Any]
MAX_COUNTED = 10**18  # within an int64
_SMALL_FILE = 1024  # rows. Among so few, a damaged offset in the footer can land on another column's valid page.
_MOST_THREADS = 8  # each holds a batch


def _start_of(source: Source) -> Position | None:
    if not (footer := source.footer):
        return None
    try:
        return read_position(footer["start"], k=footer["board"]["k"], first=footer["first"])
    except (InputError, KeyError, TypeError):
        raise damaged_footer(source.path) from None


def recorded_start(files: GameFiles) -> Position | None:
    """Where the games began, if their file says."""
    return _start_of(files.sources[0])


def position_among(known: Position | None, setting: Setting, board: BoardLike | None) -> Position:
    """Reads a board. What `setting` leaves unsaid is taken from `known`, where some recorded games began."""
    size, k, first = setting
    if known:
        size, k = size or known.game.size, known.game.k if k is None else k
        with suppress(InputError):  # if it cannot be, the board is read alone, and the games are then refused
            first = first or SIDES[read_position(board, size, k, SIDES[known.first]).first]
    return read_position(board, size, k, first)


def open_games(path: PathLike, setting: Setting) -> "RecordedGames":
    """Any warnings about them go to the log."""
    files = GameFiles(path)
    games = RecordedGames(files, position_among(recorded_start(files), setting, None))
    for warning in games.warnings:
        logging.getLogger("ttt_fast").warning("Warning: %s", warning)
    return games


class RecordedGames:
    def __init__(self, files: GameFiles, like: Position) -> None:
        """A file without our footer is taken to hold whole games, with the board and the first mover of `like`."""
        game, first = like.game, like.first
        path = self.path = files.path
        self.files, self._sources = files.files, files.sources
        self.start, *others = {_start_of(source) or Position(game, first=first): None for source in self._sources}
        if others:
            raise InputError(
                f"{path} mixes games of {self.start.game} from {self.start} with games of {others[0].game} "
                f"from {others[0]}"
            )
        if self.start.game != game:
            raise InputError(f"{path} holds games of {self.start.game}, and the question is about {game}")
        for source in self._sources:
            if source.move_columns > len(self.start.open_cells):
                raise InputError(
                    f"{source.path} has {source.move_columns} moves a game, too many for {game.size}: give its --size"
                )
            if source.ours and (source is self._sources[0] or source.rows < _SMALL_FILE):
                check_footer(self.start, source)
        if not any(len(batch.rows) for source in self._sources for piece in source.pieces for batch in piece(0)):
            raise InputError(f"{path} holds no games")
        self.warnings = tuple(warnings_about(files))

    def keep_in_memory(self) -> None:
        """Reads the files once, for many questions. Each different game is kept once, with its count."""
        from ttt_fast.recorded.distinct import DistinctGames  # imports numba

        distinct = DistinctGames(self.start)
        for moves, outcomes, counts in self.through(self.start, len(self.start.open_cells), lambda *batch: batch):
            distinct.add(moves, outcomes, counts)
            require_memory(distinct.bytes_for(len(distinct)), f"keeping the games of {self.path}", "Use fewer games.")
        moves, outcomes, counts = distinct.sorted()
        batch = Batch(moves, swap_winner_and_outcome(outcomes), counts, self.path, range(len(counts)))
        self._sources = [Source(self.path, len(moves), [lambda moves: [batch]], ours=True)]

    def check_covers(self, position: Position) -> None:
        start = self.start
        if position.first != start.first:
            raise InputError(
                f"{'XO'[start.first]} started the games in {self.path}, and {'XO'[position.first]} started {position}"
            )
        if any(before & ~now for before, now in zip(start.marks, position.marks, strict=True)):
            raise InputError(f"the games in {self.path} begin at {start}, and {position} does not follow from that")

    def through(
        self, position: Position, further: int, work: Callable[[Array, Array, Array | None], Done]
    ) -> Iterator[Done]:
        """Calls `work(moves, outcomes, counts)` on batches of the games that pass through `position`.

        `moves` holds their next `further` moves after that position.
        """
        self.check_covers(position)
        start, depth = self.start, position.ply - self.start.ply

        def read(task: tuple[Source, Piece]) -> tuple[list[Done], float]:
            source, piece = task
            done, games = [], 0.0
            for batch in piece(depth + further if source.ours else source.move_columns):
                games += 0 if batch.counts is None else batch.counts.sum(dtype=np.float64)
                if not source.ours:
                    check_possible(start, batch)
                if len(batch.moves) > depth:
                    chosen = _passing(start, position, batch.moves)
                    counts = None if batch.counts is None else batch.counts[chosen]
                    done.append(work(batch.moves[depth : depth + further, chosen], batch.outcomes(chosen), counts))
            return done, games

        tasks = [(source, piece) for source in self._sources for piece in source.pieces]
        with progress.task(f"Reading {self.path}", len(tasks)) as advance:
            total = 0.0
            for done, games in on_threads(min(thread_count(), _MOST_THREADS), read, tasks):
                if (total := total + games) > MAX_COUNTED:
                    raise TooLargeError(f"the counts in {self.path} add up to more than {MAX_COUNTED:,} games")
                advance(1)
                yield from done

    def replies(self, position: Position) -> NDArray[np.int64]:
        """[cell, outcome]: the games through `position` that went on with each cell."""
        size = 3 * position.game.cells

        def count(moves: Array, outcomes: Array, counts: Array | None) -> Array:
            kinds = 3 * moves[0] + outcomes
            if counts is None:
                return np.bincount(kinds, minlength=size)
            np.add.at(totals := np.zeros(size, np.int64), kinds, counts)
            return totals

        return sum(self.through(position, 1, count), np.zeros(size, np.int64)).reshape(-1, 3)


def _passing(start: Position, position: Position, moves: Array) -> Array | slice:
    """The games that reach `position`, with its moves in any order.

    No cell is played twice. So it is enough that each of a game's first moves is one of that mover's marks there.
    """
    if position.ply == start.ply:
        return slice(None)
    passing = np.ones(moves.shape[1], np.bool_)
    for depth in range(position.ply - start.ply):
        side, is_mark = (start.mover + depth) % 2, np.zeros_like(passing)
        for cell in cells_of(position.marks[side] & ~start.marks[side]):
            is_mark |= moves[depth] == cell
        passing &= is_mark
    return np.flatnonzero(passing)
