"""An m,n,k game: its cells, lines and symmetries. Cells are numbered row by row from 0."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from ttt_fast.errors import InputError, check_choice, check_range, quoted
from ttt_fast.lazy import lazy

MIN_SIDE, MAX_SIDE = 3, 26

Cells = tuple[int, ...]
Size = str | tuple[int, int]


@dataclass(frozen=True)
class Game:
    rows: int
    columns: int
    k: int

    def __str__(self) -> str:
        return f"{self.rows}x{self.columns}, k={self.k}"

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def size(self) -> str:
        return f"{self.rows}x{self.columns}"


def new_game(size: Size | None = None, k: int | None = None) -> Game:
    rows, columns = read_size(size) if size is not None else (3, 3)
    if k is None:
        k = min(rows, columns, 5)
    check_range(f"k on a {rows}x{columns} board", k, 2, max(rows, columns))
    return Game(rows, columns, int(k))


def read_size(size: Size) -> tuple[int, int]:
    text = "x".join(map(str, size)) if isinstance(size, tuple | list) else str(size)
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[x*\u00d7]\s*([0-9]{1,9})\s*)?", text, re.IGNORECASE)
    if not match:
        raise InputError(f"the size must be rows x columns, such as 4x5, not {quoted(text)}")
    rows, columns = int(match[1]), int(match[2] or match[1])
    if min(rows, columns) < MIN_SIDE or max(rows, columns) > MAX_SIDE:
        raise InputError(f"a board has {MIN_SIDE} to {MAX_SIDE} rows and columns, not {rows}x{columns}")
    return rows, columns


@cache
def lines(game: Game) -> tuple[Cells, ...]:
    """In scan order: rows, columns, falling diagonals, rising diagonals, each kind by its lowest cell."""
    last = game.k - 1
    return tuple(
        tuple((row + i * down) * game.columns + column + i * right for i in range(game.k))
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
        for row in range(game.rows - last * down)
        for column in range(game.columns)
        if 0 <= column + last * right < game.columns
    )


@cache
def line_masks(game: Game) -> tuple[int, ...]:
    return tuple(mask_of(line) for line in lines(game))


@cache
def lines_through(game: Game) -> tuple[Cells, ...]:
    """For each cell, the numbers of its lines."""
    through: list[list[int]] = [[] for _ in range(game.cells)]
    for number, line in enumerate(lines(game)):
        for cell in line:
            through[cell].append(number)
    return tuple(map(tuple, through))


def neighbours(game: Game, cell: int) -> Cells:
    row, column = divmod(cell, game.columns)
    return tuple(
        r * game.columns + c
        for r in range(max(row - 1, 0), min(row + 2, game.rows))
        for c in range(max(column - 1, 0), min(column + 2, game.columns))
        if (r, c) != (row, column)
    )


@cache
def symmetries(game: Game) -> tuple[Cells, ...]:
    """Each rotation or reflection of the board, as the cell that each cell goes to. The identity is first."""
    rows, columns = range(game.rows), range(game.columns)
    mirrors = [
        [(r, c) for r in down for c in across] for down in (rows, rows[::-1]) for across in (columns, columns[::-1])
    ]
    if game.rows == game.columns:
        mirrors += [[(c, r) for r, c in mirror] for mirror in mirrors]
    return tuple(tuple(r * game.columns + c for r, c in mirror) for mirror in mirrors)


def mask_of(cells: Iterable[int]) -> int:
    """A bitboard: bit i is set if cell i is in the set."""
    return sum(1 << cell for cell in cells)


def cells_of(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


X, O = 0, 1  # noqa: E741
EMPTY = 2  # the owner of an open cell
SIDES = ("x", "o")
OUTCOMES = ("x", "draw", "o")  # an outcome is an index into this, and every triple of counts or odds has its order
DRAW = 1
NO_MOVE = -1  # in a record of games: the game was already over
TIE = 1e-13  # odds that differ by less are equal but for rounding


@dataclass(frozen=True)
class Position:
    game: Game
    marks: tuple[int, int] = (0, 0)  # X's and O's cells, a bit for each
    first: int = X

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
        return (self.first + self.ply) % 2

    @lazy
    def open_cells(self) -> Cells:
        return tuple(cells_of(((1 << self.game.cells) - 1) & ~(self.marks[X] | self.marks[O])))

    @lazy
    def result(self) -> str | None:
        """One of OUTCOMES, or None while the game goes on."""
        for side in (X, O):
            if self.whole_lines(side):
                return SIDES[side]
        return None if self.open_cells else "draw"

    def whole_lines(self, side: int) -> list[int]:
        """The lines that `side` has completed, as bitboards."""
        return [line for line in line_masks(self.game) if not line & ~self.marks[side]]

    def play(self, cell: int) -> "Position":
        if self.result:
            raise InputError(f"cell {cell} is played after the game is over")
        if not 0 <= cell < self.game.cells:
            raise InputError(f"there is no cell {cell}: cells are numbered 0 to {self.game.cells - 1}")
        if cell not in self.open_cells:
            raise InputError(f"cell {cell} is already taken")
        x, o = self.marks
        return Position(self.game, (x, o | (1 << cell)) if self.mover == O else (x | (1 << cell), o), self.first)

    def open_lines(self, side: int) -> list[int]:
        """The lines that `side` can still make, each as a mask of the places it lacks. Place i is open_cells[i]."""
        place = {cell: i for i, cell in enumerate(self.open_cells)}
        free = (line for line in line_masks(self.game) if not line & self.marks[1 - side])
        return sorted({mask_of(place[cell] for cell in cells_of(line & ~self.marks[side])) for line in free})

    def open_symmetries(self) -> list[Cells]:
        """The symmetries that leave this position unchanged, each as the place that each place goes to.

        The identity is first.
        """
        place = {cell: i for i, cell in enumerate(self.open_cells)}
        return [
            tuple(place[image[cell]] for cell in self.open_cells)
            for image in symmetries(self.game)
            if all(mask_of(image[cell] for cell in cells_of(marks)) == marks for marks in self.marks)
        ]


def win_for(side: int) -> int:
    """The outcome in which `side` wins."""
    return 2 * side


def read_sides(side: str) -> tuple[int, ...]:
    check_choice("the side", side, (*SIDES, "both"))
    return (X, O) if side == "both" else (SIDES.index(side),)


def check_goes_on(start: Position) -> None:
    if start.result:
        ending = "a draw" if start.result == "draw" else f"{start.result.upper()} has won"
        raise InputError(f"the game on {start} is over: {ending}")
