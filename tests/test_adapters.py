"""The board that a bot gets, and bots that were written for another program."""

import copy
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, games_in, ttt_json

import ttt_fast
from ttt_fast import InputError


def test_the_board_says_what_the_game_is():
    boards = []
    ttt_fast.simulate(lambda b: boards.append(b) or b.open[0], "first", start="O.../..../..X.", first="o", k=3, n=1)
    board = boards[0]
    assert (board, board.turn, board.size, board.k) == ("OO........X.", "X", (3, 4), 3)
    assert board.grid(bottom_up=True) == board.grid()[::-1]
    assert board.open == [2, 3, 4, 5, 6, 7, 8, 9, 11]
    assert board.grid(x=1, o=-1, empty=0) == [[-1, -1, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0]]
    assert (board.cell(2, 1), copy.deepcopy(board).turn, pickle.loads(pickle.dumps(board))) == (9, "X", board)
    with pytest.raises(IndexError, match="no row 0, column 4"):
        board.cell(0, 4)


@pytest.mark.parametrize(
    "source",
    [
        "def move(board, player): return board.index('.') if player in 'XO' else None",
        "def move(board): return divmod(board.index('.'), 3)",
        "def move(board): return next(3 * r + c for r in range(3) for c in range(3) if board[r][c] == ' ')",
    ],
    ids=["two parameters", "a row and a column", "a list of rows"],
)
def test_the_line_in_the_message_mends_the_bot(source):
    Path("bot.py").write_text(source)
    with pytest.raises(InputError) as refusal:
        ttt_fast.exact("random", "bot.py:move")
    Path("mended.py").write_text(source + "\n" + re.search("`(def choose.*?)`", str(refusal.value))[1])
    assert ttt_fast.exact("random", "mended.py:choose").fractions == ttt_fast.exact("random", "first").fractions


GRAVITY = {"variant": "gravity", "n": 1, "out": "games.parquet", "force": True}


@pytest.fixture
def _bots():
    shutil.copytree(ROOT / "tests/data/bots", ".", dirs_exist_ok=True)
    Path("zoo.py").write_text(
        "def policy(observation): return observation['action_mask'].argmax()\n"
        "def masked(planes, action_mask): return action_mask.argmax()"
    )


def columns_of(bot, opponent="last"):
    ttt_fast.simulate(bot, opponent, **GRAVITY)
    return [cell % 7 for cell in games_in("games.parquet")[0][0][::2]]


def test_bots_as_they_were_written(_bots):
    assert columns_of("connectx.py via kaggle", "connectx.py:agent via kaggle")[:5] == [3, 3, 3, 2, 2]
    assert columns_of("bottom_up.py via adapter.py:choose") == [0, 1, 2, 3]
    assert columns_of("zoo.py:policy via pettingzoo") == columns_of("zoo.py:masked via pettingzoo") == [0] * 4
    assert (
        ttt_fast.exact("win, nested_none.py via cs50", "random").fractions
        == ttt_fast.exact("win, last", "random").fractions
    )


def test_a_folder_with_its_adapter_in_it():
    Path("adapter.py").write_text(
        "calls = []\ndef choose(b, bot):\n    calls.append(b)\n    return bot.pick(b, len(calls))"
    )
    Path("ada.py").write_text("def pick(b, turn): return b.open[0] if turn == 1 else b.open[-1]")
    (ada,) = ttt_json("tournament", "*.py via adapter.py:choose", "--against", "random")["standings"]
    assert (ada["strategy"], ada["score"]) == (
        "ada",
        pytest.approx(ttt_fast.compare("lt=1: first, last", "random").margin),
    )


@pytest.mark.parametrize("first", ["x", "o"])
def test_what_the_named_adapters_give(first):
    Path("bot.py").write_text(
        "def tell(*given):\n    print(repr(given), file=open('given', 'w'))\n    raise SystemExit\n"
        "def minimax(board): tell(board)\n"
        "def policy(obs, agent): tell({key: value.tolist() for key, value in obs.items()}, agent)\n"
        "def agent(obs, config): tell(obs.board, obs['mark'], obs.step, config.rows, config['columns'], config.inarow)"
    )

    def given(bot, **options):
        with pytest.raises(InputError, match="SystemExit"):
            ttt_fast.simulate(bot, first=first, n=1, **options)
        return eval(Path("given").read_text())

    gravity = {"variant": "gravity", "size": "3x4", "k": 3, "moves": "2"}
    assert given("bot.py via kaggle", **gravity) == ([0] * 9 + [1, 0, 0], 2, 1, 3, 4, 3)
    assert given("bot.py via cs50", moves=[1, 3]) == ([[None, "X", None], ["O", None, None], [None] * 3],)
    seen, agent = given("bot.py:policy via pettingzoo", **gravity)
    assert (np.argwhere(seen["observation"]).tolist(), seen["action_mask"], agent) == ([[2, 1, 1]], [1] * 4, "player_1")


@pytest.mark.parametrize(
    ("bot", "options", "twin"),
    [
        ("connectx.py:agent", GRAVITY, "connectx.py via kaggle"),
        ("connectx.py:choose", GRAVITY, "connectx.py via kaggle"),
        ("connectx.py", GRAVITY, "connectx.py via kaggle"),
        ("nested_none.py:minimax", {}, "last"),
        ("nested_none.py:choose", {}, "last"),
        ("zoo.py:policy", {}, "first"),
        ("zoo.py:choose", {}, "first"),
        ("bottom_up.py:pick", GRAVITY, "bottom_up.py via adapter.py:choose"),
    ],
)
def test_what_an_error_suggests_mends_the_bot(_bots, bot, options, twin):
    with pytest.raises(InputError) as refusal:
        ttt_fast.simulate(bot, "last", **options)
    if line := re.search("`(def choose.*?)`", str(refusal.value)):
        Path("mended.py").write_text(Path(bot.partition(":")[0]).read_text() + line[1])
    mended = "mended.py:choose" if line else re.search('"(.*? via .*?)"', str(refusal.value))[1]
    for each, out in ((mended, "mended.parquet"), (twin, "twin.parquet")):
        ttt_fast.simulate(each, "last", **options | {"n": 1, "out": out})
    assert games_in("mended.parquet") == games_in("twin.parquet")


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        ("connectx.py via kagle", "an adapter is kaggle, cs50, pettingzoo or FILE.py:FUNCTION, not 'kagle'"),
        ("connectx.py via cs50", "no function named minimax"),
        ("zoo.py via pettingzoo", "name the function"),
        ("connectx.py via absent.py:choose", "no bot file absent.py"),
        ("far.py via kaggle", "returned 35.*one column, from 0 to 6"),
    ],
)
def test_an_adapter_that_does_not_fit(_bots, bot, cause):
    Path("far.py").write_text("def agent(obs): return 35")
    with pytest.raises(InputError, match=cause):
        ttt_fast.simulate(bot, **GRAVITY)


@pytest.mark.parametrize("kind", ["function", "weights", "batch", "jit", "program"])
def test_under_gravity_a_low_number_is_a_column(kind):
    Path("bot.sh").write_text("while read line; do echo 2; done")
    bot = {
        "function": lambda b: 2,
        "weights": lambda b: {2: 0.5, 3: 0},
        "batch": ttt_fast.batch(lambda boards: np.full(len(boards), 2)),
        "jit": ttt_fast.jit(lambda board: 2),
        "program": "run:sh bot.sh",
    }[kind]
    assert columns_of(bot) == [2] * 4
    assert ttt_fast.exact(bot, "last", variant="gravity").rates.x == 1
    with pytest.raises(InputError, match=r"played 2.*That column is full"):
        ttt_fast.simulate(bot, **GRAVITY)


def test_a_method():
    Path("bot.py").write_text(
        "class Plain:\n"
        "    def __init__(self): self.at = -1\n"
        "    def pick(self, b): return b.open[self.at]\n"
        "    @staticmethod\n"
        "    def static(b): return b.open[-1]\n"
        "class Needy(Plain):\n"
        "    def __init__(self, at): self.at = at\n"
        "made = Needy(-1)\n"
    )
    for name in ("Plain.pick", "Needy.static", "made.pick"):
        assert ttt_fast.exact(f"bot.py:{name}", "win").fractions == ttt_fast.exact("last", "win").fractions
    with pytest.raises(InputError, match=r"`bot = Needy\(...\)`.*bot.py:bot.pick"):
        ttt_fast.exact("bot.py:Needy.pick")


def test_a_bot_that_plays_one_side():
    def only_o(board):
        assert board.turn == "O"
        return board.open[0]

    found = ttt_fast.audit(only_o, side="o", limit=0)
    assert (found.x, found.o) == (None, ttt_fast.audit("first", limit=0).o)
