"""The commands that play matches."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

import ttt_fast
from ttt_fast.cli import options as opt
from ttt_fast.cli.output import answer
from ttt_fast.results.goals import opening_goal
from ttt_fast.views.text.matches import comparison_text, exact_text, simulation_text, sweep_text, tournament_text


def _number_or_file(text: str) -> int | str:
    try:
        return int(text)
    except ValueError:
        return text


def simulate(
    x: opt.XStrategy = "intermediate",
    o: opt.OStrategy = None,
    n: opt.Games = "1M",
    size: opt.Size = None,
    k: opt.K = None,
    variant: opt.Variant = None,
    start: opt.Start = None,
    moves: opt.Moves = None,
    first: opt.First = None,
    openings: opt.AnyOpenings = "0",
    forfeit: opt.Forfeit = False,
    move_seconds: opt.MoveSeconds = None,
    seed: opt.Seed = None,
    by: opt.By = None,
    goal: opt.Goal = None,
    out: Annotated[
        str | None, Option(metavar="PATH", help="Write the games to a folder, .parquet, .csv or .sgf.")
    ] = None,
    distinct: Annotated[bool, Option("--distinct", help="Count different games; write each once.")] = False,
    resume: Annotated[bool, Option("--resume", help="Finish an interrupted --out folder.")] = False,
    threads: opt.Threads = None,
    cluster: opt.Cluster = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Play many games, move by move."""
    goal = opening_goal(goal, by == "opening")
    question = partial(
        ttt_fast.simulate, x, o, n=n, size=size, k=k, variant=variant, start=start, moves=moves, first=first, seed=seed,
        by=by, out=out, distinct=distinct, resume=resume, threads=threads, cluster=cluster, force=force,
        openings=_number_or_file(openings), forfeit=forfeit, move_seconds=move_seconds,
    )  # fmt: skip
    answer(question, partial(simulation_text, goal=goal), json, plot, force, goal)


def exact(
    x: opt.XStrategy = "intermediate",
    o: opt.OStrategy = None,
    size: opt.Size = None,
    k: opt.K = None,
    variant: opt.Variant = None,
    start: opt.Start = None,
    moves: opt.Moves = None,
    first: opt.First = None,
    by: opt.By = None,
    goal: opt.Goal = None,
    out: Annotated[str | None, Option(metavar="FILE", help="Write every position's odds to .parquet or .csv.")] = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Compute the odds of two strategies, with no sampling."""
    goal = opening_goal(goal, by == "opening")
    question = partial(
        ttt_fast.exact,
        x,
        o,
        size=size,
        k=k,
        variant=variant,
        start=start,
        moves=moves,
        first=first,
        by=by,
        out=out,
        force=force,
    )
    answer(question, partial(exact_text, goal=goal), json, plot, force, goal)


def compare(
    a: Annotated[str, Argument(metavar="A", help=f"A strategy: {opt.STRATEGY}.")],
    b: Annotated[str, Argument(metavar="B", help="Another.")],
    size: opt.Size = None,
    k: opt.K = None,
    variant: opt.Variant = None,
    first: opt.First = None,
    sample: opt.Sample = False,
    exact: opt.Exact = False,
    n: Annotated[str | None, Option("-n", metavar="COUNT", help="The most games, on both sides together: 1M.")] = None,
    tolerance: Annotated[float | None, Option(help="Stop once the margin (-1 to 1) is known to this: 0.005.")] = None,
    openings: opt.AnyOpenings = "0",
    forfeit: opt.Forfeit = False,
    move_seconds: opt.MoveSeconds = None,
    seed: opt.Seed = None,
    threads: opt.Threads = None,
    cluster: opt.Cluster = None,
    out: opt.OutOfMatches = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Say whether A or B is better: exactly, or by playing until it is sure."""
    question = partial(
        ttt_fast.compare, a, b, size=size, k=k, variant=variant, first=first, sample=sample, n=n, tolerance=tolerance,
        openings=_number_or_file(openings), seed=seed, threads=threads, cluster=cluster, out=out, force=force,
        exact=exact, forfeit=forfeit, move_seconds=move_seconds,
    )  # fmt: skip
    answer(question, comparison_text, json, plot, force)


def tournament(
    strategies: Annotated[
        list[str], Argument(metavar="STRATEGY...", help="Each as one argument; 'subs/*.py:choose' enters a folder.")
    ],
    names: Annotated[str | None, Option(metavar="A,B,C", help="A name for each strategy.")] = None,
    against: Annotated[list[str] | None, Option(metavar="STRATEGY", help="Play only this; may be repeated.")] = None,
    size: opt.Size = None,
    k: opt.K = None,
    variant: opt.Variant = None,
    first: opt.First = None,
    sample: opt.Sample = False,
    exact: opt.Exact = False,
    n: Annotated[
        str | None,
        Option("-n", metavar="COUNT", help="The games in a match that is not exact: 100k, or 2k with --forfeit."),
    ] = None,
    openings: opt.AnyOpenings = "0",
    forfeit: opt.Forfeit = False,
    move_seconds: opt.MoveSeconds = None,
    seed: opt.Seed = None,
    threads: opt.Threads = None,
    cluster: opt.Cluster = None,
    out: opt.OutOfMatches = None,
    table: Annotated[
        str | None, Option(metavar="matches|standings", help="What --out holds: by default, matches.")
    ] = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Play every ordered pair, and rate them: exactly, or by -n games a pair."""
    question = partial(
        ttt_fast.tournament, *strategies, names=names, against=against, size=size, k=k, variant=variant, first=first,
        sample=sample, n=n, openings=_number_or_file(openings), seed=seed, threads=threads,
        cluster=cluster, out=out, force=force, exact=exact, forfeit=forfeit, move_seconds=move_seconds, table=table,
    )  # fmt: skip
    answer(question, tournament_text, json, plot, force)


def sweep(
    x: opt.XStrategy = "intermediate",
    o: opt.OStrategy = None,
    settings: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="NAME=VALUES", help="Fills {NAME} in a strategy: p=0:100:10 or d=1,2,4. May be repeated."
        ),
    ] = None,
    size: Annotated[str | None, Option(metavar="SIZES", help="One board or several, such as 4x4,4x5 or 3:9.")] = None,
    k: Annotated[str | None, Option("-k", metavar="VALUES", help="Marks in a row to win, such as 4 or 3,4,5.")] = None,
    variant: opt.Variant = None,
    first: opt.First = None,
    sample: opt.Sample = False,
    exact: opt.Exact = False,
    n: Annotated[
        str | None, Option("-n", metavar="COUNT", help="The games in a match that is not exact: 100k.")
    ] = None,
    seed: opt.Seed = None,
    threads: opt.Threads = None,
    cluster: opt.Cluster = None,
    out: opt.OutFile = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Play one match for each value of a setting, or on each board."""
    question = partial(
        ttt_fast.sweep, x, o, set=settings or (), size=size, k=k, variant=variant, first=first, sample=sample, n=n,
        seed=seed, threads=threads, cluster=cluster, out=out, force=force, exact=exact,
    )  # fmt: skip
    answer(question, sweep_text, json, plot, force)
