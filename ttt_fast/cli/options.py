"""The options that commands share. Each is named as the keyword that it is in Python."""

from inspect import Parameter
from typing import Annotated, Any

from typer import Argument, Option

REQUIRED = Parameter.empty


def option(
    flag: str, metavar: str | None, help: str, kind: Any = str, default: Any = None, name: str = "", **more: Any
) -> Parameter:
    """A parameter as typer reads it from a signature. Its name is the flag's, unless one is given."""
    declared = Annotated[kind, Option(flag, metavar=metavar, help=help, **more)]
    name = name or flag.lstrip("-").replace("-", "_")
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=declared)


def switch(flag: str, help: str) -> Parameter:
    return option(flag, None, help, bool, False)


def argument(name: str, metavar: str, help: str, kind: Any = str, default: Any = REQUIRED) -> Parameter:
    declared = Annotated[kind, Argument(metavar=metavar, help=help)]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=declared)


def seconds(help: str) -> Parameter:
    return option("--seconds", None, help, float)


def goal(default: str | None = None) -> Parameter:
    help = "Rank by wins, draws, fewest losses, or wins minus losses."
    return option("--goal", "win|draw|safe|score", help, default=default)


def _number_or_file(text: str) -> int | str:
    try:
        return int(text)
    except ValueError:
        return text


ANY_STRATEGY = (
    "rules such as 'win, block', a name from `ttt strategies`, @FILE, bot.py:function, run:COMMAND, gomocup:COMMAND "
    "or games:PATH"
)
STRATEGY = argument("strategy", "STRATEGY", f"A strategy: {ANY_STRATEGY}.")
ENTRANTS = (
    argument("strategies", "STRATEGY...", "Each as one argument; 'subs/*.py:choose' enters a folder.", list[str]),
    option("--names", "A,B,C", "A name for each strategy."),
)
X_AND_O = (
    argument("x", "[X]", f"X's strategy: {ANY_STRATEGY}.", default="intermediate"),
    argument("o", "[O]", "O's strategy; X's if not given.", default=None),
)

VARIANT = option("--variant", "gravity|misere", "Marks fall, as in Connect Four (6x7, k=4); or a line loses.")
FIRST = option("--first", "x|o", "Who started, where the board cannot say.")
RULES = (
    option("--size", "ROWSxCOLUMNS", "From 3x3, the default, to 26x26."),
    option(
        "-k", None, "Marks in a row to win; by default the shorter side, at most 5. Under gravity, 4 (3 on 3x3).", int
    ),
    VARIANT,
)
GAME = (*RULES, FIRST)
MOVES = option("--moves", "MOVES", 'The moves so far, such as "4 0 8" or "b2 a1 c3"; under gravity, 4453.')
FROM = option("--from", "BOARD", "Start from this board, such as X../.O./...", name="start")
ZERO_BASED = switch("--zero-based", "Under gravity, numbers in moves or a file of them are columns from 0.")
POSITION = (*RULES, FROM, MOVES, ZERO_BASED, FIRST)
ONE_BASED = switch("--one-based", "Numbers in --games, or else in moves, count from 1.")
MARKS = option("--marks", "X,O,EMPTY", "The numbers that mean those, as in 1,0,-1.")
COLUMNS = option("--columns", "ROLE=NAME,...", "The columns of --games, as in game=ID,move=Square.")
DIALECT = (ONE_BASED, ZERO_BASED, COLUMNS, MARKS)
BOARDS = (
    option("--boards", "FILE", "A board a line, or a CSV; - for stdin."),
    switch("--as-moves", "Each line of --boards is a list of moves."),
    option("--layout", "rows|columns", "A flat board's order; columns is from the bottom, as in UCI's Connect Four."),
)
GROUPS = (option("--by", "opening|length", "Split by the first move or the length."), goal())

SAMPLE = switch("--sample", "Play games, even where it could be exact.")
METHOD = (SAMPLE, switch("--exact", "Compute the odds on any board, if the positions that are reached fit."))
OPENINGS = option(
    "--openings",
    "N|FILE",
    "Begin each game with N random moves, or with a line of FILE's moves.",
    default="0",
    parser=_number_or_file,
)
FAULTS = (
    switch("--forfeit", "A bot's fault loses that game, and does not stop the command."),
    option("--move-seconds", None, "A bot's time for a move: 5 with --forfeit, and 1 for an engine.", float),
)
SEED = option("--seed", None, "The same seed gives the same games; drawn if not given.", int)
WORKERS = (
    option("--threads", None, "Threads that play games; by default one a core.", int),
    option("--cluster", "ADDRESS", "Play on this Dask scheduler's workers."),
)

OUT_TABLE = option("--out", "FILE", "Write the table to a .parquet or .csv file.")
OUT_TABLE_OR_GAMES = option("--out", "FILE", "Write the table to .parquet or .csv, or the games to .sgf.")
FORCE = switch("--force", "Replace what --out or --plot finds there.")
JSON = switch("--json", "Print one JSON object.")
OUTPUT = (option("--plot", "FILE", "Draw the result to a .png, .svg or .pdf file."), FORCE, JSON)
