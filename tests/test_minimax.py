"""`minimax-D[terms]` and `minimax-D[eval.py:value]`, held to a twin that prunes nothing."""

import pickle
import random
import threading
from pathlib import Path

import naive
import pytest
from helpers import assert_near, footer, read_position, ttt, wait_until
from hypothesis import given, settings
from hypothesis import strategies as st

import ttt_fast
from ttt_fast import InputError
from ttt_fast.bots.loading import players_of, policies_of
from ttt_fast.game import new_game
from ttt_fast.graph.positions import Positions
from ttt_fast.kernels.incremental.rollout import play_games
from ttt_fast.rules.parser import parse
from ttt_fast.rules.vocabulary import NAMED
from ttt_fast.runtime.threads import StoppedError, stopping_when

TEXTBOOK = "[mine2=2 mine3=5 theirs3=-4 column4=3]"
GRAVITY = {"variant": "gravity"}
EVALUATIONS = """
import numpy as np
import ttt_fast

@ttt_fast.jit
def value(board, corner=0.0, column=(0.0, 0.0)):
    total = corner * board[0, 0] + column[0] * (board[:, 1] == 1).sum() + column[1] * (board[:, 2] == 1).sum()
    board[:] = 0
    return total

@ttt_fast.jit
def faulty(board, how):
    if board[1, 1] != -1:
        return 0.0
    if how == 0:
        return board[3, 0] * 1.0
    if how == 1:
        raise ValueError("not this one")
    return np.nan if how == 2 else None

@ttt_fast.jit
def weights(board):
    return np.ones(9)

@ttt_fast.jit
def noisy(board):
    return np.random.random()

def plain(board):
    return 0
"""


@pytest.fixture(autouse=True)
def _evaluations():
    Path("eval.py").write_text(EVALUATIONS)


def offered(text, state):
    start = read_position(None, **state.options)
    (policy,) = policies_of(start, text)
    weights = policy.weights(Positions.of(start, read_position(state.text, **state.options)), float)
    return [cell for cell, weight in zip(state.empties, weights[:, 0], strict=True) if weight]


@st.composite
def searches(draw):
    """A position, and as deep a search as the twin can make there."""
    rows, columns, k = draw(
        st.sampled_from([(3, 3, 3), (3, 4, 2), (4, 4, 3), (4, 5, 4), (6, 7, 4), (5, 6, 5), (3, 7, 6), (3, 26, 20)])
    )
    empty = naive.State.empty(
        rows, columns, k, draw(st.sampled_from("XO")), draw(st.sampled_from([None, "gravity", "misere"]))
    )
    state = naive.random_state(empty, draw(st.integers(0, rows * columns)), random.Random(draw(st.integers(0, 999))))
    names = [f"{side}{n}" for side in ("mine", "theirs") for n in range(k + 1)]
    names += [*(f"column{n + 1}" for n in range(columns)), *map(str, range(0, rows * columns, 5))]
    weights = st.sampled_from(["1", "-1", "2", "0.1", "0.2", "-0.3", "1e9"])
    terms = draw(st.lists(st.tuples(st.sampled_from(names), weights), min_size=1, max_size=8))
    deepest = max(depth for depth in range(1, 9) if depth == 1 or len(state.open) ** depth < 3000)
    text = f"minimax-{max(deepest - draw(st.integers(0, 1)), 1)}[{' '.join(map('='.join, terms))}]"
    return text + draw(st.sampled_from(["", "(not(win, highest))"])), state


@given(searches())
@settings(max_examples=120)
@pytest.mark.slow
def test_it_offers_what_its_twin_does(search):
    assert offered(*search) == sorted(naive.moves(*search))


@pytest.mark.parametrize(
    ("size", "variant", "marks"), [((4, 4, 4), "gravity", 2), ((5, 4, 4), "gravity", 5), ((3, 4, 3), "misere", 3)]
)
@pytest.mark.slow
def test_deep_searches_which_meet_positions_again(size, variant, marks):
    state, chance = naive.State.empty(*size, variant=variant), random.Random(1)
    for depth in (6, 7, 8):
        search = (
            f"minimax-{depth}[mine1=1 mine2=3 theirs2=-2 theirs3=-7 column2=1]",
            naive.random_state(state, marks, chance),
        )
        assert offered(*search) == sorted(naive.moves(*search))


def test_with_no_weights_it_is_plain_minimax():
    for depth in (3, 4, 7):
        odds = [ttt_fast.exact(f"minimax-{depth}{terms}", "win", size="3x4").fractions for terms in ("", "[mine1=0]")]
        assert odds[0] == odds[1]


def test_a_win_that_is_near_ends_a_deep_search():
    played = ttt_fast.simulate(f"minimax-40{TEXTBOOK}", "first", moves="4455", n=9, by="length", **GRAVITY)
    assert [group.length for group in played.groups] == [3]


@pytest.mark.parametrize(("depth", "odds"), [(2, (0.638, 0.028, 0.334)), (4, (0.552, 0.012, 0.437))])
def test_the_odds_of_a_plain_c_program(depth, odds):
    assert_near(ttt_fast.simulate(f"10%: random, minimax-{depth}{TEXTBOOK}", n=4000, **GRAVITY), odds)


def test_each_side_has_its_own_weights_and_new_ones_do_not_compile():
    x, o = "30%: minimax-1[0=1], minimax-2[mine1=-1 theirs2=2]", "minimax-3[column1=-1 4=-2]"
    truth = naive.odds(x, o, naive.State())
    assert ttt_fast.exact(x, o).fractions == truth
    ttt_fast.simulate(o, n=1)
    compiled = len(play_games.signatures)
    assert_near(ttt_fast.simulate(x, o, n=5000), truth)
    assert len(play_games.signatures) == compiled


def test_score_takes_columns_too():
    assert offered("score[column2=1 4=-2]", naive.State()) == [1, 7]


@pytest.mark.slow
def test_a_compiled_evaluation_plays_as_the_same_weights_do_as_terms():
    for depth, variant in ((1, None), (2, "gravity"), (5, "misere")):
        function = f"win, first(minimax-{depth}[eval.py:value(corner=-0.5, column=[1.0, -2.0])])"
        terms = f"win, first(minimax-{depth}[0=-0.5 column2=1 column3=-2])"
        options = {"size": "3x4", "k": 3, "variant": variant}
        truth = ttt_fast.exact("block", terms, **options)
        assert ttt_fast.exact("block", function, **options).rates == pytest.approx(truth.rates, abs=1e-12)
        assert_near(ttt_fast.simulate("block", function, n=2000, **options), truth.rates)


def test_a_compiled_evaluation_can_be_swept_and_sent_to_a_cluster():
    template = "minimax-{d}[eval.py:value(corner={c}, column=[0.0, 0.0])]"
    swept = ttt_fast.sweep(template, "random", set={"d": [1, 2], "c": [-1.5, 1.5]})
    wanted = ttt_fast.sweep("minimax-{d}[0={c}]", "random", set={"d": [1, 2], "c": [-1.5, 1.5]})
    assert [row.rates for row in swept.rows] == [pytest.approx(row.rates) for row in wanted.rows]
    (player,) = players_of(read_position(), template.format(d=1, c=1.5))
    assert ttt_fast.exact(pickle.loads(pickle.dumps(player)), "random").rates == pytest.approx(swept.rows[1].rates)


def test_a_file_of_games_tells_one_evaluation_from_another_of_its_name():
    rules = "minimax-1[eval.py:value(corner=1.0, column=[0.0, 0.0])]"
    ttt_fast.simulate(rules, n=1, seed=1, out="before.parquet")
    Path("eval.py").write_text(EVALUATIONS.replace("return total", "return -total"))
    ttt_fast.simulate(rules, n=1, seed=1, out="after.parquet")
    assert footer("before.parquet") != footer("after.parquet")


@pytest.mark.parametrize("question", [ttt_fast.simulate, ttt_fast.exact])
@pytest.mark.slow
def test_a_fault_in_an_evaluation_names_the_board_that_it_was_given(question):
    for how, cause in enumerate(
        ["raised IndexError", "raised ValueError: not this one", "returned NaN", "returned None"]
    ):
        with pytest.raises(InputError, match=rf"(?s)eval.py:faulty\({how}\) {cause}.*\[[-01, ]+\], \[-?[01], -1, "):
            question("first", f"minimax-2[eval.py:faulty({how})]")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("minimax-2[.X*=1]", "Only score takes a shape"),
        ("minimax-2[temperature=1]", "Only score takes a temperature"),
        ("minimax-2[column4=1]", "columns 1 to 3"),
        ("minimax-2[]", "needs a term"),
        ("minimax-2[mine2=1e17 mine1=0.001]", "too many digits"),
        ("mcts-2[mine2=1]", "Only score and minimax-D"),
        ("score[eval.py:value]", "Only minimax-D takes a function"),
        ("minimax-2[eval.py]", "eval.py:value"),
        ("minimax-2[eval.py:value", "never closed"),
        ("minimax-2[eval.py:value mine2=1]", "Name a function as in"),
        ("minimax-2[other.py:value]", "no .*file other.py"),
        ("minimax-2[eval.py:plain]", "@ttt_fast.jit"),
        ("minimax-2[eval.py:weights]", "must return a number"),
        ("minimax-2[eval.py:noisy]", "random numbers"),
    ],
)
def test_mistakes(text, cause):
    with pytest.raises(InputError, match=cause):
        ttt_fast.tournament(text, "random")


@pytest.mark.parametrize("limits", [{"forfeit": True}, {"move_seconds": 1}])
def test_the_limits_on_bots_leave_an_evaluation_alone(limits):
    rules = "minimax-1[eval.py:value(corner=1.0, column=[0.0, 0.0])]"
    assert ttt_fast.compare(rules, "random", **limits).margin == ttt_fast.compare(rules, "random").margin


def test_terms_that_count_for_nothing_are_named_once():
    done = ttt("sweep", "minimax-1[mine3={w} mine2=1e9 4=1e-9 theirs3=0]", "random", "--set", "w=1,2")
    assert done.stderr.count("count for nothing: mine3, 4\n") == 1


@pytest.mark.parametrize("name", NAMED)
def test_a_named_strategys_terms_get_no_warning(name, caplog):
    parse(name, new_game())
    assert not caplog.text


def test_a_minus_sign_may_stand_before_a_weight_that_is_swept_below_0():
    row, _ = ttt_fast.sweep("minimax-2[mine1=-{w}]", "random", set={"w": [-1, 1]}).rows
    assert row.rates == pytest.approx(ttt_fast.exact("minimax-2[mine1=1]", "random").rates)


def test_the_command_refuses_to_write_over_the_evaluation():
    Path("eval.py").rename("eval.csv.py")
    Path("out.csv").symlink_to("eval.csv.py")
    rules = "minimax-1[eval.csv.py:value(corner=1.0, column=[0.0, 0.0])]"
    assert "reads" in ttt("simulate", rules, "-n", 1, "--out", "out.csv", "--force", status=2).stderr


def test_a_deep_search_stops_when_it_is_told_to():
    ttt_fast.simulate("minimax-1[mine1=1]", n=1)
    threads = threading.active_count()
    with pytest.raises(StoppedError), stopping_when(lambda: True):
        ttt_fast.simulate("minimax-64[mine2=1]", size="26x26", n=4)
    wait_until(lambda: threading.active_count() <= threads)
