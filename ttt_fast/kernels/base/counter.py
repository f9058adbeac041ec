"""Adds up counts by key, as a dict of counters would, but an array of keys at a time."""

import numpy as np

from ttt_fast.kernels.base.keys import KeyIndex, Words


class KeyCounter:
    def __init__(self, width: int, columns: int = 1) -> None:
        self.index, self._totals = KeyIndex(width), np.zeros((0, columns), np.int64)

    @property
    def totals(self) -> Words:
        """[key's number, column]"""
        return self._totals[: len(self.index)]

    def add(self, keys: Words, counts: Words | int = 1, columns: Words | int = 0) -> None:
        numbers, (room, width) = self.index.add(keys), self._totals.shape
        if len(self.index) > room:
            self._totals = np.concatenate([self._totals, np.zeros((len(self.index), width), np.int64)])
        np.add.at(self._totals.reshape(-1), numbers * width + columns, counts)
