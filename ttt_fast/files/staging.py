"""Nothing is written under its final name. It is made in a hidden folder beside the target, and moved there whole."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ttt_fast.errors import InputError
from ttt_fast.files.paths import PathLike, resolved
from ttt_fast.runtime.interrupts import unfinished

STAGE_SUFFIX = ".ttt-stage"
_LOCK = "lock"
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.EINVAL)
_BAD_PLACE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EEXIST, errno.ENOENT, errno.ENAMETOOLONG)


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
    shared = stage = target.parent / f".{target.name[:200]}{STAGE_SUFFIX}"
    lock = FileLock(shared / _LOCK, blocking=False, thread_local=False)
    with refusing_bad_places(target):
        shared.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"another run is writing {target}") from None
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            # Nothing keeps other runs out, so this one takes a stage that they cannot know.
            stage = Path(tempfile.mkdtemp(STAGE_SUFFIX, f".{target.name[:200]}-", target.parent))
            stage.chmod(shared.stat().st_mode)

    def abandon() -> None:
        lock.release()
        shutil.rmtree(stage.rename(stage.with_suffix(f".{os.getpid()}")))  # renamed, so that no thread can add to it

    try:
        _empty(stage)  # of what a killed run has left
        with unfinished().if_interrupted(abandon):
            yield stage
    finally:
        with suppress(OSError):
            _empty(stage)
        with suppress(OSError):  # while it is held, or it could be the next run's. Windows removes it on release.
            (shared / _LOCK).unlink()
        lock.release()
        for folder in {stage, shared}:  # only now, since Windows and NFS cannot remove a folder with an open file
            with suppress(OSError):
                folder.rmdir()


def _empty(stage: Path) -> None:
    for entry in stage.iterdir():
        if entry.name != _LOCK:
            entry.unlink()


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
        obstacle = "appeared while this ran"
        if force or not target.exists():
            with suppress(PermissionError):  # Windows cannot replace a file that is open
                publish(draft, target)
                return
            obstacle = "is open in another program, or protected"
        kept = draft.rename(target.with_name(f"{target.stem}-{os.getpid()}{target.suffix}"))
        raise InputError(f"{path} {obstacle}, so the result is in {kept}")


def publish(draft: Path, target: Path) -> None:
    with open(draft, "rb+") as file:
        os.fsync(file.fileno())
    os.replace(draft, target)
