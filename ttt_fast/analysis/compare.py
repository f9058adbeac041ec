"""Is one strategy better than another?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ttt_fast import progress
from ttt_fast.analysis.matches import Outcomes, Pairing, distinct_names, exact_outcomes, is_one_game, result_file
from ttt_fast.analysis.results import Interval, Result, optional, plain
from ttt_fast.analysis.sampling import Count, chosen_seed, other_seed, read_count
from ttt_fast.analysis.statistics.elo import elo_difference
from ttt_fast.analysis.statistics.sequential import margin_interval
from ttt_fast.errors import InputError, check_range
from ttt_fast.game import TIE, Position, Size
from ttt_fast.interrupts import one_question
from ttt_fast.notation.boards import read_position
from ttt_fast.players.loading import Strategy, players_of
from ttt_fast.players.player import Player, after_openings
from ttt_fast.runtime.machine import thread_count
from ttt_fast.runtime.workers import Workers, open_workers
from ttt_fast.simulation.run import new_run, tally_runs
from ttt_fast.stopwatch import Stopwatch
from ttt_fast.storage.paths import PathLike

_BOTH_WAYS = np.array([(0, 1), (1, 0)])
_FIRST_LOOK = 64  # games on each side


@dataclass(frozen=True, repr=False, kw_only=True)
class Comparison(Result):
    a: str
    b: str
    size: str
    k: int
    method: str
    better: str | None  # "a" or "b"; None if they are equal, or if it is not known
    margin: float  # a's wins minus losses, over both sides
    interval: Interval
    elo: float  # a's rating minus b's
    games: int | None  # on both sides together; None if it is exact
    seed: int | None = optional()
    openings: int | None = optional()
    seconds: float
    matches: tuple[Pairing, ...]

    def _rows(self) -> Iterable[dict[str, Any]]:
        return map(plain, self.matches)


@one_question()
def compare(
    a: Strategy,
    b: Strategy,
    *,
    size: Size | None = None,
    k: int | None = None,
    first: str | None = None,
    sample: bool = False,
    n: Count = 1_000_000,
    tolerance: float = 0.005,
    openings: int = 0,
    seed: int | None = None,
    out: PathLike | None = None,
    force: bool = False,
    threads: int | None = None,
    cluster: str | None = None,
) -> Comparison:
    """Whether `a` or `b` is better, over both sides: exactly where it can be, and else or with `sample` by playing.

    Play stops once one is better with 95% confidence, the margin is known within `tolerance`, or `n` games are spent.
    Each game begins with `openings` random moves. `out` is a .parquet file for the two matches.
    """
    start, most, seed = read_position(None, size, k, first), read_count(n), chosen_seed(seed)
    if most < 2:
        raise InputError("a comparison needs 2 games or more, one for each side")
    if not (isinstance(tolerance, int | float) and 0 <= tolerance <= 1):
        raise InputError(f"the tolerance must be a number from 0 to 1, not {tolerance!r}")
    check_range("the number of opening moves", openings, 0, start.game.cells - 1)
    thread_count(threads)
    players = [after_openings(player, openings) for player in players_of(start, a, b, out=out)]
    names = distinct_names([player.name for player in players])
    with Stopwatch() as stopwatch, result_file(out, force, "matches") as write:
        outcomes = None if sample else exact_outcomes(start, players, _BOTH_WAYS)
        if not outcomes:
            with open_workers(threads, cluster) as workers:
                outcomes = _play_until_known(start, players, most // 2, tolerance, seed, workers)
        margin, (low, high) = _margin(outcomes)
        games = None if outcomes.counts is None else int(outcomes.counts.sum())
        about: dict[str, Any] = {"method": "simulation", "seed": seed} if games else {"method": "exact"}
        about |= {"games": games, "openings": int(openings) or None}
        result = Comparison(
            a=names[0],
            b=names[1],
            size=start.game.size,
            k=start.game.k,
            **about,
            better="a" if low > 0 else "b" if high < 0 else None,
            margin=margin,
            interval=(low, high),
            elo=elo_difference(margin, games),
            seconds=stopwatch.seconds(),
            matches=tuple(
                Pairing(x=x, o=o, **each) for x, o, each in zip(names, names[::-1], outcomes.figures(), strict=True)
            ),
        )
        write(result, start, strategies=names, **about)
    return result


def _margin(outcomes: Outcomes) -> tuple[float, Interval]:
    wins, _, losses = (outcomes.rates[0] + outcomes.rates[1, ::-1]).tolist()
    margin = (wins - losses) / 2 if abs(wins - losses) > TIE * max(wins, losses) else 0.0
    if outcomes.counts is None or outcomes.one_game.all():
        return margin, (margin, margin)
    return margin, margin_interval(*(outcomes.counts[0] + outcomes.counts[1, ::-1]).tolist())


def _play_until_known(
    start: Position, players: Sequence[Player], most: int, tolerance: float, seed: int, workers: Workers
) -> Outcomes:
    """At most `most` games on each side. When it looks depends only on the players, so a seed has one answer."""
    a, b = players
    runs = new_run(start, a, b, seed), new_run(start, b, a, other_seed(seed))
    step = max(_FIRST_LOOK, *(run.loop.grain for run in runs))
    one_game, counts = np.array([is_one_game(start, a, b), is_one_game(start, b, a)]), np.zeros((2, 3), np.int64)
    games = range(1 if one_game.all() else min(step, most))
    with progress.task("Playing", 2 * most) as advance:
        while True:
            counts += [by_length.sum(0) for by_length in tally_runs(runs, 2, games, workers, advance)]
            margin, (low, high) = _margin(outcomes := Outcomes(counts / games.stop, counts, one_game))
            if low > 0 or high < 0 or max(high - margin, margin - low) <= tolerance or games.stop == most:
                return outcomes
            games = range(games.stop, min(games.stop + max(games.stop // 4 // step, 1) * step, most))
