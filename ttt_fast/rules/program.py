"""Compiles a rule tree to a program: a flat list of instructions that a kernel can interpret.

The interpreter keeps a stack of *levels*, one for each depth of nesting. A level holds the cells that its list has
offered so far. A game is *waiting* at a level until some rule there offers a cell, and later rules skip the games
that no longer wait. NEST begins an inner list, on the level above. So `win, first(corner)` is

    WIN        at level 0, given the open cells
    NEST       at level 0
    FIXED_SETS at level 1, given the open cells     corner
    FIXED_SETS at level 0, given level 1's offers   first
    FIXED_SETS at level 0, given the open cells     the `random` that ends every program
"""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from ttt_fast.game import Game
from ttt_fast.rules.parser import MAX_DEPTH
from ttt_fast.rules.score import Score, Weights, potential_weights
from ttt_fast.rules.syntax import Cell, Chance, Condition, Evaluation, Gated, Item, Not, RuleList, Use
from ttt_fast.rules.vocabulary import Op, rule_of

NO_COIN = -1
LEVELS = MAX_DEPTH + 3  # a named strategy nests further than the text shows
LOOK_AHEAD_OPS = (Op.FORCING, Op.MINIMAX, Op.MCTS, Op.EVALUATE, Op.SOLVE)


class Instruction(NamedTuple):
    op: int
    level: int
    nested: bool = False  # whether it is given the offers of the level above, instead of the open cells
    coin: int = NO_COIN  # which of the program's chances it tosses
    # Where its data begin. FIXED_SETS: see _fixed_set_data. NEST: for each ply, 1 if the inner list applies. A rule
    # with a number in its name: that number. SCORE and EVALUATE: the number of its weights or its search.
    # SOLVE: 1 if sooner wins are better.
    data: int = 0


class MinimaxRule(NamedTuple):
    depth: int
    weights: Weights
    evaluation: Evaluation | None


@dataclass
class Program:
    game: Game
    instructions: list[Instruction] = field(default_factory=list)
    data: list[int] = field(default_factory=list)
    chances: list[Fraction] = field(default_factory=list)
    weights: list[Weights] = field(default_factory=list)
    searches: list[MinimaxRule] = field(default_factory=list)

    def add(self, item: Item, level: int = 0) -> None:
        match item:
            case RuleList(items):
                for each in items:
                    self.add(each, level)
            case Cell(number):
                self.instructions.append(Instruction(Op.FIXED_SETS, level, data=self._store((1, 1, number))))
            case Use(_, inner):
                if inner:
                    self._nest(inner, level)
                self._rule(item, level, bool(inner))
            case Not(inner):
                self._nest(inner, level)
                self.instructions.append(Instruction(Op.NOT, level, nested=True))
            case Gated(gate, gated):
                self._nest(gated, level, gate)
                self._rule(Use("random"), level, nested=True)

    def fixed_sets_of(self, instruction: Instruction) -> list[list[int]]:
        """The cells of each fixed set, if the instruction has any."""
        fixed_sets, at = [], instruction.data + 1
        for _ in range(self.data[instruction.data] if instruction.op == Op.FIXED_SETS else 0):
            fixed_sets.append(self.data[at + 1 : at + 1 + self.data[at]])
            at += 1 + self.data[at]
        return fixed_sets

    @property
    def looks_ahead(self) -> bool:
        return any(each.op in LOOK_AHEAD_OPS for each in self.instructions)

    @property
    def has_bot(self) -> bool:
        return any(each.op == Op.BOT for each in self.instructions)

    def highest_number(self, op: Op) -> int:
        """In the names of the rules that have this op, or 0."""
        return max((self.data[each.data] for each in self.instructions if each.op == op), default=0)

    def _rule(self, use: Use, level: int, nested: bool) -> None:
        name, score, rule = use.name, use.score, rule_of(use.name)
        coin = self._coin(Fraction(1, 2)) if rule.tosses_coin else NO_COIN
        data = (int(name.partition("-")[2]),) if rule.letter else _fixed_set_data(name, self.game)
        if rule.op == Op.SCORE:
            data = (len(self.weights),)
            self.weights.append(score.weights(self.game) if score else potential_weights(self.game.k))
        op = rule.op
        if op == Op.MINIMAX and (score or use.evaluation or not self.game.marks_never_harm):
            self.searches.append(MinimaxRule(data[0], (score or Score(())).weights(self.game), use.evaluation))
            op, data = Op.EVALUATE, (len(self.searches) - 1,)
        if rule.needs_solution and not rule.reads_solution(self.game):
            op, data = Op.SOLVE, (int(rule.op == Op.PERFECT),)
        self.instructions.append(Instruction(op, level, nested, coin, self._store(data)))

    def _nest(self, inner: Item, level: int, gate: Condition | Chance | None = None) -> None:
        coin = self._coin(Fraction(gate.percent) / 100) if isinstance(gate, Chance) else NO_COIN
        applies = tuple(not isinstance(gate, Condition) or gate.holds(ply) for ply in range(self.game.cells))
        self.instructions.append(Instruction(Op.NEST, level, coin=coin, data=self._store(applies)))
        self.add(inner, level + 1)

    def _coin(self, chance: Fraction) -> int:
        self.chances.append(chance)
        return len(self.chances) - 1

    def _store(self, data: tuple[int, ...]) -> int:
        self.data += data
        return len(self.data) - len(data)


@cache
def _fixed_set_data(name: str, game: Game) -> tuple[int, ...]:
    """The number of sets, then for each its length and its cells."""
    fixed_sets_of = rule_of(name).fixed_sets
    fixed_sets = fixed_sets_of(game) if fixed_sets_of else []
    return (len(fixed_sets), *(number for cells in fixed_sets for number in (len(cells), *cells)))


def compile_rules(rules: Item, game: Game, must_move: bool = True) -> Program:
    """With `must_move`, the program offers all open cells where the rules offer none."""
    program = Program(game)
    program.add(rules)
    if must_move:
        program.add(Use("random"))
    return program


def compile_before_bot(rules: Item, game: Game) -> Program:
    """The program of a list that ends in a compiled bot."""
    program = compile_rules(rules, game, must_move=False)
    program.instructions.append(Instruction(Op.BOT, 0))
    return program


def compile_look_up(game: Game) -> Program:
    """The program of a player that is a table of positions."""
    program = Program(game, [Instruction(Op.LOOK_UP, 0)])
    program.add(Use("random"))
    return program


def ratio_in_a_word(chance: Fraction) -> tuple[int, int]:
    """For a kernel's coin. It is exact for a percentage of up to 16 decimal places, and otherwise within 2**-62."""
    return chance.limit_denominator(2**62 - 1).as_integer_ratio()
