"""The result of `accuracy`. Standard library only."""

from dataclasses import dataclass
from typing import Any

from ttt_fast.game import Cells
from ttt_fast.results.base import Result, brief_table
from ttt_fast.results.fields import Interval, Rows, optional, plain


@dataclass(frozen=True, kw_only=True)
class PlyAccuracy:
    ply: int  # the marks on the board before the move
    positions: int
    unsettled: int
    accuracy: float | None  # None with no positions
    interval: Interval | None = optional()  # if the positions or the moves were sampled


@dataclass(frozen=True, kw_only=True)
class WrongMove:
    board: str
    turn: str
    line: int | None = optional()  # of the file of boards
    value: str  # of the position, for the mover
    plays: Cells  # the cells that the strategy may play, and that do not keep it
    chance: float  # of playing one of those
    cost: float  # the value that it loses on average, where a win is 1 and a loss -1
    safe: Cells  # the cells that keep it


@dataclass(frozen=True, kw_only=True)
class StrategyScore:
    strategy: str
    method: str  # "exact" if it gave the chance of each move, and else "simulation"
    accuracy: float | None
    interval: Interval | None = optional()


@dataclass(frozen=True, kw_only=True)
class StrategyAccuracy(StrategyScore):
    by_ply: tuple[PlyAccuracy, ...]
    mistakes: tuple[WrongMove, ...]  # the costliest first


@dataclass(frozen=True, repr=False, kw_only=True)
class Accuracy(Result):
    size: str
    k: int
    variant: str | None = optional()
    first: str | None = optional()  # "o", if O moves first
    method: str  # which positions: "all", "random" or "boards"
    source: str | None = optional()  # the file of boards
    seed: int | None = optional()
    positions: int  # that count
    unsettled: int
    left_out: int  # those in which the game is over, or every move has the same value
    # With one strategy, these four are its own.
    accuracy: float | None
    interval: Interval | None = optional()
    by_ply: tuple[PlyAccuracy, ...] | None = optional()
    mistakes: tuple[WrongMove, ...] | None = optional()
    strategies: tuple[StrategyAccuracy, ...]  # in the order given
    seconds: float

    def _rows(self) -> Rows:
        rows = [{**plain(each), "positions": self.positions, "unsettled": self.unsettled} for each in self.strategies]
        for row in rows:
            del row["by_ply"], row["mistakes"]
        return Rows(StrategyScore, rows, added=(("positions", int), ("unsettled", int)))

    def _summaries(self) -> dict[str, Any]:
        return {"strategies": brief_table((each.strategy, each.accuracy) for each in self.strategies)}
