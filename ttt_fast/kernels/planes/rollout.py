"""Plays blocks of games to their end, move by move, and counts or records them.

Each offered cell must have the same chance. So a move counts each game's offers, draws a random *rank* below that
count, and then counts down through the cells to the offer of that rank. The counts are bit-sliced binary counters.
Their two low digits stay in registers. They can overflow only once in four cells, so the higher digits, which are in
memory, are updated once for every four cells.
"""

from ttt_fast.game import DRAW, NO_MOVE, O_WINS
from ttt_fast.kernels.base.jit import inline, kernel, routine
from ttt_fast.kernels.base.pointers import Pointer, copy_items
from ttt_fast.kernels.base.results import Results
from ttt_fast.kernels.base.words import bit_length
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.planes.block import MAX_DIGITS, Block, Geometry, find_open, set_start, update_threats
from ttt_fast.kernels.planes.evaluator import PlanePlayer, evaluate
from ttt_fast.kernels.planes.plane import (
    BLOCK,
    WORDS,
    Plane,
    any_game,
    as_words,
    clear,
    count_games,
    no_games,
    random_plane,
    seed_stream,
    store_narrowed,
    toss,
    transpose,
)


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


@routine
def _first_games(count: int, scratch: Pointer) -> Plane:
    """The plane in which the first `count` games of a block are set."""
    scratch[0] = no_games()
    for game in range(count):
        as_words(scratch)[game % WORDS] |= 1 << (game // WORDS)
    return scratch[0]


@routine
def _write_numbers(digits: Pointer, length: int, plus: int, out: Pointer) -> None:
    """Turns a bit-sliced number of `length` digits into an integer for each game, and adds `plus`."""
    for bit in range(64):
        number = no_games()
        for digit in range(length):
            number |= ((digits[digit] >> bit) & 1) << digit
        store_narrowed(out + bit * WORDS, number + plus)


@routine
def _find_move(geometry: Geometry, block: Block, digits: Pointer) -> None:
    """The cell that each game has just played, plus one, as a bit-sliced number. It is 0 if the game was over."""
    clear(digits, bit_length(geometry.cells))
    for cell in range(geometry.cells):
        move = block.was_open[cell] ^ block.open[cell]
        block.was_open[cell] = block.open[cell]
        for digit in range(bit_length(cell + 1)):
            if ((cell + 1) >> digit) & 1:
                digits[digit] |= move


@routine
def _record_move(geometry: Geometry, block: Block, results: Results, depth: int, at: int) -> None:
    bits = bit_length(geometry.cells)
    if results.packs:
        _find_move(geometry, block, block.key + bits * (geometry.places - depth))
    else:
        _find_move(geometry, block, block.digits)
        _write_numbers(block.digits, bits, NO_MOVE, results.moves + depth * results.stride + at)


@routine
def _record_outcomes(block: Block, results: Results, at: int) -> None:
    digits = block.key if results.packs else block.digits
    drawn = block.ended[DRAW]
    digits[0], digits[1] = ~drawn, drawn | block.ended[O_WINS]  # the outcome plus one, in binary
    if results.packs:
        transpose(block.key)
        copy_items(as_words(block.key), results.keys + at, BLOCK)
    else:
        _write_numbers(digits, 2, -1, results.outcomes + at)


@routine
def _count_openings(geometry: Geometry, block: Block, results: Results) -> None:
    for place in range(geometry.places):
        cell = geometry.cell_at[place]
        for outcome in range(3):
            results.by_opening[3 * cell + outcome] += count_games(block.opening[cell] & block.ended[outcome])


@inline
def _play_last_cell(block: Block, cells: int, live: Plane, mover: int) -> Plane:
    made_line = no_games()
    for cell in range(cells):
        move = block.open[cell] & live
        block.open[cell] ^= move
        made_line |= move & block.threats[mover * cells + cell]
    return made_line


@inline
def _play_block(
    geometry: Geometry,
    block: Block,
    solved: Solved,
    players: tuple[PlanePlayer, PlanePlayer],
    results: Results,
    counted: Plane,
    at: int,
) -> None:
    live = ~no_games()
    for depth in range(geometry.places):
        ply, mover = geometry.start_ply + depth, (geometry.start_mover + depth) & 1
        if depth + 1 == geometry.places:
            made_line = _play_last_cell(block, geometry.cells, live, mover)
        else:
            player = players[mover]
            for coin in range(player.coins):
                block.coins[coin] = toss(block.stream, player.chances[2 * coin], player.chances[2 * coin + 1])
            block.waiting[0] = live
            evaluate(geometry, block, solved, player, ply, mover)
            if geometry.has_gravity:
                made_line = drop_uniformly(block, geometry.cells, geometry.columns, live, mover)
            else:
                made_line = play_uniformly(block, geometry.cells, geometry.places - depth, live, mover)
        if results.stride:
            _record_move(geometry, block, results, depth, at)
        if results.count_openings and depth == 0:
            for place in range(geometry.places):
                block.opening[geometry.cell_at[place]] = ~block.open[geometry.cell_at[place]]
        if any_game(made_line):
            outcome = geometry.line_outcomes[mover]
            block.ended[outcome] |= made_line & counted
            results.by_length[3 * (depth + 1) + outcome] += count_games(made_line & counted)
            live &= ~made_line
            if not any_game(live):
                break
        if ply // 2 + 1 >= geometry.k - 1 and depth + 2 < geometry.places:
            update_threats(geometry, block, mover)
    block.ended[DRAW] = live & counted
    results.by_length[3 * geometry.places + DRAW] += count_games(live & counted)
    if results.count_openings:
        _count_openings(geometry, block, results)
    if results.stride:
        _record_outcomes(block, results, at)


@kernel
def play_blocks(
    geometry: Geometry,
    block: Block,
    solved: Solved,
    x: PlanePlayer,
    o: PlanePlayer,
    results: Results,
    seed: int,
    first: int,
    games: int,
) -> None:
    """Plays `games` games, starting at game number `first`, which is a multiple of BLOCK.

    A last, short block is played whole and only partly counted, so that a longer run begins with the same games.
    """
    clear(block.offers, geometry.cells)  # from here on, each move leaves them clear
    for at in range(0, games, BLOCK):
        seed_stream(block.stream, seed, (first + at) // BLOCK)
        set_start(geometry, block)
        find_open(geometry, block)
        for side in range(2):
            if (geometry.start_ply + 1) // 2 >= geometry.k - 1:
                update_threats(geometry, block, side)
            else:
                clear(block.threats + side * geometry.cells, geometry.cells)
        clear(block.ended, 3)
        if results.stride:
            clear(block.key, 64 * results.packs)
            for cell in range(geometry.cells):
                block.was_open[cell] = block.open[cell]
        counted = ~no_games() if games - at >= BLOCK else _first_games(games - at, block.digits)
        _play_block(geometry, block, solved, (x, o), results, counted, at)
