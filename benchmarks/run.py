"""Prints the benchmark table, and saves it as latest.md beside this file. Linux only.

    python benchmarks/run.py [SECTION ...]

All of it takes about 45 minutes, 6 GB of memory and 6 GB of temporary files. Run nothing else meanwhile.
"""

import contextlib
import os
import platform
import re
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from unittest import mock

import adapters
import cluster
import commands
import computing
import connect_four
import entrants
import evaluating
import files
import heuristics
import layouts
import looking_ahead
import own_players
import peers
import playing
import proving
import reaching
import remembering
import sizes
import verdicts

COMPARED = ("what", "ttt-fast", "beside", "speed ratio")
SECTIONS = {
    "sizes": ("Playing on each size of board, on one thread", COMPARED, sizes.rows),
    "crossover": (
        "Over `PlaneLoop`, by the side of the board",
        ("loop", *map(str, sizes.CROSSING_SIDES)),
        sizes.crossover,
    ),
    "playing": ("Playing, on one thread and 3x3 unless it says otherwise", COMPARED, playing.rows),
    "peers": ("Beside the peers, on one core", COMPARED, peers.rows),
    "connect-four": ("Connect Four, on one core", COMPARED, connect_four.rows),
    "heuristics": ("Your own heuristic, on one thread", COMPARED, heuristics.rows),
    "minimax": ("Search with an evaluation, on one thread", COMPARED, evaluating.rows),
    "tuning": ("Tuning", ("player", "against", "wins minus losses"), heuristics.strengths),
    "look-ahead": ("Looking ahead, on one thread", COMPARED, looking_ahead.speeds),
    "strength": ("Strength, over both sides", ("player", "against", "wins minus losses"), looking_ahead.strengths),
    "best": ("What `best` and `review` prove", ("what", "proved", "time"), proving.rows),
    "players": ("Your own players, on one thread", COMPARED, own_players.players),
    "entrants": ("Bots from files, on all cores", COMPARED, entrants.rows),
    "remembering": ("Bots that remember, and those that need no fresh copy", COMPARED, remembering.rows),
    "adapters": ("Agents in self-play, here and in their own library", ("game", "the same games"), adapters.rows),
    "training": ("Training, on one core", COMPARED, own_players.training),
    "verdicts": ("Verdicts, on all cores", ("what", "found"), verdicts.rows),
    "computing": ("Exact work, on all cores", COMPARED, computing.rows),
    "reaching": ("Only the positions that are reached, on all cores", COMPARED, reaching.rows),
    "files": ("Parquet", COMPARED, files.rows),
    "layouts": ("Reading a million games from another program", ("layout", *layouts.FORMATS), layouts.rows),
    "cluster": ("A cluster", COMPARED, cluster.rows),
    "start-up": ("Start-up", COMPARED, commands.start_up),
    "growth": ("Time and peak memory as the work grows", ("command", "N", "a larger N"), commands.growth),
    "search": ("Search", ("command", "time and peak memory"), commands.searching),
    "billion": ("A billion games", ("what", "the resumed run", "check"), files.billion),
}


def lines(names: list[str]) -> Iterator[str]:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = f"Python {platform.python_version()}, numba {version('numba')}, pyarrow {version('pyarrow')}"
    yield (f"{cpu[1] if cpu else platform.machine()}, {os.cpu_count()} cores; {versions}.")
    for name in names:
        title, header, rows = SECTIONS[name]
        yield f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}"
        # Dask leaves its malloc settings in the environment, where they would slow every later command.
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), mock.patch.dict(os.environ):
            yield from (f"| {' | '.join(row[: len(header)])} |" for row in rows())


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= SECTIONS.keys():
        sys.exit(f"{__doc__}\nSections: {' '.join(SECTIONS)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an install has its bytecode, as the peers' do
    with open(Path(__file__).with_name("latest.md"), "w") as saved:
        for line in lines(sys.argv[1:] or list(SECTIONS)):
            print(line, flush=True)
            print(line, file=saved, flush=True)
