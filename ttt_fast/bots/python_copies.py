"""The copies of a bot that is written in Python, and the watch that finds out whether it needs more than one."""

import math
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from time import monotonic
from typing import Any

from ttt_fast.bots.board import BotBoard
from ttt_fast.bots.copies import LOADING, Copies, EndOfReplyError
from ttt_fast.bots.forks import SECONDS_A_FORK, Fork, can_fork
from ttt_fast.bots.generators import DrawWatcher, Generator, shared_generators
from ttt_fast.bots.marks import is_batch
from ttt_fast.bots.questions import (
    CHANGES,
    DRAWS,
    DRAWS_ENTROPY,
    DRAWS_OWN,
    DRAWS_SHARED,
    DUE,
    SEEDS_ITSELF,
    TRAITS,
    Answer,
    Asked,
    BotError,
    Clock,
    Question,
    Reply,
)
from ttt_fast.bots.snapshot import Snapshot
from ttt_fast.bots.source import Modules, Source
from ttt_fast.errors import InputError
from ttt_fast.players.faults import Limits

_MOST_FORKS = 64


@dataclass
class PythonCopy:
    function: Callable[[Any], Any]
    modules: Modules = field(default_factory=dict)
    states: list[Any] = field(default_factory=list)  # of the shared generators that it keeps for itself


class PythonCopies(Copies[Any]):
    """In any process. It seeds nothing, since that may be the caller's."""

    def __init__(
        self, name: str, common: PythonCopy, make: Callable[[], PythonCopy] | None, clock: Clock = None
    ) -> None:
        """`make` gives a fresh copy, unless the bot is the caller's own object."""
        super().__init__(name, 0, clock)
        self.common, self._make, self.is_renewable = common, make or (lambda: common), make is not None
        self.snapshot = self._new_snapshot()
        self.traits |= CHANGES * self.snapshot.is_blind
        self.is_alone = True  # whether no other thread can draw from the shared generators
        self._keeps_promise = False

    def _new_snapshot(self) -> Snapshot:
        """A bot that is installed is watched as one in a file is. A network's is the library's own code."""
        function = getattr(self.common.function, "func", self.common.function)
        names = [*self.common.modules, *(() if is_batch(function) else [str(getattr(function, "__module__", ""))])]
        return Snapshot(self.common.function, self.common.modules, packages={name.partition(".")[0] for name in names})

    def is_untouched(self) -> bool:
        return self._keeps_promise or (not self.traits & CHANGES and self.snapshot.is_same())

    def watch_anew(self, question: Question) -> None:
        """What has changed between questions is its caller's doing. Exact work also needs any generator that is new."""
        if (question.how is Asked.BY_BOARD or not self.traits & CHANGES) and not self.snapshot.is_same():
            self.snapshot = self._new_snapshot()

    def trust_promise(self) -> None:
        """A batch or compiled bot promises to depend on its boards and on chance alone."""
        self._keeps_promise, self.traits = True, 0

    def ask(self, question: Question, journal: int | None = None) -> Reply:
        self._is_watched = not ((self.traits | question.traits) & CHANGES or self._keeps_promise)
        self._drawn, self._modules_before = DrawWatcher().traits, len(sys.modules)
        return super().ask(question, journal)

    def _common_copy(self) -> PythonCopy:
        return self.common

    def _fresh_copy(self, seed: int) -> Any:
        self._clock[DUE] = monotonic() + Limits(move_seconds=self._question.seconds).seconds_to_load
        try:
            return self._make()
        except InputError as error:
            raise BotError("could not be started again", str(error)) from None

    def _move(self, copy: PythonCopy, board: BotBoard, seed: int) -> Answer | BotError:
        answer = self._answer(copy.function, board, self._question.seconds)
        if self._is_watched and not self.snapshot.is_near_same():
            self._learn(CHANGES)
        return answer

    def _look(self) -> None:
        super()._look()
        self._learn(self._shared_draws())
        if (traits := int(self._clock[TRAITS])) & SEEDS_ITSELF and traits & DRAWS_SHARED and not self._keeps_promise:
            self._learn(CHANGES)  # the generator's state is then part of the bot's
        if self.snapshot.has_drawn():
            self._learn(DRAWS_OWN | CHANGES * (self.is_renewable and not self._keeps_promise))
        if self._is_watched and not self.snapshot.is_same():
            self._learn(CHANGES)

    def _shared_draws(self) -> int:
        drawn = self._drawn()
        if len(sys.modules) > self._modules_before:  # a library may seed itself as it is imported
            drawn &= ~DRAWS_ENTROPY
        return drawn & ~self.snapshot.draws_of_others(self.is_alone)


class WorkerCopies(PythonCopies):
    """In a process that is the bot's alone. Each move has its own seed, so no game depends on those beside it."""

    def __init__(self, name: str, source: Source, common: PythonCopy, make: Any, clock: Clock, traits: int) -> None:
        """`traits` are those that it shows while it is made."""
        super().__init__(name, common, make, clock)
        self.traits |= traits | CHANGES * bool(traits & DRAWS)
        self._source, self._draws_on_load, self._loads = source, traits & DRAWS, 0
        self._unused: PythonCopy | None = None  # to be forked, if loading is slow

    def ask(self, question: Question, journal: int | None = None) -> Reply:
        """A generator that it seeds itself, or draws from as it is made, goes on in each copy from where that left it.

        The others that it uses are seeded for each move. A crash could hide a draw, so for a timed bot they all are.
        """
        known, generators = self.traits | question.traits, shared_generators()
        seeds_itself = known & SEEDS_ITSELF and not self._keeps_promise
        kept = self._draws_on_load | (known & DRAWS if seeds_itself else 0)
        used = DRAWS if question.seconds < math.inf and not seeds_itself else known & DRAWS
        self._seeded = used if question.how is Asked.IN_PLAY else 0
        self._kept = [each for trait, each in generators.items() if trait & kept]
        self._seeds = [each.seed for trait, each in generators.items() if trait & self._seeded & ~kept]
        if self._seeded and self._keeps_promise:
            self._seeds += [partial(_seed_apart, number, each) for number, each in enumerate(self.snapshot.generators)]
        return super().ask(question, journal)

    def _fresh_copy(self, seed: int) -> PythonCopy | Fork:
        is_in_play = self._question.how is Asked.IN_PLAY
        may_fork = is_in_play and not (self._kept or self.traits & SEEDS_ITSELF)
        if self._unused and may_fork and len(self._playing) < _MOST_FORKS:
            return Fork(self._move_in_fork)
        for generator in self._kept:
            generator.seed(seed)
        copy, self._loads = super()._fresh_copy(seed), self._loads + 1
        copy.states = [generator.state() for generator in self._kept]
        is_slow = self._loads > 2 and self._least_seconds.get(LOADING, 0) > SECONDS_A_FORK
        if is_slow and may_fork and not self._unused and can_fork():
            self._unused = copy
            return Fork(self._move_in_fork)
        return copy

    def _move(self, copy: PythonCopy | Fork, board: BotBoard, seed: int) -> Answer | BotError:
        if isinstance(copy, Fork):
            self._ended = monotonic()
            return copy(self._question.part(slice(0)), board.moves, seed)
        self._source.activate(copy.modules)
        for reseed in self._seeds:
            reseed(seed)
        if not copy.states:
            return PythonCopies._move(self, copy, board, seed)  # which is quicker than `super()`
        for generator, state in zip(self._kept, copy.states, strict=True):
            generator.restore(state)
        answer = super()._move(copy, board, seed)
        copy.states = [generator.state() for generator in self._kept]
        return answer

    def _move_in_fork(self, question: Question, moves: list[int], seed: int) -> Answer | BotError:
        assert self._unused
        self._question, self._seeds = question, [each.seed for each in shared_generators().values()]
        answer = self._move(self._unused, self._board_after(moves), seed)
        self._learn(self._drawn() & SEEDS_ITSELF)
        return answer

    def _drop(self, copy: PythonCopy | Fork) -> None:
        if isinstance(copy, Fork):
            copy.close()

    def _look(self) -> None:
        self._source.note_imports()
        super()._look()

    def _shared_draws(self) -> int:
        return super()._shared_draws() & ~self._seeded

    def _in_fork(self, seconds_saved: float, work: Callable[[], None]) -> bool:
        def answers() -> list[Answer | BotError]:
            self._answers = []
            with suppress(EndOfReplyError):
                work()
            self._look()
            return self._answers

        if seconds_saved < SECONDS_A_FORK or not self.is_renewable or not can_fork():
            return False
        with closing(Fork(answers)) as fork:
            self._answers += fork()
        if self._is_void():
            raise EndOfReplyError
        self._end_if_unforgiven(self._answers[-1])
        return True


def _seed_apart(number: int, generator: Generator, seed: int) -> None:
    generator.seed(seed + ((number + 1) << 64))
