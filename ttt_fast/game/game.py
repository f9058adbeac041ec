"""An m,n,k game: its cells, lines and symmetries. Cells are numbered row by row from 0."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from ttt_fast.errors import InputError, check_range, quoted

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
