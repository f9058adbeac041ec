"""Seeds and watches the random number generators that a bot may draw from."""

import gc
import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ttt_fast.players.bots.turn import bots_turn

_STATE_WORDS = 624  # of a Mersenne Twister, which both `random` and `numpy.random` are
# With these words at the head of its state, its next draws are the lowest, or the highest, that it can give.
EXTREMES = (0,) * 8, (0x12DD9BB3,) * 8


@contextmanager
def seeded(seed: int, head: tuple[int, ...] = ()) -> Iterator[None]:
    """Seeds `random` and `numpy.random` within the block, and then gives the caller's own states back."""
    words = np.random.PCG64(seed).random_raw(_STATE_WORDS).view(np.uint32).reshape(2, -1)
    words[:, : len(head)] = head
    with bots_turn():
        python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)
        random.setstate((python_state[0], (*words[0].tolist(), 0), None))
        np.random.set_state(("MT19937", words[1], 0, 0, 0.0))
        try:
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)


def private_generators() -> list[Any]:
    """Every generator of those two libraries that this process holds."""
    return [each for each in gc.get_objects() if issubclass(type(each), (random.Random, np.random.BitGenerator))]


def states(private: list[Any]) -> list[Any]:
    """Of the two shared generators, and of `private`. It changes if any of them is drawn from."""
    own = [
        random.Random.getstate(each) if isinstance(each, random.Random) else pickle.dumps(each.state)
        for each in private
    ]
    return [random.getstate(), pickle.dumps(np.random.get_state(legacy=False)), *own]
