"""What "best" can mean."""

from collections.abc import Iterable
from typing import Any

from ttt_fast.errors import check_choice, note_unused
from ttt_fast.game import TIE, X

# What a win, a draw and a loss are each worth to the mover.
PAYOFFS = {"win": (1, 0, 0), "draw": (0, 1, 0), "safe": (0, 0, -1), "score": (1, 0, -1)}
IN_WORDS = {"win": "most wins", "draw": "most draws", "safe": "fewest losses", "score": "wins minus losses"}


def opening_goal(goal: str | None, has_openings: bool) -> str:
    """What ranks the openings of a match."""
    if goal is None:
        return "win"
    check_choice("the goal", goal, PAYOFFS)
    if not has_openings:
        note_unused("it ranks the openings of --by opening", goal=goal)
    return goal


def payoffs(goal: str, side: int) -> tuple[int, ...]:
    """What each outcome is worth to `side`."""
    return PAYOFFS[goal] if side == X else PAYOFFS[goal][::-1]


def priorities(goal: str, side: int) -> list[tuple[int, ...]]:
    """The goal's payoffs, and a second set to break its ties. Moves that tie on both have the same three odds."""
    return [payoffs(goal, side), payoffs("win" if goal == "score" else "score", side)]


def worth(goal: str, side: int, odds: Iterable[Any]) -> Any:
    return sum(payoff * chance for payoff, chance in zip(payoffs(goal, side), odds, strict=True))


def variance(goal: str, side: int, counts: Any) -> Any:
    """The variance of a sampled worth, from counts[outcome], each of which may be an array.

    One game of each outcome is added, so that a few games which all ended alike do not look certain.
    """
    games = sum(counts) + 3
    rates = [(count + 1) / games for count in counts]
    square = sum(payoff**2 * rate for payoff, rate in zip(payoffs(goal, side), rates, strict=True))
    return abs(square - worth(goal, side, rates) ** 2) / sum(counts)


def leaders(worths: dict[int, Any]) -> tuple[int, ...]:
    """The cells that share the greatest worth, ascending."""
    most = max(worths.values(), default=0)
    return tuple(
        sorted(cell for cell, each in worths.items() if most - each <= (TIE if isinstance(most, float) else 0))
    )
