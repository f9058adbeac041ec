import json
import random
from fractions import Fraction
from pathlib import Path

import expected
import naive
import pytest
from helpers import read_position, ttt

import ttt_fast
from ttt_fast import InputError
from ttt_fast.graph.dense import DenseGraph
from ttt_fast.graph.positions import Positions
from ttt_fast.graph.retrograde import HORIZON, solve
from ttt_fast.solving.deepening import DeepeningSolver
from ttt_fast.solving.perfect_play import Negamax
from ttt_fast.solving.searches import SearchTables

VALUES = {1: "win", 0: "draw", -1: "loss"}


def deepened(position):
    return DeepeningSolver(position, SearchTables(position)).solve(60)


def truth(state):
    return {cell: (VALUES[naive.verdict(state, cell)[0]], naive.verdict(state, cell)[1]) for cell in state.open}


@pytest.mark.parametrize(
    ("board", "best"),
    [
        ("XXO/OX./O..", (7, 8)),
        ("XO./XX./O.O", (5,)),
        ("X../.O./..X", (1, 3, 5, 7)),
        ("XX./.../O..", (2,)),
        (".../.XO/.O.", (2, 6, 8)),
    ],
)
def test_positions_that_trip_solvers(board, best):
    assert ttt_fast.best(board).best == best


@pytest.mark.parametrize("board", ["XOO/XOX/XXO", "XXX/OOX/OOX"])
def test_a_finished_game(board):
    found = ttt_fast.best(board)
    assert (found.result, found.turn, found.best, found.moves) == ("x", None, (), ())


@pytest.mark.slow
def test_both_searches_on_every_3x3_position():
    for state in naive.reachable(naive.State()):
        if not naive.result(state):
            position = read_position(state.board)
            assert Negamax(position).solve(60) == deepened(position) == truth(state), state.text


@pytest.mark.parametrize("game", [(3, 4, 3), (4, 4, 3), (4, 4, 4), (3, 5, 4), (5, 5, 4), (6, 6, 4), (9, 9, 5)])
@pytest.mark.slow
def test_the_search_agrees_with_the_solved_graph(game):
    chance = random.Random(3)
    for left in chance.choices(range(10, 15), k=12):
        state = naive.random_state(naive.State.empty(*game), game[0] * game[1] - left, chance)
        position = read_position(state.text, **state.options)
        if len(state.open) <= 16:
            graph = DenseGraph(position)
            scores = solve(graph)[1][graph.children(Positions.at(position))[:, 0]].astype(int) * (
                1 - 2 * position.mover
            )
            verdicts = [("win" if s > 0 else "loss", HORIZON - abs(s)) if s else ("draw", graph.places) for s in scores]
            assert deepened(position) == dict(zip(state.open, verdicts, strict=True)), state.text


def test_known_boards():
    assert {move.value for move in ttt_fast.best(size="4x4").moves} == {"draw"}
    found = {move.cell: (move.value, move.plies) for move in ttt_fast.best(size="8x8", k=2).moves}
    assert found == dict.fromkeys(range(64), ("win", 3))


@pytest.mark.slow
def test_an_unsettled_move_is_never_a_guess():
    found = ttt_fast.best(size="8x8", seconds=0.1)
    assert found.best == ()
    assert {(move.value, move.plies) for move in found.moves} == {(None, None)}
    assert set(found.suggested[:4]) == {27, 28, 35, 36}
    text = ttt("best", "--size", "8x8", "--seconds", "0.1", "--plot", "advice.svg").stdout
    assert "advice, not proof" in text
    assert "Unsettled: 64 of 64" in text
    assert "No move is proved best" in Path("advice.svg").read_text()
    assert ttt_fast.best(moves=[63, 0, 62, 2, 61, 4, 60, 6], size="8x8", seconds=0.1).best == (59,)


@pytest.mark.slow
def test_proved_values_on_thousands_of_random_positions():
    chance = random.Random(4)
    for _ in range(2000):
        rows, columns = chance.randint(3, 9), chance.randint(3, 9)
        empty = naive.State.empty(rows, columns, chance.randint(3, min(max(rows, columns), 5)), chance.choice("XO"))
        state = naive.random_state(empty, rows * columns - chance.randint(5, 9), chance)
        if len(state.open) <= 9:
            position = read_position(state.text, **state.options)
            assert deepened(position) == Negamax(position).solve(60), state.text


def test_a_win_in_one_on_15x15():
    found = ttt_fast.best(moves="112 0 113 1 114 2 115 30", size="15x15")
    assert found.best == found.suggested == (111, 116)


def test_all_but_the_blocks_of_an_open_three_lose():
    found = ttt_fast.best(moves="112 97 113 98 114", size="15x15", seconds=1)
    assert {move.cell for move in found.moves if move.plies != 4} == {111, 115} >= set(found.suggested)
    assert {move.value for move in found.moves if move.plies == 4} == {"loss"}


def test_the_one_move_that_is_not_proved_to_lose_is_best():
    game = {"moves": "h8h7i7g9h6g5g7i6g8f8f6e5f5j10i10i11k9h10j12l10", "size": "15x15", "seconds": 0.4}
    found = ttt_fast.best(**game)
    assert (found.best, found.moves[0].value, {move.plies for move in found.moves[1:]}) == ((94,), None, {2})
    assert "Best: 94 (e7) (every other move loses)" in ttt("best", *(f"--{k}={v}" for k, v in game.items())).stdout


def test_moves_that_count_from_one():
    found = ttt_fast.best(moves="O(1,3) - X(2,1) - O(2,2) - X(3,1) - O (1,1)", first="o", one_based=True)
    assert (found.board, found.turn, found.moves[0].value) == ("O.O/XO./X..", "x", "loss")
    assert ttt_fast.best(moves="5 a1 9", one_based=True).board == "O../.X./..X"
    Path("games.csv").write_text("moves\n5 1 3 2 7\n")
    beside_games = ttt_fast.best(moves="4", games="games.csv", one_based=True)
    assert (beside_games.best, "still count from 0" in beside_games.warnings[0]) == ((0,), True)


@pytest.mark.parametrize(("moves", "cells"), expected.FORCING_WINS)
def test_a_win_by_threats_is_proved(moves, cells):
    found = ttt_fast.best(moves=moves, size="15x15", goal="safe")
    assert found.moves[0].value == "win"
    assert set(cells) <= set(found.best)


def test_goals_under_perfect_play():
    assert [ttt_fast.best("XO./.../...", goal=goal).best for goal in ("win", "draw", "safe")] == [
        (3, 4, 6),
        (2, 5, 7, 8),
        (2, 3, 4, 5, 6, 7, 8),
    ]


@pytest.mark.parametrize("strategy", ["intermediate", "weighted", "optimal"])
def test_playing_on_with_a_strategy(strategy):
    state = naive.State().play(1)
    found = ttt_fast.best(state.board, play=strategy)
    assert {m.cell: m.fractions for m in found.moves} == {
        c: naive.odds(strategy, strategy, state.play(c)) for c in state.open
    }


def test_goals_rank_the_openings():
    ranked = {goal: ttt_fast.best(play="intermediate", goal=goal).best for goal in ("win", "draw", "safe", "score")}
    assert ranked == {"win": (0, 2, 6, 8), "draw": (4,), "safe": (4,), "score": (4,)}


def test_rounding_breaks_no_tie():
    """`0%: first` changes nothing but the folding, so the images of a cell are summed in different orders."""
    folded, unfolded = (ttt_fast.best(play=f"{never}win, block", size="3x4").best for never in ("", "0%: first, "))
    assert folded == unfolded == tuple(sorted({image[folded[0]] for image in naive.images(3, 4)}))


def test_the_best_reply_to_random():
    def as_o(goal):
        return [ttt_fast.best(moves=[cell], against="random", goal=goal).moves[0].fractions for cell in range(9)]

    assert ttt_fast.best(against="random", goal="win").moves[0].fractions.x == Fraction(191, 192)
    assert sum(odds.o for odds in as_o("win")) / 9 == Fraction(887, 945)
    assert sum(odds.o - odds.x for odds in as_o("score")) / 9 == Fraction(874, 945)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"board": "X........", "moves": "1"}, "not both"),
        ({"play": "win", "against": "win"}, "give one"),
        ({"goal": "most"}, "win, draw, safe, score"),
        ({"seconds": 0}, "above 0"),
        ({"one_based": True}, "goes with moves or --games"),
        ({"columns": "move=a"}, "goes with --games"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        ttt_fast.best(**options)


def answers(*arguments, **options):
    return [json.loads(line) for line in ttt("best", "--json", "--boards", *arguments, **options).stdout.splitlines()]


def test_many_boards_with_a_bad_one():
    lines = answers("-", input='X../.../...\n\nXX.......\n["XXX", "OO ", "   "]\nx,o,,,,,,,\n', status=2)
    assert [(line["line"], line.get("best"), "error" in line) for line in lines] == [
        (1, [4], False),
        (3, None, True),
        (4, [], False),
        (5, [3, 4, 6], False),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c,d,e,f,g,h,i,class\nx,x,x,o,o,b,b,b,b,true\nx,b,b,b,b,b,b,b,b,false\n",
        '\ufeff"TL";"TM";"TR";"ML";"MM";"MR";"BL";"BM";"BR"\r\n"X";"X";"X";"O";"O";"";"";"";""\r\n\r\n"X";;;;;;;;\r\n',
        ",0,1,2,3,4,5,6,7,8\n0,1,1,1,2,2,0,0,0,0\n1,1,0,0,0,0,0,0,0,0",
        "0\t1\t2\t3\t4\t5\t6\t7\t8\n1\t1\t1\t2\t2\t0\t0\t0\t0\n1\t0\t0\t0\t0\t0\t0\t0\t0",
        "My boards\nturn,BR,TL,TM,TR,ML,MM,MR,BL,BM\no,b,x,x,x,o,o,b,b,b\n,,,,,,,,,\no,b,x,b,b,b,b,b,b,b",
        "x,x,x,o,o,b,b,b,b,positive\nx,b,b,b,b,b,b,b,b,negative",
        "Boards,,,,,,,,\n,,,,,,,,\nc1,c2,c3,c4,c5,c6,c7,c8,c9\nx,x,x,o,o,b,b,b,b\nx,b,b,b,b,b,b,b,b",
        "id,board\n1,XXX/OO./...\n2,X........\n",
    ],
)
def test_many_boards_in_a_csv(text):
    Path("boards.csv").write_bytes(text.encode())
    assert [line["board"] for line in answers("boards.csv")] == ["XXX/OO./...", "X../.../..."]


def test_many_boards_as_moves():
    text = "d4a9e4c11f4e13g4m2\n\nb2h5d9h6n3h7k12h8a14\nh8 h8\n"
    lines = answers("-", "--as-moves", "--size", "15x15", "--seconds", 0.1, input=text, status=2)
    assert [(line["line"], line.get("turn"), line.get("best")) for line in lines] == [
        (1, "x", [47, 52]),
        (3, "o", [52, 127]),
        (4, None, None),
    ]
    assert answers("-", "--as-moves", "--one-based", input="5 1\n")[0]["board"] == "O../.X./..."


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (json.dumps([{"cells": list("XEEEOEEEX"), "next": [678]}], indent=2), [], "JSON objects"),
        (json.dumps([[[678], [9]]], indent=2), [], "lines cannot be read. Line 1: "),
        ("d4a9e4\nb2h5d9\n", [], "--as-moves"),
        ("board\n4 0 8\n4 1 7\n", [], "2 of its first 2 lines"),
        (json.dumps([{"cells": "XEE", "id": 7}] * 3, indent=2), ["--as-moves"], "not a file with a list of moves"),
        ("id,moves\n1,4 0\n2,4 8\n3,4 7\n", ["--as-moves"], "several columns"),
        ("X........\nXO.......\n", ["--as-moves"], "not a file with a list of moves"),
    ],
)
def test_a_file_that_is_not_of_boards_gets_one_refusal(text, options, cause):
    Path("boards.txt").write_text(text)
    done = ttt("best", "--boards", "boards.txt", *options, status=2)
    assert (done.stdout, done.stderr.count("Error"), cause in done.stderr) == ("", 1, True)


def test_a_csv_whose_cells_cannot_be_told_from_its_other_columns():
    assert "10 columns" in ttt("best", "--boards", "-", input="1,1,0,0,0,0,0,0,0,0\n", status=2).stderr


@pytest.mark.parametrize(
    ("game", "moves", "cell"),
    [
        ({"variant": "gravity"}, "3 2 4 3 5 4", 40),
        ({"variant": "gravity", "size": "9x9"}, "3 2 4 3 5 4", 77),
        ({"size": "9x9"}, "a1 a2 b1 b2 c1 c2 d1 d2", 4),
    ],
)
def test_no_clock_is_too_short_to_see_a_win_in_one(game, moves, cell):
    found = ttt_fast.best(moves=moves, **game, seconds=1e-9)
    assert (found.best, found.moves[0].plies, found.moves[0].continuation) == ((cell,), 1, (cell,))
    missed = ttt_fast.review(f"{moves} {'1' if 'variant' in game else 'i9'}", **game, seconds=1e-9).moves[-1]
    assert missed.before == "win"
    if "variant" not in game:  # there O then has a win in one
        assert (missed.blunder, missed.better, missed.continuation) == (True, (cell,), (cell,))
