"""The counts of positions and games, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ttt_fast.views.text.layout import Lines, table

if TYPE_CHECKING:
    from ttt_fast.analysis.enumerate import Enumeration


def enumeration_text(result: Enumeration) -> Lines:
    yield f"{result.size}, k={result.k}" + (f", from {result.board}" if result.board.strip("./") else "")
    yield f"{result.positions:,} positions, {result.classes:,} up to symmetry; the game is over in {result.terminal:,}"
    yield "{:,} games: X wins {:,}, {:,} are drawn, O wins {:,}".format(sum(result.counts), *result.counts)
    if result.winner:
        yield f"Under perfect play {'it is a draw' if result.winner == 'draw' else result.winner.upper() + ' wins'}."
    else:
        yield "Who wins under perfect play was not settled in time; --seconds gives the search more."
    rows = (
        [f"{each:,}" for each in (layer.ply, layer.positions, layer.classes, *layer.counts)] for layer in result.layers
    )
    yield from ["", *table(["ply", "positions", "classes", "X wins", "draws", "O wins"], rows)]
