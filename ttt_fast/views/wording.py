"""Words and numbers that the text, the plots and the exports all show. Standard library only."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ttt_fast.analysis.best import Best
from ttt_fast.notation.moves import cell_name

if TYPE_CHECKING:
    from ttt_fast.analysis.exact import Exact
    from ttt_fast.analysis.simulate import Simulation

LONGEST_NAMED = 60  # characters of a board
OUTCOME_NAMES = ("X wins", "draw", "O wins")
ONE_GAME = (
    "neither side has a choice, so every game is the same. --openings N, in `compare` and `tournament`, varies them."
)
ENDINGS = {"x": "X has won", "draw": "a draw", "o": "O has won"}


def one_line(text: str) -> str:
    """Users' text, with nothing in it that a terminal would obey."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def cell_list(cells: Iterable[int], board: str) -> str:
    """`board` is any board of the game, in rows."""
    return ", ".join(cell_name(cell, board.count("/") + 1, board.index("/")) for cell in cells)


def percent(rate: float, places: int = 2) -> str:
    """Only what is impossible shows as 0%, and only what is certain as 100%."""
    step = 10.0**-places
    if 0 < 100 * rate < step / 2 or 1e-10 < 100 * (1 - rate) < step / 2:
        return f"<{step:.{places}f}%" if rate < 0.5 else f">{100 - step:.{places}f}%"
    return f"{100 * rate:.{places}f}%"


def matchup(result: "Simulation | Exact") -> str:
    marks = len(result.board) - sum(map(result.board.count, "./"))
    start = f", from {result.board}" if len(result.board) <= LONGEST_NAMED else f", after {counted(marks, 'move')}"
    return (
        f"{one_line(result.x)} (X) against {one_line(result.o)} (O) on {result.size}, k={result.k}{start * bool(marks)}"
    )


def method_in_words(result: Best) -> str:
    source = one_line(result.source or "")
    return {
        "perfect": "perfect play",
        "play": f"the exact odds when both go on with {source}",
        "against": f"the exact odds of the best replies to {source}",
        "games": f"the games recorded in {source}",
    }[result.method]
