"""The whole game tree, counted."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ttt_fast.analysis.results import Odds, Result, plain, start_fields
from ttt_fast.errors import InputError, check_choice
from ttt_fast.game.game import Size
from ttt_fast.game.position import SIDES
from ttt_fast.game.reading import BoardLike, Moves, read_position
from ttt_fast.graph.passes import Graph
from ttt_fast.graph.policy import ANY_MOVE
from ttt_fast.kernels.base.keys import Words
from ttt_fast.solving.perfect_play import perfect_play
from ttt_fast.stopwatch import Stopwatch
from ttt_fast.storage.paths import PathLike

TABLES = ("positions", "games")


@dataclass(frozen=True)
class Layer:
    ply: int
    positions: int
    classes: int
    counts: Odds[int]  # the games that end here


@dataclass(frozen=True, repr=False, kw_only=True)
class Enumeration(Result):
    size: str
    k: int
    board: str
    turn: str
    positions: int
    classes: int
    terminal: int
    counts: Odds[int]
    winner: str
    layers: tuple[Layer, ...]
    seconds: float

    def _rows(self) -> list[dict[str, Any]]:
        return list(plain(self.layers))


def enumerate(
    *,
    size: Size | None = None,
    k: int | None = None,
    start: BoardLike | None = None,
    moves: Moves | None = None,
    first: str | None = None,
    out: PathLike | None = None,
    table: str = "positions",
    force: bool = False,
) -> Enumeration:
    """Counts every position and game that can follow a start with at most 20 open cells, and solves it.

    `out` is a .parquet file for the table of "positions" or of "games".
    """
    position = read_position(start, size, k, first, moves)
    check_choice("table", table, TABLES)
    if table != "positions" and out is None:
        raise InputError("--table says what --out holds, so it needs --out FILE.parquet")
    with Stopwatch() as stopwatch:
        graph = Graph(position)
        if out is not None:
            from ttt_fast.graph import outcome_tables  # imports pyarrow

            write = outcome_tables.write_values if table == "positions" else outcome_tables.write_every_game
            write(position, out, force)
        counted, terminal = _count(graph)
        values = {verdict.value for verdict in perfect_play(position, math.inf).values()}
    rows = counted[counted[:, 0] > 0].tolist()
    winner = SIDES[position.mover] if "win" in values else "draw" if "draw" in values else SIDES[1 - position.mover]
    positions, classes, *counts = counted.sum(0).tolist()
    return Enumeration(
        **start_fields(position),
        positions=positions,
        classes=classes,
        terminal=terminal,
        counts=Odds(*counts),
        winner=winner,
        layers=tuple(Layer(ply, rows[ply][0], rows[ply][1], Odds(*rows[ply][2:])) for ply in range(len(rows))),
        seconds=stopwatch.seconds(),
    )


def _count(graph: Graph) -> tuple[Words, int]:
    """For each depth: its positions, its classes, and its games by outcome. Then the number of terminal positions."""
    counted, terminal = np.zeros((graph.places + 1, 5), np.int64), 0
    for flow in graph.forward([(ANY_MOVE, ANY_MOVE)], np.int64):
        going, ends = flow.step.positions, flow.step.ends
        terminal += (over := graph.count_images(ends))
        counted[flow.step.depth] += graph.count_images(going) + over, len(going) + len(ends), *flow.ended[0]
    return counted, terminal
