"""Calls a user's function in this process, which is the caller's or a worker."""

import inspect
import os
import pickle
import reprlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.players.bots.answers import SLOWEST, TOTAL, BotError, Clock, Question, Reply, answers_of, new_clock
from ttt_fast.players.bots.generators import Seeding, noting_entropy, private_generators, seed_own, seeded, watch
from ttt_fast.players.bots.home import Home, describe


class Host:
    processes = None

    def __init__(self, function: Callable[[Any], Any], home: Home | None = None, clock: Clock = None) -> None:
        self._function, self._home, self._clock = function, home or Home(), clock or new_clock()
        self._own: list[Any] = []

    @property
    def files(self) -> list[Path]:
        function = inspect.unwrap(getattr(self._function, "func", self._function))
        return self._home.files or ([Path(function.__code__.co_filename)] if hasattr(function, "__code__") else [])

    def find_generators(self) -> int:
        """Looks for the bot's own generators, so that they can be watched or seeded. Gives their number."""
        known = {id(each): each for each in self._own}
        self._own = list((known | {id(each): each for each in private_generators()}).values())
        return len(self._own)

    def ask_each(self, question: Question, journal: int | None = None) -> Reply:
        """Each answer is also written to the file `journal`, where it outlasts a crash at a later board."""

        def ask() -> list[Any]:
            answers = answers_of(self._function, question, self._clock)
            return list(answers if journal is None else _journalled(answers, journal))

        return self._run(ask, question.seeding)._replace(seconds=self._clock[TOTAL], slowest=self._clock[SLOWEST])

    def ask_batch(self, grids: NDArray[np.int8], seeding: Seeding) -> Reply:
        """The reply has a BotError; or an array, and the text of what was returned if that has no dimensions."""

        def ask() -> Any:
            try:
                given = self._function(grids)
                found = as_array(given)
                return found, "" if found.shape else reprlib.repr(given)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                fault = BotError(f"raised {describe(error)}")
                fault.__cause__ = error
                return fault

        return self._run(ask, seeding)

    def _run(self, ask: Callable[[], Any], seeding: Seeding) -> Reply:
        with self._home.running(), seeded(seeding.seed, seeding.head):
            if seeding.seeds_own and self._own:
                seed_own(self._own, seeding.seed)
            if not seeding.watches:
                return Reply(ask())
            has_drawn = watch(self._own if seeding.watches_own else [])
            with noting_entropy() as entropy:
                return Reply(ask(), has_drawn(), bool(entropy))


def _journalled(answers: Iterator[Any], journal: int) -> Iterator[Any]:
    for answer in answers:
        os.write(journal, pickle.dumps(answer))
        yield answer


def as_array(given: Any) -> NDArray[Any]:
    """NumPy has no bfloat16 of its own, so floats that are as short as that become float32."""
    if hasattr(given, "detach"):  # PyTorch
        given = given.detach().cpu()
        if given.is_floating_point() and given.element_size() < 4:
            given = given.float()
    found = np.asarray(given)
    if found.dtype == np.object_:  # which is refused, and might not be sent to another process
        return np.empty(found.shape, np.object_)
    return found.astype(np.float32) if "float" in found.dtype.name and found.itemsize < 4 else found
