"""The scores of a position's moves in Connect Four, and the game that follows one, from the search in connect_four.py.

A list of *bounds* has, for each of some moves, its bit and the lowest and highest that its score can be.
"""

from ttt_fast.kernels.base.jit import inline, kernel, routine
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.lookahead.connect_four import OPEN, FourSearch, bound_of, has_line

BOUND = 3  # numbers for each move:
MOVE, LOW, HIGH = range(BOUND)


@inline
def _next_target(low: int, high: int) -> int:
    """It halves the bounds, but keeps far from 0 while it can: a question about a sooner end takes a smaller search."""
    middle = (low + high) // 2
    if middle <= 0:
        return min(middle, -(-low // 2)) + 1 if low < 0 else 1
    return max(middle, high // 2) + 1


@inline
def highest_low(bounds: Pointer, count: int) -> int:
    found = bounds[LOW]
    for move in range(1, count):
        found = max(found, bounds[BOUND * move + LOW])
    return found


@routine
def narrow(search: FourSearch, mine: int, theirs: int, bounds: Pointer, count: int, only_best: bool) -> bool:
    """Narrows the bounds, by the quickest questions first. Returns whether it has finished, or else has paused.

    With `only_best`, it leaves a move once that is known to score less than another, and ends if only one is left.
    """
    while True:
        chosen, target, distance, rivals = bounds, 0, 0, 0
        too_low = highest_low(bounds, count) - 1 if only_best else -search.cells
        for move in range(count):
            each = bounds + BOUND * move
            low = max(each[LOW], too_low)
            asked = _next_target(low, each[HIGH])
            rivals += each[HIGH] > too_low
            if low < each[HIGH] and abs(2 * asked - 1) > distance:
                chosen, target, distance = each, asked, abs(2 * asked - 1)
        if not distance or (only_best and rivals == 1):
            return True
        bound = bound_of(search, mine, theirs, chosen[MOVE], target)
        if bound == OPEN:
            return False
        chosen[LOW if bound >= target else HIGH] = min(max(bound, chosen[LOW]), chosen[HIGH])


@kernel
def narrow_on(search: FourSearch, mine: int, theirs: int, bounds: Pointer, count: int, nodes: int) -> bool:
    search.nodes_left[0] = nodes
    return narrow(search, mine, theirs, bounds, count, False)


@kernel
def ask_four(search: FourSearch, mine: int, theirs: int, move: int, target: int, nodes: int) -> int:
    search.nodes_left[0] = nodes
    return bound_of(search, mine, theirs, move, target)


@kernel
def find_game(search: FourSearch, mine: int, theirs: int, move: int, score: int, nodes: int, moves: Pointer) -> int:
    """Lists `move`, whose score is known and is not 0, and the best moves that follow it to the end of the game.

    Returns how many they are, or 0 if that takes a search of more than so many positions.
    """
    search.nodes_left[0], count = nodes, 0
    while not has_line(search, mine | move):
        moves[count], count = move, count + 1
        mine, theirs, score = theirs, mine | move, -score
        for column in range(search.columns):
            move = ((mine | theirs) + search.bottom) & search.in_order[column]
            bound = bound_of(search, mine, theirs, move, score) if move else score - 1
            if bound == OPEN:
                return 0
            if bound >= score:
                break
    moves[count] = move
    return count + 1
