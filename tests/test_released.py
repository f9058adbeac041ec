"""Programs written against a release keep working, a seed keeps its games, and stored files still open."""

import json
import shutil

import pytest
import released
from helpers import ROOT, games_in

import ttt_fast

PROMISED = json.loads((ROOT / "tests/data/released.json").read_text())


@pytest.mark.parametrize(("run", "promised"), PROMISED["runs"].items())
def test_a_seed_keeps_its_games(run, promised):
    stream = promised["footer"]["stream"]
    assert released.played(run, stream=stream) == promised
    if promised["footer"]["board"]["rows"] * promised["footer"]["board"]["columns"] <= 128:
        assert released.played(run) == promised


def test_a_seed_keeps_its_game_in_the_terminal():
    assert released.replies_in_the_terminal() == PROMISED["play"]


@pytest.mark.parametrize(("name", "promised"), PROMISED["folders"].items())
def test_an_interrupted_folder_is_finished_with_the_games_that_it_began_with(name, promised):
    """Each folder holds only its last part, which is short."""
    shutil.copytree(ROOT / "tests/data" / name, "games")
    resumed = ttt_fast.simulate(**promised["settings"], out="games", resume=True)
    assert list(resumed.counts) == promised["counts"]
    assert released.digest(games_in("games", every=499)) == promised["games"]


@pytest.mark.parametrize(("function", "promised"), PROMISED["keywords"].items())
def test_a_function_keeps_its_keywords(function, promised):
    now = released.keywords(function)
    if function == "search":  # None stands for 4 in every search that the release could do
        assert ttt_fast.search(rules="win").searched.max_size == 4
        now["max_size"][1] = "4"
    optional = {name: [kind, now[name][1]] for name, (kind, default) in promised.items() if default == "required"}
    assert {name: now[name] for name in promised} == promised | optional
    assert [name for name in now.keys() - promised.keys() if now[name][1] == "required"] == []


def test_the_errors_keep_their_bases():
    assert ttt_fast.TooLargeError.__mro__[1:3] == (ttt_fast.InputError, ValueError)


@pytest.mark.parametrize(("command", "promised"), PROMISED["flags"].items())
def test_a_command_keeps_its_flags(command, promised):
    assert set(promised) <= set(released.flags(command))


@pytest.mark.parametrize(("question", "promised"), PROMISED["shapes"].items())
def test_a_result_keeps_its_keys_and_columns(question, promised):
    assert set(promised) <= set(released.shape(question))
