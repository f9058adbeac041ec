"""Timing, memory, and the rows of the table."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

TTT = [str(Path(sys.executable).with_name("ttt"))]


class Row(NamedTuple):
    what: str
    ours: str
    beside: str = ""
    ratio: str = ""


def in_turn(rounds: int, *measures: Callable[[], float], best: Callable[..., float] = min) -> list[float]:
    """The best of each, measured in turn. Noise only ever slows a run, so the best is the one that repeats."""
    found = [[measure() for measure in measures] for _ in range(rounds)]
    return [best(each) for each in zip(*found, strict=True)]


rates_in_turn = partial(in_turn, best=max)


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def rate(games_a_second: float) -> str:
    rounded = float(f"{games_a_second:.3g}")
    return f"{rounded / 1e6:g}M games/s" if rounded >= 1e5 else f"{rounded:,.0f} games/s"


def seconds(taken: float) -> str:
    return f"{float(f'{taken:.3g}'):g} s"


def faster(what: str, ours: float, name: str, theirs: float) -> Row:
    """Of rates. A ratio is always our speed over theirs."""
    return Row(what, rate(ours), f"{name}: {rate(theirs)}", f"{ours / theirs:,.2f}")


def sooner(what: str, ours: float, name: str, theirs: float) -> Row:
    """Of times."""
    return Row(what, seconds(ours), f"{name}: {seconds(theirs)}", f"{theirs / ours:,.2f}")


def baseline(name: str, rows: int, columns: int, k: int) -> str:
    """Builds one of the C programs in the current folder."""
    program, source = f"./{name}-{rows}x{columns}", Path(__file__).with_name(f"{name}.c")
    subprocess.run(
        ["cc", "-O3", "-march=native", f"-DR={rows}", f"-DC={columns}", f"-DK={k}", source, "-o", program], check=True
    )
    return program


def output(*command: object) -> list[float]:
    return [float(word) for word in subprocess.check_output(list(map(str, command))).split()]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{seconds(self.seconds)}, {self.megabytes:,.0f} MB"


def cost(*command: object, **environment: str) -> Cost:
    """Of a whole process, start-up included. A child inherits its parent's peak, so a small process launches it."""
    launcher = (
        "import resource, subprocess, sys, time; began = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", launcher, *map(str, command)], env=os.environ | environment
    )
    return Cost(*map(float, printed.split()))
