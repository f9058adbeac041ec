"""Runs the interpreter on positions that are given as keys. This is how exact work finds out what rules offer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game import Position
from ttt_fast.kernels.base.jit import inline, kernel, routine
from ttt_fast.kernels.base.keys import HALF, LOW_HALF, Words, used_in
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.words import count_bits, lowest_bit
from ttt_fast.kernels.layers.layout import Solved, unsolved
from ttt_fast.kernels.planes.block import Block, Geometry, find_open, geometry_of, new_block, set_start, update_threats
from ttt_fast.kernels.planes.evaluator import PlanePlayer, evaluate
from ttt_fast.kernels.planes.plane import BLOCK, as_words, clear, no_games, transpose


class OfferFinder:
    """Runs programs on positions that follow `start`. It has scratch memory of its own, so it serves one thread."""

    def __init__(self, start: Position, solved: Solved | None) -> None:
        self._geometry, self._solved = geometry_of(start), solved or unsolved()
        self._block = new_block(self._geometry)

    def offers(self, player: PlanePlayer, keys: Words) -> Words:
        """[tosses, position, word]: the places offered when coin number c lands as bit c of `tosses` says.

        The keys must be in order of depth.
        """
        masks = np.empty((1 << player.coins, *keys.shape), np.int64)
        _find_offers(self._geometry, self._block, self._solved, player, Pointer(keys), masks)
        return masks


@routine
def _load(geometry: Geometry, block: Block, keys: Pointer, width: int, count: int) -> None:
    square = block.squares
    for word in range(width):
        for game in range(count):
            as_words(square)[game] = keys[game * width + word]
        for game in range(count, BLOCK):
            as_words(square)[game] = keys[word]
        transpose(square)
        for i in range(min(HALF, geometry.places - word * HALF)):
            cell = geometry.cell_at[word * HALF + i]
            block.marks[cell], block.marks[geometry.cells + cell] = square[i], square[HALF + i]
    find_open(geometry, block)
    for side in range(2):
        update_threats(geometry, block, side)


@inline
def _depth_of(key: Pointer, width: int) -> int:
    depth = 0
    for word in range(width):
        depth += count_bits(key[word])
    return depth


@kernel
def _find_offers(
    geometry: Geometry, block: Block, solved: Solved, player: PlanePlayer, keys: Pointer, masks: Words
) -> None:
    """Takes the positions a block at a time. All the positions of a block must be at one depth."""
    positions, width = masks.shape[1], masks.shape[2]
    set_start(geometry, block)
    first = count = 0
    while first + count < positions:
        first += count
        count, depth = min(BLOCK, positions - first), _depth_of(keys + first * width, width)
        while _depth_of(keys + (first + count - 1) * width, width) != depth:
            count -= 1
        _load(geometry, block, keys + first * width, width, count)
        for tosses in range(len(masks)):
            for coin in range(player.coins):
                block.coins[coin] = ~no_games() if (tosses >> coin) & 1 else no_games()
            block.waiting[0] = ~no_games()
            clear(block.offers, geometry.cells)
            evaluate(geometry, block, solved, player, geometry.start_ply + depth, (geometry.start_mover + depth) & 1)
            for word in range(width):
                clear(block.squares, 64)
                for i in range(min(HALF, geometry.places - word * HALF)):
                    block.squares[i] = block.offers[geometry.cell_at[word * HALF + i]]
                transpose(block.squares)
                for game in range(count):
                    masks[tosses, first + game, word] = as_words(block.squares)[game]


@kernel
def share_out(keys: Words, masks: Words, shares: NDArray[Any], weights: NDArray[Any]) -> None:
    """Shares a chance equally among each position's offers, and adds it to weights[move, position].

    shares[n] is what each of n offers gets, and shares[0] is zero.
    """
    for position in range(len(keys)):
        offers = move = 0
        for word in range(keys.shape[1]):
            offers += count_bits(masks[position, word])
        for word in range(keys.shape[1]):
            left, offered = ~used_in(keys[position, word]) & LOW_HALF, masks[position, word]
            for _ in range(min(count_bits(left), len(weights) - move)):
                # An unsigned index spares numba's check for a negative one.
                weights[np.uint64(move), position] += shares[np.uint64(offers * ((offered >> lowest_bit(left)) & 1))]
                left &= left - 1
                move += 1
