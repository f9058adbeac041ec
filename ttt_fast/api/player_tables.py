"""What an export holds: the moves of a strategy in every position, and the odds against it."""

import numpy as np

from ttt_fast.errors import TooLargeError
from ttt_fast.game import O, Position, X
from ttt_fast.graph.dense import DenseGraph
from ttt_fast.graph.odds import best_replies
from ttt_fast.graph.positions import Policy
from ttt_fast.matches.proof import prove
from ttt_fast.results.goals import priorities
from ttt_fast.results.strategies import SideAudit

_MAX_CELLS = 12  # which is up to 143,365 positions
_LOSSES_READ = 400

Figures = tuple[float, ...]


def check_exportable(start: Position) -> None:
    if start.game.cells > _MAX_CELLS:
        raise TooLargeError(
            f"an export holds every position, so it takes boards of at most {_MAX_CELLS} cells (under 150,000 "
            f"positions), and {start.game.size} has {start.game.cells}. Use `ttt play --web` to play it in a browser."
        )


def audits_by_mark(start: Position, policy: Policy) -> dict[str, SideAudit]:
    return dict(zip("XO", prove(start, policy, (X, O), _LOSSES_READ), strict=True))


def moves_by_board(start: Position, policy: Policy) -> dict[str, Figures]:
    """For every position where the game goes on, as a flat board: the chance of each cell."""
    table: dict[str, Figures] = {}
    for step in DenseGraph(start, fold=False).every_step():
        positions = step.positions
        if len(positions):
            chances = np.zeros((start.game.cells, len(positions)))
            np.put_along_axis(chances, positions.open_cells(), policy.weights(positions, np.float64), 0)
            table.update(zip(positions.boards().astype(str).tolist(), map(tuple, chances.T.tolist()), strict=True))
    return table


def odds_by_board(start: Position, policy: Policy) -> dict[str, Figures]:
    """For every position that an opponent's move can make: the odds if the opponent goes on with the best replies."""
    graph = DenseGraph(start, [policy], fold=False)
    table: dict[str, Figures] = {}
    for side in (X, O):
        for step, _, layer in best_replies(graph, side, policy, priorities("score", side)):
            for positions, slots in ((step.positions, step.slots), (step.ends, step.end_slots)):
                if len(slots) and positions.mover != side:
                    odds = map(tuple, layer[slots].astype(np.float64).tolist())
                    table.update(zip(positions.boards().astype(str).tolist(), odds, strict=True))
    return table
