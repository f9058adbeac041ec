"""The random numbers of games whose players are asked for their moves."""

import numpy as np
from numpy.typing import NDArray

from ttt_fast.kernels.base.jit import kernel
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.base.words import GOLDEN, mix, shift_down, wrapping_multiply


def draws_for(seed: int, depth: int, games: Words) -> NDArray[np.float64]:
    """A uniform number from 0 up to 1 for each game. It is a hash of the seed, the game's number and the depth."""
    _fill(seed, depth, games, draws := np.empty(len(games)))
    return draws


@kernel
def _fill(seed: int, depth: int, games: Words, draws: NDArray[np.float64]) -> None:
    of_move = mix(mix(seed) ^ wrapping_multiply(depth + 1, GOLDEN))
    for i in range(len(games)):
        draws[i] = shift_down(mix(of_move ^ mix(games[i] ^ GOLDEN)), 11) / 2**53
