"""One function a command. Each imports its question only when it runs."""

from functools import partial
from typing import Annotated

from typer import Argument, Exit, Option

import ttt_fast
from ttt_fast.analysis.best import Adviser
from ttt_fast.analysis.goals import PAYOFFS
from ttt_fast.cli import options as opt
from ttt_fast.cli.output import answer, tell
from ttt_fast.errors import InputError, check_choice
from ttt_fast.game.reading import read_position
from ttt_fast.views import text

CHECK_FAILED = 3


def simulate(
    x: opt.XStrategy = "intermediate",
    o: opt.OStrategy = None,
    n: opt.Games = "1M",
    size: opt.Size = None,
    k: opt.K = None,
    start: opt.Start = None,
    first: opt.First = None,
    seed: opt.Seed = None,
    by: opt.By = None,
    goal: opt.Goal = "win",
    out: Annotated[str | None, Option(metavar="PATH", help="Write the games to a .parquet file or a folder.")] = None,
    distinct: Annotated[bool, Option("--distinct", help="Count different games; write each once.")] = False,
    resume: Annotated[bool, Option("--resume", help="Finish an interrupted --out folder.")] = False,
    threads: opt.Threads = None,
    cluster: opt.Cluster = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Play many games, move by move."""
    check_choice("the goal", goal, PAYOFFS)
    question = partial(ttt_fast.simulate, x, o, n=n, size=size, k=k, start=start, first=first, seed=seed, by=by)
    question = partial(
        question, out=out, distinct=distinct, force=force, resume=resume, threads=threads, cluster=cluster
    )
    answer(question, partial(text.simulation, goal=goal), json, plot, force, goal)


def exact(
    x: opt.XStrategy = "intermediate",
    o: opt.OStrategy = None,
    size: opt.Size = None,
    k: opt.K = None,
    start: opt.Start = None,
    first: opt.First = None,
    by: opt.By = None,
    goal: opt.Goal = "win",
    out: opt.OutFile = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Compute the odds of two strategies, with no sampling."""
    check_choice("the goal", goal, PAYOFFS)
    question = partial(ttt_fast.exact, x, o, size=size, k=k, start=start, first=first, by=by, out=out, force=force)
    answer(question, partial(text.exact, goal=goal), json, plot, force, goal)


def enumerate(
    size: opt.Size = None,
    k: opt.K = None,
    start: opt.Start = None,
    first: opt.First = None,
    out: opt.OutFile = None,
    table: Annotated[str, Option(metavar="positions|games", help="What --out holds.")] = "positions",
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Count every position and game, and solve the board."""
    question = partial(ttt_fast.enumerate, size=size, k=k, start=start, first=first, out=out, table=table, force=force)
    answer(question, text.enumeration, json)


def best(
    board: Annotated[str | None, Argument(metavar="[BOARD]", help="Such as X../.O./...; empty if not given.")] = None,
    moves: Annotated[str | None, Option(metavar="CELLS", help='The moves so far, such as "4 0 8".')] = None,
    boards: Annotated[str | None, Option(metavar="FILE", help="A board a line, or a CSV; - for stdin.")] = None,
    play: Annotated[str | None, Option(metavar="STRATEGY", help="By the odds when both go on with it.")] = None,
    against: Annotated[str | None, Option(metavar="STRATEGY", help="By the best replies to this opponent.")] = None,
    games: Annotated[str | None, Option(metavar="PATH", help="By recorded games: Parquet, SQLite or CSV.")] = None,
    goal: opt.Goal = "score",
    seconds: Annotated[float, Option(help="How long perfect play may search a board.")] = 10,
    size: opt.Size = None,
    k: opt.K = None,
    first: opt.First = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Rank every legal move: by perfect play, unless told another way."""
    adviser = Adviser(size, k, first, play, against, games, goal, seconds, many=boards is not None)
    if boards is None:
        answer(partial(adviser.advise, board, moves), text.best, json, plot, force)
        return
    if (board, moves, plot) != (None, None, None):
        raise InputError("--boards takes its boards from the file, so it cannot go with a board, --moves or --plot")
    from ttt_fast.cli.many import answer_boards

    answer_boards(adviser, boards, json)


def audit(
    strategy: opt.OneStrategy,
    check: Annotated[bool, Option("--check", help="Exit with status 3 if it can lose.")] = False,
    limit: Annotated[int, Option(help="The most examples and mistakes to list, for each side.")] = 20,
    size: opt.Size = None,
    k: opt.K = None,
    first: opt.First = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Prove a strategy unbeatable, or show how to beat it."""
    question = partial(ttt_fast.audit, strategy, size=size, k=k, first=first, limit=limit)
    result = answer(question, text.audit, json, plot, force)
    if check and not (result.x.unbeatable and result.o.unbeatable):
        raise Exit(CHECK_FAILED)


def tournament(
    strategies: Annotated[list[str], Argument(metavar="STRATEGY...", help="Each as one argument.")],
    size: opt.Size = None,
    k: opt.K = None,
    first: opt.First = None,
    sample: Annotated[bool, Option("--sample", help="Play -n games a pair, even where it could be exact.")] = False,
    n: opt.Games = "100k",
    seed: opt.Seed = None,
    threads: opt.Threads = None,
    cluster: opt.Cluster = None,
    out: opt.OutFile = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Play every ordered pair: exactly up to 20 cells, else -n games a pair."""
    question = partial(ttt_fast.tournament, *strategies, size=size, k=k, first=first, sample=sample, n=n, seed=seed)
    answer(
        partial(question, out=out, force=force, threads=threads, cluster=cluster), text.tournament, json, plot, force
    )


def search(
    rules: Annotated[str | None, Option(metavar="A,B,C", help="The vocabulary: rules, and not, gt, lt.")] = None,
    max_size: Annotated[int, Option(help="The largest list to try.")] = 4,
    item_size: Annotated[int, Option(help="The largest single item of a list, with its nesting.")] = 3,
    side: Annotated[str, Option(metavar="x|o|both", help="The side that the lists play.")] = "both",
    against: Annotated[str | None, Option(metavar="STRATEGY", help="Find the strongest against this.")] = None,
    goal: opt.Goal = "score",
    size: opt.Size = None,
    k: opt.K = None,
    json: opt.Json = False,
) -> None:
    """Find the smallest rule lists that never lose on 3x3."""
    question = partial(ttt_fast.search, rules=rules, max_size=max_size, item_size=item_size, side=side.lower())
    answer(partial(question, against=against, goal=goal, size=size, k=k), text.search, json)


def strategies(json: opt.Json = False) -> None:
    """List the rules and the named strategies."""
    answer(ttt_fast.strategies, text.strategies, json)


def play(
    strategy: opt.OneStrategy = "expert",
    side: Annotated[str, Option(metavar="x|o", help="Your side.")] = "x",
    size: opt.Size = None,
    k: opt.K = None,
    start: opt.Start = None,
    first: opt.First = None,
    seed: opt.Seed = None,
) -> None:
    """Play against a strategy in the terminal."""
    from ttt_fast.cli.play import play_in_terminal

    play_in_terminal(strategy, side.lower(), read_position(start, size, k, first), seed)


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


ALL = (simulate, exact, enumerate, best, audit, tournament, search, strategies, play, export)
