"""Runs a bot's file or module, and those beside it, as often as a fresh copy is needed. This runs in a worker."""

import importlib
import opcode
import os
import site
import sys
import sysconfig
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader
from itertools import islice
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ttt_fast.errors import InputError

Modules = dict[str, ModuleType]  # a copy's own, by their names in `sys.modules`
_LONGEST_MESSAGE = 1000  # characters
_OURS = str(Path(__file__).parents[1])
_LIBRARIES = (_OURS, sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())


@cache
def is_users_file(file: str) -> bool:
    """As against a file of Python's, of an installed library's, or of ours."""
    folders = tuple(os.path.join(folder, "") for folder in _LIBRARIES)
    return not file.startswith((*folders, "<frozen")) and "site-packages" not in file


class Source:
    """Python has room for one module of each name, so a copy's modules are in `sys.modules` only while it is active."""

    def __init__(self) -> None:
        self._not_neighbours = {*sys.stdlib_module_names, "ttt_fast"}
        self._folders, self._packages, self._code = list[str](), set[str](), dict[str, CodeType]()
        self._working_folder, self._path = os.getcwd(), list(sys.path)
        self._active, self._count = Modules(), len(sys.modules)
        sys.meta_path.insert(0, self)

    def load(self, names: Collection[str], rivals: Collection[str]) -> tuple[list[ModuleType], Modules]:
        """A new run of those files or modules, which is then active.

        `rivals` are the stems of other entrants' files, which must not hide the modules of those names.
        """
        self._not_neighbours.update(() if self._code else rivals)
        self.activate(Modules())
        os.chdir(self._working_folder)
        sys.path[:] = self._folders + self._path
        loaded = []
        for name in names:
            try:
                loaded.append(self._run_file(name) if name.endswith(".py") else self._import(name))
            except BaseException as error:
                raise InputError(f"cannot load {name}: {describe(error)}") from error
        self.note_imports()
        return loaded, self._active

    def _import(self, name: str) -> ModuleType:
        self._packages.add(name.partition(".")[0])
        return importlib.import_module(name)

    def _run_file(self, name: str) -> ModuleType:
        if name not in self._code:
            path = Path(self._working_folder, os.path.expanduser(name)).resolve()
            self._code[name] = SourceFileLoader(path.stem, str(path)).source_to_code(path.read_bytes(), str(path))
            self._not_neighbours.add(path.stem)
            self._folders.append(str(path.parent))
            sys.path.insert(len(self._folders) - 1, str(path.parent))
        module = ModuleType(f"ttt_bot_{list(self._code).index(name)}")
        module.__file__ = self._code[name].co_filename
        vars(module)["__warningregistry__"] = {}  # which its first warning would otherwise add
        self.note_imports()
        sys.modules[module.__name__] = self._active[module.__name__] = module
        self._count += 1
        exec(self._code[name], vars(module))
        return module

    def activate(self, modules: Modules) -> None:
        if modules is not self._active:
            if len(sys.modules) != self._count:
                self.note_imports()
            for name in self._active:
                sys.modules.pop(name, None)
            sys.modules.update(modules)
            self._active, self._count = modules, len(sys.modules)

    def note_imports(self) -> None:
        """Gives the active copy those that it has imported, unless they are a library's."""
        if len(sys.modules) > self._count:
            new = dict(islice(reversed(sys.modules.items()), len(sys.modules) - self._count))
            # Compiled code cannot be loaded twice, so a package that has any counts as a library.
            compiled = {name.partition(".")[0] for name in new if _file_of(new[name]).endswith((*EXTENSION_SUFFIXES,))}
            for name, module in new.items():
                package, file = name.partition(".")[0], _file_of(module)
                is_beside = os.path.dirname(file) in self._folders
                if package not in compiled and (
                    package in self._packages or is_beside or (file and is_users_file(file))
                ):
                    self._active[name] = module
        self._count = len(sys.modules)

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        """An import hook. A bot in random.py or torch.py, or beside a random.py, still gets the real module."""
        if name not in self._not_neighbours or name in sys.builtin_module_names:
            return None
        return PathFinder.find_spec(name, [entry for entry in sys.path if os.path.realpath(entry) not in self._folders])


def _file_of(module: ModuleType) -> str:
    """Or its folder, for a package with no __init__.py. It is empty for a built-in module."""
    names = getattr(module, "__dict__", {})
    return str(names.get("__file__") or next(iter(names.get("__path__", ())), ""))


def files_of(modules: Modules) -> list[Path]:
    return [Path(file) for file in map(_file_of, modules.values()) if os.path.isfile(file)]


@contextmanager
def blaming(fault: Callable[[BaseException], InputError]) -> Iterator[None]:
    """Whatever a bot's code raises within this, except Ctrl-C, is raised as `fault(error)`."""
    try:
        yield
    except BaseException as error:
        if is_ctrl_c(error):
            raise
        raise fault(error) from error


def is_ctrl_c(error: BaseException) -> bool:
    """As against a KeyboardInterrupt that a `raise` statement made."""
    if not isinstance(error, KeyboardInterrupt):
        return False
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return not trace or trace.tb_frame.f_code.co_code[trace.tb_lasti] != opcode.opmap["RAISE_VARARGS"]


def describe(error: BaseException) -> str:
    """An exception that a bot raised, with the place in the bot's code."""
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    is_ours = frame.f_code.co_filename.startswith(("<", _OURS))
    place = "" if is_ours else f" ({os.path.basename(frame.f_code.co_filename)}, line {line})"
    text = str(traceback.TracebackException.from_exception(error, limit=0))  # which survives a faulty __str__
    return f"{type(error).__name__}: {text[:_LONGEST_MESSAGE]}".removesuffix(": ") + place
