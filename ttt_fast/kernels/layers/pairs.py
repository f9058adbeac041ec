"""The forward pass for a great many matches on a small graph. Matches that share their X run in SIMD lanes."""

from ttt_fast.game.position import X
from ttt_fast.kernels.base.jit import kernel
from ttt_fast.kernels.base.pointers import Pointer, zero_items

LANES = 32
ENDS = 3  # the first nodes stand for the outcomes, and the next is the start


@kernel
def play_lanes(
    nodes: int,
    movers: Pointer,
    first_edge: Pointer,
    targets: Pointer,
    x_chances: Pointer,
    o_chances: Pointer,
    least: float,
    mass: Pointer,
) -> None:
    """Leaves each outcome's chance in mass[node, lane], from x_chances[edge] and o_chances[edge, lane].

    A mass above 0 is raised to `least`, so that it cannot underflow.
    """
    zero_items(mass, nodes * LANES)
    for lane in range(LANES):
        mass[ENDS * LANES + lane] = 1
    for node in range(ENDS, nodes):
        here = mass + node * LANES
        for lane in range(LANES):
            here[lane] = least if 0 < here[lane] < least else here[lane]
        for edge in range(first_edge[node], first_edge[node + 1]):
            there = mass + targets[edge] * LANES
            if movers[node] != X:
                for lane in range(LANES):
                    there[lane] += here[lane] * o_chances[edge * LANES + lane]
            elif chance := x_chances[edge]:
                for lane in range(LANES):
                    there[lane] += here[lane] * chance
