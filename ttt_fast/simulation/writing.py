"""Plays a run into a folder of Parquet, whose tasks each write their own part, or into one file with one writer."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path
from typing import Any

from ttt_fast.files.folder import Folder, open_folder, runs_in
from ttt_fast.files.games.distinct import DistinctGames
from ttt_fast.files.parquet import Footer, games_table, new_footer
from ttt_fast.files.paths import SGF, PathLike, file_format, resolved
from ttt_fast.files.sgf import sgf_file, sgf_text
from ttt_fast.files.table_files import table_file
from ttt_fast.game import O, X
from ttt_fast.players.player import Player
from ttt_fast.runtime.cluster import Workers, map_on
from ttt_fast.simulation.loops import Record, Tally, split
from ttt_fast.simulation.openings import Openings
from ttt_fast.simulation.run import Run


def footer_of(run: Run, games: int, players: Sequence[Player], distinct: bool, openings: Openings) -> Footer:
    x_plays, o_plays = run.loop.identities
    only_if_given = {
        "openings": int(openings.random_moves),
        "openings_digest": openings.digest,
        "forfeit": any(player.fault_log for player in players),
    }
    return (
        new_footer("games", run.start)
        | {
            "x": players[X].name,
            "o": players[O].name,
            "x_plays": x_plays,
            "o_plays": o_plays,
            "seed": run.seed,
            "distinct": distinct,
            "run_games": games,
            "first_game": 0,
            "games": games,
        }
        | {key: value for key, value in only_if_given.items() if value}
    )


def run_in(out: PathLike) -> Footer:
    """The settings of the run that a folder holds; empty if it holds none."""
    return next(runs_in(resolved(out)), {})


def _one_file(
    run: Run, out: PathLike, footer: Footer, force: bool
) -> tuple[Callable[..., Any], AbstractContextManager[Callable[[Any], object]]]:
    """The function that encodes moves, outcomes and perhaps counts; and the file that takes what it gives."""
    if file_format(out) == SGF:
        names, opening = (footer["x"], footer["o"]), footer.get("openings", 0)
        return partial(sgf_text, run.start, names, "forfeit" in footer, opening_moves=opening), sgf_file(out, force)
    return partial(games_table, run.start.game.cells), table_file(out, force, footer)


def _encoded(run: Run, encode: Callable[..., Any], games: range) -> tuple[Tally, Any]:
    tally, record = run.record(games)
    return tally, encode(*record)


def _part(run: Run, folder: Folder, resume: bool, games: range) -> Tally:
    if resume and (kept := folder.read_whole(games, len(run.start.open_cells))):
        return run.tally_stored(games, Record(*kept))
    tally, record = run.record(games)
    folder.write(games, games_table(run.start.game.cells, *record))
    return tally


def write_games(
    run: Run, games: int, workers: Workers, out: PathLike, footer: Footer, force: bool, resume: bool
) -> Generator[Tally, None, None]:
    tasks = split(range(games), run.games_a_part)
    if file_format(out):
        encode, file = _one_file(run, out, footer, force)
        with file as write, closing(map_on(workers, partial(_encoded, run, encode), tasks)) as results:
            for tally, encoded in results:
                write(encoded)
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
    if file_format(out):
        encode, file = _one_file(run, out, footer, force)
        with file as write:
            yield from tallies
            write(encode(*distinct.sorted()))
        return
    with open_folder(out, footer, force, resume=False) as folder:
        yield from tallies
        folder.write(range(games), games_table(run.start.game.cells, *distinct.sorted()))
