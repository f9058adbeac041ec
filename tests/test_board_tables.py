"""Files of boards whose numbers, turns and extra columns could be misread."""

from pathlib import Path

import naive
import pytest
from helpers import ttt

from ttt_fast import InputError
from ttt_fast.files.board_lines import read_boards, read_move_lists
from ttt_fast.notation.boards import Setting

CELLS = ",".join(f"C{number}" for number in range(1, 10))


def boards_in(text, marks=None):
    Path("boards.csv").write_text(text)
    setting = Setting(marks=marks)
    return [
        (line.number, setting.position(line.board).flat, line.turn) for line in read_boards(Path("boards.csv"), setting)
    ]


def in_numbers(board, marks):
    return ",".join(marks["XO.".index(mark)] for mark in board)


@pytest.mark.parametrize("header", ["", f"{CELLS}\n"])
@pytest.mark.parametrize("marks", ["1,0,-1", "0,1,-1", "1,0,2", "1,2,-1", "3,5,2"])
@pytest.mark.slow
def test_other_numbers_are_refused_whole_until_marks_are_given(marks, header):
    boards = sorted((state.board for state in naive.reachable(naive.State())), key=lambda b: abs(b.count(".") - 3))
    text = header + "\n".join(in_numbers(board, marks.split(",")) for board in boards)
    with pytest.raises(InputError, match="--marks"):
        boards_in(text)
    assert [board for _, board, _ in boards_in(text, tuple(marks.split(",")))] == boards


def test_no_board_is_answered_before_the_refusal():
    text = f"{CELLS}\n1,0,1,-1,0,-1,0,1,-1\n1,1,-1,0,0,-1,-1,-1,-1\n-1,-1,-1,-1,1,-1,-1,-1,-1\n"
    done = ttt("best", "--boards", "-", input=text, status=2)
    assert (done.stdout, "--marks 1,0,-1" in done.stderr) == ("", True)
    assert "Best: 3, 5, 8" in ttt("best", "--boards", "-", "--marks", "1,0,-1", input=text).stdout


def test_a_file_cannot_mean_o_by_two_numbers():
    with pytest.raises(InputError, match="--marks"):
        boards_in("1,2,0,0,0,0,0,0,0\n1,-1,0,0,0,0,0,0,0\n")


@pytest.mark.parametrize(
    ("column", "values", "turns"),
    [
        ("turn", "O o X", "oox"),
        ("To move", "2 2 1", "oox"),
        ("turn", "1 1 0", "oox"),
        ("player", "-1 -1 1", "oox"),
        ("player", "X O O", None),  # the side that has just moved
        ("turn", "2 5 3", None),  # the number of the move
    ],
)
def test_a_column_of_turns(column, values, turns):
    rows = map(",".join, zip(["X........", "XX.OO....", "XO......."], values.split(), strict=True))
    assert [turn for *_, turn in boards_in("\n".join([f"board,{column}", *rows]))] == list(turns or [None] * 3)


def test_a_turn_is_obeyed_or_refused():
    text = "board,turn\nXX./OO./...,o\nXX./OO./...,\nX........,x\nXXX/OO./...,x\n"
    wins, blank, wrong, over = ttt("best", "--boards", "-", input=text, status=2).stdout.splitlines()
    assert "O  Best: 5" in wins and "X  Best: 2" in blank and "it is O's" in wrong and "X has won" in over
    for unclear in ("board,turn\nXX.OO....,0\n", "XX.OO....,o\n"):
        with pytest.raises(InputError, match=r"turn"):
            boards_in(unclear)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("1 0 0 0 0 0 0 0 0 4\n1 1 0 0 -1 0 0 0 0 2\n", [1, 2]),
        ('"x","b","b","b","b","b","b","b","b"\n"x","x","b","b","o","b","b","b","b"\n', [1, 2]),
        ("7,1,0,0,0,0,0,0,0,0\n1,1,1,0,0,2,0,0,0,0\n", [1, 2]),
        ("X........,X,X,-,-,-,-,-,-,-,-\nXX..O....,X,X,X,-,-,O,-,-,-,-\n", [1, 2]),
        ("id,state,label\n1,X........,4\n2,XX..O....,2\n", [2, 3]),
        ('```csv\n\nboard,note\nX........,"two\nlines"\n\nXX..O....,\n```\n', [4, 7]),
        ('board,note\nX........,"never closed\nXX..O....,\n', [2, 3]),
        ("| board | note |\n|---|---|\n| X........ | a |\n| XX..O.... | b |\n", [3, 4]),
        ("```\nX........\n\nXX..O....\n```", [2, 4]),
    ],
)
def test_what_lies_around_the_boards_changes_nothing(text, lines):
    assert boards_in(text) == [(lines[0], "X........", None), (lines[1], "XX..O....", None)]


@pytest.mark.parametrize("lines", ["XO. ... ...\n... ... ...", "XO-|---|---\n---|---|---", "XO-------,,\n---------,,"])
def test_a_board_is_not_taken_for_columns_or_for_a_drawn_line(lines):
    assert [board for _, board, _ in boards_in(f"board\n{lines}")] == ["XO.......", "........."]


def test_an_empty_file():
    assert "is empty" in ttt("best", "--boards", "-", input="\n", status=2).stderr


@pytest.mark.parametrize("row", [",", ";;", "\t", '""', '"",""', " , ", ",,,,,,,,"])
def test_an_empty_row_of_a_spreadsheet_is_no_board_and_no_opening(row):
    assert boards_in(f"{row}\n1,0,0,0,0,0,0,0,0\n{row}\n") == [(2, "X........", None)]
    Path("moves.csv").write_text(f"{row}\nb2,a1\n{row}\n")
    assert [(line.number, line.board) for line in read_move_lists(Path("moves.csv"), Setting())] == [(2, "b2,a1")]


def test_a_row_of_blanks_is_the_empty_board_where_a_blank_is_an_empty_cell():
    assert [board for _, board, _ in boards_in("X,,,,,,,,\n,,,,,,,,\n")] == ["X........", "........."]
