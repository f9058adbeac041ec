"""The seam between the players and the questions. A player says what it can do, and no question looks at its type.

choose     Every player can be asked for its moves in a batch of positions. That is enough to simulate it.
policy     Some can give the chance of each move. Exact work needs that.
compiled   Some can run inside a kernel, as a program or as a table. That only makes simulation faster.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import InputError, check_range
from ttt_fast.game import Game, Position
from ttt_fast.graph.positions import Array, Numbers, Policy, Positions
from ttt_fast.graph.retrograde import solved_from
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.incremental.bot_call import BotCall
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.planes.lookup import MoveTable
from ttt_fast.lazy import lazy
from ttt_fast.players.conduct import FORFEIT, Conduct
from ttt_fast.rules.program import Program, compile_before_bot, compile_look_up, compile_rules
from ttt_fast.rules.syntax import Condition, Gated, Item, RuleList, Use, rules_in


class MustBeAskedError(InputError):
    """A player's whole policy is not to be had. A question that can ask for moves as the games go does that instead."""

    reason: str


class SamplesError(MustBeAskedError):
    def __init__(self, name: str, how: str = "") -> None:
        self._arguments = name, how
        evidence = f" ({how})" if how else ""
        advice = " A bot that returns all its choices, and does not draw one, has exact odds." if how else ""
        self.reason = f"it samples its moves{evidence}"
        super().__init__(
            f"{name} samples its moves{evidence}, so it has no exact odds. "
            f"Use `ttt simulate`, `ttt compare` or `ttt tournament` to see how it does.{advice}"
        )

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), self._arguments


class CompiledBot(Protocol):
    """A user's function that the incremental loop calls. It can be pickled."""

    digest: str

    def new_call(self, game: Game) -> BotCall: ...

    def fault(self, position: Position, answer: int, error: Exception) -> InputError:
        """For the error that ended the kernel. `answer` is the BotCall's."""


class Compiled(NamedTuple):
    """A player in a form that a kernel can run without calling Python."""

    program: Program
    identity: str  # what it plays, for a file's footer: its rules spelled out, or a digest of its table
    table: MoveTable | None = None
    rules: Item | None = None
    solved: Solved | None = None  # for `optimal` and `perfect`
    bot: CompiledBot | None = None  # it moves where the rules offer nothing

    @classmethod
    def from_rules(cls, rules: Item, start: Position, bot: CompiledBot | None = None) -> "Compiled":
        """If a rule needs perfect play, the games that follow `start` are solved here."""
        solved = solved_from(start) if any(rule.reads_solution(start.game) for rule in rules_in(rules)) else None
        if bot:
            identity = f"{rules}, bot {bot.digest}".removeprefix(", ")
            return cls(compile_before_bot(rules, start.game), identity, rules=rules, solved=solved, bot=bot)
        return cls(compile_rules(rules, start.game), str(rules), rules=rules, solved=solved)

    @classmethod
    def from_table(cls, game: Game, table: MoveTable | None) -> "Compiled":
        """`table` is None for a player that never gets a move."""
        digest = hashlib.sha256(b"".join(part.tobytes() for part in table or ())).hexdigest()
        return cls(compile_look_up(game) if table else Program(game), f"table {digest[:16]}", table)


class Habits(NamedTuple):
    """What a player allows, when it is asked as the games go."""

    is_thread_safe: bool = False  # several threads may ask it at once
    travels: bool = False  # it can be pickled, for a cluster
    has_copies: bool = False  # each thread that asks it gets a process of its own
    is_watched: bool = False  # every generator in its process is its own, so any draw from one is seen
    wants_large_batches: bool = False


class Asking(NamedTuple):
    """How the loop that is now playing wants its bots to be asked."""

    is_spread: bool = False  # a bot may have several processes
    recalls: bool = False  # boards recur so often that a bot's answers are worth remembering


asking = ContextVar("asking", default=Asking())  # noqa: B039


@contextmanager
def asking_as(how: Asking) -> Iterator[None]:
    token = asking.set(how)
    try:
        yield
    finally:
        asking.reset(token)


class Player(ABC):
    name: str
    symmetric = False  # as a policy's
    habits = Habits()

    @abstractmethod
    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        """[position]: its legal move, or FORFEIT. `draws` has a uniform number from 0 up to 1 for each position."""

    @property
    def policy(self) -> Policy | None:
        return None

    @property
    def compiled(self) -> Compiled | None:
        return None

    @property
    def conduct(self) -> Conduct | None:
        """Only if its faults are forfeits."""
        return None

    @property
    def inputs(self) -> Sequence[Path]:
        """The files that it was read from."""
        return ()

    def tabulates(self, start: Position) -> bool:
        """Whether to ask its policy about every position that it can meet, and to simulate from that table."""
        return False

    def prepare_for_proof(self, seconds: float) -> None:  # noqa: B027
        """It may spend about `seconds` more on making sure of its policy."""

    def must_prove_again(self) -> bool:
        """Whether the proof just made showed something that it should have watched from the start, and now will."""
        return False

    @property
    def assumption(self) -> str | None:
        """What a proof about it takes on trust."""
        return None

    def required_policy(self) -> Policy:
        if self.policy is None:
            raise SamplesError(self.name)
        return self.policy


class PolicyPlayer(Player, Policy):
    """A player that knows the chance of each of its moves. A subclass need only give its `name` and `weights`."""

    @property
    def policy(self) -> Policy | None:
        return self

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        return drawn_cells(positions, self.weights(positions, np.float64), draws)

    def ask_like(self, policy: Policy) -> None:
        """For a player that passes its questions on to `policy`."""
        self.calls_python, self.is_uniform = policy.calls_python, policy.is_uniform
        self.runs_in, self.may_forfeit = policy.runs_in, policy.may_forfeit


class Absentee(PolicyPlayer):
    """Stands for a player that could not be loaded."""

    habits, calls_python, may_forfeit = Habits(is_thread_safe=True, travels=True), True, True

    def __init__(self, name: str, why: str) -> None:
        self.name, self._conduct = name, Conduct(why_out=why)

    @property
    def conduct(self) -> Conduct:
        return self._conduct

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        return np.full(len(positions), FORFEIT)

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        return np.zeros((positions.move_count, len(positions)), numbers)


def has_faulted(player: Player) -> bool:
    return bool(player.conduct and (player.conduct.fault or player.conduct.why_out))


def who_is_out(start: Position, match: Sequence[Player]) -> tuple[list[bool], int | None]:
    """Whether each side is out, and the side that loses every game for that. Of two, it is the one to move first."""
    are_out = [bool(player.conduct and player.conduct.why_out) for player in match]
    return are_out, next((side for side in (start.mover, 1 - start.mover) if are_out[side]), None)


def drawn_cells(positions: Positions, weights: Array, draws: NDArray[np.float64]) -> Words:
    """[position]: an open cell, with chances in proportion to weights[move, position]."""
    by_cell = np.zeros((len(positions), positions.start.game.cells))
    by_cell[positions.grids().reshape(by_cell.shape) == 0] = weights.T.ravel()
    return positions.drawn_by_cell(by_cell, draws)


def after_openings(player: Player, start: Position, plies: int) -> Player:
    """Plays at random until both sides together have made `plies` moves after `start`, and then as `player` does."""
    check_range("the number of opening moves", plies, 0, start.game.cells - 1)
    return _AfterOpenings(player, start, int(plies)) if plies else player


class _AfterOpenings(PolicyPlayer):
    def __init__(self, player: Player, start: Position, plies: int) -> None:
        self.name, self.symmetric, self.habits = player.name, player.symmetric, player.habits
        self._player, self._start, self._plies = player, start, plies
        if policy := player.policy:
            self.ask_like(policy)

    @property
    def conduct(self) -> Conduct | None:
        return self._player.conduct

    @property
    def policy(self) -> Policy | None:
        return self if self._player.policy else None

    @lazy
    def compiled(self) -> Compiled | None:
        """Rules can say the same. A table cannot."""
        own = self._player.compiled
        if not own or not own.rules:
            return None
        openings = Gated(Condition("gt", "<=", self._start.ply + self._plies), Use("random"))
        return Compiled.from_rules(RuleList((openings, own.rules)), self._start, own.bot)

    def tabulates(self, start: Position) -> bool:
        return self._player.tabulates(start)

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        if positions.depth < self._plies:
            return super().choose(positions, draws)
        return self._player.choose(positions, draws)

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        if positions.depth >= self._plies:
            return self._player.required_policy().weights(positions, numbers)
        return evenly(positions.playable(), numbers)


class FromLater(PolicyPlayer):
    """Lets a player that was made for the empty board serve exact work from a later start."""

    def __init__(self, player: Player) -> None:
        self._player, self._policy = player, player.required_policy()
        self.name, self.symmetric = player.name, player.symmetric
        self.ask_like(self._policy)

    def tabulates(self, start: Position) -> bool:
        return self._player.tabulates(start)

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        return self._policy.weights(positions.from_empty_board(), numbers)


def evenly(offered: Array, numbers: Numbers) -> Array:
    """What `Policy.weights` returns, if each of offered[move, position] has the same chance."""
    if numbers is np.int64:
        return np.ascontiguousarray(offered, np.int64)
    shares = np.array([Fraction(1, max(offers, 1)) for offers in range(len(offered) + 1)], numbers)
    return np.ascontiguousarray(np.where(offered, shares[offered.sum(0)], 0))
