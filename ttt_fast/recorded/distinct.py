"""Each different game once, with how often it was played."""

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game.position import NO_MOVE, Position
from ttt_fast.kernels.base.counter import KeyCounter
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.planes.packing import packed


class DistinctGames:
    """A game's key is its moves and its outcome, packed into words with earlier moves higher: keys sort as games do."""

    def __init__(self, start: Position) -> None:
        self._places, self._bits = len(start.open_cells), start.game.cells.bit_length()
        self._a_word = 63 // self._bits  # moves
        self._width = self._places // self._a_word + 1
        self._counter = KeyCounter(self._width)

    def __len__(self) -> int:
        return len(self._counter.index)

    def bytes_for(self, games: int) -> int:
        """The memory for that many different games. The table doubles as it grows, and is sorted at the end."""
        return games * (40 * self._width + 64 + 4 * self._places)

    def add(self, moves: NDArray[np.int16], outcomes: NDArray[np.int16], counts: Words | None = None) -> None:
        """`moves[move, game]` may leave out last moves that no game has."""
        if missing := self._places - len(moves):
            moves = np.pad(moves, ((0, missing), (0, 0)), constant_values=NO_MOVE)
        parts = [[moves[word * self._a_word :][: self._a_word]] for word in range(self._width)]
        parts[-1].append(outcomes[None])
        words = [packed(each, self._bits) for each in parts]
        self._counter.add(np.stack(words, 1) if words[1:] else words[0][:, None], counts)

    def keys_and_counts(self) -> tuple[Words, Words]:
        """For `add_keys`."""
        return self._counter.index.keys, self._counter.totals[:, 0]

    def add_keys(self, keys: Words, counts: Words) -> None:
        self._counter.add(keys, counts)

    def sorted(self) -> tuple[NDArray[np.int16], NDArray[np.int16], Words]:
        """moves[move, game], the outcomes and the counts, in the order of the moves."""
        keys, counts = self.keys_and_counts()
        order = np.lexsort(keys.T[::-1])
        words, fields = keys[order].T, np.empty((self._places + 1, len(order)), np.int16)
        for field in range(self._places, -1, -1):
            word = words[field // self._a_word]
            fields[field] = word % (1 << self._bits) - 1
            word >>= self._bits
        return fields[:-1], fields[-1], counts[order]
