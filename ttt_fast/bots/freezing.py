"""Copies a function together with all that it uses of its author's, so that the copy needs none of their files."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher

from ttt_fast.errors import InputError

_LIBRARIES = {"numba", "numpy", "scipy", *sys.stdlib_module_names} - {"__main__"}
_KEPT_OPTIONS = ("error_model", "fastmath")  # of a helper that is already under numba.njit


def renewed(function: Any, names: dict[str, Any], closure: tuple[CellType, ...] | None) -> FunctionType:
    """The same code, with those globals and that closure. What it declared to numba is kept in two attributes."""
    options, signatures = getattr(function, "options", {}), getattr(function, "signatures", ())
    if isinstance(function, Dispatcher):
        options = {name: function.targetoptions[name] for name in _KEPT_OPTIONS if name in function.targetoptions}
        options["locals"] = dict(function.locals)
        is_declared = not function._can_compile  # type: ignore[attr-defined]
        signatures = tuple(function.nopython_signatures) if is_declared else ()
        function = function.py_func
    copy = FunctionType(function.__code__, names, function.__name__, function.__defaults__, closure)
    copy.__kwdefaults__, copy.__doc__ = function.__kwdefaults__, function.__doc__
    vars(copy).update(options=options, signatures=signatures)
    return copy


class Freezer:
    """Each function that it copies is passed through `wrap`. The digest covers the code and the constants."""

    def __init__(self, wrap: Callable[[FunctionType], Any] = lambda function: function) -> None:
        self._wrap, self._hash = wrap, hashlib.sha256()
        self._copies: dict[int, Any] = {}
        self.finished: list[Any] = []  # the copies, each after those that it uses
        self.files: dict[str, None] = {}  # of the functions, in order

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()[:16]

    def frozen(self, value: Any, attributes: tuple[str, ...] = ()) -> Any:
        """Of an author's module, only those attributes are kept."""
        function = value.py_func if isinstance(value, Dispatcher) else value
        if isinstance(function, FunctionType) and not _is_in_library(function.__module__):
            self._note([*self._copies, id(value)].index(id(value)))
            return self._copies.get(id(value)) or self._function(value, function)
        if hasattr(value, "class_type") or hasattr(type(value), "_numba_type_"):
            raise InputError("a jit bot cannot use a jitclass, whose indices are not checked: use functions and arrays")
        if isinstance(value, ModuleType) and not _is_in_library(value.__name__):
            # No module of this name can be imported, so it is pickled whole.
            module = ModuleType(f"<{value.__name__.strip('<>')}>")
            for name in filter(vars(value).__contains__, attributes):
                others = tuple(each for each in attributes if each != name)
                setattr(module, name, self.frozen(getattr(value, name), others))
            return module
        self._note(value)
        return value.copy() if isinstance(value, np.ndarray) else value

    def _function(self, value: Any, function: FunctionType) -> Any:
        codes = list(_codes_in(function.__code__))
        used = tuple(dict.fromkeys(name for code in codes for name in code.co_names))
        names: dict[str, Any] = {"__name__": __name__}  # numba can link a recursive call only within a real module
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copy = renewed(value, names, cells)
        self._copies[id(value)] = self._wrap(copy)  # before what it uses, which may be itself
        self.files[function.__code__.co_filename] = None
        for code in codes:
            constants = tuple(each for each in code.co_consts if not isinstance(each, CodeType))
            self._note((code.co_code, code.co_names, code.co_varnames, constants))
        self._note((function.__defaults__, function.__kwdefaults__, vars(copy)))
        for name in filter(function.__globals__.__contains__, used):
            names[name] = self.frozen(function.__globals__[name], used)
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            if original != CellType():  # an empty one is not yet assigned, which numba will report
                cell.cell_contents = self.frozen(original.cell_contents, used)
        self.finished.append(self._copies[id(value)])
        return self._copies[id(value)]

    def _note(self, value: Any) -> None:
        if isinstance(value, tuple):
            self._hash.update(f"{type(value).__name__} of {len(value)}".encode())
            for each in value:
                self._note(each)
        elif isinstance(value, np.ndarray):
            self._hash.update(f"{value.dtype}{value.shape}".encode() + value.tobytes())
        elif isinstance(value, ModuleType) or _is_in_library(getattr(value, "__module__", None)):
            name = getattr(value, "__module__", None), getattr(value, "__name__", value)
            self._hash.update(str(name).encode())  # the repr has a path or an address
        elif isinstance(value, type):  # such as an Enum, which a notebook may define again
            self._hash.update(
                repr((value, getattr(value, "__members__", None), getattr(value, "_fields", None))).encode()
            )
        else:
            self._hash.update(repr(value).encode(errors="backslashreplace"))


def _is_in_library(module: str | None) -> bool:
    """Numba has its own versions of a library's functions, and every machine has the library."""
    return (module or "").partition(".")[0] in _LIBRARIES


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)
