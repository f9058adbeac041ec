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
from ttt_fast.simulation.loop import Tally, split
from ttt_fast.simulation.run import Run


def new_distinct_games(start: Position, games: int) -> DistinctGames:
    """Refuses a run whose different games might not fit in memory."""
    distinct, most = DistinctGames(start), min(games, math.factorial(len(start.open_cells)))
    work = f"--distinct with up to {most:,} different games"
    require_memory(distinct.bytes_for(most), work, "Play fewer, or write them all with --out alone.")
    return distinct


def count_distinct(run: Run, games: int, workers: Workers, distinct: DistinctGames) -> Generator[Tally, None, None]:
    # On a small board the same games recur, so a longer task has hardly more of them to hand back.
    size = run.games_a_part * (4 if len(run.start.open_cells) <= 9 else 1)
    with closing(map_on(workers, partial(_play, run), split(range(games), size))) as results:
        for tally, packed in results:
            distinct.add_packed(*packed)
            yield tally


def _play(run: Run, games: range) -> tuple[Tally, tuple[Words, Words]]:
    distinct = DistinctGames(run.start)
    return run.loop.count_distinct(run.seed, games, run.count_openings, distinct), distinct.packed()
