"""Opens a file, a folder or a pipe of recorded games. Its format is told from its first bytes."""

import json
import os
import re
import shutil
import stat
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ttt_fast.errors import InputError
from ttt_fast.files.folder import run_of
from ttt_fast.files.games.formats import open_csv, open_json, open_parquet, open_sqlite
from ttt_fast.files.games.records import EPISODES, FORMATS, open_records
from ttt_fast.files.games.table import Table
from ttt_fast.files.parquet import refusing_damage
from ttt_fast.files.paths import CSV, PARQUET, STDIN, PathLike, file_format, local_path
from ttt_fast.notation.marks import Dialect, Renamed, plain_name
from ttt_fast.runtime.interrupts import unfinished

_HEAD_BYTES = 4096
_JSON = re.compile(r"""(?:(?:```|#|//).*\s*)?(?:\{\s*"|\[\s*(?:[\[\]{"]|[0-9]+\s*,))""")


class _TemporaryCopy(os.PathLike[str]):
    """A temporary copy of a file, which messages still call by the original's name."""

    def __init__(self, original: Path) -> None:
        self._original, folder = original, tempfile.mkdtemp(prefix="ttt-")
        self._path = os.path.join(folder, "games")
        cleanup, remove = ExitStack(), partial(shutil.rmtree, folder, ignore_errors=True)
        cleanup.callback(remove)
        cleanup.enter_context(unfinished().if_interrupted(remove))
        weakref.finalize(self, cleanup.close)
        is_stdin = original == STDIN
        with open(0 if is_stdin else original, "rb", closefd=not is_stdin) as source, open(self, "wb") as copy:
            shutil.copyfileobj(source, copy)
        log = f"{os.path.realpath(original)}-wal"
        if os.path.isfile(log):
            shutil.copyfile(log, f"{self._path}-wal")

    def __fspath__(self) -> str:
        return self._path

    def __str__(self) -> str:
        return str(self._original)


class GameFiles:
    def __init__(self, path: PathLike, dialect: Dialect) -> None:
        self.path, self.dialect, self.skipped = local_path(path), dialect, set[Path]()
        if self.path.is_dir():
            self.files, self.tables = self._open_folder(dialect.renamed)
        else:
            self.files, self.tables = [self.path], [_open_file(self.path, dialect.renamed)]
        for table in self.tables:
            _read_start(table)

    def _open_folder(self, renamed: Renamed) -> tuple[list[Path], list[Table]]:
        """Reads the files of one format: the first that it holds."""
        for suffix in (".parquet", *FORMATS):
            with refusing_damage(self.path):
                files = list(self._under(self.path, suffix, set()))
            if files and suffix in FORMATS:
                return files, [open_records(self.path, files, suffix, renamed)]
            if files:
                return files, [open_parquet(file, renamed) for file in files]
        but = ", except under names that begin with _, which are left out" if self.skipped else ""
        raise InputError(f"the folder {self.path} holds no .parquet, .psq, .sgf or .pgn files, nor Kaggle's .json{but}")

    def _under(self, folder: Path, suffix: str, seen: set[Path]) -> Iterator[Path]:
        """As pandas and Spark read a folder: with its subfolders, and without names that begin with . or _."""
        seen.add(folder.resolve())
        for entry in sorted(folder.iterdir()):
            if entry.name.startswith(".") or not (entry.is_dir() or entry.name.lower().endswith(suffix)):
                continue
            if entry.name.startswith("_"):
                self.skipped.add(entry)
            elif not entry.is_dir():
                yield entry
            elif entry.resolve() not in seen:
                yield from self._under(entry, suffix, seen)


def _open_file(path: Path, renamed: Renamed) -> Table:
    with refusing_damage(path):
        # Games are read more than once, and a pipe gives them only once.
        file: PathLike = path if path != STDIN and stat.S_ISREG(path.stat().st_mode) else _TemporaryCopy(path)
        with open(file, "rb") as opened:
            head = opened.read(_HEAD_BYTES)
        if head.startswith(b"SQLite format 3"):
            # Those header bytes mean a write-ahead log. To read such a database, SQLite must make files beside it.
            is_stuck = head[18:20] == b"\2\2" and not os.access(Path(file).resolve().parent, os.W_OK)
            return open_sqlite(_TemporaryCopy(path) if is_stuck else file, renamed)
    if head.startswith(b"PAR1") or file_format(path) == PARQUET:
        return open_parquet(file, renamed)
    text = head.decode("utf-8-sig", "replace").lstrip()
    for suffix, (beginning, _) in FORMATS.items():
        if beginning.match(text) or path.suffix.lower() == suffix != EPISODES:
            return open_records(file, [file], suffix, renamed)
    if _JSON.match(text):
        return open_json(file, renamed)
    try:
        return open_csv(file, renamed)
    except InputError:  # its first line may be no header, but a title above some records
        for suffix, (beginning, _) in FORMATS.items():
            if file_format(path) != CSV and any(beginning.match(line.lstrip()) for line in text.splitlines()):
                return open_records(file, [file], suffix, renamed)
        raise


def _read_start(table: Table) -> None:
    """From the columns that our CSV has in place of a footer."""
    names = list(map(plain_name, table.header))
    table.may_resign |= "mayforfeit" in names
    if "startboard" in names:
        starts = _values_in(table, names.index("startboard"))
        if len(starts) > 1:
            raise InputError(f"{table.path} mixes games from two starts: {starts[0]} and {starts[1]}")
        table.start = min(starts, default=None)
        if "first" in table.layout.roles and _values_in(table, table.layout.roles["first"]) == ["o"]:
            table.first = "o"


def _values_in(table: Table, column: int) -> list[str]:
    """Each different one, in lower case."""
    chunks = (chunk.columns[column] for part in table.parts for chunk in part([column]))
    return sorted({str(value).strip().lower() for values in chunks for value in values})


def warnings_about(files: GameFiles) -> Iterator[str]:
    """What to know about a folder before trusting its counts."""
    path = files.path
    if files.skipped:
        more = f" and {len(files.skipped) - 1} more" if len(files.skipped) > 1 else ""
        yield f"left out {min(files.skipped)}{more}: in a folder, names that begin with _ are not read"
    parts = []
    for table in files.tables:
        if table.footer:
            # Another program's copy keeps the footer of one part, even if it merged many. So its own rows count.
            games = table.footer.get("games", 0) if table.footer.get("distinct") else table.rows
            parts.append((json.dumps(run_of(table.footer)), table.footer.get("first_game"), games))
    found = Counter[str]()
    for run, _, games in dict.fromkeys(parts):
        found[run] += games
    planned = {run: json.loads(run).get("run_games", 0) for run in found}
    runs = len(found) + (1 if len(parts) < len(files.tables) else 0)
    if runs > 1:
        yield f"{path} mixes {runs} runs; all their games are counted together"
    has_too_many = len(files.tables) > 1 and any(0 < planned[run] < found[run] for run in found)
    if has_too_many or len(set(parts)) < len(parts):
        yield f"{path} holds some parts twice, and their games count twice"
    for run, games in found.items():
        if games < planned[run]:
            yield (
                f"{path} is incomplete: it has {games:,} of a run's {planned[run]:,} games; "
                "`ttt simulate --resume` finishes a folder"
            )
