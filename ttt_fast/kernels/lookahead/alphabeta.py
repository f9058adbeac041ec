"""Null-window alpha-beta search: can the attacker force a line within the first `limit` moves?

Marks are bitboards of the places that are open at the root. Answers are kept in a transposition table. The search has
a stack of its own instead of recursing, so it can pause and let Python check the time.
"""

from typing import NamedTuple

from ttt_fast.kernels.base.jit import inline, kernel
from ttt_fast.kernels.base.lists import Lists, span
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.structs import struct
from ttt_fast.kernels.base.words import WORD_BITS, count_bits, lowest_bit, mix

NO, YES, OPEN = 0, 1, 2
ENTRY_WORDS = 3  # words: the attacker's marks, the defender's, and the bounds
_ONE = 1 << 20  # potentials are fixed-point
_NEVER = 255


@struct
class Probe(NamedTuple):
    lines: Lists  # by side: each line that it can still make, as the places that it lacks
    attacker: int
    root_mover: int
    limit: int
    last_entry: int
    table: Pointer  # the attacker's transposition table
    marks: Pointer  # [depth, attacker and defender]
    untried: Pointer  # [depth]
    promise: Pointer  # [depth, place]: for move ordering, the higher the sooner
    depth: Pointer  # [1]: where the search paused


@inline
def _entry(probe: Probe, attack: int, defence: int) -> Pointer:
    return probe.table + (mix(attack ^ mix(defence)) & probe.last_entry) * ENTRY_WORDS


@inline
def _recall(probe: Probe, attack: int, defence: int) -> tuple[int, int]:
    """Looks in the transposition table, for the least limit known to be enough and the greatest known not to be."""
    entry = _entry(probe, attack, defence)
    return (entry[2] >> 8, entry[2] & 255) if entry[0] == attack and entry[1] == defence else (_NEVER, 0)


@inline
def _remember(probe: Probe, attack: int, defence: int, answer: int) -> None:
    enough, too_few = _recall(probe, attack, defence)
    entry = _entry(probe, attack, defence)
    entry[0], entry[1] = attack, defence
    entry[2] = (min(enough, probe.limit) << 8) | too_few if answer == YES else (enough << 8) | max(too_few, probe.limit)


@inline
def _weigh(lines: Lists, side: int, own: int, other: int, moves: int, promise: Pointer) -> tuple[int, int, int]:
    """Looks at the lines that `side` can still make in `moves` moves, and adds to the promise of their cells.

    Returns the cells that would complete one, all of their open cells, and their Erdos-Selfridge potential.
    """
    finishing = useful = potential = 0
    for i in span(lines, side):
        lacks = lines.items[i] & ~own
        count = count_bits(lacks)
        if lacks & other or count > moves:
            continue
        finishing |= lacks if count == 1 else 0
        useful |= lacks
        potential += _ONE >> count
        while lacks:
            promise[lowest_bit(lacks)] += _ONE >> count
            lacks ^= 1 << lowest_bit(lacks)
    return finishing, useful, potential


@inline
def _examine(probe: Probe, depth: int, attacking: bool) -> int:
    """YES or NO if that is clear without a search. Otherwise OPEN, with the moves worth trying put in `untried`."""
    attack, defence = probe.marks[2 * depth], probe.marks[2 * depth + 1]
    enough, too_few = _recall(probe, attack, defence)
    if not too_few < probe.limit < enough:
        return YES if probe.limit >= enough else NO
    promise, left = probe.promise + depth * WORD_BITS, probe.limit - depth
    for place in range(WORD_BITS):
        promise[place] = 0
    wins, useful, potential = _weigh(probe.lines, probe.attacker, attack, defence, (left + attacking) // 2, promise)
    if attacking and wins:
        return YES
    # Erdos and Selfridge: below this potential the defender can block every line.
    if (potential << attacking) < _ONE:
        return NO
    losses, counters, _ = _weigh(probe.lines, 1 - probe.attacker, defence, attack, (left + 1 - attacking) // 2, promise)
    if not attacking and losses:
        return NO
    forced = losses if attacking else wins
    if count_bits(forced) > 1:
        return NO if attacking else YES
    # An extra mark never harms its owner. So a cell that is on none of those lines is no better than one that is.
    probe.untried[depth] = forced if forced else useful | counters
    return OPEN


@inline
def _take_most_promising(probe: Probe, depth: int) -> int:
    left, promise = probe.untried[depth], probe.promise + depth * WORD_BITS
    best = lowest_bit(left)
    while left:
        place = lowest_bit(left)
        best = place if promise[place] > promise[best] else best
        left ^= 1 << place
    probe.untried[depth] ^= 1 << best
    return 1 << best


@kernel
def advance(probe: Probe, nodes: int) -> int:
    """Searches on below depth 1 for that many nodes. Returns YES, NO, or OPEN if it has paused."""
    depth = probe.depth[0]
    for _ in range(nodes):
        attacking = ((probe.root_mover + depth) & 1) == probe.attacker
        answer = _examine(probe, depth, attacking)
        while answer != OPEN:
            if depth == 1:
                return answer
            depth -= 1
            attacking = not attacking
            if (answer == YES) == attacking or not probe.untried[depth]:
                _remember(probe, probe.marks[2 * depth], probe.marks[2 * depth + 1], answer)
            else:
                answer = OPEN
        move, marks = _take_most_promising(probe, depth), probe.marks + 2 * depth
        marks[2], marks[3] = marks[0] | (move if attacking else 0), marks[1] | (0 if attacking else move)
        depth += 1
    probe.depth[0] = depth
    return OPEN
