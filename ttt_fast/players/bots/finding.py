"""From text such as `bot.py:choose(a=1)` to the function that it names, and from a function to its name."""

import ast
import glob
import importlib.util
import inspect
import os
import re
import reprlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Number
from types import ModuleType
from typing import Any, NamedTuple

from ttt_fast.errors import InputError, quoted
from ttt_fast.players.bots.home import FileHome, Home, blaming, describe
from ttt_fast.storage.paths import local_path

Function = Callable[..., Any]
_IN_FILE = re.compile(r"([^#\n]+?\.py)(?::((?s:.*)))?")
_IN_MODULE = re.compile(r"([^\W\d][\w.]*):([^\W\d](?s:.*))")


class AfterBoard(partial[Any]):
    """A partial whose positional arguments follow the board. It is used only for those that have no keyword."""

    def __call__(self, board: Any) -> Any:
        return self.func(board, *self.args, **self.keywords)


class _Step(NamedTuple):
    """One part of `Class(a=1).method`."""

    name: str
    arguments: list[Any]
    keywords: dict[str, Any]


def names_a_bot(text: str) -> bool:
    """Whether it begins `FILE.py:`, or `MODULE:` with a module that Python can find."""
    if in_file := _IN_FILE.fullmatch(text):
        return "," not in in_file[1] or _matches_a_file(in_file[1])  # or else it begins with rules
    if not _IN_MODULE.fullmatch(text):
        return False
    package = re.split("[.:]", text)[0]
    return package in sys.modules or importlib.util.find_spec(package) is not None


def _matches_a_file(source: str) -> bool:
    return os.path.exists(source) or bool(glob.glob(source, recursive=True))


@dataclass(frozen=True)
class BotName:
    source: str  # a file or a module
    call: str
    rivals: tuple[str, ...] = ()  # the stems of the files that were entered with it

    def __str__(self) -> str:
        return f"{self.source}:{self.call}"

    @property
    def is_file(self) -> bool:
        return self.source.endswith(".py")

    @property
    def is_pattern(self) -> bool:
        return any(sign in self.source for sign in "*?[") and not os.path.exists(os.path.expanduser(self.source))

    @property
    def run(self) -> tuple[str, ...]:
        """Bots that differ only in their arguments have the same, and share one run of their file."""
        return (self.source, *(step.name for step in _read_steps(self.call)))


def read_bot_name(text: str) -> BotName:
    """For text that `names_a_bot`."""
    match = _IN_FILE.fullmatch(text) or _IN_MODULE.fullmatch(text)
    assert match
    source, call = match.groups()
    if re.search(r"[({]|: ", source) and not _matches_a_file(source):
        raise InputError(f"a bot can end a list of rules, but cannot be inside a rule, as in {quoted(source)}")
    if not call:
        raise InputError(f"name the bot's function, as in {source}:choose")
    _read_steps(call)
    return BotName(source, call)


class BotFinder:
    def __init__(self) -> None:
        self._loaded: dict[tuple[str, ...], tuple[ModuleType, Home]] = {}

    def find(self, name: BotName) -> tuple[Function, Home]:
        """A function that is given arguments is a `functools.partial`."""
        if name.run not in self._loaded:
            self._loaded[name.run] = _load(name)
        module, home = self._loaded[name.run]
        with home.running():
            return _follow(module, _read_steps(name.call), name.source), home


def _load(name: BotName) -> tuple[ModuleType, Home]:
    if name.is_file:
        file = FileHome(local_path(name.source), name.rivals)
        return file.module, file
    home = Home()
    with home.running(), blaming(lambda error: InputError(f"cannot load {name.source}: {describe(error)}")):
        return importlib.import_module(name.source), home


def _read_steps(call: str) -> list[_Step]:
    wrong = f"cannot read the bot {quoted(call)}"
    advice = "Write it as choose, choose(a=1) or Class(a=1).method, with no rule after it"
    try:
        node = ast.parse(call.strip().removesuffix(","), mode="eval").body
        compile(ast.Expression(node), "", "eval")  # which finds a repeated keyword
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"{wrong}: {getattr(error, 'msg', error)}. {advice}") from None
    steps: list[_Step] = []
    while True:
        arguments, keywords = [], {}
        if isinstance(node, ast.Call) and all(each.arg for each in node.keywords):
            arguments = [_literal(each) for each in node.args]
            keywords = {str(each.arg): _literal(each.value) for each in node.keywords}
            node = node.func
        if isinstance(node, ast.Name):
            return [_Step(node.id, arguments, keywords), *steps]
        if not isinstance(node, ast.Attribute):
            raise InputError(f"{wrong}. {advice}")
        steps.insert(0, _Step(node.attr, arguments, keywords))
        node = node.value


def _literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        raise InputError(
            f"a bot's argument must be a Python literal, such as 0.5, 'text' or [1, 2], not {quoted(ast.unparse(node))}"
        ) from None


def _follow(module: ModuleType, steps: list[_Step], source: str) -> Function:
    found: Any = module
    for step, following in zip(steps, [*(step.name for step in steps[1:]), None], strict=True):
        with blaming(lambda error: InputError(f"cannot load {source}: {describe(error)}")):  # it may be a property
            found = getattr(found, step.name, None)
        if found is None:
            break
        has_arguments = step.arguments or step.keywords
        if inspect.isclass(found) and (has_arguments or _needs_instance(found, following or "__call__")):
            found = _instance(found, step, f"{source}:bot.{following}" if following else f"{source}:bot")
        elif has_arguments and following:
            raise InputError(f"{step.name} is not a class, so it cannot be given arguments before .{following}")
        elif has_arguments and callable(found):
            found = _with_arguments(found, step)
    if not callable(found):
        raise InputError(f"{source} has no function named {'.'.join(step.name for step in steps)!r}")
    return found


def _needs_instance(kind: type, name: str) -> bool:
    method = inspect.getattr_static(kind, name, None)
    return inspect.isroutine(method) and not isinstance(method, staticmethod | classmethod)


def _instance(kind: type, step: _Step, instead: str) -> Any:
    call = _call_text(step.name, step.arguments, step.keywords)
    advice = f"Give it literals, or add the line `bot = {step.name}(...)` to the file and give {instead}"
    with blaming(lambda error: InputError(f"cannot make {call}: {describe(error)}. {advice}")):
        return kind(*step.arguments, **step.keywords)


def _with_arguments(function: Function, step: _Step) -> Function:
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-in functions do not say
        return AfterBoard(function, *step.arguments, **step.keywords)
    try:
        signature.bind_partial("board", *step.arguments, **step.keywords)  # so that a misspelt name is reported first
        signature.bind("board", *step.arguments, **step.keywords)
    except TypeError as error:
        takes = ", ".join(signature.parameters)
        raise InputError(f"cannot call {step.name}({takes}) with the board and those arguments: {error}") from None
    filled = list(signature.parameters.values())[1 : 1 + len(step.arguments)]
    if len(filled) < len(step.arguments) or any(each.kind != each.POSITIONAL_OR_KEYWORD for each in filled):
        return AfterBoard(function, *step.arguments, **step.keywords)
    by_name = {each.name: value for each, value in zip(filled, step.arguments, strict=True)}
    return partial(function, **by_name, **step.keywords)


def function_name(function: Function) -> str:
    """That of a partial has its arguments: `choose(a=1)`."""
    if isinstance(function, partial) and not hasattr(function, "__name__"):
        return _call_text(function_name(function.func), list(function.args), function.keywords)
    return getattr(function, "__name__", type(function).__name__)


def _call_text(name: str, arguments: list[Any], keywords: dict[str, Any]) -> str:
    texts = [*map(_brief, arguments), *(f"{keyword}={_brief(value)}" for keyword, value in keywords.items())]
    return f"{name}({', '.join(texts)})"


def _brief(value: Any) -> str:
    """Short, and the same in every run, which an object's address is not."""
    if value is None or isinstance(value, Number):
        return str(value)
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, list | tuple | dict) and all(isinstance(each, Number | str) for each in value):
        return reprlib.repr(value)
    return function_name(value)
