import os
import sys
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from itertools import count, cycle
from pathlib import Path

import naive
import numpy as np
import pytest
from helpers import assert_near, games_in, ttt, ttt_json

import ttt_fast
from ttt_fast import InputError


def first_open(board):
    return board.index(".")


def any_open(board):
    return [cell for cell, mark in enumerate(board) if mark == "."]


def leaning(board):
    first, *rest = any_open(board)
    return {first: 0.3 + 0.7 / (len(rest) + 1), **dict.fromkeys(rest, 0.7 / (len(rest) + 1))}


@pytest.mark.parametrize(
    ("bot", "rules"),
    [
        (first_open, "first"),
        (any_open, "random"),
        (leaning, "30%: first"),
        (lambda b: np.array(any_open(b))[-1], "last"),
    ],
)
@pytest.mark.slow
def test_a_bot_works_wherever_its_rules_do(bot, rules):
    odds = ttt_fast.exact(rules, "win").rates
    assert ttt_fast.exact(bot, "win").rates == pytest.approx(odds)
    assert_near(ttt_fast.simulate(bot, "win", seed=1), odds)
    assert len({ttt_fast.simulate(bot, "win", n=1000, seed=1, threads=threads).counts for threads in (1, 2)}) == 1
    assert_near(ttt_fast.simulate(bot, seed=1, start="....O...."), ttt_fast.exact(rules, start="....O....").rates)
    assert ttt_fast.best("X........", against=bot).best == ttt_fast.best("X........", against=rules).best
    assert ttt_fast.audit(bot).o.losing_classes == ttt_fast.audit(rules).o.losing_classes
    assert len({round(each.score, 9) for each in ttt_fast.tournament(bot, rules).standings}) == 1


@pytest.mark.parametrize(
    "answer", [np.array, lambda cell: {np.int8(cell): np.array(0.5)}, lambda cell: (np.array(cell) for _ in range(20))]
)
def test_an_array_with_no_dimensions_is_a_number(answer):
    assert ttt_fast.exact(lambda b: answer(b.open[0]), "win").fractions == ttt_fast.exact("first", "win").fractions


@pytest.mark.parametrize("question", [ttt_fast.exact, ttt_fast.simulate])
@pytest.mark.slow
def test_a_bot_is_asked_about_the_positions_that_it_can_meet_and_no_others(question):

    def bot(board):
        with open("asked", "a") as log:
            print(board, file=log)
        return any_open(board)

    question(bot, "win, block")
    asked = Counter(Path("asked").read_text().split())
    met = set()
    for moves, _, _ in naive.games("random", "win, block", naive.State()):
        state = naive.State()
        for cell in moves:
            met.add(state.board if state.me == "X" else "." * 9)
            state = state.play(cell)
    assert set(asked) == met
    assert set(asked.values()) == {2}


def test_a_bot_that_meets_few_positions_plays_on_a_large_board():
    ttt_fast.simulate(first_open, "last", size="19x19", k=19, n=5, out="bot.parquet")
    ttt_fast.simulate("first", "last", size="19x19", k=19, n=5, out="rules.parquet")
    assert games_in("bot.parquet") == games_in("rules.parquet")


def throw(error):
    raise error


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        (lambda board: 4, r"played 4 on the board .{3}/.X./.{3} \(X to move\)\. That cell is taken"),
        (lambda board: count(), "more than 100,000 cells"),
        (lambda board: cycle(board.open), "more than 100,000 cells"),
        (lambda board: range(10**15), "more than 100,000 cells"),
        (lambda board: np.array(4.0), "returned 4.0"),
        (lambda board: np.array(True), "returned True"),
        (lambda board: throw(BaseException("odd")), "raised BaseException: odd"),
        (lambda board: (throw(GeneratorExit()) for _ in board), "raised GeneratorExit"),
        (ttt_fast.batch(lambda boards: throw(BaseException("odd"))), "raised BaseException: odd"),
        (lambda board: throw(KeyboardInterrupt()), "raised KeyboardInterrupt"),
        (lambda board: 9, "played 9.*0 to 8"),
        (lambda board: -1, "played -1"),
        (lambda board: None, "returned None"),
        (lambda board: "4", "returned '4'"),
        (lambda board: True, "returned True"),
        (lambda board: [], r"returned \[\]"),
        (lambda board: {0: 2, 1: -1}, "returned"),
        (lambda board: {0: float("nan")}, "returned"),
        (lambda board: {0: Decimal("NaN")}, "returned"),
        (lambda board: {0: Decimal("sNaN")}, "returned"),
        (lambda board: {0: Decimal("Infinity")}, "returned"),
        (lambda board: {0: "1"}, "returned"),
        (lambda board: {0: 1j}, "returned"),
        (lambda board: board[99], r"raised IndexError.*test_bots.py, line.* board \.\.\./"),
    ],
)
def test_a_bad_bot_is_reported_with_its_board(bot, cause):
    with pytest.raises(InputError, match=cause):
        ttt_fast.simulate(bot, "random")


@pytest.mark.slow
def test_a_bot_in_a_file():
    Path("helper.py").write_text("EMPTY = '.'")
    Path("bot.py").write_text(
        "from helper import EMPTY\ndef choose(board):\n    print('thinking')\n    return board.index(EMPTY)\n"
    )
    Path("broken.py").write_text("def choose(:")
    assert ttt_json("exact", "bot.py:choose", "random")["rates"] == ttt_json("exact", "first", "random")["rates"]
    Path("odd.py").write_text("raise BaseException('odd')")
    for strategy, cause in [
        ("odd.py:f", "cannot load odd.py: BaseException: odd"),
        ("bot.py", "bot.py:choose"),
        ("bot.py:pick", "no function"),
        ("no.py:f", "no bot file"),
        ("broken.py:f", "SyntaxError"),
    ]:
        assert cause in ttt("exact", strategy, status=2).stderr


@pytest.mark.parametrize(
    "source",
    ["go()\ndef choose(b): return pick(b)", "def choose(b):\n go()\n return pick(b)"],
    ids=["in its file", "in its function"],
)
@pytest.mark.slow
def test_a_bot_that_changes_folder_moves_only_its_own_paths(source):
    Path("mine").mkdir()
    Path("mine/bot.py").write_text(
        "import os, pathlib\n"
        "def go(): os.chdir(os.path.dirname(__file__))\n"
        "def pick(b): return b.open[int(pathlib.Path('games.parquet').read_text())]\n" + source
    )
    Path("mine/games.parquet").write_text("-1")
    Path("other.py").write_text("import os\ndef choose(b): return b.open[0] if os.path.isdir('mine') else None")
    Path("rules").write_text("first")
    start = ["--from", "XO./OX./...", "--force", "--out", "games.parquet"]
    for opponent in ("other.py:choose", "@rules"):
        ttt("simulate", "mine/bot.py:choose", opponent, "-n", 1, *start)
        assert [winner for _, winner in games_in("games.parquet")] == [1]
        ttt("simulate", opponent, "mine/bot.py:choose", "-n", 1, *start)
    assert Path("mine/games.parquet").read_text() == "-1"


def test_a_function_that_changes_folder_leaves_its_caller_in_place(tmp_path):
    Path("away").mkdir()
    ttt_fast.exact(lambda b: os.chdir(tmp_path / "away") or b.open[0], "first", out="odds.parquet")
    assert (Path.cwd(), Path("odds.parquet").exists()) == (tmp_path, True)


def bot_folder(folder, rule, bot):
    """The bot's own modules make it play as `first` or as `last`."""
    for name in ("helper.py", "package/inner.py", "lib/deep.py"):
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(f"pick = str.{'index' if rule == 'first' else 'rindex'}")
    Path(folder, "bot.py").write_text(bot)
    return f"{folder}/bot.py:choose"


@pytest.mark.parametrize("first_folder", ["v1", "."])
@pytest.mark.parametrize(
    "bot",
    [
        "import helper\ndef choose(b): return helper.pick(b, '.')",
        "def choose(b):\n import helper\n return helper.pick(b, '.')",
        "import importlib\ndef choose(b): return importlib.import_module('helper').pick(b, '.')",
        "def choose(b):\n from package.inner import pick\n return pick(b, '.')",
        "import os, sys\nsys.path.insert(0, os.path.dirname(__file__) + '/lib')\n"
        "def choose(b):\n import deep\n return deep.pick(b, '.')",
    ],
    ids=["early", "late", "by name", "a package", "its own path"],
)
@pytest.mark.slow
def test_each_bot_keeps_its_own_modules(bot, first_folder, monkeypatch):
    monkeypatch.syspath_prepend(os.getcwd())  # as `python -m` has it
    path = list(sys.path)
    bots = bot_folder(first_folder, "first", bot), bot_folder("v2", "last", bot)
    found, truth = (ttt_fast.tournament(*each, "win").matches for each in (bots, ("first", "last")))
    assert [match.rates for match in found] == [pytest.approx(match.rates) for match in truth]
    assert ttt_fast.simulate(*bots, n=10, out="bots.parquet") and ttt_fast.simulate("first", "last", n=10, out="rules")
    assert games_in("bots.parquet") == games_in("rules")
    assert (sys.path, {"helper", "package", "deep"} & sys.modules.keys()) == (path, set())


def test_a_bot_and_its_caller_keep_their_own_modules(monkeypatch):
    monkeypatch.setitem(sys.modules, "helper", pytest)
    bot = bot_folder("v1", "last", "import helper, random\ndef choose(b): return random.choice and helper.pick(b, '.')")
    Path("v1/random.py").write_text("raise ImportError('a neighbour must not hide the standard library')")
    assert ttt_fast.exact(bot, "win").fractions == ttt_fast.exact("last", "win").fractions
    assert sys.modules["helper"] is pytest


@pytest.mark.parametrize(
    "weight",
    [Fraction(1, 10**400), Decimal("1e-400"), 5e-324, 1e308, 10**400, np.float32(1e-45), np.int8(100)],
    ids=type,
)
@pytest.mark.slow
def test_only_the_proportions_of_weights_count(weight):
    def bot(board):
        return dict.fromkeys(any_open(board), weight)

    assert ttt_fast.audit(bot, limit=0).x == ttt_fast.audit("random", limit=0).x
    assert ttt_fast.exact(bot).fractions == ttt_fast.exact("random").fractions
    assert_near(ttt_fast.simulate(bot, n=50_000, seed=1), ttt_fast.exact("random").rates)


@pytest.mark.parametrize("size", ["3x3", "3x4"])
@pytest.mark.slow
def test_a_weight_too_small_for_a_float_is_still_a_way_to_lose(size):
    def bot(board):
        return dict.fromkeys(any_open(board), Fraction(1, 10**400)) | {board.index("."): 1}

    found, truth = (ttt_fast.audit(each, size=size, k=2, limit=0).x for each in (bot, "random"))
    assert (found.unbeatable, found.losing_games) == (False, truth.losing_games)
    assert found.worst_case_loss > 0


def test_odds_with_more_digits_than_python_will_print():
    Path("bot.py").write_text(
        "def choose(b): return {c: 1 / (c + 1 + int(b.translate({88: 49, 79: 50, 46: 48}), 3)) "
        "for c in range(9) if b[c] == '.'}"
    )
    found = ttt_fast.exact("bot.py:choose", start="X........")
    numerator, denominator = (int(Decimal(part)) for part in found.to_dict()["fractions"]["x"].split("/"))
    assert (Fraction(numerator, denominator), denominator > 10**4300) == (found.fractions.x, True)
    assert len(repr(found)) < 1000
    assert len(ttt("exact", "bot.py:choose", "--from", "X........").stdout) < 1000
