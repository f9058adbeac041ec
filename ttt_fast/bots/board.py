"""The board that a bot is given."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar

from ttt_fast.game import Game


class BotBoard(str):
    """The cells row by row, such as "XO..X...O". It also says whose turn it is, and what the game is."""

    __slots__ = ("_told",)
    turn: ClassVar[str]  # "X" or "O"
    size: ClassVar[tuple[int, int]]  # rows, columns
    k: ClassVar[int]
    variant: ClassVar[str | None]
    _game: ClassVar[Game]
    _told: tuple[Callable[[int], list[int]], int]  # a function that gives a game's moves, and its argument for this one

    @property
    def moves(self) -> list[int]:
        """This game's cells in order, with the opening's."""
        moves_of, game = self._told
        return moves_of(game)

    @property
    def last(self) -> int | None:
        """The last of the moves."""
        return next(reversed(self.moves), None)

    @property
    def open(self) -> list[int]:
        """The cells that may be played."""
        return list(self._game.legal_moves([cell for cell, mark in enumerate(self) if mark == "."]))

    def grid(self, x: Any = "X", o: Any = "O", empty: Any = ".", bottom_up: bool = False) -> list[list[Any]]:
        """A new list of rows, with those values for the marks. The top row is first, unless `bottom_up` is set."""
        values, columns = {"X": x, "O": o, ".": empty}, self.size[1]
        rows = [[values[mark] for mark in self[first : first + columns]] for first in range(0, len(self), columns)]
        return rows[::-1] if bottom_up else rows

    def cell(self, row: int, column: int) -> int:
        """The number of the cell in that row and column, both from 0."""
        rows, columns = self.size
        if not (0 <= row < rows and 0 <= column < columns):
            raise IndexError(f"a {rows}x{columns} board has no row {row}, column {column}: both count from 0")
        return operator.index(row) * columns + operator.index(column)

    def drop(self, column: int) -> int:
        """The lowest open cell of that column, which counts from 0: where a mark falls under gravity."""
        rows, columns = self.size
        if not 0 <= column < columns:
            raise IndexError(f"a {rows}x{columns} board has no column {column}: they count from 0")
        row = self[column::columns].rfind(".")
        if row < 0:
            raise ValueError(f"column {column} is full")
        return self.cell(row, column)

    def __reduce__(self) -> tuple[Any, ...]:
        """A bot may pickle its boards, and whoever reads them needs only the text."""
        return str, (str(self),)

    def __copy__(self, memo: object = None) -> "BotBoard":
        return self

    __deepcopy__ = __copy__


@cache
def board_type(game: Game, mover: int) -> type[BotBoard]:
    """What many boards share is kept in a subclass, so that making one costs no more than making a string."""
    shared = {
        "turn": "XO"[mover],
        "size": (game.rows, game.columns),
        "k": game.k,
        "variant": game.variant,
        "_game": game,
    }
    return type("Board", (BotBoard,), {"__slots__": (), **shared})
