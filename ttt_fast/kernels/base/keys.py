"""Keys, and the hash table that numbers them.

A key is a row of 64-bit words. The cells that are open at the start are numbered from 0, and those numbers are called
*places*. A position's key has one word for every 32 places, with X's marks in its low half and O's in its high half.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game.position import Position
from ttt_fast.kernels.base.jit import inline, kernel
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.structs import struct
from ttt_fast.kernels.base.words import GOLDEN, bit_length, mix, shift_down, signed, wrapping_multiply

Words = NDArray[np.int64]
HALF = 32
LOW_HALF = 2**HALF - 1
ABSENT = -1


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
            held = self.keys
            self.table, self._count = self._empty_table(self.table.width, len(held)), 0
            self.add(held)

    @staticmethod
    def _empty_table(width: int, room: int) -> HashTable:
        room = 1 << room.bit_length()
        slots = np.full(2 * room, ABSENT, np.int32)
        return HashTable(
            width=width, last_slot=len(slots) - 1, slots=Pointer(slots), keys=Pointer(np.empty((room, width), np.int64))
        )
