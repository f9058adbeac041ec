"""Loads a bot from its file, and keeps its modules apart from every other bot's.

Two bots may each have a `helper.py` beside them, while Python has room for one module of that name. So a bot's own
modules are in `sys.modules` only while that bot runs.
"""

import importlib.util
import inspect
import os
import pkgutil
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from ttt_fast.errors import InputError
from ttt_fast.players.bots.turn import bots_turn


class BotFile:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"there is no bot file {path}")
        self._path, self._folder = path, str(path.resolve().parent)
        self._search_path = [self._folder]  # and whatever the bot adds to `sys.path`
        self._shared = {*sys.stdlib_module_names, "ttt_fast", path.stem}
        self._neighbours = {each.name for each in pkgutil.iter_modules([self._folder])} - self._shared
        self._modules: dict[str, ModuleType] = {}

    @property
    def files(self) -> list[Path]:
        """Those of the modules that it has imported so far."""
        return [Path(file) for module in self._modules.values() if (file := getattr(module, "__file__", None))]

    def function(self, name: str) -> Callable[[Any], Any]:
        """`name` is a function's, or is dotted: a method of an object, or of a class that is made with no arguments."""
        spec = importlib.util.spec_from_file_location(
            f"ttt_bot_{self._path.stem.replace('.', '_')}", self._path.resolve()
        )
        assert spec and spec.loader
        module = self._modules[spec.name] = importlib.util.module_from_spec(spec)
        try:
            with self.running():
                spec.loader.exec_module(module)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot load {self._path}: {describe(error)}") from error
        found: Any = module
        for part in name.split("."):
            if inspect.isclass(found) and inspect.isroutine(method := inspect.getattr_static(found, part, None)):
                found = found if isinstance(method, staticmethod | classmethod) else self._instance(found, part)
            found = getattr(found, part, None)
        if not callable(found):
            raise InputError(f"{self._path} has no function named {name!r}")
        return found

    def _instance(self, kind: type, method: str) -> Any:
        try:
            with self.running():
                return kind()
        except (Exception, SystemExit) as error:
            raise InputError(
                f"cannot make {kind.__name__}() with no arguments: {describe(error)}. "
                f"Add the line `bot = {kind.__name__}(...)` to the file, and give {self._path}:bot.{method}"
            ) from error

    @contextmanager
    def running(self) -> Iterator[None]:
        """Within this, imports find the bot's own modules first, as they would for a script."""
        with bots_turn():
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


def describe(error: BaseException) -> str:
    """An exception that a bot raised, with the place in the bot's code."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    is_ours = last.filename.startswith(("<", os.path.dirname(__file__)))
    return f"{type(error).__name__}: {error}" + (
        "" if is_ours else f" ({Path(last.filename).name}, line {last.lineno})"
    )
