"""Plays a run into a folder of Parquet, whose tasks each write their own part, or into one file with one writer."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ttt_fast.files.folder import Folder, open_folder, runs_in
from ttt_fast.files.games.distinct import DistinctGames
from ttt_fast.files.parquet import Footer, column, games_table, new_footer
from ttt_fast.files.paths import SGF, PathLike, file_format, resolved
from ttt_fast.files.sgf import sgf_file, sgf_text
from ttt_fast.files.table_files import table_file
from ttt_fast.game import Cells, O, Position, X
from ttt_fast.graph.positions import Array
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


def _table(start: Position, *games: Array, opening_moves: Array | None) -> pa.Table:
    table = games_table(start.game.cells, *games)
    return table if opening_moves is None else table.append_column("opening_moves", column(opening_moves))


def _one_file(
    run: Run, out: PathLike, footer: Footer, force: bool
) -> tuple[Callable[..., Any], AbstractContextManager[Callable[[Any], object]]]:
    """The function that encodes games, as `_table` does; and the file that takes what it gives."""
    if file_format(out) == SGF:
        return partial(_sgf, run.start, footer), sgf_file(out, force)
    return partial(_table, run.start), table_file(out, force, footer)


def _sgf(start: Position, footer: Footer, *games: Array, opening_moves: Array | None) -> str:
    moves, outcomes, *counts = games
    names, opening = (footer["x"], footer["o"]), footer.get("openings", 0) if opening_moves is None else opening_moves
    return sgf_text(start, names, "forfeit" in footer, moves, outcomes, counts[0] if counts else None, opening)


def _encoded(run: Run, encode: Callable[..., Any], lengths: Array, games: range) -> tuple[Tally, Any]:
    """`lengths` are those of any listed openings."""
    tally, record = run.record(games)
    opening_moves = lengths[np.arange(games.start, games.stop) % len(lengths)] if len(lengths) else None
    return tally, encode(*record, opening_moves=opening_moves)


def _part(run: Run, folder: Folder, resume: bool, lengths: Array, games: range) -> Tally:
    if resume and (kept := folder.read_whole(games, len(run.start.open_cells))):
        return run.tally_stored(games, Record(*kept))
    tally, table = _encoded(run, partial(_table, run.start), lengths, games)
    folder.write(games, table)
    return tally


def _longest_openings(listed: Sequence[Cells], moves: Array) -> Array | None:
    """[game]: the length of the longest that it begins with. A game with a count may have come from several."""
    if not listed:
        return None
    found = np.zeros(moves.shape[1], np.int16)
    for length in sorted(set(map(len, listed)) - {0}):
        rows = moves[:length].T, [cells for cells in listed if len(cells) == length]
        beginnings, openings = (np.ascontiguousarray(each, np.int16).view(f"V{2 * length}").ravel() for each in rows)
        found[np.isin(beginnings, openings)] = length
    return found


def write_games(
    run: Run, games: int, workers: Workers, out: PathLike, footer: Footer, force: bool, resume: bool
) -> Generator[Tally, None, None]:
    tasks, lengths = split(range(games), run.games_a_part), np.array([*map(len, run.openings)], np.int16)
    if file_format(out):
        encode, file = _one_file(run, out, footer, force)
        with file as write, closing(map_on(workers, partial(_encoded, run, encode, lengths), tasks)) as results:
            for tally, encoded in results:
                write(encoded)
                yield tally
        return
    with open_folder(out, footer, force, resume) as folder:
        if resume:
            folder.check_no_strays(games, run.games_a_part)
        workers.check_shared(folder.stage, Path(out))
        yield from map_on(workers, partial(_part, run, folder, resume, lengths), tasks)


def write_distinct(
    run: Run, games: int, tallies: Iterator[Tally], distinct: DistinctGames, out: PathLike, footer: Footer, force: bool
) -> Generator[Tally, None, None]:
    """Writes what `distinct` holds once `tallies` have all come. The path is checked before they begin."""

    def encoded(encode: Callable[..., Any]) -> Any:
        moves, *more = distinct.sorted()
        return encode(moves, *more, opening_moves=_longest_openings(run.openings, moves))

    if file_format(out):
        encode, file = _one_file(run, out, footer, force)
        with file as write:
            yield from tallies
            write(encoded(encode))
        return
    with open_folder(out, footer, force, resume=False) as folder:
        yield from tallies
        folder.write(range(games), encoded(partial(_table, run.start)))
