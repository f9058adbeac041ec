"""A batch of positions at one depth, and the policy that gives the chance of each move in them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game import EMPTY, O, Position, X, mask_of
from ttt_fast.graph.history import History
from ttt_fast.kernels.base.keys import ABSENT, HALF, Words, key_width, place_numbers
from ttt_fast.kernels.base.pointers import Pointer, integers, zeros
from ttt_fast.kernels.reach import find_outcomes
from ttt_fast.kernels.referee import draw_cells, find_lines, open_lines_of, write_marks

# What a pass carries: counts of games, chances as floats, or chances as Fractions.
Numbers = type[np.int64] | type[np.float64] | type[np.object_]
Array = NDArray[Any]


@dataclass(frozen=True)
class Positions:
    """Positions `depth` moves after `start`, as keys (see kernels/base/keys.py)."""

    start: Position
    depth: int
    keys: Words
    history: History | None = None  # if they are positions of certain games
    games: Words | None = None  # [position]: its row there

    @classmethod
    def of(cls, start: Position, position: Position) -> "Positions":
        keys = np.zeros((1, key_width(len(start.open_cells))), np.int64)
        for place, cell in enumerate(start.open_cells):
            for side, marks in enumerate(position.marks):
                keys[0, place // HALF] |= np.int64((marks >> cell) & 1) << (place % HALF + side * HALF)
        return cls(start, position.ply - start.ply, keys)

    @classmethod
    def at(cls, start: Position, count: int = 1) -> "Positions":
        """That many copies of the start."""
        return cls(start, 0, np.zeros((count, key_width(len(start.open_cells))), np.int64))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, chosen: slice | Array) -> "Positions":
        is_index = isinstance(chosen, np.ndarray) and chosen.dtype != np.bool_
        keys = self.keys.take(chosen, 0) if is_index else self.keys[chosen]  # type: ignore[arg-type]  # take is faster
        return Positions(self.start, self.depth, keys, self.history, None if self.games is None else self.games[chosen])

    def in_games(self, history: History | None, games: Words | None = None) -> "Positions":
        """As those of the given rows of `history`, or of all its rows; or of no games."""
        games = np.arange(len(self)) if games is None else games
        return Positions(self.start, self.depth, self.keys, history, None if history is None else games)

    @property
    def ply(self) -> int:
        return self.start.ply + self.depth

    @property
    def mover(self) -> int:
        return (self.start.mover + self.depth) % 2

    @property
    def move_count(self) -> int:
        return len(self.start.open_cells) - self.depth

    def owners(self) -> NDArray[np.uint8]:
        """[position, place]: X, O or EMPTY."""
        return self._places_as(X, O, EMPTY)

    def open_places(self) -> Words:
        """[move, position]: each position's open places, lowest first. A *move* is an index into these."""
        return np.nonzero(self.owners() == EMPTY)[1].reshape(len(self), self.move_count).T

    def open_cells(self) -> Words:
        """[move, position]: the cells of `open_places`."""
        return np.array(self.start.open_cells)[self.open_places()]

    def playable(self) -> NDArray[np.bool_]:
        """[move, position]: whether that open cell may be played."""
        if not self.start.game.has_gravity:
            return np.broadcast_to(True, (self.move_count, len(self)))
        is_open = self._cells_as(0, 0, 1).view(np.bool_)
        return self.playable_cells()[is_open].reshape(len(self), self.move_count).T

    def playable_cells(self) -> NDArray[np.bool_]:
        """[position, cell]"""
        found, columns = self._cells_as(0, 0, 1).view(np.bool_), self.start.game.columns
        if self.start.game.has_gravity:
            found[:, :-columns] &= ~found[:, columns:]
        return found

    def boards(self, row_end: str = "") -> NDArray[np.bytes_]:
        """Each board as text, with `row_end` between its rows."""
        game, letters = self.start.game, self._cells_as(*b"XO.")
        if row_end:
            rows = np.full((len(self), game.rows, game.columns + 1), ord(row_end), np.uint8)
            rows[:, :, :-1] = letters.reshape(-1, game.rows, game.columns)
            letters = np.ascontiguousarray(rows.reshape(len(self), game.cells + game.rows)[:, :-1])
        return letters.view(f"S{letters.shape[1]}")[:, 0]

    def position(self, at: int) -> Position:
        return Position.from_flat(self.start.game, self[at : at + 1].boards()[0].decode())

    def grids(self) -> NDArray[np.int8]:
        """[position, row, column]: 1 for the mover's marks, -1 for the other's and 0 for open cells."""
        x, o = (1, 255) if self.mover == X else (255, 1)
        return self._cells_as(x, o, 0).view(np.int8).reshape(-1, self.start.game.rows, self.start.game.columns)

    def _places_as(self, *symbols: int) -> NDArray[np.uint8]:
        """[position, place], with a byte each for X, O and empty."""
        places = len(self.start.open_cells)
        out = np.empty(len(self) * places + 16, np.uint8)
        write_marks(len(self), places, Pointer(self.keys), *symbols, Pointer(out))
        return out[:-16].reshape(len(self), places)

    def _cells_as(self, *symbols: int) -> NDArray[np.uint8]:
        if not self.start.ply:
            return self._places_as(*symbols)
        cells = np.tile(np.array([symbols["XO.".index(mark)] for mark in self.start.flat], np.uint8), (len(self), 1))
        cells[:, self.start.open_cells] = self._places_as(*symbols)
        return cells

    def first_illegal(self, cells: Array) -> int | None:
        """The first position i in which cells[i] may not be played."""
        place_of = place_numbers(self.start)
        is_cell = (cells >= 0) & (cells < len(place_of))
        places = np.where(is_cell, place_of.take(cells.astype(np.int64), mode="clip"), ABSENT)
        words = self.keys[np.arange(len(self)), places // HALF]
        is_illegal = (places == ABSENT) | (((words | (words >> HALF)) >> (places % HALF)) & 1 == 1)
        if self.start.game.has_gravity:
            is_illegal |= ~self.playable_cells()[np.arange(len(self)), np.where(is_cell, cells, 0).astype(np.int64)]
        return int(is_illegal.argmax()) if is_illegal.any() else None

    def drawn_by_cell(self, weights: Array, draws: NDArray[np.float64]) -> Words:
        """[position]: a legal move, with chances in proportion to weights[position, cell].

        It is ABSENT where a legal move's weight is negative or not finite, or all are 0.
        """
        if self.start.game.has_gravity:
            weights = np.where(self.playable_cells(), weights, 0)
        cell_at, places = integers(self.start.open_cells), len(self.start.open_cells)
        keys, so_far, cells = Pointer(self.keys), zeros(places, np.float64), zeros(len(self) + places)
        draw_cells(len(self), places, keys, cell_at, weights.shape[1], Pointer(weights), Pointer(draws), so_far, cells)
        return cells.array[: len(self)]

    def after(self, places: Words) -> "Positions":
        """The positions after one move: in position i, the mover marks places[i]."""
        keys = self.keys.copy()
        keys[np.arange(len(keys)), places // HALF] |= 1 << (places % HALF + self.mover * HALF)
        return Positions(self.start, self.depth + 1, keys, self.history, self.games)

    def outcomes(self, hopeful: Collection[int]) -> NDArray[np.int8]:
        """[position]: as `find_outcomes` gives it, for those sides."""
        outcomes, lines = np.empty(len(self), np.int8), open_lines_of(self.start)
        find_outcomes(lines, Pointer(self.keys), self.mover, self.move_count, mask_of(hopeful), outcomes)
        return outcomes

    def board_keys(self) -> Words:
        """The keys that they would have if the start were the empty board."""
        if not self.start.ply:
            return self.keys
        cells = self.start.game.cells
        owners = np.pad(self._cells_as(X, O, EMPTY), ((0, 0), (0, -cells % HALF)), constant_values=EMPTY)
        halves = owners.reshape(len(self), key_width(cells), 1, HALF) == np.array([[X], [O]])
        return np.packbits(halves, bitorder="little").view(np.int64).reshape(len(self), key_width(cells))

    def from_empty_board(self) -> "Positions":
        """The same positions, as those that follow the empty board."""
        return Positions(Position(self.start.game), self.ply, self.board_keys(), self.history, self.games)

    def made_line(self, places: Words) -> NDArray[np.bool_]:
        """[position]: whether the move that led here completed a line. In position i, it was on places[i]."""
        made = np.empty(len(self), np.bool_)
        find_lines(open_lines_of(self.start), Pointer(self.keys), 1 - self.mover, np.ascontiguousarray(places), made)
        return made


# A chance above 0 is never carried as a smaller float than this. The product of two is then still above 0, so nothing
# that can happen underflows to "never".
LEAST_CHANCE = 1e-150


class Policy(ABC):
    name: str
    symmetric = False  # whether turning or mirroring a position turns its moves in the same way
    calls_python = False  # whether it runs a user's code, and so must be asked from one thread
    runs_in: object = None  # the other processes that hold that code, if any. Others can be asked while they work.
    may_forfeit = False  # whether a position's chances may add up to less than 1. The rest is that of a forfeit.
    is_uniform = False  # whether it is known to give all open cells the same chance
    most_asked: float = math.inf  # positions
    remembers = False  # whether it is known to need the positions' history. Without that it raises RemembersError.
    most_replayed: float = math.inf  # positions with their history

    @abstractmethod
    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        """[move, position]: the chance of each open cell, lowest cell first; 0 if it is not playable.

        No game here is over. If `numbers` is np.int64, a weight is instead 1 for a move that has any chance.
        """


class AnyMove(Policy):
    """Gives every legal move a weight of 1: for counting games, and for finding all that an opponent could reach."""

    name, symmetric = "any move", True

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        if positions.start.game.has_gravity:
            return np.ascontiguousarray(positions.playable(), np.int64).astype(numbers, copy=False)
        return np.broadcast_to(np.ones(1, numbers), (positions.move_count, len(positions)))


ANY_MOVE = AnyMove()
Match = tuple[Policy, Policy]  # X's, then O's


def evenly(offered: Array, numbers: Numbers) -> Array:
    """What `Policy.weights` returns, if each of offered[move, position] has the same chance."""
    if numbers is np.int64:
        return np.ascontiguousarray(offered, np.int64)
    shares = np.array([Fraction(1, max(offers, 1)) for offers in range(len(offered) + 1)], numbers)
    return np.ascontiguousarray(np.where(offered, shares[offered.sum(0)], 0))
