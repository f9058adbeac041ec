"""Seeds the generators that a bot may draw from, and tells whether it samples its move."""

import gc
import pickle
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from ttt_fast import stopwatch
from ttt_fast.errors import notices
from ttt_fast.graph.positions import Positions
from ttt_fast.kernels.layers.layout import MAX_GRAPH_PLACES
from ttt_fast.players.player import SamplesError

Answers = TypeVar("Answers")
Differing = Callable[[Answers, Answers], int | None]  # the first position whose two answers differ, if any
_MOST_SUSPECTS, _ROUNDS_FOR_A_SUSPECT, _SECONDS_FOR_SUSPECTS = 64, 200, 1.0
_STATE_WORDS = 624  # of a Mersenne Twister, which both `random` and `numpy.random` are
# With these words at the head of its state, its next draws are the lowest, or the highest, that it can give.
EXTREMES = (0,) * 8, (0x12DD9BB3,) * 8


@contextmanager
def seeded(seed: int, head: tuple[int, ...] = ()) -> Iterator[None]:
    """Seeds `random` and `numpy.random` within the block, and then gives the caller's own states back."""
    words = np.random.PCG64(seed).random_raw(_STATE_WORDS).view(np.uint32).reshape(2, -1)
    words[:, : len(head)] = head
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


class SamplingCheck:
    """Exact work would take one of a bot's samples for its only answer."""

    def __init__(self, name: str) -> None:
        self._name, self._is_for_proof, self._has_warned = name, False, False
        self._most_rounds, self._seconds_a_batch, self._seconds_left = 16, 0.1, 2.0
        self._private: list[Any] = []
        self.found: str | None = None  # how it is known to sample
        self.fewest_asks: int | None = None  # of any position

    def raise_effort(self, seconds: float) -> None:
        """For a proof, which also refuses any bot that draws a random number."""
        self._is_for_proof, self._private = True, private_generators()
        self._most_rounds, self._seconds_a_batch, self._seconds_left = 100, seconds / 16, seconds

    def steady(
        self, ask: Callable[[Positions], Answers], differing: Differing[Answers], positions: Positions
    ) -> Answers:
        """The answers, once the bot has repeated them: at least once, and many times where that is cheap."""
        with seeded(0):
            before, answers = states(self._private), ask(positions)
            began, asks = stopwatch.now(), 1
            ends = began + min(self._seconds_a_batch, self._seconds_left)
            # A board too large for exact work is asked about only to make a table, which is seldom possible there.
            most = self._most_rounds if len(positions.start.open_cells) <= MAX_GRAPH_PLACES else 2
            while asks == 1 or (asks < most and stopwatch.now() < ends):
                self._refuse_change(positions, differing(answers, ask(positions)))
                asks += 1
            self._seconds_left -= stopwatch.now() - began
            self.fewest_asks = min(asks, self.fewest_asks or asks)
            if states(self._private) != before:
                self._probe_draws(ask, differing, positions)
        return answers

    def _probe_draws(
        self, ask: Callable[[Positions], Answers], differing: Differing[Answers], positions: Positions
    ) -> None:
        """A bot may draw random numbers and still give one answer: it may shuffle a list, and return all of it."""
        if self._is_for_proof:
            self._refuse("it draws random numbers")
        suspects: list[tuple[Positions, Answers]] = []
        for at in range(len(positions)):
            before, answer = states([]), ask(one := positions[at : at + 1])
            if states([]) != before:
                suspects.append((one, answer))
            if len(suspects) == _MOST_SUSPECTS:
                break
        ends = stopwatch.now() + _SECONDS_FOR_SUSPECTS
        for seed in range(_ROUNDS_FOR_A_SUSPECT if len(suspects) < 4 else 16):
            for one, answer in suspects:
                with seeded(seed, EXTREMES[seed] if seed < len(EXTREMES) else ()):
                    self._refuse_change(one, differing(answer, ask(one)))
            if seed >= len(EXTREMES) and stopwatch.now() > ends:
                break
        if not self._has_warned:
            self._has_warned = True
            notices.warning(
                "Warning: %s draws random numbers, but its answers never changed, so they are taken as fixed",
                self._name,
            )

    def _refuse_change(self, positions: Positions, at: int | None) -> None:
        if at is not None:
            self._refuse(f"it gave two different answers on the board {positions.position(at)}")

    def _refuse(self, how: str) -> None:
        self.found = how
        raise SamplesError(self._name, how)
