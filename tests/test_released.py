"""Programs written against a release keep working, and its folders can be finished."""

import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import released
from helpers import ROOT

import ttt_fast
from ttt_fast.api import best, compare, search, sweep
from ttt_fast.api import enumerate as enumeration
from ttt_fast.results.goals import opening_goal

RELEASES = {
    path.stem.removeprefix("released-"): json.loads(path.read_text())
    for path in sorted(ROOT.glob("tests/data/released-*.json"))
}

USUAL = {  # what None stands for, where a function must know whether a keyword was given
    "best": {"seconds": best._USUAL_SECONDS},
    "compare": {"n": compare._USUAL_GAMES, "tolerance": compare._USUAL_TOLERANCE},
    "enumerate": {"seconds": enumeration._USUAL_SECONDS, "table": "positions"},
    "plot": {"goal": opening_goal(None, True)},
    "search": {"seconds": search._USUAL_SECONDS, "goal": "score"},
    "sweep": {"n": sweep._USUAL_GAMES},
}


def promises(kind):
    """Runs a test on each promise of that kind, in each release."""
    cases = [
        pytest.param(name, promised, id=f"{name} in {commit}")
        for commit, release in RELEASES.items()
        for name, promised in release.get(kind, {}).items()
    ]
    assert cases
    return pytest.mark.parametrize(("name", "promised"), cases)


@promises("footers")
def test_a_run_keeps_the_footer_by_which_its_folder_is_known(name, promised):
    assert released.footer_of(name) == promised


# Each holds only its last part, of 40 games.
FOLDERS = {
    "interrupted-3x3": {"x": "weighted", "o": "random", "n": 2**20 + 40},
    "interrupted-9x9": {"x": "win, block", "size": "9x9", "n": 2**17 + 40},
    "interrupted-12x12": {"x": "win, block", "size": "12x12", "n": 2**16 + 40},  # another loop plays this size now
    # Its games were numbered within each opening. After the empty one, the same random numbers give the same game.
    "interrupted-openings": {"x": "win,block", "size": "9x9", "n": 2**17 + 40, "openings": [[], "a1 b2"]},
}


@pytest.mark.parametrize("name", FOLDERS)
@pytest.mark.slow
def test_an_interrupted_folder_is_finished_and_keeps_its_part(name):
    shutil.copytree(ROOT / "tests/data" / name, "games")
    (kept,) = Path("games").iterdir()
    stored, settings = kept.read_bytes(), FOLDERS[name]
    resumed = ttt_fast.simulate(**settings, out="games", resume=True)
    table = pq.read_table("games")
    assert (kept.read_bytes(), len(table), resumed.seed) == (stored, settings["n"], 99)
    assert list(resumed.counts) == np.bincount(table["winner"], minlength=3)[[1, 0, 2]].tolist()
    assert ttt_fast.best(games="games").warnings is None
    if "size" in settings:  # so large that two games begin alike only if they have the same random numbers
        assert len(table.group_by(table.column_names[:9]).aggregate([])) == len(table)
    min(Path("games").iterdir()).unlink()
    assert ttt_fast.simulate(**settings, out="games", resume=True).counts == resumed.counts
    assert pq.read_table("games").equals(table)


@promises("keywords")
def test_a_function_keeps_its_keywords(name, promised):
    now = released.keywords(name)
    if name == "search" and promised["max_size"][1] == "4":  # None stands for 4 in every search that it could do
        assert ttt_fast.search(rules="win").searched.max_size == 4
        now["max_size"][1] = "4"
    if name == "audit" and "seconds" in promised:  # None still hunts for 10, after it has tried for a proof
        assert now["seconds"][1] == "None"
        now["seconds"][1] = "10"
    if name == "tournament":  # None stands for 100,000 without `forfeit`
        assert ttt_fast.tournament("win", sample=True).games == 100_000
        now["n"][1] = "100000"
    for word in now.keys() & promised.keys() & USUAL.get(name, {}).keys():
        assert now[word][1] == "None"
        now[word][1] = repr(USUAL[name][word])
    optional = {word: [kind, now[word][1]] for word, (kind, default) in promised.items() if default == "required"}
    assert {word: now[word] for word in promised} == promised | optional
    assert [word for word in now.keys() - promised.keys() if now[word][1] == "required"] == []


def test_the_errors_keep_their_bases():
    assert ttt_fast.TooLargeError.__mro__[1:3] == (ttt_fast.InputError, ValueError)


@promises("flags")
@pytest.mark.slow
def test_a_command_keeps_its_flags(name, promised):
    assert set(promised) <= set(released.flags(name))


@promises("shapes")
def test_a_result_keeps_its_keys_and_columns(name, promised):
    assert set(promised) <= set(released.shape(name))
