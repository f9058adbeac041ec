"""The seam between the players and the questions. A player says what it can do, and no question looks at its type.

choose     Every player can be asked for its moves in a batch of positions. That is enough to simulate it.
policy     Some can give the chance of each move. Exact work needs that.
compiled   Some can run inside a kernel, as a program or as a table. That only makes simulation faster.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import InputError
from ttt_fast.game.game import Game
from ttt_fast.graph.policy import Policy
from ttt_fast.graph.positions import Array, Positions
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.layers.solved import Solved
from ttt_fast.kernels.planes.lookup import MoveTable
from ttt_fast.rules.program import Program, compile_look_up


class Compiled(NamedTuple):
    """A player in a form that a kernel can run without calling Python."""

    program: Program
    identity: str  # what it plays, for a file's footer: its rules spelled out, or a digest of its table
    table: MoveTable | None = None
    solved: Solved | None = None  # for `optimal` and `perfect`

    @classmethod
    def from_table(cls, game: Game, table: MoveTable | None) -> "Compiled":
        """`table` is None for a player that never gets a move."""
        digest = hashlib.sha256(b"".join(part.tobytes() for part in table or ())).hexdigest()
        return cls(compile_look_up(game) if table else Program(game), f"table {digest[:16]}", table)


class Player(ABC):
    name: str
    tabulates = False  # whether to ask its policy about every position that it can meet, and simulate from that table

    @abstractmethod
    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        """[position]: the cell that it plays. `draws` has a uniform number from 0 up to 1 for each position."""

    @property
    def policy(self) -> Policy | None:
        return None

    @property
    def compiled(self) -> Compiled | None:
        return None

    @property
    def inputs(self) -> Sequence[Path]:
        """The files that it was read from."""
        return ()

    def required_policy(self) -> Policy:
        if self.policy is None:
            raise InputError(
                f"{self.name} samples its moves, so it has no exact odds. "
                "Use `ttt simulate` or `ttt tournament` to see how it does."
            )
        return self.policy


class PolicyPlayer(Player, Policy):
    """A player that knows the chance of each of its moves. A subclass need only give its `name` and `weights`."""

    @property
    def policy(self) -> Policy | None:
        return self

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        return drawn_cells(positions, self.weights(positions, np.float64), draws)


def drawn_cells(positions: Positions, weights: Array, draws: NDArray[np.float64]) -> Words:
    """[position]: an open cell, with chances in proportion to weights[move, position]."""
    so_far = weights.cumsum(0)
    moves = (so_far <= draws * so_far[-1]).sum(0)
    return positions.open_cells()[moves, np.arange(len(positions))]


def asked_moves(player: Player, positions: Positions, draws: NDArray[np.float64]) -> Words:
    """What `player.choose` answers, once each move is known to be legal."""
    cells = np.asarray(player.choose(positions, draws))
    if cells.shape != draws.shape or cells.dtype.kind not in "iu":
        raise InputError(f"{player.name} must give one cell number for each of {len(positions):,} positions")
    if not (is_legal := (positions.open_cells() == cells).any(0)).all():
        at = int(is_legal.argmin())
        board = positions[at : at + 1].boards("/")[0].decode()
        raise InputError(f"{player.name} played {cells[at]} on the board {board}, which is not an open cell")
    return cells
