"""What several test files use."""

import ctypes
import json
import math
import os
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow.parquet as pq
from forked import run_forked

import ttt_fast
from ttt_fast.notation.boards import Setting
from ttt_fast.players.player import PolicyPlayer
from ttt_fast.simulation import run
from ttt_fast.simulation.asking import AskingLoop
from ttt_fast.simulation.loops import BoardLoop, LaneLoop

ROOT = Path(__file__).parents[1]
TTT = [sys.executable, "-m", "ttt_fast"]


def ttt(*arguments, status=0, env=None, **options):
    """Runs the command in a process of its own. With `env`, or an option other than `input`, it starts from scratch."""
    arguments = list(map(str, arguments))
    if env is None and options.keys() <= {"input"}:
        done = run_forked(arguments, options.get("input", ""))
    else:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300, **options}
        done = subprocess.run([*TTT, *arguments], text=True, env=os.environ | (env or {}), **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def ttt_json(*arguments, **options):
    return json.loads(ttt(*arguments, "--json", **options).stdout)


def started(*arguments, **options):
    return subprocess.Popen(
        [*TTT, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.01)


def simulate_on(loop, *players, **options):
    """With that kind of game loop, or with None the usual one."""
    if loop is None:
        return ttt_fast.simulate(*players, **options)
    with (
        patch.object(BoardLoop, "beats_planes", return_value=loop is BoardLoop),
        patch.object(LaneLoop, "beats_planes", return_value=loop is LaneLoop),
        patch.object(run, "compile_match", (lambda *_, **__: None) if loop is AskingLoop else run.compile_match),
        patch.object(loop, "play", autospec=True, side_effect=loop.play) as play,
    ):
        result = ttt_fast.simulate(*players, **options)
    assert play.called
    return result


def read_position(board=None, size=None, k=None, first=None, moves=None, marks=None, variant=None):
    return Setting(size, k, first, variant, marks).position(board, moves)


def footer(path):
    return json.loads(pq.read_metadata(path).metadata[b"ttt_fast"])


def games_in(path, every=1):
    """(moves, winner) for each row, or for one row in `every`."""
    rows = pq.read_table(path)[::every].to_pylist()
    return [
        (tuple(cell for name, cell in row.items() if name.startswith("move") and cell is not None), row["winner"])
        for row in rows
    ]


def assert_near(simulation, odds):
    """Within five standard deviations; and exactly, where an outcome is certain or impossible."""
    for count, chance in zip(simulation.counts, map(float, odds), strict=True):
        games = sum(simulation.counts)
        slack = 5 * math.sqrt(games * chance * (1 - chance)) + (3 if 0 < chance < 1 else 0)
        assert abs(count - games * chance) <= slack, (simulation, odds)


class Uniform(PolicyPlayer):
    """A new kind of player, which only gives its distribution. It plays as `random` does."""

    name = "uniform"

    def weights(self, positions, numbers):
        weight = 1 if numbers is np.int64 else Fraction(1, positions.move_count)
        return np.full((positions.move_count, len(positions)), weight, numbers)


def obey_permissions():
    """Root ignores permissions, unless it gives up that capability."""
    if os.geteuid() == 0:
        drop_capability, override_permissions = 24, 1
        assert ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0) == 0
