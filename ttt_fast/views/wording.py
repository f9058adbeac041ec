"""Words and numbers that the text, the plots and the exports all show. Standard library only."""

from typing import TYPE_CHECKING

from ttt_fast.analysis.best import Best

if TYPE_CHECKING:
    from ttt_fast.analysis.exact import Exact
    from ttt_fast.analysis.simulate import Simulation

OUTCOME_NAMES = ("X wins", "draw", "O wins")
ENDINGS = {"x": "X has won", "draw": "a draw", "o": "O has won"}


def one_line(text: str) -> str:
    """Users' text, with nothing in it that a terminal would obey."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(rate: float, places: int = 2) -> str:
    """Only what is impossible shows as 0%, and only what is certain as 100%."""
    step = 10.0**-places
    if 0 < 100 * rate < step / 2 or 1e-10 < 100 * (1 - rate) < step / 2:
        return f"<{step:.{places}f}%" if rate < 0.5 else f">{100 - step:.{places}f}%"
    return f"{100 * rate:.{places}f}%"


def matchup(result: "Simulation | Exact") -> str:
    start = f", from {result.board}" if result.board.strip("./") else ""
    return f"{one_line(result.x)} (X) against {one_line(result.o)} (O) on {result.size}, k={result.k}{start}"


def method_in_words(result: Best) -> str:
    source = one_line(result.source or "")
    return {
        "perfect": "perfect play",
        "play": f"the exact odds when both go on with {source}",
        "against": f"the exact odds of the best replies to {source}",
        "games": f"the games recorded in {source}",
    }[result.method]
