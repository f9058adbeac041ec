"""A strategy written out position by position, for the exports."""

import numpy as np

from ttt_fast.analysis.goals import priorities
from ttt_fast.errors import TooLargeError
from ttt_fast.game import Position
from ttt_fast.graph.odds import best_replies
from ttt_fast.graph.passes import Graph
from ttt_fast.graph.positions import Policy

MAX_CELLS = 12  # which is up to 143,365 positions

Figures = tuple[float, ...]


def check_exportable(start: Position) -> None:
    if start.game.cells > MAX_CELLS:
        raise TooLargeError(
            f"an export holds every position, so it takes boards of at most {MAX_CELLS} cells (under 150,000 "
            "positions), "
            f"and {start.game.size} has {start.game.cells}. Use `ttt play` to play it in the terminal."
        )


def moves_by_board(start: Position, policy: Policy) -> dict[str, Figures]:
    """For every position where the game goes on, as a flat board: the chance of each cell."""
    table: dict[str, Figures] = {}
    for step in Graph(start, fold=False).every_step():
        if len(positions := step.positions):
            chances = np.zeros((start.game.cells, len(positions)))
            np.put_along_axis(chances, positions.open_cells(), policy.weights(positions, np.float64), 0)
            table.update(zip(positions.boards().astype(str).tolist(), map(tuple, chances.T.tolist()), strict=True))
    return table


def odds_by_board(start: Position, policy: Policy) -> dict[str, Figures]:
    """For every position that an opponent's move can make: the odds if the opponent goes on with the best replies."""
    graph, table = Graph(start, [policy], fold=False), dict[str, Figures]()
    for side in (0, 1):
        for step, _, layer in best_replies(graph, side, policy, priorities("score", side)):
            for positions, slots in ((step.positions, step.slots), (step.ends, step.end_slots)):
                if len(slots) and positions.mover != side:
                    odds = map(tuple, layer[slots].astype(np.float64).tolist())
                    table.update(zip(positions.boards().astype(str).tolist(), odds, strict=True))
    return table
