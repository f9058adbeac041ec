"""Play many games."""

import os
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

from ttt_fast import progress
from ttt_fast.analysis.matches import REPEATS, is_one_game
from ttt_fast.analysis.results import (
    GROUPINGS,
    Group,
    Interval,
    Odds,
    Result,
    Rows,
    intervals_of,
    mean_length,
    optional,
    rates_of,
)
from ttt_fast.analysis.sampling import Count, chosen_seed, read_count
from ttt_fast.errors import InputError, check_choice, notices
from ttt_fast.game import Size, check_goes_on
from ttt_fast.interrupts import one_question
from ttt_fast.notation.boards import BoardLike, Moves, Setting
from ttt_fast.players.loading import Strategy, players_of
from ttt_fast.players.player import after_openings
from ttt_fast.runtime.workers import open_workers
from ttt_fast.simulation.loops import Tally, total
from ttt_fast.simulation.run import count_distinct, handful_in, new_distinct_games, new_run, tally_games, watched
from ttt_fast.stopwatch import Stopwatch
from ttt_fast.storage.paths import PathLike, is_file_name


@dataclass(frozen=True, repr=False, kw_only=True)
class Simulation(Result):
    x: str
    o: str
    size: str
    k: int
    variant: str | None = optional()
    board: str
    turn: str
    games: int
    seed: int
    openings: int | None = optional()
    seconds: float
    counts: Odds[int]
    rates: Odds[float]
    intervals: Odds[Interval]
    distinct: int | None = optional()
    one_game: bool | None = optional()  # True if neither side has a choice, so that every game is the same
    handful: int | None = optional()  # how many different games the first ones were, if only a few
    symmetric: bool | None = optional()  # by opening: whether mirror images of a cell must have the same odds
    mean_length: float | None = optional()
    groups: tuple[Group, ...] | None = optional()

    def _rows(self) -> Rows:
        return Rows.of(Group, self.groups) if self.groups else Rows.of(Simulation, [self], *REPEATS)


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
    stream: str | None = None,
    openings: int = 0,
) -> Simulation:
    """Plays `n` games of `x` against `o` (by default, itself), move by move, from `start` or the empty board.

    `by` is "opening" or "length". `out` is a .parquet file or a folder, for every game or, with `distinct`, for each
    different game once. The same seed gives the same games on any threads or cluster.
    `stream` is the one in a file's footer, to play that file's games again. Each begins with `openings` random moves.
    """
    position, games = Setting(size, k, first, variant).position(start, moves), read_count(n)
    check_goes_on(position)
    if by is not None:
        check_choice("by", by, GROUPINGS)
    if resume and (out is None or is_file_name(out) or distinct):
        raise InputError("--resume finishes a folder of games: it needs --out FOLDER, without --distinct")
    if out is not None:
        from ttt_fast.simulation import writing  # imports pyarrow

        if resume:
            interrupted = writing.run_in(out)
            stream = stream or interrupted.get("stream")
            if seed is None:
                seed = interrupted.get("seed")
    seed = chosen_seed(seed)
    counter = new_distinct_games(position, games) if distinct else None
    players = players_of(position, x, x if o is None else o, out=out)
    x_player, o_player = (after_openings(player, position, openings) for player in players)
    with open_workers(threads, cluster) as workers:
        run = new_run(position, x_player, o_player, seed, stream, count_openings=by == "opening", keeps_first=True)
        if run.loop.calls_python:
            workers = workers.for_python()
            if resume:
                raise InputError("--resume cannot check the games of a player that is asked for its moves as they go")
        tallies = tally_games(run, games, workers) if counter is None else count_distinct(run, games, workers, counter)
        if out is not None:
            footer = writing.footer_of(run, games, x_player.name, o_player.name, distinct, int(openings))
            if counter is not None:
                tallies = writing.write_distinct(run, games, tallies, counter, out, footer, force)
            else:
                tallies = writing.write_games(run, games, workers, out, footer, force, resume)
        with Stopwatch() as stopwatch, progress.task("Playing", games) as advance, closing(tallies):
            tally = total(watched(tallies, advance))
        seconds = stopwatch.seconds()
    if out is not None and not is_file_name(out) and re.search(r"\.[a-z][a-z0-9]*$", os.fspath(out), re.IGNORECASE):
        notices.warning(
            "Note: %s is a folder of Parquet files, whatever its name. A name that ends in .parquet makes one file", out
        )
    counts = Odds(*tally.by_length.sum(0).tolist())
    groups = tuple(_groups(tally, by, games))
    return Simulation(
        x=x_player.name,
        o=o_player.name,
        size=position.game.size,
        k=position.game.k,
        variant=position.game.variant,
        board=str(position),
        turn=position.turn,
        games=games,
        seed=seed,
        openings=int(openings) or None,
        seconds=seconds,
        counts=counts,
        rates=rates_of(counts),
        intervals=intervals_of(counts),
        distinct=len(counter) if counter is not None else None,
        one_game=bool(tally.by_length.max() == games > 1 and is_one_game(position, x_player, o_player)) or None,
        handful=handful_in(position, tally),
        symmetric=x_player.symmetric and o_player.symmetric if by == "opening" else None,
        mean_length=mean_length(groups) if by == "length" else None,
        groups=groups if by else None,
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
