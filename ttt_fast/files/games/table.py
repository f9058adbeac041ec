"""What every format of games is opened as: named columns, whose names alone say how the games are laid out."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

from ttt_fast.errors import InputError, quoted
from ttt_fast.files.parquet import Footer
from ttt_fast.files.paths import PathLike
from ttt_fast.notation.marks import ROLES, Renamed, plain_name

MAX_COUNTED = 10**18  # games, within an int64
_OF_A_MOVE = {"move", "row", "column", "player"}
_PLAIN_MOVE = re.compile(r"move([0-9]{1,3})()")
_FANCY_MOVE = re.compile(r"(?:move|m|ply)([0-9]{1,3})([xo]?)(?:\(row,?col(?:umn)?\))?")
_WANTED = (
    "Games need a column for each move (move1, move2 ...); or one column named moves; "
    "or a row for each move, with a column named game, and one named move (or two, row and column). "
    "If yours have other names, give them as in --columns game=ID,row=R,column=C"
)
_MOST_NAMES_SHOWN = 12
ROWS_A_BATCH = 256  # as Python objects: so few that they stay in the CPU's cache
_ROWS_A_CHUNK = 8192

Rules = tuple[int, str | None]  # k, and the variant
Values = Any  # some of a column: a list, or an Arrow array
Batch = tuple[Sequence[Any], list[Any]]  # the numbers of some rows, and those rows as Python objects


class Chunk(NamedTuple):
    rows: Sequence[Any]  # each one's number, as a message should give it; or the name of its record
    columns: dict[int, Values]


Part = Callable[[Sequence[int]], Iterable[Chunk]]  # reads those columns of some of the rows


class GameLayout(NamedTuple):
    """A column for each move if there are `each_move`; else a list of moves if it has "moves"; else a row a move."""

    roles: dict[str, int]  # each one's column
    each_move: Sequence[int] = ()
    marks: Sequence[str] = ()  # for each of those: "x" or "o" if its name says whose move it is


@dataclass
class Table:
    path: PathLike
    header: Sequence[str]
    renamed: Renamed
    parts: list[Part] = field(default_factory=list)  # which can be read side by side
    size: tuple[int, int] | None = None  # of the board, if a format with no footer gives it
    rules: Rules | None = None  # likewise
    start: str | None = None  # likewise: the board before the first move
    first: str | None = None  # likewise: the side that started every game
    may_resign: bool = False  # so a game may have a winner and no line
    has_apostrophes: bool = False  # one before a name only keeps it text in a spreadsheet
    footer: Footer | None = None
    ours: bool = False  # untouched since we wrote it, so page checksums vouch for its games
    rows: int = 0  # known only for Parquet

    def __post_init__(self) -> None:
        try:
            self.layout = _checked_layout(self.header, self.renamed)
        except InputError as error:
            raise InputError(f"{self.path} {error}") from None

    def where(self, row: Any) -> str:
        return row if isinstance(row, str) else f"{self.path}, row {row}"


def batches(rows: Iterable[Any], first: int = 1, size: int = ROWS_A_BATCH) -> Iterator[Batch]:
    rows = iter(rows)
    while some := list(islice(rows, size)):
        yield range(first, first + len(some)), some
        first += len(some)


def _items_at(rows: list[Any], column: int) -> Iterable[Any]:
    return map(itemgetter(column), rows)


def chunks(
    source: Iterable[Batch], columns: Sequence[int], values_in: Callable[[list[Any], int], Iterable[Any]] = _items_at
) -> Iterator[Chunk]:
    """Turns rows into columns."""
    rows, values = list[Any](), {column: list[Any]() for column in columns}
    for numbers, some in source:
        rows += numbers
        for column in columns:
            values[column] += values_in(some, column)
        if len(rows) >= _ROWS_A_CHUNK:
            yield Chunk(rows, values)
            rows, values = [], {column: [] for column in columns}
    if rows:
        yield Chunk(rows, values)


def layout_of(header: Sequence[str], renamed: Renamed) -> GameLayout | None:
    """The first layout that fits, unless the user has named a column that only another one has."""
    names = list(map(plain_name, header))
    named = {role for role, name in renamed.items() if name and name in names}
    about_the_game = _roles(names, renamed, "winner", "first", "count", "opening")
    if len(players := _roles(names, renamed, "x", "o")) == 2:  # an x alone may mean anything
        about_the_game |= players
    numbered, move = _numbered_moves(names, renamed), roles_of_a_move(header, renamed)
    if numbered and not named & {"moves", "move", "row", "column"}:
        return GameLayout(about_the_game, [at for _, at, _ in numbered], [mark for *_, mark in numbered])
    if move and _roles(names, renamed, "game") and "moves" not in named:
        return GameLayout(move | _roles(names, renamed, "game", "ply", "winner"))
    moves = _roles(names, renamed, "moves")
    return GameLayout(moves | about_the_game) if moves else None


def roles_of_a_move(header: Sequence[str], renamed: Renamed) -> dict[str, int]:
    """Among the fields of one move: where it is, and perhaps whose it is. Empty if they do not say where."""
    names = list(map(plain_name, header))
    where = _roles(names, renamed, "row", "column")
    if len(where) < 2 or renamed.get("move"):
        where = _roles(names, renamed, "move")
    return where | _roles(names, renamed, "player") if where else {}


def _roles(names: list[str], renamed: Renamed, *wanted: str) -> dict[str, int]:
    found = {}
    for role in wanted:
        choices = [renamed[role]] if role in renamed else [name for name in ROLES[role] if name not in renamed.values()]
        if columns := [names.index(name) for name in choices if name and name in names]:
            found[role] = columns[0]
    return found


def _numbered_moves(names: list[str], renamed: Renamed) -> list[tuple[int, int, str]]:
    """Each one's number, column and mark, in the order of play."""
    role_of = {name: role for role, name in renamed.items() if name}
    names = [role_of.get(name, "" if name in renamed else name) for name in names]
    for pattern in (_PLAIN_MOVE, _FANCY_MOVE):
        matches = enumerate(map(pattern.fullmatch, names))
        if found := [(int(match[1]), at, match[2]) for at, match in matches if match]:
            return sorted(found)
    return []


def _checked_layout(header: Sequence[str], renamed: Renamed) -> GameLayout:
    names, layout = list(map(plain_name, header)), layout_of(header, renamed)
    found = f"its columns are {listed(header)}"
    has_lists = layout is not None and "moves" in layout.roles  # whose moves may be objects with keys of their own
    for role, name in renamed.items():
        if name and name not in names and not (has_lists and role in _OF_A_MOVE):
            raise InputError(f"has no column {quoted(name)}, which --columns gives as {role}: {found}")
    has_rounds = any({f"x{name}", f"o{name}"} <= set(names) for name in ("row", "move", "cell"))
    if has_rounds and (not layout or has_lists) and "moves" not in [*names, *renamed]:
        raise InputError(f"has rows that hold two moves, X's and O's: give each move a row of its own; {found}")
    if not layout:
        raise InputError(f"is not a file of games: {found}. {_WANTED}")
    for role, name in renamed.items():
        if name and role in ROLES and role not in layout.roles and not (has_lists and role in _OF_A_MOVE):
            raise InputError(f"is laid out so that no column is read as {role}: leave {role}= out of --columns")
    numbers = [number for number, *_ in _numbered_moves(names, renamed)] if layout.each_move else []
    for wanted, number in enumerate(numbers, min([1, *numbers])):
        if number != wanted:
            fault = f"no column move{wanted}" if number > wanted else f"more than one column move{number}"
            raise InputError(f"has {fault}: {found}")
    for column in layout.roles.values():
        if names.count(names[column]) > 1:
            raise InputError(f"has more than one column {header[column]}")
    return layout


def listed(names: Sequence[str]) -> str:
    more = " ..." if len(names) > _MOST_NAMES_SHOWN else ""
    return ", ".join(quoted(name, 30) for name in names[:_MOST_NAMES_SHOWN]) + more or "none"
