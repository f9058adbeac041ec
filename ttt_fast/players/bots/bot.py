"""What the players that run a user's own code have in common."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import InputError
from ttt_fast.game import Position
from ttt_fast.graph.positions import LEAST_CHANCE, Array, Numbers, Policy
from ttt_fast.players.bots.generators import Seeding
from ttt_fast.players.bots.sampling import SamplingCheck
from ttt_fast.players.player import Habits, PolicyPlayer, asking


class AnyHost(Protocol):
    """What calls the user's code: in this process, in workers, or as a program."""

    @property
    def files(self) -> list[Path]: ...

    @property
    def processes(self) -> object:
        """The same for all the hosts that share them, and None for this process."""

    def find_generators(self) -> int: ...


class Bot(PolicyPlayer):
    """It has a policy until it is found to sample its moves."""

    calls_python = True

    def __init__(self, name: str, host: AnyHost, habits: Habits) -> None:
        self.name, self._any_host, self.habits = name, host, habits
        self.runs_in = host.processes
        self._check, self._generators = SamplingCheck(name), 0

    @property
    def policy(self) -> Policy | None:
        return None if self._check.found else self

    @property
    def inputs(self) -> list[Path]:
        return self._any_host.files

    def prepare_for_proof(self, seconds: float) -> None:
        self._generators = self._any_host.find_generators()
        self._check.raise_effort(seconds)

    def must_prove_again(self) -> bool:
        known, self._generators = self._generators, self._any_host.find_generators()
        return self._generators > known

    @property
    def assumption(self) -> str:
        return f"the bot's answer depends on the board alone. It gave the same one each time, and {self._repeats}"

    @property
    def _repeats(self) -> str:
        return f"every position was asked at least {self._check.fewest_asks} times"

    @staticmethod
    def _seeding(draws: NDArray[np.float64]) -> Seeding:
        """So that a seed gives the same games with a bot that draws from generators.

        Where a bot has several processes, a generator that it seeded itself would give each of them the same numbers.
        """
        return Seeding(int(draws[0] * 2**53), seeds_own=asking.get().is_spread)


class BotFaultError(InputError):
    fault: tuple[str, str]  # what the bot did, and the advice


def fault_of(name: str, position: Position, what: str, advice: str = "") -> InputError:
    board = f"{position} ({'XO'[position.mover]} to move)"  # a full stop right after it would look like a cell
    error = BotFaultError(f"the bot {name} {what} on the board {board}. {advice}".strip())
    error.fault = what, advice
    return error


def as_chances(weights: Array, numbers: Numbers) -> Array:
    """What `Policy.weights` returns, from weights[move, position] in any proportion."""
    if numbers is np.int64:
        return (weights != 0).astype(np.int64)
    totals = weights.sum(0)
    chances = weights / np.where(totals != 0, totals, 1)  # a forfeit has no weights
    return chances if numbers is np.object_ else np.where(weights != 0, chances.clip(LEAST_CHANCE), 0)


def as_fractions(weights: Iterable[Any]) -> list[Fraction]:
    """A float is read by way of its text, so that 0.1 is a tenth and not the nearest binary fraction."""
    return [Fraction(weight if isinstance(weight, Rational | Decimal) else str(weight)) for weight in weights]
