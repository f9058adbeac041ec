"""What the players that run a user's own code have in common."""

import inspect
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import InputError
from ttt_fast.game import Position
from ttt_fast.graph.positions import LEAST_CHANCE, Array, Numbers, Policy, Positions
from ttt_fast.players.bots.home import Home
from ttt_fast.players.bots.sampling import SamplingCheck, seeded
from ttt_fast.players.player import PolicyPlayer


class Bot(PolicyPlayer):
    """It has a policy until it is found to sample its moves."""

    calls_python = True

    def __init__(self, name: str, function: Callable[[Any], Any], home: Home | None = None) -> None:
        self.name, self._function, self._home = name, function, home or Home()
        self._check = SamplingCheck(name)

    @property
    def policy(self) -> Policy | None:
        return None if self._check.found else self

    @property
    def inputs(self) -> list[Path]:
        function = inspect.unwrap(getattr(self._function, "func", self._function))
        return self._home.files or ([Path(function.__code__.co_filename)] if hasattr(function, "__code__") else [])

    def prepare_for_proof(self, seconds: float) -> None:
        self._check.raise_effort(seconds)

    def must_prove_again(self) -> bool:
        return self._check.watch_new_generators()

    @property
    def assumption(self) -> str:
        return f"the bot's answer depends on the board alone. It gave the same one each time, and {self._repeats}"

    @property
    def _repeats(self) -> str:
        return f"every position was asked at least {self._check.fewest_asks} times"

    @staticmethod
    def _seeded_by(draws: NDArray[np.float64]) -> AbstractContextManager[None]:
        """So that a seed gives the same games with a bot that draws from the shared generators."""
        return seeded(int(draws[0] * 2**53))

    def _fault(self, positions: Positions, at: int, what: str, advice: str = "") -> InputError:
        return fault_of(self.name, positions.position(at), what, advice)


def fault_of(name: str, position: Position, what: str, advice: str = "") -> InputError:
    board = f"{position} ({'XO'[position.mover]} to move)"  # a full stop right after it would look like a cell
    return InputError(f"the bot {name} {what} on the board {board}. {advice}".strip())


def why_illegal(position: Position, cell: int) -> str:
    if not 0 <= cell < position.game.cells:
        return f"Cells are numbered 0 to {position.game.cells - 1}"
    if cell in position.open_cells:
        legal = ", ".join(map(str, position.legal_moves))
        return f"Under gravity only these cells can be played: {legal}. A bot returns a cell's number, not a column's"
    return "That cell is taken"


def as_chances(weights: Array, numbers: Numbers) -> Array:
    """What `Policy.weights` returns, from weights[move, position] in any proportion."""
    if numbers is np.int64:
        return (weights != 0).astype(np.int64)
    chances = weights / weights.sum(0)
    return chances if numbers is np.object_ else np.where(weights != 0, chances.clip(LEAST_CHANCE), 0)


def as_fractions(weights: Iterable[Any]) -> list[Fraction]:
    """A float is read by way of its text, so that 0.1 is a tenth and not the nearest binary fraction."""
    return [Fraction(weight if isinstance(weight, Rational | Decimal) else str(weight)) for weight in weights]
