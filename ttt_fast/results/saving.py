"""Writes a result's table to the file that `out` names."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ttt_fast.errors import note_unused
from ttt_fast.files.paths import PathLike
from ttt_fast.game import Position
from ttt_fast.results.base import Result
from ttt_fast.results.fields import Rows

Save = Callable[[Result | Rows, dict[str, Any]], None]  # a result or another table of it, and more keys for the footer


@contextmanager
def result_file(out: PathLike | None, force: bool, table: str, start: Position) -> Iterator[Save]:
    """Checks the path at once."""
    if out is None:
        note_unused("no file is written", force=force)
        yield lambda result, about: None
        return
    from ttt_fast.files.parquet import new_footer
    from ttt_fast.files.table_files import staged_table
    from ttt_fast.results.tables import arrow_table  # imports pyarrow

    def save(result: Result | Rows, about: dict[str, Any]) -> None:
        stated = {key: value for key, value in about.items() if value is not None}
        with open_with(new_footer(table, start) | stated) as write:
            write(arrow_table(result) if isinstance(result, Rows) else result.to_arrow())

    with staged_table(out, force) as open_with:
        yield save
