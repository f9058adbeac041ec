"""The smallest rule lists that never lose, or the strongest against one opponent."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ttt_fast.bots.loading import Strategy
from ttt_fast.errors import (
    InputError,
    MustBeAskedError,
    TooLargeError,
    check_choice,
    check_range,
    check_seconds,
    note_unused,
)
from ttt_fast.files.paths import PathLike
from ttt_fast.game import Game, O, Size, X, read_sides
from ttt_fast.graph.positions import Policy
from ttt_fast.matches.branch_and_bound import SLACK, Found, ListSearch, Space
from ttt_fast.matches.evolution import estimate, evolve
from ttt_fast.matches.options import MatchOptions
from ttt_fast.notation.boards import Setting
from ttt_fast.players.player import Player
from ttt_fast.results.base import game_fields, some_fields
from ttt_fast.results.goals import PAYOFFS, payoffs
from ttt_fast.results.saving import result_file
from ttt_fast.results.strategies import FoundList, Search, Searched
from ttt_fast.rules.parser import COUNTERS, MAX_CHANCES, known_name
from ttt_fast.rules.syntax import size_of
from ttt_fast.rules.vocabulary import LOOK_AHEAD, RULES, rule_of
from ttt_fast.runtime.interrupts import one_question
from ttt_fast.runtime.stopwatch import Stopwatch

MAX_SIZE = MAX_CHANCES  # so that every list found parses
_USUAL_EXACT_SIZE, _USUAL_SECONDS = 4, 60
VOCABULARY = (*RULES, "not", *COUNTERS)


def _searched(space: Space, items: int, lists: int) -> Searched:
    side = "both" if space.sides[1:] else "xo"[space.sides[0]]
    return Searched(space.vocabulary, space.max_size, min(space.item_size, space.max_size), side, items, lists)


@one_question()
def search(
    *,
    rules: str | Sequence[str] | None = None,
    max_size: int | None = None,
    item_size: int = 3,
    side: str = "both",
    against: Strategy | None = None,
    goal: str | None = None,
    size: Size | None = None,
    k: int | None = None,
    variant: str | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    force: bool = False,
    threads: int | None = None,
    cluster: str | None = None,
) -> Search:
    """All the smallest unbeatable lists on 3x3, as "x", "o" or "both"; lists that play alike are given once.

    With `against`, the strongest lists by `goal` ("score") instead, followed by the strongest of each smaller size.
    On a larger board, or against a player that samples, it plays games for `seconds` (60) and gives what it found.
    `max_size` is 4 by default, and 8 when it plays. `rules` narrows the vocabulary: rule names, "not", "gt" and "lt".
    """
    start = Setting(size, k, None, variant).position()
    options = MatchOptions(start, 1, seed, threads, cluster, out)  # the clock decides how many games are played
    if start.game.size != "3x3" and against is None:
        raise TooLargeError(
            f"the search for unbeatable lists takes 3x3 only. On {start.game.size}, give --against STRATEGY."
        )
    check_range("the largest size", MAX_SIZE if max_size is None else max_size, 1, MAX_SIZE)
    check_range("the item size", item_size, 1, MAX_SIZE)
    ranked_by, allowed = "score" if goal is None else goal, _USUAL_SECONDS if seconds is None else seconds
    check_choice("the goal", ranked_by, PAYOFFS)
    check_seconds(allowed)
    if against is None:
        note_unused("without --against the search is for lists that never lose", goal=goal)
    space = Space(start, read_sides(side), _vocabulary(rules, start.game), max_size or MAX_SIZE, item_size)
    sampling = [word for word in space.vocabulary if word not in VOCABULARY and rule_of(word).samples]
    if sampling and against is None:
        raise InputError(
            f"{sampling[0]} samples its moves, so no list with it can be proved unbeatable. Give --against."
        )
    # A list is unbeatable just when it never loses to random play.
    (opponent,) = options.players(start, "random" if against is None else against)
    with Stopwatch() as stopwatch, result_file(out, force, "strategies", start) as write, options:
        result = None
        if start.game.size == "3x3" and not sampling:
            with suppress(MustBeAskedError):
                exact_space = space._replace(max_size=max_size or _USUAL_EXACT_SIZE)
                result = _cover(exact_space, opponent.required_policy(), None if against is None else ranked_by)
        result = result or _evolve(space, opponent, ranked_by, allowed, options)
        options.note_if_unused(seconds=seconds, seed=seed)
        result = replace(result, seconds=stopwatch.seconds())
        write(result, some_fields(result, "method", "against", "goal"))
    return result


def _vocabulary(rules: str | Sequence[str] | None, game: Game) -> tuple[str, ...]:
    if rules is None:
        left_out = {name for name, rule in RULES.items() if rule.needs_solution or rule.misfit(game)}
        return tuple(word for word in VOCABULARY if word not in left_out)
    given = {
        known_name(word.strip(), (*VOCABULARY, *LOOK_AHEAD.keys() - {"score"}))
        for word in (re.split(r"[,\n]", rules) if isinstance(rules, str) else rules)
        if word.strip()
    }
    looking_ahead = sorted(given.difference(VOCABULARY))
    for word in sorted(given - {"not", *COUNTERS}):
        if misfit := rule_of(word).misfit(game):
            raise InputError(misfit)
    if not given & RULES.keys() and not looking_ahead:
        raise InputError("--rules needs at least one rule's name, such as win")
    return tuple(word for word in (*RULES, *looking_ahead, "not", *COUNTERS) if word in given)


def _cover(space: Space, opponent: Policy, goal: str | None) -> Search:
    """Covers every list, with exact odds. With no goal, it finds the smallest lists that never lose to the opponent."""
    by_side = np.array([payoffs(goal or "safe", side) for side in (X, O)])
    lists = ListSearch(space.start, opponent, space.sides, by_side, space.vocabulary)
    found: list[Found] = []
    for reached in range(1, space.max_size + 1):
        # A larger list is worth showing only if it does better than every smaller one.
        floor = found[0].worth + 100 * SLACK if found else -math.inf
        larger = lists.best_of_size(reached, space.item_size, floor if goal else 0.0)
        found = sorted(larger, key=lambda each: (len(str(each.rules)), str(each.rules))) + found
        if found and found[0].worth >= lists.best_possible - SLACK:
            break
    return Search(
        **game_fields(space.start),
        method="exact",
        against=opponent.name if goal else None,
        goal=goal,
        best_possible=lists.best_possible if goal else None,
        strategies=tuple(FoundList(str(rules), size_of(rules), worth if goal else None) for rules, worth in found),
        searched=_searched(space._replace(max_size=reached), lists.item_count, lists.lists_weighed),
    )


def _evolve(space: Space, opponent: Player, goal: str, seconds: float, options: MatchOptions) -> Search:
    finalists, tried = evolve(space, opponent, goal, seconds, options)
    found = [FoundList(str(rules), size_of(rules), *estimate(goal, counts)) for rules, counts in finalists.items()]
    return Search(
        **game_fields(space.start),
        method="simulation",
        against=opponent.name,
        goal=goal,
        games=int(next(iter(finalists.values())).sum()),
        seed=options.seed,
        strategies=tuple(found),
        searched=_searched(space, len({item for rules in tried for item in rules.items}), len(tried)),
    )
