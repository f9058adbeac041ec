"""What a user can say about a file: what its numbers mean, and what its columns are called."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ttt_fast.errors import InputError, quoted
from ttt_fast.notation.marks import Marks, read_marks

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
}
Columns = str | Mapping[str, str | None]  # as users give them
Renamed = Mapping[str, str]  # for some roles, the plain name of the column; "" if no column is to have that role


class Dialect(NamedTuple):
    one_based: bool
    marks: Marks | None
    renamed: Renamed


def read_dialect(one_based: bool, marks: str | Iterable[Any] | None, columns: Columns | None) -> Dialect:
    return Dialect(one_based, read_marks(marks), {} if columns is None else _read_columns(columns))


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
