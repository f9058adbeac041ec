"""Bots that are asked as the games go: on every core, and only about what the games need."""

from pathlib import Path

import pytest
from helpers import games_in

import ttt_fast
from ttt_fast.runtime import machine

SAMPLERS = {
    "shared": "import random\ndef choose(b): return random.choice(b.open)",
    "own": "import numpy as np\nrng = np.random.default_rng()\ndef choose(b): return int(rng.choice(b.open))",
}
COUNTED = "def choose(b):\n    print(b, file=open('asked', 'a'))\n    return b.open[len(b.open) // 2]"


@pytest.mark.parametrize("source", SAMPLERS.values(), ids=SAMPLERS)
def test_a_seed_gives_the_same_games_on_any_number_of_threads(source):
    Path("bot.py").write_text(source)
    for threads in (1, 2):
        ttt_fast.simulate("bot.py:choose", "win", size="5x5", n=600, seed=1, threads=threads, out=f"{threads}.parquet")
    assert games_in("1.parquet") == games_in("2.parquet")
    assert len(set(games_in("1.parquet"))) == 600


@pytest.mark.skipif(machine.thread_count() < 2, reason="it needs two cores")
def test_each_thread_has_a_process():
    source = "import os, random, time\ndef choose(b):\n    open(f'pid-{os.getpid()}', 'w'); time.sleep(1e-3)\n"
    Path("bot.py").write_text(source + "    return random.choice(b.open)")
    ttt_fast.simulate("bot.py:choose", "random", size="5x5", n=64, threads=2)
    assert len(list(Path().glob("pid-*"))) == 2


@pytest.mark.parametrize("question", [ttt_fast.simulate, ttt_fast.compare, ttt_fast.tournament])
def test_a_few_long_games_ask_only_about_their_own_moves(question):
    Path("bot.py").write_text(COUNTED)
    if question is ttt_fast.tournament:
        question("bot.py:choose", against="random", size="15x15", n=1, seed=1, out="games.sgf")
    else:
        question("bot.py:choose", "random", size="15x15", n=2, seed=1, out="games.sgf")
    games = Path("games.sgf").read_text().splitlines()
    assert len(games) == 2
    moves = sum(game.count(";B[" if "PB[bot" in game else ";W[") for game in games)
    assert len(Path("asked").read_text().split()) == moves


def test_a_comparison_that_stops_early_makes_no_table():
    Path("bot.py").write_text(COUNTED)
    games = ttt_fast.compare("bot.py:choose", "win, block", size="5x5", k=4, seed=1).games
    assert len(Path("asked").read_text().split()) < 13 * games + 1000 < 10_000


def test_what_a_file_draws_on_import_follows_the_seed():
    source = "import random\norder = random.sample(range(9), 9)\ndef choose(b): return min(b.open, key=order.index)"
    Path("bot.py").write_text(source)
    names, options = ("bot.py:choose", "./bot.py:choose"), {"n": 500, "seed": 1}
    first, again = (ttt_fast.simulate(name, "random", by="opening", **options) for name in names)
    assert first.groups == again.groups and len(first.groups) == 9
    first, again = (ttt_fast.sweep(name, "random", size=[3], sample=True, **options) for name in names)
    assert first.rows[0].counts == again.rows[0].counts


def test_a_few_games_can_be_begun_with_resume():
    Path("bot.py").write_text("def choose(b): return b.open[:3]")
    first, again = (ttt_fast.simulate("bot.py:choose", n=5, out="games", resume=True) for _ in range(2))
    assert (first.seed, first.counts) == (again.seed, again.counts)
