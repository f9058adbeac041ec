"""The commands. Each hands its options to the Python function of its name, and prints the result.

`ttt_fast` imports that function only when it is used, so that start-up is quick.
"""

from collections.abc import Callable
from functools import partial
from inspect import Parameter, Signature
from typing import Any

from typer import Exit

import ttt_fast
from ttt_fast.cli import options as opt
from ttt_fast.cli import playing
from ttt_fast.cli.options import argument, option, switch
from ttt_fast.cli.output import answer, tell
from ttt_fast.errors import InputError
from ttt_fast.results.goals import opening_goal
from ttt_fast.views.text.accuracy import accuracy_text
from ttt_fast.views.text.matches import comparison_text, exact_text, simulation_text, sweep_text, tournament_text
from ttt_fast.views.text.positions import best_text, enumeration_text
from ttt_fast.views.text.strategies import audit_text, search_text, strategies_text, tuning_text

CAN_LOSE, NOT_PROVED = 3, 4
Command = Callable[..., None]
COMMANDS: list[Command] = []  # in the order of `ttt --help`


def command(*parameters: Parameter) -> Callable[[Command], Command]:
    """Typer calls the command with a keyword for each of these."""

    def add(function: Any) -> Command:
        function.__signature__, function.__annotations__ = Signature(parameters), {}
        COMMANDS.append(function)
        return function

    return add


@command(
    *opt.X_AND_O,
    option("-n", "COUNT", "How many games to play: 10M, 1e7 or 10,000,000.", default="1M"),
    *opt.POSITION,
    opt.OPENINGS,
    *opt.FAULTS,
    opt.SEED,
    *opt.GROUPS,
    option("--out", "PATH", "Write the games to a folder, .parquet, .csv or .sgf."),
    switch("--distinct", "Count different games; write each once."),
    switch("--resume", "Finish an interrupted --out folder."),
    *opt.WORKERS,
    *opt.OUTPUT,
)
def simulate(goal: str | None, **options: Any) -> None:
    """Play many games, move by move."""
    goal = opening_goal(goal, options["by"] == "opening")
    answer(ttt_fast.simulate, partial(simulation_text, goal=goal), plot_goal=goal, **options)


@command(
    *opt.X_AND_O,
    *opt.POSITION,
    *opt.GROUPS,
    option("--out", "FILE", "Write every position's odds to .parquet or .csv."),
    *opt.OUTPUT,
)
def exact(goal: str | None, **options: Any) -> None:
    """Compute the odds of two strategies, with no sampling."""
    goal = opening_goal(goal, options["by"] == "opening")
    answer(ttt_fast.exact, partial(exact_text, goal=goal), plot_goal=goal, **options)


@command(
    *opt.POSITION,
    opt.OUT_TABLE,
    option("--table", "positions|classes|games", "What --out holds: positions."),
    opt.seconds("How long to seek the winner, with over 20 open cells: 60."),
    option("--plies", "N", "Count only the first N moves, on any board.", int),
    opt.FORCE,
    opt.JSON,
)
def enumerate(**options: Any) -> None:
    """Count every position and game, and solve the board."""
    answer(ttt_fast.enumerate, enumeration_text, **options)


@command(
    argument("board", "[BOARD]", "Such as X../.O./...; empty if not given.", default=None),
    opt.MOVES,
    *opt.BOARDS,
    option("--play", "STRATEGY", "By the odds when both go on with it."),
    option("--against", "STRATEGY", "By the best replies to this opponent."),
    option("--games", "PATH", "By recorded games: Parquet, CSV, SQLite, JSON, PGN, SGF, .psq or Kaggle's."),
    *opt.DIALECT,
    opt.goal("score"),
    opt.seconds("How long perfect play may search a board: 10."),
    *opt.GAME,
    opt.OUT_TABLE,
    *opt.OUTPUT,
)
def best(boards: str | None, as_moves: bool, **options: Any) -> None:
    """Rank every legal move: by perfect play, unless told another way."""
    if boards is not None:
        from ttt_fast.cli.many_boards import answer_boards

        answer_boards(boards, as_moves, options)
    elif as_moves:
        raise InputError("--as-moves says what the lines of --boards hold, so it needs --boards FILE")
    else:
        answer(ttt_fast.best, best_text, **options)


@command(
    option("--moves", "MOVES", 'One game, such as "b2 a1 c3".'),
    option("--games", "PATH", "Count the blunders in these recorded games."),
    option("--game", "N", "Judge only this one of --games, counting from 1.", int),
    option("--player", "NAME", "Judge only this player's worst game in --games."),
    *opt.DIALECT,
    opt.seconds("How long the searches may take, in all: 20."),
    *opt.GAME,
    opt.OUT_TABLE,
    option("--table", "plies|players", "What --out holds for --games: by default, plies."),
    *opt.OUTPUT,
    *playing.WEB,
)
def review(**options: Any) -> None:
    """Find where a game was lost, or how often each player blunders in many."""
    playing.show_review(**options)


@command(
    opt.STRATEGY,
    switch("--check", "Exit with status 3 if it can lose, or 4 if not proved."),
    option("--side", "x|o|both", "The side that it plays.", default="both", parser=str.lower),
    opt.seconds("For a proof on more than 20 open cells (120 a side), and else a hunt for losses (10)."),
    option("--limit", None, "The most examples and mistakes to list, for each side.", int, default=20),
    *opt.POSITION,
    opt.OUT_TABLE,
    *opt.OUTPUT,
)
def audit(check: bool, **options: Any) -> None:
    """Prove a strategy unbeatable, or show how to beat it."""
    result = answer(ttt_fast.audit, audit_text, **options)
    if check and any(each and each.losing_games for each in (result.x, result.o)):
        raise Exit(CAN_LOSE)
    if check and not result.complete:
        raise Exit(NOT_PROVED)


@command(
    *opt.ENTRANTS,
    *opt.BOARDS,
    opt.ONE_BASED,
    opt.ZERO_BASED,
    opt.MARKS,
    *opt.GAME,
    option("-n", "COUNT", "How many positions to take from random play, where all are too many: 1,000."),
    switch("--sample", "Take positions from random play, even where all are few."),
    option("--seed", None, "For those positions, and a strategy that samples; drawn if not given.", int),
    opt.seconds("How long solving may take, in all: 60, or one for each of --boards if that is more."),
    option("--limit", None, "The most mistakes to list, for each strategy.", int, default=20),
    opt.OUT_TABLE,
    option("--table", "strategies|plies", "What --out holds: by default, strategies."),
    *opt.OUTPUT,
)
def accuracy(strategies: list[str], **options: Any) -> None:
    """Measure how often a strategy's move keeps the position's value under perfect play."""
    answer(partial(ttt_fast.accuracy, *strategies), accuracy_text, **options)


@command(
    argument("a", "A", f"A strategy: {opt.ANY_STRATEGY}."),
    argument("b", "B", "Another."),
    *opt.GAME,
    *opt.METHOD,
    option("-n", "COUNT", "The most games, on both sides together: 1M."),
    option("--tolerance", None, "Stop once the margin (-1 to 1) is known to this: 0.005.", float),
    opt.OPENINGS,
    opt.ZERO_BASED,
    *opt.FAULTS,
    opt.SEED,
    *opt.WORKERS,
    opt.OUT_TABLE_OR_GAMES,
    *opt.OUTPUT,
)
def compare(**options: Any) -> None:
    """Say whether A or B is better: exactly, or by playing until it is sure."""
    answer(ttt_fast.compare, comparison_text, **options)


@command(
    *opt.ENTRANTS,
    option("--against", "STRATEGY", "Play only this; may be repeated.", list[str]),
    *opt.GAME,
    *opt.METHOD,
    option("-n", "COUNT", "The games in a match that is not exact: 100k, or 2k with --forfeit."),
    opt.seconds("Play whole rounds for about this long."),
    opt.OPENINGS,
    opt.ZERO_BASED,
    *opt.FAULTS,
    opt.SEED,
    *opt.WORKERS,
    opt.OUT_TABLE_OR_GAMES,
    option("--table", "matches|standings", "What --out holds: by default, matches."),
    option("--games-out", "PATH", "Write the games, with the players' names, to a folder, .parquet, .csv or .sgf."),
    *opt.OUTPUT,
)
def tournament(strategies: list[str], **options: Any) -> None:
    """Play every ordered pair, and rate them: exactly, or by -n games a pair."""
    answer(partial(ttt_fast.tournament, *strategies), tournament_text, **options)


@command(
    *opt.X_AND_O,
    option("--set", "NAME=VALUES", "Fills {NAME} in a strategy: p=0:100:10 or d=1,2,4. May be repeated.", list[str]),
    option("--size", "SIZES", "One board or several, such as 4x4,4x5 or 3:9."),
    option("-k", "VALUES", "Marks in a row to win, such as 4 or 3,4,5."),
    opt.VARIANT,
    opt.FIRST,
    *opt.METHOD,
    option("-n", "COUNT", "The games in a match that is not exact: 100k."),
    opt.OPENINGS,
    opt.ZERO_BASED,
    opt.SEED,
    *opt.WORKERS,
    opt.OUT_TABLE,
    *opt.OUTPUT,
)
def sweep(**options: Any) -> None:
    """Play one match for each value of a setting, or on each board."""
    answer(ttt_fast.sweep, sweep_text, **options)


@command(
    argument("strategy", "STRATEGY", "With names to fill in: 'score[mine2={a} theirs2={b}]'."),
    option("--set", "NAME=LOW:HIGH", "The range of {NAME}; add :1 for whole numbers. May be repeated.", list[str]),
    option("--against", "STRATEGY", "An opponent; may be repeated.", list[str]),
    *opt.GAME,
    option("--openings", "N", "Begin each game with N random moves.", int, default=0),
    opt.seconds("How long to take; 60 unless --rounds is given."),
    option("--rounds", None, "Stop after this many. With --seed, it repeats a run.", int),
    opt.SAMPLE,
    option("-n", "COUNT", "The most fresh games behind a score: 200k."),
    opt.SEED,
    *opt.WORKERS,
    opt.OUT_TABLE,
    *opt.OUTPUT,
)
def tune(**options: Any) -> None:
    """Search for the weights, or a bot's arguments, that do best against opponents."""
    answer(ttt_fast.tune, tuning_text, **options)


@command(
    option("--rules", "A,B,C", "The vocabulary: rules, and not, gt, lt."),
    option("--max-size", None, "The largest list to try: 4, or 8 if it plays games.", int),
    option("--item-size", None, "The largest single item of a list, with its nesting.", int, default=3),
    option("--side", "x|o|both", "The side that the lists play.", default="both", parser=str.lower),
    option("--against", "STRATEGY", "Find the strongest against this."),
    opt.goal(),
    *opt.RULES,
    opt.seconds("How long to play games, where it cannot be exact: 60."),
    option("--seed", None, "For those games. How far the search gets still depends on the clock.", int),
    *opt.WORKERS,
    opt.OUT_TABLE,
    *opt.OUTPUT,
)
def search(**options: Any) -> None:
    """Find the smallest rule lists that never lose on 3x3, or strong ones on any board."""
    answer(ttt_fast.search, search_text, **options)


@command(opt.JSON)
def strategies(json: bool) -> None:
    """List the rules and the named strategies."""
    answer(ttt_fast.strategies, strategies_text, json=json)


command(*playing.PLAY)(playing.play)


@command(
    opt.STRATEGY,
    option("--to", "html|c", "A playable page, or a header for C99 and C++.", default=opt.REQUIRED, parser=str.lower),
    option("--out", "FILE", "The file to write.", default=opt.REQUIRED),
    *opt.GAME,
    opt.FORCE,
)
def export(**options: Any) -> None:
    """Write a strategy as a stand-alone player, on up to 12 cells."""
    tell(f"Wrote {ttt_fast.export(**options)}")
