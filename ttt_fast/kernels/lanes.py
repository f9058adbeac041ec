"""Plays games side by side, one in each SIMD lane, between players who win, else block, and else play at random.

Between those players no threat outlasts the next move: a lone one is blocked, and two decide the game. So every move
is the same work, with no branch for the CPU to mispredict. It draws an open cell, takes the block instead if one is
due, and looks for threats on the four *tracks* through the move: its row, its column and its diagonals. A lane whose
game is over begins the next.

A board is a 16-bit word for each row, in which bit c is column c.
"""

from typing import NamedTuple

import numpy as np

from ttt_fast.game import DRAW, NO_MOVE, Position
from ttt_fast.kernels.base.jit import inline, kernel, routine
from ttt_fast.kernels.base.pointers import Pointer, aligned, integers, struct, zeros
from ttt_fast.kernels.base.results import Results
from ttt_fast.kernels.base.vectors import (
    HAS_AVX_512,
    Vector,
    VectorType,
    bit_counts,
    choose,
    lane_of,
    lanes_where,
    resized,
)
from ttt_fast.kernels.base.words import lowest_bit, unlikely
from ttt_fast.kernels.board.rng import Rng, draw_below, new_rng

LANES = 32 if HAS_AVX_512 else 16  # one register for each word: with two, the row loop runs out of registers
MOST_SIDE = 15  # a diagonal is read round the word, and needs a gap between its last row and its first
_STEPS_KEPT = 256  # more than a game has moves
_DRAWN_BITS = 24  # so that a draw times a count of cells fits in 32
_ACROSS, _DOWN, _FALLING, _RISING = range(4)
Tracks = tuple[Vector, Vector, Vector, Vector]  # in those directions

# A lane's state is these words:
_MARKS = 0  # [side, row]
_OPEN = _MARKS + 2 * MOST_SIDE  # [row]
_BEFORE = _OPEN + MOST_SIDE  # [row]: how many open cells the earlier rows have
_LEFT = _BEFORE + MOST_SIDE  # how many the board has
_BLOCK_ROW, _BLOCK_BIT = _LEFT + 1, _LEFT + 2  # the block that is due. If none is, the bit is 0.
_RANK = _LEFT + 3  # the last number drawn
_THREATS = _LEFT + 4  # [direction]: the cells of that track with which the last move threatens to win
_WORDS = _THREATS + 4


@struct
class Lanes(NamedTuple):
    rows: int
    columns: int
    k: int
    places: int  # the cells that are open at the start
    mover: int  # at the start
    line_outcomes: Pointer  # [side]
    scans: Pointer  # [side, 2]: whether it wins by `scan-win`, and whether it blocks by `scan-block`
    start: Pointer  # [word], up to _LEFT, with the mover's marks first
    state: Pointer  # [word]: a vector. Its first marks are those of the sides that move at even steps.
    words: Pointer  # [word, lane]: the same memory
    random: Pointer  # [4]: a vector of SFC32 generators
    random_words: Pointer  # [4, lane]: the same memory
    moves: Pointer  # [step % _STEPS_KEPT]: a vector of cells
    cells: Pointer  # [step % _STEPS_KEPT, lane]: the same memory
    games: Pointer  # [lane]: its game's number within the call
    winning: Pointer  # scratch: cells


def _vectors(count: int, kind: type[np.unsignedinteger]) -> tuple[Pointer, Pointer]:
    """To them, and to their lanes."""
    array = aligned(np.zeros(count * LANES, kind))
    return Pointer(array, VectorType(LANES, 8 * array.itemsize)), Pointer(array)


def new_lanes(start: Position, scans: list[tuple[bool, bool]]) -> Lanes:
    """Neither side may have a threat at the start."""
    game, flat = start.game, np.array(list(start.flat)).reshape(start.game.rows, -1)
    words = np.zeros(_LEFT + 1, np.uint16)
    for first, mark in ((_MARKS, "XO"[start.mover]), (_MARKS + MOST_SIDE, "OX"[start.mover]), (_OPEN, ".")):
        words[first:][: game.rows] = (flat == mark) @ (1 << np.arange(game.columns))
    words[_BEFORE + 1 :][: game.rows], words[_LEFT] = (flat == ".").sum(1).cumsum(), len(start.open_cells)
    (state, state_words), (random, random_words) = _vectors(_WORDS, np.uint16), _vectors(4, np.uint32)
    moves, cells = _vectors(_STEPS_KEPT, np.uint16)
    return Lanes(
        rows=game.rows,
        columns=game.columns,
        k=game.k,
        places=len(start.open_cells),
        mover=start.mover,
        line_outcomes=integers(game.line_outcomes),
        scans=integers(scans),
        start=Pointer(words),
        state=state,
        words=state_words,
        random=random,
        random_words=random_words,
        moves=moves,
        cells=cells,
        games=zeros(LANES),
        winning=zeros(4 * MOST_SIDE),
    )


@inline
def _word(lanes: Lanes, word: int, lane: int) -> int:
    return lanes.words[word * LANES + lane] + 0  # the sum is an int64


@routine
def _begin(lanes: Lanes, lane: int, step: int, rng: Rng) -> None:
    """Sets up a game whose first move is made at that step."""
    words, movers = lanes.words + lane, (step & 1) * MOST_SIDE
    for row in range(lanes.rows):
        words[(_MARKS + movers + row) * LANES] = lanes.start[_MARKS + row]
        words[(_MARKS + MOST_SIDE - movers + row) * LANES] = lanes.start[_MARKS + MOST_SIDE + row]
        words[(_OPEN + row) * LANES] = lanes.start[_OPEN + row]
        words[(_BEFORE + row) * LANES] = lanes.start[_BEFORE + row]
    words[_LEFT * LANES], words[_BLOCK_BIT * LANES] = lanes.start[_LEFT], 0
    for half in range(2):
        lanes.random_words[2 * half * LANES + lane] = rng[half]
        lanes.random_words[(2 * half + 1) * LANES + lane] = rng[half] >> 32


@inline
def _own_rng(lanes: Lanes, lane: int, use: int) -> Rng:
    """For the rare draw that one game makes alone. Each `use` gets other numbers."""
    words = lanes.random_words + lane
    low, high = np.int64(words[0]) << 32 | words[LANES], np.int64(words[2 * LANES]) << 32 | words[3 * LANES]
    return new_rng(low ^ use, high)


@inline
def _draw_ranks(lanes: Lanes) -> Vector:
    """A number below each game's count of open cells, by Lemire's method. Rare rejections leave no bias."""
    random, left = lanes.random, lanes.state[_LEFT]
    a, b, c, counter = random[0], random[1], random[2], random[3]
    bits = a + b + counter
    random[0], random[1], random[2], random[3] = b ^ (b >> 9), c + (c << 3), ((c << 21) | (c >> 11)) + bits, counter + 1
    product = (bits >> (32 - _DRAWN_BITS)) * resized(left, bits)
    lanes.state[_RANK] = resized(product >> _DRAWN_BITS, left)
    # One in 65,536 is doubtful. That always covers the remainders that must be rejected, which are below the count.
    doubtful = lanes_where((product & ((1 << _DRAWN_BITS) - 256)) == 0)
    while unlikely(doubtful != 0):
        lane, doubtful = lowest_bit(doubtful), doubtful & (doubtful - 1)
        count = _word(lanes, _LEFT, lane)
        if lane_of(product, lane) % (1 << _DRAWN_BITS) < (1 << _DRAWN_BITS) % count:
            lanes.words[_RANK * LANES + lane] = draw_below(_own_rng(lanes, lane, 0), count)[1]
    return lanes.state[_RANK]


@inline
def _halve(word: Vector, rank: Vector, bit: Vector, half: int) -> tuple[Vector, Vector, Vector]:
    """One step of a binary search for the word's set bit of that rank."""
    below = bit_counts(word & ((1 << half) - 1))
    is_above = rank >= below
    return choose(is_above, word >> half, word), rank - (below & is_above), choose(is_above, bit << half, bit)


@inline
def _open_cell(lanes: Lanes, rank: Vector) -> tuple[Vector, Vector]:
    """The row and the bit of the open cell that has `rank` others before it."""
    row = skipped = rank & 0
    word = lanes.state[_OPEN]
    for at in range(1, lanes.rows):
        before = lanes.state[_BEFORE + at]
        is_reached = rank >= before
        row -= is_reached  # which is -1 where it holds
        word, skipped = choose(is_reached, lanes.state[_OPEN + at], word), choose(is_reached, before, skipped)
    word, rank, bit = _halve(word, rank - skipped, (rank & 0) + 1, 8)
    word, rank, bit = _halve(word, rank, bit, 4)
    word, rank, bit = _halve(word, rank, bit, 2)
    return row, _halve(word, rank, bit, 1)[2]


@inline
def _gather(tracks: Tracks, word: Vector, is_its_row: Vector, here: Vector, columns: tuple[Vector, ...]) -> Tracks:
    """Adds what one row holds of each track. `here` is the row's own bit, and `columns` are where three cross it."""
    across, down, falling, rising = tracks
    down = choose((word & columns[0]) != 0, down | here, down)
    return choose(is_its_row, word, across), down, falling | (word & columns[1]), rising | (word & columns[2])


@inline
def _mark(lanes: Lanes, marks: Pointer, row: Vector, bit: Vector) -> tuple[Tracks, Tracks]:
    """Returns the mover's marks and the open cells on the tracks through it. Bit i is row i going down, else column i.

    A diagonal that leaves the word comes in at its other end. No threat is found there, since it would be an old one.
    """
    is_later = none = row & 0
    own = free = none, none, none, none
    falling, rising = (bit >> row) | (bit << ((none - row) & 15)), (bit << row) | (bit >> ((none - row) & 15))
    here, its_row = none + 1, (none + 1) << row
    for at in range(lanes.rows):
        is_its_row = here == its_row
        placed = bit & is_its_row
        marked, left_open = marks[at] | placed, lanes.state[_OPEN + at] ^ placed
        marks[at], lanes.state[_OPEN + at] = marked, left_open
        lanes.state[_BEFORE + at] += is_later
        own = _gather(own, marked, is_its_row, here, (bit, falling, rising))
        free = _gather(free, left_open, is_its_row, here, (bit, falling, rising))
        falling, rising = (falling << 1) | (falling >> 15), (rising >> 1) | (rising << 15)
        here, is_later = here + here, is_later | is_its_row
    lanes.state[_LEFT] -= 1
    return own, free


@inline
def _completing(own: Vector, free: Vector, k: int) -> Vector:
    """The open cells of a track that would complete a line."""
    lacks_none, lacks_one, further_own, further_free = own, free, own, free  # by the line's first cell
    for _ in range(k - 1):
        further_own, further_free = further_own >> 1, further_free >> 1
        lacks_none, lacks_one = lacks_none & further_own, (lacks_one & further_own) | (lacks_none & further_free)
    for _ in range(k - 1):
        lacks_one |= lacks_one + lacks_one
    return lacks_one & free


@inline
def _move(lanes: Lanes, step: int) -> int:
    """Makes one in every game. Returns a bit for each lane whose board is full, or whose move made two threats."""
    state, marks = lanes.state, lanes.state + (_MARKS + (step & 1) * MOST_SIDE)
    row, bit = _open_cell(lanes, _draw_ranks(lanes))
    is_free = state[_BLOCK_BIT] == 0
    row, bit = choose(is_free, row, state[_BLOCK_ROW]), choose(is_free, bit, state[_BLOCK_BIT])
    column = bit_counts(bit - 1)
    lanes.moves[step % _STEPS_KEPT] = row * lanes.columns + column
    own, free = _mark(lanes, marks, row, bit)
    across, down = _completing(own[_ACROSS], free[_ACROSS], lanes.k), _completing(own[_DOWN], free[_DOWN], lanes.k)
    falling = _completing(own[_FALLING], free[_FALLING], lanes.k)
    rising = _completing(own[_RISING], free[_RISING], lanes.k)
    state[_THREATS], state[_THREATS + 1], state[_THREATS + 2], state[_THREATS + 3] = across, down, falling, rising
    threats = across | down | falling | rising
    at = bit_counts(threats - 1)  # which bit it is. With two, the block means nothing, but the game ends first.
    slant = ((at - column) & (falling != 0)) + ((column - at) & (rising != 0))
    state[_BLOCK_ROW], state[_BLOCK_BIT] = choose(down == 0, row + slant, at), choose(down == 0, threats, bit)
    # Two directions may set the same bit, and then their sum shows it.
    has_two = ((threats & (threats - 1)) != 0) | (across + down + falling + rising != threats)
    return lanes_where(has_two | (state[_LEFT] == 0))


@inline
def _list_winning(lanes: Lanes, lane: int, last: int) -> int:
    """Lists the cells with which the move at `last` threatens to win, in the order of a scan. Returns how many."""
    count, (row, column) = 0, divmod(last, lanes.columns)
    for direction, step in enumerate((1, lanes.columns, lanes.columns + 1, lanes.columns - 1)):
        threats = _word(lanes, _THREATS + direction, lane)
        for along in range(1 - lanes.k, lanes.k):
            at = row + along if direction == _DOWN else column - along if direction == _RISING else column + along
            if at >= 0 and threats >> at & 1:
                lanes.winning[count] = last + along * step
                count += 1
    return count


@routine
def _record(lanes: Lanes, results: Results, lane: int, step: int, played: int, winner: int) -> None:
    """Writes the game's moves. If two threats have decided it, one is blocked and the other wins."""
    moves = results.moves + lanes.games[lane]
    for depth in range(played):
        moves[depth * results.stride] = lanes.cells[(step + 1 - played + depth) % _STEPS_KEPT * LANES + lane]
    if winner != NO_MOVE:
        count = _list_winning(lanes, lane, np.int64(moves[(played - 1) * results.stride]))
        rng, blocked = draw_below(_own_rng(lanes, lane, 1), 1 if lanes.scans[2 * (1 - winner) + 1] else count)
        rng, won = draw_below(rng, 1 if lanes.scans[2 * winner] else count - 1)
        moves[played * results.stride] = lanes.winning[blocked]
        moves[(played + 1) * results.stride] = lanes.winning[won + (won >= blocked)]


@inline
def _count(lanes: Lanes, results: Results, lane: int, step: int) -> None:
    """Counts the lane's game, whose last move so far was made at that step."""
    left = _word(lanes, _LEFT, lane)
    played = lanes.places - left
    winner = (lanes.mover + played - 1) & 1 if left else NO_MOVE
    outcome = lanes.line_outcomes[winner] if left else DRAW
    results.by_length[3 * (played + 2 * (left > 0)) + outcome] += 1
    results.by_opening[3 * lanes.cells[(step + 1 - played) % _STEPS_KEPT * LANES + lane] + outcome] += 1
    if results.stride:
        results.outcomes[lanes.games[lane]] = outcome
        _record(lanes, results, lane, step, played, winner)


@kernel
def play_in_lanes(lanes: Lanes, results: Results, seed: int, first: int, games: int) -> None:
    """Plays `games` games, starting at game number `first`. Lanes that are not needed play games that do not count."""
    for lane in range(LANES):
        lanes.games[lane] = lane
        _begin(lanes, lane, 0, new_rng(seed, first + lane))
    step, begun, unfinished = 0, LANES, games
    while unfinished:
        ended = _move(lanes, step)
        while ended:
            lane, ended = lowest_bit(ended), ended & (ended - 1)
            if lanes.games[lane] < games:
                _count(lanes, results, lane, step)
                unfinished -= 1
            lanes.games[lane] = begun
            _begin(lanes, lane, step + 1, new_rng(seed, first + begun))
            begun += 1
        step += 1
