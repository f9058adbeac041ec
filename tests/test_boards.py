import itertools

import naive
import numpy as np
import pytest
from helpers import read_position, ttt

import ttt_fast
from ttt_fast import InputError
from ttt_fast.game import new_game

SAME = [
    "X.O.OX..X",
    "x.o/.ox/..x",
    "X-O|-OX|--X",
    "|X-O|-OX|--X|",
    "X O| OX|  X",
    "x_o_ox__x",
    "X O OX  X",
    "X.O .OX ..X",
    "x . o . o x . . x",
    "x,b,o,b,o,x,b,b,x",
    "x;;o;;o;x;;;x",
    "x|.|o|.|o|x|.|.|x",
    "X,,O\n,O,X\n,,X",
    "X\t\tO\n\tO\tX\n\t\tX",
    "\nX.O\n.OX\n..X\n\n",
    "  X.O\n  .OX\n  ..X\n  ",
    "\ufeffX.O\r\n.OX\r\n..X",
    "X . O\n. O X\n. . X",
    "X . O / . O X / . . X",
    "X | 1 | O\n--+---+--\n3 | O | X\n--+---+--\n6 | 7 | X",
    " X |   | O \n---+---+---\n   | O | X \n---+---+---\n   |   | X ",
    " X |   | O\n-----------\n   | O | X\n-----------\n   |   | X",
    "X|-|O\n-|O|X\n-|-|X",
    "| X |   | O |\n|---|---|---|\n|   | O | X |\n|   |   | X |",
    "+---+---+---+\n| X |   | O |\n+---+---+---+\n|   | O | X |\n+---+---+---+\n|   |   | X |\n+---+---+---+",
    "X\u2502 \u2502O\n\u2500\u253c\u2500\u253c\u2500\n \u2502O\u2502X\n\u2500\u253c\u2500\u253c\u2500\n \u2502 \u2502X",
    "X2O4OX78X",
    "\tX.O \n\t.OX \n\t..X ",
    " X.O / .OX / ..X ",
    "X|.|O|\n.|O|X|\n.|.|X|",
    "X.O,.OX,..X",
    "X.O\\n.OX\\n..X",
    "_X_|___|_O_\n___|_O_|_X_\n   |   | X ",
    "[[ 1.  0. -1.]\n [ 0. -1.  1.]\n [ 0.  0.  1.]]",
    '["X O", " OX", "  X"]',
    "[['X',None,'O'],[None,'O','X'],[None,None,'X']]",
    '["x",null,"o",null,"o","x","","","x"]',
    "[1, 0, 2, 0, 2, 1, 0, 0, 1]",
    "[[1,0,-1],[0,-1,1],[0,0,1]]",
    "\u274c\u2b1c\ufe0f\u2b55\n\u2b1c\u2b55\u274c\n\u2b1c\u2b1c\u274c",
    ["X.O", ".OX", "..X"],
    np.array([[1, 0, 2], [0, 2, 1], [0, 0, 1]]),
]


@pytest.mark.parametrize("text", SAME)
def test_every_way_to_write_a_board(text):
    assert str(read_position(text)) == "X.O/.OX/..X"


@pytest.mark.parametrize(
    ("text", "board"),
    [
        ("---x-----", ".../X../..."),
        (" X       ", ".X./.../..."),
        ("         ", ".../.../..."),
        ("X  \n   \n  O", "X../.../..O"),
        ("X--\n---\n--O", "X../.../..O"),
        ("X--|---|--O", "X../.../..O"),
        ("X | - | -\n- | - | -\n- | - | O", "X../.../..O"),
        ("0 | 1 | 2\n--+---+--\n3 | 4 | 5\n--+---+--\n6 | 7 | 8", ".../.../..."),
        ("X.../..../...O", "X.../..../...O"),
        ("X 1 2 3\n4 5 6 7\n8 9 10 O", "X.../..../...O"),
        ("X" + "." * 15, "X.../..../..../...."),
        ("X\t\t\t\n\t\t\t\n\tO\t\t\n\t\t\tX", "X.../..../.O../...X"),
        ("X   \n    \n O  \n   X", "X.../..../.O../...X"),
    ],
)
def test_boards_that_could_be_misread(text, board):
    assert str(read_position(text)) == board


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("XX./.../...", {}, "X moved twice"),
        ("OO./.../...", {}, "O moved twice"),
        ("X../.../...", {"first": "o"}, "O cannot have started"),
        ("XXX/OOO/...", {}, "both X and O have a line"),
        ("O.O/XXX/.O.", {}, "O moved after X had won.*--first o"),
        ("XO..X..O", {}, "8 cells"),
        ("XO./.Q./..O", {}, "'Q' in cell 4"),
        ("XO./.X/..O", {}, "row 2 has 2 cells"),
        ("XXX../OO.O./...../OO.../..XXX", {"k": 3}, "no single move"),
        ("[1,1,0,2,2,2,2,2,2]", {}, "1=X, 2=O, 0=empty"),
        ("X0..X...0", {}, "letter O"),
        ("[1, 2", {}, "JSON or Python list"),
        ("", {}, "0 cells"),
        ("|  O|\n|  X|\n|   |", {}, "not 3x1"),
        ("      678", {}, "'6' in cell 6"),
        (" X O\n  OX\n   X", {}, "empty cells or padding"),
        ("X../.../...", {"size": "4x4"}, "size given is 4x4"),
        (None, {"size": "27x3"}, "3 to 26"),
        (None, {"size": "big"}, "rows x columns"),
        (None, {"k": 4}, "from 2 to 3"),
    ],
)
def test_a_refusal_names_its_cause(text, options, cause):
    with pytest.raises(InputError, match=cause):
        read_position(text, **options)


@pytest.mark.parametrize("first", ["X", "O"])
@pytest.mark.slow
def test_just_the_reachable_boards_are_legal(first):
    legal = {}
    for marks in itertools.product("XO.", repeat=9):
        try:
            position = read_position("".join(marks), first=first)
        except InputError:
            continue
        legal[position.flat] = position.result
    assert legal == {state.board: naive.result(state) for state in naive.reachable(naive.State.empty(first=first))}


def test_default_k():
    assert [new_game(size).k for size in ("3x3", "3x9", "4x5", "5x5", "19x19")] == [3, 3, 4, 5, 5]


@pytest.mark.parametrize(
    "moves",
    [
        "4, 0 8",
        "b2 a1 C3",
        "b2a1c3",
        "1-1 0-0 2-2",
        "(1,1) (0, 0) (2,2)",
        "x(1,1) o(0,0) x(2,2)",
        "[4, 0, 8]",
        "[4. 0. 8.]",
        "4.0 0.0 8.0",
        "{4,0,8}",
        "4 a1 2-2",
        "4_0_8",
        "1,1 -> 0,0 -> 2,2",
        "4 - 0 - 8",
        "b2_a1_c3",
        "b2-a1-c3",
        "1-1 - 0-0 - 2-2",
        "X(1,1) - O(0,0) - X (2,2)",
        '["1,1", "0,0", "2,2"]',
        "[['1', '1'], ['0', '0'], ['2', '2']]",
        "1. b2 a1 2. c3",
        "1.b2 a1 2.c3 1-0",
        "1. b2 2. a1 3. c3 *",
        "1. 4 0\n2. 8 1/2-1/2",
        "1. (1,1) - (0,0) 2. [2, 2] 0-1",
        "1. b2 {3} 1... a1 2. c3",
        "b2 a1 c3 0-1",
        "[[1, 1], [0, 0], [2, 2]]",
        [4, "a1", (2, 2)],
        np.array([[1, 1], [0, 0], [2, 2]]),
    ],
    ids=str,
)
def test_every_way_to_write_moves(moves):
    assert str(read_position(moves=moves)) == "O../.X./..X"


def test_numbers_that_only_look_like_rounds_or_pairs_are_cells():
    assert str(read_position(moves="1. 0. 2. 3.")) == str(read_position(moves="1 0; 2 3")) == "OXX/O../..."


def test_a_last_pair_among_pairs_is_no_result():
    assert str(read_position(moves="1-1 0-0 1-0")) == "O../XX./..."


def test_a_letter_is_a_column_and_a_pair_begins_with_the_row():
    assert str(read_position(size="3x4", moves="d1 (2,1)")) == "...X/..../.O.."


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        ("4 4", "move 2: .*taken"),
        ("9", "no cell 9"),
        ("a", "'a' is not a move"),
        ("d1", "no d1 on 3x3"),
        ("o(1,1)", "it is X's turn"),
        ("0 3 1 4 2 5", "over"),
        ("b2 a1 2. c3", "'2.' is not a move"),
        (["1.", "b2"], "'1.' is not a move"),
        ("1. b2 a1 3. c3", "3. stands where 2. should"),
        ("1. b2 7 a1 2. c3", "1. has 'b2 7 a1'"),
        ("1 b2 a1 2 c3", "count the rounds"),
        ("b2 [7] a1", r"'\[7\]' is not a move"),
        ("4 0 1-0", "a result or a move"),
        ("1. 1-1 0-0 2. 1-0", "a result or a move"),
        ("1. b2 a1 2. c3 1-1", "a result or a move"),
        ("1. *", "1. has ''"),
        ("1 b2 a1 2 c3 a3 *", "count the rounds"),
        ("b2 a1 2-0", "a result or a move"),
        ("[", "brackets"),
        ("1 2; 0 1", "two ways"),
        ("1 2\n0 1", "two ways"),
        ("1,2, 0,1", "two ways"),
        ("[1,2; 0,1]", "two ways"),
        ("1_2 0_1", "not a move"),
        ("1 - 2, 0 - 1", "not a move"),
        ("1. 1,2 2. 0,1", "two ways"),
        ("0,1 2,3", r"two ways.*'0 1 2 3'.*'\(0,1\) \(2,3\)'"),
    ],
)
def test_bad_moves(moves, cause):
    with pytest.raises(InputError, match=cause):
        read_position(moves=moves)


@pytest.mark.parametrize(
    "text",
    [
        "    0   1   2\n\n2   X   X   _\n\n1   O   O   _\n\n0   _   _   _\n",
        "  a b c\n1 X X .\n2 O O .\n3 . . .",
        "3 X X . 3\n2 O O . 2\n1 . . . 1\n  A B C",
        "0 1 2\nX X .\nO O .\n. . .",
        "A| X X .\nB| O O .\nC| . . .".replace("|", ":"),
        "    1   2   3\n  +---+---+---+\n1 | X | X |   |\n2 | O | O |   |\n3 |   |   |   |\n  +---+---+---+",
        "   0   1   2\n0  X | X |  \n  ---+---+---\n1  O | O |  \n  ---+---+---\n2    |   |  ",
        "   0  1  2\n0  1  1  0\n1  2  2  0\n2  0  0  0",
        "| | a | b | c |\n|---|---|---|---|\n| 1 | X | X | |\n| 2 | O | O | |\n| 3 | | | |",
        "```\nXX.\nOO.\n...\n```",
        str(np.array([list("xx "), list("oo "), list("   ")])),
        repr(np.array([list("XX-"), list("OO-"), list("---")])),
        repr(np.array([[1.0, 1, 0], [-1, -1, 0], [0, 0, 0]])),
    ],
)
def test_a_pasted_board(text):
    assert str(read_position(text)) == "XX./OO./..."


def drawn(board, height, rule, frame, header):
    """With cells three characters wide. The rule `_` is the last line of each cell."""
    lines = []
    for number, row in enumerate(board.replace(".", " ").split("/"), 1):
        for line in range(height):
            fill = "_" if rule == "_" and line == height - 1 and number <= board.count("/") else " "
            cells = row if line == (height - 1) // 2 else " " * len(row)
            lines.append(frame + "|".join(f"{fill}{cell}{fill}".replace(" ", fill) for cell in cells) + frame)
        if rule != "_":
            lines.append(rule.join(["---"] * len(row)))
    labels = ["   ".join("abcd"[: len(row)])] if header else []
    return "\n".join(labels + lines)


@pytest.mark.parametrize(
    "board", ["XO./XO./X..", ".X./.../.O.", ".../.../...", "X.../..../..../.O..", ".../X../.../..O"]
)
@pytest.mark.parametrize("height", [1, 2, 3])
@pytest.mark.parametrize("rule", "_-+|")
def test_a_grid_has_one_row_between_two_rules(board, height, rule):
    for frame, header in itertools.product(["", "|"], [False, True]):
        text = drawn(board, height, rule, frame, header)
        assert str(read_position(text)) == board, text
        assert str(read_position("\n".join(map(str.rstrip, text.splitlines())))) == board, text


@pytest.mark.parametrize("rule", ["-------------", "- - - - - - -", "_____________", "-------", "============="])
@pytest.mark.parametrize("lines", ["{labels}\n{rule}\n{rows}", "{rule}\n{rows}\n{rule}\n{labels}", "{rows}\n{rule}"])
def test_a_rule_beside_the_rows_holds_no_cells(rule, lines):
    rows = ". . . . . . .\n" * 4 + ". . O O . . .\n. O X X X . ."
    position = read_position(lines.format(labels="0 1 2 3 4 5 6", rule=rule, rows=rows), variant="gravity")
    assert position == read_position("......./" * 4 + "..OO.../.OXXX..", variant="gravity")


@pytest.mark.parametrize(
    ("text", "board"),
    [
        ("X O X\n-----\nO X O\n-----\n. . .", "XOX/OXO/..."),
        ("X O X\n-----\nO X O\n-----\nO X O", "XOX/OXO/OXO"),
        ("1 2 3\n-----\n- - -\n- X -\n- - -", ".../.X./..."),
        ("a b c\n---\n-X-\nO--\n--X", ".../.X./O../..X"),
        ("XOX\n---\nOXO", "XOX/.../OXO"),
        ("XOX\n-+-+-\n___\n-+-+-\nOXO", "XOX/.../OXO"),
        ("X.../----/..../...O", "X.../..../..../...O"),
        (" X  |     | O\n___ | ___ | ___\n    |  X  |\n___ | ___ | ___\n    |     |", "X.O/.X./..."),
        ("X O X\n- - -\nO X O", "XOX/.../OXO"),
        ("X|O|X\n_|_|_\nO|X|O\n_|_|_\nO|X|O", "XOX/.../OXO/.../OXO"),
    ],
)
def test_dashes_are_cells_only_if_they_are_written_as_the_other_cells_are(text, board):
    assert str(read_position(text)) == board


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("3 X X .\n2 O O .\n1 . . .\n  a b c", "its row 3 is the answer's first"),
        ("3 X X .\n2 O O .\n1 . . .", "rows count from the bottom"),
        ("  c b a\n1 X X .\n2 O O .\n3 . . .", "columns count from the right"),
        ("  1 2 3\nA X X .\nB O O .\nC . . .", "letters name rows"),
    ],
)
def test_labels_that_run_another_way_get_a_warning(text, warning, caplog):
    found = ttt_fast.best(text)
    assert (found.best, len(found.warnings), caplog.text) == ((2,), 1, "")
    assert warning in found.warnings[0]
    ttt_fast.enumerate(start=text)
    assert caplog.text.count(warning) == 1


@pytest.mark.parametrize("text", ["  a b c\n1 X X .\n2 O O .\n3 . . .", "2 0 0\n1 0 0\n0 0 0"])
def test_our_own_labels_get_no_warning(text):
    assert ttt_fast.best(text).warnings is None


def test_a_large_board_that_we_draw_can_be_pasted_back():
    drawn = ttt("play", "first", "--size", "12x11", input="h8\nquit\n").stdout.split("\n\n")[-2]
    assert read_position(drawn) == read_position(size="12x11", moves="h8 a1")
