"""Where a bot's code runs. Its working folder and its modules are kept apart from the caller's and other bots'."""

import importlib.util
import os
import pkgutil
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from ttt_fast.errors import InputError

_LONGEST_MESSAGE = 1000  # characters
# Bots on different threads take turns, since the folder, `sys.modules` and `random` belong to the whole process.
_turn = threading.RLock()


def _free_turn() -> None:
    """A forked child has none of the other threads, so none of them has the turn."""
    global _turn
    _turn = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_turn)


class Home:
    """Of a bot that shares the caller's modules."""

    def __init__(self) -> None:
        self._moved_to: str | None = None

    @property
    def files(self) -> list[Path]:
        """Those of the modules of its own that it has imported so far."""
        return []

    @contextmanager
    def running(self) -> Iterator[None]:
        """A bot that calls `os.chdir` is in that folder within this, and only there."""
        with _turn:
            callers = _working_folder()
            if self._moved_to:
                os.chdir(self._moved_to)
            try:
                yield
            finally:
                bots = _working_folder()
                if callers and bots != callers:
                    os.chdir(callers)
                    self._moved_to = bots


def _working_folder() -> str | None:
    """None if it has been removed."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


class FileHome(Home):
    """Of a bot in a file.

    Two bots may each have a `helper.py` beside them, while Python has room for one module of that name. So a bot's own
    modules are in `sys.modules` only while that bot runs.
    """

    def __init__(self, path: Path, rivals: Collection[str] = ()) -> None:
        """`rivals` are the stems of other entrants' files, which must not hide the modules of those names."""
        super().__init__()
        if not path.is_file():
            raise InputError(f"there is no bot file {path}")
        self._folder = str(path.resolve().parent)
        self._search_path = [self._folder]  # and whatever the bot adds to `sys.path`
        self._shared = {*sys.stdlib_module_names, "ttt_fast", path.stem, *rivals}
        self._neighbours = {each.name for each in pkgutil.iter_modules([self._folder])} - self._shared
        spec = importlib.util.spec_from_file_location(f"ttt_bot_{path.stem.replace('.', '_')}", path.resolve())
        assert spec and spec.loader
        self.module = importlib.util.module_from_spec(spec)
        self._modules = {spec.name: self.module}
        with self.running(), blaming(lambda error: InputError(f"cannot load {path}: {describe(error)}")):
            spec.loader.exec_module(self.module)

    @property
    def files(self) -> list[Path]:
        files = [getattr(module, "__file__", None) for module in self._modules.values()]
        return [Path(file) for file in files if file]

    @contextmanager
    def running(self) -> Iterator[None]:
        """Within this, imports find the bot's own modules first, as they would for a script."""
        with super().running():
            others_path = list(sys.path)
            namesakes = {name for name in self._neighbours & sys.modules.keys() if not self._holds(name)}
            hidden = _take_out(namesakes | self._modules.keys())
            before = set(sys.modules)
            sys.modules.update(self._modules)
            sys.path[:0] = self._search_path
            sys.meta_path.insert(0, self)
            try:
                yield
            finally:
                sys.meta_path.remove(self)
                self._search_path = list(Counter(sys.path) - Counter(others_path))
                new = {name for name in sys.modules.keys() - before if "." not in name}
                self._modules = _take_out({name for name in new if name in self._modules or self._holds(name)})
                sys.modules.update(hidden)
                sys.path[:] = others_path

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        """An import hook. A bot in random.py or torch.py, or beside a random.py, still gets the real module."""
        if name not in self._shared or name in sys.builtin_module_names:
            return None
        return PathFinder.find_spec(name, [entry for entry in sys.path if os.path.realpath(entry) != self._folder])

    def _holds(self, name: str) -> bool:
        """Whether the loaded module of that name came from one of the bot's folders."""
        spec = getattr(sys.modules[name], "__spec__", None)
        locations = (spec.submodule_search_locations or [spec.origin]) if spec else []
        folders = {os.path.realpath(folder) for folder in self._search_path}
        return any(os.path.realpath(os.path.dirname(location)) in folders for location in locations if location)


def _take_out(packages: set[str]) -> dict[str, ModuleType]:
    """Removes those modules from `sys.modules`, with all their submodules."""
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in packages}


@contextmanager
def blaming(fault: Callable[[BaseException], InputError]) -> Iterator[None]:
    """Whatever a bot's code raises within this, except Ctrl-C, is raised as `fault(error)`."""
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise fault(error) from error


def describe(error: BaseException) -> str:
    """An exception that a bot raised, with the place in the bot's code."""
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    is_ours = frame.f_code.co_filename.startswith(("<", os.path.dirname(__file__)))
    place = "" if is_ours else f" ({os.path.basename(frame.f_code.co_filename)}, line {line})"
    text = str(traceback.TracebackException.from_exception(error, limit=0))  # which survives a faulty __str__
    return f"{type(error).__name__}: {text[:_LONGEST_MESSAGE]}{place}"
