"""A quicker stand-in for a board's counts, in games that need to know only of threats.

A line's *balance* is the number of X's marks in it, less the number of O's. Only a threat or a complete line has a
balance of k - 1 or more, either way.

Each track is one SIMD vector, with a byte for the line that begins at each of its cells. That byte's *lane* is the
cell's column if the track is a row, and otherwise its row. Short diagonals share a vector. A move reads and writes
whole vectors, since a CPU must wait if one read spans several recent writes.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from ttt_fast.game import MAX_SIDE, NO_MOVE, Game, O, X
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer, aligned, copy_items, struct
from ttt_fast.kernels.base.words import count_bits, lowest_bit
from ttt_fast.kernels.board.board import DIRECTIONS, THREATS, Board, log_line, mover_at, open_in, slots_of

# A line's byte counts from _EVEN. A lane that is no line counts from _NO_LINE, which is far lower as a signed byte and
# far higher as an unsigned one. So X's threats are found by a signed comparison, and O's by an unsigned one.
_EVEN, _NO_LINE = 64, 192
_NARROW, _WIDE = 16, 32  # lanes in a vector
_VECTORS = MAX_SIDE * DIRECTIONS


@struct
class Balances(NamedTuple):
    lanes: tuple[int, ...]  # only its length matters: that is part of the type, and so sets the width of a vector
    places: Pointer  # [cell, direction]: the byte of `tracks` at which its vector begins
    lane_slots: Pointer  # [cell, direction]: the board's slot for lane 0 of that vector
    # Three tables of [number, direction, lane], each _VECTORS long. The first has the balances, where a row or a
    # column has its own number. The second has a 1 in each lane whose line holds that row or column. The third has
    # `_limit`.
    tracks: Pointer
    start_tracks: Pointer
    size: int  # the bytes of `tracks` that are in use


def new_balances(game: Game) -> Balances:
    """Of the empty board. `set_up_balances` adds the marks."""
    places, lane_slots, tracks = _tables(game)
    lanes = tracks.shape[-1]
    return Balances(
        lanes=(0,) * lanes,
        places=Pointer(places),
        lane_slots=Pointer(lane_slots),
        tracks=Pointer(aligned(tracks)),
        start_tracks=Pointer(aligned(tracks[0])),
        size=max(game.rows, game.columns) * DIRECTIONS * lanes,
    )


@lru_cache(8)
def _tables(game: Game) -> tuple[NDArray[np.uint16], NDArray[np.int16], NDArray[np.uint8]]:
    side, slots = max(game.rows, game.columns), slots_of(game)
    width = _NARROW if side - game.k < _NARROW else _WIDE
    row, column = np.divmod(np.arange(game.cells), game.columns)
    numbers = np.stack([row, column, (column - row) % side, (column + row) % side], axis=1)
    places = (numbers * DIRECTIONS + np.arange(DIRECTIONS)) * width
    own_lanes, own_slots = np.stack([column, row, row, row], axis=1), slots.first_slots + game.k - 1
    tracks = np.full((3, MAX_SIDE, DIRECTIONS, width), _NO_LINE, np.uint8)
    tracks.reshape(-1)[(places + own_lanes)[slots.is_line[own_slots]]] = _EVEN
    behind = np.arange(MAX_SIDE)[:, None, None] - np.arange(width)
    tracks[1] = (behind >= 0) & (behind < game.k)
    tracks[2, 0, X], tracks[2, 0, O] = _EVEN + game.k - 2, _EVEN - game.k + 1
    return places.astype(np.uint16), (own_slots - own_lanes).astype(np.int16), tracks


def _vector_at(builder: Any, pointer: Any, lanes: Any) -> Any:
    return builder.bitcast(pointer, ir.VectorType(ir.IntType(8), len(lanes)).as_pointer())


def _threat_lanes(builder: Any, vectors: list[Any], side: Any, limit: Any) -> Any:
    """A bit for each lane in which the side is ahead by k - 1 or more, in any of the vectors."""
    highest = lowest = vectors[0]
    for vector in vectors[1:]:
        highest = builder.select(builder.icmp_signed(">", vector, highest), vector, highest)
        lowest = builder.select(builder.icmp_unsigned("<", vector, lowest), vector, lowest)
    by_x, by_o = builder.icmp_signed(">", highest, limit), builder.icmp_unsigned("<=", lowest, limit)
    threats = builder.select(builder.icmp_signed("==", side, side.type(X)), by_x, by_o)
    return builder.zext(builder.bitcast(threats, ir.IntType(limit.type.count)), ir.IntType(64))


@intrinsic
def _threats_in(typing: Any, lanes: Any, track: Any, side: Any, limit: Any) -> Any:
    """`_threat_lanes` of one track."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        balances, limits = (builder.load(_vector_at(builder, pointer, lanes)) for pointer in (args[1], args[3]))
        return _threat_lanes(builder, [balances], args[2], limits)

    return types.int64(lanes, track, types.int64, limit), generate


@intrinsic
def _add_to_tracks(typing: Any, lanes: Any, tracks: Any, ones: Any, side: Any, limit: Any) -> Any:
    """Adds `ones` to the four tracks for X, or subtracts them for O. Returns `_threat_lanes` of the four."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        targets, amounts = (
            [_vector_at(builder, builder.extract_value(pointers, i), lanes) for i in range(DIRECTIONS)]
            for pointers in args[1:3]
        )
        is_o, sums = builder.icmp_signed("==", args[3], args[3].type(O)), []
        for target, amount in zip(targets, map(builder.load, amounts), strict=True):
            sums.append(builder.add(builder.load(target), builder.select(is_o, builder.neg(amount), amount)))
        for target, total in zip(targets, sums, strict=True):
            builder.store(total, target)
        return _threat_lanes(builder, sums, args[3], builder.load(_vector_at(builder, args[4], lanes)))

    return types.int64(lanes, tracks, ones, types.int64, limit), generate


@inline
def _limit(balances: Balances, side: int) -> Pointer:
    """A vector. A threat of X's is above its limit, and one of O's is at its limit or below."""
    return balances.tracks + (2 * _VECTORS + side) * len(balances.lanes)


@inline
def _tracks_through(balances: Balances, cell: int) -> tuple[Pointer, Pointer, Pointer, Pointer]:
    tracks, places = balances.tracks, balances.places + DIRECTIONS * cell
    return tracks + places[0], tracks + places[1], tracks + places[2], tracks + places[3]


@inline
def add_mark(board: Board, balances: Balances, cell: int, ply: int, side: int) -> bool:
    """As `mark` does. Returns whether the side has a threat or a complete line on any track through the cell."""
    tracks = _tracks_through(balances, cell)
    of_row, of_column = tracks[0] + _VECTORS * len(balances.lanes), tracks[1] + _VECTORS * len(balances.lanes)
    threats = _add_to_tracks(balances.lanes, tracks, (of_column, of_row, of_row, of_row), side, _limit(balances, side))
    board.owners[cell], board.moves[ply] = side, cell
    return bool(threats)


@inline
def _threats_through(balances: Balances, cell: int, side: int) -> tuple[int, int, int, int]:
    across, down, falling, rising = _tracks_through(balances, cell)
    return (
        _threats_in(balances.lanes, across, side, _limit(balances, side)),
        _threats_in(balances.lanes, down, side, _limit(balances, side)),
        _threats_in(balances.lanes, falling, side, _limit(balances, side)),
        _threats_in(balances.lanes, rising, side, _limit(balances, side)),
    )


@inline
def only_block(board: Board, balances: Balances, cell: int, side: int) -> int:
    """The cell that blocks the move's threat, or NO_MOVE if it has made several. There must have been none before."""
    across, down, falling, rising = _threats_through(balances, cell, side)
    if count_bits(across | (down << _WIDE)) + count_bits(falling | (rising << _WIDE)) > 1:
        return NO_MOVE
    direction = ((down | rising) != 0) + 2 * ((falling | rising) != 0)
    line = balances.lane_slots[DIRECTIONS * cell + direction] + lowest_bit(across | down | falling | rising)
    return board.line_cells[line + lowest_bit(open_in(board, line))] + 0  # the sum is an int64, as other cells are


@inline
def _by_slot(board: Board, balances: Balances, at: int, lanes: int) -> int:
    """Moves the lanes' bits, so that bit i stands for the cell's slot i. `at` is [cell, direction]."""
    return ((lanes << MAX_SIDE) >> (MAX_SIDE + board.first_slots[at] - balances.lane_slots[at])) & ((1 << board.k) - 1)


@routine
def log_threats(board: Board, balances: Balances, cell: int, ply: int, side: int) -> bool:
    """As `log_lines` does."""
    at, threats = DIRECTIONS * cell, _threats_through(balances, cell, side)
    across, down = _by_slot(board, balances, at, threats[0]), _by_slot(board, balances, at + 1, threats[1])
    falling, rising = _by_slot(board, balances, at + 2, threats[2]), _by_slot(board, balances, at + 3, threats[3])
    slots = across | down | falling | rising
    while slots:
        i = lowest_bit(slots)
        slots &= slots - 1
        directions = (across >> i & 1) | (down >> i & 1) << 1 | (falling >> i & 1) << 2 | (rising >> i & 1) << 3
        while directions:
            line = board.first_slots[at + lowest_bit(directions)] + i
            directions &= directions - 1
            lacking = open_in(board, line)
            if not lacking:
                return True
            log_line(board, THREATS + side, line, lacking, ply)
    return False


@inline
def set_up_balances(board: Board, balances: Balances, start_ply: int) -> None:
    for ply in range(start_ply):
        add_mark(board, balances, board.moves[ply], ply, mover_at(board, ply))
    copy_items(balances.tracks, balances.start_tracks, balances.size)


@inline
def reset_balances(board: Board, balances: Balances) -> None:
    """As `go_back_to_start` does, but with the balances in place of the counts, which end the board's state."""
    copy_items(board.start_state, board.state, board.state_bytes - 2 * board.slots)
    copy_items(balances.start_tracks, balances.tracks, balances.size)
