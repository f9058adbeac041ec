"""Bots that numba compiles."""

import pickle
import random
import re
from fractions import Fraction
from functools import partial
from pathlib import Path

import naive
import numba
import numpy as np
import pytest
from helpers import assert_near, footer, games_in, read_position, simulate_on, ttt, ttt_json

import ttt_fast
from ttt_fast import InputError, jit
from ttt_fast.bots import jit_bot
from ttt_fast.bots.loading import players_of
from ttt_fast.simulation.asking import AskingLoop


@jit
def lowest(board):
    for cell in range(board.size):
        if board.flat[cell] == 0:
            return cell


@jit
def leaning(board, corner=1.0, centre=1):
    weights = np.ones(board.shape)
    weights[0, 0], weights[1, 1] = corner, centre
    return weights


@jit
def at_random(board):
    while True:
        row, column = np.random.randint(board.shape[0]), random.randrange(board.shape[1])
        if board[row, column] == 0:
            return row, column


@numba.njit
def depth_of(levels):
    return 0 if levels == 0 else 1 + depth_of(levels - 1)


def entry_of(board, at):
    return board[0, at]


@jit
def faulty(board, fault):
    """One bot for many faults, since a number among its arguments compiles nothing."""
    if board[1, 1] == 0:
        return board.shape[1] + 1
    if fault == 0:
        return entry_of(board, 10**9)
    if fault == 1:
        return board.flat[10**9]
    if fault == 2:
        board.flat[-(10**9)] = 1
    if fault == 3:
        return 1 // (fault - 3)
    if fault == 4:
        raise ValueError("no idea")
    if fault == 5:
        return depth_of(-1)
    if fault == 6:
        return None
    if fault == 7:
        board[1, 1] = 0
        return board.shape[1] + 1
    if fault == 10:
        counts = np.zeros(10**6)
        counts += np.ones(2)
    if fault == 11:
        np.add(np.ones(3), np.ones(3), np.zeros(10**6))
    return fault


@jit
def weighing(board, weight, length):
    return np.full(length, weight)


def test_it_plays_what_the_same_rule_plays():
    assert ttt_fast.exact(lowest, "random").rates == pytest.approx(ttt_fast.exact("first", "random").rates)
    assert ttt_fast.audit(lowest).x == ttt_fast.audit("first").x
    for size in ("3x3", "5x7", "17x19"):
        for name, player in (("bot", lowest), ("rule", "first")):
            ttt_fast.simulate(player, "last", size=size, n=1, out=f"{name}{size}.parquet")
        assert games_in(f"bot{size}.parquet") == games_in(f"rule{size}.parquet")


@pytest.mark.slow
def test_it_sees_its_own_marks_as_1_on_either_side():
    @jit
    def beside_theirs(board):
        flat = board.ravel()
        weights = np.ones(flat.size)
        for cell in range(1, flat.size):
            weights[cell] += 5 * (flat[cell - 1] == -1) + (flat[cell - 1] == 1)
        return weights

    twin = ttt_fast.batch(lambda boards: np.array([beside_theirs(board) for board in boards]))
    for first in "xo":
        odds = ttt_fast.exact(twin, first=first).rates
        assert ttt_fast.exact(beside_theirs, first=first).rates == pytest.approx(odds)
        assert_near(ttt_fast.simulate(beside_theirs, n=200_000, first=first), odds)


def test_weights_are_chances_and_new_numbers_compile_nothing():
    ttt_fast.simulate(partial(leaning, corner=2.0, centre=2), n=1)
    compiled = len(jit_bot._entries)
    for corner, centre in ((0.5, 7), (30.0, 0)):
        bot = partial(leaning, corner=corner, centre=centre)
        result = ttt_fast.simulate(bot, "random", size="4x5", k=3, n=50_000, by="opening")
        weights = dict.fromkeys(range(20), 1) | {0: corner, 6: centre}
        shares = {cell: weight / sum(weights.values()) for cell, weight in weights.items() if weight}
        assert {group.cell: group.share for group in result.groups} == pytest.approx(shares, abs=0.01)
    assert len(jit_bot._entries) == compiled


def test_a_seed_gives_the_same_games_however_they_are_split():
    for name, threads, games in (("a", 1, 3000), ("b", 2, 3000), ("c", 2, 700)):
        ttt_fast.simulate(at_random, size="5x5", k=4, n=games, seed=5, threads=threads, out=f"{name}.parquet")
    assert games_in("a.parquet") == games_in("b.parquet")
    assert games_in("a.parquet")[:700] == games_in("c.parquet")
    assert len(set(games_in("a.parquet"))) == 3000
    counts = [ttt_fast.simulate(at_random, n=100_000, seed=5, threads=threads) for threads in (1, 2)]
    assert counts[0].counts == counts[1].counts
    assert_near(counts[0], naive.odds("random", "random", naive.State()))


def test_one_that_draws_numbers_has_no_exact_odds_but_can_meet_a_bot_in_python():
    with pytest.raises(InputError, match="at_random samples its moves"):
        ttt_fast.exact(at_random)
    result = ttt_fast.simulate(at_random, lambda board: board.open, n=20_000)
    assert_near(result, naive.odds("random", "random", naive.State()))


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        *((partial(faulty, fault=fault), "raised IndexError: index is out of bounds") for fault in (0, 1, 2)),
        (partial(faulty, fault=3), "raised ZeroDivisionError"),
        (partial(faulty, fault=4), "raised ValueError: no idea"),
        (partial(faulty, fault=5), "raised RecursionError"),
        (partial(faulty, fault=6), "returned None"),
        (partial(faulty, fault=7), "played 4 .* That cell is taken"),
        (partial(faulty, fault=9), "played 9 .* Cells are numbered 0 to 8"),
        *((partial(faulty, fault=fault), "raised ValueError: operands could not be broadcast") for fault in (10, 11)),
        (partial(faulty, fault=-1), "played -1 .* Cells are numbered 0 to 8"),
        *(
            (partial(weighing, weight=each, length=9), "gave weights that are no chances")
            for each in (0.0, -1.0, np.nan)
        ),
        (partial(weighing, weight=np.inf, length=9), "gave weights that are no chances"),
        (partial(weighing, weight=1.0, length=8), "returned an array of the wrong shape"),
    ],
)
def test_a_fault_names_the_bot_and_the_cause(bot, cause):
    message = rf"^the bot {bot.func.__name__}\(.*\) {cause}"
    with pytest.raises(InputError, match=message):
        ttt_fast.simulate("first", bot, n=100, threads=2)
    with pytest.raises(InputError, match=message):
        ttt_fast.exact("first", bot)


def test_code_that_numba_rejects_gets_a_short_error_with_its_line():
    def helper(board):
        return board.open

    with pytest.raises(InputError) as error:
        ttt_fast.simulate(jit(lambda board: helper(board)), n=1)
    line = helper.__code__.co_firstlineno + 1
    assert re.fullmatch(
        rf"numba cannot compile the bot <lambda>: .*'open'.* \(test_jit_bots.py, line {line}\)", str(error.value)
    )
    with pytest.raises(InputError, match=r"returns float64\. It must return a cell"):
        ttt_fast.simulate(jit(lambda board: 0.5), n=1)


@numba.njit("uint8(int64)")
def low_byte(number):
    return number


def test_declared_types_and_negative_indices_mean_what_they_do_outside():
    @jit
    def last(board):
        weights = np.zeros(board.shape)
        weights += np.zeros(board.shape[1])
        for back in range(1, board.size + 1):
            if board.flat[-back] == 0:
                weights.flat[-np.int64(low_byte(256 + back))] = 1
                break
        return weights

    assert [group.cell for group in ttt_fast.exact(last, "random", by="opening").groups] == [8]


def test_bots_that_differ_only_in_whose_function_they_call_are_two_bots():
    def drawing(randint):
        return jit_bot.JitFunction("bot", jit(lambda board: randint(0, 1)))

    assert drawing(random.randint).digest != drawing(np.random.randint).digest


def test_what_cannot_be_checked_or_called_is_refused():
    @numba.experimental.jitclass([])
    class Table:
        def __init__(self):
            pass

    with pytest.raises(InputError, match="cannot use a jitclass"):
        ttt_fast.simulate(jit(lambda board: Table()), n=1)
    with pytest.raises(InputError, match="missing a required argument: 'weight'"):
        ttt_fast.simulate(weighing, n=1)


def test_a_changed_global_is_a_new_bot():
    order = np.arange(9)

    @jit
    def in_order(board):
        for cell in order:
            if board.flat[cell] == 0:
                return cell

    assert ttt_fast.simulate(in_order, n=1, by="opening", out="a.parquet").groups[0].cell == 0
    order[:] = order[::-1]
    assert ttt_fast.simulate(in_order, n=1, by="opening", out="b.parquet").groups[0].cell == 8
    assert footer("a.parquet")["x_plays"] != footer("b.parquet")["x_plays"]


BOT = """
import numpy as np, ttt_fast, tables
@ttt_fast.jit
def choose(board, steps=(0, 1), name="x"):
    cell = tables.first(steps[0])
    while board.flat[cell] != 0:
        cell = (cell + steps[1]) % board.size
    return cell
"""


def write_bot(folder="."):
    Path(folder, "bot.py").write_text(BOT)
    Path(folder, "tables.py").write_text("import numpy as np\nCELLS = np.arange(9)\ndef first(at): return CELLS[at]\n")


@pytest.mark.slow
def test_a_file_with_a_module_beside_it_and_literals():
    write_bot()
    found = ttt_json("exact", "win, bot.py:choose([8, -1], name='y')", "random")["rates"]
    assert list(found.values()) == pytest.approx(naive.odds("win, last", "random", naive.State()))
    ttt("simulate", "bot.py:choose", "-n", 10, "--seed", 1, "--out", "games/")
    ttt("simulate", "bot.py:choose", "-n", 10, "--resume", "--out", "games/", env={"PYTHONHASHSEED": "7"})
    assert (
        "X's strategy"
        in ttt("simulate", "bot.py:choose((1, 1))", "-n", 10, "--resume", "--out", "games/", status=2).stderr
    )


def test_a_pickle_needs_none_of_the_bots_files(monkeypatch):
    write_bot()
    (player,) = players_of(read_position(), "bot.py:choose")
    sent = pickle.dumps(player.compiled.bot)
    for file in ("bot.py", "tables.py"):
        Path(file).unlink()
    monkeypatch.setattr(jit_bot, "_entries", {})
    received = jit_bot.JitBot(pickle.loads(sent), read_position())
    assert ttt_fast.exact(received, "random").rates == pytest.approx(naive.odds("first", "random", naive.State()))


@pytest.mark.parametrize("bot", ["test_jit_bots:lowest", "test_jit_bots:lowest_in_python"])
@pytest.mark.parametrize("rules", ["win, block", "30%: corner, gt=2: center\n", "50%: score[mine1=1](edge)", "random"])
def test_a_list_may_end_in_a_bot(rules, bot):
    odds = naive.odds(f"{rules}, first", "random", naive.State())
    assert ttt_fast.exact(f"{rules}, {bot}", "random").fractions == tuple(map(Fraction, odds))
    for loop in (None, AskingLoop):
        assert_near(simulate_on(loop, f"{rules}, {bot}", "random", n=20_000), odds)


def lowest_in_python(board):
    return board.open[0]


def test_the_bot_is_asked_only_where_no_rule_offers_a_cell():
    Path("bot.py").write_text("def choose(board):\n    assert board[4] != '.'\n    return board.open\n")
    Path("mine.txt").write_text("# mine\r\ncenter\r\nbot.py:choose,\r\n")
    odds = naive.odds("center", "random", naive.State())
    assert ttt_fast.exact("@mine.txt", "random").rates == pytest.approx(odds)
    assert_near(simulate_on(AskingLoop, "center, bot.py:choose", "random", n=5000), odds)
    assert ttt_fast.audit("center, bot.py:choose").black_box


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("win, bot.py:choose, block", "with no rule after it"),
        ("win, 10%: bot.py:choose", "cannot be inside a rule"),
        ("first(bot.py:choose)", "cannot be inside a rule"),
        ("wim, bot.py:choose", "unknown rule 'wim'"),
        ("win, nobody.py:choose", "there is no bot file nobody.py"),
    ],
)
def test_a_misplaced_bot(text, message):
    Path("bot.py").write_text("def choose(board): return board.open")
    with pytest.raises(InputError, match=message):
        ttt_fast.exact(text)
