"""Rates the cells of a board for display, so that the text and the plots agree. Standard library only."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ttt_fast.analysis.best import Best, RatedMove, SolvedMove
from ttt_fast.analysis.goals import IN_WORDS, leaders, variance, worth
from ttt_fast.analysis.results import Z_95, Group
from ttt_fast.game import SIDES, Cells
from ttt_fast.notation.boards import Setting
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
    """No cell is called best unless it is clear of all the others."""
    start = Setting(k=result.k, first=_starter(result)).position(result.board)
    is_symmetric = getattr(result, "symmetric", False)
    alike = sorted(set(map(start.mirror_images, range(start.game.cells)))) if is_symmetric else []
    ratings = _rated(result.board, result.turn, result.groups or (), goal, alike)
    return ratings._replace(best=(), close=tuple(sorted(ratings.best + ratings.close))) if ratings.close else ratings


def _starter(result: "Simulation | Exact") -> str | None:
    """With equal marks the mover began. Otherwise the marks say who did."""
    return result.turn if result.board.count("X") == result.board.count("O") else None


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
    measure = "the value, and both sides' moves to the end"
    return CellRatings(result.board, labels, worths, result.best, (), measure, ranked_by, advice)


def _rated(
    board: str, turn: str, moves: Sequence[Group | RatedMove], goal: str, alike: Sequence[Cells] = ()
) -> CellRatings:
    """The games of each set of cells in `alike` are pooled."""
    side, by_cell = SIDES.index(turn), {move.cell or 0: move for move in moves if move.rates}
    counts: dict[int, Sequence[int]] = {cell: move.counts for cell, move in by_cell.items() if move.counts}
    pool_of = {cell: cells for cells in alike for cell in cells if counts.keys() & cells}
    counts |= {
        cell: [sum(counts[each][outcome] for each in cells if each in counts) for outcome in range(3)]
        for cell, cells in pool_of.items()
    }
    worths = {cell: worth(goal, side, move.rates or ()) for cell, move in by_cell.items()}
    worths |= {cell: worth(goal, side, each) / sum(each) for cell, each in counts.items()}
    best = leaders(worths)
    if counts:  # a tie between samples is chance, so one leader stands, and the others are close to it
        best = pool_of.get(best[0], best[:1])
    variances = {cell: variance(goal, side, each) for cell, each in counts.items()}
    close = tuple(
        cell
        for cell in sorted(counts.keys() - set(best))
        if worths[best[0]] - worths[cell] < Z_95 * math.sqrt(variances[cell] + variances[best[0]])
    )
    labels = {cell: f"{100 * each:+.1f}" if goal == "score" else percent(abs(each), 1) for cell, each in worths.items()}
    labels = {move.cell or 0: "none" for move in moves} | labels
    measure = _MEASURES[goal].format(turn.upper()) + ", in 100 games" * (goal == "score")
    measure += ", pooled with its mirror images" * any(len(cells) > 1 for cells in alike)
    return CellRatings(board, labels, worths, best, close, measure, f"{IN_WORDS[goal]} for {turn.upper()}")
