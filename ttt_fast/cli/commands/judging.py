"""The commands that judge strategies."""

from functools import partial
from typing import Annotated

from typer import Argument, Exit, Option

import ttt_fast
from ttt_fast.cli import options as opt
from ttt_fast.cli.output import answer
from ttt_fast.views.text.audit import audit_text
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


def tournament(
    strategies: Annotated[list[str], Argument(metavar="STRATEGY...", help="Each as one argument.")],
    size: opt.Size = None,
    k: opt.K = None,
    first: opt.First = None,
    sample: Annotated[bool, Option("--sample", help="Play -n games a pair, even where it could be exact.")] = False,
    n: opt.Games = "100k",
    seed: opt.Seed = None,
    stream: opt.Stream = None,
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
        partial(question, out=out, force=force, threads=threads, cluster=cluster, stream=stream),
        tournament_text,
        json,
        plot,
        force,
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
    answer(partial(question, against=against, goal=goal, size=size, k=k), search_text, json)
