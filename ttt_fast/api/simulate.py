"""Play many games."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import closing

from ttt_fast.bots.loading import Strategy
from ttt_fast.errors import InputError, check_choice, note_unused, notices
from ttt_fast.files.paths import PathLike, file_format
from ttt_fast.game import Size, check_goes_on
from ttt_fast.matches.one_game import are_one_game, is_worth_checking
from ttt_fast.matches.options import Count, MatchOptions
from ttt_fast.matches.outcomes import record_of
from ttt_fast.notation.boards import BoardLike, Moves, Setting
from ttt_fast.results.base import game_fields
from ttt_fast.results.fields import Odds
from ttt_fast.results.matches import Simulation
from ttt_fast.results.odds import GROUPINGS, Group, intervals_of, mean_length, rates_of
from ttt_fast.runtime import progress
from ttt_fast.runtime.interrupts import one_question
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.simulation.loops import Tally, total
from ttt_fast.simulation.openings import GivenOpenings, warn_unless_all_are_played
from ttt_fast.simulation.run import (
    are_alike,
    count_distinct,
    handful_in,
    new_distinct_games,
    placed,
    tally_games,
    watched,
)


@one_question()
def simulate(
    x: Strategy = "intermediate",
    o: Strategy | None = None,
    *,
    n: Count = 1_000_000,
    size: Size | None = None,
    k: int | None = None,
    variant: str | None = None,
    start: BoardLike | None = None,
    moves: Moves | None = None,
    first: str | None = None,
    seed: int | None = None,
    by: str | None = None,
    out: PathLike | None = None,
    distinct: bool = False,
    force: bool = False,
    resume: bool = False,
    threads: int | None = None,
    cluster: str | None = None,
    openings: GivenOpenings = 0,
    zero_based: bool = False,
    forfeit: bool = False,
    move_seconds: float | None = None,
) -> Simulation:
    """Plays `n` games of `x` against `o` (by default, itself), move by move, from `start` or the empty board.

    `by` is "opening" or "length". `out` is a folder, or a .parquet, .csv or .sgf file, for every game or, with
    `distinct`, for each different game once. The same seed gives the same games on any threads or cluster.
    Each game begins with `openings` random moves. Or `openings` is a file or a list of lists of moves, played in turn.
    `zero_based` says that the columns in those, or in `moves`, count from 0.
    A bot has `move_seconds` for each move. With `forfeit`, its fault loses that game, and does not stop the others.
    """
    position = Setting(size, k, first, variant, zero_based=zero_based and moves is not None).position(start, moves)
    check_goes_on(position)
    if out is None:
        note_unused("no file is written", force=force)
    if by is not None:
        check_choice("by", by, GROUPINGS)
    if resume and (out is None or file_format(out) or distinct):
        raise InputError("--resume finishes a folder of games: it needs --out FOLDER, without --distinct")
    if out is not None:
        from ttt_fast.simulation import writing  # imports pyarrow

        if resume and seed is None:
            seed = writing.run_in(out).get("seed")
    options = MatchOptions(
        position, n, seed, threads, cluster, out,
        openings=openings, zero_based=zero_based and moves is None, forfeit=forfeit, move_seconds=move_seconds,
    )  # fmt: skip
    games, listed = options.games, options.openings.listed
    warn_unless_all_are_played(listed, games)
    counter = new_distinct_games(position, games) if distinct else None
    x_player, o_player = players = options.players(position, x, x if o is None else o)
    with options:
        opened = options.workers
        planned = math.inf if resume else games  # only games from a table can be checked, however few
        run = options.run(position, x_player, o_player, options.seed, games=planned, count_openings=by == "opening")
        if run.loop.calls_python and resume:
            raise InputError("--resume cannot check the games of a player that is asked for its moves as they go")
        run, workers = placed(run, games, opened)
        tallies = tally_games(run, games, workers) if counter is None else count_distinct(run, games, workers, counter)
        if out is not None:
            footer = writing.footer_of(run, games, players, distinct, options.openings)
            if counter is not None:
                tallies = writing.write_distinct(run, games, tallies, counter, out, footer, force)
            else:
                tallies = writing.write_games(run, games, workers, out, footer, force, resume)
        with Stopwatch() as stopwatch, progress.task("Playing", games) as advance, closing(tallies):
            tally = total(watched(tallies, advance))
        seconds = stopwatch.seconds()
        run.loop.merge_faults(tally)
    if out is not None and not file_format(out) and re.search(r"\.[a-z][a-z0-9]*$", os.fspath(out), re.IGNORECASE):
        notices.warning(
            "Note: %s is a folder of Parquet files. A name that ends in .parquet, .csv or .sgf makes one file",
            out,
        )
    counts = Odds(*tally.by_length.sum(0).tolist())
    groups = tuple(_groups(tally, by, games))
    may_repeat = games > 1 and are_alike(tally) and is_worth_checking(position, players, games, listed)
    records = (
        record_of(each.fault_log, each.name, int(lost)) for each, lost in zip(players, tally.forfeits, strict=True)
    )
    return Simulation(
        x=x_player.name,
        o=o_player.name,
        **game_fields(position),
        board=str(position),
        turn=position.turn,
        games=games,
        seed=options.seed,
        **options.openings_fields(),
        seconds=seconds,
        counts=counts,
        rates=rates_of(counts),
        intervals=intervals_of(counts),
        distinct=len(counter) if counter is not None else None,
        one_game=(may_repeat and are_one_game(position, [players])[0]) or None,
        handful=handful_in(position, tally),
        symmetric=x_player.symmetric and o_player.symmetric and not listed if by == "opening" else None,
        mean_length=mean_length(groups) if by == "length" else None,
        groups=groups if by else None,
        players=tuple(records) if forfeit else None,
    )


def _groups(tally: Tally, by: str | None, games: int) -> Iterator[Group]:
    table = tally.by_opening if by == "opening" else tally.by_length
    for row, counts in enumerate(map(Odds[int]._make, table.tolist())):
        if by and any(counts):
            yield Group(
                cell=row if by == "opening" else None,
                length=row if by == "length" else None,
                share=sum(counts) / games,
                counts=counts,
                rates=rates_of(counts),
                intervals=intervals_of(counts),
            )
