"""An option that is given is used, refused before any work, or named in one line."""

import shlex
from pathlib import Path

import pytest
from helpers import ttt

import ttt_fast

TUNE = "tune {p}%:random,win --set p=0:100 --against win --rounds 1"


def notes(command):
    return [line for line in ttt(*shlex.split(command)).stderr.splitlines() if " not needed, since " in line]


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        ("simulate -n 10 --out a.csv --out=b.csv", "--out"),
        ("simulate -n 10 -n20", "-n"),
        ("exact --plot a.svg --plot b.svg", "--plot"),
        ("best --against win --against block", "--against"),
    ],
)
def test_a_second_value_is_refused(command, flag):
    assert f"{flag} takes one value, and is given 2 times" in ttt(*command.split(), status=2).stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("simulate -n 10 --goal safe", "--goal"),
        ("simulate -n 10 --force", "--force"),
        ("simulate -n 10 --move-seconds 1", "--move-seconds"),
        ("exact --by length --goal win", "--goal"),
        ("compare win block -n 1M --tolerance 0 --seed 0 --threads 1", "-n, --tolerance, --seed, --threads"),
        ("compare win block --cluster nowhere", "--cluster"),
        ("tournament win block -n 10 --cluster nowhere", "-n, --cluster"),
        ("sweep win -n 10 --seed 1", "-n, --seed"),
        (f"{TUNE} -n 10 --seed 1", "-n"),
        ("search --rules win --goal score", "--goal"),
        ("search --rules win --against win --seconds 1 --seed 1", "--seconds, --seed"),
        ("best --play win --seconds 10", "--seconds"),
        ("best --moves 4 --marks 1,0,-1", "--marks"),
        ("best --force", "--force"),
        ("enumerate --seconds 1", "--seconds"),
        ("enumerate --size 9x9 --plies 1 --seconds 1", "--seconds"),
        ("enumerate --table positions", "--table"),
    ],
)
@pytest.mark.slow
def test_an_option_that_was_not_needed_is_named(command, named):
    (note,) = notes(command)
    assert note.startswith(f"Note: {named} w")


@pytest.mark.parametrize(
    "command",
    [
        "compare win block",
        "compare win block --sample -n 100 --tolerance 0.1 --seed 1 --threads 1",
        "tournament win --against win --against block --json --json",
        "sweep win --size 3,5 -n 10 --seed 1",
        "simulate -n 10 --by opening --goal safe --plot a.svg --force",
        "best --seconds 1 --out a.csv --force",
        f"{TUNE} --sample -n 10",
    ],
)
@pytest.mark.slow
def test_options_that_are_used_get_no_note(command):
    assert notes(command) == []


def test_keywords_get_the_same_notes(caplog):
    played = ttt_fast.simulate(lambda board: board.open, n=10, out="games.csv", move_seconds=60)
    assert not caplog.messages
    ttt_fast.review(games="games.csv", seconds=1)
    ttt_fast.plot(played, goal="safe", force=True)
    assert [message.split()[1] for message in caplog.messages] == ["--seconds", "--goal", "--force"]
