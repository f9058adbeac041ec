"""The commands that list, play and export strategies."""

from typing import Annotated

from typer import Option

import ttt_fast
from ttt_fast.cli import options as opt
from ttt_fast.cli.output import answer, tell
from ttt_fast.notation.boards import Setting
from ttt_fast.views.text.strategies import strategies_text


def strategies(json: opt.Json = False) -> None:
    """List the rules and the named strategies."""
    answer(ttt_fast.strategies, strategies_text, json)


def play(
    strategy: opt.OneStrategy = "expert",
    side: Annotated[str, Option(metavar="x|o", help="Your side.")] = "x",
    size: opt.Size = None,
    k: opt.K = None,
    start: opt.Start = None,
    moves: opt.Moves = None,
    first: opt.First = None,
    seed: opt.Seed = None,
) -> None:
    """Play against a strategy in the terminal."""
    from ttt_fast.cli.terminal_game import play_in_terminal

    play_in_terminal(strategy, side.lower(), Setting(size, k, first).position(start, moves), seed)


def export(
    strategy: opt.OneStrategy,
    to: Annotated[str, Option(metavar="html|c", help="A playable page, or a header for C99 and C++.")],
    out: Annotated[str, Option(metavar="FILE", help="The file to write.")],
    size: opt.Size = None,
    k: opt.K = None,
    first: opt.First = None,
    force: opt.Force = False,
) -> None:
    """Write a strategy as a stand-alone player, on up to 12 cells."""
    tell(f"Wrote {ttt_fast.export(strategy, to=to.lower(), out=out, size=size, k=k, first=first, force=force)}")
