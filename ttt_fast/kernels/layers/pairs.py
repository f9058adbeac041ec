"""The forward pass for a great many matches on a small graph. Matches that share their X run in SIMD lanes."""

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game.position import X
from ttt_fast.kernels.base.jit import vectorized_kernel
from ttt_fast.kernels.base.keys import Words

LANES = 32
ENDS = 3  # the first nodes stand for the outcomes, and the next is the start
Floats = NDArray[np.float64]


@vectorized_kernel
def play_lanes(
    movers: Words, first_edge: Words, targets: Words, x_chances: Floats, o_chances: Floats, least: float, mass: Floats
) -> None:
    """Leaves each outcome's chance in mass[node, lane], from x_chances[edge] and o_chances[edge, lane].

    A mass above 0 is raised to `least`, so that it cannot underflow.
    """
    mass[:], mass[ENDS] = 0, 1
    for node in range(ENDS, len(movers)):
        here = mass[node]
        for lane in range(len(here)):
            here[lane] = max(here[lane], least * (here[lane] > 0))
        for edge in range(first_edge[node], first_edge[node + 1]):
            there, x_chance, its_o_chances = mass[targets[edge]], x_chances[edge], o_chances[edge]
            if movers[node] != X:
                for lane in range(len(here)):
                    there[lane] += here[lane] * its_o_chances[lane]
            elif x_chance:
                for lane in range(len(here)):
                    there[lane] += here[lane] * x_chance
