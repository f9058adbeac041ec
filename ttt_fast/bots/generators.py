"""Seeds and watches the generators that a bot may draw from. This runs in the same process as the bot."""

import ctypes
import os
import pickle
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import numpy.random  # here, or else each worker would spend most of its start on it

from ttt_fast.bots.questions import DRAWS_ENTROPY, DRAWS_NUMPY, DRAWS_RANDOM, DRAWS_TORCH, SEEDS_ITSELF

_STATE_WORDS = 624  # of a Mersenne Twister, which both `random` and `numpy.random` are
_SEED, _SEED_NUMPY = random.Random.seed, np.random.seed


class Generator(NamedTuple):
    state: Callable[[], Any]
    restore: Callable[[Any], object]
    seed: Callable[[int], object]


def as_generator(found: Any) -> Generator | None:
    """None unless it is a generator of `random`, NumPy or PyTorch."""
    kind = type(found)
    if issubclass(kind, random.Random):
        return Generator(*(partial(each, found) for each in (random.Random.getstate, random.Random.setstate, _SEED)))
    if issubclass(kind, np.random.Generator | np.random.RandomState):
        return as_generator(found._bit_generator)
    if issubclass(kind, np.random.BitGenerator):
        put = partial(setattr, found, "state")
        return Generator(
            lambda: pickle.dumps(found.state),
            lambda state: put(pickle.loads(state)),
            lambda seed: put(kind(seed).state),
        )
    if issubclass(kind, getattr(sys.modules.get("torch"), "Generator", ())):
        return Generator(
            lambda: found.get_state().numpy().tobytes(),
            lambda state: found.set_state(sys.modules["torch"].ByteTensor(list(state))),
            lambda seed: found.manual_seed(seed % 2**63),
        )
    return None


class _Entropy:
    """Notes this thread's calls for the system's randomness. A generator that is made with no seed makes one."""

    def __init__(self) -> None:
        self.calls, self.seed = 0, None  # once it has a seed, that decides what the calls give

    def take(self, urandom: Callable[[int], bytes], thread: int, size: int) -> bytes:
        if threading.get_ident() != thread:
            return urandom(size)
        self.calls += 1
        return urandom(size) if self.seed is None else random.Random(f"{self.seed} {self.calls}").randbytes(size)

    def reseed(self, seed: Any) -> None:
        self.calls, self.seed = 0, seed


_entropy = _Entropy()


@contextmanager
def noting_entropy() -> Iterator[None]:
    take = partial(_entropy.take, os.urandom, threading.get_ident())

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        _SEED(self, take(32) if a is None else a, version)

    def noted(size: int, urandom: Callable[[int], bytes] = os.urandom) -> bytes:
        take(0)
        return urandom(size)

    # `secrets` and NumPy reach the system through the name that `random` has for `os.urandom`.
    stand_ins: list[tuple[Any, str, Any]] = [
        (random.Random, "seed", seed),
        (random, "_urandom", take),
        (os, "urandom", noted),
    ]
    stand_ins += [
        (random, "seed", partial(DrawWatcher.note_seeding, DRAWS_RANDOM, partial(seed, vars(random)["_inst"]))),
        (np.random, "seed", partial(DrawWatcher.note_seeding, DRAWS_NUMPY, _SEED_NUMPY)),
    ]
    with ExitStack() as put_back:
        for owner, name, stand_in in stand_ins:
            put_back.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, stand_in)
        yield


def shared_objects() -> list[Any]:
    """The generators behind `random.choice`, `np.random.choice` and `torch.rand`, if PyTorch is imported."""
    of_torch = getattr(sys.modules.get("torch"), "default_generator", None)
    return [vars(random)["_inst"], vars(np.random.mtrand)["_rand"], of_torch]


def shared_generators() -> dict[int, Generator]:
    """By their traits."""
    of_python, _, of_torch = map(as_generator, shared_objects())
    found = {
        DRAWS_ENTROPY: Generator(lambda: dict(vars(_entropy)), vars(_entropy).update, _entropy.reseed),
        DRAWS_RANDOM: of_python,
        DRAWS_NUMPY: Generator(_numpy_state, _restore_numpy, lambda seed: _SEED_NUMPY(seed % (2**32 - 5))),
        DRAWS_TORCH: of_torch,
    }
    return {trait: generator for trait, generator in found.items() if generator}


def _numpy_state() -> bytes:
    return pickle.dumps(np.random.get_state(legacy=False))


def _numpy_words() -> bytes:
    """They change with each draw, and reading them in place takes a fiftieth of the time of `get_state`."""
    generator = shared_objects()[1]._bit_generator
    if type(generator) is not np.random.MT19937:
        return _numpy_state()
    return ctypes.string_at(generator.ctypes.state_address, 4 * (_STATE_WORDS + 1))  # and then the place among them


def _restore_numpy(state: bytes) -> None:
    np.random.set_state(pickle.loads(state))


class DrawWatcher:
    """Tells how the shared generators have been used since it was made."""

    _latest: "DrawWatcher | None" = None

    def __init__(self) -> None:
        self._traits, DrawWatcher._latest = 0, self
        self._looks = {trait: each.state for trait, each in shared_generators().items()} | {DRAWS_NUMPY: _numpy_words}
        self._before = {trait: look() for trait, look in self._looks.items()}

    def traits(self) -> int:
        return self._traits | sum(bit for bit, look in self._looks.items() if look() != self._before[bit])

    @staticmethod
    def note_seeding(trait: int, seed: Callable[..., None], *arguments: Any, **keywords: Any) -> None:
        """To seed a generator changes its state, and is no draw."""
        watch = DrawWatcher._latest or DrawWatcher()
        watch._traits = watch.traits() | SEEDS_ITSELF
        seed(*arguments, **keywords)
        watch._before[trait] = watch._looks[trait]()


def seed_shared(seed: int) -> None:
    for generator in shared_generators().values():
        generator.seed(seed)


def force_extreme_draws(are_high: bool) -> None:
    """The next few draws of `random` and `np.random` are the lowest, or the highest, that they can give."""
    words = np.random.PCG64(0).random_raw(_STATE_WORDS // 2).view(np.uint32)
    words[:8] = 0x12DD9BB3 if are_high else 0  # which a Mersenne Twister tempers to all ones, or all zeros
    random.setstate((random.Random.VERSION, (*words.tolist(), 0), None))
    np.random.set_state(("MT19937", words, 0, 0, 0.0))
