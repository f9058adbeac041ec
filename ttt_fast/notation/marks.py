"""What the signs and numbers in a board or a file stand for, and what a user can say about that."""

import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from ttt_fast.errors import InputError, quoted

Marks = tuple[str, ...]  # what stands for X, for O and for an empty cell
MARKS = {
    **dict.fromkeys("x\u274c\u2715\u2716\u2717\u00d7", "X"),
    **dict.fromkeys("o\u2b55\u25cb\u25ef", "O"),
    **dict.fromkeys(["", *".-_b*#\u00b7\u2b1c\u2b1b\u25a1", "none", "null"], "."),
}
DASHES = dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-")  # which word processors put in place of a hyphen
USUAL_NUMBERS: tuple[Marks, ...] = (("1", "2", "0"), ("1", "-1", "0"))
# What a column of games can hold, and the names that need no --columns, most trusted first.
ROLES = {
    "moves": ("moves", "actions", "movelist", "movehistory", "movesequence", "history", "sequence"),
    "game": ("gameid", "game", "gamenumber", "gameno", "gameindex", "matchid", "match", "episodeid", "episode", "id"),
    "move": ("cell", "square", "action", "move", "position"),
    "row": ("row",),
    "column": ("column", "col"),
    "ply": ("movenumber", "moveno", "movenum", "moveindex", "moveid", "ply", "step", "turnnumber", "turn"),
    "player": ("mark", "symbol", "player", "side", "turn"),
    "first": ("first", "firstplayer", "starter", "startingplayer"),
    "winner": ("winner", "result", "outcome"),
    "count": ("count",),
    "x": ("x", "xplayer", "playerx"),
    "o": ("o", "oplayer", "playero"),
    "opening": ("openingmoves",),
}
Columns = str | Mapping[str, str | None]  # as users give them
Renamed = Mapping[str, str]  # for some roles, the plain name of the column; "" if no column is to have that role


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


class Dialect(NamedTuple):
    one_based: bool = False
    marks: Marks | None = None
    renamed: Renamed = MappingProxyType({})
    zero_based: bool = False  # whether each number in the moves is a column, from 0


def read_dialect(
    one_based: bool, marks: str | Iterable[Any] | None, columns: Columns | None, zero_based: bool = False
) -> Dialect:
    if one_based and zero_based:
        raise InputError("--one-based and --zero-based say opposite things: give one")
    return Dialect(one_based, read_marks(marks), {} if columns is None else _read_columns(columns), zero_based)


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def _read_columns(columns: Columns) -> Renamed:
    if isinstance(columns, Mapping):
        pairs = [[str(role), "" if name is None else str(name)] for role, name in columns.items()]
    else:
        pairs = [pair.split("=", 1) for pair in re.split(r",(?=[^,=]*=)", str(columns))]  # a name may hold a comma
    renamed = {}
    for pair in pairs:
        role = plain_name(pair[0])
        if len(pair) != 2 or not (role in ROLES or re.fullmatch("move[0-9]{1,3}", role)):
            raise InputError(
                f"--columns takes ROLE=NAME, as in game=ID,move=Square, not {quoted('='.join(pair))}. "
                f"The roles are {', '.join(ROLES)}, and move1, move2 ..."
            )
        if role in renamed:
            raise InputError(f"--columns gives {role} twice")
        renamed[role] = plain_name(pair[1])
    return renamed
