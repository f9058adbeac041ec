"""A policy gives the chance of each move in any position. That is all that exact work needs to know of a player."""

from abc import ABC, abstractmethod

import numpy as np

from ttt_fast.graph.positions import Array, Numbers, Positions

# A chance above 0 is never carried as a smaller float than this. The product of two is then still above 0, so nothing
# that can happen underflows to "never".
LEAST_CHANCE = 1e-150


class Policy(ABC):
    name: str
    symmetric = False  # whether turning or mirroring a position turns its moves in the same way
    calls_python = False  # whether it runs a user's code, and so must be asked from one thread

    @abstractmethod
    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        """[move, position]: the chance of each open cell, lowest cell first. No game here is over.

        If `numbers` is np.int64, a weight is instead 1 for a move that may be played, and 0 for the others.
        """


class AnyMove(Policy):
    """Gives every move a weight of 1: for counting games, and for finding all that an opponent could reach."""

    name, symmetric = "any move", True

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        return np.broadcast_to(np.ones(1, numbers), (positions.moves, len(positions)))


ANY_MOVE = AnyMove()
Match = tuple[Policy, Policy]  # X's, then O's
