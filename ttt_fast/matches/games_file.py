"""Writes the games of several matches, each with its players' names and the length of its opening."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ttt_fast.errors import InputError
from ttt_fast.files.paths import SGF, PathLike, file_format, resolved
from ttt_fast.files.sgf import sgf_file, sgf_text
from ttt_fast.game import NO_MOVE, Position, win_for
from ttt_fast.graph.positions import Array
from ttt_fast.kernels.base.keys import Words
from ttt_fast.matches.options import MatchOptions
from ttt_fast.matches.outcomes import Outcomes
from ttt_fast.players.faults import who_is_out
from ttt_fast.simulation.kept import KeptGames
from ttt_fast.simulation.loops import Record

if TYPE_CHECKING:
    import pyarrow as pa

_MOVES_A_TABLE = 1 << 23


class _Games(NamedTuple):
    """Some of one match."""

    names: tuple[str, str]
    record: Record
    opening_moves: Array  # [game]


@contextmanager
def games_file(
    path: PathLike, force: bool, start: Position, names: Sequence[str], options: MatchOptions
) -> Iterator[Callable[[Words, Outcomes], None]]:
    """Checks the path at once, and has `options` play games and keep them.

    Gives the function that writes them, from the matches' pairs of players and their outcomes.
    """
    if options.exact:
        raise InputError("--exact plays no games, so there are none to write")
    writer = _sgf_writer if file_format(path) == SGF else _table_writer
    with writer(path, force, start, names, options) as write:
        if not options.kept:  # beside the target, since the folder for temporary files may be small
            options.kept = KeptGames(options.enter_context(tempfile.TemporaryFile(dir=resolved(path).parent)))  # noqa: SIM115
        options.sample = True
        yield lambda pairs, outcomes: write(_judged_games(start, names, options, pairs, outcomes))


def _judged_games(
    start: Position, names: Sequence[str], options: MatchOptions, pairs: Words, outcomes: Outcomes
) -> Iterator[_Games]:
    """Match by match, as they count: a player that is out loses each of its games before any move."""
    assert options.kept
    lengths = np.array([*map(len, options.openings.listed)] or [options.openings.random_moves], np.int16)
    written = Counter[int]()
    for match, offset in sorted(outcomes.kept):
        (x, o), record = pairs[match], options.kept.read(offset)
        if outcomes.fault_logs:
            _, loser = who_is_out(start, (outcomes.fault_logs[x], outcomes.fault_logs[o]))
            if loser is not None:
                record = Record(np.full_like(record.moves, NO_MOVE), np.full_like(record.outcomes, win_for(1 - loser)))
        numbers = written[match] + np.arange(len(record.outcomes))
        written[match] += len(numbers)
        yield _Games((names[x], names[o]), record, lengths[numbers % len(lengths)])


_Write = Callable[[Iterator[_Games]], None]


@contextmanager
def _sgf_writer(
    path: PathLike, force: bool, start: Position, names: Sequence[str], options: MatchOptions
) -> Iterator[_Write]:
    def write(games: Iterator[_Games]) -> None:
        for pair, record, opening_moves in games:
            append(sgf_text(start, pair, options.limits.forfeit, *record, opening_moves=opening_moves))

    with sgf_file(path, force) as append:
        yield write


@contextmanager
def _table_writer(
    path: PathLike, force: bool, start: Position, names: Sequence[str], options: MatchOptions
) -> Iterator[_Write]:
    from ttt_fast.files.folder import open_folder  # these import pyarrow
    from ttt_fast.files.parquet import new_footer
    from ttt_fast.files.table_files import staged_table

    footer = new_footer("games", start) | {"strategies": list(names), "seed": options.seed}
    footer |= {"forfeit": True} if options.limits.forfeit else {}

    def write_file(games: Iterator[_Games]) -> None:
        with open_with(footer) as append:
            for table in _tables(start, games):
                append(table)

    def write_parts(games: Iterator[_Games]) -> None:
        first = 0
        for table in _tables(start, games):
            folder.write(range(first, first + len(table)), table)
            first += len(table)

    if file_format(path):
        with staged_table(path, force) as open_with:
            yield write_file
    else:
        with open_folder(path, footer, force, resume=False) as folder:
            yield write_parts


def _tables(start: Position, games: Iterator[_Games]) -> Iterator["pa.Table"]:
    """Few and large, since each becomes a row group or a part."""
    import pyarrow as pa

    from ttt_fast.files.parquet import column, games_table

    tables, moves = [], 0
    for (x, o), record, opening_moves in games:
        table = games_table(start.game.cells, *record).append_column("opening_moves", column(opening_moves))
        tables.append(table.add_column(0, "o", pa.repeat(o, len(table))).add_column(0, "x", pa.repeat(x, len(table))))
        if (moves := moves + record.moves.size) >= _MOVES_A_TABLE:
            yield pa.concat_tables(tables)
            tables, moves = [], 0
    if tables:
        yield pa.concat_tables(tables)
