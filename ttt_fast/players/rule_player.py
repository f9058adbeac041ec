"""The policy of a rule list."""

import threading
from fractions import Fraction
from functools import cache
from math import prod

import numpy as np

from ttt_fast.game.game import Game
from ttt_fast.game.position import Position
from ttt_fast.graph.policy import Policy
from ttt_fast.graph.positions import Array, Numbers, Positions
from ttt_fast.graph.retrograde import solved_from, unsolved
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.base.pointers import Pointer, integers
from ttt_fast.kernels.planes.block import Block, new_block
from ttt_fast.kernels.planes.evaluator import KernelPlayer
from ttt_fast.kernels.planes.geometry import Geometry, geometry_of
from ttt_fast.kernels.planes.lookup import Lookup, MoveTable, new_lookup
from ttt_fast.kernels.planes.offers import find_offers, share_out
from ttt_fast.kernels.planes.scoring_rules import Solved
from ttt_fast.rules.program import Program, compile_rules
from ttt_fast.rules.syntax import Item, is_symmetric, rules_in

_solving = threading.Lock()
_own = threading.local()


def workspace(start: Position, needs_solution: bool) -> tuple[Geometry, Block, Solved]:
    """What the evaluator works on. Each thread has its own block."""
    if getattr(_own, "start", None) != start:
        _own.start, _own.block = start, new_block(geometry_of(start))
    with _solving:
        return geometry_of(start), _own.block, solved_from(start) if needs_solution else unsolved()


@cache
def _no_lookup() -> Lookup:
    """Stands in for a table that no instruction will read. It is small, since it travels with every task."""
    nothing = np.zeros(0, np.int64)
    return new_lookup(MoveTable(nothing.reshape(0, 1), nothing, nothing, np.zeros(0)))._replace(quick=Pointer(nothing))


def new_player(program: Program, table: MoveTable | None = None) -> KernelPlayer:
    return KernelPlayer(
        len(program.instructions),
        integers(program.instructions),
        integers(program.data),
        len(program.chances),
        integers([chance.as_integer_ratio() for chance in program.chances]),
        new_lookup(table) if table else _no_lookup(),
    )


class RulePolicy(Policy):
    def __init__(self, name: str, rules: Item, game: Game, must_move: bool = True) -> None:
        self.name, self.rules, self.symmetric = name, rules, is_symmetric(rules)
        self.needs_solution = any(rule.needs_solution for rule in rules_in(rules))
        program = compile_rules(rules, game, must_move)
        self.player, self._coins = new_player(program), program.chances

    def offers(self, start: Position, keys: Words) -> Words:
        """[tosses, position, word]: the places offered for each way that the coins can fall."""
        masks = np.empty((1 << len(self._coins), *keys.shape), np.int64)
        find_offers(*workspace(start, self.needs_solution), self.player, Pointer(keys), masks)
        return masks

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        weights = np.zeros((positions.moves, len(positions)), np.object_ if numbers is np.object_ else np.float64)
        for tosses, masks in enumerate(self.offers(positions.start, positions.keys)):
            chance = prod((p if tosses >> coin & 1 else 1 - p for coin, p in enumerate(self._coins)), start=Fraction(1))
            if numbers is np.object_:
                _share_fractions(positions, masks[:, 0], chance, weights)
            elif chance:
                shares = float(chance) / np.arange(positions.moves + 1).clip(1)
                shares[0] = 0
                share_out(positions.keys, masks, shares, weights)
        return (weights != 0).astype(np.int64) if numbers is np.int64 else weights


def _share_fractions(positions: Positions, masks: Words, chance: Fraction, weights: Array) -> None:
    moves, offered_at = np.nonzero(masks >> positions.open_places() & 1)
    shares = np.array([chance / max(offers, 1) for offers in range(positions.moves + 1)])
    weights[moves, offered_at] += shares[np.bitwise_count(masks[offered_at])]
