"""The values that a sweep runs through."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from ttt_fast.errors import InputError, TooLargeError, quoted

MAX_ROWS = 10_000
Value = int | float | str
Settings = Mapping[str, Any] | str | Iterable[str]
_NUMBER = r"[-+]?(?:[0-9]{1,15}\.?[0-9]{0,15}|\.[0-9]{1,15})(?:[eE][-+]?[0-9]{1,2})?"
_RANGE = re.compile(rf"({_NUMBER})\s*:\s*({_NUMBER})(?:\s*:\s*({_NUMBER}))?")


def read_settings(settings: Settings) -> dict[str, list[Value]]:
    """From {name: values}, or from texts such as "p=0:100:10"."""
    if isinstance(settings, Mapping):
        given = list(settings.items())
    else:
        given = [text.partition("=")[::2] for text in ([settings] if isinstance(settings, str) else settings)]
    found: dict[str, list[Value]] = {}
    for name, values in ((str(name).strip(), values) for name, values in given):
        if not name.isidentifier() or (isinstance(values, str) and not values.strip()):
            raise InputError(f"--set takes a name and its values, as in p=0:100:10 or d=1,2,4, not {quoted(name)}")
        if name in found:
            raise InputError(f"--set gives {name} twice")
        found[name] = read_values(values)
    return found


def read_values(values: Any) -> list[Value]:
    """Text is a list with commas, whose items may be ranges with both ends: FIRST:LAST or FIRST:LAST:STEP."""
    if isinstance(values, str):
        found = [value for item in values.split(",") if item.strip() for value in _item(item.strip())]
    else:
        found = [_plain(value) for value in (values if isinstance(values, Iterable) else [values])]
    if not found:
        raise InputError(f"there are no values in {values!r:.60}")
    if any(isinstance(value, str) for value in found):  # a column of a table has one type
        return [str(value) for value in found]
    return found


def _plain(value: Any) -> Value:
    return int(value) if isinstance(value, Integral) else float(value) if isinstance(value, Real) else str(value)


def _item(text: str) -> list[Value]:
    if re.fullmatch(_NUMBER, text):
        return [_number(Decimal(text))]
    if not (parts := _RANGE.fullmatch(text)):
        if re.fullmatch(r"[-+0-9.:\s]*:[-+0-9.:\s]*", text):
            raise InputError(f"a range is FIRST:LAST:STEP, such as 0:100:10, not {quoted(text)}")
        return [text]
    first, last, step = (Decimal(part or 1) for part in parts.groups())
    if not step or (last - first) / step < 0:
        raise InputError(f"the step of {text} does not lead from {first} to {last}")
    if (count := int((last - first) / step) + 1) > MAX_ROWS:
        raise TooLargeError(f"a sweep has at most {MAX_ROWS:,} matches, and {text} has {count:,} values")
    return [_number(first + number * step) for number in range(count)]


def _number(value: Decimal) -> Value:
    return int(value) if value == int(value) else float(value)
