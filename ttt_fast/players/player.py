"""The seam between the players and the questions. A player says what it can do, and no question looks at its type.

choose     Every player can be asked for its moves in a batch of positions. That is enough to simulate it.
policy     Some can give the chance of each move. Exact work needs that.
compiled   Some can run inside a kernel, as a program or as a table. That only makes simulation faster.
"""

import hashlib
import math
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import InputError, MustBeAskedError, check_range
from ttt_fast.game import Game, Position
from ttt_fast.graph.positions import Array, Numbers, Policy, Positions, evenly
from ttt_fast.graph.retrograde import solved_from
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.board.bot_call import BotCall
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.planes.lookup import MoveTable
from ttt_fast.lazy import lazy
from ttt_fast.players.bot_policy import AskedBot, BotPolicy
from ttt_fast.players.faults import FORFEIT, FaultLog
from ttt_fast.rules.program import Program, compile_before_bot, compile_look_up, compile_rules
from ttt_fast.rules.syntax import Condition, Gated, Item, RuleList, Use, evaluations_in, rules_in

ANY_NUMBER = math.inf  # of games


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
        identity = "".join([str(rules), *(f", evaluation {each.digest}" for each in evaluations_in(rules))])
        if bot:
            identity = f"{identity}, bot {bot.digest}".removeprefix(", ")
            return cls(compile_before_bot(rules, start.game), identity, rules=rules, solved=solved, bot=bot)
        return cls(compile_rules(rules, start.game), identity, rules=rules, solved=solved)

    @classmethod
    def from_table(cls, game: Game, table: MoveTable | None) -> "Compiled":
        """`table` is None for a player that never gets a move."""
        digest = hashlib.sha256(b"".join(part.tobytes() for part in table or ())).hexdigest()
        return cls(compile_look_up(game) if table else Program(game), f"table {digest[:16]}", table)


class Player(Policy):
    """A subclass gives `choose`. If it has a policy, it also gives `weights` and `check_policy`."""

    is_thread_safe = False  # several threads may ask it at once
    travels = False  # it can be pickled, for a cluster
    wants_large_batches = False
    compiled: Compiled | None = None
    inputs: Sequence[Path] = ()  # the files that it was read from
    bot: AskedBot | None = None  # the user's function or program that it asks, which needs the games' history

    @abstractmethod
    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        """[position]: its legal move, or FORFEIT. `draws` has a uniform number from 0 up to 1 for each position."""

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        raise SamplesError(self.name)

    def check_policy(self) -> None:
        """Raises a MustBeAskedError, with the reason, if it is known to have none."""
        raise SamplesError(self.name)

    def required_policy(self) -> Policy:
        self.check_policy()
        return self._policy

    @lazy
    def _policy(self) -> Policy:
        return BotPolicy(self, self.bot) if self.bot else self

    @property
    def policy(self) -> Policy | None:
        try:
            return self.required_policy()
        except MustBeAskedError:
            return None

    def policy_by_board(self) -> Policy:
        """For work that is not worth the checks of a bot that may remember: it raises a MustBeAskedError instead."""
        self.check_policy()
        return BotPolicy(self, self.bot, checks=False) if self.bot else self

    @property
    def fault_log(self) -> FaultLog | None:
        """Only if its faults are forfeits."""
        return None

    @property
    def assumption(self) -> str | None:
        """What a proof about it takes on trust."""
        return None

    def tabulates(self, start: Position, games: float = ANY_NUMBER) -> bool:
        """Whether to ask its policy about every position that it can meet, and to play that many games from a table."""
        return False

    def games_at_once(self, start: Position) -> float:
        """The most that it can play side by side, as far as is known."""
        return ANY_NUMBER


class PolicyPlayer(Player):
    """A player that knows the chance of each of its moves. A subclass need only give its `name` and `weights`."""

    def check_policy(self) -> None:
        pass

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        return drawn_cells(positions, self.weights(positions, np.float64), draws)


class Wrapper(PolicyPlayer):
    """A player that leaves some of its moves to another."""

    def wrap(self, inner: Player) -> None:
        self._inner, self.bot, self.inputs = inner, inner.bot, [*self.inputs, *inner.inputs]
        self.is_thread_safe, self.travels = inner.is_thread_safe, inner.travels
        self.wants_large_batches, self.calls_python = inner.wants_large_batches, inner.calls_python
        self.runs_in, self.may_forfeit, self.most_asked = inner.runs_in, inner.may_forfeit, inner.most_asked

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_policy"}

    def check_policy(self) -> None:
        self._inner.check_policy()

    @property
    def fault_log(self) -> FaultLog | None:
        return self._inner.fault_log

    @property
    def assumption(self) -> str | None:
        return self._inner.assumption

    def tabulates(self, start: Position, games: float = ANY_NUMBER) -> bool:
        return self._inner.tabulates(start, games)

    def games_at_once(self, start: Position) -> float:
        return self._inner.games_at_once(start)


class UnloadedBot(PolicyPlayer):
    """Stands for a player that could not be loaded."""

    is_thread_safe = travels = calls_python = may_forfeit = True

    def __init__(self, name: str, why: str) -> None:
        self.name, self._fault_log = name, FaultLog(why_out=why)

    @property
    def fault_log(self) -> FaultLog:
        return self._fault_log

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        return np.full(len(positions), FORFEIT)

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        return np.zeros((positions.move_count, len(positions)), numbers)


def has_faulted(player: Player) -> bool:
    return bool(player.fault_log and (player.fault_log.fault or player.fault_log.why_out))


def drawn_cells(positions: Positions, weights: Array, draws: NDArray[np.float64]) -> Words:
    """[position]: an open cell, with chances in proportion to weights[move, position]."""
    by_cell = np.zeros((len(positions), positions.start.game.cells))
    by_cell[positions.grids().reshape(by_cell.shape) == 0] = weights.T.ravel()
    return positions.drawn_by_cell(by_cell, draws)


def check_openings(start: Position, plies: object) -> None:
    check_range("the number of opening moves", plies, 0, start.game.cells - 1)


def after_openings(player: Player, start: Position, plies: int) -> Player:
    """Plays at random until both sides together have made `plies` moves after `start`, and then as `player` does."""
    check_openings(start, plies)
    return _AfterOpenings(player, start, int(plies)) if plies else player


class _AfterOpenings(Wrapper):
    def __init__(self, player: Player, start: Position, plies: int) -> None:
        self.name, self.symmetric, self.is_uniform = player.name, player.symmetric, player.is_uniform
        self._start, self._plies = start, plies
        self.wrap(player)

    @lazy
    def compiled(self) -> Compiled | None:
        """Rules can say the same. A table cannot."""
        own = self._inner.compiled
        if not own or not own.rules:
            return None
        openings = Gated(Condition("gt", "<=", self._start.ply + self._plies), Use("random"))
        return Compiled.from_rules(RuleList((openings, own.rules)), self._start, own.bot)

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        if positions.depth < self._plies:
            return super().choose(positions, draws)
        return self._inner.choose(positions, draws)

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        if positions.depth >= self._plies:
            return self._inner.weights(positions, numbers)
        return evenly(positions.playable(), numbers)


class FromLater(Wrapper):
    """Lets a player that was made for the empty board serve exact work from a later start."""

    def __init__(self, player: Player) -> None:
        self.name, self.symmetric, self.is_uniform = player.name, player.symmetric, player.is_uniform
        self.wrap(player)

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        return self._inner.weights(positions.from_empty_board(), numbers)
