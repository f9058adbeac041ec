"""Keys, and the hash tables that number and count them.

A key is a row of 64-bit words. The cells that are open at the start are numbered from 0, and those numbers are called
*places*. A position's key has one word for every 32 places, with X's marks in its low half and O's in its high half.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game import Position
from ttt_fast.kernels.base.jit import inline, kernel
from ttt_fast.kernels.base.pointers import Pointer, struct
from ttt_fast.kernels.base.words import GOLDEN, bit_length, mix, shift_down, signed, wrapping_multiply

Words = NDArray[np.int64]
HALF = 32
LOW_HALF = 2**HALF - 1
ABSENT = -1
_MOVED_AT_ONCE = 1 << 18


def key_width(places: int) -> int:
    return max(-(-places // HALF), 1)


def key_words(mask: int, side: int, places: int) -> list[int]:
    """The key of a position in which `side` has a mark on each place in `mask`, and the other side has none."""
    return [signed(((mask >> (word * HALF)) & LOW_HALF) << (side * HALF)) for word in range(key_width(places))]


@lru_cache(8)
def place_numbers(start: Position) -> Words:
    """[cell]: its place, or ABSENT if it is taken at the start. The array is shared, so it must not be changed."""
    place_of = np.full(start.game.cells, ABSENT, np.int64)
    place_of[list(start.open_cells)] = range(len(start.open_cells))
    return place_of


@inline
def used_in(key: int) -> int:
    """The places that either side has marked, in one word of a key."""
    return (key | (key >> HALF)) & LOW_HALF


@struct
class HashTable(NamedTuple):
    width: int
    last_slot: int
    slots: Pointer  # a key's number, or ABSENT
    keys: Pointer  # by number


@inline
def slot_of(table: HashTable, key: Pointer, stride: int) -> int:
    """Finds `key` by linear probing. Returns the slot that holds it, or else the free slot where it belongs.

    The words of `key` lie `stride` apart.
    """
    first = hashed = key[0]
    for word in range(1, table.width):
        hashed = mix(hashed) ^ key[word * stride]
    hashed = wrapping_multiply(hashed ^ shift_down(hashed, 29), GOLDEN)
    slot = shift_down(hashed, 64 - bit_length(table.last_slot))
    while table.slots[slot] != ABSENT:
        held = table.keys + table.slots[slot] * table.width
        differs = held[0] ^ first
        for word in range(1, table.width):
            differs |= held[word] ^ key[word * stride]
        if not differs:
            break
        slot = (slot + 1) & table.last_slot
    return slot


@kernel
def _number(table: HashTable, count: int, add: bool, keys: Pointer, numbers: Words) -> tuple[int, int]:
    """Returns how many keys the table then holds, and how many rows are done: it stops if the table gets half full."""
    for row in range(len(numbers)):
        key = keys + row * table.width
        slot = slot_of(table, key, 1)
        if add and table.slots[slot] == ABSENT:
            if 2 * count > table.last_slot:
                return count, row
            for word in range(table.width):
                table.keys[count * table.width + word] = key[word]
            table.slots[slot] = count
            count += 1
        numbers[row] = table.slots[slot]
    return count, len(numbers)


class KeyIndex:
    """Numbers different keys from 0, in the order that they are first added."""

    def __init__(self, width: int, room: int = 1024) -> None:
        self._count = 0
        self.table = self._empty_table(width, room)

    def __len__(self) -> int:
        return self._count

    @property
    def keys(self) -> Words:
        return self.table.keys.array[: self._count]

    def add(self, keys: Words) -> Words:
        return self._numbers(keys, add=True)

    def find(self, keys: Words) -> Words:
        return self._numbers(keys, add=False)

    def _numbers(self, keys: Words, add: bool) -> Words:
        keys, numbers, done = np.ascontiguousarray(keys), np.empty(len(keys), np.int64), 0
        while True:
            self._count, more = _number(self.table, self._count, add, Pointer(keys[done:]), numbers[done:])
            if (done := done + more) == len(keys):
                return numbers
            self.make_room(len(self))

    @property
    def room(self) -> int:
        return len(self.table.keys.array)

    def make_room(self, more_than: int) -> None:
        held = self.keys
        self.table, self._count = self._empty_table(self.table.width, more_than), 0
        for first in range(0, len(held), _MOVED_AT_ONCE):
            self.add(held[first : first + _MOVED_AT_ONCE])

    @staticmethod
    def _empty_table(width: int, room: int) -> HashTable:
        room = 1 << room.bit_length()
        slots = np.full(2 * room, ABSENT, np.int32)
        return HashTable(
            width=width, last_slot=len(slots) - 1, slots=Pointer(slots), keys=Pointer(np.empty((room, width), np.int64))
        )


class KeyCounter:
    """Adds up counts by key, as a dict of counters would, but an array of keys at a time."""

    def __init__(self, width: int, columns: int = 1, numbers: type[np.generic] = np.int64) -> None:
        self.index = KeyIndex(width)
        self._totals: NDArray[Any] = np.zeros((0, columns), numbers)

    @property
    def totals(self) -> Words:
        """[key's number, column]"""
        return self._totals[: len(self.index)]

    def add(self, keys: Words, counts: Words | int = 1, columns: Words | int = 0) -> None:
        numbers, (room, width) = self.index.add(keys), self._totals.shape
        if len(self.index) > room:
            self._totals = np.concatenate([self._totals, np.zeros((len(self.index), width), self._totals.dtype)])
        np.add.at(self._totals.reshape(-1), numbers * width + columns, counts)


KEY_BITS, COUNT_BITS = 40, 23


@kernel
def _count(slots: Words, held: int, keys: Words, counts: Words | None) -> tuple[int, int]:
    """Returns how many keys are then held, and how many rows are done: it stops if the table gets a third full."""
    last_slot = len(slots) - 1
    for row in range(len(keys)):
        slot = np.uint64(shift_down(wrapping_multiply(keys[row], GOLDEN), 64 - bit_length(last_slot)))
        while slots[slot] >> COUNT_BITS != keys[row]:
            if slots[slot]:
                slot = np.uint64((np.int64(slot) + 1) & last_slot)
            elif 3 * held > last_slot:
                return held, row
            else:
                slots[slot], held = keys[row] << COUNT_BITS, held + 1
        slots[slot] += 1 if counts is None else counts[row]
    return held, len(keys)


class ShortKeyCounter:
    """Counts keys of up to KEY_BITS. A key shares one word with its count, so counting touches the cache only once.

    No key may be 0, and no count may pass COUNT_BITS.
    """

    def __init__(self) -> None:
        self._slots, self._held = np.zeros(1 << 12, np.int64), 0

    def add(self, keys: Words) -> None:
        while True:
            self._held, done = _count(self._slots, self._held, keys, None)
            if done == len(keys):
                return
            keys, old = keys[done:], self.keys_and_counts()
            self._slots = np.zeros(2 * len(self._slots), np.int64)
            _count(self._slots, 0, *old)

    def keys_and_counts(self) -> tuple[Words, Words]:
        used = self._slots[self._slots != 0]
        return used >> COUNT_BITS, used % (1 << COUNT_BITS)
