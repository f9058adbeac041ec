"""`ttt play --web` and `ttt review --web`. The page's URL is the first line of stdout."""

import webbrowser
from typing import Any

import ttt_fast
from ttt_fast.cli.output import answer, take_stdout, tell
from ttt_fast.errors import InputError
from ttt_fast.game import Position
from ttt_fast.interactive.server import Server, Site
from ttt_fast.interactive.web_game import play_site, review_site
from ttt_fast.results.positions import Review
from ttt_fast.runtime.interrupts import one_question
from ttt_fast.runtime.threads import in_background
from ttt_fast.views.text.reviews import review_text


@one_question()
def play_in_browser(
    start: Position,
    strategy: str | None,
    level: str,
    side: str,
    seed: int | None,
    seconds: float | None,
    port: int | None,
    no_browser: bool,
) -> None:
    server = Server(port)
    with take_stdout() as stdout:
        site = play_site(start, strategy, level, side, seed, seconds)
        print(server.url, file=stdout)
    _show(server, site, no_browser)


def review_in_browser(options: dict[str, Any], port: int | None, no_browser: bool) -> None:
    if options["json"]:
        raise InputError("--json and --web are different ways to show a review: give one")
    if options["games"] is not None and options["game"] is None and options["player"] is None:
        raise InputError("--web shows one game, so with --games it needs --game N or --player NAME")
    server = Server(port)
    result = answer(ttt_fast.review, lambda result: [server.url, *review_text(result)], **options)
    assert isinstance(result, Review)
    _show(server, review_site(result, options["seconds"]), no_browser)


def _show(server: Server, site: Site, no_browser: bool) -> None:
    tell("The page is served until Ctrl-C.")
    if not no_browser:  # some browsers do not return until they are closed
        in_background(lambda: _open(server.url))
    server.serve(site)


def _open(url: str) -> None:
    if not webbrowser.open(url):
        tell("No browser could be started. Open the URL in one yourself.")
