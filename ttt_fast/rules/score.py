"""The terms of `score[...]` and `minimax-D[...]`, and their weights as whole numbers, so that equal sums tie."""

import re
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from ttt_fast.errors import InputError, quoted
from ttt_fast.game import DIRECTIONS, MAX_SIDE, Game

MAX_TERMS = 256
MAX_REACH = 5  # places on each side of a shape's cell
MAX_SCORE = 2**59  # as a whole number, above or below 0
_EXACT_PLACES, _MOST_PLACES = 6, 40
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,40}\.?[0-9]{0,40}|\.[0-9]{1,40})(?:e[-+]?[0-9]{1,3})?", re.IGNORECASE)
_LINE = re.compile(r"(mine|theirs)[-_]?([0-9]{1,9})")
_COLUMN = re.compile(r"column[-_]?([0-9]{1,9})")
_KINDS = "a term is mineN, theirsN, columnN, a shape such as .XX*., a cell's number, or temperature"


class Term(NamedTuple):
    kind: str  # mine, theirs, column, shape, cell or temperature
    matches: str  # a number of marks, a shape, or a cell's or column's number
    weight: Decimal

    @property
    def name(self) -> str:
        return self.matches if self.kind in ("shape", "cell") else self.kind + self.matches

    def __str__(self) -> str:
        return f"{self.name}={self.weight:f}"


class Weights(NamedTuple):
    """Whole numbers in the proportions of the terms' weights."""

    mine: tuple[int, ...]  # [marks], from 0 to k - 1
    theirs: tuple[int, ...]
    shapes: tuple[tuple[str, int], ...] = ()
    cells: tuple[tuple[int, int], ...] = ()
    columns: tuple[tuple[int, int], ...] = ()  # from 0
    temperature: float = 0  # in the same unit. At 0 the highest cells are offered.


@dataclass(frozen=True)
class Score:
    terms: tuple[Term, ...]
    of_board: bool = False  # whether they are summed over a whole board, and not for one cell

    def __str__(self) -> str:
        return f"[{' '.join(map(str, self.terms))}]"

    @property
    def samples(self) -> bool:
        return any(term.kind == "temperature" and term.weight for term in self.terms)

    @property
    def symmetric(self) -> bool:
        return not any(term.kind in ("cell", "column") for term in self.terms)

    def weights(self, game: Game) -> Weights:
        """So that one list can serve several games, a term that does not fit this one matches nothing."""
        k, scale = game.k, self._scale(game)
        whole = defaultdict[str, dict[str, int]](dict)
        for kind, matches, weight in self.terms:
            whole[kind][matches] = whole[kind].get(matches, 0) + round(Fraction(weight) * scale)
        temperature = sum(float(term.weight) for term in self.terms if term.kind == "temperature")
        return Weights(
            mine=tuple(whole["mine"].get(str(marks), 0) for marks in range(k)),
            theirs=tuple(whole["theirs"].get(str(marks), 0) for marks in range(k)),
            shapes=tuple(whole["shape"].items()),
            cells=tuple((int(cell), weight) for cell, weight in whole["cell"].items()),
            columns=tuple((column, whole["column"].get(str(column + 1), 0)) for column in range(game.columns)),
            temperature=temperature * scale,
        )

    def idle_terms(self, game: Game) -> list[Term]:
        """Those that have a weight, and yet can change no sum."""
        scale = self._scale(game)

        def is_idle(kind: str, matches: str, weight: Decimal) -> bool:
            return (kind in ("mine", "theirs") and int(matches) >= game.k) or not round(Fraction(weight) * scale)

        return [term for term in self.terms if term.kind != "temperature" and term.weight and is_idle(*term)]

    def _scale(self, game: Game) -> int:
        """The power of ten that makes every weight whole, or else the highest at which every score still fits."""
        lines = len(DIRECTIONS) * game.k
        most_matches = {"mine": lines, "theirs": lines, "column": 1, "shape": len(DIRECTIONS), "cell": 1}
        if self.of_board:  # a search adds up the changes that moves make, and a change may be twice a whole sum
            most_matches = {"mine": 2 * len(game.lines), "theirs": 2 * len(game.lines), "column": game.rows, "cell": 1}
        weights = [(Fraction(weight), most_matches[kind]) for kind, _, weight in self.terms if kind in most_matches]
        largest = sum(abs(weight) * matches for weight, matches in weights)
        for places in range(_MOST_PLACES + 1):
            if largest * 10**places >= MAX_SCORE:
                if places <= _EXACT_PLACES:
                    raise InputError(
                        "these weights span too many digits to be added exactly: lower the largest, or round the others"
                    )
                return int(10 ** (places - 1))
            if all((weight * 10**places).denominator == 1 for weight, _ in weights):
                return int(10**places)
        raise InputError(f"a weight has at most {_MOST_PLACES} decimal places")


def potential_weights(k: int) -> Weights:
    return Weights(mine=tuple(10 * 3**marks for marks in range(k)), theirs=tuple(9 * 3**marks for marks in range(k)))


def read_matches(text: str, game: Game) -> tuple[str, str]:
    """A term's kind and what it matches, from the text before its `=`."""
    name = text.lower()
    if name == "temperature":
        return name, ""
    if line := _LINE.fullmatch(name):
        if int(line[2]) >= MAX_SIDE:
            raise InputError(f"a line that is not complete has at most {MAX_SIDE - 1} marks, not {line[2]}")
        return line[1], str(int(line[2]))
    if column := _COLUMN.fullmatch(name):
        if not 1 <= int(column[1]) <= game.columns:
            raise InputError(f"a {game.size} board has columns 1 to {game.columns}, not {column[1]}")
        return "column", str(int(column[1]))
    if re.fullmatch("[0-9]{1,9}", name):
        if int(name) >= game.cells:
            raise InputError(f"a {game.size} board has cells 0 to {game.cells - 1}, not {name}")
        return "cell", str(int(name))
    if "*" not in name and not re.fullmatch(r"[xo.|]+", name):
        raise InputError(f"unknown term {quoted(text)}; {_KINDS}")
    if strange := re.search(r"[^xo.|*]", name):
        raise InputError(f"a shape is made of * X O . and |, and this has {quoted(strange[0])}")
    if name.count("*") != 1:
        raise InputError(f"a shape has one *, for the cell that it scores, and this has {name.count('*')}")
    if max(map(len, name.split("*"))) > MAX_REACH:
        raise InputError(f"a shape has at most {MAX_REACH} places on each side of its *")
    return "shape", name.upper()


def read_weight(text: str, kind: str) -> Decimal:
    text = text.removeprefix("--")  # as `-{w}` gives with a w below 0
    if not _NUMBER.fullmatch(text):
        found = quoted(text) if text else "nothing"
        hint = "; `ttt sweep` and `ttt tune` fill such a name from --set" if text.startswith("{") else ""
        raise InputError(f"expected a weight such as 20, -0.5 or 1e6, found {found}{hint}")
    if kind == "temperature" and not 0 <= Decimal(text) < 1e100:
        raise InputError("a temperature is 0 or more, and below 1e100")
    return Decimal(text)
