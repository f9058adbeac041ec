"""The board that a bot gets, and bots that were written for another program."""

import copy
import pickle
import re
from pathlib import Path

import pytest

import ttt_fast
from ttt_fast import InputError


def test_the_board_says_what_the_game_is():
    boards = []
    ttt_fast.simulate(lambda b: boards.append(b) or b.open[0], "first", start="O.../..../..X.", first="o", k=3, n=1)
    board = boards[0]
    assert (board, board.turn, board.size, board.k) == ("OO........X.", "X", (3, 4), 3)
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
