"""A batch of positions at one depth: what every player is asked about."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game.position import EMPTY, Position
from ttt_fast.kernels.base.keys import HALF, Words, key_width
from ttt_fast.kernels.base.pointers import Pointer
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
        start = self.start
        letters = np.tile(np.frombuffer(str(start).replace("/", row_end).encode(), np.uint8), (len(self), 1))
        at = [cell + cell // start.game.columns * len(row_end) for cell in start.open_cells]
        letters[:, at] = np.frombuffer(b"XO.", np.uint8)[self.owners()]
        return letters.view(f"S{letters.shape[1]}")[:, 0]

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
