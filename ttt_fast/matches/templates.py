"""Strategies with names to fill in, such as "{p}%: random, expert", and the values that a sweep fills them with."""

import inspect
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import partial
from numbers import Integral, Real
from typing import Any, NamedTuple

from ttt_fast.bots.loading import Strategy, is_rules, name_of
from ttt_fast.errors import InputError, TooLargeError, quoted
from ttt_fast.files.paths import PathLike, check_spares, local_path, read_text
from ttt_fast.results.matches import Value
from ttt_fast.rules.parser import MAX_RULE_TEXT

MAX_ROWS = 10_000
Settings = Mapping[str, Any] | str | Iterable[str]
_NUMBER = r"[-+]?(?:[0-9]{1,15}\.?[0-9]{0,40}|\.[0-9]{1,40})(?:[eE][-+]?[0-9]{1,2})?"
RANGE = rf"({_NUMBER})\s*:\s*({_NUMBER})(?:\s*:\s*({_NUMBER}))?"
_NAME = r"\{(\w+)\}"


class Given(NamedTuple):
    """A value, and its text as the user typed it."""

    value: Value
    text: str


class Template:
    """In text, {a} takes the value of a, and so it does in the file of an @FILE. A function takes it as an argument."""

    def __init__(self, strategy: Strategy, names: Iterable[str]) -> None:
        self.name, self._strategy, self._file = name_of(strategy), strategy, None
        if isinstance(strategy, str) and self.name.startswith("@") and not re.search(_NAME, strategy):
            path = local_path(self.name[1:])
            text = read_text(path, MAX_RULE_TEXT) if path.is_file() else ""  # a pipe can be read only once
            if set(re.findall(_NAME, text)).intersection(names):
                self._strategy, self._file = text, path

    @property
    def fills_as_typed(self) -> bool:
        """A path or a bot gets a number as it was typed. Rules get its plain form, as in mcts-1000 for 1e3."""
        return isinstance(self._strategy, str) and not is_rules(self._strategy)

    def takes(self, name: str) -> bool:
        if isinstance(self._strategy, str):
            return f"{{{name}}}" in self._strategy
        if not callable(self._strategy):
            return False
        try:
            return name in list(inspect.signature(self._strategy).parameters)[1:]
        except ValueError:  # some built-in functions do not say
            return False

    def check_spared(self, out: PathLike | None) -> None:
        check_spares(out, [self._file] if self._file else [])

    def filled(self, values: Mapping[str, Given | Value]) -> Strategy:
        given = {name: _given(each) for name, each in values.items() if self.takes(name)}
        if not given:
            return self._strategy
        if callable(self._strategy):
            return partial(self._strategy, **{name: each.value for name, each in given.items()})
        assert isinstance(self._strategy, str)
        as_typed = self.fills_as_typed
        texts = {name: each.text if as_typed else _plain_text(each.value) for name, each in given.items()}
        return re.sub(_NAME, lambda found: texts.get(found[1], found[0]), self._strategy)


def _plain_text(value: Value) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def check_all_used(names: Iterable[str], templates: Sequence[Template]) -> None:
    for name in names:
        if not any(template.takes(name) for template in templates):
            which = "neither strategy has" if templates[1:] else "the strategy does not have"
            raise InputError(f"--set gives values for {name}, but {which} {{{name}}} in it, or an argument {name}")


def settings_in(settings: Settings, example: str) -> dict[str, Any]:
    """From {name: values}, or from texts such as "p=0:100:10". The values are not yet read."""
    if isinstance(settings, Mapping):
        given = list(settings.items())
    else:
        given = [text.partition("=")[::2] for text in ([settings] if isinstance(settings, str) else settings)]
    found: dict[str, Any] = {}
    for name, values in ((str(name).strip(), values) for name, values in given):
        if not name.isidentifier() or (isinstance(values, str) and not values.strip()):
            raise InputError(f"--set takes a name and its values, as in {example}, not {quoted(name)}")
        if name in found:
            raise InputError(f"--set gives {name} twice")
        found[name] = values
    return found


def read_values(values: Any, as_typed: bool = False) -> list[Given]:
    """Text is a list with commas, whose items may be ranges with both ends: FIRST:LAST or FIRST:LAST:STEP."""
    if isinstance(values, str):
        found = [value for item in values.split(",") if item.strip() for value in _item(item.strip())]
    else:
        found = [_given(value) for value in (values if isinstance(values, Iterable) else [values])]
    if not found:
        raise InputError(f"there are no values in {values!r:.60}")
    are_versions = as_typed and len(dict(found)) < len(set(found))  # of a file, as 1.1 and 1.10 are
    if are_versions or any(isinstance(each.value, str) for each in found):  # a column of a table has one type
        return [Given(each.text if as_typed else _plain_text(each.value), each.text) for each in found]
    return found


def _given(value: Any) -> Given:
    if isinstance(value, Given):
        return value
    plain = int(value) if isinstance(value, Integral) else float(value) if isinstance(value, Real) else str(value)
    return Given(plain, str(plain))


def _item(text: str) -> list[Given]:
    if re.fullmatch(_NUMBER, text):
        return [Given(as_number(Decimal(text)), text)]
    parts = re.fullmatch(RANGE, text)
    if not parts:
        if re.fullmatch(r"[-+0-9.:\s]*:[-+0-9.:\s]*", text):
            raise InputError(f"a range is FIRST:LAST:STEP, such as 0:100:10, not {quoted(text)}")
        return [Given(text, text)]
    first, last, step = (Decimal(part or 1) for part in parts.groups())
    if not step or (last - first) / step < 0:
        raise InputError(f"the step of {text} does not lead from {first} to {last}")
    count = int((last - first) / step) + 1
    if count > MAX_ROWS:
        raise TooLargeError(f"a sweep has at most {MAX_ROWS:,} matches, and {text} has {count:,} values")
    return [_given(as_number(first + number * step)) for number in range(count)]


def as_number(value: Decimal) -> int | float:
    return int(value) if value == int(value) else float(value)
