"""Seeds and watches the generators that a bot may draw from. This runs in the same process as the bot."""

import gc
import os
import pickle
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np

_STATE_WORDS = 624  # of a Mersenne Twister, which both `random` and `numpy.random` are
# With these words at the head of its state, its next draws are the lowest, or the highest, that it can give.
EXTREMES = (0,) * 8, (0x12DD9BB3,) * 8


class Seeding(NamedTuple):
    """What is done with the generators while a bot is asked. Its *own* are all but the libraries' shared ones."""

    seed: int
    head: tuple[int, ...] = ()
    seeds_own: bool = False
    watches: bool = False
    watches_own: bool = False


def trial(number: int, watches_own: bool = False) -> Seeding:
    """One of a series of watched tries. The first two make a bot take the rarest of its chances."""
    return Seeding(number, EXTREMES[number] if number < len(EXTREMES) else (), watches=True, watches_own=watches_own)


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


def seed_own(generators: list[Any], seed: int) -> None:
    shared = {id(each) for each in _shared_by_torch()}
    seeds = np.random.SeedSequence(seed).generate_state(len(generators), np.uint64).tolist()
    for generator, own_seed in zip(generators, seeds, strict=True):
        if isinstance(generator, random.Random):
            random.Random.seed(generator, own_seed)
        elif isinstance(generator, np.random.BitGenerator):
            generator.state = type(generator)(own_seed).state
        elif id(generator) not in shared:
            generator.manual_seed(own_seed)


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
