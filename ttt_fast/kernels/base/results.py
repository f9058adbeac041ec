"""Where a game loop counts and records its games."""

from typing import NamedTuple

import numpy as np

from ttt_fast.game import NO_MOVE, Position
from ttt_fast.kernels.base.pointers import Pointer, struct


@struct
class Results(NamedTuple):
    by_length: Pointer  # [moves played, outcome]: games
    count_openings: bool
    by_opening: Pointer  # [cell, outcome]: games
    stride: int  # the length of a row of `moves`; 0 if the games are not recorded
    moves: Pointer  # [move, game]: a cell, or NO_MOVE
    outcomes: Pointer  # [game]
    packs: bool  # whether to record the games in `keys` instead, which only the planes can do
    keys: Pointer  # [game]: each move and then the outcome, plus one, in as many bits as the number of cells has


def new_results(start: Position, count_openings: bool, stride: int, packs: bool = False) -> Results:
    places, unpacked = len(start.open_cells), 0 if packs else stride
    return Results(
        by_length=Pointer(np.zeros((places + 1, 3), np.int64)),
        count_openings=count_openings,
        by_opening=Pointer(np.zeros((start.game.cells, 3), np.int64)),
        stride=stride,
        moves=Pointer(np.full((places, unpacked), NO_MOVE, np.int16)),
        outcomes=Pointer(np.empty(unpacked, np.int16)),
        packs=packs,
        keys=Pointer(np.empty(stride - unpacked, np.int64)),
    )
