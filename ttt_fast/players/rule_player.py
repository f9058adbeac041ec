"""The players of rule lists."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game import Position
from ttt_fast.graph.history import MAY_HAVE_MOVED
from ttt_fast.graph.positions import LEAST_CHANCE, Array, Numbers, Positions
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.base.stoppable import stoppable
from ttt_fast.kernels.incremental.offers import offers_on_board
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.planes.evaluator import new_plane_player, runs_on_planes
from ttt_fast.kernels.planes.offers import OfferFinder, share_out
from ttt_fast.lazy import lazy
from ttt_fast.players.player import Compiled, Player, PolicyPlayer, SamplesError, Wrapper, drawn_cells
from ttt_fast.rules.program import Program, compile_rules
from ttt_fast.rules.syntax import Item, RuleList, Use, evaluations_in, is_symmetric, samples

_LIMB_BITS = 32


class RulePlayer(PolicyPlayer):
    """It plays in the games that follow `start`."""

    is_thread_safe = travels = True

    def __init__(self, name: str, rules: Item, start: Position, inputs: Sequence[Path] = ()) -> None:
        self.name, self.symmetric = name, is_symmetric(rules)
        self.inputs = [*inputs, *(file for each in evaluations_in(rules) for file in each.files)]
        self.compiled = self._compiled = Compiled.from_rules(rules, start)
        self._samples = samples(rules)
        self.is_uniform = isinstance(rules, RuleList) and rules.items[:1] == (Use("random"),)

    def check_policy(self) -> None:
        if self._samples:
            raise SamplesError(self.name)

    @lazy
    def _toss_chances(self) -> list[Fraction]:
        """The chance of each way that the coins can land. Bit c of the index is set if coin c lands heads."""
        chances = [Fraction(1)]
        for heads in self._compiled.program.chances:
            chances = [chance * side for side in (1 - heads, heads) for chance in chances]
        return chances

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        return drawn_cells(positions, self.weights(positions, np.float64, seeds=draws.view(np.int64)), draws)

    def weights(self, positions: Positions, numbers: Numbers, seeds: Words | None = None) -> Array:
        return self._shared_out(positions, self._offers(self._compiled.program, positions, seeds), numbers)

    def _offers(self, program: Program, positions: Positions, seeds: Words | None) -> Words:
        return RuleOffers(positions.start, self._compiled.solved).offers(program, positions.keys, seeds)

    def _shared_out(self, positions: Positions, offers: Words, numbers: Numbers) -> Array:
        if numbers is np.object_:
            return _as_fractions(positions, offers[:, :, 0], self._toss_chances)
        weights = np.zeros((positions.move_count, len(positions)))
        for masks, chance in zip(offers, self._toss_chances, strict=True):
            if chance:
                shares = _as_float(chance) / np.arange(positions.move_count + 1).clip(1)
                shares[0] = 0
                share_out(positions.keys, masks, shares, weights)
        return (weights != 0).astype(np.int64) if numbers is np.int64 else weights


class RulesThenBot(RulePlayer, Wrapper):
    """A list that ends in a bot, which is asked only where no rule offers a cell."""

    def __init__(self, name: str, rules: Item, bot: Player, start: Position, inputs: Sequence[Path] = ()) -> None:
        super().__init__(name, rules, start, inputs)
        self.wrap(bot)
        self._rules_alone = compile_rules(rules, start.game, must_move=False)
        self.symmetric, compiled_bot = self.symmetric and bot.symmetric, bot.compiled and bot.compiled.bot
        self.compiled = Compiled.from_rules(rules, start, compiled_bot) if compiled_bot else None

    def check_policy(self) -> None:
        self._inner.check_policy()
        super().check_policy()

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        """The lowest draws go to the bot. Each part of the range is then stretched to the whole."""
        offers = self._offers(self._rules_alone, positions, draws.view(np.int64))
        weights = self._shared_out(positions, offers, np.float64)
        left = np.where(weights.any(0), self._left_to_bot(offers, np.float64), 1)
        asked, cells = draws < left, np.empty(len(positions), np.int64)
        stretched = np.where(asked, draws, draws - left) / np.where(asked, left, 1 - left)
        stretched = stretched.clip(max=np.nextafter(1, 0))
        cells[~asked] = drawn_cells(positions[~asked], weights[:, ~asked], stretched[~asked])
        if asked.any():
            cells[asked] = self._inner.choose(positions[asked], stretched[asked])
        return cells

    def weights(self, positions: Positions, numbers: Numbers, seeds: Words | None = None) -> Array:
        offers = self._offers(self._rules_alone, positions, seeds)
        weights, left = self._shared_out(positions, offers, numbers), self._left_to_bot(offers, numbers)
        asked = np.flatnonzero(left)
        if len(asked):
            weights[:, asked] += left[asked] * self._inner.weights(positions[asked], numbers)
        if positions.history is not None and positions.games is not None:
            is_tossed = (left != 0) & offers.any((0, 2))
            positions.history.asked[positions.games[is_tossed], positions.ply] = MAY_HAVE_MOVED
        if numbers is np.float64:
            return np.where(weights != 0, weights.clip(LEAST_CHANCE), 0)
        return weights.clip(max=1) if numbers is np.int64 else weights

    def _left_to_bot(self, offers: Words, numbers: Numbers) -> Array:
        """[position]: the chance that no rule offers a cell. As np.int64, it is only above 0 or not."""
        as_number: Any = {np.int64: bool, np.float64: _as_float, np.object_: Fraction}[numbers]
        chances = np.array([*map(as_number, self._toss_chances)], numbers)
        return np.asarray(chances @ ~offers.any(2))


def _as_float(chance: Fraction) -> float:
    return max(float(chance), LEAST_CHANCE) if chance else 0.0


def _as_fractions(positions: Positions, masks: Words, chances: list[Fraction]) -> Array:
    """[move, position]: the sum over the tosses of chances[toss], shared equally among masks[toss, position].

    Adding Fractions one by one would take seconds for eight coins. Over a common denominator the sum is a product of
    integer matrices. The long numerators are cut into limbs, so that it fits in 64 bits.
    """
    whole, denominator = (
        math.lcm(*range(1, positions.move_count + 1)),
        math.lcm(*(each.denominator for each in chances)),
    )
    offered = (masks[:, None] >> positions.open_places()) & 1
    shares = offered * (whole // np.bitwise_count(masks).astype(np.int64).clip(1))[:, None]  # [toss, move, position]
    numerators = [int(chance * denominator) for chance in chances]
    sums = np.zeros(shares.shape[1:], np.object_)
    for shift in range(0, denominator.bit_length(), _LIMB_BITS):
        limbs = np.array([(numerator >> shift) % 2**_LIMB_BITS for numerator in numerators])
        sums += np.einsum("t,tmp->mp", limbs, shares).astype(np.object_) << shift
    as_fraction = cache(lambda total: Fraction(total, whole * denominator) if total else 0)  # few of the sums differ
    return np.asarray(np.frompyfunc(as_fraction, 1, 1)(sums))


class RuleOffers:
    """For positions that follow `start`. It has scratch memory of its own, so it serves one thread."""

    def __init__(self, start: Position, solved: Solved | None) -> None:
        self._start, self._solved = start, solved

    @lazy
    def _on_planes(self) -> OfferFinder:
        return OfferFinder(self._start, self._solved)

    def offers(self, program: Program, keys: Words, seeds: Words | None = None) -> Words:
        """As `OfferFinder.offers`. A program that samples needs a seed for each position."""
        if runs_on_planes(program):
            return self._on_planes.offers(new_plane_player(program), keys)
        seeds = np.zeros(len(keys), np.int64) if seeds is None else seeds
        return stoppable(partial(offers_on_board, self._start, self._solved, program, keys, seeds))
