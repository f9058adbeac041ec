"""Recorded games, checked, and counted by the position that they pass through."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast import progress
from ttt_fast.errors import InputError, TooLargeError
from ttt_fast.game.game import cells_of
from ttt_fast.game.position import OUTCOMES, Position
from ttt_fast.game.reading import read_position
from ttt_fast.runtime.machine import thread_count
from ttt_fast.runtime.threads import Done, on_threads
from ttt_fast.storage.folder import run_of
from ttt_fast.storage.game_files import MISSING, Batch, Piece, Source, open_sources
from ttt_fast.storage.parquet import swap_winner_and_outcome
from ttt_fast.storage.staging import PathLike, resolved

Array = NDArray[Any]
MAX_COUNTED = 10**18  # within an int64
_MOST_THREADS = 8  # each holds a batch


def _start_of(source: Source) -> Position | None:
    if not (footer := source.footer):
        return None
    try:
        return read_position(footer["start"], k=footer["board"]["k"], first=footer["first"])
    except (InputError, KeyError, TypeError):
        raise InputError(f"cannot read {source.path}: its footer is damaged") from None


def recorded_start(path: PathLike) -> Position | None:
    """Where the games began, if their file says."""
    return _start_of(next(open_sources(resolved(path))))


class RecordedGames:
    def __init__(self, path: PathLike, like: Position) -> None:
        """A file without our footer is taken to hold whole games, with the board and the first mover of `like`."""
        game, first = like.game, like.first
        self.path, self._sources = Path(path), list(open_sources(resolved(path)))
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
        if not any(len(batch.rows) for source in self._sources for piece in source.pieces for batch in piece(0)):
            raise InputError(f"{path} holds no games")
        self.warnings = tuple(self._warnings())

    def _warnings(self) -> Iterator[str]:
        found: Counter[str] = Counter()
        ranges = Counter(
            (json.dumps(run_of(s.footer)), s.footer.get("first_game"), s.footer.get("games", 0))
            for s in self._sources
            if s.footer
        )
        for run, _, games in ranges:
            found[run] += games
        if (runs := len(found) + any(not source.footer for source in self._sources)) > 1:
            yield f"{self.path} mixes {runs} runs; all their games are counted together"
        if any(copies > 1 for copies in ranges.values()):
            yield f"{self.path} holds some parts twice, and their games count twice"
        for run, games in found.items():
            if games < (planned := json.loads(run).get("run_games", 0)):
                yield (
                    f"{self.path} is incomplete: it has {games:,} of a run's {planned:,} games; "
                    "`ttt simulate --resume` finishes a folder"
                )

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
                    _check_possible(start, batch)
                if len(batch.moves) > depth:
                    chosen = _passing(start, position, batch.moves)
                    counts = None if batch.counts is None else batch.counts[chosen]
                    done.append(work(batch.moves[depth : depth + further, chosen], batch.outcomes[chosen], counts))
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


def _check_possible(start: Position, batch: Batch) -> None:
    from ttt_fast.kernels.referee.replay import first_impossible  # imports numba, which our own files do not need

    if (game := first_impossible(start, batch.moves, batch.outcomes)) is not None:
        fault = _fault(start, batch.moves[:, game].tolist(), swap_winner_and_outcome(int(batch.outcomes[game])))
        raise InputError(
            f"{batch.path}, row {batch.rows[game]}: "
            f"an impossible game of {start.game} that {'XO'[start.first]} starts: {fault}"
        )


def _fault(position: Position, moves: list[int], winner: int) -> str:
    for number, cell in enumerate(moves, 1):
        if cell == MISSING:
            if any(later != MISSING for later in moves[number:]):
                return f"move{number} is empty, and a later move is not"
            break
        try:
            position = position.play(cell)
        except InputError as error:
            return f"move{number}: {error}"
    if not position.result:
        return f"its moves stop at {position}, before the game is over"
    right = swap_winner_and_outcome(OUTCOMES.index(position.result))
    return (
        f"winner is {'empty' if winner == MISSING else winner}, but its moves make it {right} (0 is a draw, "
        "1 X and 2 O)"
    )
