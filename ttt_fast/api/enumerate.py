"""The whole game tree, counted."""

import math

from ttt_fast.errors import InputError, check_choice, check_range, check_seconds, note_unused
from ttt_fast.files.paths import PathLike
from ttt_fast.game import SIDES, Position, Size, check_goes_on
from ttt_fast.graph.census import Counted, census, has_census, walked_census
from ttt_fast.kernels.layers.layout import MAX_GRAPH_PLACES
from ttt_fast.notation.boards import BoardLike, Moves, Setting
from ttt_fast.results.base import game_fields
from ttt_fast.results.fields import Odds
from ttt_fast.results.positions import Enumeration, Layer
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.solving.perfect_play import solver_for
from ttt_fast.solving.verdicts import value_of

TABLES = ("positions", "classes", "games")
_MOST_PLIES_TO_WALK, _USUAL_SECONDS = 7, 60


def enumerate(
    *,
    size: Size | None = None,
    k: int | None = None,
    variant: str | None = None,
    start: BoardLike | None = None,
    moves: Moves | None = None,
    zero_based: bool = False,
    first: str | None = None,
    out: PathLike | None = None,
    table: str | None = None,
    force: bool = False,
    seconds: float | None = None,
    plies: int | None = None,
) -> Enumeration:
    """Counts every position and game that can follow a start with at most 30 open cells, and solves it.

    With more than 20 open cells, the search for the winner gives up after `seconds` (60). With at most 20, `out` is a
    .parquet or .csv file for the table of "positions", "classes" (each position once up to symmetry) or "games".
    Under gravity, or to stop after `plies` moves, it takes any board whose positions fit in memory.
    """
    position = Setting(size, k, first, variant, zero_based=zero_based).position(start, moves)
    if table is not None:
        check_choice("table", table, TABLES)
    if out is None:
        if table not in (None, "positions"):
            raise InputError("--table says what --out holds, so it needs --out FILE.parquet or --out FILE.csv")
        note_unused("no file is written", table=table, force=force)
    allowed = _USUAL_SECONDS if seconds is None else seconds
    check_seconds(allowed)
    check_goes_on(position)
    places = len(position.open_cells)
    if plies is not None:
        check_range("the number of plies", plies, 0, position.game.cells)
        if out is not None:
            raise InputError("--out writes the whole game, so it cannot go with --plies")
    depth = places if plies is None else min(int(plies), places)
    if depth < places:
        note_unused("--plies does not look for the winner", seconds=seconds)
    elif places <= MAX_GRAPH_PLACES:
        note_unused(f"a game of up to {MAX_GRAPH_PLACES} open cells is always solved", seconds=seconds)
        allowed = math.inf
    with Stopwatch() as stopwatch:
        if out is not None:
            from ttt_fast.api import outcome_tables  # imports pyarrow

            if table == "games":
                outcome_tables.write_every_game(position, out, force)
            else:
                outcome_tables.write_values(position, out, force, fold=table == "classes")
        if depth < places:
            counted, found = _first_layers(position, depth), None
        else:
            counted = walked_census(position, depth) if position.game.has_gravity else census(position)
            value = value_of(solver_for(position).solve(allowed, value_of))
            found = {"win": position.turn, "loss": SIDES[1 - position.mover]}.get(value or "", value)
    return Enumeration(
        **game_fields(position),
        board=str(position),
        turn=position.turn,
        positions=sum(each.positions for each in counted),
        classes=sum(each.classes for each in counted),
        terminal=sum(each.terminal for each in counted),
        counts=Odds(*map(sum, zip(*(each.games for each in counted), strict=True))),
        plies=depth if depth < places else None,
        winner=found,
        layers=tuple(Layer(each.depth, each.positions, each.classes, Odds(*each.games)) for each in counted),
        seconds=stopwatch.seconds(),
    )


def _first_layers(start: Position, depth: int) -> list[Counted]:
    """The census costs the same for any depth, and a walk costs little for a small one."""
    is_deep = has_census(start) and depth > _MOST_PLIES_TO_WALK
    return census(start)[: depth + 1] if is_deep else walked_census(start, depth)
