"""Adds up counts by key, as a dict of counters would, but an array of keys at a time."""

import numpy as np

from ttt_fast.kernels.base.jit import kernel
from ttt_fast.kernels.base.keys import KeyIndex, Words
from ttt_fast.kernels.base.pointers import Pointer


@kernel
def _add_one_at(totals: Pointer, at: Words) -> None:
    for index in at:
        totals[index] += 1


class KeyCounter:
    def __init__(self, width: int, columns: int = 1) -> None:
        self.index, self._totals = KeyIndex(width), np.zeros((0, columns), np.int64)

    @property
    def totals(self) -> Words:
        """[key's number, column]"""
        return self._totals[: len(self.index)]

    def add(self, keys: Words, counts: Words | None = None, columns: Words | None = None) -> None:
        """Adds counts[i], or else 1, to the total of keys[i] in columns[i], or else in the only column."""
        at, (room, width) = self.index.add(keys), self._totals.shape
        if len(self.index) > room:
            self._totals = np.concatenate([self._totals, np.zeros((len(self.index), width), np.int64)])
        if columns is not None:
            at = at * width + columns
        if counts is None:
            _add_one_at(Pointer(self._totals), at)
        else:
            np.add.at(self._totals.reshape(-1), at, counts)
