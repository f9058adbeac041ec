"""Plays many runs at once. Their tasks make one queue, so no worker waits for a run to end."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import reduce
from itertools import groupby

import numpy as np

from ttt_fast import progress
from ttt_fast.kernels.base.keys import Words
from ttt_fast.runtime.workers import Workers
from ttt_fast.simulation.loop import Tally
from ttt_fast.simulation.run import Run, tasks_of

Numbered = Iterable[tuple[int, Run]]


def tally_runs(
    runs: Iterable[Run], count: int, games: range, workers: Workers, advance: progress.Advance
) -> Iterator[Words]:
    """[moves played, outcome] for each run in turn, from those of its games. There are about `count` runs."""
    owners = deque[int]()  # the run of each task that is under way

    def calls(numbered: Numbered, workers: Workers) -> Iterator[tuple[Callable[[range], Tally], range]]:
        for number, run in numbered:
            for task in tasks_of(run, games, workers, count):
                owners.append(number)
                yield run.tally, task

    def counted(tally: Tally) -> Words:
        advance(int(tally.by_length.sum()))
        return tally.by_length

    for calls_python, numbered in groupby(enumerate(runs), lambda each: each[1].loop.calls_python):
        their_workers = workers.for_python() if calls_python else workers
        with closing(their_workers.each(calls(numbered, their_workers))) as tallies:
            for _, of_one_run in groupby(tallies, lambda tally: owners.popleft()):
                yield reduce(np.add, map(counted, of_one_run))
