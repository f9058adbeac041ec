"""Opens a file, a folder or a pipe of recorded games. Its format is told from its first bytes."""

import os
import re
import shutil
import stat
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ttt_fast.errors import InputError
from ttt_fast.interrupts import unfinished
from ttt_fast.storage.games.from_csv import open_csv
from ttt_fast.storage.games.from_json import open_json
from ttt_fast.storage.games.from_parquet import open_parquet
from ttt_fast.storage.games.from_psq import is_psq, open_psq
from ttt_fast.storage.games.from_sqlite import open_sqlite
from ttt_fast.storage.games.table import Table
from ttt_fast.storage.parquet import refusing_damage
from ttt_fast.storage.paths import PathLike, is_file_name, local_path
from ttt_fast.storage.text_files import STDIN

_SQLITE = b"SQLite format 3"
_JSON = re.compile(rb"""(?:\xef\xbb\xbf)?\s*(?:```\w*\s*)?(?:\{\s*"|\[\s*(?:[\[\]{"]|[0-9]+\s*,))""")


class _Copy(os.PathLike[str]):
    """A temporary copy of a file, which messages still call by the original's name."""

    def __init__(self, original: Path) -> None:
        self._original, folder = original, tempfile.mkdtemp(prefix="ttt-")
        self._path = os.path.join(folder, "games")
        cleanup = ExitStack()
        cleanup.callback(remove := partial(shutil.rmtree, folder, ignore_errors=True))
        cleanup.enter_context(unfinished().if_interrupted(remove))
        weakref.finalize(self, cleanup.close)
        is_stdin = original == STDIN
        with open(0 if is_stdin else original, "rb", closefd=not is_stdin) as source, open(self, "wb") as copy:
            shutil.copyfileobj(source, copy)
        if os.path.isfile(log := f"{os.path.realpath(original)}-wal"):
            shutil.copyfile(log, f"{self._path}-wal")

    def __fspath__(self) -> str:
        return self._path

    def __str__(self) -> str:
        return str(self._original)


class GameFiles:
    def __init__(self, path: PathLike) -> None:
        self.path, self.skipped = local_path(path), set[Path]()
        if self.path.is_dir():
            with refusing_damage(self.path):
                self.files = list(self._under(self.path, ".parquet", set())) or list(
                    self._under(self.path, ".psq", set())
                )
            if not self.files:
                raise InputError(f"the folder {self.path} holds no .parquet or .psq files{self._but_skipped()}")
            self.tables = (
                list(map(open_parquet, self.files))
                if is_file_name(self.files[0])
                else [open_psq(self.path, self.files)]
            )
        else:
            self.files, self.tables = [self.path], [_open_file(self.path)]

    def _but_skipped(self) -> str:
        return ", except under names that begin with _, which are left out" if self.skipped else ""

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


def _open_file(path: Path) -> Table:
    with refusing_damage(path):
        # Games are read more than once, and a pipe gives them only once.
        file: PathLike = path if path != STDIN and stat.S_ISREG(path.stat().st_mode) else _Copy(path)
        with open(file, "rb") as opened:
            head = opened.read(200)
        if head.startswith(_SQLITE):
            # Those header bytes mean a write-ahead log. To read such a database, SQLite must make files beside it.
            is_stuck = head[18:20] == b"\2\2" and not os.access(Path(file).resolve().parent, os.W_OK)
            return open_sqlite(_Copy(path) if is_stuck else file)
    if head.startswith(b"PAR1") or is_file_name(path):
        return open_parquet(file)
    if is_psq(head) or path.suffix.lower() == ".psq":
        return open_psq(file, [file])
    return open_json(file) if _JSON.match(head) else open_csv(file)
