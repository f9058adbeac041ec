"""Nothing is written under its final name. It is made in a hidden folder beside the target, and moved there whole."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ttt_fast.errors import InputError
from ttt_fast.interrupts import unfinished

PathLike = str | os.PathLike[str]
STAGE_SUFFIX = ".ttt-stage"
_LOCK = "lock"
_BAD_PLACE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EEXIST, errno.ENOENT, errno.ENAMETOOLONG)


def is_file_name(path: PathLike) -> bool:
    """Whether a path for Parquet means one file, and not a folder of parts."""
    return os.fspath(path).lower().endswith(".parquet")


def resolved(path: PathLike) -> Path:
    if not os.fspath(path).strip():
        raise InputError("the path is empty")
    return Path(os.path.realpath(os.path.expanduser(path)))


@contextmanager
def refusing_bad_places(target: Path) -> Iterator[None]:
    """A path that cannot be written is bad input. A full disk is not."""
    try:
        yield
    except OSError as error:
        if error.errno not in _BAD_PLACE:
            raise
        cause = "a part of the path is a file" if error.errno in (errno.EEXIST, errno.ENOTDIR) else error.strerror
        raise InputError(f"cannot write {target}: {cause}") from None


@contextmanager
def stage_for(target: Path) -> Iterator[Path]:
    """An empty folder beside `target`, which no other run can hold at the same time."""
    stage = target.parent / f".{target.name[:200]}{STAGE_SUFFIX}"
    with refusing_bad_places(target):
        stage.mkdir(parents=True, exist_ok=True)
        lock = FileLock(stage / _LOCK, blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"another run is writing {target}") from None
    try:
        for left_by_a_killed_run in stage.iterdir():
            if left_by_a_killed_run.name != _LOCK:
                left_by_a_killed_run.unlink()
        unfinished().stages.add(stage)
        yield stage
    finally:
        unfinished().stages.discard(stage)
        shutil.rmtree(stage, ignore_errors=True)
        lock.release()


@contextmanager
def staged_file(path: PathLike, force: bool) -> Iterator[Path]:
    """A path to write. It becomes `path` if the block ends without an error."""
    target = resolved(path)
    with stage_for(target) as stage:
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is {'a folder' if target.is_dir() else 'no ordinary file'}: give a file's name")
        if target.exists() and not force:
            raise InputError(f"{path} exists; --force replaces it")
        draft = stage / f"draft{target.suffix}"
        yield draft
        if target.exists() and not force:
            kept = draft.rename(target.with_name(f"{target.stem}-{os.getpid()}{target.suffix}"))
            raise InputError(f"{path} appeared while this ran, so the result is in {kept}")
        publish(draft, target)


def publish(draft: Path, target: Path) -> None:
    with open(draft, "rb+") as file:
        os.fsync(file.fileno())
    os.replace(draft, target)
