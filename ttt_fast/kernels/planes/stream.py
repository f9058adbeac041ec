"""Random planes, from four SFC64 generators side by side. They are seeded anew for each block of games."""

from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.words import GOLDEN, mix, wrapping_multiply
from ttt_fast.kernels.planes.plane import WORDS, Plane, any_game, as_quarters, as_words, join, no_games


@inline
def seed_stream(state: Pointer, seed: int, block: int) -> None:
    """Fills the one plane of `state`. Every word depends on both the seed and the block's number."""
    words, of_block = as_words(state), mix(block ^ GOLDEN)
    for index in range(WORDS):
        words[index] = mix(mix(mix(seed) ^ wrapping_multiply(index + 1, GOLDEN)) ^ of_block)


@inline
def _step(state: Pointer) -> Plane:
    a, b, c, counter = state[0], state[1], state[2], state[3]
    bits = a + b + counter
    state[0], state[1], state[2], state[3] = b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + bits, counter + 1
    return bits


@inline
def random_plane(state: Pointer) -> Plane:
    quarters = as_quarters(state)
    return join(join(_step(quarters), _step(quarters)), join(_step(quarters), _step(quarters)))


@routine
def toss(state: Pointer, numerator: int, denominator: int) -> Plane:
    """A plane that is set in each game with the chance numerator / denominator, exactly.

    Each game draws the binary digits of a random fraction until one differs from that digit of the chance.
    """
    heads, undecided = no_games(), ~no_games()
    while numerator and any_game(undecided):
        digits = random_plane(state)
        numerator *= 2
        if numerator >= denominator:
            numerator -= denominator
            heads |= undecided & ~digits
            undecided &= digits
        else:
            undecided &= ~digits
    return heads
