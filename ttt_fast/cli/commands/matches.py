"""The commands that play a match: by simulation, exactly, or for each value of a setting."""

from functools import partial
from typing import Annotated

from typer import Option

import ttt_fast
from ttt_fast.analysis.goals import PAYOFFS
from ttt_fast.cli import options as opt
from ttt_fast.cli.output import answer
from ttt_fast.errors import check_choice
from ttt_fast.views.text.matches import exact_text, simulation_text
from ttt_fast.views.text.sweep import sweep_text


def simulate(
    x: opt.XStrategy = "intermediate",
    o: opt.OStrategy = None,
    n: opt.Games = "1M",
    size: opt.Size = None,
    k: opt.K = None,
    start: opt.Start = None,
    moves: opt.Moves = None,
    first: opt.First = None,
    seed: opt.Seed = None,
    stream: opt.Stream = None,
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
        question,
        moves=moves,
        out=out,
        distinct=distinct,
        force=force,
        resume=resume,
        threads=threads,
        cluster=cluster,
        stream=stream,
    )
    answer(question, partial(simulation_text, goal=goal), json, plot, force, goal)


def exact(
    x: opt.XStrategy = "intermediate",
    o: opt.OStrategy = None,
    size: opt.Size = None,
    k: opt.K = None,
    start: opt.Start = None,
    moves: opt.Moves = None,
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
    answer(partial(question, moves=moves), partial(exact_text, goal=goal), json, plot, force, goal)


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
    first: opt.First = None,
    sample: opt.Sample = False,
    n: opt.GamesAMatch = "100k",
    seed: opt.Seed = None,
    threads: opt.Threads = None,
    cluster: opt.Cluster = None,
    out: opt.OutFile = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Play one match for each value of a setting, or on each board."""
    question = partial(ttt_fast.sweep, x, o, set=settings or (), size=size, k=k, first=first, sample=sample, n=n)
    question = partial(question, seed=seed, threads=threads, cluster=cluster, out=out, force=force)
    answer(question, sweep_text, json, plot, force)
