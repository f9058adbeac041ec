"""One function for each command. A command imports its question only when it runs, so that start-up is quick."""

from ttt_fast.cli.commands.matches import compare, exact, simulate, sweep, tournament
from ttt_fast.cli.commands.positions import best, enumerate, review
from ttt_fast.cli.commands.strategies import audit, export, play, search, strategies, tune

ALL = (
    simulate,
    exact,
    enumerate,
    best,
    review,
    audit,
    compare,
    tournament,
    sweep,
    tune,
    search,
    strategies,
    play,
    export,
)
