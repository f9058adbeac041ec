"""One function for each command. A command imports its question only when it runs, so that start-up is quick."""

from ttt_fast.cli.commands.judging import audit, compare, search, tournament
from ttt_fast.cli.commands.matches import exact, simulate, sweep
from ttt_fast.cli.commands.players import export, play, strategies
from ttt_fast.cli.commands.positions import best, enumerate

ALL = (simulate, exact, enumerate, best, audit, compare, tournament, sweep, search, strategies, play, export)
