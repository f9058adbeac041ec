"""The options that commands share."""

from typing import Annotated

from typer import Argument, Option

STRATEGY = (
    "rules such as 'win, block', a name from `ttt strategies`, @FILE, bot.py:function, run:COMMAND, gomocup:COMMAND "
    "or games:PATH"
)

XStrategy = Annotated[str, Argument(metavar="[X]", help=f"X's strategy: {STRATEGY}.")]
OStrategy = Annotated[str | None, Argument(metavar="[O]", help="O's strategy; X's if not given.")]
OneStrategy = Annotated[str, Argument(metavar="STRATEGY", help=f"A strategy: {STRATEGY}.")]
Size = Annotated[str | None, Option("--size", metavar="ROWSxCOLUMNS", help="From 3x3, the default, to 26x26.")]
K = Annotated[
    int | None,
    Option("-k", help="Marks in a row to win; by default the shorter side, at most 5. Under gravity, 4 (3 on 3x3)."),
]
Variant = Annotated[
    str | None,
    Option("--variant", metavar="gravity|misere", help="Marks fall, as in Connect Four (6x7, k=4); or a line loses."),
]
First = Annotated[str | None, Option("--first", metavar="x|o", help="Who started, where the board cannot say.")]
Start = Annotated[str | None, Option("--from", metavar="BOARD", help="Start from this board, such as X../.O./...")]
Moves = Annotated[
    str | None,
    Option("--moves", metavar="MOVES", help='The moves so far, such as "4 0 8" or "b2 a1 c3"; under gravity, 4453.'),
]
OneBased = Annotated[bool, Option("--one-based", help="Numbers in --games, or else in moves, count from 1.")]
Columns = Annotated[
    str | None, Option("--columns", metavar="ROLE=NAME,...", help="The columns of --games, as in game=ID,move=Square.")
]
Marks = Annotated[str | None, Option("--marks", metavar="X,O,EMPTY", help="The numbers that mean those, as in 1,0,-1.")]
By = Annotated[str | None, Option("--by", metavar="opening|length", help="Split by the first move or the length.")]
GOAL = Option("--goal", metavar="win|draw|safe|score", help="Rank by wins, draws, fewest losses, or wins minus losses.")
Goal = Annotated[str | None, GOAL]
Games = Annotated[str, Option("-n", metavar="COUNT", help="How many games to play: 10M, 1e7 or 10,000,000.")]
Sample = Annotated[bool, Option("--sample", help="Play games, even where it could be exact.")]
Exact = Annotated[bool, Option("--exact", help="Compute the odds on any board, if the positions that are reached fit.")]
Openings = Annotated[int, Option("--openings", metavar="N", help="Begin each game with N random moves.")]
AnyOpenings = Annotated[
    str,
    Option("--openings", metavar="N|FILE", help="Begin each game with N random moves, or with a line of FILE's moves."),
]
Forfeit = Annotated[bool, Option("--forfeit", help="A bot's fault loses that game, and does not stop the command.")]
MoveSeconds = Annotated[
    float | None, Option("--move-seconds", help="A bot's time for a move: 5 with --forfeit, and 1 for an engine.")
]
Seed = Annotated[int | None, Option("--seed", help="The same seed gives the same games; drawn if not given.")]
Threads = Annotated[int | None, Option("--threads", help="Threads that play games; by default one a core.")]
Cluster = Annotated[str | None, Option("--cluster", metavar="ADDRESS", help="Play on this Dask scheduler's workers.")]
OutFile = Annotated[str | None, Option("--out", metavar="FILE", help="Write the table to a .parquet or .csv file.")]
OutOfMatches = Annotated[
    str | None, Option("--out", metavar="FILE", help="Write the table to .parquet or .csv, or the games to .sgf.")
]
Plot = Annotated[str | None, Option("--plot", metavar="FILE", help="Draw the result to a .png or .svg file.")]
Force = Annotated[bool, Option("--force", help="Replace what --out or --plot finds there.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
