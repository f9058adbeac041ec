"""What a move adds to the sum of `minimax-D[terms]`.

Each track of the board is one word: a ring of 32 places of two bits, which hold nothing, a mark or the board's edge.
A move changes four such words. What it gains along a track depends only on the k - 1 places on each side of it, so for
the usual k that is one look in a table. Weights are data, so new ones never compile.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ttt_fast.game import Game
from ttt_fast.kernels.base.jit import inline, kernel, routine
from ttt_fast.kernels.base.pointers import Pointer, copy_items, integers, struct, zeros
from ttt_fast.kernels.base.words import count_bits, rotate_down, signed
from ttt_fast.kernels.board.board import DIRECTIONS
from ttt_fast.rules.score import MAX_SCORE, Weights

COMPLETES = MAX_SCORE  # a move that completes a line gains more than this, and no other does
_MOST_TABULATED = 5  # k
_LOW_BITS = 0x5555555555555555
_MINE, _THEIRS, _EDGE = 1, 2, 3  # in a place. "Mine" is the side that is choosing.


@struct
class Gains(NamedTuple):
    k: int
    lines: Pointer  # [my marks, their marks]: a line's worth
    cells: Pointer  # [cell, whether the mark is theirs]
    # By the 2k - 1 places around a move that has been made, which is in the middle. `window` is their bits, or else 0.
    table: Pointer
    window: int
    places: Pointer  # [cell, direction, 2]: its track, and the bit at which its window begins
    track_count: int
    empty_tracks: Pointer
    tracks: Pointer


def new_gains(game: Game, weights: Weights) -> Gains:
    """For one thread."""
    return _gains_for(game, weights)._replace(tracks=zeros(sum(map(len, game.tracks))))


@lru_cache(16)
def _gains_for(game: Game, weights: Weights) -> Gains:
    k, tracks = game.k, [track for of_direction in game.tracks for track in of_direction]
    lines, cells = np.zeros((k + 1, k + 1), np.int64), np.zeros((game.cells, 2), np.int64)
    lines[:k, 0] += weights.mine
    lines[0, :k] += weights.theirs
    for cell, weight in weights.cells:
        cells[cell] += weight, -weight
    for column, weight in weights.columns:
        cells[column :: game.columns, 0] += weight
    places: list[list[int]] = [[] for _ in range(game.cells)]
    for number, track in enumerate(tracks):
        for at, cell in enumerate(track):
            places[cell] += number, 2 * (at - k + 1) % 64
    size = 4 ** (2 * k - 1) if k <= _MOST_TABULATED else 1
    gains = Gains(
        k=k,
        lines=Pointer(lines),
        cells=Pointer(cells),
        table=zeros(size),
        window=size - 1,
        places=Pointer(np.array(places, np.uint8)),
        track_count=len(tracks),
        empty_tracks=integers([signed(2**64 - 4 ** len(track)) for track in tracks]),
        tracks=zeros(1),
    )
    if gains.window:
        _tabulate(gains)
    return gains


@routine
def _gain_along(gains: Gains, ring: int) -> int:
    """Of the mark in place k - 1."""
    k, total = gains.k, 0
    is_theirs = (ring >> (2 * k - 1)) & 1
    for first in range(k):
        line = rotate_down(ring, 2 * first) & ((1 << (2 * k)) - 1)
        mine, theirs = line & _LOW_BITS, (line >> 1) & _LOW_BITS
        if not mine & theirs:  # or else it runs off the board
            if max(count_bits(mine), count_bits(theirs)) == k:
                return 2 * COMPLETES
            after = gains.lines + (count_bits(mine) * (k + 1) + count_bits(theirs))
            total += after[0] - after[-1 if is_theirs else -(k + 1)]
    return total


@kernel
def _tabulate(gains: Gains) -> None:
    for window in range(gains.window + 1):
        if (window >> (2 * gains.k - 2)) & _EDGE in (_MINE, _THEIRS):
            gains.table[window] = _gain_along(gains, window)


@inline
def _ring(gains: Gains, place: Pointer) -> int:
    return rotate_down(gains.tracks[place[0]], place[1])


@routine
def _untabulated_gain(gains: Gains, places: Pointer, mark: int) -> int:
    total = 0
    for direction in range(DIRECTIONS):
        total += _gain_along(gains, _ring(gains, places + 2 * direction) | mark)
    return total


@inline
def gain_of(gains: Gains, cell: int, is_theirs: int) -> int:
    """To the side that is choosing, if that mark were made."""
    places, mark = gains.places + 2 * DIRECTIONS * cell, (_MINE + is_theirs) << (2 * gains.k - 2)
    own = gains.cells[2 * cell + is_theirs]
    if not gains.window:
        return own + _untabulated_gain(gains, places, mark)
    table, window = gains.table + mark, gains.window
    straight = table[_ring(gains, places) & window] + table[_ring(gains, places + 2) & window]
    return own + straight + table[_ring(gains, places + 4) & window] + table[_ring(gains, places + 6) & window]


@inline
def _in_track(mark: int, place: Pointer) -> int:
    return rotate_down(mark, 64 - place[1])


@inline
def flip_mark(gains: Gains, cell: int, is_theirs: int) -> None:
    """Makes the mark, or takes it back."""
    places, mark = gains.places + 2 * DIRECTIONS * cell, (_MINE + is_theirs) << (2 * gains.k - 2)
    # All are read first, since a write to a track might, for all that LLVM knows, change `places`.
    across, down, falling, rising = places[0], places[2], places[4], places[6]
    marks = (
        _in_track(mark, places),
        _in_track(mark, places + 2),
        _in_track(mark, places + 4),
        _in_track(mark, places + 6),
    )
    gains.tracks[across] ^= marks[0]
    gains.tracks[down] ^= marks[1]
    gains.tracks[falling] ^= marks[2]
    gains.tracks[rising] ^= marks[3]


@inline
def clear_marks(gains: Gains) -> None:
    copy_items(gains.empty_tracks, gains.tracks, gains.track_count)
