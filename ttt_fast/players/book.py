"""The player that makes the moves which scored best in recorded games."""

import re
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ttt_fast.errors import InputError, TooLargeError, quoted
from ttt_fast.files.games.collection import RecordedGames, open_games
from ttt_fast.game import O, Position
from ttt_fast.graph.positions import Array, Numbers, Positions, evenly
from ttt_fast.kernels.base.keys import ABSENT, HALF, KeyCounter, KeyIndex, Words, key_width, place_numbers
from ttt_fast.kernels.planes.lookup import MoveTable
from ttt_fast.lazy import lazy
from ttt_fast.notation.boards import Setting
from ttt_fast.notation.marks import read_dialect
from ttt_fast.players.player import Compiled, PolicyPlayer

# Each word of an entry's key costs about 100 bytes while the book is made.
MAX_ENTRY_WORDS = 30_000_000


def read_book(name: str, like: Position, many_starts: bool) -> Callable[[Position], "Book"]:
    """From the strategy `games:PATH`, whose options follow the path. The result gives the player for a start."""
    path, *parts = re.split(r"\s+--((?:one|zero)-based\b|(?:marks|columns)(?=[ =]))=?", name[len("games:") :].strip())
    options = {option: value.strip(" '\"") for option, value in zip(parts[::2], parts[1::2], strict=True)}
    for switch in ("one-based", "zero-based"):
        if options.get(switch):
            raise InputError(f"--{switch} takes no value, and is followed by {quoted(options[switch])}")
    dialect = read_dialect(
        "one-based" in options, options.get("marks"), options.get("columns"), "zero-based" in options
    )
    games = open_games(path, Setting.of(like.game), dialect)
    if many_starts:
        games.keep_in_memory()
    return partial(Book, name, games)


def _entries_in(moves: Array, begun_at: Position, start: Position) -> Iterator[tuple[Words, Words]]:
    """For each depth of moves[move, game]: the entries of the positions that can follow `start`, and their games.

    A game may make the start's marks in any order, and so reach such a position without passing through the start.
    """
    place_of, owners = place_numbers(start), np.array(list(start.flat))
    keys, live = Positions.at(start, moves.shape[1]).keys, np.arange(moves.shape[1])
    lacking = np.full(len(live), start.ply - begun_at.ply)  # of the start's marks
    for depth, every_cell in enumerate(moves):
        side, cells = (begun_at.mover + depth) % 2, every_cell[live]
        going = (cells >= 0) & (owners != "OX"[side])[cells]
        keys, live, lacking, places = keys[going], live[going], lacking[going], place_of[cells[going]]
        yield np.column_stack([keys, places])[lacking == 0], live[lacking == 0]
        placed = np.flatnonzero(places != ABSENT)
        keys[placed, places[placed] // HALF] |= 1 << (places[placed] % HALF + side * HALF)
        lacking -= places == ABSENT


class Book(PolicyPlayer):
    """An opening book. Each *entry* is a position and a move that was played there, with those games' outcomes."""

    is_thread_safe = True

    def __init__(self, name: str, games: RecordedGames, start: Position) -> None:
        self.name, self._start, self.inputs = name, start, games.files
        width = key_width(len(start.open_cells)) + 1
        self._entries = KeyCounter(width, 3)
        games.check_covers(start)
        for moves, outcomes, counts in games.through(games.start, len(games.start.open_cells), lambda *batch: batch):
            for entries, live in _entries_in(moves, games.start, start):
                self._entries.add(entries, 1 if counts is None else counts[live], outcomes[live])
                if len(self._entries.index) * width > MAX_ENTRY_WORDS:
                    raise TooLargeError(
                        f"{games.path} has more than {MAX_ENTRY_WORDS // width:,} different moves in different "
                        f"positions, the most that a player of recorded games holds on {start.game.size}. "
                        "Use fewer games."
                    )

    def _entries_at(self, positions: Positions) -> Words:
        """[move, position]: each move's entry, or ABSENT."""
        return np.array(
            [self._entries.index.find(np.column_stack([positions.keys, p])) for p in positions.open_places()]
        )

    def replies(self, position: Position) -> Words:
        """[cell, outcome]: the games through `position` that went on with each cell."""
        entries = self._entries_at(Positions.of(self._start, position))[:, 0]
        replies = np.zeros((position.game.cells, 3), np.int64)
        replies[np.array(position.open_cells)[entries != ABSENT]] = self._entries.totals[entries[entries != ABSENT]]
        return replies

    @lazy
    def _is_best(self) -> Array:
        """[entry]: whether no move in its position scored better. One more, False, stands at index ABSENT."""
        keys, totals = self._entries.index.keys[:, :-1], self._entries.totals
        depths, games = np.bitwise_count(keys.view(np.uint64)).sum(1, np.int64), totals.sum(1)
        scores = np.where((depths + self._start.mover) % 2 == O, -1, 1) * (totals[:, 0] - totals[:, 2]) / games.clip(1)
        scores[games == 0] = -np.inf
        at, best = KeyIndex(keys.shape[1]).add(keys), np.full(len(keys), -1.0)
        np.maximum.at(best, at, scores)
        return np.append(scores == best[at], False)

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        offered = self._is_best[self._entries_at(positions)]
        return evenly(offered | (~offered.any(0) & positions.playable()), numbers)

    @lazy
    def compiled(self) -> Compiled:
        entries = self._entries.index.keys[self._is_best[:-1]]
        entries = entries[np.lexsort(entries.T[::-1])]
        index = KeyIndex(entries.shape[1] - 1)
        rows = index.add(entries[:, :-1])
        counts = np.bincount(rows)
        so_far = np.arange(1, len(rows) + 1) - (np.cumsum(counts) - counts)[rows]
        return Compiled.from_table(
            self._start.game, MoveTable(index.keys, counts, entries[:, -1], so_far / counts[rows])
        )
