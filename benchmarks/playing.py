"""Games a second, counted and not written."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from harness import Row, baseline, faster, output, rate, rates_in_turn

import ttt_fast

ROUNDS = 25


def speed(strategy: Any, n: int, threads: int = 1, **options: Any) -> float:
    played = ttt_fast.simulate(strategy, n=n, threads=threads, **options)
    return played.games / played.seconds


def c_speed(program: str, games: int) -> float:
    return output(program, games)[-1]


def any_open_cell(board: str) -> list[int]:
    return [cell for cell, mark in enumerate(board) if mark == "."]


def rows() -> Iterator[Row]:
    for side, k, games in ((3, 3, 40_000_000), (4, 4, 15_000_000), (8, 5, 800_000)):
        in_c = partial(c_speed, baseline("rollout", side, side, k), games // 10)
        ours, theirs = rates_in_turn(ROUNDS, partial(speed, "win, block", games, size=(side, side)), in_c)
        yield faster(f"`win, block`, {side}x{side}, k={k}", ours, "rollout.c", theirs)
    yield Row("`win, block`, 15x15, k=5", rate(*rates_in_turn(5, partial(speed, "win, block", 100_000, size="15x15"))))
    plain = partial(speed, "win, block", 40_000_000)
    for what, other in {
        "`intermediate`": partial(speed, "intermediate", 40_000_000),
        "`weighted`": partial(speed, "weighted", 40_000_000),
        "`expert`": partial(speed, "expert", 15_000_000),
        "`win, block --by opening`": partial(plain, by="opening"),
        "`win, block --distinct`": partial(speed, "win, block", 4_000_000, distinct=True),
    }.items():
        ours, theirs = rates_in_turn(ROUNDS, other, plain)
        yield faster(what, ours, "`win, block`", theirs)
    ours, theirs = rates_in_turn(
        ROUNDS, partial(speed, any_open_cell, 5_000_000), partial(c_speed, "./rollout-3x3", 5_000_000)
    )
    yield faster("a bot against itself", ours, "rollout.c", theirs)
    two, one = rates_in_turn(9, *(partial(speed, "win, block", 200_000_000, threads) for threads in (2, 1)))
    yield faster("two threads", two, "one", one)
