"""Games a second, counted and not written."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from harness import Row, baseline, faster, output, rates_in_turn

import ttt_fast

ROUNDS = 15


def speed(strategy: Any, n: int, threads: int | None = 1, **options: Any) -> float:
    played = ttt_fast.simulate(strategy, n=n, threads=threads, **options)
    return played.games / played.seconds


def c_speed(program: str, games: int) -> float:
    return output(program, games)[-1]


def tournament_speed(threads: int) -> float:
    played = ttt_fast.tournament("win", "block", "win, block", "weighted", size="8x8", threads=threads)
    return played.games * len(played.matches) / played.seconds


def any_open_cell(board: str) -> list[int]:
    return [cell for cell, mark in enumerate(board) if mark == "."]


def rows() -> Iterator[Row]:
    plain = partial(speed, "win, block", 40_000_000)
    for what, other in {
        "`intermediate`": partial(speed, "intermediate", 40_000_000),
        "`weighted`": partial(speed, "weighted", 40_000_000),
        "`expert`": partial(speed, "expert", 15_000_000),
        "`win, block --by opening`": partial(plain, by="opening"),
        "`win, block --distinct`": partial(speed, "win, block", 8_000_000, distinct=True),
    }.items():
        ours, theirs = rates_in_turn(ROUNDS, other, plain)
        yield faster(what, ours, "`win, block`", theirs)
    ours, theirs = rates_in_turn(
        ROUNDS, partial(speed, any_open_cell, 5_000_000), partial(c_speed, baseline("rollout", 3, 3, 3), 5_000_000)
    )
    yield faster("a bot against itself", ours, "rollout.c", theirs)
    for what, work in {
        "two threads": partial(speed, "win, block", 100_000_000),
        "two threads, 15x15": partial(speed, "win, block", 300_000, size="15x15"),
        "two threads, a tournament of four on 8x8": tournament_speed,
    }.items():
        two, one = rates_in_turn(9, *(partial(work, threads=threads) for threads in (2, 1)))
        yield faster(what, two, "one", one)
