"""Speed against the size of the board, on one thread, with the default k. It also draws docs/speed-by-size.png."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from harness import Row, baseline, faster, rates_in_turn
from matplotlib.figure import Figure
from peers import open_spiel
from playing import c_speed, speed

from ttt_fast.simulation.board_loop import BoardLoop
from ttt_fast.simulation.plane_loop import PlaneLoop

SIDES = range(3, 27)
ROUNDS, SECONDS = 15, 0.04  # many short rounds, so that each side gets some while the host is quiet
PICTURE = Path(__file__).parents[1] / "docs/speed-by-size.png"
STYLES = {
    "ttt-fast, win, block": "#0072b2 o -",
    "incremental.c, win, block": "#d55e00 s -",
    "rollout.c, win, block": "#e69f00 ^ -",
    "ttt-fast, random": "#56b4e9 o --",
    "OpenSpiel, random": "#009e73 D --",
}

Measure = Callable[[int], float]  # plays that many games, and gives the games a second


def lasting(measure: Measure, trial: int = 20_000) -> Callable[[], float]:
    return partial(measure, max(int(max(measure(trial) for _ in range(2)) * SECONDS), trial))


def in_c(name: str, side: int) -> Callable[[], float]:
    return lasting(partial(c_speed, baseline(name, side, side, min(side, 5))))


def ours(strategy: str, side: int) -> Callable[[], float]:
    return lasting(partial(speed, strategy, size=side), 2048 if side > 8 else 1_000_000 // side**2 * 9)


def measured(side: int) -> dict[str, float]:
    measures = {
        "ttt-fast, win, block": ours("win, block", side),
        "incremental.c, win, block": in_c("incremental", side),
        "ttt-fast, random": ours("random", side),
    }
    if side <= 8:  # its board is one word
        measures["rollout.c, win, block"] = in_c("rollout", side)
    found = dict(zip(measures, rates_in_turn(ROUNDS, *measures.values()), strict=True))
    if find_spec("pyspiel"):
        name = "tic_tac_toe" if side == 3 else f"mnk(m={side},n={side},k={min(side, 5)})"
        found["OpenSpiel, random"] = rates_in_turn(3, lasting(partial(open_spiel, name), 5))[0]
    return found


def draw(by_side: dict[int, dict[str, float]]) -> None:
    axes = Figure(figsize=(8, 4.6), layout="constrained").subplots()
    for name, style in STYLES.items():
        colour, marker, line = style.split()
        sides = [side for side in by_side if name in by_side[side]]
        rates = [by_side[side][name] for side in sides]
        axes.plot(sides, rates, color=colour, marker=marker, markersize=4, linestyle=line, label=name)
    axes.set(yscale="log", xticks=SIDES, xlabel="side of the square board", ylabel="games a second, on one thread")
    axes.grid(alpha=0.3)
    axes.legend()
    axes.figure.savefig(PICTURE, dpi=110)


def rows() -> Iterator[Row]:
    by_side = {side: measured(side) for side in SIDES}
    draw(by_side)
    for side, found in by_side.items():
        theirs, name = max((found.get(f"{name}, win, block", 0), name) for name in ("incremental.c", "rollout.c"))
        yield faster(f"`win, block`, {side}x{side}", found["ttt-fast, win, block"], name, theirs)
    for side in (15, 19):
        strategies = "intermediate", "expert", "win, block, liveliest", "win, block, nearest"
        theirs, *rates = rates_in_turn(ROUNDS, in_c("incremental", side), *(ours(each, side) for each in strategies))
        for strategy, rate in zip(strategies, rates, strict=True):
            yield faster(f"`{strategy}`, {side}x{side}", rate, "incremental.c's `win, block`", theirs)


def crossover() -> Iterator[Row]:
    """The incremental loop beside the bit-sliced one."""
    for strategy, sides in (("win, block", (11, 12)), ("expert", (11, 12)), ("win, block, nearest", (14, 15))):
        for side in sides:
            loops = (
                lasting(partial(speed, strategy, size=side, stream=each.stream), 4096)
                for each in (BoardLoop, PlaneLoop)
            )
            incremental, planes = rates_in_turn(ROUNDS, *loops)
            yield faster(f"`{strategy}`, {side}x{side}, incremental", incremental, "bit-sliced", planes)
