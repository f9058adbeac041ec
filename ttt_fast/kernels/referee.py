"""Judges moves that were chosen outside the kernels, on positions that are given as keys (see base/keys.py)."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game import DRAW, NO_MOVE, O, Position, X, cells_of
from ttt_fast.kernels.base.jit import inline, kernel
from ttt_fast.kernels.base.keys import ABSENT, HALF, LOW_HALF, Words, key_width, key_words, place_numbers, used_in
from ttt_fast.kernels.base.pointers import Lists, Pointer, integers, new_lists, span, store_word, struct
from ttt_fast.kernels.base.words import EACH_BYTE, GOLDEN, count_bits, lowest_bit, mix, shift_down, wrapping_multiply


@struct
class OpenLines(NamedTuple):
    """The lines that each side can still make from a start."""

    places: int
    width: int  # of a key, in words
    outcomes: Pointer  # [side]: how the game ends when it completes one
    line_worth: int
    below: Pointer  # [place]: the place that must be taken first, or ABSENT
    first_lines: Pointer  # [side]: X's lines are numbered before O's. One more number follows.
    through: Lists  # by side and then by place: the lines that need the place
    needs: Lists  # by line: pairs of a word's number and the bits of that word that the line needs


@lru_cache(8)
def open_lines_of(start: Position) -> OpenLines:
    game, places = start.game, len(start.open_cells)
    below = np.append(place_numbers(start)[game.columns :], [ABSENT] * game.columns)[list(start.open_cells)]
    through: list[list[int]] = [[] for _ in range(2 * places)]
    needs: list[list[int]] = []
    for side in (X, O):
        for line in start.open_lines(side):
            for place in cells_of(line):
                through[side * places + place].append(len(needs))
            needs.append(
                [part for word, bits in enumerate(key_words(line, side, places)) if bits for part in (word, bits)]
            )
    return OpenLines(
        places=places,
        width=key_width(places),
        outcomes=integers(game.line_outcomes),
        line_worth=game.line_worth,
        below=integers(below if game.has_gravity else [ABSENT] * places),
        first_lines=integers([0, len(start.open_lines(X)), len(needs)]),
        through=new_lists(through),
        needs=new_lists(needs),
    )


def line_table(start: Position, side: int) -> NDArray[np.bool_]:
    """[marks]: whether those marks, as a mask of places, complete a line for `side`. Only for few places."""
    table = np.zeros(1 << len(start.open_cells), np.bool_)
    table[start.open_lines(side)] = True
    for place in range(len(start.open_cells)):
        halves = table.reshape(-1, 2, 1 << place)
        halves[:, 1] |= halves[:, 0]
    return table


@inline
def completes_line(lines: OpenLines, key: Pointer, side: int, place: int) -> bool:
    """Whether the mark of `side` on `place`, which `key` already holds, is part of a whole line."""
    for i in span(lines.through, side * lines.places + place):
        line = lines.through.items[i]
        at, end = lines.needs.starts[line], lines.needs.starts[line + 1]
        while at < end and not lines.needs.items[at + 1] & ~key[lines.needs.items[at]]:
            at += 2
        if at == end:
            return True
    return False


@kernel
def find_lines(lines: OpenLines, keys: Pointer, side: int, places: Words, made_line: NDArray[np.bool_]) -> None:
    """Sets made_line[i] if the mark of `side` on places[i] has completed a line in the position keys[i]."""
    for i in range(len(places)):
        made_line[i] = completes_line(lines, keys + i * lines.width, side, places[i])


UNFINISHED, IMPOSSIBLE = 3, 4


def replayed(start: Position, moves: NDArray[np.int16]) -> NDArray[np.int16]:
    """[game]: its outcome, UNFINISHED or IMPOSSIBLE, from moves[move, game]."""
    lines, outcomes = open_lines_of(start), np.empty(moves.shape[1], np.int16)
    _replay(lines, place_numbers(start), start.mover, moves, outcomes, integers([0] * lines.width))
    return outcomes


@inline
def _is_used(key: Pointer, place: int) -> bool:
    return (used_in(key[place // HALF]) >> (place % HALF)) & 1 == 1


@kernel
def _replay(
    lines: OpenLines,
    place_of: Words,
    start_mover: int,
    moves: NDArray[np.int16],
    outcomes: NDArray[np.int16],
    key: Pointer,
) -> None:
    """`key` is scratch."""
    for game in range(len(outcomes)):
        for word in range(lines.width):
            key[word] = 0
        outcome, length = UNFINISHED, 0
        for depth in range(len(moves)):
            cell, mover = moves[depth, game], (start_mover + depth) & 1
            if cell == NO_MOVE:
                continue
            if outcome != UNFINISHED or depth != length or not 0 <= cell < len(place_of) or place_of[cell] == ABSENT:
                outcome = IMPOSSIBLE
                break
            word, bit = divmod(place_of[cell], HALF)
            below = lines.below[place_of[cell]]
            if _is_used(key, place_of[cell]) or (below != ABSENT and not _is_used(key, below)):
                outcome = IMPOSSIBLE
                break
            key[word] |= 1 << (bit + mover * HALF)
            length += 1
            if completes_line(lines, key, mover, place_of[cell]):
                outcome = lines.outcomes[mover]
        outcomes[game] = DRAW if outcome == UNFINISHED and length == lines.places else outcome


MOST_TABLED_PLACES = 16
# What `make_moves` does with a game.
CLEAR, MOVE, WAIT = range(3)


@inline
def swapped(word: int) -> int:
    """A word of a key, with the sides changed."""
    return (word << HALF) | shift_down(word, HALF)


@kernel
def make_moves(
    lines: OpenLines,
    has_line: Pointer | None,
    games: int,
    keys: Pointer,
    orders: Pointer,
    cells: Pointer,
    results: Pointer,
    is_over: Pointer,
) -> None:
    """Carries out each game's order. A MOVE plays its cell, and has a result for that mover of 1, 0 or -1.

    The games began on the empty board. A key has the marks of the side to move where X's would be, so each move swaps
    its halves. A move on a taken cell loses, and leaves no mark.
    """
    if has_line is not None:  # then nothing needs a branch, and random games would make every branch a guess
        for game in range(games):
            key, moves, bit = keys[game], orders[game] == MOVE, 1 << (cells[game] & (HALF - 1))
            loses = moves & (used_in(key) & bit != 0)
            key |= bit * (moves & ~loses)
            made = moves & has_line[key & LOW_HALF]
            results[game] = made * lines.line_worth - loses
            is_over[game] = made | loses | (moves & (count_bits(key) == lines.places))
            keys[game] = (swapped(key) * moves) | (key * (orders[game] == WAIT))
        return
    for game in range(games):
        key, cell, loses, made, marks = keys + game * lines.width, cells[game], False, False, 0
        if orders[game] == MOVE:
            loses = _is_used(key, cell)
            key[cell // HALF] |= (not loses) << (cell % HALF)
            made = not loses and completes_line(lines, key, 0, cell)
            for word in range(lines.width):
                key[word], marks = swapped(key[word]), marks + count_bits(key[word])
        elif orders[game] == CLEAR:
            for word in range(lines.width):
                key[word] = 0
        results[game], is_over[game] = made * lines.line_worth - loses, made or loses or marks == lines.places


# [eight bits]: a word whose byte i is all ones if bit i is set.
_BYTES = (np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little") * 255).view(np.int64)


@inline
def _eight_marks(marks: int, x: int, o: int, empty: int) -> int:
    return empty ^ (_BYTES[marks & 0xFF] & (x ^ empty)) ^ (_BYTES[(marks >> HALF) & 0xFF] & (o ^ empty))


@kernel
def write_marks(count: int, places: int, keys: Pointer, x: int, o: int, empty: int, out: Pointer) -> None:
    """Sets out[position, place] to the byte `x`, `o` or `empty`. `out` needs 16 spare bytes at its end."""
    width = (places + HALF - 1) // HALF
    x, o, empty = wrapping_multiply(x, EACH_BYTE), wrapping_multiply(o, EACH_BYTE), wrapping_multiply(empty, EACH_BYTE)
    for i in range(count):
        place = 0
        while place < places:
            marks, at = keys[i * width + (place >> 5)] >> (place & (HALF - 1)), out + (i * places + place)
            store_word(at, _eight_marks(marks, x, o, empty))
            store_word(at + 8, _eight_marks(marks >> 8, x, o, empty))
            place += 16


@kernel
def draw_cells(
    count: int,
    places: int,
    keys: Pointer,
    cell_at: Pointer,
    cells: int,
    weights: Pointer,
    draws: Pointer,
    so_far: Pointer,
    out: Pointer,
) -> None:
    """Draws an open cell for each position by weights[position, cell], or gives ABSENT if those are no chances.

    `so_far` and the end of `out` are scratch, each with room for `places`.
    """
    width, open_cells = (places + HALF - 1) // HALF, out + count
    for i in range(count):
        row, total, is_negative, moves = weights + i * cells, 0.0, False, 0
        for word in range(width):
            free = ~used_in(keys[i * width + word]) & (LOW_HALF >> max((word + 1) * HALF - places, 0))
            while free:
                cell = cell_at[word * HALF + lowest_bit(free)]
                total, is_negative = total + row[cell], is_negative | (row[cell] < 0)
                so_far[moves], open_cells[moves] = total, cell
                moves, free = moves + 1, free & (free - 1)
        move, drawn = 0, draws[i] * total
        while moves > 1:  # a binary search with no branch to guess
            move += (moves >> 1) * (
                (so_far[move + (moves >> 1) - 1] <= drawn) & (so_far[move + (moves >> 1) - 1] < total)
            )
            moves -= moves >> 1
        out[i] = open_cells[move] if not is_negative and 0 < total < math.inf else ABSENT


def draws_for(seed: int, depth: int, games: Words) -> NDArray[np.float64]:
    """A uniform number from 0 up to 1 for each game. It is a hash of the seed, the game's number and the depth."""
    draws = np.empty(len(games))
    _fill_draws(seed, depth, games, draws)
    return draws


@kernel
def _fill_draws(seed: int, depth: int, games: Words, draws: NDArray[np.float64]) -> None:
    of_move = mix(mix(seed) ^ wrapping_multiply(depth + 1, GOLDEN))
    for i in range(len(games)):
        draws[i] = shift_down(mix(of_move ^ mix(games[i] ^ GOLDEN)), 11) / 2**53
