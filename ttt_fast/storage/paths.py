"""The paths that users give."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from ttt_fast.errors import InputError

PathLike = str | os.PathLike[str]


def is_file_name(path: PathLike) -> bool:
    """Whether a path for Parquet means one file, and not a folder of parts."""
    return os.fspath(path).lower().endswith(".parquet")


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


def check_spares(out: PathLike | None, inputs: Iterable[Path]) -> None:
    """Refuses to write over a file that the same command reads: `out` itself, or a part in that folder."""

    def identities(paths: Iterable[Path]) -> dict[tuple[int, int], Path]:
        return {((found := path.stat()).st_dev, found.st_ino): path for path in paths if os.path.isfile(path)}

    if out is not None and (read := identities(inputs)):
        written = identities([resolved(out), *resolved(out).glob("part-*.parquet")])
        if both := written.keys() & read.keys():
            raise InputError(f"--out would replace {written[min(both)]}, which this command reads: give another name")
