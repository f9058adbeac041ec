"""Games that begin with the openings of a file."""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_near, games_in, ttt, ttt_json

import ttt_fast
from ttt_fast import InputError
from ttt_fast.simulation import loops

OPENINGS = [(4,), (0, 4), (1, 0, 8)]


@pytest.fixture(autouse=True)
def _file():
    Path("openings.txt").write_text("b2\n\n0 4\nb1a1c3\n")
    Path("bot.py").write_text("def choose(b): return b.open")


@pytest.mark.parametrize("x", ["win, block", "optimal", "bot.py:choose", "minimax-2"])
def test_each_is_played_in_its_turn_and_the_odds_are_their_mean(x):
    played = ttt_fast.simulate(x, "win", openings="openings.txt", n=9000, seed=1, out="games.parquet")
    for number, (moves, _) in enumerate(games_in("games.parquet")):
        assert moves[: len(OPENINGS[number % 3])] == OPENINGS[number % 3]
    mean = np.mean([ttt_fast.exact(x, "win", moves=moves).rates for moves in OPENINGS], 0)
    assert_near(played, mean)
    exact = ttt_fast.compare(x, "win", openings=OPENINGS)
    assert (exact.method, exact.listed_openings) == ("exact", 3)
    assert exact.matches[0].rates == pytest.approx(mean)


@pytest.mark.parametrize(
    "x", ["random", "win, block", "intermediate", "expert", "win, block, nearest", "liveliest", "potential", "perfect"]
)
@pytest.mark.parametrize("board", [{}, {"first": "o"}, {"variant": "misere"}, {"variant": "gravity"}])
@pytest.mark.slow
def test_play_goes_on_from_each_as_it_does_from_that_position(x, board):
    """They leave no threat, one for either side, and two."""
    board, listed = board | {"size": "3x4", "k": 3}, [(), (8, 11, 9), (8, 11, 9, 7), (9, 5, 10), (8, 9, 4, 10)]
    played = ttt_fast.simulate(x, openings=listed, n=50_000, by="length", **board)
    shares = Counter()
    for moves in listed:
        for group in ttt_fast.exact(x, moves=moves, by="length", **board).groups:
            shares[len(moves) + group.length] += group.share / len(listed)
    assert {group.length for group in played.groups} <= shares.keys()
    assert [group.share for group in played.groups] == pytest.approx(
        [shares[group.length] for group in played.groups], abs=0.01
    )


def test_a_long_list_takes_no_more_calls_of_the_kernel_than_random_openings(monkeypatch):
    chance, calls, play_games = random.Random(1), [], loops.play_games
    listed = [tuple(chance.sample(range(225), 4)) for _ in range(1000)]
    monkeypatch.setattr(loops, "play_games", lambda *arguments: calls.append(play_games(*arguments)))
    ttt_fast.simulate("expert", size="15x15", n=2000, threads=1, openings=4, out="random.parquet")
    usual = len(calls)
    ttt_fast.simulate("expert", size="15x15", n=2000, threads=1, openings=listed, out="games.parquet")
    assert len(calls) == 2 * usual
    games = [moves for moves, _ in games_in("games.parquet")]
    assert [moves[:4] for moves in games] == 2 * listed
    assert len(set(games)) > 1500


@pytest.mark.parametrize("command", ["compare", "tournament"])
def test_each_is_played_from_both_sides(command):
    Path("long.txt").write_text("d4a9e4c11f4\nh8 i9\n")
    games = 8 if command == "compare" else 4
    ttt(command, "expert", "random", "--size", "15x15", "--openings", "long.txt", "-n", games, "--out", "games.sgf")
    lines = Path("games.sgf").read_text().splitlines()
    for players in ("PB[expert]PW[random]", "PB[random]PW[expert]"):
        for opening in (";B[dd];W[ai];B[ed];W[ck];B[fd]", ";B[hh];W[ii]"):
            assert sum(players in line and opening in line for line in lines) == 2


def test_a_seed_gives_the_same_games_on_any_threads_and_when_resumed():
    options = {"openings": "openings.txt", "n": 2_100_000, "seed": 1}
    whole = ttt_fast.simulate(out="games", threads=2, **options)
    assert whole.counts == ttt_fast.simulate(threads=1, **options).counts
    max(Path("games").iterdir()).unlink()
    with pytest.raises(InputError, match="openings"):
        ttt_fast.simulate(out="games", resume=True, **options | {"openings": [[0]]})
    assert ttt_fast.simulate(out="games", resume=True, **options).counts == whole.counts


def test_a_number_is_still_random_moves():
    assert ttt_json("compare", "first", "last", "--openings", "2")["openings"] == 2


def test_too_few_games_for_the_list_get_a_warning():
    assert "only the first 2 of the 3 openings" in ttt("simulate", "--openings", "openings.txt", "-n", 2).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [("4\n0 0\n", "line 2"), ("0 3 1 4 2\n", "the game is over"), ("\n", "no openings"), ("z9\n", "line 1")],
)
def test_a_bad_file(text, cause):
    Path("bad.txt").write_text(text)
    assert cause in ttt("simulate", "--openings", "bad.txt", status=2).stderr


def test_the_file_is_never_replaced():
    Path("list.csv").write_text("4\n")
    ttt("simulate", "--openings", "list.csv", "--out", "list.csv", "--force", status=2)
    assert Path("list.csv").read_text() == "4\n"


@pytest.mark.parametrize(("opponent", "openings"), [("first", ["4 0"]), ("minimax-1(first)", 0)])
def test_recorded_games_meet_what_only_the_board_loop_can_play(opponent, openings):
    ttt_fast.simulate("last", "first", openings=openings, n=1, out="one.parquet")
    ttt_fast.simulate("games:one.parquet", opponent, openings=openings, n=100, out="again.parquet")
    assert set(games_in("again.parquet")) == set(games_in("one.parquet"))
