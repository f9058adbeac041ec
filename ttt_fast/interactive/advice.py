"""What a person asks during a game: the values of the moves, and a review. Each search has a limit on its time."""

from ttt_fast.api.best import Adviser
from ttt_fast.api.review import review_game
from ttt_fast.game import Cells, Position
from ttt_fast.interactive.levels import has_perfect_play
from ttt_fast.notation.boards import Setting
from ttt_fast.notation.marks import Dialect
from ttt_fast.results.positions import Best, Review
from ttt_fast.runtime.interrupts import one_question

_HINT_SECONDS, _LONG_SECONDS = 2, 10


@one_question()
def best_moves(position: Position, seconds: float | None) -> Best:
    """By default it waits longer where the search can settle every move, and so end by itself."""
    usual = _LONG_SECONDS if has_perfect_play(position) else _HINT_SECONDS
    return Adviser(Setting.of(position.game), Dialect(), seconds=seconds or usual, shows_games=False).advise(position)


@one_question()
def review_from(start: Position, moves: Cells, seconds: float | None) -> Review:
    return review_game(start, moves, seconds or _LONG_SECONDS)
