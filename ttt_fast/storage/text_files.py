"""Users' text files."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ttt_fast.errors import InputError
from ttt_fast.storage.paths import PathLike

STDIN = Path("-")
FENCE = "```"  # begins the lines around a table that was pasted from Markdown


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    try:
        with open(sys.stdin.fileno() if path == STDIN else path, encoding="utf-8-sig", closefd=path != STDIN) as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: unpack it, or save it again as plain UTF-8") from None


def read_text(path: Path, most: int) -> str:
    """The file's text, or enough of it to show that it has more than `most` characters."""
    with open_text(path) as file:
        return file.read(most + 1)
