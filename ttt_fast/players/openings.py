"""A player whose games begin with some random moves."""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game.position import Position
from ttt_fast.graph.policy import Policy
from ttt_fast.graph.positions import Array, Numbers, Positions
from ttt_fast.kernels.base.keys import Words
from ttt_fast.players.player import Player, PolicyPlayer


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
