"""What "best" can mean."""

from collections.abc import Sequence
from typing import Any

from ttt_fast.game.position import TIE, X

# What a win, a draw and a loss are each worth to the mover.
PAYOFFS = {"win": (1, 0, 0), "draw": (0, 1, 0), "safe": (0, 0, -1), "score": (1, 0, -1)}
IN_WORDS = {"win": "most wins", "draw": "most draws", "safe": "fewest losses", "score": "wins minus losses"}


def payoffs(goal: str, side: int) -> tuple[int, ...]:
    """What each outcome is worth to `side`."""
    return PAYOFFS[goal] if side == X else PAYOFFS[goal][::-1]


def priorities(goal: str, side: int) -> list[tuple[int, ...]]:
    """The goal's payoffs, and a second set to break its ties. Moves that tie on both have the same three odds."""
    return [payoffs(goal, side), payoffs("win" if goal == "score" else "score", side)]


def worth(goal: str, side: int, odds: Sequence[Any]) -> Any:
    return sum(payoff * chance for payoff, chance in zip(payoffs(goal, side), odds, strict=True))


def leaders(worths: dict[int, Any]) -> tuple[int, ...]:
    """The cells that share the greatest worth, ascending."""
    most = max(worths.values(), default=0)
    return tuple(
        sorted(cell for cell, each in worths.items() if most - each <= (TIE if isinstance(most, float) else 0))
    )
