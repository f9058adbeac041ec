"""The errors that users can cause, and the checks that every layer shares."""

import logging
import math
from collections.abc import Collection
from typing import SupportsIndex, TypeGuard


def printable(text: str) -> str:
    """With an escape in place of each character that a terminal or a browser would obey or hide. Lines stay lines."""
    return "".join(letter if letter.isprintable() or letter == "\n" else repr(letter)[1:-1] for letter in text)


def _make_printable(notice: logging.LogRecord) -> bool:
    notice.msg, notice.args = printable(notice.getMessage()), ()
    return True


notices = logging.getLogger("ttt_fast")  # what the user should know, beside the result
notices.addFilter(_make_printable)


class InputError(ValueError):
    """Bad input: a board, a rule, a count, a file or a bot. The message names the cause."""

    def __str__(self) -> str:
        return printable(super().__str__())


class TooLargeError(InputError):
    """Work that is past a limit, or that would not fit in memory."""


class MustBeAskedError(InputError):
    """A player's whole policy is not to be had. A question that can ask for moves as the games go does that instead."""

    reason: str


class TooManyPositionsError(MustBeAskedError, TooLargeError):
    reason = "it can meet more positions than a bot is asked about"


class RemembersError(MustBeAskedError):
    """The position alone may not fix a bot's answer. Work that can follow whole games does that instead."""

    reason = "it remembers earlier moves"


def warn(message: str) -> None:
    notices.warning("Warning: %s", message)


def note_unused(why: str, **options: object) -> None:
    """Names in one line those of the options that were given, which are all but None and False."""
    given = [name for name, value in options.items() if value is not None and value is not False]
    flags = [("--" if name[1:] else "-") + name.replace("_", "-") for name in given]
    if flags:
        notices.warning("Note: %s %s not needed, since %s", ", ".join(flags), "were" if flags[1:] else "was", why)


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def is_whole_number(value: object) -> TypeGuard[SupportsIndex]:
    return hasattr(value, "__index__") and not isinstance(value, bool)


def check_range(name: str, value: object, low: int, high: int) -> None:
    if not is_whole_number(value) or not low <= value.__index__() <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")


def check_seconds(seconds: object) -> None:
    if not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise InputError(f"seconds must be a number above 0, not {seconds!r}")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def seconds_text(seconds: float) -> str:
    figure = f"{seconds:.3g}"
    return f"{figure} second{'' if figure == '1' else 's'}"


def duration_text(seconds: float) -> str:
    """Roughly, in the largest unit of which there are two."""
    units = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
    unit = next((name for name, length in units.items() if seconds >= 2 * length), "second")
    return counted(round(float(f"{seconds / units[unit]:.2g}")), unit)


def quoted(text: str, most: int = 60) -> str:
    """Users' text for a message: in quotes, on one line, and cut short if it is long."""
    return repr(text if len(text) <= most else text[:most] + "...")
