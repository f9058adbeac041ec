"""The player of a rule list."""

from fractions import Fraction
from math import prod

import numpy as np

from ttt_fast.game.position import Position
from ttt_fast.graph.positions import Array, Numbers, Positions
from ttt_fast.graph.retrograde import solved_from
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.planes.evaluator import new_plane_player
from ttt_fast.kernels.planes.offers import OfferFinder, share_out
from ttt_fast.players.player import Compiled, PolicyPlayer
from ttt_fast.rules.program import compile_rules
from ttt_fast.rules.syntax import Item, is_symmetric, rules_in


class RulePlayer(PolicyPlayer):
    """It plays in the games that follow `start`. If a rule needs perfect play, those are solved here."""

    def __init__(self, name: str, rules: Item, start: Position) -> None:
        self.name, self.symmetric = name, is_symmetric(rules)
        solved = solved_from(start) if any(rule.needs_solution for rule in rules_in(rules)) else None
        self._compiled = Compiled(compile_rules(rules, start.game), str(rules), solved=solved)
        self._on_planes = new_plane_player(self._compiled.program)

    @property
    def compiled(self) -> Compiled:
        return self._compiled

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        offers = OfferFinder(positions.start, self._compiled.solved).offers(self._on_planes, positions.keys)
        coins = self._compiled.program.chances
        weights = np.zeros((positions.moves, len(positions)), np.object_ if numbers is np.object_ else np.float64)
        for tosses, masks in enumerate(offers):
            chance = prod((p if (tosses >> coin) & 1 else 1 - p for coin, p in enumerate(coins)), start=Fraction(1))
            if numbers is np.object_:
                _share_fractions(positions, masks[:, 0], chance, weights)
            elif chance:
                shares = float(chance) / np.arange(positions.moves + 1).clip(1)
                shares[0] = 0
                share_out(positions.keys, masks, shares, weights)
        return (weights != 0).astype(np.int64) if numbers is np.int64 else weights


def _share_fractions(positions: Positions, masks: Words, chance: Fraction, weights: Array) -> None:
    moves, offered_at = np.nonzero((masks >> positions.open_places()) & 1)
    shares = np.array([chance / max(offers, 1) for offers in range(positions.moves + 1)])
    weights[moves, offered_at] += shares[np.bitwise_count(masks[offered_at])]
