"""A batch of positions at one depth: what every player is asked about."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game.position import EMPTY, Position
from ttt_fast.kernels.base.keys import ABSENT, HALF, Words, key_width, place_numbers
from ttt_fast.kernels.base.pointers import Pointer, integers
from ttt_fast.kernels.referee.boards import draw_cells, put_marks
from ttt_fast.kernels.referee.wins import find_wins, open_lines_of

# What a pass carries: counts of games, chances as floats, or chances as Fractions.
Numbers = type[np.int64] | type[np.float64] | type[np.object_]
Array = NDArray[Any]


@dataclass(frozen=True)
class Positions:
    """Positions `depth` moves after `start`, as keys (see kernels/base/keys.py)."""

    start: Position
    depth: int
    keys: Words

    @classmethod
    def of(cls, start: Position, position: Position) -> "Positions":
        keys = np.zeros((1, key_width(len(start.open_cells))), np.int64)
        for place, cell in enumerate(start.open_cells):
            for side, marks in enumerate(position.marks):
                keys[0, place // HALF] |= np.int64((marks >> cell) & 1) << (place % HALF + side * HALF)
        return cls(start, position.ply - start.ply, keys)

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, chosen: slice | Array) -> "Positions":
        if isinstance(chosen, np.ndarray) and chosen.dtype != np.bool_:
            return Positions(self.start, self.depth, self.keys.take(chosen, 0))  # much faster than indexing
        return Positions(self.start, self.depth, self.keys[chosen])

    @property
    def mover(self) -> int:
        return (self.start.mover + self.depth) % 2

    @property
    def moves(self) -> int:
        return len(self.start.open_cells) - self.depth

    def owners(self) -> NDArray[np.uint8]:
        """[position, place]: X, O or EMPTY."""
        bits = np.unpackbits(self.keys.astype("<i8").view(np.uint8), axis=1, bitorder="little")
        bits = bits.reshape(*self.keys.shape, 2, HALF)
        return (EMPTY - 2 * bits[:, :, 0] - bits[:, :, 1]).reshape(len(self), -1)[:, : len(self.start.open_cells)]

    def open_places(self) -> Words:
        """[move, position]: each position's open places, lowest first. A *move* is an index into these."""
        return np.nonzero(self.owners() == EMPTY)[1].reshape(len(self), self.moves).T

    def open_cells(self) -> Words:
        """[move, position]: the cells of `open_places`."""
        return np.array(self.start.open_cells)[self.open_places()]

    def boards(self, row_end: str = "") -> NDArray[np.bytes_]:
        """Each board as text, with `row_end` between its rows."""
        letters = self._written(ord("X"), ord("O"), ord("."), row_end)
        return letters.view(f"S{letters.shape[1]}")[:, 0]

    def board(self, at: int) -> str:
        """One of them, for a message."""
        return self[at : at + 1].boards("/")[0].decode()

    def grids(self) -> NDArray[np.int8]:
        """[position, row, column]: 1 for the mover's marks, -1 for the other's and 0 for open cells."""
        x, game = 1 - 2 * self.mover, self.start.game
        return self._written(x, -x, 0, "").reshape(-1, game.rows, game.columns)

    def _written(self, x: int, o: int, empty: int, row_end: str) -> NDArray[np.int8]:
        of_start, columns = _start_written(self.start, x, o, empty, row_end)
        rows = np.frombuffer(of_start * len(self), np.int8).reshape(-1, len(of_start))
        put_marks(*self.keys.shape, Pointer(self.keys), columns, x, o, len(of_start), Pointer(rows))
        return rows

    def first_illegal(self, cells: Array) -> int | None:
        """The first position i in which cells[i] is not an open cell."""
        place_of = place_numbers(self.start)
        places = np.where(
            (cells >= 0) & (cells < len(place_of)), place_of.take(cells.astype(np.int64), mode="clip"), ABSENT
        )
        words = self.keys[np.arange(len(self)), places // HALF]
        is_illegal = (places == ABSENT) | (((words | (words >> HALF)) >> (places % HALF)) & 1 == 1)
        return int(is_illegal.argmax()) if is_illegal.any() else None

    def drawn_cells(self, weights: Array, draws: NDArray[np.float64]) -> Words:
        """[position]: an open cell, with chances in proportion to weights[position, cell].

        It is ABSENT where an open cell's weight is negative or not finite, or all are 0.
        """
        cells, open_cells = np.empty(len(self), np.int64), self.start.open_cells
        draw_cells(
            len(self),
            len(open_cells),
            Pointer(self.keys),
            integers(open_cells),
            weights.shape[1],
            Pointer(weights),
            Pointer(draws),
            Pointer(cells),
        )
        return cells

    def after(self, places: Words) -> "Positions":
        """The positions after one move: in position i, the mover marks places[i]."""
        keys = self.keys.copy()
        keys[np.arange(len(keys)), places // HALF] |= 1 << (places % HALF + self.mover * HALF)
        return Positions(self.start, self.depth + 1, keys)

    def won_by(self, places: Words) -> NDArray[np.bool_]:
        """[position]: whether the move that led here completed a line. In position i, it was on places[i]."""
        won = np.empty(len(self), np.bool_)
        find_wins(open_lines_of(self.start), Pointer(self.keys), 1 - self.mover, np.ascontiguousarray(places), won)
        return won


@lru_cache(16)
def _start_written(start: Position, x: int, o: int, empty: int, row_end: str) -> tuple[bytearray, Pointer]:
    """The start with those bytes for its cells, and the index there of each place."""
    text = bytearray(str(start).replace("/", row_end).encode())
    columns = integers([cell + cell // start.game.columns * len(row_end) for cell in start.open_cells])
    return text.translate(bytes.maketrans(b"XO.", bytes(value % 256 for value in (x, o, empty)))), columns
