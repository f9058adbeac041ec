"""Recorded games, checked, and counted by the position that they pass through."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import InputError, TooLargeError, note_unused, warn
from ttt_fast.files.games.checks import check_footer
from ttt_fast.files.games.files import GameFiles, warnings_about
from ttt_fast.files.games.formats import Games, own_games
from ttt_fast.files.games.table import MAX_COUNTED, Table
from ttt_fast.files.parquet import damaged_footer
from ttt_fast.files.paths import PathLike
from ttt_fast.game import SIDES, Position, cells_of, new_game, rules_text
from ttt_fast.notation.boards import BoardLike, Setting
from ttt_fast.notation.marks import Dialect
from ttt_fast.notation.moves import check_has_columns
from ttt_fast.runtime import progress
from ttt_fast.runtime.machine import require_memory, thread_count
from ttt_fast.runtime.threads import Done, on_threads

if TYPE_CHECKING:
    from ttt_fast.files.games.players import Names, Players

Array = NDArray[Any]
_SMALL_FILE = 1024  # rows. Among so few, a damaged offset in the footer can land on another column's valid page.
_MOST_THREADS = 8  # each holds a batch


def _start_of(table: Table, setting: Setting) -> Position:
    """`setting` gives what a table with no footer leaves unsaid, and may ask about the other starter."""
    if footer := table.footer:
        try:
            return Setting(None, footer["board"]["k"], footer["first"], footer.get("variant")).position(footer["start"])
        except (InputError, KeyError, TypeError):
            raise damaged_footer(table.path) from None
    k, variant = table.rules or (setting.k, setting.variant)
    try:
        return Setting(table.size, k, setting.first or table.first, variant).position(table.start)
    except InputError as error:
        raise InputError(f"{table.path}: {error}") from None


def recorded_start(files: GameFiles, setting: Setting) -> Position | None:
    """Where the games began, if their file says."""
    table = files.tables[0]
    return _start_of(table, setting) if table.footer or table.size or table.start else None


def setting_among(known: Position, setting: Setting) -> Setting:
    """What `setting` leaves unsaid of the size and the rules is taken from `known`, where some recorded games began."""
    k = known.game.k if setting.k is None else setting.k
    return setting._replace(size=setting.size or known.game.size, k=k, variant=setting.variant or known.game.variant)


def position_among(known: Position | None, setting: Setting, board: BoardLike | None) -> Position:
    if known:
        setting = setting_among(known, setting)
        with suppress(InputError):  # if it cannot be, the board is read alone, and the games are then refused
            return setting._replace(first=setting.first or SIDES[known.game.first]).position(board)
    return setting.position(board)


def open_games(path: PathLike, setting: Setting, dialect: Dialect, keeps_unfinished: bool = False) -> "RecordedGames":
    """Any warnings about them go to the log."""
    files = GameFiles(path, dialect)
    return RecordedGames(files, position_among(recorded_start(files, setting), setting, None), warn, keeps_unfinished)


class RecordedGames:
    def __init__(
        self, files: GameFiles, like: Position, warn: Callable[[str], None], keeps_unfinished: bool = False
    ) -> None:
        """A file that does not say is taken to hold games from the empty board, with the first mover of `like`.

        Some warnings about another program's file come only once it has been read through. With `keeps_unfinished`,
        the games that stop before the end are not left out, and their outcomes mean nothing.
        """
        self._keeps_unfinished = keeps_unfinished
        game, path = like.game, files.path
        self.path, self.files, self._warn = path, files.files, cache(warn)
        self.start, *others = {
            _start_of(table, Setting.of(game)) if table.footer or table.start else Position(game): None
            for table in files.tables
        }
        if others:
            raise InputError(
                f"{path} mixes games of {self.start.game} from {self.start} with games of {others[0].game} "
                f"from {others[0]}"
            )
        if replace(self.start.game, first=game.first) != game:
            raise InputError(f"{path} holds games of {self.start.game}, and the question is about {game}")
        for table in files.tables:
            self._check(table, files)
        if all(table.footer and not table.rows for table in files.tables):
            raise InputError(f"{path} holds no games")
        self._tables = files.tables
        self._foreign = None if all(table.ours for table in files.tables) else files
        self._trusted: list[Callable[[int], Iterable[Games]]] = [
            partial(own_games, table, part) for table in files.tables if table.ours for part in table.parts
        ]
        for warning in warnings_about(files):
            warn(warning)

    def _check(self, table: Table, files: GameFiles) -> None:
        game = self.start.game
        if table.size not in (None, (game.rows, game.columns)):
            raise InputError(
                f"{table.path} holds games on {new_game(table.size).size}, and the question is about {game}"
            )
        if table.rules and table.rules != (game.k, game.variant):
            raise InputError(
                f"{table.path} holds games with {rules_text(*table.rules)}, and the question is about {game}"
            )
        moves = len(table.layout.each_move)
        if moves > len(self.start.open_cells):
            raise InputError(f"{table.path} has {moves} moves a game, too many for {game.size}: give its --size")
        if table.footer and files.dialect.one_based:
            raise InputError(f"{table.path} is from ttt-fast, whose cells count from 0: leave out --one-based")
        if files.dialect.zero_based:
            check_has_columns(game)
            if table.footer:
                raise InputError(f"{table.path} is from ttt-fast, and holds cells, not columns: leave out --zero-based")
        if table.rules and not table.footer:
            why = f"the format of {table.path} says how its moves count"
            note_unused(why, one_based=files.dialect.one_based, zero_based=files.dialect.zero_based)
        if files.dialect.renamed and table.ours and len(files.tables) == 1:
            raise InputError(f"{table.path} is from ttt-fast, whose columns have their own names: leave out --columns")
        if table.ours and (table is files.tables[0] or table.rows < _SMALL_FILE):
            check_footer(self.start, table)

    def keep_in_memory(self) -> None:
        """Reads the files once, for many questions. Each different game is kept once, with its count."""
        from ttt_fast.files.games.distinct import DistinctGames  # imports numba

        distinct = DistinctGames(self.start)
        for games in self.through(self.start, len(self.start.open_cells), lambda *games: games):
            distinct.add(*games)
            require_memory(distinct.bytes_for(len(distinct)), f"keeping the games of {self.path}", "Use fewer games.")
        kept = distinct.sorted()
        self._trusted, self._foreign = [lambda moves: [kept]], None

    def check_covers(self, position: Position) -> None:
        start = self.start
        if position.game.first != start.game.first:
            theirs, its = "XO"[start.game.first], "XO"[position.game.first]
            raise InputError(f"{theirs} started the games in {self.path}, and {its} started {position}")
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

        def worked_on(batches: Iterable[Games]) -> tuple[list[Done], float]:
            done, games = [], 0.0
            for moves, outcomes, counts in batches:
                games += 0 if counts is None else counts.sum(dtype=np.float64)
                if len(moves) <= depth:
                    continue
                following = moves[depth : depth + further]
                if depth:
                    chosen = _passing(start, position, moves)
                    following, outcomes = following.take(chosen, axis=1), outcomes.take(chosen)
                    counts = None if counts is None else counts.take(chosen)
                done.append(work(following, outcomes, counts))
            return done, games

        def results() -> Iterator[tuple[list[Done], float]]:
            threads = min(thread_count(), _MOST_THREADS)
            with progress.task(f"Reading {self.path}", len(self._trusted)) as advance:
                for result in on_threads(threads, lambda read: worked_on(read(depth + further)), self._trusted):
                    advance(1)
                    yield result
            if self._foreign:
                from ttt_fast.files.games.foreign import foreign_games  # imports numba, which our own files do not need

                for games, _ in foreign_games(self._foreign, start, self._warn, self._keeps_unfinished, None):
                    yield worked_on([games])

        total = 0.0
        for done, games in results():
            self._check_total(total := total + games)
            yield from done

    def with_players(self, names: "Names") -> Iterator[tuple[Games, "Players"]]:
        """Batches of whole games. `names` numbers their players."""
        from ttt_fast.files.games.foreign import foreign_games

        def batches() -> Iterator[tuple[Games, "Players | None"]]:
            parts = [(table, part) for table in self._tables if table.ours for part in table.parts]
            with progress.task(f"Reading {self.path}", len(parts)) as advance:
                for table, part in parts:
                    for games in own_games(table, part, len(self.start.open_cells)):
                        yield games, names.in_footer(table, len(games[1]))
                    advance(1)
            if self._foreign:
                yield from foreign_games(self._foreign, self.start, self._warn, self._keeps_unfinished, names)

        listed = (table for table in self._tables if table.footer and "openings_digest" in table.footer)
        if any("opening" not in table.layout.roles for table in listed):
            self._warn(f"{self.path} does not say which moves are its listed openings', so they count as the players'")
        total = 0.0
        for (moves, outcomes, counts), players in batches():
            assert players
            self._check_total(total := total + (0 if counts is None else counts.sum(dtype=np.float64)))
            yield (moves, outcomes, counts), players

    def _check_total(self, games: float) -> None:
        if games > MAX_COUNTED:
            raise TooLargeError(f"the counts in {self.path} add up to more than {MAX_COUNTED:,} games")

    def replies(self, position: Position) -> NDArray[np.int64]:
        """[cell, outcome]: the games through `position` that went on with each cell."""
        size = 3 * position.game.cells

        def count(moves: Array, outcomes: Array, counts: Array | None) -> Array:
            kinds = 3 * moves[0] + outcomes
            if counts is None:
                return np.bincount(kinds, minlength=size)
            totals = np.zeros(size, np.int64)
            np.add.at(totals, kinds, counts)
            return totals

        return sum(self.through(position, 1, count), np.zeros(size, np.int64)).reshape(-1, 3)


def _passing(start: Position, position: Position, moves: Array) -> Array:
    """The games that reach `position`, with its moves in any order.

    No cell is played twice. So it is enough that each of a game's first moves is one of that mover's marks there.
    """
    passing = np.ones(moves.shape[1], np.bool_)
    for depth in range(position.ply - start.ply):
        side, is_mark = (start.mover + depth) % 2, np.zeros_like(passing)
        for cell in cells_of(position.marks[side] & ~start.marks[side]):
            is_mark |= moves[depth] == cell
        passing &= is_mark
    return np.flatnonzero(passing)
