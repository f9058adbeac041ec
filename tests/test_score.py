"""The rule `score[...]` against its naive twin."""

import math
import random
import re
from pathlib import Path

import naive
import pytest
from helpers import assert_near, games_in, simulate_on
from test_rules import assert_agrees

import ttt_fast
from ttt_fast import InputError
from ttt_fast.game import Game
from ttt_fast.kernels.incremental.rollout import play_games
from ttt_fast.rules.parser import parse
from ttt_fast.simulation.asking import AskingLoop
from ttt_fast.simulation.loops import BoardLoop

GAMES = [(3, 3, 3), (3, 3, 2), (3, 9, 3), (6, 5, 4), (9, 9, 5), (8, 8, 5), (4, 13, 7), (15, 15, 5), (26, 3, 12)]


def random_terms(chance, rows, columns, k):
    def side():
        marks = "".join(chance.choices("..XO", k=chance.choice([0, 1, 1, 2, 2, 3, 5])))
        return (marks + "|" * chance.choice([0, 0, 0, 1, 2]))[:5]

    kinds = [
        lambda: f"{chance.choice(['mine', 'theirs'])}{chance.randrange(min(k, 4))}",
        lambda: f"{side()[::-1]}*{side()}",
        lambda: f"{side()[::-1]}*{side()}",
        lambda: str(chance.randrange(rows * columns)),
    ]
    kinds = chance.sample(kinds, chance.randint(1, 4))
    weights = ["1", "-1", "2", "0.1", "0.2", "0.3", "-0.000001", "1e6", "-7.25"]
    return " ".join(f"{chance.choice(kinds)()}={chance.choice(weights)}" for _ in range(chance.randint(1, 12)))


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_random_terms_on_random_boards(game):
    chance, cells = random.Random(str(game)), game[0] * game[1]
    for _ in range(max(400 // cells, 3)):
        depths = sorted(chance.choices(range(min(cells, 60)), k=3))
        states = [naive.random_state(naive.State.empty(*game), marks, chance) for marks in depths]
        inner = chance.choice(["", "", "(not(center))", "(edge, corner)", "(win)"])
        assert_agrees(f"score[{random_terms(chance, *game)}]{inner}", states)


@pytest.mark.parametrize("game", GAMES[:7])
@pytest.mark.slow
def test_every_move_of_simulated_games_is_one_that_the_twin_would_play(game):
    chance = random.Random(str(game))
    lists = ["score[{}]", "win, block, score[{}]", "gt<4: random, score[{}]", "lt=3: corner, score[{}](score[{}])"]
    for number in range(3):
        x, o = (each.format(*(random_terms(chance, *game) for _ in "12")) for each in chance.sample(lists, 2))
        state = naive.State.empty(*game, first="XO"[number % 2])
        ttt_fast.simulate(x, o, **state.options, n=2, out=f"{number}.parquet")
        moves, winner = games_in(f"{number}.parquet")[1]  # the second game, so that the first must be forgotten
        for cell in moves:
            assert cell in naive.moves(x if state.me == "X" else o, state), (x, o, state.text)
            state = state.play(cell)
        assert naive.result(state) == ("draw", "x", "o")[winner]


def test_potential_is_one_case_of_it():
    same = "score[mine0=10 mine1=30 mine2=90 theirs0=9 theirs1=27 theirs2=81]"
    assert ttt_fast.exact(same, "random").fractions == ttt_fast.exact("potential", "random").fractions
    counts = [ttt_fast.simulate(f"20%: random, {each}", n=5000, seed=1).counts for each in (same, "potential")]
    assert counts[0] == counts[1]


def test_exact_odds_and_games_agree_with_the_twin():
    x, o = "10%: random, score[mine1=1 theirs2=5 0=0.5]", "win, score[O*=1, |*|=2,\n.*X=-1]"
    odds = naive.odds(x, o, naive.State())
    assert ttt_fast.exact(x, o).fractions == odds
    assert_near(ttt_fast.simulate(x, o, n=100_000), odds)


def test_equal_sums_tie_exactly():
    groups = ttt_fast.exact("score[0=0.1 0=0.2 1=0.3 2=0.299999 mine0=0 *|||||=0]", by="opening").groups
    assert [group.cell for group in groups] == [0, 1]


@pytest.mark.parametrize("loop", [BoardLoop, AskingLoop])
def test_a_temperature_samples_by_the_exponential_of_the_score(loop):
    strategy = "score[mine0=1.5 0=-2 temperature=2](not(8))"
    terms = parse(strategy, Game(3, 3, 3)).items[0].score.terms
    weights = {cell: math.exp(naive.score(terms, naive.State(), cell) / 2) for cell in range(8)}
    groups = simulate_on(loop, strategy, "random", n=50_000, by="opening").groups
    expected = {cell: weight / sum(weights.values()) for cell, weight in weights.items()}
    assert {group.cell: group.share for group in groups} == pytest.approx(expected, abs=0.01)
    with pytest.raises(InputError, match="samples its moves"):
        ttt_fast.exact(strategy)


def test_new_weights_compile_nothing():
    ttt_fast.simulate("score[mine1=1]", size="7x7", k=5, n=1)
    compiled = len(play_games.signatures)
    ttt_fast.simulate("score[.XX*=1e9 temperature=0.5], score[theirs1=0.000001]", "potential", size="9x8", k=4, n=1)
    assert len(play_games.signatures) == compiled


def test_numbers_in_the_brackets_of_potential_are_pointed_to_score(caplog):
    ttt_fast.exact("potential(1,6,8)")
    assert "score[" in caplog.text


def test_audits_exports_and_sweeps_take_it():
    own = "win, block, score[mine0=1 theirs0=1 mine1=1 theirs1=1 mine2=1 4=9]"
    assert ttt_fast.audit(own).x.losing_games == ttt_fast.audit("win, block, center, " + own).x.losing_games
    weights = "score[mine0=10 mine1=30 mine2={w} theirs0=9 theirs1=27 theirs2=81]"
    (row,) = ttt_fast.sweep(weights, "random", set="w=90").rows
    assert row.rates == pytest.approx(ttt_fast.exact("potential", "random").rates)
    for name, rules in (("named", "potential"), ("spelled", weights.format(w=90))):
        Path("rules").write_text(rules)
        ttt_fast.export("@rules", to="c", out=f"{name}.h")
    assert Path("named.h").read_text() == Path("spelled.h").read_text()


def test_its_text_parses_back_to_it():
    rules = parse("win, SCORE [mine_2 = 1e2, .xx*|=-.5 # a note\n 4=+3 temperature=1E-3](corner)", Game(3, 3, 3))
    assert str(rules) == "win, score[mine2=100 .XX*|=-0.5 4=3 temperature=0.001](corner)"
    assert parse(str(rules), Game(3, 3, 3)) == rules


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("score", 6, "expected its terms"),
        ("score[]", 6, "needs a term"),
        ("score[mine1=1", 6, "never closed"),
        ("score[mine1]", 7, "expected TERM=WEIGHT"),
        ("score[mine1=1 min2=3]", 15, "unknown term 'min2'"),
        ("score[mine1=a]", 13, "expected a weight"),
        ("score[mine1={a}]", 13, "`ttt tune` fill such a name"),
        ("score[mine1=1,5]", 15, "A space or a comma ends a term"),
        ("score[XX=1]", 7, "one \\*, for the cell"),
        ("score[X*X*=1]", 7, "this has 2"),
        ("score[X_*=1]", 7, "made of"),
        ("score[XXXXXX*=1]", 7, "at most 5 places"),
        ("score[9=1]", 7, "cells 0 to 8"),
        ("score[temperature=-1]", 19, "0 or more"),
        ("score[temperature=1 temperature=2]", 21, "given twice"),
        ("score[mine1=1e15 mine2=0.000001]", 6, "too many digits"),
        ("score[4=1e-50]", 6, "at most 40 decimal places"),
        ("win[mine1=1]", 4, "Only score and minimax-D take weights"),
    ],
)
def test_a_bad_term_gets_a_caret_and_a_cause(text, column, cause):
    with pytest.raises(InputError) as error:
        parse(text, Game(3, 3, 3))
    assert re.match(f"line 1, column {column}: .*{cause}", str(error.value))
    assert str(error.value).endswith("\n  " + " " * (column - 1) + "^")


def test_the_largest_weights_that_are_allowed_still_add_up():
    states = [naive.random_state(naive.State.empty(9, 9, 5), marks, random.Random(1)) for marks in (0, 20, 50)]
    for sign in "+-":
        assert_agrees(f"score[mine0={sign}1e10 theirs1={sign}1e10 .*.={sign}4e10 X*=0.000001]", states)
    with pytest.raises(InputError, match="the limit is 256"):
        parse(f"score[{'0=1 ' * 257}]", Game(3, 3, 3))
