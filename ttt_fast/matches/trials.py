"""Scores candidates against the opponents. A candidate is a *point*: a number from 0 to 1 for each setting."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ttt_fast.bots.loader import BotLoader
from ttt_fast.bots.loading import Strategy
from ttt_fast.errors import InputError
from ttt_fast.game import Position, X
from ttt_fast.graph.odds import odds_of_matches
from ttt_fast.graph.positions import Array
from ttt_fast.matches.options import MatchOptions
from ttt_fast.matches.ranges import Range
from ttt_fast.matches.templates import Template
from ttt_fast.players.player import Player
from ttt_fast.results.goals import variance
from ttt_fast.results.strategies import Number
from ttt_fast.runtime import progress
from ttt_fast.runtime.interrupts import one_question
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.simulation.loops import Tally
from ttt_fast.simulation.run import Run, handful_in, new_run, tally_runs

_MOST_CELLS_FOR_EXACT, _MOST_CELLS_FOR_EXACT_IN_PYTHON = 12, 9
_AS_X_AND_AS_O = np.array([[1, 0, -1], [-1, 0, 1]])  # [side, outcome]: what it is worth
_TIE_BREAK = 1e-9
_AWKWARD_SHARE = 0.4321  # of a range: seldom a whole number


class Scores(NamedTuple):
    """Wins minus losses. Each array is [candidate, opponent, side], or else of one candidate."""

    scores: Array
    variances: Array
    lengths: Array  # the mean of the moves played, negated in a win: later losses and quicker wins are higher
    handfuls: Sequence[int | None] = ()  # [opponent]

    @property
    def merits(self) -> Array:
        """[candidate]. The lengths give the search a slope where every candidate loses, or every one wins."""
        return np.asarray((self.scores + _TIE_BREAK * self.lengths).mean((1, 2)))


def _certain(scores: Array) -> Scores:
    return Scores(scores, np.zeros_like(scores), np.zeros_like(scores))


class Trials:
    def __init__(
        self,
        start: Position,
        template: Template,
        ranges: dict[str, Range],
        opponents: Sequence[Strategy],
        options: MatchOptions,
    ) -> None:
        self._start, self._template, self._ranges, self._options = start, template, ranges, options
        self._loader, self._seeds = BotLoader(seed=options.seed), random.Random(options.seed)
        self.dimensions = len(ranges)
        self.middle = np.full(self.dimensions, 0.5)  # where the search begins
        self.opponents = self._players(opponents)
        with one_question():
            policies = [player.policy for player in (*self.opponents, *self._ends_of_ranges())]
        self._in_python = in_python = any(policy and policy.calls_python for policy in policies)
        is_small = start.game.cells <= (_MOST_CELLS_FOR_EXACT_IN_PYTHON if in_python else _MOST_CELLS_FOR_EXACT)
        self.is_exact = is_small and all(policies) and not options.sample

    def values_at(self, point: Array) -> dict[str, Number]:
        return {
            name: each.value_at(float(share)) for (name, each), share in zip(self._ranges.items(), point, strict=False)
        }

    def strategy_at(self, point: Array) -> Strategy:
        return self._template.filled(self.values_at(point))

    def _players(self, strategies: Sequence[Strategy]) -> list[Player]:
        return self._options.players(self._start, *strategies, loader=self._loader)

    def _ends_of_ranges(self) -> list[Player]:
        """So that a range which the strategy cannot take is refused at once."""
        self._template.check_spared(self._options.out)
        return [self._candidate(np.full(self.dimensions, share)) for share in (_AWKWARD_SHARE, 0, 1)]

    def _candidate(self, point: Array) -> Player:
        values = self.values_at(point)
        try:
            return self._players([self._template.filled(values)])[0]
        except InputError as error:
            advice = ""
            with suppress(InputError):
                self._players([self._template.filled({name: round(value) for name, value in values.items()})])
                advice = "\nA setting that must be a whole number needs a step, as in d=1:6:1"
            texts = ", ".join(f"{name}={value}" for name, value in values.items())
            raise InputError(f"with {texts}: {error}{advice}") from None

    def of(self, points: Sequence[Array], games: int, advance: progress.Advance) -> Scores:
        """`games` on each side against each opponent. All get the same seeds, and so the same openings."""
        with one_question():
            players = [self._candidate(point) for point in points]
            if not self.is_exact:
                return self._counted(self._tallies(players, games, advance), len(players))
            if not self._in_python:
                return self._computed(players)
            found = []
            for player in players:  # a bot may be slow, so the clock is looked at for each
                advance(0)
                found.append(self._computed([player]).scores[0])
            return _certain(np.array(found))

    def games_within(self, seconds: float, points: Sequence[Array], most: int) -> int:
        """From 1 to `most`: the games that `of` can play in about that time. It times a few, and uses up no seed."""
        if self.is_exact or seconds == math.inf:
            return most
        seeds, games, fitting = self._seeds.getstate(), 1, 0.0
        with Stopwatch() as clock:
            while (began := clock.seconds()) < seconds:
                self.of(points, games, lambda done: None)
                fitting = games * (seconds - clock.seconds()) / (clock.seconds() - began)
                if not 16 * games <= fitting < most:  # else setting up may have taken most of that time
                    break
                games *= 4
        self._seeds.setstate(seeds)
        return int(min(max(fitting, 1), most))

    def final(self, point: Array, games: int) -> Scores:
        """Of one candidate. Its seeds are new, so these games had no part in choosing it."""
        player = self._candidate(point)
        handfuls: list[int | None] = [None] * len(self.opponents)
        if self.is_exact:
            found = self._computed([player])
        else:
            with progress.task("Playing fresh games", 2 * games * len(self.opponents)) as advance:
                tallies = self._tallies([player], games, advance, keeps_first=True)
            found, by_side = self._counted(tallies, 1), [handful_in(self._start, tally) for tally in tallies]
            handfuls = [
                as_x + as_o if as_x and as_o else None for as_x, as_o in zip(by_side[::2], by_side[1::2], strict=True)
            ]
        return Scores(found.scores[0], found.variances[0], found.lengths[0], handfuls)

    def _matches(self, players: Sequence[Player]) -> Iterator[tuple[Player, Player]]:
        for player in players:
            for opponent in self.opponents:
                yield from ((player, opponent), (opponent, player))

    def _computed(self, players: Sequence[Player]) -> Scores:
        matches = [(x.required_policy(), o.required_policy()) for x, o in self._matches(players)]
        odds = odds_of_matches(self._start, matches).reshape(len(players), -1, 2, 3)
        return _certain((odds * _AS_X_AND_AS_O).sum(3))

    def _tallies(
        self, players: Sequence[Player], games: int, advance: Callable[[int], None], keeps_first: bool = False
    ) -> list[Tally]:
        seeds = [self._seeds.getrandbits(63) for _ in range(2 * len(self.opponents))]

        def runs() -> Iterator[Run]:
            for number, (x, o) in enumerate(self._matches(players)):
                # A table would serve only once.
                yield new_run(self._start, x, o, seeds[number % len(seeds)], keeps_first=keeps_first, tabulate=False)

        return list(tally_runs(runs(), len(players) * len(seeds), range(games), self._options.workers, advance))

    def _counted(self, tallies: list[Tally], candidates: int) -> Scores:
        by_length = np.array([tally.by_length for tally in tallies]).reshape(candidates, len(self.opponents), 2, -1, 3)
        counts = by_length.sum(3)
        margins = (by_length * _AS_X_AND_AS_O[:, None]).sum(4)  # [candidate, opponent, side, moves played]
        games = counts.sum(3)
        return Scores(
            scores=margins.sum(3) / games,
            variances=variance("score", X, np.moveaxis(counts, 3, 0)),
            lengths=-(margins @ np.arange(margins.shape[3])) / games,
        )
