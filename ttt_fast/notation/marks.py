"""The signs and the numbers that stand for X, O and an empty cell, and what a user can say about them."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from ttt_fast.errors import InputError, quoted

Marks = tuple[str, ...]  # what stands for X, for O and for an empty cell
MARKS = {
    **dict.fromkeys("x\u274c\u2715\u2716\u2717\u00d7", "X"),
    **dict.fromkeys("o\u2b55\u25cb\u25ef", "O"),
    **dict.fromkeys(["", *".-_b*#\u00b7\u2b1c\u2b1b\u25a1", "none", "null"], "."),
}
USUAL_NUMBERS: tuple[Marks, ...] = (("1", "2", "0"), ("1", "-1", "0"))


class Numbering(NamedTuple):
    """What the user says that a file's numbers mean."""

    one_based: bool = False
    marks: Marks | None = None


def plain_mark(value: Any) -> str:
    """In lower case, and with 1.0 and 1e+00 as 1."""
    text = str(value).strip().lower()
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
        if set(cells) <= (coding := {x: "X", o: "O", empty: "."}).keys():
            return "".join(map(coding.__getitem__, cells)), f"{x}=X, {o}=O, {empty}=empty"
    strange = [(number, cell) for number, cell in enumerate(cells) if cell not in MARKS]
    misfits = min(
        ([(number, cell) for number, cell in strange if cell != str(number + base)] for base in (0, 1)), key=len
    )
    if marks and misfits:
        raise InputError(f"{quoted(min(set(cells) - set(marks)))} is not among --marks {','.join(marks)}")
    for number, cell in misfits:
        if all(each.lstrip("-").isdigit() for each in cells):
            raise InputError(
                "its numbers are not 1 for X, 2 or -1 for O, and 0 for empty: give yours as --marks 1,0,-1"
            )
        if cell == "0":
            raise InputError(f"cell {number} is a zero: did you mean the letter O?")
        raise InputError(f"{quoted(cell.upper())} in cell {number} is no mark: use X, O, and . for an empty cell")
    return "".join(MARKS.get(cell, ".") for cell in cells), None
