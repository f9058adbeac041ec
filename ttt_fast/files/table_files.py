"""A table as one file: Parquet or CSV, as its name says."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from ttt_fast.errors import InputError
from ttt_fast.files.parquet import Footer, Write, writing
from ttt_fast.files.paths import CSV, PARQUET, SGF, PathLike, file_format
from ttt_fast.files.staging import staged_file


@contextmanager
def staged_table(path: PathLike, force: bool) -> Iterator[Callable[[Footer], AbstractContextManager[Write]]]:
    """Checks the path at once. Gives the function that opens the file, once its footer is known."""
    kind = file_format(path)
    if kind not in (PARQUET, CSV):
        advice = ". SGF is for the games of simulate, compare and tournament" if kind == SGF else ""
        raise InputError(
            f"this table is one file, so its name must end in .parquet or .csv, not {os.fspath(path)!r}{advice}"
        )
    with staged_file(path, force) as draft:
        if kind == PARQUET:
            yield partial(writing, draft)
        else:
            from ttt_fast.files.spreadsheet import writing_csv  # imports pyarrow.compute, which Parquet does not need

            yield partial(writing_csv, draft)


@contextmanager
def table_file(path: PathLike, force: bool, footer: Footer) -> Iterator[Write]:
    with staged_table(path, force) as open_with, open_with(footer) as write:
        yield write
