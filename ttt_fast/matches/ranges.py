"""The range of a setting, as the optimiser sees it: a line from 0 to 1."""

import math
import re
from decimal import Decimal
from typing import Any, NamedTuple

from ttt_fast.errors import InputError, quoted
from ttt_fast.matches.templates import RANGE, as_number
from ttt_fast.results.strategies import Number, is_by_ratios

_DIGITS = 4


class Range(NamedTuple):
    low: Number
    high: Number
    step: Decimal | None

    def value_at(self, share: float) -> Number:
        low, high, share = self.low, self.high, min(max(share, 0), 1)
        by_ratios = is_by_ratios(low, high)
        value = low * (high / low) ** share if by_ratios else low + (high - low) * share
        if self.step:
            first = Decimal(str(low))
            steps = min(round((value - low) / float(self.step)), int((Decimal(str(high)) - first) / self.step))
            # One type for all, or a jit bot would compile for each.
            is_whole = first == int(first) and self.step == int(self.step)
            return (int if is_whole else float)(first + steps * self.step)
        unit = value if by_ratios else (high - low) / 10
        return float(min(max(round(value, _DIGITS - 1 - math.floor(math.log10(unit))), low), high)) + 0.0


def read_range(name: str, given: Any) -> Range:
    """From "LOW:HIGH" or "LOW:HIGH:STEP", or a tuple of those numbers."""
    text = ":".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    parts = re.fullmatch(RANGE, text.strip())
    if not parts:
        raise InputError(f"{name} needs a range, such as 0:100, or 1:6:1 for whole numbers, not {quoted(text)}")
    low, high, step = Decimal(parts[1]), Decimal(parts[2]), Decimal(parts[3]) if parts[3] else None
    if float(low) >= float(high):
        raise InputError(f"the range of {name} must go from a lower number to a higher, not {text}")
    if step is not None and not 0 < step <= high - low:
        raise InputError(f"the step of {name}={text} must be above 0, and no longer than the range")
    return Range(as_number(low), as_number(high), step)
