"""The served page, and the answers to its questions. A question holds only numbers: moves, a seed and an opponent."""

from typing import Any

from ttt_fast.errors import InputError, check_range
from ttt_fast.game import SIDES, Cells, Position, check_goes_on
from ttt_fast.interactive.advice import best_moves, review_from
from ttt_fast.interactive.game_in_progress import positions_along
from ttt_fast.interactive.levels import levels
from ttt_fast.interactive.opponent import Opponent
from ttt_fast.interactive.server import Json, Site
from ttt_fast.notation.boards import Setting
from ttt_fast.results.positions import Review
from ttt_fast.runtime.interrupts import when_question_ends
from ttt_fast.views.page import page_html
from ttt_fast.views.page.answers import review_answer, values_answer
from ttt_fast.views.wording import board_before, one_line

_MOST_SEED = 2**53  # JavaScript's numbers are exact up to here


def play_site(
    start: Position, strategy: str | None, level: str, side: str, seed: int | None, seconds: float | None
) -> Site:
    """It offers the strategy, if any, and the levels. The chosen one is loaded now, so that a bad one is refused."""
    game = _WebGame(start, strategy, seconds)
    first = list(levels(start)).index(level) if strategy is None else 0
    game.opponents[first].load()
    for opponent in game.opponents:  # after the loading, so that a bot's games end before its processes do
        when_question_ends(opponent.close)
    seeded = {} if seed is None else {"seed": abs(seed) % (_MOST_SEED // 2)}
    return game.site({"you": side.upper(), "opponent": first, **seeded})


def review_site(result: Review, seconds: float | None) -> Site:
    board, mover = board_before(result, 0), SIDES.index(result.moves[0].player)
    first = SIDES[(mover + board.count("X") + board.count("O")) % 2]
    start = Setting(result.size, result.k, first, result.variant).position(board)
    moves = [move.cell for move in result.moves]
    review = {"moves": moves, "at": None, "given": review_answer(result)}
    return _WebGame(start, None, seconds).site({"moves": moves, "review": review, "opponent": None})


class _WebGame:
    def __init__(self, start: Position, strategy: str | None, seconds: float | None) -> None:
        self._start, self._seconds = start, seconds
        offered = {} if strategy is None else {one_line(strategy): strategy}
        offered |= {name: rules for name, rules in levels(start).items() if name not in offered}
        self._names, self.opponents = list(offered), [Opponent(start, each) for each in offered.values()]

    def site(self, state: Json) -> Site:
        """`state` is how a new tab begins, where that is not the page's default."""
        page = page_html(self._start, "served.js", {"opponents": self._names, "state": state})
        return Site(page, {"reply": self._reply, "values": self._values, "review": self._review})

    def _reply(self, question: Json) -> Json:
        opponent: Any = question.get("opponent")
        seed: Any = question.get("seed")
        check_range("the opponent", opponent, 0, len(self.opponents) - 1)
        check_range("the seed", seed, 0, _MOST_SEED)
        self._unfinished(question)
        return {"cell": self.opponents[opponent].reply(seed, self._moves(question))}

    def _values(self, question: Json) -> Json:
        return values_answer(best_moves(self._unfinished(question), self._seconds))

    def _review(self, question: Json) -> Json:
        if not (moves := self._moves(question)):
            raise InputError("the game has no moves to review")
        return review_answer(review_from(self._start, moves, self._seconds))

    def _unfinished(self, question: Json) -> Position:
        position = positions_along(self._start, self._moves(question))[-1]
        check_goes_on(position)
        return position

    def _moves(self, question: Json) -> Cells:
        moves = question.get("moves")
        if not isinstance(moves, list):
            raise InputError("the moves must be a list of cells")
        for cell in moves:
            check_range("a cell", cell, 0, self._start.game.cells - 1)
        return tuple(moves)
