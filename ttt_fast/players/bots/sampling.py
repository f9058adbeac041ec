"""Seeds and watches the generators that a bot may draw from, and tells whether it samples its move."""

import gc
import os
import pickle
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Any, TypeVar

import numpy as np

from ttt_fast import stopwatch
from ttt_fast.errors import warn
from ttt_fast.graph.dense import fits_densely
from ttt_fast.graph.positions import Positions
from ttt_fast.players.player import SamplesError

Answers = TypeVar("Answers")
Ask = Callable[[Positions], Answers]
AskAgain = Callable[[Positions, Answers], int | None]  # gives a position whose answer is now another, if there is one

_MOST_SUSPECTS, _ROUNDS_FOR_A_SUSPECT, _SECONDS_FOR_SUSPECTS = 64, 200, 1.0
_ASKS_OF_A_SMALL_BATCH = 64
_STATE_WORDS = 624  # of a Mersenne Twister, which both `random` and `numpy.random` are
# With these words at the head of its state, its next draws are the lowest, or the highest, that it can give.
EXTREMES = (0,) * 8, (0x12DD9BB3,) * 8


@contextmanager
def seeded(seed: int, head: tuple[int, ...] = ()) -> Iterator[None]:
    """Seeds the shared generators of `random`, NumPy and PyTorch within the block, and then puts them back."""
    words = np.random.PCG64(seed).random_raw(_STATE_WORDS).view(np.uint32).reshape(2, -1)
    words[:, : len(head)] = head
    with ExitStack() as put_back:
        put_back.callback(random.setstate, random.getstate())
        random.setstate((random.Random.VERSION, (*words[0].tolist(), 0), None))
        put_back.callback(np.random.set_state, np.random.get_state(legacy=False))
        np.random.set_state(("MT19937", words[1], 0, 0, 0.0))
        for generator in _shared_by_torch():
            put_back.callback(generator.set_state, generator.get_state())
            generator.manual_seed(seed)
        yield


def trial(number: int) -> AbstractContextManager[None]:
    """Seeds one of a series of tries. The first two make a bot take the rarest of its chances."""
    return seeded(number, EXTREMES[number] if number < len(EXTREMES) else ())


def _shared_by_torch() -> list[Any]:
    torch = sys.modules.get("torch")
    return [torch.default_generator, *torch.cuda.default_generators] if torch and hasattr(torch, "cuda") else []


def private_generators() -> list[Any]:
    """Every generator of those three libraries that this process holds. It takes some tens of milliseconds."""
    objects, kinds = gc.get_objects(), [random.Random, np.random.BitGenerator]
    if _shared_by_torch():
        # The collector lists neither PyTorch's generators, nor a dict or a tuple that holds nothing else.
        kinds.append(sys.modules["torch"].Generator)
        held = [each for each in gc.get_referents(*objects) if not gc.is_tracked(each)]
        objects = objects + held + gc.get_referents(*held)
    wanted = {kind for kind in set(map(type, objects)) if issubclass(kind, tuple(kinds))}
    return list({id(each): each for each in objects if type(each) in wanted}.values())


def _state(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return random.Random.getstate(generator)
    if isinstance(generator, np.random.BitGenerator):
        return pickle.dumps(generator.state)
    return generator.get_state().numpy().tobytes()


def watch(private: list[Any]) -> Callable[[], bool]:
    """Gives a function that says whether the shared generators, or `private`, have been drawn from since."""
    generators = [*private, *_shared_by_torch()]

    def states() -> list[Any]:
        return [random.getstate(), pickle.dumps(np.random.get_state(legacy=False)), *map(_state, generators)]

    before = states()
    return lambda: states() != before


@contextmanager
def noting_entropy() -> Iterator[list[str]]:
    """Lists the calls for the system's own randomness. A generator that is made with no seed makes one."""
    calls: list[str] = []
    seed = random.Random.seed

    def noted_seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        if a is None:
            calls.append("seed")
        seed(self, a, version)

    def noted(urandom: Callable[[int], bytes], size: int) -> bytes:
        calls.append("urandom")
        return urandom(size)

    # `secrets` and NumPy reach the system through the name that `random` has for `os.urandom`.
    stand_ins = [
        (random.Random, "seed", noted_seed),
        (random, "_urandom", partial(noted, os.urandom)),
        (os, "urandom", partial(noted, os.urandom)),
    ]
    with ExitStack() as put_back:
        for owner, name, stand_in in stand_ins:
            put_back.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, stand_in)
        yield calls


class SamplingCheck:
    """Without it, exact work would take one of a bot's samples for its only answer."""

    def __init__(self, name: str, asked: str = "") -> None:
        """`asked` ends the message about two different answers."""
        self._name, self._asked = name, asked
        self._is_for_proof = self._has_warned = False
        self._most_rounds, self._seconds_a_batch, self._seconds_left = 16, 0.1, 2.0
        self._private: list[Any] = []
        self.found: str | None = None  # how it is known to sample
        self.fewest_asks: int | None = None  # of any position

    def raise_effort(self, seconds: float) -> None:
        """For a proof, which also refuses any bot that draws a random number."""
        self._is_for_proof, self._private = True, private_generators()
        self._most_rounds, self._seconds_a_batch, self._seconds_left = 100, seconds / 16, seconds

    def watch_new_generators(self) -> bool:
        """Whether any have been made, and kept, since the effort was raised."""
        known, self._private = self._private, private_generators()
        return len(self._private) > len(known)

    def steady(self, ask: Ask[Answers], ask_again: AskAgain[Answers], positions: Positions) -> Answers:
        """The answers, once the bot has repeated them: at least once, and many times where that is cheap."""
        most = self._most_rounds
        if not self._is_for_proof and not fits_densely(positions.start):  # most asks only show that it is too large
            most = min(max(_ASKS_OF_A_SMALL_BATCH // len(positions), 2), most)
        with seeded(0):
            has_drawn = watch(self._private)
            answers = ask(positions)
            began, asks = stopwatch.now(), 1
            ends = began + min(self._seconds_a_batch, self._seconds_left)
            with noting_entropy() as entropy:  # not during the first ask, whose imports may need some
                while asks == 1 or (asks < most and stopwatch.now() < ends):
                    self._refuse_change(positions, ask_again(positions, answers))
                    asks += 1
            self._seconds_left -= stopwatch.now() - began
            self.fewest_asks = min(asks, self.fewest_asks or asks)
            if entropy or has_drawn():
                self._probe_draws(ask, ask_again, positions)
        return answers

    def _probe_draws(self, ask: Ask[Answers], ask_again: AskAgain[Answers], positions: Positions) -> None:
        """A bot may draw random numbers and still give one answer: it may shuffle a list, and return all of it."""
        if self._is_for_proof:
            self._refuse("it draws random numbers")
        suspects: list[tuple[Positions, Answers]] = []
        for at in range(len(positions)):
            one, has_drawn = positions[at : at + 1], watch([])
            with noting_entropy() as entropy:
                answer = ask(one)
            if entropy or has_drawn():
                suspects.append((one, answer))
            if len(suspects) == _MOST_SUSPECTS:
                break
        ends = stopwatch.now() + _SECONDS_FOR_SUSPECTS
        for number in range(_ROUNDS_FOR_A_SUSPECT if len(suspects) < 4 else 16):
            for one, answer in suspects:
                with trial(number):
                    self._refuse_change(one, ask_again(one, answer))
            if number >= len(EXTREMES) and stopwatch.now() > ends:
                break
        if not self._has_warned:
            self._has_warned = True
            warn(f"{self._name} draws random numbers, but its answers never changed, so they are taken as fixed")

    def _refuse_change(self, positions: Positions, at: int | None) -> None:
        if at is not None:
            self._refuse(f"it gave two different answers on the board {positions.position(at)}{self._asked}")

    def _refuse(self, how: str) -> None:
        self.found = how
        raise SamplesError(self._name, how)
