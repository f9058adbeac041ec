"""The player of a user's function of one board. It returns a cell, equally likely cells, or {cell: weight}."""

import threading
from bisect import bisect
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast import progress
from ttt_fast.game import Game, Position
from ttt_fast.graph.positions import LEAST_CHANCE, Array, Numbers, Policy, Positions
from ttt_fast.kernels.base.keys import ABSENT, KeyIndex, Words, key_width
from ttt_fast.players.bots.answers import Answer, Question, Reply, Weights, spelled_out
from ttt_fast.players.bots.bot import Bot, as_chances, as_fractions
from ttt_fast.players.bots.generators import Seeding
from ttt_fast.players.bots.host import Host
from ttt_fast.players.bots.program import ProgramHost
from ttt_fast.players.bots.remote import RemoteHost
from ttt_fast.players.bots.steward import Steward
from ttt_fast.players.conduct import FORFEIT, NO_LIMITS, Conduct, Limits
from ttt_fast.players.player import Habits, MustBeAskedError, SamplesError, asking
from ttt_fast.players.tabulation import MAX_ASKED, check_room

_ASKED_AT_ONCE = 4096
_ONE_IN = 16  # of the positions after the first MAX_ASKED is asked again


class FunctionBot(Bot):
    """It serves one game and one first mover, so a board alone says whose turn it is."""

    most_asked = 10_000_000

    def __init__(
        self, name: str, host: Host | RemoteHost | ProgramHost, habits: Habits, limits: Limits = NO_LIMITS
    ) -> None:
        super().__init__(name, host, habits)
        self._steward, self.may_forfeit = Steward(name, host, limits), limits.forfeit
        self._memory: _Memory | None = None
        self._is_spot_checked, self._learning = False, threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_memory": None, "_learning": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _learning=threading.Lock())

    @property
    def conduct(self) -> Conduct | None:
        return self._steward.conduct

    @property
    def _repeats(self) -> str:
        if self._is_spot_checked:
            return f"one position in {_ONE_IN} or more was asked again"
        return super()._repeats

    def tabulates(self, start: Position) -> bool:
        return True

    def must_prove_again(self) -> bool:
        self._memory = None
        return super().must_prove_again()

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        answers, at = self._answers_to_play(positions, draws)
        if set(map(type, answers)) == {int}:
            return np.array(answers)[at]
        return np.array(
            [_drawn_cell(answers[each], draw) for each, draw in zip(at.tolist(), draws.tolist(), strict=True)]
        )

    def _answers_to_play(self, positions: Positions, draws: NDArray[np.float64]) -> tuple[list[Answer], Words]:
        """As `_Memory.recall`."""
        if asking.get().recalls and self.habits.is_watched and self.policy:
            with suppress(MustBeAskedError):
                return self._remembered(positions)
        return self._ask(positions, self._seeding(draws)).answers, np.arange(len(positions))

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        answers, answer_at = self._remembered(positions)
        choices = [((), ()) if answer == FORFEIT else spelled_out(answer) for answer in answers]
        convert, kind = (as_fractions, np.object_) if numbers is np.object_ else (_as_floats, np.float64)
        at = np.arange(len(choices)).repeat([len(cells) for cells, _ in choices])
        played = np.fromiter(chain.from_iterable(cells for cells, _ in choices), np.int64)
        given = chain.from_iterable(convert(weights or (1,) * len(cells)) for cells, weights in choices if cells)
        by_cell = np.zeros((positions.start.game.cells, len(choices)), kind)
        by_cell[played, at] = np.fromiter(given, kind)
        return np.ascontiguousarray(as_chances(by_cell, numbers)[positions.open_cells(), answer_at])

    def _remembered(self, positions: Positions) -> tuple[list[Answer], Words]:
        with self._learning:
            memory = self._memory = self._memory or _Memory(positions.start.game)
            new = memory.new_among(positions)
            if len(new):
                check_room(self.name, positions.start.game, len(memory.boards) + len(new), self.most_asked)
                self._learn(new, memory)
            return memory.recall(positions)

    def _learn(self, positions: Positions, memory: "_Memory") -> None:
        if self._check.found:
            raise SamplesError(self.name, self._check.found)
        with progress.task(f"Asking {self.name}", len(positions)) as advance:
            for first in range(0, len(positions), _ASKED_AT_ONCE):
                some = positions[first : first + _ASKED_AT_ONCE]
                memory.add(some, self._check.steady(self._ask, self._ask_again, some))
                self._is_spot_checked |= len(memory.boards) > MAX_ASKED
                advance(len(some))

    def _ask(self, positions: Positions, seeding: Seeding) -> Reply:
        """Each answer is legal, or else FORFEIT."""
        game = positions.start.game
        texts = np.full((len(positions), game.cells + 1), ord(" "), np.uint8)
        texts[:, :-1] = positions.boards()[:, None].view(np.uint8)
        question = Question(game, positions.mover, texts.tobytes().decode(), seeding)
        return self._steward.ask(question, samples=not self.policy)

    def _ask_again(self, positions: Positions, seeding: Seeding, before: list[Answer]) -> Reply:
        reply = self._ask(positions[: len(positions) // _ONE_IN + 1] if self._is_spot_checked else positions, seeding)
        is_out = self.conduct and self.conduct.why_out  # then it forfeits everywhere, which is not to sample
        if is_out or reply.answers == before[: len(reply.answers)]:
            return reply._replace(answers=None)
        return reply._replace(answers=next(at for at, answer in enumerate(reply.answers) if answer != before[at]))


class EngineBot(FunctionBot):
    """An engine searches by the clock, so the board alone does not fix its move."""

    @property
    def policy(self) -> None:
        return None

    def required_policy(self) -> Policy:
        error = MustBeAskedError(
            f"{self.name} searches by the clock, so it has no exact odds. "
            "Use `ttt simulate`, `ttt compare` or `ttt tournament` to see how it does."
        )
        error.reason = "it searches by the clock"
        raise error


class _Memory:
    """A bot's answers so far. Equal answers are kept once."""

    def __init__(self, game: Game) -> None:
        self.boards = KeyIndex(key_width(game.cells))
        self._number_at = np.zeros(0, np.int32)  # [board]: its answer's
        self._answers: list[Answer] = []
        self._numbers: dict[Answer, int] = {}

    def new_among(self, positions: Positions) -> Positions:
        """Each once."""
        new = positions[self.boards.find(positions.board_keys()) == ABSENT]
        different = KeyIndex(new.keys.shape[1], len(new))
        different.add(new.keys)
        return Positions(new.start, new.depth, different.keys)

    def add(self, positions: Positions, answers: list[Answer]) -> None:
        for answer in dict.fromkeys(answers):
            if answer not in self._numbers:
                self._numbers[answer] = len(self._answers)
                self._answers.append(answer)
        boards = self.boards.add(positions.board_keys())
        if len(self.boards) > len(self._number_at):
            self._number_at = np.resize(self._number_at, self.boards.room)
        self._number_at[boards] = list(map(self._numbers.__getitem__, answers))

    def recall(self, positions: Positions) -> tuple[list[Answer], Words]:
        """Their different answers, and which is each position's."""
        numbers, at = np.unique(self._number_at[self.boards.find(positions.board_keys())], return_inverse=True)
        return [self._answers[number] for number in numbers.tolist()], at


def _drawn_cell(answer: Answer, draw: float) -> int:
    """One of an answer's cells, by a uniform number from 0 up to 1."""
    cells, weights = spelled_out(answer)
    if not weights:
        return cells[int(draw * len(cells))]
    so_far = list(accumulate(map(float, _as_floats(weights))))
    return cells[bisect(so_far, draw * so_far[-1], hi=len(cells) - 1)]


def _as_floats(weights: Weights) -> Sequence[Any]:
    """Weights in the same proportions, none of which becomes 0 or infinite as a float."""
    with suppress(OverflowError):
        if float(min(weights)) > LEAST_CHANCE and float(max(weights)) < 1 / LEAST_CHANCE:
            return weights
    exact = as_fractions(weights)
    most = max(exact)
    return [max(float(weight / most), LEAST_CHANCE) for weight in exact]
