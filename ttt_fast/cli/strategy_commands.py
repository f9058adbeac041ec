"""The commands that audit, find, tune, list, play and export strategies."""

from functools import partial
from typing import Annotated

from typer import Argument, Exit, Option

import ttt_fast
from ttt_fast.cli import options as opt
from ttt_fast.cli.output import answer, tell
from ttt_fast.notation.boards import Setting
from ttt_fast.views.text.strategies import audit_text, search_text, strategies_text, tuning_text

CAN_LOSE, NOT_PROVED = 3, 4


def audit(
    strategy: opt.OneStrategy,
    check: Annotated[bool, Option("--check", help="Exit with status 3 if it can lose, or 4 if not proved.")] = False,
    side: Annotated[str, Option(metavar="x|o|both", help="The side that it plays.")] = "both",
    seconds: Annotated[
        float | None,
        Option(help="For a proof on more than 20 open cells (120 a side), and else a hunt for losses (10)."),
    ] = None,
    limit: Annotated[int, Option(help="The most examples and mistakes to list, for each side.")] = 20,
    size: opt.Size = None,
    k: opt.K = None,
    variant: opt.Variant = None,
    start: opt.Start = None,
    moves: opt.Moves = None,
    first: opt.First = None,
    out: opt.OutFile = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Prove a strategy unbeatable, or show how to beat it."""
    question = partial(
        ttt_fast.audit, strategy, size=size, k=k, variant=variant, first=first, start=start, moves=moves, limit=limit,
        side=side.lower(), seconds=seconds, out=out, force=force,
    )  # fmt: skip
    result = answer(question, audit_text, json, plot, force)
    if check and any(each and each.losing_games for each in (result.x, result.o)):
        raise Exit(CAN_LOSE)
    if check and not result.complete:
        raise Exit(NOT_PROVED)


def search(
    rules: Annotated[str | None, Option(metavar="A,B,C", help="The vocabulary: rules, and not, gt, lt.")] = None,
    max_size: Annotated[int | None, Option(help="The largest list to try: 4, or 8 if it plays games.")] = None,
    item_size: Annotated[int, Option(help="The largest single item of a list, with its nesting.")] = 3,
    side: Annotated[str, Option(metavar="x|o|both", help="The side that the lists play.")] = "both",
    against: Annotated[str | None, Option(metavar="STRATEGY", help="Find the strongest against this.")] = None,
    goal: opt.Goal = None,
    size: opt.Size = None,
    k: opt.K = None,
    variant: opt.Variant = None,
    seconds: Annotated[float | None, Option(help="How long to play games, where it cannot be exact: 60.")] = None,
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
    question = partial(
        ttt_fast.search, rules=rules, max_size=max_size, item_size=item_size, side=side.lower(), against=against,
        goal=goal, size=size, k=k, variant=variant, seconds=seconds, seed=seed, threads=threads, cluster=cluster,
        out=out, force=force,
    )  # fmt: skip
    answer(question, search_text, json, plot, force)


def tune(
    strategy: Annotated[
        str, Argument(metavar="STRATEGY", help="With names to fill in: 'score[mine2={a} theirs2={b}]'.")
    ],
    settings: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="NAME=LOW:HIGH", help="The range of {NAME}; add :1 for whole numbers. May be repeated."
        ),
    ] = None,
    against: Annotated[list[str] | None, Option(metavar="STRATEGY", help="An opponent; may be repeated.")] = None,
    size: opt.Size = None,
    k: opt.K = None,
    variant: opt.Variant = None,
    first: opt.First = None,
    openings: opt.Openings = 0,
    seconds: Annotated[float | None, Option(help="How long to take; 60 unless --rounds is given.")] = None,
    rounds: Annotated[int | None, Option(help="Stop after this many. With --seed, it repeats a run.")] = None,
    sample: opt.Sample = False,
    n: Annotated[str | None, Option("-n", metavar="COUNT", help="The most fresh games behind a score: 200k.")] = None,
    seed: opt.Seed = None,
    threads: opt.Threads = None,
    cluster: opt.Cluster = None,
    out: opt.OutFile = None,
    plot: opt.Plot = None,
    force: opt.Force = False,
    json: opt.Json = False,
) -> None:
    """Search for the weights, or a bot's arguments, that do best against opponents."""
    question = partial(
        ttt_fast.tune, strategy, set=settings or (), against=against or (), size=size, k=k, variant=variant,
        first=first, openings=openings, seconds=seconds, rounds=rounds, sample=sample, n=n, seed=seed, threads=threads,
        cluster=cluster, out=out, force=force,
    )  # fmt: skip
    answer(question, tuning_text, json, plot, force)


def strategies(json: opt.Json = False) -> None:
    """List the rules and the named strategies."""
    answer(partial(ttt_fast.strategies), strategies_text, json)


def play(
    strategy: Annotated[
        str | None,
        Argument(metavar="[STRATEGY]", help="Your opponent: expert, or in a variant minimax-6."),
    ] = None,
    side: Annotated[str, Option(metavar="x|o", help="Your side.")] = "x",
    size: opt.Size = None,
    k: opt.K = None,
    variant: opt.Variant = None,
    start: opt.Start = None,
    moves: opt.Moves = None,
    first: opt.First = None,
    seed: opt.Seed = None,
) -> None:
    """Play against a strategy in the terminal."""
    from ttt_fast.cli.terminal_game import play_in_terminal

    position = Setting(size, k, first, variant).position(start, moves)
    usual = "minimax-6" if position.game.variant else "expert"
    play_in_terminal(usual if strategy is None else strategy, side.lower(), position, seed)


def export(
    strategy: opt.OneStrategy,
    to: Annotated[str, Option(metavar="html|c", help="A playable page, or a header for C99 and C++.")],
    out: Annotated[str, Option(metavar="FILE", help="The file to write.")],
    size: opt.Size = None,
    k: opt.K = None,
    variant: opt.Variant = None,
    first: opt.First = None,
    force: opt.Force = False,
) -> None:
    """Write a strategy as a stand-alone player, on up to 12 cells."""
    written = ttt_fast.export(
        strategy, to=to.lower(), out=out, size=size, k=k, variant=variant, first=first, force=force
    )
    tell(f"Wrote {written}")
