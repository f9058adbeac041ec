"""`tune` finds what can be known to be best, and its final score is honest."""

import signal
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from helpers import footer, started, ttt, ttt_json, wait_until

import ttt_fast
from ttt_fast import InputError
from ttt_fast.matches.ranges import read_range
from ttt_fast.matches.trials import Trials

ERRORS = "{p}%: random, expert"
OPENING = "lt=1: {cell}, win, block"


def test_an_exact_tuning_finds_the_best_of_a_few_values():
    margins = [ttt_fast.compare(OPENING.format(cell=cell), "win, block").margin for cell in range(9)]
    found = ttt_fast.tune(OPENING, set="cell=0:8:1", against="win, block", seed=1)
    assert (found.method, found.games, found.interval) == ("exact", None, None)
    assert found.values == {"cell": np.argmax(margins)} and found.strategy == "lt=1: 4, win, block"
    assert found.score == pytest.approx(max(margins))


@pytest.mark.slow
def test_the_score_is_the_mean_over_the_opponents():
    found = ttt_fast.tune(ERRORS, set={"p": (0, 100)}, against=["random", "weighted"], seed=1)
    margins = [ttt_fast.compare("expert", opponent).margin for opponent in ("random", "weighted")]
    assert found.values == {"p": 0}
    assert [each.score for each in found.against] == pytest.approx(margins)
    assert found.score == pytest.approx(np.mean(margins))


def test_a_functions_arguments_are_its_settings():
    def leaning(board, centre):
        return {cell: 10**centre if cell == 4 else 1 for cell in board.open}

    found = ttt_fast.tune(leaning, set={"centre": (-3, 3)}, against="random", sample=True, rounds=12, seed=1)
    assert found.values["centre"] > 1 and found.strategy.endswith(f"leaning(centre={found.values['centre']})")


def test_a_seed_and_rounds_repeat_on_any_threads():
    one, two = (
        ttt_fast.tune(ERRORS, set="p=0:100", against="expert", size="5x5", k=4, rounds=15, seed=1, threads=threads)
        for threads in (1, 2)
    )
    assert (one.rounds, one.values, one.score) == (two.rounds, two.values, two.score)
    assert len(one.rounds) == 15 and one.method == "simulation" and one.values["p"] < 5


def test_the_final_score_is_not_the_luck_of_the_search():
    """Every candidate is the opponent itself, so the luckiest one would seem to win."""
    runs = [
        ttt_fast.tune("{p}%: win, win", set="p=0:100", against="win", sample=True, rounds=3, seed=seed, threads=1)
        for seed in range(60)
    ]
    assert sum(run.interval[0] <= 0 <= run.interval[1] for run in runs) >= 53
    assert abs(np.mean([run.score for run in runs])) < 0.03


def test_it_stops_in_time():
    found = ttt_fast.tune("{p}%: win, win", set="p=0:100", against="win", sample=True, seconds=2)
    assert 1.5 < found.seconds < 2.5


@pytest.mark.parametrize("seconds", [0.2, 0.3, 1])
def test_slow_games_are_made_to_fit_the_time(seconds):
    """On the tests' clock, a round of 16 games a match takes 0.17 seconds."""
    found = ttt_fast.tune("{p}%: mcts-2", set="p=0:100", against=["win", "block"], seconds=seconds, seed=1)
    assert found.rounds and found.games and found.seconds < 1.1 * seconds


def test_a_bot_that_is_too_slow_for_exact_scores_is_tuned_by_games():
    def leaning(board, centre):
        return {cell: centre if cell == 4 else 1 for cell in board.open}

    found = ttt_fast.tune(leaning, set="centre=1:9", against="random", seconds=1, seed=1)
    assert found.method == "simulation" and found.seconds < 1.1


@pytest.mark.slow
def test_it_says_when_it_found_nothing_better_than_it_began_with():
    exact = ttt_fast.tune(OPENING, set="cell=0:8:1", against="win, block", seed=1)
    assert (exact.improved, exact.initial_score) == (False, exact.score)
    question = "tune", "{p}%: win, win", "--set", "p=0:100", "--against", "win", "--rounds", 3, "--seed", 1
    assert ttt(*question).stdout.startswith("Nothing was found that is better than the middle of the ranges")
    assert ttt(*question, "--sample").stdout.startswith("Nothing was shown to be better")
    better = ttt_fast.tune(ERRORS, set="p=0:100", against="random", seed=1)
    assert better.improved
    assert better.initial_score == pytest.approx(ttt_fast.compare(ERRORS.format(p=50), "random").margin)


def test_an_interrupted_call_has_the_values_so_far(monkeypatch):
    two_rounds = ttt_fast.tune(ERRORS, set="p=0:100", against="random", rounds=2, seed=1)
    score, turns = Trials.of, iter([False, False, True])

    def interrupted_in_round_three(*arguments):
        if next(turns):
            raise KeyboardInterrupt
        return score(*arguments)

    monkeypatch.setattr(Trials, "of", interrupted_in_round_three)
    with pytest.raises(KeyboardInterrupt) as raised:
        ttt_fast.tune(ERRORS, set="p=0:100", against="random", seed=1, out="rounds.parquet")
    assert pq.read_table("rounds.parquet").equals(two_rounds.to_arrow()) and footer("rounds.parquet")["interrupted"]
    assert raised.value.__notes__ == [f"After round 2, the values found give:\n{two_rounds.strategy}"]


@pytest.mark.slow
def test_ctrl_c_prints_the_values_so_far_and_writes_the_rounds():
    Path("bot.py").write_text(
        "import pathlib, time\n"
        "def choose(board, a):\n"
        "    pathlib.Path(f'tried {a}').touch()\n"
        "    if len(list(pathlib.Path().glob('tried *'))) > 25:\n"
        "        pathlib.Path('stuck').touch()\n"
        "        time.sleep(600)\n"
        "    return board.open[0]\n"
    )
    options = "--set", "a=0:1", "--against", "last", "--sample", "--rounds", 99, "--out", "rounds.parquet"
    tuning = started("tune", "bot.py:choose({a})", *options)
    wait_until(Path("stuck").exists)
    tuning.send_signal(signal.SIGINT)
    assert "the values found give:\nbot.py:choose(0." in tuning.communicate()[1] and tuning.returncode == 130
    assert pq.read_table("rounds.parquet")["round"].to_pylist() == [1, 2]
    assert not list(Path().glob(".rounds*"))


def test_players_with_no_randomness_are_pointed_to_openings():
    question = "tune", "lt=1: {cell}, first", "--set", "cell=0:8:1", "--against", "last", "--sample", "--rounds", 2
    assert "--openings" in ttt(*question).stdout
    assert "--openings" not in ttt(*question, "--openings", 4).stdout


@pytest.mark.slow
def test_the_command_reads_a_file_and_writes_a_table_and_a_plot():
    Path("mine.txt").write_text("# errs {p} times in 100\n{p}%: random\nexpert\n")
    found = ttt_json(
        "tune", "@mine.txt", "--set", "p=0:50", "--against", "expert", "--out", "rounds.parquet", "--plot", "rounds.svg"
    )
    assert found["values"] == footer("rounds.parquet")["values"] == {"p": 0}
    assert ttt_fast.compare(found["strategy"], "expert").margin == found["score"] == 0
    assert pq.read_table("rounds.parquet").num_rows == len(found["rounds"])
    assert "<svg" in Path("rounds.svg").read_text()


@pytest.mark.parametrize(
    ("given", "values"),
    [("0:100", [0, 50, 100]), ("1:1e4", [1, 100, 10_000]), ("-1:1", [-1, 0, 1]), ("1:6:2", [1, 3, 5])],
)
def test_the_ends_and_the_middle_of_a_range(given, values):
    assert [read_range("a", given).value_at(share) for share in (-0.1, 0.5, 1.1)] == values


@pytest.mark.parametrize(
    ("strategy", "options", "cause"),
    [
        (ERRORS, {"set": "p=0:100", "against": ()}, "needs an opponent"),
        (ERRORS, {}, "needs a setting"),
        (ERRORS, {"set": "q=0:1"}, "does not have {q}"),
        (ERRORS, {"set": "p=1,2,3"}, "needs a range"),
        (ERRORS, {"set": "p=5:5"}, "from a lower number to a higher"),
        (ERRORS, {"set": "p=0:200"}, "with p=200"),
        ("minimax-{d}", {"set": "d=1:6"}, "needs a step"),
        ("minimax-{d}", {"set": "d=1:5"}, "needs a step"),
        ("score[mine1={a} mine2={b}]", {"set": "a=0:1"}, "fill such a name from --set"),
    ],
)
def test_a_bad_question_names_its_cause(strategy, options, cause):
    with pytest.raises(InputError) as refusal:
        ttt_fast.tune(strategy, **{"against": "random", **options})
    assert cause in str(refusal.value)


def test_a_range_has_one_type():
    assert {type(read_range("a", "0:1:0.5").value_at(share)) for share in (0, 0.5, 1)} == {float}


@pytest.mark.parametrize(("given", "middle"), [("0:1e30:1e29", 5 * 10**29), ((-1, 0.00012345678901234567), -0.4999)])
def test_a_range_with_many_digits(given, middle):
    assert read_range("a", given).value_at(0.5) == middle
