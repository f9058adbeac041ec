"""Rates the cells of a board for display, so that the text and the plots agree. Standard library only."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ttt_fast.game import SIDES, Cells
from ttt_fast.notation.boards import Setting
from ttt_fast.results.goals import IN_WORDS, leaders, variance, worth
from ttt_fast.results.matches import Exact, Simulation
from ttt_fast.results.odds import Z_95, Group
from ttt_fast.results.positions import Best, RatedMove, SolvedMove
from ttt_fast.solving.verdicts import WORTH
from ttt_fast.views.wording import percent

_MEASURES = {
    "win": "{}'s wins",
    "draw": "draws",
    "safe": "{}'s losses",
    "score": "{}'s wins minus losses, in 100 games",
}
_PERFECT_GOALS = {"draw": "a draw, if there is one", "safe": "any move that does not lose, if there is one"}


class CellRatings(NamedTuple):
    """A label and a worth for some of the cells of a board."""

    board: str
    variant: str | None
    labels: dict[int, str]
    worths: dict[int, float]  # higher is better
    best: Cells
    close: Cells  # sampled cells that cannot be told from the best
    measure: str  # what the labels are
    ranked_by: str
    advice: Cells = ()  # cells that are suggested, but not proved best


def opening_ratings(result: Simulation | Exact, goal: str, pooled: bool = False) -> CellRatings:
    """No cell is called best unless it is clear of all the others. Mirror images may have their games `pooled`."""
    pools = []
    if pooled:
        first = result.turn if result.board.count("X") == result.board.count("O") else None  # or else the marks say
        start = Setting(k=result.k, first=first, variant=result.variant).position(result.board)
        pools = sorted({start.mirror_images(cell) for cell in range(start.game.cells)})
    ratings = _rated(result, result.groups or (), goal, pools)
    if ratings.close:
        return ratings._replace(best=(), close=tuple(sorted(ratings.best + ratings.close)))
    return ratings


def move_ratings(result: Best) -> CellRatings:
    if result.method != "perfect":
        rated = [move for move in result.moves if isinstance(move, RatedMove)]
        return _rated(result, rated, result.goal)._replace(best=result.best)
    advice = () if result.best else result.suggested
    labels = {cell: f"try {rank}" for rank, cell in enumerate(advice, 1)}
    worths: dict[int, float] = {}
    for move in result.moves:
        if isinstance(move, SolvedMove) and move.value:
            labels[move.cell] = f"{move.value} {move.plies}" if move.plies and move.value != "draw" else move.value
            worths[move.cell] = WORTH[move.value]
    ranked_by = _PERFECT_GOALS.get(result.goal, "the quickest win, else a draw, else the slowest loss")
    measure = "its value, and in how many moves the game then ends, counting both sides'"
    return CellRatings(result.board, result.variant, labels, worths, result.best, (), measure, ranked_by, advice)


def _rated(
    result: Best | Simulation | Exact, moves: Sequence[Group | RatedMove], goal: str, pools: Sequence[Cells] = ()
) -> CellRatings:
    """The games of each set of cells in `pools` are pooled."""
    turn = result.turn or "x"
    side = SIDES.index(turn)
    by_cell = {move.cell or 0: move for move in moves if move.rates}
    counts: dict[int, Sequence[int]] = {cell: move.counts for cell, move in by_cell.items() if move.counts}
    pool_of: dict[int, Cells] = {}
    for cells in pools:
        played = [counts[cell] for cell in cells if cell in counts]
        if played:
            counts |= dict.fromkeys(cells, tuple(map(sum, zip(*played, strict=True))))
            pool_of |= dict.fromkeys(cells, cells)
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
    measure = _MEASURES[goal].format(turn.upper())
    if any(len(cells) > 1 for cells in pools):
        measure += ", pooled with its mirror images"
    ranked_by = f"{IN_WORDS[goal]} for {turn.upper()}"
    return CellRatings(result.board, result.variant, labels, worths, best, close, measure, ranked_by)
