"""The paths that users give, and their text files."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ttt_fast.errors import InputError

PathLike = str | os.PathLike[str]
STDIN = Path("-")
PARQUET, CSV, SGF = ".parquet", ".csv", ".sgf"
CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"  # but for the tab and the line break
FENCE = "```"  # begins the lines around a table that was pasted from Markdown


def file_format(path: PathLike) -> str | None:
    """By the end of its name. None for a folder of parts, which under any name but .parquet may already be there."""
    found = next((suffix for suffix in (PARQUET, CSV, SGF) if os.fspath(path).lower().endswith(suffix)), None)
    return None if found != PARQUET and os.path.isdir(os.path.expanduser(path)) else found


def local_path(path: PathLike) -> Path:
    """Refuses a URI, which would otherwise be taken for a folder named after its scheme."""
    text = os.fspath(path)
    if not text.strip():
        raise InputError("the path is empty")
    if re.match(r"\s*[a-z][a-z0-9+.-]+:/", text, re.IGNORECASE):  # a Path keeps one slash of the two; C:/ is a drive
        raise InputError(f"{text} is a URI, and only paths on this machine can be used: give one, and copy the files")
    return Path(os.path.expanduser(text))


def resolved(path: PathLike) -> Path:
    return Path(os.path.realpath(local_path(path)))


def check_spares(out: PathLike | None, inputs: Iterable[Path], flag: str = "--out") -> None:
    """Refuses to write over a file that the same command reads: `out` itself, or a part in that folder."""
    read = set() if out is None else {_identity(path) for path in inputs if os.path.isfile(path)}
    if out is not None and read:
        for path in [resolved(out), *sorted(resolved(out).glob("part-*.parquet"))]:
            if os.path.isfile(path) and _identity(path) in read:
                raise InputError(f"{flag} would replace {path}, which this command reads: give another name")


def _identity(path: Path) -> tuple[int, int]:
    found = path.stat()
    return found.st_dev, found.st_ino


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    try:
        with open(sys.stdin.fileno() if path == STDIN else path, encoding="utf-8-sig", closefd=path != STDIN) as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: unpack it, or save it again as plain UTF-8") from None


def read_text(path: PathLike, most: int) -> str:
    """The file's text, or enough of it to show that it has more than `most` characters."""
    with open_text(path) as file:
        return file.read(most + 1)


def escape_controls(text: str) -> str:
    """So that a terminal shows a file's text, and does not obey it."""
    return re.sub(CONTROL, lambda found: repr(found[0])[1:-1], text)
