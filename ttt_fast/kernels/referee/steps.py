"""One move in each of many games that are at different depths."""

from ttt_fast.kernels.base.jit import inline, kernel
from ttt_fast.kernels.base.keys import HALF, LOW_HALF, used_in
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.words import count_bits, shift_down
from ttt_fast.kernels.referee.wins import OpenLines, completes_line

MOST_TABLED_PLACES = 16
# What `make_moves` does with a game.
CLEAR, MOVE, WAIT = range(3)


@inline
def _swapped(word: int) -> int:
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
            wins = moves & has_line[key & LOW_HALF]
            results[game], is_over[game] = wins - loses, wins | loses | (moves & (count_bits(key) == lines.places))
            keys[game] = (_swapped(key) * moves) | (key * (orders[game] == WAIT))
        return
    for game in range(games):
        key, cell, loses, wins, marks = keys + game * lines.width, cells[game], False, False, 0
        if orders[game] == MOVE:
            loses = (used_in(key[cell // HALF]) >> (cell % HALF)) & 1 == 1
            key[cell // HALF] |= (not loses) << (cell % HALF)
            wins = not loses and completes_line(lines, key, 0, cell)
            for word in range(lines.width):
                key[word], marks = _swapped(key[word]), marks + count_bits(key[word])
        elif orders[game] == CLEAR:
            for word in range(lines.width):
                key[word] = 0
        results[game], is_over[game] = wins - loses, wins or loses or marks == lines.places
