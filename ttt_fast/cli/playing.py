"""`ttt play`, and the showing of a review."""

from inspect import Parameter
from typing import Any

import ttt_fast
from ttt_fast.cli import options as opt
from ttt_fast.cli.options import argument, option
from ttt_fast.cli.output import answer
from ttt_fast.notation.boards import Setting
from ttt_fast.views.text.reviews import review_text

WEB: tuple[Parameter, ...] = ()
PLAY = (
    argument("strategy", "[STRATEGY]", "Your opponent: expert, or in a variant minimax-6.", default=None),
    option("--side", "x|o", "Your side.", default="x", parser=str.lower),
    *opt.POSITION,
    opt.SEED,
)


def play(strategy: str | None, side: str, start: str | None, moves: str | None, seed: int | None, **game: Any) -> None:
    """Play against a strategy in the terminal."""
    from ttt_fast.cli.terminal_game import play_in_terminal

    position = Setting(**game).position(start, moves)
    usual = "minimax-6" if position.game.variant else "expert"
    play_in_terminal(usual if strategy is None else strategy, side, position, seed)


def show_review(**options: Any) -> None:
    answer(ttt_fast.review, review_text, **options)
