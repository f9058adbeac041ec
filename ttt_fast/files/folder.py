"""A folder of games: one part for each range of games, each whole or absent."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ttt_fast.errors import InputError
from ttt_fast.files.parquet import Footer, games_in, is_as_written, read_footer, refusing_damage, writing
from ttt_fast.files.paths import PathLike, resolved
from ttt_fast.files.staging import STAGE_SUFFIX, publish, refusing_bad_places, stage_for
from ttt_fast.runtime.interrupts import unfinished

_PART = re.compile(r"part-[0-9]{15}\.parquet")
_SETTINGS = {
    "run_games": "-n",
    "x_plays": "X's strategy",
    "o_plays": "O's strategy",
    "openings_digest": "the digest of --openings",
}
# The same rules may be spelled in several ways, and some stored parts name the loop that played them as their `stream`.
_OF_THE_PART = ("first_game", "games", "data_bytes", "x", "o", "stream")


def run_of(footer: Footer) -> Footer:
    """What the footers of one run's parts have in common."""
    return {key: value for key, value in footer.items() if key not in _OF_THE_PART}


def part_name(games: range) -> str:
    return f"part-{games.start:015}.parquet"


def parts_in(folder: Path) -> Iterator[Path]:
    return (Path(entry) for entry in os.scandir(folder) if _PART.fullmatch(entry.name)) if folder.is_dir() else iter(())


def runs_in(folder: Path) -> Iterator[Footer]:
    """The settings of the run that wrote each part, skipping parts whose footers cannot be read."""
    for part in parts_in(folder):
        try:
            with refusing_damage(part):
                metadata = pq.read_metadata(part)
        except InputError:
            continue
        yield run_of(read_footer(part, metadata) or {})


@dataclass(frozen=True)
class Folder:
    """Where a task writes its part. It can be pickled, for a worker on another machine."""

    path: Path
    stage: Path
    footer: Footer

    def read_whole(self, games: range, places: int) -> tuple[NDArray[np.int16], NDArray[np.int16]] | None:
        """The moves and outcomes of these games. None if their part is missing, damaged, or another under its name."""
        part = self.path / part_name(games)
        try:
            with refusing_damage(part), pq.ParquetFile(part, page_checksum_verification=True) as file:
                footer = read_footer(part, file.metadata) or {}
                if footer.get("first_game") != games.start or not is_as_written(part, footer):
                    return None
                table = file.read(use_threads=False)
                return games_in(part, table, places) if len(table) == len(games) else None
        except InputError:
            return None

    def check_no_strays(self, games: int, games_a_part: int) -> None:
        for part in parts_in(self.path):
            first = int(part.stem.removeprefix("part-"))
            if first >= games or first % games_a_part:
                raise InputError(
                    f"cannot resume: {part} is no part of this run, and its games would be counted with it"
                )

    def write(self, games: range, table: pa.Table) -> None:
        draft = self.stage / secrets.token_hex(8)  # a cluster may run a task twice at once
        with writing(draft, {**self.footer, "first_game": games.start, "games": len(games)}) as write:
            write(table)
        publish(draft, self.path / part_name(games))


@contextmanager
def open_folder(path: PathLike, footer: Footer, force: bool, resume: bool) -> Iterator[Folder]:
    """With `force`, the old parts stay until all the new ones are whole."""
    target = resolved(path)
    with stage_for(target) as stage:
        if target.exists() and not target.is_dir():
            raise InputError(f"{path} is a file; --out takes a folder, or a name that ends in .parquet, .csv or .sgf")
        if resume:
            _check_same_run(target, footer)
        elif target.exists() and not force and any(entry.suffix != STAGE_SUFFIX for entry in target.iterdir()):
            raise InputError(
                f"{path} is not empty; --force replaces the parts in it, and --resume finishes an interrupted run"
            )
        with refusing_bad_places(target):
            target.mkdir(exist_ok=True)
        if not os.access(target, os.W_OK):
            raise InputError(f"cannot write {target}: Permission denied")
        if target.stat().st_dev != stage.stat().st_dev:
            raise InputError(f"{path} is a mount point, and parts are staged beside it: give a folder inside it")
        replacing = not resume and any(parts_in(target))
        yield Folder(stage if replacing else target, stage, footer)
        if replacing:
            with unfinished().uninterrupted:
                stale = {old.name for old in parts_in(target)}
                for new in list(parts_in(stage)):
                    stale.discard(new.replace(target / new.name).name)
                for name in stale:
                    (target / name).unlink()


def _check_same_run(folder: Path, footer: Footer) -> None:
    for theirs in runs_in(folder):
        for key in ("variant", *run_of(footer), *theirs):  # a variant also changes the format, and is the better cause
            if theirs.get(key) != footer.get(key):
                raise InputError(
                    f"cannot resume {folder}: it was written with other settings: "
                    f"{_SETTINGS.get(key, key)} is {theirs.get(key)!r} there, and {footer.get(key)!r} here"
                )
