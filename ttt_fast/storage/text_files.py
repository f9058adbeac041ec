"""Users' text files."""

import sys
from collections.abc import Iterator
from pathlib import Path

from ttt_fast.errors import InputError
from ttt_fast.storage.paths import PathLike

STDIN = Path("-")


def read_lines(path: PathLike) -> Iterator[str]:
    try:
        with open(sys.stdin.fileno() if path == STDIN else path, encoding="utf-8-sig", closefd=path != STDIN) as file:
            yield from file
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: unpack it, or save it again as plain UTF-8") from None


def read_text(path: Path, most: int) -> str:
    """The file's text, or enough of it to show that it has more than `most` characters."""
    text = ""
    for line in read_lines(path):
        text += line
        if len(text) > most:
            break
    return text
