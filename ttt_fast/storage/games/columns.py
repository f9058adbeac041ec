"""Finds the layout of a table of games, from the names of its columns alone."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ttt_fast.errors import InputError, quoted
from ttt_fast.storage.paths import PathLike

# What each role's column may be called, most trusted name first.
_NAMES = {
    "moves": ("moves", "actions", "movelist", "movehistory", "movesequence", "history", "sequence"),
    "game": ("gameid", "game", "gamenumber", "gameno", "gameindex", "matchid", "match", "episodeid", "episode", "id"),
    "move": ("cell", "square", "action", "move", "position"),
    "row": ("row",),
    "column": ("column", "col"),
    "order": ("movenumber", "moveno", "movenum", "moveindex", "moveid", "ply", "step", "turnnumber", "turn"),
    "player": ("mark", "symbol", "player", "side", "turn"),
    "starter": ("first", "firstplayer", "starter", "startingplayer"),
    "winner": ("winner", "result", "outcome"),
    "copies": ("count",),
}
_PLAIN_MOVE = re.compile(r"move([0-9]{1,3})()")
_FANCY_MOVE = re.compile(r"(?:move|m|ply)([0-9]{1,3})([xo]?)(?:\(row,?col(?:umn)?\))?")
_WANTED = (
    "Games need a column for each move (move1, move2 ...); or one column named moves; "
    "or a row for each move, with a column named game, and one named move (or two, row and column)"
)
_MOST_NAMES_SHOWN = 12


class Layout(NamedTuple):
    """A column for each move if there are `each_move`; else a list of moves if it has "moves"; else a row a move."""

    roles: dict[str, int]  # each one's column
    each_move: Sequence[int] = ()
    marks: Sequence[str] = ()  # for each of those: "x" or "o" if its name says whose move it is


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def _roles(names: Sequence[str], *wanted: str) -> dict[str, int]:
    found = {role: [names.index(name) for name in _NAMES[role] if name in names] for role in wanted}
    return {role: columns[0] for role, columns in found.items() if columns}


def roles_of_a_move(header: Sequence[str]) -> dict[str, int]:
    """Among the fields of one move: where it is, and perhaps whose it is. Empty if they do not say where."""
    names = list(map(plain_name, header))
    pair = _roles(names, "row", "column")
    where = pair if len(pair) == 2 else _roles(names, "move")
    return where and where | _roles(names, "player")


def _numbered_moves(names: Sequence[str]) -> list[tuple[int, int, str]]:
    """Each one's number, column and mark, in the order of play."""
    for pattern in (_PLAIN_MOVE, _FANCY_MOVE):
        found = [(int(each[1]), at, each[2]) for at, name in enumerate(names) if (each := pattern.fullmatch(name))]
        if found:
            return sorted(found)
    return []


def layout_of(header: Sequence[str]) -> Layout | None:
    names = list(map(plain_name, header))
    about_the_game = _roles(names, "winner", "starter", "copies")
    if moves := _numbered_moves(names):
        return Layout(about_the_game, [at for _, at, _ in moves], [mark for *_, mark in moves])
    if (move := roles_of_a_move(header)) and _roles(names, "game"):
        return Layout(move | _roles(names, "game", "order", "winner"))
    return Layout(moves_column | about_the_game) if (moves_column := _roles(names, "moves")) else None


def required_layout(path: PathLike, header: Sequence[str]) -> Layout:
    if not (layout := layout_of(header)):
        raise InputError(f"{path} is not a file of games: its columns are {listed(header)}. {_WANTED}")
    names = list(map(plain_name, header))
    numbers = [number for number, *_ in _numbered_moves(names)]
    for wanted, number in enumerate(numbers, min([1, *numbers])):
        if number != wanted:
            fault = f"no column move{wanted}" if number > wanted else f"more than one column move{number}"
            raise InputError(f"{path} has {fault}: its columns are {listed(header)}")
    for column in layout.roles.values():
        if names.count(names[column]) > 1:
            raise InputError(f"{path} has more than one column {header[column]}")
    return layout


def listed(names: Sequence[str]) -> str:
    more = " ..." if len(names) > _MOST_NAMES_SHOWN else ""
    return ", ".join(quoted(name, 30) for name in names[:_MOST_NAMES_SHOWN]) + more or "none"
