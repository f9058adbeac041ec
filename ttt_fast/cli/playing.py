"""`ttt play`, and the showing of a review."""

from typing import Any

import ttt_fast
from ttt_fast.cli import options as opt
from ttt_fast.cli.options import argument, option, switch
from ttt_fast.cli.output import answer
from ttt_fast.errors import InputError, check_choice, check_seconds
from ttt_fast.game import SIDES, check_goes_on
from ttt_fast.notation.boards import Setting
from ttt_fast.views.text.reviews import review_text

WEB = (
    switch("--web", "Show it in a browser, until Ctrl-C."),
    option("--port", None, "The port for --web; by default a free one.", int),
    switch("--no-browser", "With --web, print the URL and open nothing."),
)
PLAY = (
    argument("strategy", "[STRATEGY]", f"Your opponent, in place of a --level: {opt.ANY_STRATEGY}.", default=None),
    option("--level", "easy|medium|hard|perfect", "An opponent that suits the board: hard.", parser=str.lower),
    option("--side", "x|o", "Your side.", default="x", parser=str.lower),
    *opt.POSITION,
    opt.SEED,
    opt.seconds("How long a hint or a review may search: 2 to 10."),
    *WEB,
)


def play(
    strategy: str | None,
    level: str | None,
    side: str,
    start: str | None,
    moves: str | None,
    seed: int | None,
    seconds: float | None,
    web: bool,
    port: int | None,
    no_browser: bool,
    **game: Any,
) -> None:
    """Play against a strategy, in the terminal or in a browser."""
    from ttt_fast.interactive.levels import USUAL_LEVEL, strategy_at

    _check_web_options(web, port, no_browser)
    check_choice("your side", side, SIDES)
    if seconds is not None:
        check_seconds(seconds)
    if strategy is not None and level is not None:
        raise InputError("a strategy and --level each choose your opponent: give one")
    position = Setting(**game).position(start, moves)
    check_goes_on(position)
    level = USUAL_LEVEL if level is None else level
    opponent = strategy_at(level, position) if strategy is None else strategy
    if web:
        from ttt_fast.cli.in_browser import play_in_browser

        play_in_browser(position, strategy, level, side, seed, seconds, port, no_browser)
    else:
        from ttt_fast.cli.terminal_game import play_in_terminal

        play_in_terminal(opponent, side, position, seed, seconds)


def show_review(web: bool, port: int | None, no_browser: bool, **options: Any) -> None:
    _check_web_options(web, port, no_browser)
    if web:
        from ttt_fast.cli.in_browser import review_in_browser

        review_in_browser(options, port, no_browser)
    else:
        answer(ttt_fast.review, review_text, **options)


def _check_web_options(web: bool, port: int | None, no_browser: bool) -> None:
    if not web and (port is not None or no_browser):
        raise InputError(f"{'--no-browser' if no_browser else '--port'} goes with --web")
