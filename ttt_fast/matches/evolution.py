"""Evolves rule lists against one opponent, by playing games until the time is up.

Each generation tries mutants of the leaders, and gives the leaders more games, so that a lucky list soon falls back.
The best of many noisy scores is still too high. So the scores that are reported come from fresh games.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from random import Random

import numpy as np

from ttt_fast.game import X
from ttt_fast.kernels.base.keys import Words
from ttt_fast.matches.branch_and_bound import Space
from ttt_fast.matches.options import MatchOptions
from ttt_fast.players.player import Player
from ttt_fast.players.rule_player import RulePlayer
from ttt_fast.results.fields import Interval
from ttt_fast.results.goals import PAYOFFS, variance, worth
from ttt_fast.results.odds import Z_95
from ttt_fast.rules.parser import COUNTERS
from ttt_fast.rules.syntax import Condition, Gated, Item, Not, RuleList, Use, size_of
from ttt_fast.runtime import progress
from ttt_fast.runtime.cluster import Workers
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.simulation.run import Run, new_run, tally_runs

_LATEST_MOVE = 6  # that a condition names
_PARENTS, _MUTANTS, _REPORTED = 8, 48, 5
_TRIALS_WANTED, _MOST_GAMES_A_TRIAL = 2000, 1024  # on each side
_MOST_FRESH_GAMES = 1 << 20
_COST_OF_A_WORD = 0.002  # so that a word which changes nothing is dropped
_EVOLVING, _CHOOSING, _JUDGING = 0.75, 0.87, 0.97  # the share of the time by which each stage ends


class Mutator:
    """`vocabulary` has rule names, and perhaps "not", "gt" and "lt"."""

    def __init__(self, vocabulary: Sequence[str], chance: Random) -> None:
        self._vocabulary, self._chance = vocabulary, chance
        self.rules = [word for word in vocabulary if word not in ("not", *COUNTERS)]

    def changed(self, rules: RuleList) -> RuleList:
        """Adds, drops, moves, wraps or rewrites one item. The result may be empty, or the same."""
        items, chance = list(rules.items), self._chance
        at = chance.randrange(len(items))
        match chance.choice(("add", "add", "drop", "move", "wrap", "rewrite", "rewrite")):
            case "add":
                new: Item = Use(chance.choice(self.rules))
                items.insert(chance.randint(0, len(items)), self._wrapped(new) if chance.random() < 0.3 else new)
            case "drop":
                del items[at]
            case "move":
                items.insert(chance.randrange(len(items)), items.pop(at))
            case "wrap":
                items[at] = self._wrapped(items[at])
            case "rewrite":
                items[at] = self._rewritten(items[at])
        return RuleList(tuple(dict.fromkeys(items)))

    def _wrapped(self, item: Item) -> Item:
        word = self._chance.choice(self._vocabulary)
        if word in COUNTERS:
            return Gated(Condition(word, self._chance.choice("=<>"), self._chance.randint(1, _LATEST_MOVE)), item)
        return Not(RuleList((item,))) if word == "not" else Use(word, RuleList((item,)))

    def _rewritten(self, item: Item) -> Item:
        """Changes its outer word, removes that, or goes inside."""
        if not isinstance(item, Use | Not | Gated) or not item.inner:
            outer = item.name if isinstance(item, Use) and self._chance.random() < 0.4 else None
            new = Use(self._chance.choice(self.rules))
            return Use(outer, RuleList((new,))) if outer else new
        inner = item.inner.items[0] if isinstance(item.inner, RuleList) else item.inner
        match self._chance.choice(("change", "remove", "inside")):
            case "change":
                return self._wrapped(inner)
            case "remove":
                return inner
        inner = self._rewritten(inner)
        return replace(item, inner=inner) if isinstance(item, Gated) else replace(item, inner=RuleList((inner,)))


def evolve(
    space: Space, opponent: Player, goal: str, seconds: float, options: MatchOptions
) -> tuple[dict[RuleList, Words], list[RuleList]]:
    """The finalists, best first, with their wins, draws and losses in fresh games; and every list that was tried."""
    pool = _Population(space, opponent, goal, Random(options.seed), options.workers)
    with Stopwatch() as stopwatch, progress.timed_task("Searching", seconds) as show:

        def before(share: float) -> bool:
            show(stopwatch.seconds())
            return stopwatch.seconds() < share * seconds

        games = pool.games_within(seconds / _TRIALS_WANTED, stopwatch)
        pool.try_out(_while(lambda: before(_EVOLVING), pool.founders[1:]), games)
        while before(_EVOLVING):
            leaders = pool.leaders(_PARENTS)
            hopefuls = pool.leaders(2 * _PARENTS, caution=-1)
            pool.try_out(_while(lambda: before(_EVOLVING), [*leaders, *hopefuls, *pool.mutants(leaders)]), games)
        began, played = stopwatch.seconds(), 0
        while not played or before(_CHOOSING):
            finalists = pool.leaders(2 * _REPORTED)
            pool.try_out(finalists, 4 * games)
            played += 4 * games * len(finalists)
        finalists, rate = pool.leaders(_REPORTED), played / (stopwatch.seconds() - began)
        affordable = rate * (_JUDGING * seconds - stopwatch.seconds()) / len(finalists)
        return pool.played(finalists, int(min(max(affordable, games), _MOST_FRESH_GAMES))), list(pool.counts)


def _while(holds: Callable[[], bool], lists: Iterable[RuleList]) -> Iterator[RuleList]:
    return takewhile(lambda rules: holds(), dict.fromkeys(lists))


def _score_and_error(goal: str, counts: Words) -> tuple[float, float]:
    """The score and its standard error, from the list's wins, draws and losses."""
    return float(worth(goal, X, counts / counts.sum())), math.sqrt(variance(goal, X, counts))


def estimate(goal: str, counts: Words) -> tuple[float, Interval]:
    """The score, with its 95% interval."""
    score, error = _score_and_error(goal, counts)
    lowest, highest = float(min(PAYOFFS[goal])), float(max(PAYOFFS[goal]))
    return score, (max(score - Z_95 * error, lowest), min(score + Z_95 * error, highest))


class _Population:
    """Every list that has been tried, with its wins, draws and losses."""

    def __init__(self, space: Space, opponent: Player, goal: str, chance: Random, workers: Workers) -> None:
        self._space, self._opponent, self._goal, self._chance, self._workers = space, opponent, goal, chance, workers
        self._mutator = Mutator(space.vocabulary, chance)
        self.counts: dict[RuleList, Words] = {}
        self._estimates: dict[RuleList, tuple[float, float]] = {}
        basics = tuple(Use(name) for name in ("win", "block") if name in space.vocabulary)
        founders = (
            RuleList(tuple(dict.fromkeys((*head, Use(name))))) for head in (basics, ()) for name in self._mutator.rules
        )
        self.founders = list(dict.fromkeys(filter(self._fits, founders)))

    def games_within(self, seconds: float, stopwatch: Stopwatch) -> int:
        """How many games on each side make a trial of about that long, or else outweigh its setting up."""
        games, quickest = self._run(self.founders[0], X).loop.grain, math.inf
        while True:
            began = stopwatch.seconds()
            self.try_out(self.founders[:1], games)
            taken = stopwatch.seconds() - began
            quickest = min(quickest, taken)
            if games >= _MOST_GAMES_A_TRIAL or taken > max(seconds, min(3 * quickest, 20 * seconds)):
                return games
            games *= 2

    def _fits(self, rules: RuleList) -> bool:
        return 0 < size_of(rules) <= self._space.max_size and max(map(size_of, rules.items)) <= self._space.item_size

    def _run(self, rules: RuleList, side: int) -> Run:
        """Each has a seed of its own. A bot is not tabulated, since every list would need a new table."""
        start, opponent = self._space.start, self._opponent
        player = RulePlayer(str(rules), rules, start)
        x, o = (player, opponent) if side == X else (opponent, player)
        return new_run(start, x, o, self._chance.getrandbits(63), tabulate=False)

    def played(self, lists: Iterable[RuleList], games: int) -> dict[RuleList, Words]:
        """New games, that many on each side."""
        begun: list[tuple[RuleList, int]] = []
        counts: dict[RuleList, Words] = {}

        def runs() -> Iterator[Run]:
            for rules in lists:
                for side in self._space.sides:
                    begun.append((rules, side))
                    yield self._run(rules, side)

        tallies = tally_runs(runs(), _REPORTED, range(games), self._workers, lambda done: None)
        for number, tally in enumerate(tallies):
            rules, side = begun[number]
            counts[rules] = counts.get(rules, np.zeros(3, np.int64)) + tally.by_length.sum(0)[:: 1 if side == X else -1]
        return counts

    def try_out(self, lists: Iterable[RuleList], games: int) -> None:
        for rules, counts in self.played(lists, games).items():
            self.counts[rules] = self.counts.get(rules, 0) + counts
            score, error = _score_and_error(self._goal, self.counts[rules])
            self._estimates[rules] = score - _COST_OF_A_WORD * size_of(rules), error

    def leaders(self, count: int, caution: float = 2) -> list[RuleList]:
        """By their scores, less `caution` standard errors."""
        merits = {rules: score - caution * error for rules, (score, error) in self._estimates.items()}
        return sorted(merits, key=merits.__getitem__, reverse=True)[:count]

    def mutants(self, parents: list[RuleList]) -> list[RuleList]:
        """Untried ones. As the near ones run out, they come from longer chains of changes."""
        found: dict[RuleList, None] = {}
        for _ in range(10 * _MUTANTS):
            rules = self._mutator.changed(self._chance.choice(parents))
            while rules.items and (rules in self.counts or not self._fits(rules)) and self._chance.random() < 0.7:
                rules = self._mutator.changed(rules)
            if self._fits(rules) and rules not in self.counts and len(found) < _MUTANTS:
                found[rules] = None
        return list(found)
