"""A strategy as a tree. `str` of any node is text that parses back to it."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, Protocol

from ttt_fast.game import Game
from ttt_fast.rules.score import Score
from ttt_fast.rules.vocabulary import Rule, rule_of

COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Evaluation(Protocol):
    """A user's compiled function that values a board for `minimax`. It can be pickled."""

    name: str
    digest: str
    files: list[Path]

    def new_call(self, game: Game) -> Any: ...

    def fault(self, grid: Any, call: Any, error: Exception) -> Exception:
        """For the error that ended the kernel, while `call` had that grid."""


@dataclass(frozen=True)
class RuleList:
    items: tuple["Item", ...]

    def __str__(self) -> str:
        return ", ".join(map(_as_item, self.items))


@dataclass(frozen=True)
class Use:
    """A rule of the table, given what `inner` offers, or else the open cells."""

    name: str
    inner: RuleList | None = None
    score: Score | None = None  # the terms of `score[...]` or `minimax-D[...]`
    evaluation: Evaluation | None = None  # in place of those

    def __str__(self) -> str:
        rule = f"{self.name}{self.score or ''}" + (f"[{self.evaluation.name}]" if self.evaluation else "")
        return f"{rule}({self.inner})" if self.inner else rule


@dataclass(frozen=True)
class Cell:
    number: int

    def __str__(self) -> str:
        return str(self.number)


@dataclass(frozen=True)
class Not:
    inner: RuleList

    def __str__(self) -> str:
        return f"not({self.inner})"


@dataclass(frozen=True)
class Condition:
    counter: str  # gt or lt
    comparison: str
    number: int

    def __str__(self) -> str:
        return f"{self.counter}{self.comparison}{self.number}"

    def holds(self, ply: int) -> bool:
        """Whether it holds when `ply` moves have been made."""
        return COMPARISONS[self.comparison](1 + (ply if self.counter == "gt" else ply // 2), self.number)


@dataclass(frozen=True)
class Chance:
    percent: Decimal

    def __str__(self) -> str:
        return f"{self.percent:f}%"


@dataclass(frozen=True)
class Gated:
    gate: Condition | Chance
    inner: "Item"

    def __str__(self) -> str:
        return f"{self.gate}: {_as_item(self.inner)}"


Item = RuleList | Use | Cell | Not | Gated


def _as_item(item: Item) -> str:
    return f"{{{item}}}" if isinstance(item, RuleList) else str(item)


def parts(item: Item) -> Iterator[Item]:
    """Everything in `item` that counts towards its size."""
    if isinstance(item, RuleList):
        for each in item.items:
            yield from parts(each)
        return
    yield item
    if not isinstance(item, Cell) and item.inner:
        yield from parts(item.inner)


def size_of(item: Item) -> int:
    return sum(1 for _ in parts(item))


def rules_in(item: Item) -> list[Rule]:
    return [rule_of(part.name) for part in parts(item) if isinstance(part, Use)]


def _scores_in(item: Item) -> list[Score]:
    return [part.score for part in parts(item) if isinstance(part, Use) and part.score]


def evaluations_in(item: Item) -> list[Evaluation]:
    return [part.evaluation for part in parts(item) if isinstance(part, Use) and part.evaluation]


def is_symmetric(item: Item) -> bool:
    if any(isinstance(part, Cell) for part in parts(item)) or evaluations_in(item):
        return False
    return all(rule.symmetric for rule in rules_in(item)) and all(score.symmetric for score in _scores_in(item))


def samples(item: Item) -> bool:
    """Whether its offer can be random in a way that has no exact odds."""
    return any(rule.samples for rule in rules_in(item)) or any(score.samples for score in _scores_in(item))
