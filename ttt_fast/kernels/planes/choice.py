"""Plays one of the offered cells in each game, each with the same chance.

It counts each game's offers, draws a random *rank* below that count, and then counts down through the cells to the
offer of that rank. The counts are bit-sliced binary counters. Their two low digits stay in registers. They can
overflow only once in four cells, so the higher digits, which are in memory, are updated once for every four cells.
"""

from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.words import bit_length
from ttt_fast.kernels.planes.block import MAX_DIGITS, Block
from ttt_fast.kernels.planes.plane import Plane, any_game, no_games, random_plane


@inline
def _count_less_one(offers: Pointer, cells: int, digits: int, top: Pointer) -> None:
    """Sets `top` to the highest rank that each game may draw, which is its number of offers less one."""
    ones = twos = ~no_games()
    for digit in range(2, digits):
        top[digit] = ones
    for first in range(0, cells, 4):
        carry = no_games()
        for cell in range(first, min(first + 4, cells)):
            into_twos = ones & offers[cell]
            ones, twos, carry = ones ^ offers[cell], twos ^ into_twos, carry | (twos & into_twos)
        for digit in range(2, digits):
            top[digit], carry = top[digit] ^ carry, top[digit] & carry
    top[0], top[1] = ones, twos


@inline
def _draw_up_to(top: Pointer, digits: int, live: Plane, stream: Pointer, rank: Pointer, in_use: Pointer) -> None:
    """Draws a rank from 0 to `top` in each live game, by rejection sampling, which has no bias.

    A game draws only as many digits as its `top` has, so each try succeeds at least half of the time.
    """
    seen, needed = no_games(), 0
    rank[0] = rank[1] = seen
    for digit in range(digits - 1, -1, -1):
        seen |= top[digit] & live
        in_use[digit], rank[digit] = seen, no_games()
        if not needed and any_game(seen):
            needed = digit + 1
    again = live
    while needed and any_game(again):
        drawn = rank[0] ^ (random_plane(stream) & in_use[0] & again)
        rank[0] = drawn
        above = drawn & ~top[0]
        for digit in range(1, needed):
            drawn = rank[digit] ^ (random_plane(stream) & in_use[digit] & again)
            rank[digit] = drawn
            above = (drawn & above) | ((drawn | above) & ~top[digit])
        again = above


@inline
def _keep_ranked(offers: Pointer, cells: int, digits: int, rank: Pointer) -> None:
    """Keeps only the offer of that rank. Each offer counts the rank down, and the one that passes zero is kept."""
    ones, twos, borrow = rank[0], rank[1], no_games()
    for first in range(0, cells, 4):
        far = no_games()
        for digit in range(2, digits):
            left = rank[digit] ^ borrow
            rank[digit], borrow, far = left, borrow & left, far | left
        borrow = no_games()
        for cell in range(first, min(first + 4, cells)):
            ones ^= offers[cell]
            from_twos = ones & offers[cell]
            twos ^= from_twos
            borrow |= twos & from_twos
            offers[cell] = twos & from_twos & ~far


@inline
def _keep_one(block: Block, offers: Pointer, count: int, most_offered: int, live: Plane) -> None:
    top, rank, in_use = block.digits, block.digits + MAX_DIGITS, block.digits + 2 * MAX_DIGITS
    digits = bit_length(most_offered - 1)
    _count_less_one(offers, count, digits, top)
    _draw_up_to(top, digits, live, block.stream, rank, in_use)
    _keep_ranked(offers, count, digits, rank)


@routine
def drop_uniformly(block: Block, cells: int, columns: int, live: Plane, mover: int) -> Plane:
    """`play_uniformly` under gravity. A column has at most one offer, so it draws among the columns."""
    chosen = block.by_cell
    for column in range(columns):
        offered = no_games()
        for cell in range(column, cells, columns):
            offered |= block.offers[cell]
        chosen[column] = offered
    _keep_one(block, chosen, columns, columns, live)
    marks, threats, made_line = block.marks + mover * cells, block.threats + mover * cells, no_games()
    for column in range(columns):
        is_chosen, move_below = chosen[column], no_games()
        for cell in range(cells - columns + column, -1, -columns):
            move = block.playable[cell] & is_chosen
            block.offers[cell] = no_games()
            block.open[cell] ^= move
            block.playable[cell] ^= move | move_below
            marks[cell] |= move
            made_line, move_below = made_line | (move & threats[cell]), move
    return made_line


@inline
def play_uniformly(block: Block, cells: int, open_cells: int, live: Plane, mover: int) -> Plane:
    """Makes the move and clears the offers. Returns the games in which it has completed a line."""
    _keep_one(block, block.offers, cells, open_cells, live)
    marks, threats, made_line = block.marks + mover * cells, block.threats + mover * cells, no_games()
    for cell in range(cells):
        move = block.offers[cell]
        block.offers[cell] = no_games()
        block.open[cell] ^= move
        marks[cell] |= move
        made_line |= move & threats[cell]
    return made_line
