"""The policy of a bot, by position, wherever that gives the same games as its fresh copies would.

A bot whose calls leave no trace needs no check. One whose state changes may only be keeping a cache. So fresh copies
are taken through its games against any opponent. If the games are few enough for all to be followed, that settles it.
If not, a sample is followed, and one copy that is asked about positions in any order must give the same answers.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ttt_fast.errors import MustBeAskedError, RemembersError, notices
from ttt_fast.game import Position
from ttt_fast.graph.history import MAY_HAVE_MOVED
from ttt_fast.graph.odds import against_anyone
from ttt_fast.graph.positions import Array, Numbers, Policy, Positions, evenly
from ttt_fast.graph.tree import TreeLayer, walk
from ttt_fast.kernels.base.keys import ABSENT, KeyIndex, Words
from ttt_fast.runtime import stopwatch

_WIDTH_ON_3X3, _LEAST_WIDTH = 1000, 8  # of the sample. On 3x3, a bot with one answer a move has at most 945 games.
_SECONDS_FOR_ALL_GAMES = 10


class AskedBot(Protocol):
    name: str
    most_replayed: float

    @property
    def may_remember(self) -> bool: ...

    @property
    def has_one_memory(self) -> bool:
        """Whether it changes, and is the caller's own object, of which no fresh copy can be made."""

    def check_repeats(self, positions: Positions) -> None:
        """Raises a MustBeAskedError if its answers in those games vary."""


@dataclass
class _Check:
    """Of one side, from one start."""

    layers: dict[int, tuple[Positions, KeyIndex, Words]]  # by depth: the games, their positions, and a game for each
    is_whole: bool
    agrees_in_any_order: bool = False


class BotPolicy(Policy):
    calls_python = True

    def __init__(self, player: Policy, bot: AskedBot, checks: bool = True) -> None:
        """`player` asks `bot`: at every move, or after openings or rules."""
        self._player, self._bot, self._may_check = player, bot, checks
        self.name, self.runs_in, self.may_forfeit = player.name, player.runs_in, player.may_forfeit
        self.most_asked, self.most_replayed = player.most_asked, bot.most_replayed
        self._checks: dict[object, _Check] = {}
        self.sampled = 0  # the positions that a check compared, if it could not follow every game

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        if not self._bot.may_remember:
            with suppress(RemembersError):
                return self._player.weights(positions, numbers)
        if positions.history is not None and not self._bot.has_one_memory:
            weights = self._player.weights(positions, numbers)
            if _depends_on_coins(positions):
                raise self._refusal("a coin decides whether it is asked", "Put no chance in the rules before it")
            return weights
        try:
            if self.remembers or not self._may_check:
                raise RemembersError
            return self._by_position(positions.in_games(None), numbers)
        except RemembersError as error:
            self.remembers = True
            if self._bot.has_one_memory:
                advice = "Pass Class.method or a callable class, or give FILE.py:FUNCTION or FILE.py:Class.method"
                evidence = f". Asked out of order, {error}".removesuffix(".") if str(error) else ""
                raise self._refusal("an object from Python has no fresh copy", advice + evidence) from None
            raise RemembersError(
                f"{self.name} remembers earlier moves, so no table of positions can hold its answers. "
                "`ttt exact` without --out, `ttt audit`, `ttt simulate` and `ttt play` take it as it is."
            ) from None

    def _refusal(self, cause: str, advice: str) -> MustBeAskedError:
        error = MustBeAskedError(f"the bot {self._bot.name} remembers, and {cause}, so it has no exact odds. {advice}.")
        error.reason = f"it remembers, and {cause}"
        return error

    def _by_position(self, positions: Positions, numbers: Numbers) -> Array:
        key = positions.start, positions.start.moves, positions.mover
        check = self._checks[key] = self._checks.get(key) or self._check(positions.start, positions.mover)
        if check.is_whole and not self._bot.has_one_memory:
            return self._in_some_game(positions, check, numbers)
        self._ask_in_any_order(check)
        return self._player.weights(positions, numbers)

    def _in_some_game(self, positions: Positions, check: _Check, numbers: Numbers) -> Array:
        """An export also needs positions that no game reaches. If one copy cannot answer those, any move will do."""
        weights, at = np.zeros((positions.move_count, len(positions)), numbers), np.full(len(positions), ABSENT)
        if positions.depth in check.layers:
            games, index, firsts = check.layers[positions.depth]
            if (is_reached := (at := index.find(positions.keys)) != ABSENT).any():
                weights[:, is_reached] = self._player.weights(games[firsts[at[is_reached]]], numbers)
        if len(others := positions[at == ABSENT]):
            try:
                self._ask_in_any_order(check)
                weights[:, at == ABSENT] = self._player.weights(others, numbers)
            except RemembersError:
                weights[:, at == ABSENT] = evenly(others.playable(), numbers)
        return weights

    def _check(self, start: Position, side: int) -> _Check:
        width, began = max(_WIDTH_ON_3X3 * 9**2 // max(len(start.open_cells), 9) ** 2, _LEAST_WIDTH), stopwatch.now()
        check, layers = self._follow(start, side, width)
        asked, in_all = (sum(len(each.going) * each.stands_for**power for each in layers) for power in (0, 1))
        is_quick = (stopwatch.now() - began) * in_all < _SECONDS_FOR_ALL_GAMES * asked and in_all < self.most_replayed
        return self._follow(start, side, np.inf)[0] if is_quick and in_all > asked else check

    def _follow(self, start: Position, side: int, width: float) -> tuple[_Check, list[TreeLayer]]:
        """Raises RemembersError if two games that reach one position get different answers there."""
        check, layers = _Check({}, is_whole=True), []
        for layer in walk(start, against_anyone(self._player, side), width, is_trial=True):
            if len(games := layer.going) and games.mover == side:
                index, weights = KeyIndex(games.keys.shape[1]), self._player.weights(games, np.float64)
                at = index.add(games.keys)
                firsts = np.unique(at, return_index=True)[1]
                if len(differing := np.flatnonzero((weights != weights[:, firsts[at]]).any(0))):
                    self._bot.check_repeats(games[np.array([differing[0], firsts[at[differing[0]]]])])
                    raise RemembersError("its answer on one board depends on the order of the moves")
                check.layers[games.depth] = games, index, firsts
                check.is_whole &= layer.stands_for == 1 and not _depends_on_coins(games)
                layers.append(layer)
        return check, layers

    def _ask_in_any_order(self, check: _Check) -> None:
        if check.agrees_in_any_order:
            return
        for games, _, _ in check.layers.values():
            in_any_order, fresh = (self._player.weights(each, np.float64) for each in (games.in_games(None), games))
            if (in_any_order != fresh).any():
                raise RemembersError("its answers depend on what it was asked before")
        check.agrees_in_any_order = True
        if not check.is_whole:
            if not self.sampled:
                notices.warning(
                    "Note: %s may keep state. That made no difference in a sample of games, so it counts as a cache",
                    self._bot.name,
                )
            self.sampled += sum(len(games) for games, _, _ in check.layers.values())


def cache_assumption(*policies: Policy | None) -> str | None:
    """What figures about them take on trust, if a check could follow only some games."""
    moves = sum(policy.sampled for policy in set(policies) if isinstance(policy, BotPolicy))
    return f"what a bot keeps is only a cache. Fresh copies agreed in a sample of {moves:,} moves" if moves else None


def _depends_on_coins(positions: Positions) -> bool:
    return positions.history is not None and bool((positions.history.asked[:, positions.ply] == MAY_HAVE_MOVED).any())
