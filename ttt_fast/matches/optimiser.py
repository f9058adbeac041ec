"""Searches by CMA-ES (Hansen and Ostermeier, 2001), from the library `cmaes`.

Each *round* draws candidates around a mean, and moves the mean towards the better ones. The clock decides only how much
is played, so a seed and a number of rounds, with no clock, give one answer.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import numpy as np
from cmaes import CMA

from ttt_fast.graph.positions import Array
from ttt_fast.matches.trials import Scores, Trials
from ttt_fast.runtime import progress
from ttt_fast.runtime.stopwatch import Stopwatch

_SEARCH_SHARE = 0.85  # of the time. The rest is for the play-off and the fresh games.
_FIRST_SPREAD = 0.25
_MARGIN = 0.05  # a point may lie this far past an end of a range, where it stands for that end
_FEWEST_GAMES, _MOST_GAMES = 16, 1 << 20
_GROWTH = 1.15
_NOISY, _CLEAR = 1.5, 3.0  # the variance of a round's scores, over what chance alone would give
_PLAY_OFF_SHARE = 0.05  # of the search's games
_STALE_ROUNDS, _STALE_STARTS = 12, 5


class Round(NamedTuple):
    point: Array  # the mean after it
    leader: Array  # its best candidate
    score: float  # the mean of its candidates'
    candidates: int
    games: int  # in each of their matches


class Budget(NamedTuple):
    stopwatch: Stopwatch
    seconds: float
    rounds: int | None

    def left(self) -> float:
        return self.seconds - self.stopwatch.seconds()


class _TimeIsUpError(Exception):
    pass


def optimise(trials: Trials, budget: Budget, seed: int, history: list[Round]) -> Array | None:
    """The point that it chooses. It adds each round to `history`.

    A first round of games is made to fit the time. If an exact one takes over half of it, there is no point.
    """
    chance, seconds = np.random.default_rng(seed), budget.seconds * (1 if trials.is_exact else _SEARCH_SHARE)
    with _showing(budget, seconds, history) as show, suppress(_TimeIsUpError):

        def look_at_clock(games: int = 0) -> None:
            show()
            if budget.stopwatch.seconds() > (seconds if history else seconds / 2 if trials.is_exact else math.inf):
                raise _TimeIsUpError

        if trials.is_exact:
            rounds = _exact_rounds(trials, chance, look_at_clock)
        else:
            rounds = _sampled_rounds(trials, chance, look_at_clock, budget.left() / 2)
        for found in rounds:
            history.append(found)
            if len(history) == budget.rounds:
                break
            look_at_clock()
    return _winner(trials, history, budget.left() / 2) if history else None


@contextmanager
def _showing(budget: Budget, seconds: float, history: list[Round]) -> Iterator[Callable[[], None]]:
    with progress.timed_task("Tuning", 1) as show:
        yield lambda: show(max(budget.stopwatch.seconds() / seconds, len(history) / (budget.rounds or math.inf)))


def _new_search(mean: Array, chance: np.random.Generator, crowd: int = 1) -> CMA:
    """The library needs two dimensions, so a lone setting gets a second that means nothing."""
    mean = np.resize(mean, max(len(mean), 2))
    return CMA(
        mean,
        _FIRST_SPREAD,
        bounds=np.tile([-_MARGIN, 1 + _MARGIN], (len(mean), 1)),
        seed=int(chance.integers(2**31)),
        population_size=crowd * (8 + int(3 * math.log(len(mean)))),
    )


def _one_round(search: CMA, trials: Trials, games: int, advance: progress.Advance) -> tuple[Round, Scores]:
    points = [search.ask() for _ in range(search.population_size)]
    found = trials.of(points, games, advance)
    search.tell(list(zip(points, -found.merits, strict=True)))
    return Round(
        search.mean.copy(), points[found.merits.argmax()], float(found.scores.mean()), len(points), games
    ), found


def _exact_rounds(trials: Trials, chance: np.random.Generator, advance: progress.Advance) -> Iterator[Round]:
    """A round's leader is the best so far. Exact scores go up in steps, so a search that is stuck begins again."""
    mean, best, leader, stale_starts = trials.middle, -math.inf, np.zeros(0), 0
    while stale_starts < _STALE_STARTS and best < 1:
        search, own_best, stale_rounds = _new_search(mean, chance, crowd=2), -math.inf, 0
        stale_starts += 1
        while stale_rounds < _STALE_ROUNDS and not search.should_stop():
            this_round, found = _one_round(search, trials, 0, advance)
            highest = round(found.merits.max(), 9)
            stale_rounds = 0 if highest > own_best else stale_rounds + 1
            own_best = max(own_best, highest)
            if highest > best:
                best, leader, stale_starts = highest, this_round.leader, 0
            yield this_round._replace(leader=leader)
        mean = chance.random(trials.dimensions)


def _sampled_rounds(
    trials: Trials, chance: np.random.Generator, advance: progress.Advance, seconds_for_first: float
) -> Iterator[Round]:
    """Candidates play few games while they are easy to tell apart, and more as they come to differ by chance alone."""
    search = _new_search(trials.middle, chance)
    fewest = trials.games_within(seconds_for_first / search.population_size, [trials.middle], _FEWEST_GAMES)
    games = float(fewest)
    while True:
        this_round, found = _one_round(search, trials, int(games), advance)
        yield this_round
        if search.should_stop():
            return
        by_chance = found.variances.mean() / found.scores[0].size
        spread = found.scores.mean((1, 2)).var(ddof=1) / by_chance
        if spread < _NOISY:
            games = min(games * _GROWTH, _MOST_GAMES)
        elif spread > _CLEAR:
            games = max(games / _GROWTH, fewest)


def _winner(trials: Trials, history: list[Round], seconds: float) -> Array:
    """By a play-off, if there is time. The last mean is usually the best, but a mean can lie between good places."""
    if trials.is_exact:
        return history[-1].leader
    last_quarter = history[-math.ceil(len(history) / 4) :]
    finalists = [
        history[-1].point,
        np.mean([each.point for each in last_quarter], 0),
        history[-1].leader,
        max(history[len(history) // 4 :], key=lambda each: each.score).point,
        trials.middle,
    ]
    spent = sum(each.candidates * each.games for each in history)
    games = trials.games_within(seconds, finalists, max(int(_PLAY_OFF_SHARE * spent / len(finalists)), _FEWEST_GAMES))
    if games < _FEWEST_GAMES:
        return history[-1].point
    with progress.task("Playing off", 2 * games * len(finalists) * len(trials.opponents)) as advance:
        return finalists[int(trials.of(finalists, games, advance).merits.argmax())]
