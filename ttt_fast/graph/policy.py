"""A policy: the chance of each move in any position. It is all that exact work needs to know of a player."""

from abc import ABC, abstractmethod

import numpy as np

from ttt_fast.game.position import Position
from ttt_fast.graph.positions import Array, Numbers, Positions


class Policy(ABC):
    name: str
    symmetric = False  # whether it plays the images of a position alike
    only_from: Position | None = None  # the one start that it can play from, if it was made for one
    calls_python = False  # if so, it is asked from one thread

    @abstractmethod
    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        """[move, position]: each move's chance, or for counts 1 if it may be played. No game here is over."""

    def choices(self, start: Position, position: Position) -> dict[int, float]:
        """The cells that it may play in one position, with their chances."""
        chances = self.weights(Positions.of(start, position), np.float64)[:, 0]
        return {cell: float(chance) for cell, chance in zip(position.open_cells, chances, strict=True) if chance}


class AnyMove(Policy):
    """Every move at weight 1: for counting games, and for finding all that an opponent could reach."""

    name, symmetric = "any move", True

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        return np.broadcast_to(np.ones(1, numbers), (positions.moves, len(positions)))


ANY_MOVE = AnyMove()
Match = tuple[Policy, Policy]
