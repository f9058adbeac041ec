"""The vocabulary of the rule language: every rule, and the named strategies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

from ttt_fast.game import GRAVITY, Game, mask_of

FixedSets = list[Sequence[int]]
_MOST_CELLS_TO_SOLVE_FIRST = 16
MAGIC_SQUARE = (2, 7, 6, 9, 5, 1, 4, 3, 8)
ODD_CELLS = mask_of(cell for cell, number in enumerate(MAGIC_SQUARE) if number % 2)


class Op(IntEnum):
    """The evaluator's instructions."""

    FIXED_SETS = auto()
    WIN = auto()
    BLOCK = auto()
    SCAN_WIN = auto()
    SCAN_BLOCK = auto()
    LIVELIEST = auto()
    NEAREST = auto()
    OPPOSITE_CORNER = auto()
    THREAT = auto()
    FORK = auto()
    THEIR_FORK = auto()
    BLOCK_FORK = auto()
    COIN_PARITY = auto()
    PARITY = auto()
    REVERSE_PARITY = auto()
    OPTIMAL = auto()
    PERFECT = auto()
    SCORE = auto()
    FORCING = auto()
    MINIMAX = auto()
    MCTS = auto()
    EVALUATE = auto()  # `minimax` with an evaluation, or in a variant
    SOLVE = auto()  # `optimal` or `perfect` by search, in Connect Four
    # The rest belong to no rule: they are `not`, the start of an inner list, a table's look-up and a bot's move.
    NOT = auto()
    NEST = auto()
    LOOK_UP = auto()
    BOT = auto()


@dataclass(frozen=True)
class Rule:
    name: str
    offers: str
    op: Op = Op.FIXED_SETS
    # A rule that ignores the marks needs no kernel. It is a list of fixed sets of cells, best first, and offers the
    # given cells of the first set that has any.
    fixed_sets: Callable[[Game], FixedSets] | None = None
    # Whether turning or mirroring the board turns the offer with it. Only then can exact work merge mirror images.
    symmetric: bool = True
    tosses_coin: bool = False
    only_3x3: bool = False
    needs_solution: bool = False
    needs_winning_lines: bool = False
    samples: bool = False  # whether its offer is random, with no exact odds
    # A rule such as minimax-D has a number in its name. These are the letter that stands for it, and its limit.
    letter: str = ""
    most: int = 0

    def misfit(self, game: Game) -> str | None:
        """Why it has no sense in the game, if it has none."""
        if self.only_3x3 and game.size != "3x3":
            return f"'{self.name}' uses the magic square, so it is for 3x3 only, not {game.size}"
        if self.needs_winning_lines and game.line_worth < 0:
            return f"'{self.name}' wins by threats, and in {game.variant} a line is no threat. Try minimax or mcts"
        return None

    def reads_solution(self, game: Game) -> bool:
        """Whether the game must be solved for it beforehand. In Connect Four it can search at each move instead."""
        return self.needs_solution and not (game.is_connect_four and game.cells > _MOST_CELLS_TO_SOLVE_FIRST)

    @property
    def pattern(self) -> str:
        if self.name == "score":
            return "score[...]"
        return f"{self.name}-{self.letter}" if self.letter else self.name


def _by_lines(game: Game) -> FixedSets:
    counts = [len(through) for through in game.lines_through]
    return [[cell for cell, count in enumerate(counts) if count == lines] for lines in sorted(set(counts))]


def _center(game: Game) -> FixedSets:
    rows, columns = ({(side - 1) // 2, side // 2} for side in (game.rows, game.columns))
    return [[row * game.columns + column for row in rows for column in columns]]


def _on_borders(game: Game, borders: int) -> FixedSets:
    def count(row: int, column: int) -> int:
        return (row in (0, game.rows - 1)) + (column in (0, game.columns - 1))

    return [[cell for cell in range(game.cells) if count(*divmod(cell, game.columns)) == borders]]


def _by_magic(parity: int) -> FixedSets:
    return [[cell for cell, number in enumerate(MAGIC_SQUARE) if number % 2 == parity]]


def _by_number(game: Game) -> FixedSets:
    return [[cell] for cell in range(game.cells)]


RULES = {
    rule.name: rule
    for rule in (
        Rule("random", "all", fixed_sets=lambda game: [range(game.cells)]),
        Rule("win", "those that complete a line for the mover", Op.WIN),
        Rule("block", "those that complete a line for the opponent", Op.BLOCK),
        Rule("scan-win", "the first win met when lines are scanned", Op.SCAN_WIN, symmetric=False),
        Rule("scan-block", "the first block met when lines are scanned", Op.SCAN_BLOCK, symmetric=False),
        Rule("highest", "those on the most lines of the empty board", fixed_sets=lambda game: _by_lines(game)[::-1]),
        Rule("lowest", "those on the fewest lines of the empty board", fixed_sets=_by_lines),
        Rule("liveliest", "those on the most lines that hold no opponent's mark", Op.LIVELIEST),
        Rule("nearest", "those that touch the most opponent's marks, if any touches one", Op.NEAREST),
        Rule("center", "the middle 1, 2 or 4 cells", fixed_sets=_center),
        Rule("corner", "the corners", fixed_sets=lambda game: _on_borders(game, 2)),
        Rule("edge", "the border without its corners", fixed_sets=lambda game: _on_borders(game, 1)),
        Rule("opposite-corner", "corners diagonally across from an opponent's corner", Op.OPPOSITE_CORNER),
        Rule("first", "the lowest numbered one", fixed_sets=_by_number, symmetric=False),
        Rule("last", "the highest numbered one", fixed_sets=lambda game: _by_number(game)[::-1], symmetric=False),
        Rule("threat", "those that bring a free line of the mover's to one mark short", Op.THREAT),
        Rule("fork", "those whose new threats have two or more completing cells", Op.FORK),
        Rule("their-fork", "those where the opponent would have a fork", Op.THEIR_FORK),
        Rule("block-fork", "those that leave the opponent no time or place for a fork", Op.BLOCK_FORK),
        Rule("even", "those with an even magic number", fixed_sets=lambda game: _by_magic(0), only_3x3=True),
        Rule("odd", "those with an odd magic number", fixed_sets=lambda game: _by_magic(1), only_3x3=True),
        Rule("rand%2", "even or odd, by a fair coin", Op.COIN_PARITY, tosses_coin=True, only_3x3=True),
        Rule("parity", "those with the parity of the opponent's magic sum", Op.PARITY, tosses_coin=True, only_3x3=True),
        Rule("reverse-parity", "those with the other parity", Op.REVERSE_PARITY, tosses_coin=True, only_3x3=True),
        Rule("optimal", "those with the best value under perfect play", Op.OPTIMAL, needs_solution=True),
        Rule("perfect", "the optimal ones that win soonest or lose latest", Op.PERFECT, needs_solution=True),
    )
}

# These run only on the incremental board.
LOOK_AHEAD = {
    rule.name: rule
    for rule in (
        Rule("potential", "those whose free lines weigh most, for both sides together", Op.SCORE),
        Rule("score", "those with the highest score, by your weights for lines, shapes and cells", Op.SCORE),
        Rule(
            "forcing",
            "those that begin the shortest win by threats, in N moves",
            Op.FORCING,
            letter="N",
            most=32,
            needs_winning_lines=True,
        ),
        Rule(
            "minimax",
            "those that win soonest or lose latest, seeing D moves; then by any evaluation in [...]",
            Op.MINIMAX,
            letter="D",
            most=64,
        ),
        Rule("mcts", "the one most visited by UCT in N playouts", Op.MCTS, samples=True, letter="N", most=1_000_000),
    )
}


def rule_of(name: str) -> Rule:
    """`name` is properly spelled, with its number if it takes one."""
    return RULES.get(name) or LOOK_AHEAD[name.partition("-")[0]]


ALIASES = {"centre": "center", "side": "edge"}


@dataclass(frozen=True)
class Named:
    rules: str
    origin: str
    game: Game = Game(3, 3, 3)  # one that its text was written for


TUNED_SCORE = (
    "score[mine0=10 mine1=251 mine2=870 mine3=-180 theirs1=-7 theirs2=160 theirs3=1450 "
    ".X*..=170 .X.*.=240 .XX*.=810 .X*X.=700 .XX.*.=90 .O*..=-10 .OO*.=620 .O*O.=650 .OO.*.=20 .O.O*.=-70 .O*.O.=600]"
)
NAMED = {
    "intermediate": Named("scan-win, scan-block, random", "a 2010 blog experiment on the best opening"),
    "weighted": Named("win, block, highest", "Justin Rogers, 2004"),
    "weighted-lowest": Named("win, block, lt=1: highest, lowest", "Rogers' first repair"),
    "weighted-parity": Named("win, block, highest(reverse-parity)", "Rogers' second repair"),
    "expert": Named(
        "win, block, fork, block-fork, center, opposite-corner, corner, edge",
        "after Crowley and Siegler, 1993, with a sound block-fork",
    ),
    "strong": Named("win, block, forcing-10, potential(minimax-5)", "this project"),
    "tuned": Named(
        f"win, block, forcing-10, {TUNED_SCORE}(minimax-6)",
        "this project, tuned against strong on 15x15",
        Game(15, 15, 5),
    ),
    "tuned-four": Named(
        "minimax-6[mine1=6 mine2=35 mine3=76 theirs1=-5 theirs2=-27 theirs3=-70 column3=-8 column4=7 column5=-8]",
        "this project, tuned against a textbook's weights in Connect Four",
        Game(6, 7, 4, variant=GRAVITY),
    ),
}
