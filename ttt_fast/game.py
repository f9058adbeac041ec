"""The game, and a position in it. Cells are numbered row by row from 0. Standard library only.

`Game` alone says what the lines and the symmetries are, which moves are legal, and what a completed line means.
An engine copies those facts into structures of its own.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from ttt_fast.errors import InputError, check_choice, check_range, quoted
from ttt_fast.lazy import lazy

MIN_SIDE, MAX_SIDE = 3, 26
X, O = 0, 1  # noqa: E741
EMPTY = 2  # the owner of an open cell
SIDES = ("x", "o")
OUTCOMES = ("x", "draw", "o")  # an outcome is an index into this, and every triple of counts or odds has its order
X_WINS, DRAW, O_WINS = range(3)
NO_MOVE = -1  # in a record of games: the game was already over
TIE = 1e-13  # odds that differ by less are equal but for rounding
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))  # as steps down and to the right, in scan order
STANDARD, GRAVITY, MISERE = "standard", "gravity", "misere"

Cells = tuple[int, ...]
Size = str | tuple[int, int]


@dataclass(frozen=True)
class Game:
    rows: int
    columns: int
    k: int
    first: int = X
    variant: str | None = None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Without the tables that it has computed, since it goes with every question to a bot's process."""
        return Game, (self.rows, self.columns, self.k, self.first, self.variant)

    def __str__(self) -> str:
        return f"{self.size}, {rules_text(self.k, self.variant)}"

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def size(self) -> str:
        return f"{self.rows}x{self.columns}"

    @property
    def has_gravity(self) -> bool:
        """Then a cell may be played only once the cell below it is taken."""
        return self.variant == GRAVITY

    def legal_moves(self, open_cells: Sequence[int]) -> Sequence[int]:
        """Those of a position's open cells that may be played."""
        if not self.has_gravity:
            return open_cells
        return sorted({cell % self.columns: cell for cell in open_cells}.values())

    @property
    def line_worth(self) -> int:
        """To whoever completes a line: 1 for a win, or -1 for a loss."""
        return -1 if self.variant == MISERE else 1

    @property
    def line_outcomes(self) -> tuple[int, int]:
        """How the game ends when X completes a line, and when O does."""
        return (X_WINS, O_WINS) if self.line_worth > 0 else (O_WINS, X_WINS)

    @property
    def marks_never_harm(self) -> bool:
        """Whether one more mark is always as good as none. Search by threats rests on that."""
        return not self.has_gravity and self.line_worth > 0

    @property
    def is_connect_four(self) -> bool:
        """On any board that fits in a word with a spare row, as its own solver needs."""
        return self.has_gravity and self.k == 4 and self.cells + self.columns < 64 and self.rows <= 16

    @lazy
    def tracks(self) -> tuple[list[Cells], ...]:
        """For each direction, its whole rows, columns or diagonals."""
        found = []
        for down, right in DIRECTIONS:
            by_offset: dict[int, list[int]] = {}
            for cell in range(self.cells):
                row, column = divmod(cell, self.columns)
                by_offset.setdefault(column * down - row * right, []).append(cell)
            found.append([tuple(track) for track in by_offset.values()])
        return tuple(found)

    @lazy
    def lines(self) -> tuple[Cells, ...]:
        """Every k cells in a row. In scan order: by direction, and then by lowest cell."""
        found: list[Cells] = []
        for tracks in self.tracks:
            found += sorted(track[at : at + self.k] for track in tracks for at in range(len(track) - self.k + 1))
        return tuple(found)

    @lazy
    def line_masks(self) -> tuple[int, ...]:
        return tuple(map(mask_of, self.lines))

    @lazy
    def _first_cells(self) -> dict[int, int]:
        """For each step from one cell of a line to the next, a bitboard of the cells at which such lines begin."""
        found: dict[int, int] = {}
        for first, second, *_ in self.lines:
            found[second - first] = found.get(second - first, 0) | (1 << first)
        return found

    def has_line(self, marks: int) -> bool:
        """Whether that bitboard holds all the cells of some line."""
        if marks.bit_count() < self.k:
            return False
        for step, firsts in self._first_cells.items():
            for distance in range(0, self.k * step, step):
                firsts &= marks >> distance
            if firsts:
                return True
        return False

    @lazy
    def lines_through(self) -> tuple[Cells, ...]:
        """For each cell, the numbers of its lines."""
        through: list[list[int]] = [[] for _ in range(self.cells)]
        for number, line in enumerate(self.lines):
            for cell in line:
                through[cell].append(number)
        return tuple(map(tuple, through))

    @lazy
    def symmetries(self) -> tuple[Cells, ...]:
        """Each rotation or reflection of the board, as the cell that each cell goes to. The identity is first."""
        rows, columns = range(self.rows), range(self.columns)
        downs = [rows] if self.has_gravity else [rows, rows[::-1]]
        mirrors = [[(r, c) for r in down for c in across] for down in downs for across in (columns, columns[::-1])]
        if self.rows == self.columns and not self.has_gravity:
            mirrors += [[(c, r) for r, c in mirror] for mirror in mirrors]
        return tuple(tuple(r * self.columns + c for r, c in mirror) for mirror in mirrors)

    def distance_from_center(self, cell: int) -> float:
        return math.dist(divmod(cell, self.columns), ((self.rows - 1) / 2, (self.columns - 1) / 2))

    def neighbours(self, cell: int) -> Cells:
        row, column = divmod(cell, self.columns)
        return tuple(
            r * self.columns + c
            for r in range(max(row - 1, 0), min(row + 2, self.rows))
            for c in range(max(column - 1, 0), min(column + 2, self.columns))
            if (r, c) != (row, column)
        )


_shared_game = cache(Game)  # so that a million boards of one game find its lines once


def new_game(size: Size | None = None, k: int | None = None, first: int = X, variant: str | None = None) -> Game:
    variant = read_variant(variant)
    rows, columns = read_size(usual_size(variant) if size is None else size)
    if k is None:
        k = min(max(rows, columns), 4) if variant == GRAVITY else min(rows, columns, 5)
    check_range(f"k on a {rows}x{columns} board", k, 2, max(rows, columns))
    return _shared_game(rows, columns, int(k), first, variant)


def read_variant(variant: str | None) -> str | None:
    """None for the standard game."""
    name = STANDARD if variant is None else str(variant).strip().lower().replace("\u00e8", "e")
    check_choice("the variant", name, (STANDARD, GRAVITY, MISERE))
    return None if name == STANDARD else name


def usual_size(variant: str | None) -> str:
    return "6x7" if read_variant(variant) == GRAVITY else "3x3"


def rules_text(k: int, variant: str | None) -> str:
    return f"k={k}, {variant}" if variant else f"k={k}"


def read_size(size: Size) -> tuple[int, int]:
    text = "x".join(map(str, size)) if isinstance(size, tuple | list) else str(size)
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[x*\u00d7]\s*([0-9]{1,9})\s*)?", text, re.IGNORECASE)
    if not match:
        raise InputError(f"the size must be rows x columns, such as 4x5, not {quoted(text)}")
    rows, columns = int(match[1]), int(match[2] or match[1])
    if min(rows, columns) < MIN_SIDE or max(rows, columns) > MAX_SIDE:
        raise InputError(f"a board has {MIN_SIDE} to {MAX_SIDE} rows and columns, not {rows}x{columns}")
    return rows, columns


@dataclass(frozen=True)
class Position:
    game: Game
    marks: tuple[int, int] = (0, 0)  # X's and O's cells, a bit for each
    moves: Cells = field(default=(), compare=False)  # those that `play` has made since it was given as a board

    @classmethod
    def from_flat(cls, game: Game, flat: str) -> "Position":
        """From an X, an O or a dot for each cell. It need not be legal."""
        x, o = (mask_of(cell for cell, mark in enumerate(flat) if mark == side) for side in "XO")
        return cls(game, (x, o))

    def __str__(self) -> str:
        flat, width = self.flat, self.game.columns
        return "/".join(flat[i : i + width] for i in range(0, len(flat), width))

    @property
    def flat(self) -> str:
        x, o = self.marks
        return "".join("X" if (x >> cell) & 1 else "O" if (o >> cell) & 1 else "." for cell in range(self.game.cells))

    @property
    def ply(self) -> int:
        """The number of moves made."""
        return (self.marks[X] | self.marks[O]).bit_count()

    @property
    def mover(self) -> int:
        return (self.game.first + self.ply) % 2

    @property
    def turn(self) -> str:
        return SIDES[self.mover]

    @lazy
    def open_cells(self) -> Cells:
        return tuple(cells_of(((1 << self.game.cells) - 1) & ~(self.marks[X] | self.marks[O])))

    @property
    def legal_moves(self) -> Sequence[int]:
        return () if self.result else self.game.legal_moves(self.open_cells)

    @lazy
    def result(self) -> str | None:
        """One of OUTCOMES, or None while the game goes on."""
        for side in (X, O):
            if self.game.has_line(self.marks[side]):
                return OUTCOMES[self.game.line_outcomes[side]]
        return None if self.ply < self.game.cells else "draw"

    def whole_lines(self, side: int) -> list[int]:
        """The lines that `side` has completed, as bitboards."""
        return [line for line in self.game.line_masks if not line & ~self.marks[side]]

    @property
    def cells_in_lines(self) -> Cells:
        """Those of every completed line."""
        lines = self.whole_lines(X) + self.whole_lines(O) if self.result else []
        return tuple(sorted({cell for line in lines for cell in cells_of(line)}))

    def play(self, cell: int) -> "Position":
        if self.result:
            raise InputError(f"cell {cell} is played after the game is over")
        if not 0 <= cell < self.game.cells:
            raise InputError(f"there is no cell {cell}: cells are numbered 0 to {self.game.cells - 1}")
        x, o = self.marks
        if ((x | o) >> cell) & 1:
            raise InputError(f"cell {cell} is already taken")
        below = cell + self.game.columns
        if self.game.has_gravity and below < self.game.cells and not ((x | o) >> below) & 1:
            raise InputError(f"cell {cell} has an open cell below it")
        marks = (x, o | (1 << cell)) if self.mover == O else (x | (1 << cell), o)
        return Position(self.game, marks, (*self.moves, cell))

    def open_lines(self, side: int) -> list[int]:
        """The lines that `side` can still make, each as a mask of the places it lacks. Place i is open_cells[i]."""
        place = {cell: i for i, cell in enumerate(self.open_cells)}
        free = (line for line in self.game.line_masks if not line & self.marks[1 - side])
        return sorted({mask_of(place[cell] for cell in cells_of(line & ~self.marks[side])) for line in free})

    def image(self, symmetry: Cells) -> "Position":
        x, o = (mask_of(symmetry[cell] for cell in cells_of(marks)) for marks in self.marks)
        return Position(self.game, (x, o))

    @lazy
    def symmetries(self) -> list[Cells]:
        """Those of the game's that leave this position as it is. The identity is first."""
        identity, *others = self.game.symmetries
        return [identity, *(symmetry for symmetry in others if self.image(symmetry) == self)]

    def place_symmetries(self) -> list[Cells]:
        """The same, each as the place that each place goes to."""
        place = {cell: i for i, cell in enumerate(self.open_cells)}
        return [tuple(place[symmetry[cell]] for cell in self.open_cells) for symmetry in self.symmetries]

    def mirror_images(self, cell: int) -> Cells:
        """The cells that are just as good as this one here, itself among them. The lowest is first."""
        return tuple(sorted({symmetry[cell] for symmetry in self.symmetries}))

    def turned(self, moves: Cells, first: int) -> Cells:
        """The same moves from here, turned or reflected to begin with `first`: a mirror image of their own first."""
        symmetry = next(each for each in self.symmetries if each[moves[0]] == first)
        return tuple(symmetry[cell] for cell in moves)


def win_for(side: int) -> int:
    """The outcome in which `side` wins."""
    return X_WINS if side == X else O_WINS


def read_sides(side: str) -> tuple[int, ...]:
    check_choice("the side", side, (*SIDES, "both"))
    return (X, O) if side == "both" else (SIDES.index(side),)


def check_goes_on(start: Position) -> None:
    if start.result:
        ending = "a draw" if start.result == "draw" else f"{start.result.upper()} has won"
        raise InputError(f"the game on {start} is over: {ending}")


def mask_of(cells: Iterable[int]) -> int:
    """A bitboard: bit i is set if cell i is in the set."""
    return sum(1 << cell for cell in cells)


def cells_of(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1
