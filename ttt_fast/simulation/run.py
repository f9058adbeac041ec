"""A run of simulated games, and the tasks that it splits into. A task is a range of games."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

import numpy as np

from ttt_fast.errors import InputError
from ttt_fast.files.games.distinct import DistinctGames
from ttt_fast.game import NO_MOVE, Cells, Position
from ttt_fast.kernels.base.keys import Words
from ttt_fast.players.player import Compiled, Player
from ttt_fast.players.tabulation import compile_match
from ttt_fast.runtime import progress
from ttt_fast.runtime.cluster import Cluster, Workers, map_on
from ttt_fast.runtime.machine import require_memory
from ttt_fast.runtime.threads import Threads
from ttt_fast.simulation.asking import AskingLoop
from ttt_fast.simulation.loops import (
    BoardLoop,
    LaneLoop,
    Loop,
    PlaneLoop,
    Record,
    Tally,
    power_of_two_within,
    split,
    tally_of,
    total,
)

FIRST_GAMES, _HANDFUL = 256, 16
_ONE_AT_A_TIME = Threads(1)


@dataclass(frozen=True)
class Run:
    """All that decides the games. It can be pickled, so a worker on another machine plays the same ones."""

    start: Position
    loop: Loop
    seed: int
    count_openings: bool = False
    keeps_first: bool = False  # whether its tallies have `first_games`
    openings: Sequence[Cells] = ()  # which its loop plays in turn

    @property
    def games_a_part(self) -> int:
        """About 10 million moves. Folders that users have stored are split by this, so it must never change."""
        return power_of_two_within((1 << 24) // max(len(self.start.open_cells), 9))

    def record(self, games: range) -> tuple[Tally, Record]:
        early = games.start % self.loop.grain  # those are played again, and left out
        tally, record = self.loop.play(self.seed, range(games.start - early, games.stop), self.count_openings, True)
        if early:
            record = Record(record.moves[:, early:], record.outcomes[early:])
            tally = tally_of(self.start, record)
        return self._with_first(tally, games, record), record

    def tally_stored(self, games: range, record: Record) -> Tally:
        """Of those games, as they were played before."""
        return self._with_first(tally_of(self.start, record), games, record)

    def _with_first(self, tally: Tally, games: range, record: Record) -> Tally:
        if self.keeps_first and games.start < FIRST_GAMES:
            return tally._replace(first_games=(record.moves[:, : FIRST_GAMES - games.start].copy(),))
        return tally

    def tally_with_record(self, games: range) -> Tally:
        tally, record = self.record(games)
        return tally._replace(records=(record,))

    def tally(self, games: range) -> Tally:
        tallies = []
        if (self.keeps_first and games.start < FIRST_GAMES) or games.start % self.loop.grain:
            most = self.loop.batch if self.loop.calls_python else max(FIRST_GAMES, self.loop.grain)
            head = games[: most - games.start % self.loop.grain]
            tallies, games = [self.record(head)[0]], games[len(head) :]
        for batch in split(games, self.loop.batch):
            tallies.append(self.loop.play(self.seed, batch, self.count_openings, recorded=False)[0])
        return total(tallies)


def handful_in(start: Position, tally: Tally) -> int | None:
    """How many different games the first are, with mirror images as one, if that is only a handful."""
    if not tally.first_games:
        return None
    moves = np.concatenate(tally.first_games, 1)
    moves = moves[: (moves != NO_MOVE).any(1).sum()].T
    if tally.forfeits.any():  # which is why such games repeat
        return None
    most, different = min(_HANDFUL, len(moves) // 8), np.array(list({game.tobytes(): game for game in moves}.values()))
    if len(different) > most * len(start.symmetries):
        return None
    images = np.array([[*image, NO_MOVE] for image in start.symmetries])[:, different]  # [image, game, move]
    count = len({min(map(bytes, of_one_game)) for of_one_game in images.transpose(1, 0, 2)})
    return count if count <= most else None


def are_alike(tally: Tally) -> bool:
    """Whether all the games may have been one: they have the same end, and any that were kept the same moves."""
    kept = np.concatenate(tally.first_games or [np.zeros((1, 1))], 1)
    return bool(tally.by_length.max() == tally.by_length.sum() and (kept == kept[:, :1]).all())


def new_run(
    start: Position,
    x: Player,
    o: Player,
    seed: int,
    *,
    count_openings: bool = False,
    keeps_first: bool = False,
    games: float = math.inf,
    tabulate: bool = True,
    openings: Sequence[Cells] = (),
) -> Run:
    """With the fastest loop for that many `games` that both players allow.

    Without `tabulate`, a player that has no compiled form is asked as the games go, and is never made into a table.
    """
    # Only the planes can play from a table, and they cannot play listed openings.
    compiled = compile_match(start, x, o, games=games if tabulate and not openings else 0)
    loop = (compiled and _compiled_loop(start, compiled, openings)) or AskingLoop(start, (x, o), openings)
    return Run(start, loop, seed, count_openings, keeps_first, openings)


def _compiled_loop(start: Position, players: Sequence[Compiled], openings: Sequence[Cells]) -> Loop | None:
    """None if one player needs each loop, as a table and a rule that looks ahead do."""
    if not openings and LaneLoop.beats_planes(start) and LaneLoop.can_run(start, players):
        return LaneLoop(start, players)
    suits_planes = PlaneLoop.can_run(players) and not openings
    if BoardLoop.can_run(players) and (not suits_planes or BoardLoop.beats_planes(start, players)):
        return BoardLoop(start, players, openings)
    return PlaneLoop(start, players) if suits_planes else None


def placed(run: Run, games: int, workers: Workers, is_one_of_many: bool = False) -> tuple[Run, Workers]:
    """The run as it is to be played there, and the workers that take its tasks."""
    if not run.loop.calls_python:
        return run, workers
    is_sent = isinstance(workers, Cluster)
    if is_sent and not run.loop.travels:
        raise InputError(
            "a function or recorded games that must be asked as the games go cannot be sent to a cluster: "
            "give a bot as FILE.py:FUNCTION, or leave out --cluster"
        )
    # A few games cannot keep the threads busy, so such runs are played side by side.
    shares_workers = is_sent or (is_one_of_many and run.loop.is_thread_safe and games < 4 * workers.count)
    loop = run.loop.fitted(games, 1 if shares_workers else workers.count, is_sent)
    return replace(run, loop=loop), workers if shares_workers else _ONE_AT_A_TIME


def _tasks_of(run: Run, games: range, workers: Workers, runs: int = 1) -> Iterator[range]:
    """Tasks that shrink towards the end, so that the workers finish together, but never so far that overhead shows.

    `runs` is how many such runs are still to be shared among the workers, with this one.
    """
    later, longest = len(games) * (runs - 1), workers.most_batches * run.loop.batch
    while games:
        share = (len(games) + later) // (2 * workers.count) if workers.count > 1 else longest
        size = min(max(power_of_two_within(share), run.loop.shortest_task), longest)
        yield games[:size]
        games = games[size:]


def tally_games(run: Run, games: int, workers: Workers) -> Generator[Tally, None, None]:
    return map_on(workers, run.tally, _tasks_of(run, range(games), workers))


def watched(tallies: Iterable[Tally], advance: progress.Advance) -> Iterator[Tally]:
    for tally in tallies:
        advance(int(tally.by_length.sum()))
        yield tally


def tally_runs(
    runs: Iterable[Run],
    count: int,
    games: range,
    workers: Workers,
    advance: progress.Advance,
    keep: Callable[[int, Record], None] | None = None,
) -> Iterator[Tally]:
    """For each run in turn, from those of its games. There are about `count` runs.

    Their tasks make one queue, so no worker waits for a run to end. `keep` is given all the games in order, with
    their run's number.
    """
    owners: deque[tuple[int, Run]] = deque()  # the run of each task that is under way, and its number

    def calls(
        numbered: Iterable[tuple[int, tuple[Run, Workers]]],
    ) -> Iterator[tuple[Callable[[range], Tally], range]]:
        for number, (run, its_workers) in numbered:
            for task in _tasks_of(run, games, its_workers, max(count - number, 1)):
                owners.append((number, run))
                yield run.tally_with_record if keep else run.tally, task

    def without_record(number: int, tally: Tally) -> Tally:
        if keep:
            keep(number, *tally.records)
        return tally._replace(records=())

    all_placed = enumerate(placed(run, len(games), workers, count > 1) for run in runs)
    for their_workers, numbered in groupby(all_placed, lambda each: each[1][1]):
        with closing(their_workers.each(calls(numbered))) as tallies:
            for (number, run), of_one_run in groupby(watched(tallies, advance), lambda tally: owners.popleft()):
                tally = total(without_record(number, each) for each in of_one_run)
                run.loop.merge_faults(tally)
                yield tally._replace(fault_logs=())


def new_distinct_games(start: Position, games: int) -> DistinctGames:
    """Refuses a run whose different games might not fit in memory."""
    distinct, most = DistinctGames(start), min(games, math.factorial(len(start.open_cells)))
    work = f"--distinct with up to {most:,} different games"
    require_memory(distinct.bytes_for(most), work, "Play fewer, or write them all with --out alone.")
    return distinct


def count_distinct(run: Run, games: int, workers: Workers, distinct: DistinctGames) -> Generator[Tally, None, None]:
    # On a small board the same games recur, so a longer task has hardly more of them to hand back.
    size = run.games_a_part * (4 if len(run.start.open_cells) <= 9 else 1)
    with closing(map_on(workers, partial(_distinct_in, run), split(range(games), size))) as results:
        for tally, packed in results:
            distinct.add_packed(*packed)
            yield tally


def _distinct_in(run: Run, games: range) -> tuple[Tally, tuple[Words, Words]]:
    distinct = DistinctGames(run.start)
    return run.loop.count_distinct(run.seed, games, run.count_openings, distinct), distinct.packed()
