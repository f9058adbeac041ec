"""Programs written against a release keep working, a seed keeps its games, and stored files still open."""

import json
import shutil

import pytest
import released
from helpers import ROOT, games_in

import ttt_fast
from ttt_fast.analysis import best, compare, search, sweep
from ttt_fast.analysis import enumerate as enumeration
from ttt_fast.analysis.goals import opening_goal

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


@promises("runs")
def test_a_seed_keeps_its_games(name, promised):
    assert released.played(name, stream=promised["footer"]["stream"]) == promised


@pytest.mark.parametrize(("name", "promised"), RELEASES["c00fa1b"]["runs"].items())
def test_a_run_keeps_its_stream(name, promised):
    assert released.played(name) == promised


@promises("seeded")
def test_a_seed_keeps_its_matches_and_its_steps(name, promised):
    assert released.SEEDED[name]() == promised


def test_a_seed_keeps_its_game_in_the_terminal():
    assert released.replies_in_the_terminal() == RELEASES["d537754"]["play"]


@promises("folders")
def test_an_interrupted_folder_is_finished_with_the_games_that_it_began_with(name, promised):
    """Each folder holds only its last part, which is short."""
    shutil.copytree(ROOT / "tests/data" / name, "games")
    resumed = ttt_fast.simulate(**promised["settings"], out="games", resume=True)
    assert list(resumed.counts) == promised["counts"]
    assert released.digest(games_in("games", every=499)) == promised["games"]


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
def test_a_command_keeps_its_flags(name, promised):
    assert set(promised) <= set(released.flags(name))


@promises("shapes")
def test_a_result_keeps_its_keys_and_columns(name, promised):
    assert set(promised) <= set(released.shape(name))
