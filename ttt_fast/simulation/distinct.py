"""Each different game once, with how often it was played. A game's key is its moves and its outcome, packed."""

import math
from collections.abc import Generator, Iterator
from functools import partial

import numpy as np

from ttt_fast.game.position import Position
from ttt_fast.kernels.base.counter import KeyCounter
from ttt_fast.kernels.base.keys import Words
from ttt_fast.runtime.cluster import Workers
from ttt_fast.runtime.machine import require_memory
from ttt_fast.simulation.loop import Games, Tally
from ttt_fast.simulation.run import Run, split


def _fields(start: Position) -> Iterator[tuple[int, int]]:
    """The word and shift of each move, then of the outcome. Earlier moves lie higher, so keys sort as games do."""
    bits = start.game.cells.bit_length()
    for field in range(len(start.open_cells) + 1):
        word, at = divmod(field, 63 // bits)
        yield word, 63 - bits * (at + 1)


def _width(start: Position) -> int:
    return max(_fields(start))[0] + 1


def new_counter(start: Position, games: int) -> KeyCounter:
    places = len(start.open_cells)
    most = min(games, math.factorial(places))
    # The index and the totals double as they grow, and the games are sorted and unpacked at the end.
    needed = most * (40 * _width(start) + 64 + 4 * places)
    require_memory(
        needed, f"--distinct with up to {most:,} different games", "Play fewer, or write them all with --out alone."
    )
    return KeyCounter(_width(start))


def count_distinct(run: Run, games: int, workers: Workers, counter: KeyCounter) -> Generator[Tally, None, None]:
    tasks = split(range(games), run.games_a_part)
    for tally, keys, counts in workers.map(partial(_play, run), tasks):
        counter.add(keys, counts)
        yield tally


def _play(run: Run, games: range) -> tuple[Tally, Words, Words]:
    tally, (moves, outcomes) = run.record(games)
    words = np.zeros((_width(run.start), len(games)), np.int64)
    for (word, shift), values in zip(_fields(run.start), [*moves, outcomes], strict=True):
        words[word] |= np.left_shift(values + 1, shift, dtype=np.int64)
    counter = KeyCounter(len(words))
    counter.add(words.T)
    return tally, counter.index.keys, counter.totals[:, 0]


def unpacked(start: Position, counter: KeyCounter) -> tuple[Games, Words]:
    """The games, sorted by their moves, and their counts."""
    order = np.lexsort(counter.index.keys.T[::-1])
    words, mask = counter.index.keys[order].T, (1 << start.game.cells.bit_length()) - 1
    fields = np.array([(((words[word] >> shift) & mask) - 1).astype(np.int16) for word, shift in _fields(start)])
    return Games(fields[:-1], fields[-1]), counter.totals[order, 0]
