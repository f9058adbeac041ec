"""Covers every list of a space on 3x3, with exact odds."""

import math
from typing import Any

import numpy as np

from ttt_fast.analysis.goals import payoffs
from ttt_fast.analysis.searching.findings import FoundList, Space, searched
from ttt_fast.game import O, X
from ttt_fast.graph.positions import Policy
from ttt_fast.rule_search.branch_and_bound import SLACK, Found, ListSearch
from ttt_fast.rules.syntax import size_of


def cover(space: Space, opponent: Policy, goal: str | None) -> dict[str, Any]:
    """Fields of a Search. With no goal, it finds the smallest lists that never lose to the opponent."""
    by_side = np.array([payoffs(goal or "safe", side) for side in (X, O)])
    lists, found = ListSearch(space.start, opponent, space.sides, by_side, space.vocabulary), list[Found]()
    for reached in range(1, space.max_size + 1):
        # A larger list is worth showing only if it does better than every smaller one.
        floor = 0.0 if not goal else found[0].worth + 100 * SLACK if found else -math.inf
        larger = lists.best_of_size(reached, space.item_size, floor)
        found = sorted(larger, key=lambda each: (len(str(each.rules)), str(each.rules))) + found
        if found and found[0].worth >= lists.best_possible - SLACK:
            break
    return {
        "method": "exact",
        "best_possible": lists.best_possible if goal else None,
        "strategies": tuple(
            FoundList(str(each.rules), size_of(each.rules), each.worth if goal else None) for each in found
        ),
        "searched": searched(space._replace(max_size=reached), lists.item_count, lists.lists_weighed),
    }
