"""What a bot is held to, and the record of how it behaved."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ttt_fast.errors import check_seconds
from ttt_fast.game import NO_MOVE, Position

FORFEIT = NO_MOVE  # as a player's move
_USUAL_SECONDS, _LEAST_SECONDS_TO_LOAD, _SPARE_SECONDS = 5, 8, 10


class Limits(NamedTuple):
    forfeit: bool = False  # whether a fault loses the game. If not, it stops the question.
    move_seconds: float | None = None

    @property
    def seconds(self) -> float:
        """For each move."""
        return self.move_seconds or (_USUAL_SECONDS if self.forfeit else math.inf)

    @property
    def are_timed(self) -> bool:
        return self.seconds < math.inf

    @property
    def seconds_to_load(self) -> float:
        return max(self.seconds, _LEAST_SECONDS_TO_LOAD)

    @property
    def budget(self) -> float:
        """The seconds that a bot's time-outs and crashes may cost before it is out."""
        return _SPARE_SECONDS + 2 * self.seconds


NO_LIMITS = Limits()


def read_limits(forfeit: bool, move_seconds: float | None) -> Limits:
    if move_seconds is not None:
        check_seconds(move_seconds)
    return Limits(bool(forfeit), move_seconds)


class Fault(NamedTuple):
    """Faults sort by how early in a game they come, so that the first is the same on any number of threads."""

    ply: int
    board: bytes
    text: str


@dataclass
class FaultLog:
    """Of a player whose faults are forfeits."""

    moves: int = 0
    seconds: float = 0
    has_moved: bool = False
    fault: Fault | None = None  # the first
    why_out: str | None = None  # a player that is out loses all of its games

    @property
    def never_moved(self) -> bool:
        """Whether it could not be loaded, or failed whenever it was asked."""
        return not self.has_moved and bool(self.fault or self.why_out)

    def note(self, fault: Fault | None) -> None:
        self.fault = min(filter(None, (self.fault, fault)), default=None)

    def add(self, other: "FaultLog") -> None:
        self.moves += other.moves
        self.seconds += other.seconds
        self.has_moved |= other.has_moved
        self.note(other.fault)
        self.why_out = self.why_out or other.why_out


def who_is_out(start: Position, sides: Sequence[FaultLog | None]) -> tuple[list[bool], int | None]:
    """Whether each side is out, and the side that loses every game for that. Of two, it is the one to move first."""
    are_out = [bool(fault_log and fault_log.why_out) for fault_log in sides]
    return are_out, next((side for side in (start.mover, 1 - start.mover) if are_out[side]), None)
