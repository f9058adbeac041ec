"""What a search is asked, and what it finds."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ttt_fast.analysis.results import Interval, Result, brief_table, optional, plain
from ttt_fast.game import Position


class Space(NamedTuple):
    """The lists to look among, and where they play."""

    start: Position
    sides: tuple[int, ...]
    vocabulary: tuple[str, ...]
    max_size: int
    item_size: int


@dataclass(frozen=True)
class FoundList:
    rules: str
    size: int
    score: float | None = optional()  # by the goal, against the opponent: the mean over the sides
    interval: Interval | None = optional()


@dataclass(frozen=True)
class Searched:
    """The lists of these words up to `max_size` whose items are no larger than `item_size`."""

    rules: tuple[str, ...]
    max_size: int
    item_size: int
    side: str
    items: int  # different ones
    lists: int  # that were weighed. An exact search has ruled out the rest by their beginnings.


@dataclass(frozen=True, repr=False, kw_only=True)
class Search(Result):
    size: str
    k: int
    method: str
    against: str | None = optional()
    goal: str | None = optional()
    best_possible: float | None = optional()  # the score of the best reply of all, by rules or not
    games: int | None = optional()  # fresh ones, behind each score
    seed: int | None = optional()
    strategies: tuple[FoundList, ...]
    searched: Searched
    seconds: float

    def _rows(self) -> Iterable[dict[str, Any]]:
        return map(plain, self.strategies)

    def _summaries(self) -> dict[str, Any]:
        return {"strategies": brief_table((each.rules, each.score) for each in self.strategies)}


def searched(space: Space, items: int, lists: int) -> Searched:
    side = "both" if space.sides[1:] else "xo"[space.sides[0]]
    return Searched(space.vocabulary, space.max_size, min(space.item_size, space.max_size), side, items, lists)
