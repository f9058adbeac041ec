"""What an audit finds."""

from dataclasses import dataclass
from fractions import Fraction

from ttt_fast.analysis.results import Result, Rows, optional, plain
from ttt_fast.game import SIDES, Cells, Position
from ttt_fast.notation.boards import Setting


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
    x: SideAudit | None = optional()
    o: SideAudit | None = optional()

    def _rows(self) -> Rows:
        return Rows(SideAudit, [{"side": name, **plain(side)} for name, side in sides_of(self).items()])


def sides_of(result: Audit) -> dict[str, SideAudit]:
    """Those that were audited."""
    return {name: side for name, side in zip(SIDES, (result.x, result.o), strict=True) if side}


def start_of(result: Audit) -> Position:
    return Setting(result.size, result.k, result.first, result.variant).position(result.board)
