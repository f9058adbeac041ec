"""Counts keys of up to 40 bits. A key shares one word with its count, so counting it touches the cache only once."""

import numpy as np

from ttt_fast.kernels.base.jit import kernel
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.base.words import GOLDEN, bit_length, shift_down, wrapping_multiply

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
    """No key may be 0, and no count may pass COUNT_BITS."""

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
