"""From text such as `bot.py:choose(a=1)` to the function that it names, and from a function to its name."""

import ast
import glob
import importlib.util
import inspect
import os
import re
import reprlib
import sys
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, partial
from numbers import Number
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ttt_fast.bots.adapters import ADAPTERS, Function, adapted, adapter_advice, last_callable
from ttt_fast.bots.source import blaming, describe
from ttt_fast.errors import InputError, quoted
from ttt_fast.files.paths import local_path

_IN_FILE = re.compile(r"([^#\n]+?\.py)(?::((?s:.*)))?")
_RULE_WITH_BRACKETS = re.compile(r"\b(?:score|minimax[-_ \t]*[0-9]+)\s*\[", re.IGNORECASE)
_VIA = re.compile(r"((?s:.*\S))\s+via\s+(\S(?s:.*))")
_IN_MODULE = re.compile(r"([^\W\d][\w.]*):([^\W\d](?s:.*))")


class AfterBoard(partial[Any]):
    """A partial whose positional arguments follow the board. It is used only for those that have no keyword."""

    def __call__(self, *board: Any) -> Any:
        return self.func(*board, *self.args, **self.keywords)


class _NamePart(NamedTuple):
    """One part of `Class(a=1).method`."""

    name: str
    arguments: list[Any]
    keywords: dict[str, Any]


def names_a_bot(text: str) -> bool:
    """Whether it begins `FILE.py:`, or `MODULE:` with a module that Python can find."""
    text = _RULE_WITH_BRACKETS.split(text)[0]  # an evaluation in those is named as a bot is
    if in_file := _IN_FILE.fullmatch(_without_adapter(text)[0]):
        return "," not in in_file[1] or _matches_a_file(in_file[1])  # or else it begins with rules
    if not _IN_MODULE.fullmatch(text):
        return False
    package = re.split("[.:]", text)[0]
    return package in sys.modules or importlib.util.find_spec(package) is not None


def _without_adapter(text: str) -> tuple[str, str | None]:
    """The word `via` may also be in a path, or in an argument's text."""
    via = _VIA.fullmatch(text)
    if not via or not (_IN_FILE.fullmatch(via[1]) or _IN_MODULE.fullmatch(via[1])):
        return text, None
    return (via[1], via[2]) if via[1].count("(") == via[1].count(")") or via[1].endswith(".py") else (text, None)


def _matches_a_file(source: str) -> bool:
    return os.path.exists(source) or bool(glob.glob(source, recursive=True))


@dataclass(frozen=True)
class BotName:
    source: str  # a file or a module
    call: str  # empty, if an adapter is given the whole module
    adapter: "BotName | str | None" = None
    rivals: tuple[str, ...] = ()  # the stems of the files that were entered with it

    def __str__(self) -> str:
        return f"{self.source}:{self.call}".removesuffix(":") + (f" via {self.adapter}" if self.adapter else "")

    @property
    def is_file(self) -> bool:
        return self.source.endswith(".py")

    @property
    def is_pattern(self) -> bool:
        return any(sign in self.source for sign in "*?[") and not os.path.exists(os.path.expanduser(self.source))

    @property
    def sources(self) -> list[str]:
        return [self.source, self.adapter.source] if isinstance(self.adapter, BotName) else [self.source]

    @property
    def run(self) -> tuple[str, ...]:
        """Bots that differ only in their arguments have the same, and share their workers."""
        return (*self.sources, *(step.name for step in _read_steps(self.call)))

    def check_files(self) -> None:
        for source in self.sources:
            if source.endswith(".py") and not local_path(source).is_file():
                raise InputError(f"there is no bot file {local_path(source)}")

    def function_in(self, modules: Sequence[ModuleType], takes_a_board: bool = True) -> Function:
        """From a run of its `sources`. A function that is given arguments is a `functools.partial`."""
        if not self.adapter and type(plain := vars(modules[0]).get(self.call)) is FunctionType:
            return plain  # at once, since this is part of every game of a bot that remembers
        bot = _follow(modules[0], self, takes_a_board and not self.adapter)
        if isinstance(self.adapter, BotName):
            adapter = self.adapter.function_in(modules[1:], takes_a_board=False)
            return AfterBoard(adapter, bot)
        return adapted(self.adapter, bot, self.source) if self.adapter else bot


def read_bot_name(text: str) -> BotName:
    """For text that `names_a_bot`."""
    text, adapter = _without_adapter(text)
    match = _IN_FILE.fullmatch(text) or _IN_MODULE.fullmatch(text)
    assert match
    source, call = match.groups("")
    if re.search(r"[({]|: ", source) and not _matches_a_file(source):
        raise InputError(f"a bot can end a list of rules, but cannot be inside a rule, as in {quoted(source)}")
    if not call and not adapter:
        raise InputError(
            f'name the bot\'s function, as in {source}:choose, or an adapter, as in "{source} via kaggle" or "via cs50"'
        )
    _read_steps(call)
    if adapter is None or adapter.lower() in ADAPTERS:
        return BotName(source, call, adapter and adapter.lower())
    if not names_a_bot(adapter) or _without_adapter(adapter)[1]:
        raise InputError(f"an adapter is {', '.join(ADAPTERS)} or FILE.py:FUNCTION, not {quoted(adapter)}")
    return BotName(source, call, read_bot_name(adapter))


@cache
def _read_steps(call: str) -> list[_NamePart]:
    if not call:
        return []
    wrong = f"cannot read the bot {quoted(call)}"
    advice = "Write it as choose, choose(a=1) or Class(a=1).method, with no rule after it"
    try:
        node = ast.parse(call.strip().removesuffix(","), mode="eval").body
        compile(ast.Expression(node), "", "eval")  # which finds a repeated keyword
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"{wrong}: {getattr(error, 'msg', error)}. {advice}") from None
    steps: list[_NamePart] = []
    while True:
        arguments, keywords = [], {}
        if isinstance(node, ast.Call) and all(each.arg for each in node.keywords):
            arguments = [_literal(each) for each in node.args]
            keywords = {str(each.arg): _literal(each.value) for each in node.keywords}
            node = node.func
        if isinstance(node, ast.Name):
            return [_NamePart(node.id, arguments, keywords), *steps]
        if not isinstance(node, ast.Attribute):
            raise InputError(f"{wrong}. {advice}")
        steps.insert(0, _NamePart(node.attr, arguments, keywords))
        node = node.value


def _literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        raise InputError(
            f"a bot's argument must be a Python literal, such as 0.5, 'text' or [1, 2], not {quoted(ast.unparse(node))}"
        ) from None


def _follow(module: ModuleType, name: BotName, takes_a_board: bool) -> Any:
    found: Any = module
    source, steps = name.source, _read_steps(name.call)
    for step, following in zip(steps, [*(step.name for step in steps[1:]), None], strict=False):
        with blaming(lambda error: InputError(f"cannot load {source}: {describe(error)}")):  # it may be a property
            found = getattr(found, step.name, None)
        if found is None:
            break
        has_arguments = step.arguments or step.keywords
        if has_arguments:  # each copy gets lists of its own
            step = deepcopy(step)
        if inspect.isclass(found) and (has_arguments or _needs_instance(found, following or "__call__")):
            instead = f"{source}:bot.{following}" if following else f"{source}:bot"
            advice = f"Give it literals, or add the line `bot = {step.name}(...)` to the file and give {instead}"
            found = new_instance(found, step.arguments, step.keywords, advice)
        elif has_arguments and following:
            raise InputError(f"{step.name} is not a class, so it cannot be given arguments before .{following}")
        elif has_arguments and callable(found):
            found = (
                _with_arguments(found, step) if takes_a_board else AfterBoard(found, *step.arguments, **step.keywords)
            )
    if found is None or not (callable(found) or name.adapter):
        likely = vars(module).get("minimax") or last_callable(module)
        hint = "" if name.adapter else adapter_advice(likely, source)
        hint = hint.replace(" via pettingzoo", f":{getattr(likely, '__name__', '')} via pettingzoo")
        raise InputError(
            f"{source} has no function named {'.'.join(step.name for step in steps)!r}. {hint}".removesuffix(". ")
        )
    return found


def _needs_instance(kind: type, name: str) -> bool:
    method = inspect.getattr_static(kind, name, None)
    return inspect.isroutine(method) and not isinstance(method, staticmethod | classmethod)


def new_instance(
    kind: type,
    arguments: Sequence[Any],
    keywords: Mapping[str, Any],
    advice: str = "Pass a partial of a callable class",
) -> Any:
    def fault(error: BaseException) -> InputError:
        return InputError(f"cannot make {_call_text(kind.__name__, arguments, keywords)}: {describe(error)}. {advice}")

    with blaming(fault):
        return kind(*arguments, **keywords)


def _with_arguments(function: Function, step: _NamePart) -> Function:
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


def _call_text(name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> str:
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
