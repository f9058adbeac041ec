"""The seam between the players and the questions. A player says what it can do, and no question looks at its type.

choose     Every player can be asked for its moves in a batch of positions. That is enough to simulate it.
policy     Some can give the chance of each move. Exact work needs that.
compiled   Some can run inside a kernel, as a program or as a table. That only makes simulation faster.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import InputError
from ttt_fast.game import Game, Position
from ttt_fast.graph.positions import Array, Numbers, Policy, Positions
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.planes.lookup import MoveTable
from ttt_fast.rules.program import Program, compile_look_up


class MustBeAskedError(InputError):
    """A player's whole policy is not to be had. A question that can ask for moves as the games go does that instead."""

    reason: str


class SamplesError(MustBeAskedError):
    def __init__(self, name: str, how: str = "") -> None:
        self.reason, self._arguments = f"it samples its moves{f' ({how})' * bool(how)}", (name, how)
        super().__init__(
            f"{name}{self.reason.removeprefix('it')}, so it has no exact odds. "
            "Use `ttt simulate`, `ttt compare` or `ttt tournament` to see how it does."
            + " A bot that returns all its choices, and does not draw one, has exact odds."
            * bool(how)
        )

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), self._arguments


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
    symmetric = False  # as a policy's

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

    def tabulates(self, start: Position) -> bool:
        """Whether to ask its policy about every position that it can meet, and to simulate from that table."""
        return False

    def compiled_with_openings(self, plies: int) -> "Player | None":
        """The same player after that many random moves, if a kernel can still run it."""
        return None

    def prepare_for_proof(self, seconds: float) -> None:  # noqa: B027
        """It may spend about `seconds` more on making sure of its policy."""

    @property
    def assumption(self) -> str | None:
        """What a proof about it takes on trust."""
        return None

    def required_policy(self) -> Policy:
        if self.policy is None:
            raise SamplesError(self.name)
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
    by_cell = np.zeros((len(positions), positions.start.game.cells))
    by_cell[positions.grids().reshape(by_cell.shape) == 0] = weights.T.ravel()
    return positions.drawn_cells(by_cell, draws)


def asked_moves(player: Player, positions: Positions, draws: NDArray[np.float64]) -> Words:
    """What `player.choose` answers, once each move is known to be legal."""
    cells = np.asarray(player.choose(positions, draws))
    if cells.shape != draws.shape or cells.dtype.kind not in "iu":
        raise InputError(f"{player.name} must give one cell number for each of {len(positions):,} positions")
    if (at := positions.first_illegal(cells)) is not None:
        raise InputError(
            f"{player.name} played {cells[at]} on the board {positions.board(at)}, which is not an open cell"
        )
    return cells


def after_openings(player: Player, plies: int) -> Player:
    """Plays at random until both sides together have made `plies` moves, and then as `player` does."""
    return (player.compiled_with_openings(plies) or _AfterOpenings(player, plies)) if plies else player


class _AfterOpenings(PolicyPlayer):
    def __init__(self, player: Player, plies: int) -> None:
        self.name, self._player, self._plies = player.name, player, plies
        if policy := player.policy:
            self.symmetric, self.calls_python = policy.symmetric, policy.calls_python

    @property
    def policy(self) -> Policy | None:
        return self._player.policy and self

    def tabulates(self, start: Position) -> bool:
        return self._player.tabulates(start)

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        return (
            super().choose(positions, draws) if positions.depth < self._plies else self._player.choose(positions, draws)
        )

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        if positions.depth >= self._plies:
            return self._player.required_policy().weights(positions, numbers)
        chance = 1 if numbers is np.int64 else Fraction(1, positions.moves)
        return np.full((positions.moves, len(positions)), chance, numbers)
