"""Each different game once, with how often it was played."""

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game import Position
from ttt_fast.kernels.base.keys import KeyCounter, ShortKeyCounter, Words


class DistinctGames:
    """A game's key is its moves and its outcome, packed into words with earlier moves higher: keys sort as games do."""

    def __init__(self, start: Position) -> None:
        self._places, self._bits = len(start.open_cells), start.game.cells.bit_length()
        fields = (divmod(field, 63 // self._bits) for field in range(self._places + 1))
        self._fields = [(word, 63 - self._bits * (at + 1)) for word, at in fields]  # the word and the shift of each
        self._width = self._fields[-1][0] + 1
        self._counter = KeyCounter(self._width)

    def __len__(self) -> int:
        return len(self._counter.index)

    def bytes_for(self, games: int) -> int:
        """The memory for that many different games. The table doubles as it grows, and is sorted at the end."""
        return games * (40 * self._width + 64 + 4 * self._places)

    def add(self, moves: NDArray[np.int16], outcomes: NDArray[np.int16], counts: Words | None = None) -> None:
        """`moves[move, game]` may leave out last moves that no game has."""
        words = np.zeros((self._width, len(outcomes)), np.int64)
        for (word, shift), values in [*zip(self._fields, moves, strict=False), (self._fields[-1], outcomes)]:
            words[word] |= np.left_shift(values + 1, shift, dtype=np.int64)
        self._counter.add(words.T, 1 if counts is None else counts)

    def add_short_keys(self, counter: ShortKeyCounter) -> None:
        """Takes the games that a kernel has packed as this class does, but at the low end of the word."""
        keys, counts = counter.keys_and_counts()
        self.add_packed(keys[:, None] << self._fields[-1][1], counts)

    def packed(self) -> tuple[Words, Words]:
        """The keys and their counts, for `add_packed`."""
        return self._counter.index.keys, self._counter.totals[:, 0]

    def add_packed(self, keys: Words, counts: Words) -> None:
        self._counter.add(keys, counts)

    def sorted(self) -> tuple[NDArray[np.int16], NDArray[np.int16], Words]:
        """moves[move, game], the outcomes and the counts, in the order of the moves."""
        keys, counts = self.packed()
        order = np.lexsort(keys.T[::-1])
        words, mask = keys[order].T, (1 << self._bits) - 1
        fields = np.array([(((words[word] >> shift) & mask) - 1).astype(np.int16) for word, shift in self._fields])
        return fields[:-1], fields[-1], counts[order]
