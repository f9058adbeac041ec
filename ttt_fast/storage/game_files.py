"""Opens a file, a folder or a pipe of recorded games. Every format gives the same batches of arrays."""

import os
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
from ttt_fast.storage.game_rows import Source
from ttt_fast.storage.games_csv import open_csv
from ttt_fast.storage.games_parquet import open_parquet
from ttt_fast.storage.games_sqlite import open_sqlite
from ttt_fast.storage.parquet import refusing_damage
from ttt_fast.storage.paths import PathLike, is_file_name, local_path
from ttt_fast.storage.text_files import STDIN

_SQLITE = b"SQLite format 3"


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
        self.path, self.skipped = local_path(path), list[Path]()
        if self.path.is_dir():
            with refusing_damage(self.path):
                self.files = list(self._parquet_under(self.path, set()))
            if not self.files:
                raise InputError(f"the folder {self.path} holds no .parquet files{self._but_skipped()}")
            self.sources = list(map(open_parquet, self.files))
        else:
            self.files, self.sources = [self.path], [_open_file(self.path)]

    def _but_skipped(self) -> str:
        return ", except under names that begin with _, which are left out" if self.skipped else ""

    def _parquet_under(self, folder: Path, seen: set[Path]) -> Iterator[Path]:
        """As pandas and Spark read a folder: with its subfolders, and without names that begin with . or _."""
        seen.add(folder.resolve())
        for entry in sorted(folder.iterdir()):
            if entry.name.startswith(".") or not (entry.is_dir() or is_file_name(entry)):
                continue
            if entry.name.startswith("_"):
                self.skipped.append(entry)
            elif not entry.is_dir():
                yield entry
            elif entry.resolve() not in seen:
                yield from self._parquet_under(entry, seen)


def _open_file(path: Path) -> Source:
    with refusing_damage(path):
        # Games are read more than once, and a pipe gives them only once.
        file: PathLike = path if path != STDIN and stat.S_ISREG(path.stat().st_mode) else _Copy(path)
        with open(file, "rb") as opened:
            head = opened.read(20)
        if head.startswith(_SQLITE):
            # Those header bytes mean a write-ahead log. To read such a database, SQLite must make files beside it.
            is_stuck = head[18:20] == b"\2\2" and not os.access(Path(file).resolve().parent, os.W_OK)
            return open_sqlite(_Copy(path) if is_stuck else file)
    return open_parquet(file) if head.startswith(b"PAR1") or is_file_name(path) else open_csv(file)
