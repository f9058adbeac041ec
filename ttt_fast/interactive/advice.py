"""What a person asks during a game: the values of the moves, and a review. Each search has a limit on its time."""

from dataclasses import replace
from typing import Any

from ttt_fast.api.best import best
from ttt_fast.api.review import review
from ttt_fast.game import SIDES, Cells, Game, Position
from ttt_fast.interactive.levels import has_perfect_play
from ttt_fast.notation.stacks import moves_to
from ttt_fast.results.positions import Best, Review

_HINT_SECONDS, _LONG_SECONDS = 2, 10


def best_moves(position: Position, seconds: float | None) -> Best:
    """By default it waits longer where the search can settle every move, and so end by itself."""
    usual = _LONG_SECONDS if has_perfect_play(position) else _HINT_SECONDS
    return best(str(position), seconds=seconds or usual, **_rules(position.game))


def review_from(start: Position, moves: Cells, seconds: float | None) -> Review:
    """Of those moves alone. A review begins at the empty board, so the start's marks are played first, and left out."""
    whole = review(
        [*moves_to(start), *moves], size=start.game.size, seconds=seconds or _LONG_SECONDS, **_rules(start.game)
    )
    assert isinstance(whole, Review)
    own = whole.moves[start.ply :]
    return replace(whole, moves=own, decisive=max((at for at, move in enumerate(own) if move.blunder), default=None))


def _rules(game: Game) -> dict[str, Any]:
    return {"k": game.k, "variant": game.variant, "first": SIDES[game.first]}
