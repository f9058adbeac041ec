"""Exact work on only the positions that are reached."""

import random
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from helpers import ROOT, assert_near, read_position, ttt, ttt_json

import ttt_fast
from ttt_fast import TooLargeError
from ttt_fast.bots.function_bot import FunctionBot
from ttt_fast.bots.loading import policies_of
from ttt_fast.graph import dense, reachable
from ttt_fast.graph.estimate import Estimator

LIVELIEST = "win, block, liveliest"
PAIRED = "KAHALFBBIJCG.ICFGDDJLEHEK"
PAIRS = [(a, b) for a in range(25) for b in range(25) if a != b and PAIRED[a] == PAIRED[b]]


def pairing(board, without=""):
    for a, b in PAIRS:
        if board[a] == "X" and board[b] == "." and PAIRED[a] != without:
            return b
    return board.index(".")


def leaning(board):
    return {cell: 1 + cell % 3 for cell in board.open[:3]}


@ttt_fast.batch
def last_open(boards):
    return boards[0].size - 1 - (boards.reshape(len(boards), -1)[:, ::-1] == 0).argmax(1)


@pytest.fixture
def on_both(monkeypatch):
    """Asks a question of the dense graph, and then of the other."""

    def ask(question):
        first = question()
        with monkeypatch.context() as patch:
            patch.setattr(dense, "MAX_GRAPH_PLACES", 0)
            patch.setattr(reachable, "_MOVES_A_STEP", 3000)
            return first, question()

    return ask


STARTS = [
    {},
    {"first": "o", "moves": "4"},
    {"size": "3x4", "moves": "5 0 6"},
    {"size": "4x4", "k": 3, "moves": "0 15 5 10"},
]
IN_PYTHON = pytest.param(leaning, marks=pytest.mark.slow)
PLAYERS = ["win, block", "30%: first, expert", "minimax-2", IN_PYTHON, last_open]


@pytest.mark.parametrize("start", STARTS, ids=str)
@pytest.mark.parametrize("player", PLAYERS, ids=lambda each: getattr(each, "__name__", each))
def test_both_graphs_give_the_same_odds(on_both, player, start):
    def figures():
        found = [ttt_fast.exact(player, "win", by=by, **start) for by in ("length", "opening")]
        found = [[each.length or each.cell, each.share, *each.rates] for result in found for each in result.groups]
        for how in ("play", "against"):
            found += [[move.cell, 0, *move.rates] for move in ttt_fast.best(**start, **{how: player}).moves]
        return np.array(found)

    np.testing.assert_allclose(*on_both(figures), atol=1e-12)


@pytest.mark.parametrize("start", STARTS, ids=str)
@pytest.mark.parametrize(
    "player", ["weighted", "win, first", IN_PYTHON], ids=lambda each: getattr(each, "__name__", each)
)
def test_both_graphs_give_the_same_audit(on_both, player, start):
    whole, reached = on_both(partial(ttt_fast.audit, player, **start))
    assert reached.complete
    for one, other in ((whole.x, reached.x), (whole.o, reached.o)):
        for name in ("unbeatable", "losing_games", "losing_classes", "examples", "worst_case_fraction"):
            assert getattr(one, name) == getattr(other, name), name
        assert one.worst_case_loss == pytest.approx(other.worst_case_loss)
        assert other.unbeatable or (other.mistake_count, other.fatal_moves) == (None, None)


def test_both_graphs_write_the_same_table(on_both):
    def rows():
        ttt_fast.exact("weighted", "win", out="odds.parquet", force=True)
        return pq.read_table("odds.parquet").sort_by("board")

    whole, reached = on_both(rows)
    assert whole.equals(reached)


@pytest.mark.parametrize(
    ("x", "o", "size", "k", "wins"),
    [
        ("weighted", "weighted", 5, 4, (0.700063330094, 0.212514820214)),
        ("weighted", "random", 5, 4, (0.999011355034, 0.000651973390)),
        (LIVELIEST, LIVELIEST, 8, 4, (0.847916666667, 0.152083333333)),
        pytest.param("weighted", "weighted", 6, 4, (0.664715936927, 0.305626310238), marks=pytest.mark.slow),
        pytest.param(LIVELIEST, LIVELIEST, 6, 5, (0.776140774414, 0.186747654279), marks=pytest.mark.slow),
    ],
)
def test_odds_that_reachable_c_gives(x, o, size, k, wins):
    rates = ttt_fast.exact(x, o, size=size, k=k).rates
    assert (rates.x, rates.o, sum(rates)) == pytest.approx((*wins, 1), abs=2e-12)


def test_the_largest_board():
    players = "win, block, 10%: first(last), first", "win, block, last"
    options = {"size": "26x26", "k": 3}
    assert_near(ttt_fast.simulate(*players, n=20_000, **options), ttt_fast.exact(*players, **options).rates)
    (only,) = ttt_fast.exact("first", size="26x26", by="length").groups
    assert (only.length, only.rates.x) == (105, 1)  # down the first column


@pytest.mark.slow
def test_random_play_comes_from_the_census():
    assert ttt_fast.exact("random", size="5x5", k=5).fractions.draw == Fraction(781594, 1300075)


def test_the_census_gives_what_the_passes_do(on_both):
    for by in ("length", "opening"):
        passes, census = on_both(partial(ttt_fast.exact, "random", moves="0", by=by))
        assert passes.groups == census.groups


def test_counts_go_on_as_pythons_integers(on_both, monkeypatch):
    monkeypatch.setattr(reachable, "_LONG_COUNT", 100)
    whole, reached = on_both(lambda: ttt_fast.audit("win", size="3x4", side="o").o)
    assert (whole.losing_games, whole.losing_classes) == (reached.losing_games, reached.losing_classes)
    start = read_position(size="5x5")
    graph = reachable.ReachableGraph(start, tuple(policies_of(start, "first", "first")))
    assert graph._next_layer(0, np.array([[5]])).finish().dtype == np.object_


@pytest.mark.slow
def test_every_loss_on_5x5():
    assert ttt_fast.audit("weighted", size="5x5", k=4, side="x").x.losing_games == 2_038_145_340_192


@pytest.mark.slow
def test_a_pairing_is_proved_and_needs_every_pair():
    audit = partial(ttt_fast.audit, size="5x5", moves=[20, 4, 1, 3, 6, 7], side="o", seconds=1000)
    assert audit(pairing).o.unbeatable
    assert audit(partial(pairing, without="E")).o.examples[0][::2] == (21, 22, 23, 24)


def test_verdicts_are_exact_only_if_asked():
    options = "--size", "5x5", "-k", 4, "-n", 100
    assert ttt_json("compare", "weighted", "first", *options)["method"] == "simulation"
    assert ttt_json("compare", "weighted", "first", *options, "--exact")["method"] == "exact"
    assert ttt_json("tournament", "weighted", "first", *options, "--exact")["method"] == "exact"
    (row,) = ttt_json("sweep", "weighted", *options, "--exact")["rows"]
    assert row["rates"]["x"] == pytest.approx(0.700063330094)
    assert "give one" in ttt("compare", "win", "block", "--exact", "--sample", status=2).stderr
    assert "samples" in ttt("compare", "mcts-5", "block", "--exact", status=2).stderr


def test_an_audit_from_a_board_in_text_and_plot():
    text = ttt("audit", "first", "--size", "5x5", "-k", 3, "--moves", "12 0", "--plot", "a.svg").stdout
    assert "from O..../...../..X../...../....." in text
    assert "A loss in 3 moves\n" in text
    assert "lost from the start" not in text + Path("a.svg").read_text()


@pytest.mark.parametrize("seconds_before_estimate", [0, 1e9])
def test_work_that_will_not_fit_is_refused_by_an_estimate_or_else_in_time(monkeypatch, seconds_before_estimate):
    monkeypatch.setattr(reachable, "free_memory", lambda: 10**8)
    monkeypatch.setattr(reachable, "_SECONDS_BEFORE_ESTIMATE", seconds_before_estimate)
    with pytest.raises(TooLargeError, match=r"0\.1 GB .* in \d+ moves.*ttt simulate") as refusal:
        ttt_fast.exact("win", size="7x7")
    assert ("estimate" in str(refusal.value)) == (not seconds_before_estimate)


@pytest.mark.slow
def test_a_proof_that_will_not_fit_becomes_a_hunt(monkeypatch):
    found = ttt_fast.audit(pairing, size="5x5", side="o", seconds=0.3)
    assert (found.complete, found.o.unbeatable, "seconds" in found.why_incomplete) == (False, None, True)
    assert found.o.games > 0
    monkeypatch.setattr(FunctionBot, "most_asked", 1000)
    assert "more than 1,000" in ttt_fast.audit(pairing, size="5x5", side="o", seconds=1).why_incomplete


def test_a_start_that_is_already_a_dead_draw():
    options = {"start": "XO......./XO......./OX.......", "k": 9}
    assert [group.rates.draw for group in ttt_fast.exact("first", by="opening", **options).groups] == [1]
    assert {move.rates.draw for move in ttt_fast.best(options["start"], k=9, against="first").moves} == {1}


def test_a_bot_that_seldom_samples_is_found_out():
    chance = random.Random(1)
    with pytest.raises(ttt_fast.InputError, match="samples"):
        ttt_fast.exact(lambda board: board.open[chance.random() < 0.05], "last", size="5x5", k=4)


def test_the_estimate_is_near_the_truth():
    start = read_position(size="4x4")
    layers = list(Estimator(start, tuple(policies_of(start, "random", "random")), hopeful=()).layers())
    assert layers[:7] == pytest.approx([1, 16, 240, 1680, 10920, 43680, 160160])
    assert sum(layers) == pytest.approx(9_062_619, rel=0.1)


def test_the_table_of_named_strategies_is_current():
    for row in pq.read_table(ROOT / "results/5x5/named.parquet").to_pylist():
        if {row["x"], row["o"]} <= {"weighted", "expert"}:
            rates = ttt_fast.exact(row["x"], row["o"], size="5x5", k=4).rates
            assert list(rates) == pytest.approx([row["rates_x"], row["rates_draw"], row["rates_o"]])
