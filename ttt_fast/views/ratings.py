"""Rates the cells of a board for display, so that the text and the plots agree. Standard library only."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ttt_fast.analysis.best import Best, RatedMove, SolvedMove
from ttt_fast.analysis.goals import IN_WORDS, leaders, payoffs, worth
from ttt_fast.analysis.results import Group
from ttt_fast.game.game import Cells
from ttt_fast.game.position import SIDES
from ttt_fast.views.wording import percent

if TYPE_CHECKING:
    from ttt_fast.analysis.exact import Exact
    from ttt_fast.analysis.simulate import Simulation

_MEASURES = {"win": "{}'s wins", "draw": "draws", "safe": "{}'s losses", "score": "{}'s wins minus losses"}
_PERFECT_GOALS = {"draw": "a draw, if there is one", "safe": "any move that does not lose, if there is one"}


class CellRatings(NamedTuple):
    """A label and a worth for some of the cells of a board."""

    board: str
    labels: dict[int, str]
    worths: dict[int, float]  # higher is better
    best: Cells
    close: Cells  # sampled cells that cannot be told from the best
    measure: str  # what the labels are
    ranked_by: str
    advice: Cells = ()  # cells that are suggested, but not proved best


def opening_ratings(result: "Simulation | Exact", goal: str) -> CellRatings:
    return _rated(result.board, result.turn, result.groups or (), goal)


def move_ratings(result: Best) -> CellRatings:
    if result.method != "perfect":
        rated = [move for move in result.moves if isinstance(move, RatedMove)]
        return _rated(result.board, result.turn or "x", rated, result.goal)._replace(best=result.best)
    solved = [move for move in result.moves if isinstance(move, SolvedMove)]
    advice = () if result.best else result.suggested
    labels = {cell: f"try {rank}" for rank, cell in enumerate(advice, 1)} | {
        move.cell: f"{move.value} {move.plies if move.value != 'draw' and move.plies else ''}".strip()
        for move in solved
        if move.value
    }
    worths = {move.cell: 1.0 - ("win", "draw", "loss").index(move.value) for move in solved if move.value}
    ranked_by = _PERFECT_GOALS.get(result.goal, "the quickest win, else a draw, else the slowest loss")
    measure = "the value, and the moves to the end"
    return CellRatings(result.board, labels, worths, result.best, (), measure, ranked_by, advice)


def _rated(board: str, turn: str, moves: Sequence[Group | RatedMove], goal: str) -> CellRatings:
    side = SIDES.index(turn)
    worths = {move.cell or 0: worth(goal, side, move.rates) for move in moves if move.rates}
    variances = {move.cell: _variance(goal, side, move.counts) for move in moves if move.counts}
    best = leaders(worths)
    close = tuple(
        cell
        for cell in sorted(worths.keys() - set(best))
        if variances and worths[best[0]] - worths[cell] < 1.96 * math.sqrt(variances[cell] + variances[best[0]])
    )
    labels = {cell: f"{100 * each:+.1f}" if goal == "score" else percent(abs(each), 1) for cell, each in worths.items()}
    labels = {move.cell or 0: "none" for move in moves} | labels
    measure = _MEASURES[goal].format(turn.upper()) + (", in 100 games" if goal == "score" else "")
    return CellRatings(board, labels, worths, best, close, measure, f"{IN_WORDS[goal]} for {turn.upper()}")


def _variance(goal: str, side: int, counts: Sequence[int]) -> float:
    """The variance of a sampled worth.

    One game of each outcome is added, so that a few games which all ended alike do not look certain.
    """
    games = sum(counts) + 3
    rates = [(count + 1) / games for count in counts]
    square = sum(payoff**2 * rate for payoff, rate in zip(payoffs(goal, side), rates, strict=True))
    return float((square - worth(goal, side, rates) ** 2) / games)
