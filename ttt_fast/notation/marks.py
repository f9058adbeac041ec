"""The signs and the numbers that stand for X, O and an empty cell."""

import re
from collections.abc import Iterable
from typing import Any

from ttt_fast.errors import InputError, quoted

Marks = tuple[str, ...]  # what stands for X, for O and for an empty cell
MARKS = {
    **dict.fromkeys("x\u274c\u2715\u2716\u2717\u00d7", "X"),
    **dict.fromkeys("o\u2b55\u25cb\u25ef", "O"),
    **dict.fromkeys(["", *".-_b*#\u00b7\u2b1c\u2b1b\u25a1", "none", "null"], "."),
}
DASHES = dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-")  # which word processors put in place of a hyphen
USUAL_NUMBERS: tuple[Marks, ...] = (("1", "2", "0"), ("1", "-1", "0"))


def plain_mark(value: Any) -> str:
    """In lower case, and with 1.0 and 1e+00 as 1."""
    text = str(value).strip().lower().translate(DASHES)
    if len(text) < 2:  # as most are
        return text
    if re.fullmatch(r"-?[0-9](\.[0-9]*)?e[-+][0-9]{1,2}", text):
        text = str(float(text))
    return re.sub(r"(?<=[0-9])\.0*$", "", text)


def read_marks(given: str | Iterable[Any] | None) -> Marks | None:
    if given is None:
        return None
    marks = tuple(map(plain_mark, given.split(",") if isinstance(given, str) else given))
    if not len(marks) == len(set(marks)) == 3:
        raise InputError(f"--marks takes three different values, for X, O and empty, as in 1,0,-1, not {given!r:.60}")
    return marks


def flat_board(cells: list[str], marks: Marks | None = None) -> tuple[str, str | None]:
    """The cells as X, O and a dot; and, if they were written as numbers, what the numbers meant."""
    for x, o, empty in [marks] if marks else USUAL_NUMBERS:
        coding = {x: "X", o: "O", empty: "."}
        if set(cells) <= coding.keys():
            return "".join(map(coding.__getitem__, cells)), f"{x}=X, {o}=O, {empty}=empty"
    strange = [(number, cell) for number, cell in enumerate(cells) if cell not in MARKS]
    # An empty cell may show its own number, from 0 or from 1. Among blanks, though, `678` is only an indented number.
    misfits = min(([each for each in strange if each[1] != str(each[0] + base)] for base in (0, 1)), key=len)
    if not misfits and "" in cells and not any(MARKS.get(cell) in ("X", "O") for cell in cells):
        misfits = strange
    if not misfits:
        return "".join(MARKS.get(cell, ".") for cell in cells), None
    number, cell = misfits[0]
    if marks:
        raise InputError(f"{quoted(min(set(cells) - set(marks)))} is not among --marks {','.join(marks)}")
    if all(each.lstrip("-").isdigit() for each in cells):
        raise InputError("its numbers are not 1 for X, 2 or -1 for O, and 0 for empty: give yours as --marks 1,0,-1")
    if cell == "0":
        raise InputError(f"cell {number} is a zero: did you mean the letter O?")
    raise InputError(f"{quoted(cell.upper())} in cell {number} is no mark: use X, O, and . for an empty cell")
