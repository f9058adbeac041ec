"""Plays a run into Parquet: a folder whose tasks each write their own part, or one file with one writer."""

from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import pyarrow as pa

from ttt_fast.recorded.distinct import DistinctGames
from ttt_fast.runtime.workers import Workers, map_on
from ttt_fast.simulation.loops import Tally, split
from ttt_fast.simulation.run import Run
from ttt_fast.storage.folder import Folder, open_folder, runs_in
from ttt_fast.storage.parquet import Footer, games_table, new_footer, table_file
from ttt_fast.storage.paths import PathLike, is_file_name, resolved


def footer_of(run: Run, games: int, x: str, o: str, distinct: bool, openings: int) -> Footer:
    x_plays, o_plays = run.loop.identities
    return (
        new_footer("games", run.start)
        | {
            "x": x,
            "o": o,
            "x_plays": x_plays,
            "o_plays": o_plays,
            "seed": run.seed,
            "stream": run.loop.stream,
            "distinct": distinct,
            "run_games": games,
            "first_game": 0,
            "games": games,
        }
        | ({"openings": openings} if openings else {})
    )


def run_in(out: PathLike) -> Footer:
    """The settings of the run that a folder holds; empty if it holds none."""
    return next(runs_in(resolved(out)), {})


def _table(run: Run, games: range) -> tuple[Tally, pa.Table]:
    tally, record = run.record(games)
    return tally, games_table(run.start.game.cells, *record)


def _part(run: Run, folder: Folder, resume: bool, games: range) -> Tally:
    if resume and folder.has_whole(games):
        return run.tally(games)
    tally, table = _table(run, games)
    folder.write(games, table)
    return tally


def write_games(
    run: Run, games: int, workers: Workers, out: PathLike, footer: Footer, force: bool, resume: bool
) -> Generator[Tally, None, None]:
    tasks = split(range(games), run.games_a_part)
    if is_file_name(out):
        with table_file(out, force, footer) as write, closing(map_on(workers, partial(_table, run), tasks)) as tables:
            for tally, table in tables:
                write(table)
                yield tally
        return
    with open_folder(out, footer, force, resume) as folder:
        if resume:
            folder.check_no_strays(games, run.games_a_part)
        workers.check_shared(folder.stage, Path(out))
        yield from map_on(workers, partial(_part, run, folder, resume), tasks)


def write_distinct(
    run: Run, games: int, tallies: Iterator[Tally], distinct: DistinctGames, out: PathLike, footer: Footer, force: bool
) -> Generator[Tally, None, None]:
    """Writes what `distinct` holds once `tallies` have all come. The path is checked before they begin."""

    def table() -> pa.Table:
        return games_table(run.start.game.cells, *distinct.sorted())

    if is_file_name(out):
        with table_file(out, force, footer) as write:
            yield from tallies
            write(table())
        return
    with open_folder(out, footer, force, resume=False) as folder:
        yield from tallies
        folder.write(range(games), table())
