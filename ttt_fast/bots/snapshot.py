"""Tells whether a call has changed anything that a bot can reach: its globals, closures, defaults and instances.

It does not look inside libraries' modules, classes and functions, or at files. Where it cannot see inside an object,
such as an iterator, it assumes the worst.
"""

import array
import builtins
import copyreg
import functools
import gc
import inspect
import io
import logging
import operator
import random
import re
import sys
import threading
import types
import zlib
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection, Iterable
from decimal import Decimal
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np

from ttt_fast.bots.board import BotBoard
from ttt_fast.bots.generators import Generator, as_generator, shared_objects
from ttt_fast.bots.questions import DRAWS_NUMPY, DRAWS_RANDOM
from ttt_fast.bots.source import is_users_file

_SCALARS = {int, float, complex, bool, str, bytes, type(None), range, slice, Decimal, type(...), object}
_HARMLESS = (
    *(types.CodeType, types.GenericAlias, types.UnionType, re.Pattern, PurePath, np.generic, np.dtype, np.ufunc),
    *(BotBoard, io.IOBase, logging.Logger, type(threading.Lock()), type(threading.RLock())),
)
_HARMLESS_MODULES = {"typing", "numba", "datetime", "operator", "_abc", "_struct"}
_HARMLESS_MODULES |= {"_frozen_importlib", "_frozen_importlib_external"}
_FROZEN = {tuple, frozenset, types.MethodType, types.MappingProxyType, property, staticmethod, classmethod, partial}
# Types whose whole state is the objects that they refer to, which the garbage collector can list.
_CONTAINERS = {
    *(object, type, dict, list, set, deque, defaultdict, OrderedDict, types.CellType, types.SimpleNamespace),
    *(type(functools.cache(id)), *_SCALARS),
}
_IS_HEAP_TYPE = 1 << 9
_SMALL, _MOST_NEAR = 1000, 3000  # references or numbers: in one object, and in all that are checked after every call
_BETWEEN = (object(),)  # so that an item which moves to the next container is a change


class Snapshot:
    """`is_near_same` is quick enough to follow every call, and so sees a change that a later call would undo."""

    def __init__(self, *roots: Any, packages: Collection[str] = ()) -> None:
        """The modules of `packages` count as the bot's own, even if they are installed."""
        self._packages = {*packages} - {*sys.stdlib_module_names, "ttt_fast"}
        self.is_blind = False  # whether it has met an object whose changes it cannot see
        self.generators: list[Generator] = []  # the bot's own
        self.reaches_shared = False  # whether its code names a library's shared generator
        self._near, self._far = list[Any](), list[Any]()
        self._near_dicts, self._far_dicts = list[dict[Any, Any]](), list[dict[Any, Any]]()
        self._near_values, self._far_values = list[Callable[[], Any]](), list[Callable[[], Any]]()
        self._room, self._shared = _MOST_NEAR, {id(each) for each in (*shared_objects(), random, np.random)}
        self._globals_named = dict[int, tuple[dict[str, Any], set[str]]]()
        seen, waiting = {id(vars(builtins)): builtins}, deque(roots)
        while waiting:
            found = waiting.popleft()
            if type(found) not in _SCALARS and id(found) not in seen:
                seen[id(found)] = found
                waiting.extend(self._visit(found))
        for space, names in self._globals_named.values():
            if id(space) not in seen:
                self._near_values.append(lambda space=space, names=names: [*map(space.get, names)])  # type: ignore[misc]
        self._near_was, self._far_was = gc.get_referents(*self._near), gc.get_referents(*self._far)
        self._near_values_were, self._far_values_were = _read(self._near_values), _read(self._far_values)
        self._near_dicts_were, self._far_keys_were = [*map(dict, self._near_dicts)], [*map(list, self._far_dicts)]
        self._generators_were = _read(each.state for each in self.generators)

    def is_near_same(self) -> bool:
        try:
            return (
                self._near_dicts == self._near_dicts_were
                and gc.get_referents(*self._near) == self._near_was
                and (not self._near_values or _read(self._near_values) == self._near_values_were)
            )
        except Exception:  # only an object that has been replaced is asked whether it is equal
            return False

    def is_same(self) -> bool:
        for objects, was in ((self._near, self._near_was), (self._far, self._far_was)):
            now = gc.get_referents(*objects)
            if len(now) != len(was) or not all(map(operator.is_, now, was)):
                return False
        has_same_keys = [*map(list, self._far_dicts)] == self._far_keys_were
        return has_same_keys and self.is_near_same() and _read(self._far_values) == self._far_values_were

    def draws_of_others(self, is_alone: bool) -> int:
        """The traits that a watch may show because another thread has drawn, and that this bot cannot have."""
        return 0 if is_alone or self.reaches_shared else DRAWS_RANDOM | DRAWS_NUMPY

    def has_drawn(self) -> bool:
        return _read(each.state for each in self.generators) != self._generators_were

    def _visit(self, found: Any) -> Iterable[Any]:
        """Watches the object, and gives those that it leads to."""
        kind = type(found)
        if id(found) in self._shared:
            self.reaches_shared = True
        elif generator := as_generator(found):
            self.generators.append(generator)
        elif kind is types.FunctionType:
            return [vars(found), found.__closure__, found.__defaults__, found.__kwdefaults__, *self._globals(found)]
        elif issubclass(kind, types.ModuleType | type):
            return self._namespace(found)
        elif issubclass(kind, np.ndarray):
            self._watch_value(partial(_checksum, found), found.size // 8)
            return found.flat if found.dtype == np.object_ else ()
        elif issubclass(kind, bytearray | array.array):
            self._watch_value(partial(zlib.crc32, found), len(found))
        elif issubclass(kind, getattr(sys.modules.get("torch"), "Tensor", ())):
            self._watch_value(partial(getattr, found, "_version", 0), _SMALL + 1)  # which counts its changes
        elif not issubclass(kind, _HARMLESS) and str(kind.__module__).partition(".")[0] not in _HARMLESS_MODULES:
            return self._instance(found)
        return ()

    def _instance(self, found: Any) -> Iterable[Any]:
        base = next(each for each in type(found).__mro__ if _is_written_in_c(each))
        if base not in _CONTAINERS and base not in _FROZEN:
            if inspect.isroutine(found) or inspect.isdatadescriptor(found) or hasattr(found, "__wrapped__"):
                return [getattr(found, "__self__", None)]
            self.is_blind = True
            return ()
        if type(found).__dictoffset__:
            vars(found)  # which Python makes on first use, and that would look like a change
        parts = gc.get_referents(found)
        if type(found) in _FROZEN:
            return parts
        is_near = self._has_room(len(parts))
        if base is dict:  # the collector leaves out keys that are text, so a dict is also compared with a copy
            (self._near_dicts if is_near and type(found) is dict else self._far_dicts).append(found)
            parts = [each for each in parts if each is not dict.get(found, "__warningregistry__")]
        (self._near if is_near and type(found) is not dict else self._far).extend((found, _BETWEEN))
        return parts

    def _namespace(self, found: Any) -> Iterable[Any]:
        """Of a module or a class."""
        module = sys.modules.get(found.__module__) if isinstance(found, type) else found
        name, file = getattr(module, "__name__", "__main__"), getattr(module, "__dict__", {}).get("__file__")
        if not (self._is_own(name, file) if file else name == "__main__"):
            return ()
        if isinstance(found, type):
            vars(copyreg)["_slotnames"](found)  # which the first `deepcopy` would otherwise add to it
            return [*gc.get_referents(vars(found)), *found.__bases__]  # the dict behind that read-only view
        return [vars(found)]

    def _globals(self, function: types.FunctionType) -> list[Any]:
        """Only those that its code names, since a notebook's others are no part of it."""
        if not self._is_own(str(function.__globals__.get("__name__")), function.__code__.co_filename):
            return []
        names, space = _names_in(function.__code__), function.__globals__
        self._globals_named.setdefault(id(space), (space, set()))[1].update(names)
        self.reaches_shared |= "random" in names
        return [*map(space.get, names)]

    def _is_own(self, module: str, file: str) -> bool:
        return is_users_file(file) or module.partition(".")[0] in self._packages

    def _watch_value(self, read: Callable[[], Any], size: int) -> None:
        (self._near_values if self._has_room(size) else self._far_values).append(read)

    def _has_room(self, size: int) -> bool:
        fits = size <= min(_SMALL, self._room)
        self._room -= fits * (size + 1)
        return fits


def _read(values: Iterable[Callable[[], Any]]) -> list[Any]:
    return [read() for read in values]


def _checksum(numbers: Any) -> int:
    return zlib.crc32(numbers if numbers.flags.c_contiguous and numbers.dtype.kind in "biuf" else numbers.tobytes())


def _is_written_in_c(kind: type) -> bool:
    return not kind.__flags__ & _IS_HEAP_TYPE or inspect.isbuiltin(vars(kind).get("__new__"))


def _names_in(code: types.CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, types.CodeType))
    return set(code.co_names).union(*inner)
