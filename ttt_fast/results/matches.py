"""The results of matches: one alone, a comparison, a tournament and a sweep. Standard library only."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ttt_fast.results.base import Result, brief_table
from ttt_fast.results.fields import Interval, Odds, Rows, optional
from ttt_fast.results.odds import Group

REPEATS = ("one_game", "handful")
Value = int | float | str


@dataclass(frozen=True, kw_only=True)
class PlayerRecord:
    strategy: str
    forfeits: float  # games, or a chance where the odds are exact
    fault: str | None  # the first
    seconds_per_move: float | None  # None for rules, and for a bot that was never asked
    out: bool  # it never made a move, and so has no rating


@dataclass(frozen=True, repr=False, kw_only=True)
class Simulation(Result):
    x: str
    o: str
    size: str
    k: int
    variant: str | None = optional()
    board: str
    turn: str
    games: int
    seed: int
    openings: int | None = optional()
    listed_openings: int | None = optional()
    seconds: float
    counts: Odds[int]
    rates: Odds[float]
    intervals: Odds[Interval]
    distinct: int | None = optional()
    one_game: bool | None = optional()  # True if neither side has a choice, so that every game is the same
    handful: int | None = optional()  # how many different games the first ones were, if only a few
    symmetric: bool | None = optional()  # by opening: whether mirror images of a cell must have the same odds
    mean_length: float | None = optional()
    groups: tuple[Group, ...] | None = optional()
    players: tuple[PlayerRecord, ...] | None = optional()  # X and O, if faults are forfeits

    def _rows(self) -> Rows:
        return Rows.of(Group, self.groups) if self.groups else Rows.of(Simulation, [self], *REPEATS)


@dataclass(frozen=True, repr=False, kw_only=True)
class Exact(Result):
    x: str
    o: str
    size: str
    k: int
    variant: str | None = optional()
    board: str
    turn: str
    seconds: float
    rates: Odds[float]
    fractions: Odds[Fraction] | None = optional()
    assumes: str | None = optional()  # if a bot was checked on only a sample of its games
    mean_length: float | None = optional()
    groups: tuple[Group, ...] | None = optional()

    def _rows(self) -> Rows:
        return Rows.of(Group, self.groups) if self.groups else Rows.of(Exact, [self])


@dataclass(frozen=True, kw_only=True, slots=True)
class Pairing:
    x: str
    o: str
    rates: Odds[float]
    counts: Odds[int] | None = optional()
    intervals: Odds[Interval] | None = optional()
    one_game: bool | None = optional()  # True if neither side has a choice, so that every game is the same
    handful: int | None = optional()  # how many different games the first ones were, if only a few
    x_forfeits: float | None = optional()  # games, or a chance where the odds are exact
    o_forfeits: float | None = optional()


@dataclass(frozen=True, repr=False, kw_only=True)
class Comparison(Result):
    a: str
    b: str
    size: str
    k: int
    variant: str | None = optional()
    first: str | None = optional()  # "o", if O moves first
    method: str
    better: str | None  # "a" or "b"; None if they are equal, or if it is not known
    margin: float  # a's wins minus losses, over both sides
    interval: Interval
    elo: float | None  # a's rating minus b's; None if one of them is out
    games: int | None  # on both sides together; None if it is exact
    seed: int | None = optional()
    openings: int | None = optional()
    listed_openings: int | None = optional()
    seconds: float
    matches: tuple[Pairing, ...]
    players: tuple[PlayerRecord, ...] | None = optional()  # a and b, if faults are forfeits

    def _rows(self) -> Rows:
        return Rows.of(Pairing, self.matches, *REPEATS)


@dataclass(frozen=True, kw_only=True)
class Standing:
    strategy: str
    rank: int  # by points, from 1. Equal points have one rank.
    points: float  # wins plus half the draws
    points_interval: Interval | None = optional()
    wins: float  # these three are shares of its games against others, on both sides
    draws: float
    losses: float
    score: float  # wins minus losses: the mean over its opponents and both sides. Against itself that is 0.
    interval: Interval | None = optional()  # of the score
    elo: float | None = None  # None if it is out
    nash: float | None = optional()  # only if all have met


@dataclass(frozen=True, kw_only=True)
class JudgedStanding(PlayerRecord, Standing):
    """Where faults are forfeits."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Tournament(Result):
    size: str
    k: int
    variant: str | None = optional()
    first: str | None = optional()  # "o", if O moves first
    method: str
    why_sampled: dict[str, str] | None = optional()  # for each player that kept it from being exact
    games: int | None = optional()  # in each match
    interrupted: bool | None = optional()  # True if Ctrl-C cut the games short
    seed: int | None = optional()
    openings: int | None = optional()
    listed_openings: int | None = optional()
    against: tuple[str, ...] | None = optional()
    seconds: float
    matches: tuple[Pairing, ...]
    standings: tuple[Standing, ...]
    cycles: tuple[tuple[str, ...], ...] = ()

    def _rows(self) -> Rows:
        return Rows.of(Pairing, self.matches, *REPEATS)

    def _summaries(self) -> dict[str, Any]:
        return {"standings": brief_table((each.strategy, each.points) for each in self.standings)}


@dataclass(frozen=True, kw_only=True)
class Row:
    _values: tuple[tuple[str, Value], ...] = field(metadata={"spread": True})  # each is an attribute, and a JSON key
    size: str
    k: int
    method: str
    rates: Odds[float]
    counts: Odds[int] | None = optional()
    intervals: Odds[Interval] | None = optional()
    one_game: bool | None = optional()
    handful: int | None = optional()

    def __getattr__(self, name: str) -> Value:
        try:
            return dict(vars(self).get("_values", ()))[name]
        except KeyError:
            raise AttributeError(name) from None


@dataclass(frozen=True, repr=False, kw_only=True)
class Sweep(Result):
    x: str
    o: str
    names: tuple[str, ...]  # of the settings
    variant: str | None = optional()
    first: str | None = optional()  # "o", if O moves first
    games: int | None = optional()  # in each sampled match
    seed: int | None = optional()
    openings: int | None = optional()
    listed_openings: int | None = optional()
    seconds: float
    rows: tuple[Row, ...]

    def _rows(self) -> Rows:
        return Rows.of(Row, self.rows, *REPEATS)
