"""Counts the blunders in recorded games, by the depth of the move and by its player. Opening moves are nobody's."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from ttt_fast.errors import InputError, TooLargeError
from ttt_fast.files.games.collection import RecordedGames
from ttt_fast.files.games.players import Names, Players
from ttt_fast.files.games.values import UNSTATED
from ttt_fast.game import NO_MOVE, Cells, O, X, win_for
from ttt_fast.graph.positions import Array
from ttt_fast.graph.retrograde import solved_from
from ttt_fast.matches.move_verdicts import BLUNDERS, MOVES, UNSETTLED, by_solution, by_wins_in_one
from ttt_fast.runtime import progress
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.simulation.openings import after
from ttt_fast.solving.perfect_play import tables_from
from ttt_fast.solving.settled_game import SettledGame

_LEAST_SECONDS_A_GAME = 0.25  # fewer games that are judged well say more than many in which nothing is proved
_MOST_SEARCHED = 200_000  # different games
_MOST_OF_ONE_PAIR, _MOST_OF_MANY_PAIRS = 100_000, 1000  # for each pair of players: while it is the only one, and after
_GAMES_AT_ONCE = 4096


class Batch(NamedTuple):
    moves: Array  # [depth, game]
    outcomes: Array
    counts: Array  # how many times each was played
    numbers: Array  # in the file, from 1. A row with a count is one game.
    players: Players

    def of(self, games: slice | Array) -> "Batch":
        columns = self.moves[:, games], self.outcomes[games], self.counts[games], self.numbers[games]
        return Batch(*columns, self.players.of(games))


class RecordedGame(NamedTuple):
    cells: Cells
    number: int
    names: tuple[str | None, ...]  # of X and O
    opening_moves: int


class BlunderCounts:
    """Of all the games in a file, or only of those of one `player`. Counts are of MOVES, BLUNDERS and UNSETTLED."""

    def __init__(self, recorded: RecordedGames, seconds: float, player: str | None = None) -> None:
        self._start, self.names, self.games = recorded.start, Names(), 0
        self.by_depth = np.zeros((len(recorded.start.open_cells), 3), np.int64)
        self.by_player = defaultdict[int, Array](lambda: np.zeros(3, np.int64))
        # By player: how bad its worst game is, that game's number made negative so that the first wins a tie, and it.
        self._worst: dict[int, tuple[int, int, Batch]] = {}
        batches = self._counted(_batches(recorded, self.names), player)
        try:
            solved_from(self._start)
        except TooLargeError:
            self.is_exact = False
            self._search(batches, seconds)
        else:
            self.is_exact = True
            for batch in batches:
                self._add(batch, by_solution(self._start, batch.moves))

    def worst_game(self, player: int) -> RecordedGame:
        """That in which most of its blunders are proved. Of equals, one that it lost, and then the first."""
        return _only_game(self._worst[player][2], self.names)

    def worst_number(self, player: int) -> int:
        return -self._worst[player][1]

    def _counted(self, batches: Iterator[Batch], player: str | None) -> Iterator[Batch]:
        for batch in batches:
            if player is not None:
                batch = batch.of((batch.players.numbers == self.names.numbers.get(player, UNSTATED - 1)).any(0))
            self.games += int(batch.counts.sum())
            if len(batch.counts):
                yield batch

    def _add(self, batch: Batch, verdicts: Array, earlier: Array | None = None) -> None:
        """Counts the games' verdicts, in place of any `earlier` ones."""
        is_chosen = (np.arange(len(verdicts))[:, None] >= batch.players.opening_moves)[:, None]
        verdicts = (verdicts & is_chosen).view(np.int8)
        changes = verdicts if earlier is None else verdicts - (earlier & is_chosen)
        self.by_depth[: len(changes)] += np.einsum("dkg,g->dk", changes, batch.counts)
        for side, numbers in zip((X, O), batch.players.numbers, strict=True):
            own = slice((side - self._start.mover) % 2, None, 2)
            by_game = changes[own].sum(0, np.int16)
            blunders, has_moved = verdicts[own, BLUNDERS].sum(0, np.int16), verdicts[own, MOVES].any(0)
            badness = 2 * blunders + has_moved * (1 + (batch.outcomes == win_for(1 - side)))
            for player, games in _groups(numbers):
                if player != UNSTATED:
                    self.by_player[player] += np.einsum("kg,g->k", by_game[:, games], batch.counts[games])
                    at = np.arange(len(numbers))[games][badness[games].argmax()]
                    worst = int(badness[at]), -int(batch.numbers[at]), batch.of(np.array([at]))
                    self._worst[player] = max(self._worst.get(player, worst), worst, key=lambda each: each[:2])

    def _search(self, batches: Iterator[Batch], seconds: float) -> None:
        """For as long as the time lasts. Wins in one are seen in every game."""
        start, tables = self._start, tables_from(self._start)
        waiting = self._to_search(batches)
        with Stopwatch(seconds) as clock, progress.timed_task("Reviewing", seconds) as show, progress.hidden():
            for done, (batch, at, count) in enumerate(waiting):
                if (left := seconds - clock.seconds()) <= 0:
                    break
                one = batch.of(slice(at, at + 1))._replace(counts=np.array([count]))
                cells, opening = _cells(one.moves[:, 0]), int(one.players.opening_moves[0])
                game = SettledGame(after(start, cells[:opening]), cells[opening:], tables)
                game.settle(min(max(left / (len(waiting) - done), _LEAST_SECONDS_A_GAME), left))
                earlier = by_wins_in_one(start, one.moves)
                verdicts = earlier.copy()
                for index in np.flatnonzero(earlier[opening:, UNSETTLED]).tolist():
                    verdict = game.is_blunder(index)
                    verdicts[opening + index, BLUNDERS:, 0] = verdict is True, verdict is None
                self._add(one, verdicts, earlier)
                show(clock.seconds())

    def _to_search(self, batches: Iterator[Batch]) -> list[tuple[Batch, int, int]]:
        """Counts what shows with no search. Gives the first different games: each one's batch, place and count.

        The pairs of players take turns, so that a search which is cut short has favoured none.
        """
        by_pair, room = defaultdict[int, dict[object, tuple[Batch, int, int]]](dict), _MOST_SEARCHED
        for batch in batches:
            for first in range(0, len(batch.counts), _GAMES_AT_ONCE):
                some = batch.of(slice(first, first + _GAMES_AT_ONCE))
                self._add(some, by_wins_in_one(self._start, some.moves))
            x, o = batch.players.numbers + 1
            for pair, games in _groups(x << 32 | o):
                different = by_pair[pair]
                most = (_MOST_OF_ONE_PAIR if len(by_pair) == 1 else _MOST_OF_MANY_PAIRS) - len(different)
                some = batch.of(np.arange(len(x))[games][: max(min(most, room), 0)])
                for at, count in enumerate(some.counts.tolist()):
                    key = _cells(some.moves[:, at]), some.players.opening_moves[at]
                    room -= key not in different
                    its_batch, its_place, so_far = different.get(key, (some, at, 0))
                    different[key] = its_batch, its_place, so_far + count
        return list(filter(None, chain(*zip_longest(*(each.values() for each in by_pair.values())))))


def nth_game(recorded: RecordedGames, number: int) -> RecordedGame:
    """Counting from 1. The whole file is read, for its warnings and its faults."""
    found, names, games = None, Names(), 0
    for batch in _batches(recorded, names):
        games += len(batch.numbers)
        if (is_it := batch.numbers == number).any():
            found = _only_game(batch.of(is_it), names)
    if found is None:
        raise InputError(f"there is no game {number:,}: {recorded.path} has {games:,}, which are counted from 1")
    return found


def _batches(recorded: RecordedGames, names: Names) -> Iterator[Batch]:
    passed = 0
    for (moves, outcomes, counts), players in recorded.with_players(names):
        counts = np.ones(len(outcomes), np.int64) if counts is None else counts
        yield Batch(moves, outcomes, counts, np.arange(len(outcomes)) + passed + 1, players)
        passed += len(outcomes)


def _groups(values: Array) -> Iterator[tuple[int, slice | Array]]:
    """Each different value, and where it is, in order. There must be one."""
    if (values == values[0]).all():
        return iter([(int(values[0]), slice(None))])
    order = values.argsort(kind="stable")
    different, firsts = np.unique(values[order], return_index=True)
    return zip(different.tolist(), np.split(order, firsts[1:]), strict=True)


def _only_game(batch: Batch, names: Names) -> RecordedGame:
    known = {number: name for name, number in names.numbers.items()}
    cells, players = _cells(batch.moves[:, 0]), tuple(map(known.get, batch.players.numbers[:, 0].tolist()))
    return RecordedGame(cells, int(batch.numbers[0]), players, min(int(batch.players.opening_moves[0]), len(cells)))


def _cells(moves: Array) -> Cells:
    return tuple(moves[moves != NO_MOVE].tolist())
