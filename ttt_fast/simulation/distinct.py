"""Plays a run, and counts how often each different game comes up."""

import math
from collections.abc import Generator
from contextlib import closing
from functools import partial

from ttt_fast.game.position import Position
from ttt_fast.kernels.base.keys import Words
from ttt_fast.recorded.distinct import DistinctGames
from ttt_fast.runtime.machine import require_memory
from ttt_fast.runtime.workers import Workers, map_on
from ttt_fast.simulation.loop import Tally, total
from ttt_fast.simulation.run import Run, split


def new_distinct_games(start: Position, games: int) -> DistinctGames:
    """Refuses a run whose different games might not fit in memory."""
    distinct, most = DistinctGames(start), min(games, math.factorial(len(start.open_cells)))
    work = f"--distinct with up to {most:,} different games"
    require_memory(distinct.bytes_for(most), work, "Play fewer, or write them all with --out alone.")
    return distinct


def count_distinct(run: Run, games: int, workers: Workers, distinct: DistinctGames) -> Generator[Tally, None, None]:
    with closing(map_on(workers, partial(_play, run), split(range(games), _games_a_task(run)))) as results:
        for tally, packed in results:
            distinct.add_keys(*packed)
            yield tally


def _games_a_task(run: Run) -> int:
    """On a small board the same games recur, and a longer task has hardly more to hand back."""
    return run.games_a_part * (4 if len(run.start.open_cells) <= 9 else 1)


def _play(run: Run, games: range) -> tuple[Tally, tuple[Words, Words]]:
    distinct, tallies = DistinctGames(run.start), []
    for some in split(games, max(run.games_a_part // 16, run.loop.grain)):  # few enough to stay in the cache
        tally, record = run.record(some)
        distinct.add(*record)
        tallies.append(tally)
    return total(tallies), distinct.keys_and_counts()
