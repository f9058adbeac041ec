"""The commands that ask about positions."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

import ttt_fast
from ttt_fast.api.best import Adviser
from ttt_fast.cli import options as opt
from ttt_fast.cli.output import answer
from ttt_fast.errors import InputError, note_unused
from ttt_fast.notation.boards import Setting
from ttt_fast.notation.marks import read_dialect
from ttt_fast.views.text.positions import best_text, enumeration_text


def enumerate(
    size: opt.Size = None,
    k: opt.K = None,
    variant: opt.Variant = None,
    start: opt.Start = None,
    moves: opt.Moves = None,
    first: opt.First = None,
    out: opt.OutFile = None,
    table: Annotated[str | None, Option(metavar="positions|classes|games", help="What --out holds: positions.")] = None,
    seconds: Annotated[float | None, Option(help="How long to seek the winner, with over 20 open cells: 60.")] = None,
    plies: Annotated[int | None, Option(metavar="N", help="Count only the first N moves, on any board.")] = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Count every position and game, and solve the board."""
    question = partial(
        ttt_fast.enumerate, size=size, k=k, variant=variant, start=start, moves=moves, first=first, out=out,
        table=table, force=force, seconds=seconds, plies=plies,
    )  # fmt: skip
    answer(question, enumeration_text, json)


def best(
    board: Annotated[str | None, Argument(metavar="[BOARD]", help="Such as X../.O./...; empty if not given.")] = None,
    moves: opt.Moves = None,
    boards: Annotated[str | None, Option(metavar="FILE", help="A board a line, or a CSV; - for stdin.")] = None,
    as_moves: Annotated[bool, Option("--as-moves", help="Each line of --boards is a list of moves.")] = False,
    play: Annotated[str | None, Option(metavar="STRATEGY", help="By the odds when both go on with it.")] = None,
    against: Annotated[str | None, Option(metavar="STRATEGY", help="By the best replies to this opponent.")] = None,
    games: Annotated[
        str | None, Option(metavar="PATH", help="By recorded games: Parquet, CSV, SQLite, JSON, PGN, SGF or .psq.")
    ] = None,
    one_based: opt.OneBased = False,
    columns: opt.Columns = None,
    marks: opt.Marks = None,
    goal: Annotated[str, opt.GOAL] = "score",
    seconds: Annotated[float | None, Option(help="How long perfect play may search a board: 10.")] = None,
    size: opt.Size = None,
    k: opt.K = None,
    variant: opt.Variant = None,
    first: opt.First = None,
    out: opt.OutFile = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Rank every legal move: by perfect play, unless told another way."""
    if as_moves and boards is None:
        raise InputError("--as-moves says what the lines of --boards hold, so it needs --boards FILE")
    if boards is None:
        question = partial(
            ttt_fast.best, board, moves=moves, size=size, k=k, variant=variant, first=first, play=play, against=against,
            games=games, goal=goal, seconds=seconds, one_based=one_based, marks=marks, columns=columns, out=out,
            force=force,
        )  # fmt: skip
        answer(question, best_text, json, plot, force)
        return
    if (board, moves, plot, out) != (None, None, None, None):
        raise InputError(
            "--boards takes its boards from the file and prints a line for each, "
            "so it cannot go with a board, --moves, --out or --plot"
        )
    from ttt_fast.cli.many_boards import answer_boards

    note_unused("no file is written", force=force)
    setting, dialect = Setting(size, k, first, variant), read_dialect(one_based, marks, columns)
    adviser = Adviser(setting, dialect, play, against, games, goal, seconds, has_moves=as_moves, many=True)
    answer_boards(adviser, boards, as_moves, json)


def review(
    moves: Annotated[str | None, Option("--moves", metavar="MOVES", help='One game, such as "b2 a1 c3".')] = None,
    games: Annotated[str | None, Option(metavar="PATH", help="Count the blunders in these recorded games.")] = None,
    game: Annotated[int | None, Option(metavar="N", help="Judge only this one of --games, counting from 1.")] = None,
    one_based: opt.OneBased = False,
    columns: opt.Columns = None,
    marks: opt.Marks = None,
    seconds: Annotated[float | None, Option(help="How long the searches may take, in all: 20.")] = None,
    size: opt.Size = None,
    k: opt.K = None,
    variant: opt.Variant = None,
    first: opt.First = None,
    out: opt.OutFile = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Find where a game was lost, or how often each side blunders in many."""
    from ttt_fast.views.text.reviews import review_text

    question = partial(
        ttt_fast.review, moves, games=games, game=game, size=size, k=k, variant=variant, first=first, seconds=seconds,
        one_based=one_based, marks=marks, columns=columns, out=out, force=force,
    )  # fmt: skip
    answer(question, review_text, json, plot, force)
