"""The results about strategies: an audit, a search, a tuning, and the rule language. Standard library only."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ttt_fast.game import SIDES, Cells, Position
from ttt_fast.notation.boards import Setting
from ttt_fast.results.base import Result, brief_table
from ttt_fast.results.fields import Interval, Rows, optional, plain

Number = int | float


@dataclass(frozen=True)
class Mistake:
    board: str
    plays: Cells  # the losing cells that the strategy may play
    safe: Cells


@dataclass(frozen=True, repr=False, kw_only=True)
class SideAudit(Result):
    complete: bool = True  # False after a hunt, whose counts are only of what it found
    unbeatable: bool | None  # None if a hunt found no loss
    games: int | None = optional()  # that a hunt played
    losing_games: int
    losing_classes: int
    worst_case_loss: float | None  # None after a hunt
    worst_case_fraction: Fraction | None = optional()
    # The game's value for this side, less its mean result against its best response. None unless the board was solved.
    exploitability: float | None = None
    examples: tuple[Cells, ...]
    # In each example, the index of the move that lost. None if the start was lost, or if a hunt cannot tell.
    fatal_moves: tuple[int | None, ...] | None  # None if a proof could not afford perfect values
    mistake_count: int | None  # likewise
    mistakes: tuple[Mistake, ...]


@dataclass(frozen=True, repr=False, kw_only=True)
class Audit(Result):
    strategy: str
    size: str
    k: int
    variant: str | None = optional()
    first: str
    board: str | None = optional()  # the start, unless it is empty
    complete: bool = True
    why_incomplete: str | None = optional()
    black_box: bool | None = optional()  # True for a bot, which is known only by its answers
    assumes: str | None = optional()  # what a proof about a bot takes on trust
    exploitability: float | None = None  # the mean of the two sides', if both have one
    x: SideAudit | None = optional()
    o: SideAudit | None = optional()

    def _rows(self) -> Rows:
        return Rows(SideAudit, [{"side": name, **plain(side)} for name, side in sides_of(self).items()])


def sides_of(result: Audit) -> dict[str, SideAudit]:
    """Those that were audited."""
    return {name: side for name, side in zip(SIDES, (result.x, result.o), strict=True) if side}


def start_of(result: Audit) -> Position:
    return Setting(result.size, result.k, result.first, result.variant).position(result.board)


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
    variant: str | None = optional()
    method: str
    against: str | None = optional()
    goal: str | None = optional()
    best_possible: float | None = optional()  # the score of the best reply of all, by rules or not
    games: int | None = optional()  # fresh ones, behind each score
    seed: int | None = optional()
    strategies: tuple[FoundList, ...]
    searched: Searched
    seconds: float = 0

    def _rows(self) -> Rows:
        return Rows.of(FoundList, self.strategies)

    def _summaries(self) -> dict[str, Any]:
        return {"strategies": brief_table((each.rules, each.score) for each in self.strategies)}


@dataclass(frozen=True, kw_only=True)
class OpponentScore:
    strategy: str
    score: float
    interval: Interval | None = optional()
    handful: int | None = optional()


@dataclass(frozen=True, kw_only=True)
class TuningRound:
    round: int
    score: float  # the mean of its candidates'
    games: int | None = optional()  # that each candidate played
    values: dict[str, Number]  # where the search then stood


@dataclass(frozen=True, repr=False, kw_only=True)
class Tuning(Result):
    strategy: str  # with the values filled in
    values: dict[str, Number]
    score: float  # wins minus losses, over both sides and all the opponents
    interval: Interval | None = optional()
    games: int | None = optional()  # fresh ones, behind the score
    initial_score: float  # of the middle of the ranges, where the search began
    improved: bool  # whether `score` is higher than that: exactly, or with 95% confidence
    method: str
    size: str
    k: int
    variant: str | None = optional()
    first: str | None = optional()  # "o", if O moves first
    openings: int | None = optional()
    seed: int
    seconds: float
    tried: int  # sets of values
    ranges: dict[str, tuple[Number, Number]]
    against: tuple[OpponentScore, ...]
    rounds: tuple[TuningRound, ...]

    def _rows(self) -> Rows:
        return Rows.of(TuningRound, self.rounds)


def is_by_ratios(low: Number, high: Number) -> bool:
    """Whether the range is searched by ratios, and not by differences."""
    return 0 < 100 * low <= high


@dataclass(frozen=True)
class RuleEntry:
    name: str
    offers: str
    only_3x3: bool


@dataclass(frozen=True)
class NamedEntry:
    name: str
    rules: str
    origin: str


@dataclass(frozen=True, repr=False)
class Strategies(Result):
    rules: tuple[RuleEntry, ...]
    strategies: tuple[NamedEntry, ...]
    look_ahead: tuple[RuleEntry, ...]  # a letter in a name stands for a number

    def _rows(self) -> Rows:
        return Rows.of(NamedEntry, self.strategies)
