"""Speed against the size of the board, on one thread, with the default k. It also draws docs/speed-by-size.png."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from harness import Row, baseline, faster, rates_in_turn, timed
from matplotlib.figure import Figure
from peers import open_spiel
from playing import c_speed, speed

from ttt_fast.bots.loading import players_of
from ttt_fast.game import Position, new_game
from ttt_fast.kernels.lanes import MOST_SIDE
from ttt_fast.simulation.loops import BoardLoop, LaneLoop, PlaneLoop
from ttt_fast.simulation.run import Run

SIDES = range(3, 27)
ROUNDS, SECONDS = 25, 0.04  # many short rounds, so that each side gets some while the host is quiet
PICTURE = Path(__file__).parents[1] / "docs/speed-by-size.png"
OURS, INCREMENTAL, ROLLOUT = (f"{name}, win, block" for name in ("ttt-fast", "incremental.c", "rollout.c"))
RANDOM, OPEN_SPIEL = "ttt-fast, random", "OpenSpiel, random"
STYLES = {
    OURS: "#0072b2 o -",
    INCREMENTAL: "#d55e00 s -",
    ROLLOUT: "#e69f00 ^ -",
    RANDOM: "#56b4e9 o --",
    OPEN_SPIEL: "#009e73 D --",
}
OTHER_STRATEGIES = "intermediate", "expert", "win, block, liveliest", "win, block, nearest"
CROSSING_SIDES = range(8, 17)
CROSSING_STRATEGIES = "win, block", "random", "weighted", "expert", "win, block, nearest", "win, block, liveliest"

Measure = Callable[[int], float]  # plays that many games, and gives the games a second


def lasting(measure: Measure, trial: int = 20_000) -> Callable[[], float]:
    return partial(measure, max(int(max(measure(trial) for _ in range(2)) * SECONDS), trial))


def in_c(name: str, side: int) -> Callable[[], float]:
    return lasting(partial(c_speed, baseline(name, side, side, min(side, 5))))


def ours(strategy: str, side: int) -> Callable[[], float]:
    return lasting(partial(speed, strategy, size=side), 2048 if side > 8 else 1_000_000 // side**2 * 9)


def contestants(side: int) -> dict[str, Callable[[], float]]:
    measures = {OURS: ours("win, block", side), INCREMENTAL: in_c("incremental", side), RANDOM: ours("random", side)}
    if side <= 8:  # its board is one word
        measures[ROLLOUT] = in_c("rollout", side)
    if side in (15, 19):
        measures |= {strategy: ours(strategy, side) for strategy in OTHER_STRATEGIES}
    if find_spec("pyspiel"):
        name = "tic_tac_toe" if side == 3 else f"mnk(m={side},n={side},k={min(side, 5)})"
        measures[OPEN_SPIEL] = lasting(partial(open_spiel, name), 2)
    return measures


def measured() -> dict[int, dict[str, float]]:
    """Each round goes through every size, so that a busy spell on the host cannot fall on one size alone."""
    measures = {(side, name): measure for side in SIDES for name, measure in contestants(side).items()}
    by_side: dict[int, dict[str, float]] = {side: {} for side in SIDES}
    for (side, name), rate in zip(measures, rates_in_turn(ROUNDS, *measures.values()), strict=True):
        by_side[side][name] = rate
    return by_side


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
    draw(by_side := measured())
    for side, found in by_side.items():
        name = max(INCREMENTAL, ROLLOUT, key=lambda each: found.get(each, 0))
        yield faster(f"`win, block`, {side}x{side}", found[OURS], name.partition(",")[0], found[name])
    for side in (15, 19):
        for strategy in OTHER_STRATEGIES:
            found = by_side[side]
            yield faster(
                f"`{strategy}`, {side}x{side}", found[strategy], "incremental.c's `win, block`", found[INCREMENTAL]
            )


def on_loop(kind: type[BoardLoop | LaneLoop | PlaneLoop], strategy: str, side: int) -> Callable[[], float]:
    start = Position(new_game((side, side)))
    loop = kind(start, [player.compiled for player in players_of(start, strategy, strategy)])
    return lasting(lambda games: games / timed(partial(Run(start, loop, seed=1).tally, range(games))), 4096)


def crossover() -> Iterator[tuple[str, ...]]:
    """Each other loop's speed over the bit-sliced one's."""
    for kind, strategy in ((LaneLoop, "win, block"), *((BoardLoop, each) for each in CROSSING_STRATEGIES)):
        sides = [side for side in CROSSING_SIDES if kind is BoardLoop or side <= MOST_SIDE]
        pairs = (rates_in_turn(7, *(on_loop(each, strategy, side) for each in (kind, PlaneLoop))) for side in sides)
        yield f"`{kind.__name__}`, `{strategy}`", *(f"{other / planes:.2f}" for other, planes in pairs)
