"""The smallest rule lists that never lose, or the strongest against one opponent."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ttt_fast.analysis.goals import PAYOFFS, payoffs
from ttt_fast.analysis.results import Result, optional, plain
from ttt_fast.errors import InputError, TooLargeError, check_choice, check_range
from ttt_fast.game.game import Size
from ttt_fast.game.position import O, X, read_sides
from ttt_fast.game.reading import read_position
from ttt_fast.players.loading import Strategy, policies_of
from ttt_fast.rule_search.branch_and_bound import SLACK, Found, ListSearch
from ttt_fast.rules.parser import COUNTERS, MAX_CHANCES, known_name
from ttt_fast.rules.syntax import size_of
from ttt_fast.rules.vocabulary import LOOK_AHEAD, RULES, rule_of
from ttt_fast.stopwatch import Stopwatch

MAX_SIZE = MAX_CHANCES  # so that every list found parses
VOCABULARY = (*RULES, "not", *COUNTERS)


@dataclass(frozen=True)
class FoundList:
    rules: str
    size: int
    score: float | None = optional()  # by the goal, against the opponent: the mean over the sides


@dataclass(frozen=True)
class Searched:
    """Every list of these words up to `max_size` whose items are no larger than `item_size`."""

    rules: tuple[str, ...]
    max_size: int
    item_size: int
    side: str
    items: int  # that behave differently
    lists: int  # that were weighed; the rest were ruled out by their beginnings


@dataclass(frozen=True, repr=False, kw_only=True)
class Search(Result):
    against: str | None = optional()
    goal: str | None = optional()
    best_possible: float | None = optional()  # the score of the best reply of all, by rules or not
    strategies: tuple[FoundList, ...]
    searched: Searched
    seconds: float

    def _rows(self) -> list[dict[str, Any]]:
        return list(plain(self.strategies))


def search(
    *,
    rules: str | Sequence[str] | None = None,
    max_size: int = 4,
    item_size: int = 3,
    side: str = "both",
    against: Strategy | None = None,
    goal: str = "score",
    size: Size | None = None,
    k: int | None = None,
) -> Search:
    """All the smallest unbeatable lists on 3x3, as "x", "o" or "both"; lists that play alike are given once.

    With `against`, the strongest lists by `goal` instead, followed by the strongest of each smaller size.
    `rules` narrows the vocabulary, whose words are rule names, "not", "gt" and "lt".
    """
    start, vocabulary = read_position(None, size, k), _vocabulary(rules)
    if start.game.size != "3x3":
        raise TooLargeError(
            f"search takes 3x3 only, not {start.game.size}. Use `ttt audit` or `ttt tournament` on lists of your own."
        )
    check_range("the largest size", max_size, 1, MAX_SIZE)
    check_range("the item size", item_size, 1, MAX_SIZE)
    sides = read_sides(side)
    check_choice("the goal", goal, PAYOFFS)
    # A list is unbeatable just when it never loses to random play.
    (opponent,) = policies_of(start, "random" if against is None else against)
    by_side = np.array([payoffs("safe" if against is None else goal, each) for each in (X, O)])
    with Stopwatch() as stopwatch:
        lists = ListSearch(start, opponent, sides, by_side, vocabulary)
        found: list[Found] = []
        for reached in range(1, max_size + 1):
            # A larger list is worth showing only if it does better than every smaller one.
            floor = 0.0 if against is None else found[0].worth + 100 * SLACK if found else -math.inf
            larger = lists.best_of_size(reached, item_size, floor)
            found = sorted(larger, key=lambda each: (len(str(each.rules)), str(each.rules))) + found
            if found and found[0].worth >= lists.best_possible - SLACK:
                break
    about: dict[str, Any] = (
        {} if against is None else {"against": opponent.name, "goal": goal, "best_possible": lists.best_possible}
    )
    return Search(
        **about,
        strategies=tuple(
            FoundList(str(each.rules), size_of(each.rules), each.worth if about else None) for each in found
        ),
        searched=Searched(vocabulary, reached, min(item_size, reached), side, lists.item_count, lists.lists_weighed),
        seconds=stopwatch.seconds(),
    )


def _vocabulary(rules: str | Sequence[str] | None) -> tuple[str, ...]:
    if rules is None:
        return tuple(word for word in VOCABULARY if word not in RULES or not RULES[word].needs_solution)
    given = {
        known_name(word.strip(), (*VOCABULARY, *LOOK_AHEAD))
        for word in (re.split(r"[,\n]", rules) if isinstance(rules, str) else rules)
        if word.strip()
    }
    looking_ahead = sorted(given.difference(VOCABULARY))
    if sampling := [name for name in looking_ahead if rule_of(name).samples]:
        raise InputError(f"{sampling[0]} samples its moves, and search needs exact odds. Use `ttt tournament` for it.")
    if not given & RULES.keys() and not looking_ahead:
        raise InputError("--rules needs at least one rule's name, such as win")
    return tuple(word for word in (*RULES, *looking_ahead, "not", *COUNTERS) if word in given)
