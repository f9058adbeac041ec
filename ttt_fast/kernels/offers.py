"""The evaluator's offers for positions given as keys: how exact work reaches the rules."""

from typing import Any

from numpy.typing import NDArray

from ttt_fast.kernels.block import Block, find_open, set_start, update_threats
from ttt_fast.kernels.board import Board
from ttt_fast.kernels.evaluator import Player, evaluate
from ttt_fast.kernels.jit import inline, kernel, routine
from ttt_fast.kernels.keys import HALF, LOW_HALF, Words
from ttt_fast.kernels.layout import used_in
from ttt_fast.kernels.planes import BLOCK, as_words, clear, no_games, transpose
from ttt_fast.kernels.pointers import Pointer
from ttt_fast.kernels.scores import Solved
from ttt_fast.kernels.words import count_bits, lowest_bit


@routine
def _load(board: Board, block: Block, keys: Pointer, width: int, count: int) -> None:
    square = block.squares
    for word in range(width):
        for game in range(count):
            as_words(square)[game] = keys[game * width + word]
        for game in range(count, BLOCK):
            as_words(square)[game] = keys[word]
        transpose(square)
        for i in range(min(HALF, board.places - word * HALF)):
            cell = board.cell_at[word * HALF + i]
            block.marks[cell], block.marks[board.cells + cell] = square[i], square[HALF + i]
    find_open(board, block)
    for side in range(2):
        update_threats(board, block, side)


@inline
def _depth_of(key: Pointer, width: int) -> int:
    depth = 0
    for word in range(width):
        depth += count_bits(key[word])
    return depth


@kernel
def find_offers(board: Board, block: Block, solved: Solved, player: Player, keys: Pointer, masks: Words) -> None:
    """masks[tosses, position, word]: the places offered when coin c falls as bit c of `tosses`.

    The keys are in order of depth.
    """
    positions, width = masks.shape[1], masks.shape[2]
    set_start(board, block)
    first = count = 0
    while first + count < positions:
        first += count
        count, depth = min(BLOCK, positions - first), _depth_of(keys + first * width, width)
        while _depth_of(keys + (first + count - 1) * width, width) != depth:
            count -= 1
        _load(board, block, keys + first * width, width, count)
        for tosses in range(len(masks)):
            for coin in range(player.coins):
                block.coins[coin] = ~no_games() if tosses >> coin & 1 else no_games()
            block.waiting[0] = ~no_games()
            clear(block.offers, board.cells)
            evaluate(board, block, solved, player, board.start_ply + depth, board.first_mover + depth & 1)
            for word in range(width):
                clear(block.squares, 64)
                for i in range(min(HALF, board.places - word * HALF)):
                    block.squares[i] = block.offers[board.cell_at[word * HALF + i]]
                transpose(block.squares)
                for game in range(count):
                    masks[tosses, first + game, word] = as_words(block.squares)[game]


@kernel
def share_out(keys: Words, masks: Words, shares: NDArray[Any], weights: NDArray[Any]) -> None:
    """Adds shares[number of offers] to weights[move, position] for each offered move. shares[0] is zero."""
    for position in range(len(keys)):
        offers = move = 0
        for word in range(keys.shape[1]):
            offers += count_bits(masks[position, word])
        for word in range(keys.shape[1]):
            left, offered = ~used_in(keys[position, word]) & LOW_HALF, masks[position, word]
            for _ in range(min(count_bits(left), len(weights) - move)):
                weights[move, position] += shares[offers * (offered >> lowest_bit(left) & 1)]
                left &= left - 1
                move += 1
