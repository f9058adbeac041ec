"""Finishing a folder."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import ttt_fast
from ttt_fast.simulation.loops import BoardLoop, PlaneLoop
from ttt_fast.simulation.run import Run

A_PART = 100 * 1024


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    monkeypatch.setattr(Run, "games_a_part", A_PART)


def test_another_spelling_finishes_the_same_run():
    ttt_fast.simulate("win, block", n=2 * A_PART, out="games")
    max(Path("games").iterdir()).unlink()
    ttt_fast.simulate("win,block", n=2 * A_PART, out="games", resume=True)
    assert ttt_fast.best(games="games").warnings is None


@pytest.mark.parametrize("by", ["opening", "length"])
@pytest.mark.parametrize(
    "match", [{}, {"x": "first", "o": "4, 8, corner"}, {"start": "XO./.../..."}, {"openings": [[4], [0, 1]]}]
)
def test_the_kept_parts_are_counted_and_not_played(monkeypatch, by, match):
    simulate = partial(ttt_fast.simulate, n=3 * A_PART + 5, by=by, out="games", **match)
    whole, played = simulate(), []
    sorted(Path("games").iterdir())[1].unlink()
    for loop in (PlaneLoop, BoardLoop):

        def play(self, seed, games, *more, usual=loop.play, **keywords):
            played.append(games)
            return usual(self, seed, games, *more, **keywords)

        monkeypatch.setattr(loop, "play", play)
    assert replace(simulate(resume=True), seconds=whole.seconds) == whole
    assert played == [range(A_PART, 2 * A_PART)]


@pytest.mark.parametrize("damage", ["a page", "a name", "the end"])
def test_a_damaged_part_is_played_again(damage):
    whole = ttt_fast.simulate(n=2 * A_PART, out="games")
    table, part = pq.read_table("games"), max(Path("games").iterdir())
    stored = part.read_bytes()
    if damage == "the end":
        os.truncate(part, len(stored) - 1)
    elif damage == "a name":
        part.write_bytes(stored.replace(b"move3", b"move4"))
    else:
        part.write_bytes(stored[:5000] + bytes(8) + stored[5008:])
    assert ttt_fast.simulate(n=2 * A_PART, out="games", resume=True).counts == whole.counts
    assert pq.read_table("games").equals(table)
