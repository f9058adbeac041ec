"""The outcome tables, streamed to Parquet a layer at a time, from the last ply back to the start."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from ttt_fast.errors import TooLargeError
from ttt_fast.files.parquet import Footer, cell_column, column, games_table, new_footer, winner_column
from ttt_fast.files.paths import PathLike
from ttt_fast.files.table_files import table_file
from ttt_fast.game import DRAW, NO_MOVE, OUTCOMES, SIDES, Position
from ttt_fast.graph.dense import DenseGraph, check_fits
from ttt_fast.graph.odds import odds_backward, odds_by_length
from ttt_fast.graph.passes import ForwardStep, Step
from ttt_fast.graph.positions import ANY_MOVE, Array, Match, Positions
from ttt_fast.graph.reachable import graph_for
from ttt_fast.graph.retrograde import HORIZON, best_score, end_scores
from ttt_fast.kernels.base.pointers import Pointer, zeros
from ttt_fast.kernels.layers.steps import GOES_ON, judge_moves
from ttt_fast.runtime import progress
from ttt_fast.runtime.threads import in_order

MAX_LISTED_GAMES = 10**9
_ROWS_A_GROUP = 1 << 18
_UNPLAYABLE = 2  # as a move's value


def _naming(positions: Positions, over: bool) -> dict[str, pa.Array]:
    boards = positions.boards("/")
    ends = np.arange(len(boards) + 1, dtype=np.int32) * boards.itemsize
    return {
        "board": pa.StringArray.from_buffers(len(boards), pa.py_buffer(ends), pa.py_buffer(boards)),
        "ply": column(np.full(len(positions), positions.start.ply + positions.depth, np.int16)),
        "turn": pa.repeat(pa.scalar(None if over else SIDES[positions.mover], pa.string()), len(positions)),
    }


def _write(tables: Iterable[pa.Table], out: PathLike, force: bool, footer: Footer) -> None:
    """The path is checked before the first table is made. One row group is written while the next is made."""

    def groups() -> Iterator[pa.Table]:
        held: list[pa.Table] = []
        for table in tables:
            held.append(table)
            if sum(map(len, held)) >= _ROWS_A_GROUP:
                yield pa.concat_tables(held)
                held.clear()
        if held:
            yield pa.concat_tables(held)

    with table_file(out, force, footer) as write, ThreadPoolExecutor(1) as writer:
        for written in in_order(lambda group: writer.submit(write, group), lambda: 2, groups()):
            written.result()


def write_values(start: Position, out: PathLike, force: bool, fold: bool) -> None:
    """Every position, or with `fold` every canonical one: its value, its moves' values, and the games that follow."""
    check_fits(start, "Without --out, `ttt enumerate` counts larger boards.")
    graph = DenseGraph(start, fold=fold)
    graph.check_memory(32, kept=1)
    graph.threads = max(graph.threads - 1, 1)  # the writer needs a core

    def at_ends(depth: int) -> Array:
        return np.column_stack([np.eye(3, dtype=np.int64), end_scores(depth)])

    def choose(step: Step, values: Array) -> Array:
        totals = (values * step.positions.playable()[..., None] if start.game.has_gravity else values).sum(0)
        totals[:, 3] = best_score(step.positions.mover, values[..., 3])
        return totals

    def rows(positions: Positions, values: Array, scores: Array) -> pa.Table:
        """scores[move, position] are those of its moves, and there are none if the game is over."""
        own, cells = values[:, 3].astype(np.int8), start.open_cells
        by_place = np.full((graph.places, len(own)), _UNPLAYABLE, np.int8)
        best, ends = zeros(scores.size, np.int8), np.zeros(len(own) + 1, np.int32)
        for_mover = scores * np.int8(1 - 2 * positions.mover)
        if start.game.has_gravity and len(scores):
            for_mover[~positions.playable()] = -127
        judge_moves(positions.keys[:, 0], for_mover, by_place, best, Pointer(ends[1:]))
        if start.game.has_gravity:
            by_place[~positions.playable_cells()[:, cells].T] = _UNPLAYABLE
        best_cells = cell_column(start.game.cells, np.array(cells, np.int16)[best.array[: ends[-1]]])
        plies = np.where(own == 0, graph.places, HORIZON - abs(own)) - positions.depth
        columns = _naming(positions, over=not len(scores))
        columns["winner"] = winner_column(DRAW - np.sign(own))
        columns["plies"] = column(plies.astype(np.int8))
        columns["best"] = pa.ListArray.from_arrays(column(ends), best_cells)
        for outcome, name in enumerate(OUTCOMES):
            columns[f"{name}_games"] = column(values[:, outcome])
        if fold:
            columns["count"] = column(graph.count_images(positions))
        for cell, each in zip(cells, by_place, strict=True):
            columns[f"value{cell}"] = column(each, each != _UNPLAYABLE)
        return pa.table(columns)

    def tables() -> Iterable[pa.Table]:
        reached = graph.reached_by((ANY_MOVE, ANY_MOVE))
        for step, moves, layer in graph.backward(at_ends, choose, reached):
            if len(step.slots):
                yield rows(step.positions, layer.take(step.slots, 0), moves[..., 3].astype(np.int8))
            if len(step.ends):
                yield rows(step.ends, layer.take(step.end_slots, 0), np.zeros((0, len(step.ends)), np.int8))

    _write(tables(), out, force, new_footer("classes" if fold else "positions", start))


def write_odds(start: Position, match: Match, out: PathLike, force: bool) -> tuple[Array, Array]:
    """Writes every position that a match can reach, with the chance that it does and the odds from there.

    Returns what `odds_by_length` and `odds_by_opening` would, since the same two passes find both.
    """
    graph = graph_for(start, match, whole=True)
    graph.advice = f"Without --out it needs much less. {graph.advice}"
    graph.check_memory(24, kept=8)
    by_length, by_move = (np.zeros((rows, 3), graph.chances) for rows in (graph.places + 1, graph.places))

    def count_ends(flow: ForwardStep) -> ForwardStep:
        by_length[flow.step.depth] += flow.ended[0]
        return flow

    def rows(positions: Positions, reach: Array, odds: Array, over: bool) -> pa.Table:
        by_outcome = {name: column(odds[:, outcome].astype(np.float64)) for outcome, name in enumerate(OUTCOMES)}
        return pa.table(_naming(positions, over) | {"reach": column(reach)} | by_outcome)

    def tables() -> Iterable[pa.Table]:
        reach = graph.reached(map(count_ends, graph.forward([match], graph.chances)), np.float64)
        for step, moves, layer in odds_backward(graph, match, reach):
            if step.depth == 0:
                by_move[:] = moves[:, 0]
            for positions, slots in ((step.positions, step.slots), (step.ends, step.end_slots)):
                if len(slots):
                    yield rows(positions, reach[step.depth][slots], layer[slots], over=positions is step.ends)

    _write(tables(), out, force, new_footer("positions", start) | {"x": match[0].name, "o": match[1].name})
    return by_length, match[start.mover].weights(Positions.at(start), graph.chances) * by_move


def write_every_game(start: Position, out: PathLike, force: bool) -> None:
    games = int(odds_by_length(DenseGraph(start), [(ANY_MOVE, ANY_MOVE)], np.int64).sum())
    if games > MAX_LISTED_GAMES:
        raise TooLargeError(
            f"a table of games holds at most {MAX_LISTED_GAMES:,}, and this board has {games:,}. "
            "Use --table positions, or `ttt simulate random --out` for a sample."
        )
    graph = DenseGraph(start, fold=False)

    def below(moves: Array, slots: Array) -> Iterable[pa.Table]:
        """`moves[move, game]` have led to `slots`."""
        outcomes, positions = graph.survey(len(moves), slots)
        over = outcomes != GOES_ON
        if over.any():
            whole = np.full((graph.places, over.sum()), NO_MOVE, np.int16)
            whole[: len(moves)] = moves[:, over]
            advance(int(over.sum()))
            yield games_table(start.game.cells, whole, outcomes[over])
        going = np.flatnonzero(~over)
        for first in range(0, len(going), _ROWS_A_GROUP // 8):
            some = going[first : first + _ROWS_A_GROUP // 8]
            longer = np.vstack(
                [moves[:, some].repeat(positions.move_count, 1), positions[some].open_cells().T.reshape(-1)]
            )
            legal, children = positions[some].playable().T.reshape(-1), graph.children(positions[some]).T.reshape(-1)
            yield from below(longer[:, legal].astype(np.int16), children[legal])

    with progress.task("Writing every game", games) as advance:
        tables = below(np.zeros((0, 1), np.int16), np.zeros(1, np.int64))
        _write(tables, out, force, new_footer("games", start) | {"run_games": games, "first_game": 0, "games": games})
