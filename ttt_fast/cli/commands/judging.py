"""The commands that judge strategies."""

from functools import partial
from typing import Annotated

from typer import Argument, Exit, Option

import ttt_fast
from ttt_fast.cli import options as opt
from ttt_fast.cli.output import answer
from ttt_fast.views.text.audit import audit_text
from ttt_fast.views.text.compare import comparison_text
from ttt_fast.views.text.search import search_text
from ttt_fast.views.text.tournament import tournament_text

CAN_LOSE, NOT_PROVED = 3, 4


def audit(
    strategy: opt.OneStrategy,
    check: Annotated[bool, Option("--check", help="Exit with status 3 if it can lose, or 4 if not proved.")] = False,
    side: Annotated[str, Option(metavar="x|o|both", help="The side that it plays.")] = "both",
    seconds: Annotated[float, Option(help="How long to hunt for losses, where there can be no proof.")] = 10,
    limit: Annotated[int, Option(help="The most examples and mistakes to list, for each side.")] = 20,
    size: opt.Size = None,
    k: opt.K = None,
    first: opt.First = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Prove a strategy unbeatable, or show how to beat it."""
    question = partial(ttt_fast.audit, strategy, size=size, k=k, first=first, limit=limit, side=side.lower())
    result = answer(partial(question, seconds=seconds), audit_text, json, plot, force)
    if check and any(each and each.losing_games for each in (result.x, result.o)):
        raise Exit(CAN_LOSE)
    if check and not result.complete:
        raise Exit(NOT_PROVED)


def compare(
    a: Annotated[str, Argument(metavar="A", help=f"A strategy: {opt.STRATEGY}.")],
    b: Annotated[str, Argument(metavar="B", help="Another.")],
    size: opt.Size = None,
    k: opt.K = None,
    first: opt.First = None,
    sample: opt.Sample = False,
    n: Annotated[str, Option("-n", metavar="COUNT", help="The most games to play, on both sides together.")] = "1M",
    tolerance: Annotated[float, Option(help="Stop once the margin, from -1 to 1, is known to within this.")] = 0.005,
    openings: opt.Openings = 0,
    seed: opt.Seed = None,
    threads: opt.Threads = None,
    cluster: opt.Cluster = None,
    out: opt.OutFile = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Say whether A or B is better: exactly, or by playing until it is sure."""
    question = partial(ttt_fast.compare, a, b, size=size, k=k, first=first, sample=sample, n=n, tolerance=tolerance)
    question = partial(question, openings=openings, seed=seed, threads=threads, cluster=cluster, out=out, force=force)
    answer(question, comparison_text, json, plot, force)


def tournament(
    strategies: Annotated[list[str], Argument(metavar="STRATEGY...", help="Each as one argument.")],
    names: Annotated[str | None, Option(metavar="A,B,C", help="A name for each strategy.")] = None,
    against: Annotated[list[str] | None, Option(metavar="STRATEGY", help="Play only this; may be repeated.")] = None,
    size: opt.Size = None,
    k: opt.K = None,
    first: opt.First = None,
    sample: opt.Sample = False,
    n: opt.GamesAMatch = "100k",
    openings: opt.Openings = 0,
    seed: opt.Seed = None,
    stream: opt.Stream = None,
    threads: opt.Threads = None,
    cluster: opt.Cluster = None,
    out: opt.OutFile = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Play every ordered pair, and rate them: exactly, or by -n games a pair."""
    question = partial(ttt_fast.tournament, *strategies, names=names, against=against, size=size, k=k, first=first)
    question = partial(question, sample=sample, n=n, openings=openings, seed=seed, stream=stream, threads=threads)
    answer(partial(question, cluster=cluster, out=out, force=force), tournament_text, json, plot, force)


def search(
    rules: Annotated[str | None, Option(metavar="A,B,C", help="The vocabulary: rules, and not, gt, lt.")] = None,
    max_size: Annotated[int | None, Option(help="The largest list to try: 4, or 8 if it plays games.")] = None,
    item_size: Annotated[int, Option(help="The largest single item of a list, with its nesting.")] = 3,
    side: Annotated[str, Option(metavar="x|o|both", help="The side that the lists play.")] = "both",
    against: Annotated[str | None, Option(metavar="STRATEGY", help="Find the strongest against this.")] = None,
    goal: opt.Goal = "score",
    size: opt.Size = None,
    k: opt.K = None,
    seconds: Annotated[float, Option(help="How long to play games, where it cannot be exact.")] = 60,
    seed: Annotated[
        int | None, Option(help="For those games. How far the search gets still depends on the clock.")
    ] = None,
    threads: opt.Threads = None,
    cluster: opt.Cluster = None,
    out: opt.OutFile = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Find the smallest rule lists that never lose on 3x3, or strong ones on any board."""
    question = partial(ttt_fast.search, rules=rules, max_size=max_size, item_size=item_size, side=side.lower())
    question = partial(question, against=against, goal=goal, size=size, k=k, seconds=seconds, seed=seed)
    answer(partial(question, threads=threads, cluster=cluster, out=out, force=force), search_text, json, plot, force)
