"""The results about positions: the ranked moves of one, the counts of all, and reviews. Standard library only."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ttt_fast.game import GRAVITY, SIDES
from ttt_fast.results.base import Result
from ttt_fast.results.fields import Interval, Odds, Rows, optional, plain


@dataclass(frozen=True)
class SolvedMove:
    cell: int
    value: str | None  # for the mover; None if it is not settled
    plies: int | None  # to the end of the game, this move included
    continuation: tuple[int, ...] | None = optional()  # of a win or a loss: this move, and the rest of a game
    column: int | None = optional()  # under gravity, from 1


@dataclass(frozen=True)
class RatedMove:
    cell: int
    rates: Odds[float] | None = None  # None if no recorded game has it
    fractions: Odds[Fraction] | None = optional()
    games: int | None = optional()
    counts: Odds[int] | None = optional()
    intervals: Odds[Interval] | None = optional()
    column: int | None = optional()  # under gravity, from 1


@dataclass(frozen=True, repr=False, kw_only=True)
class Best(Result):
    size: str
    k: int
    variant: str | None = optional()
    board: str
    turn: str | None
    result: str | None
    completed_line: tuple[int, ...] | None = optional()  # the cells of the line, or lines, that ended the game
    method: str
    source: str | None = optional()  # the strategy, or the path of the games
    goal: str
    best: tuple[int, ...]
    suggested: tuple[int, ...] = ()  # `best` or, if no move is proved best, advice: the most promising first
    moves: tuple[SolvedMove | RatedMove, ...]  # best first
    warnings: tuple[str, ...] | None = optional()

    def _rows(self) -> Rows:
        rows = [{**plain(move), "best": move.cell in self.best} for move in self.moves]
        also: tuple[str, ...] = ("games", "counts", "intervals") if self.method == "games" else ("continuation",)
        also += ("column",) if self.variant == GRAVITY else ()
        return Rows(SolvedMove if self.method == "perfect" else RatedMove, rows, also, added=(("best", bool),))


@dataclass(frozen=True)
class Layer:
    ply: int
    positions: int
    classes: int
    counts: Odds[int]  # the games that end here


@dataclass(frozen=True, repr=False, kw_only=True)
class Enumeration(Result):
    size: str
    k: int
    variant: str | None = optional()
    board: str
    turn: str
    positions: int
    classes: int
    terminal: int
    counts: Odds[int]
    plies: int | None = optional()  # where the count stopped, if before the end
    winner: str | None  # None if the search did not settle it in time, or the count stopped early
    layers: tuple[Layer, ...]
    seconds: float

    def _rows(self) -> Rows:
        # Arrow's integers end at 64 bits, and its decimals are exact to 38 digits.
        exact = Decimal if max(self.counts) >= 2**63 else int
        layers = plain(self.layers)
        return Rows(None, [row | {"counts": {side: exact(n) for side, n in row["counts"].items()}} for row in layers])


@dataclass(frozen=True)
class ReviewedMove:
    cell: int
    player: str
    before: str | None  # the value for its player; None if it is not settled
    after: str | None
    blunder: bool | None
    better: tuple[int, ...] | None = optional()
    continuation: tuple[int, ...] | None = optional()  # from before the move: the win that it missed, or else its loss
    opening: bool | None = optional()  # True if it was a random or listed opening's, which is never a blunder
    column: int | None = optional()  # under gravity, from 1


@dataclass(frozen=True, repr=False, kw_only=True)
class Review(Result):
    size: str
    k: int
    variant: str | None = optional()
    game: int | None = optional()  # its number in a file, from 1
    x: str | None = optional()  # the players' names, if the file has them
    o: str | None = optional()
    board: str  # after the last move
    result: str | None
    completed_line: tuple[int, ...] | None = optional()
    decisive: int | None  # the index of the last proved blunder
    moves: tuple[ReviewedMove, ...]

    def _rows(self) -> Rows:
        return Rows.of(ReviewedMove, self.moves, "better", "continuation")


@dataclass(frozen=True)
class PlyBlunders:
    ply: int  # the marks on the board after the move
    moves: int
    blunders: int
    unsettled: int


@dataclass(frozen=True)
class SideBlunders:
    moves: int
    blunders: int
    unsettled: int
    by_ply: tuple[PlyBlunders, ...]


@dataclass(frozen=True)
class PlayerBlunders:
    moves: int
    blunders: int
    unsettled: int
    worst_game: int | None  # its number in the file, from 1; None if it made no move


@dataclass(frozen=True, repr=False, kw_only=True)
class Blunders(Result):
    size: str
    k: int
    variant: str | None = optional()
    source: str
    method: str  # "exact" if the whole board was solved, and else "search"
    games: int
    x: SideBlunders
    o: SideBlunders
    players: dict[str, PlayerBlunders] | None = optional()  # by name, if the file has names. Fewest blunders first.

    def _rows(self) -> Rows:
        rows = [{**plain(each), "player": side} for side in SIDES for each in getattr(self, side).by_ply]
        return Rows(PlyBlunders, sorted(rows, key=lambda row: row["ply"]), added=(("player", str),))

    def _summaries(self) -> dict[str, Any]:
        sides = {"x": self.x, "o": self.o}
        return {
            name: {"moves": side.moves, "blunders": side.blunders, "unsettled": side.unsettled}
            for name, side in sides.items()
        }
