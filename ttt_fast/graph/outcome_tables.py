"""The outcome tables, streamed to Parquet a layer at a time, from the last ply back to the start."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from ttt_fast import progress
from ttt_fast.errors import TooLargeError
from ttt_fast.game.position import DRAW, NO_MOVE, OUTCOMES, SIDES, Position
from ttt_fast.graph.odds import odds_backward, odds_by_length
from ttt_fast.graph.passes import Flow, Graph, Step, check_fits
from ttt_fast.graph.policy import ANY_MOVE, Match
from ttt_fast.graph.positions import Array, Positions
from ttt_fast.graph.retrograde import HORIZON, best_score, end_scores
from ttt_fast.kernels.layers.steps import GOES_ON
from ttt_fast.storage.parquet import Footer, cell_column, column, games_table, new_footer, table_file, winner_column
from ttt_fast.storage.paths import PathLike

MAX_LISTED_GAMES = 10**9
_ROWS_A_GROUP = 1 << 18


def _naming(positions: Positions, over: bool) -> dict[str, pa.Array]:
    return {
        "board": pa.array(positions.boards("/")).cast(pa.string()),
        "ply": column(np.full(len(positions), positions.start.ply + positions.depth, np.int16)),
        "turn": pa.repeat(pa.scalar(None if over else SIDES[positions.mover], pa.string()), len(positions)),
    }


def _write(tables: Iterable[pa.Table], out: PathLike, force: bool, footer: Footer) -> None:
    """The path is checked before the first table is made."""
    held: list[pa.Table] = []
    with table_file(out, force, footer) as write:
        for table in tables:
            held.append(table)
            if sum(map(len, held)) >= _ROWS_A_GROUP:
                write(pa.concat_tables(held))
                held.clear()
        if held:
            write(pa.concat_tables(held))


def write_values(start: Position, out: PathLike, force: bool, fold: bool) -> None:
    """Every position, or with `fold` every canonical one: its value, its moves' values, and the games that follow."""
    check_fits(start, "Without --out, `ttt enumerate` counts larger boards.")
    graph = Graph(start, fold=fold)
    graph.require(32, kept=1)

    def at_ends(depth: int) -> Array:
        return np.column_stack([np.eye(3, dtype=np.int64), end_scores(depth)])

    def choose(step: Step, values: Array) -> Array:
        return np.column_stack([values[..., :3].sum(0), best_score(step.positions.mover, values[..., 3])])

    def rows(positions: Positions, values: Array, is_best: Array, over: bool) -> pa.Table:
        scores, starts = values[:, 3], np.concatenate([[0], is_best.sum(0).cumsum()]).astype(np.int32)
        end = np.where(scores == 0, graph.places, HORIZON - abs(scores))
        return pa.table(
            {
                **_naming(positions, over),
                "winner": winner_column(DRAW - np.sign(scores)),
                "plies": column((end - positions.depth).astype(np.int8)),
                "best": pa.ListArray.from_arrays(
                    column(starts), cell_column(start.game.cells, positions.open_cells().T[is_best.T])
                ),
                **{f"{name}_games": column(values[:, outcome]) for outcome, name in enumerate(OUTCOMES)},
            }
        )

    def tables() -> Iterable[pa.Table]:
        reached = graph.reached(graph.forward([(ANY_MOVE, ANY_MOVE)], np.int64))
        for step, moves, layer in graph.backward(at_ends, choose, reached):
            if len(step.slots):
                yield rows(step.positions, layer[step.slots], moves[..., 3] == layer[step.slots, 3], over=False)
            if len(ends := step.ends):
                yield rows(ends, layer[step.end_slots], np.zeros((ends.moves, len(ends)), np.bool_), over=True)

    _write(tables(), out, force, new_footer("positions", start))


def write_odds(start: Position, match: Match, out: PathLike, force: bool) -> tuple[Array, Array]:
    """Writes every position that a match can reach, with the chance that it does and the odds from there.

    Returns what `odds_by_length` and `odds_by_opening` would, since the same two passes find both.
    """
    graph = Graph(start, match, fold=False)
    graph.require(24, kept=8)
    by_length, by_move = (np.zeros((rows, 3), graph.chances) for rows in (graph.places + 1, graph.places))

    def count_ends(flow: Flow) -> Flow:
        by_length[flow.step.depth] += flow.ended[0]
        return flow

    def rows(positions: Positions, reach: Array, odds: Array, over: bool) -> pa.Table:
        by_outcome = {name: column(odds[:, outcome].astype(np.float64)) for outcome, name in enumerate(OUTCOMES)}
        return pa.table({**_naming(positions, over), "reach": column(reach), **by_outcome})

    def tables() -> Iterable[pa.Table]:
        reach = graph.reached(map(count_ends, graph.forward([match], graph.chances)), np.float64)
        for step, moves, layer in odds_backward(graph, match, reach):
            if step.depth == 0:
                by_move[:] = moves[:, 0]
            for positions, slots in ((step.positions, step.slots), (step.ends, step.end_slots)):
                if len(slots):
                    yield rows(positions, reach[step.depth][slots], layer[slots], over=positions is step.ends)

    _write(tables(), out, force, new_footer("positions", start, x=match[0].name, o=match[1].name))
    return by_length, match[start.mover].weights(Positions.of(start, start), graph.chances) * by_move


def write_every_game(start: Position, out: PathLike, force: bool) -> None:
    games = int(odds_by_length(Graph(start), [(ANY_MOVE, ANY_MOVE)], np.int64).sum())
    if games > MAX_LISTED_GAMES:
        raise TooLargeError(
            f"a table of games holds at most {MAX_LISTED_GAMES:,}, and this board has {games:,}. "
            "Use --table positions, or `ttt simulate random --out` for a sample."
        )
    graph = Graph(start, fold=False)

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
            longer = np.vstack([moves[:, some].repeat(positions.moves, 1), positions[some].open_cells().T.reshape(-1)])
            yield from below(longer.astype(np.int16), graph.children(positions[some]).T.reshape(-1))

    with progress.task("Writing every game", games) as advance:
        tables = below(np.zeros((0, 1), np.int16), np.zeros(1, np.int64))
        _write(tables, out, force, new_footer("games", start, run_games=games, first_game=0, games=games))
