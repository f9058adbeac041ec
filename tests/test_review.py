import random
from collections import Counter
from itertools import accumulate
from pathlib import Path
from unittest.mock import patch

import naive
import pytest
from helpers import games_in, read_position, ttt, ttt_json

import ttt_fast
from ttt_fast import InputError, TooLargeError
from ttt_fast.game import Position
from ttt_fast.matches import blunders as many_games
from ttt_fast.solving.perfect_play import tables_from
from ttt_fast.solving.settled_game import SettledGame
from ttt_fast.solving.verdicts import wins_in_one

VALUES = {1: "win", 0: "draw", -1: "loss"}
GAMES = [(3, 3, 3, "X", None), (3, 3, 3, "O", "misere"), (3, 4, 3, "X", "gravity"), (3, 4, 4, "O", "gravity")]


def options_of(game):
    rows, columns, k, first, variant = game
    return {"size": f"{rows}x{columns}", "k": k, "first": first, "variant": variant}


def judged(state, cells):
    """For each move: its state, and the values before and after it."""
    for cell in cells:
        yield state, max(naive.verdict(state, each)[0] for each in state.open), naive.verdict(state, cell)[0]
        state = state.play(cell)


@pytest.mark.parametrize("game", GAMES)
def test_a_game_agrees_with_the_twin(game):
    chance, empty = random.Random(1), naive.State.empty(*game)
    for _ in range(8):
        state, cells = empty, []
        while not naive.result(state) and (not cells or chance.random() > 0.05):
            cells.append(chance.choice(state.open))
            state = state.play(cells[-1])
        found = ttt_fast.review(cells, **options_of(game))
        assert (found.result, found.board) == (naive.result(state), state.text)
        assert found.decisive == max((at for at, move in enumerate(found.moves) if move.blunder), default=None)
        for move, (state, before, after) in zip(found.moves, judged(empty, cells), strict=True):
            assert (move.before, move.after, move.blunder) == (VALUES[before], VALUES[after], after < before)
            assert (move.player, bool(move.continuation)) == (state.me.lower(), after < before)
            if move.blunder:
                assert set(move.better) == {cell for cell in state.open if naive.verdict(state, cell)[0] == before}
                assert move.continuation[0] == (move.better[0] if before == 1 else move.cell)
                winner = state.me if before == 1 else state.you
                for cell in move.continuation:
                    state = state.play(cell)
                assert naive.result(state) == winner.lower()


@pytest.mark.parametrize("method", ["exact", "search"])
@pytest.mark.parametrize("game", GAMES[:3])
def test_a_file_agrees_with_the_twin(game, method, monkeypatch):
    def refuse(start):
        raise TooLargeError

    if method == "search":
        monkeypatch.setattr(many_games, "solved_from", refuse)
    ttt_fast.simulate("random", n=40, seed=1, out="games.parquet", **options_of(game))
    moves, blunders = Counter(), Counter()
    for cells, _ in games_in("games.parquet"):
        for ply, (state, before, after) in enumerate(judged(naive.State.empty(*game), cells), 1):
            moves[state.me, ply] += 1
            blunders[state.me, ply] += after < before
    found = ttt_fast.review(games="games.parquet")
    assert (found.games, found.method) == (40, method)
    for name, side in (("X", found.x), ("O", found.o)):
        truth = [(ply, moves[me, ply], blunders[me, ply], 0) for me, ply in sorted(moves) if me == name]
        assert [(each.ply, each.moves, each.blunders, each.unsettled) for each in side.by_ply] == truth
        assert (side.moves, side.blunders, side.unsettled) == tuple(map(sum, zip(*truth, strict=True)))[1:]


def test_games_from_a_board_and_with_counts():
    ttt_fast.simulate("optimal", "random", start="X../.../...", n=900, seed=1, out="all.parquet")
    ttt_fast.simulate("optimal", "random", start="X../.../...", n=900, seed=1, out="few.parquet", distinct=True)
    whole, counted = ttt_fast.review(games="all.parquet"), ttt_fast.review(games="few.parquet")
    assert (whole.x, whole.o, counted.games) == (counted.x, counted.o, 900)
    assert (whole.x.blunders, whole.o.by_ply[0].ply) == (0, 2)
    assert whole.o.blunders > 700
    assert ttt_fast.review(games="all.parquet", game=900).moves[0].player == "o"


def test_games_that_stop_early_are_reviewed_too():
    Path("a.csv").write_text("moves\n4 0 8\n4 1 0 8 6 3 2\n")
    assert [move.cell for move in ttt_fast.review(games="a.csv", game=1).moves] == [4, 0, 8]
    assert ttt_fast.review(games="a.csv").x.moves == 6
    Path("b.sgf").write_text("(;GM[4]SZ[15]RE[B+R];B[hh];W[aa];B[ih])(;GM[4]SZ[15]RE[W+R];B[hh];W[ii])")
    assert [move.cell for move in ttt_fast.review(games="b.sgf", game=2, seconds=0.05).moves] == [112, 128]


def test_a_move_that_only_the_position_before_has_settled():
    game = SettledGame(read_position(), (4, 1, 7), tables_from(read_position()))
    game._search(1, 1)
    assert (game.after(1), game.before(2), game.after(2)) == ("loss", "win", None)


def test_what_is_not_settled_is_counted():
    ttt_fast.simulate("win, block", size="9x9", n=30, seed=1, out="games.parquet")
    found = ttt_fast.review(games="games.parquet", seconds=0.5)
    assert (found.method, found.x.by_ply[0].unsettled) == ("search", 30)
    assert 0 < found.x.blunders < found.x.blunders + found.x.unsettled < found.x.moves
    text = ttt("review", "--games", "games.parquet", "--seconds", "0.2", "--plot", "blunders.svg").stdout
    assert "% to " in text
    assert "X's unsettled moves" in Path("blunders.svg").read_text()


@pytest.mark.parametrize(
    "options",
    [
        {"size": "7x7", "k": 4},
        {"size": "6x6", "k": 4, "start": "XX..../....../..OO../....../...X../......"},
        {"variant": "gravity", "first": "o"},
        {"size": "6x6", "k": 4, "variant": "misere"},
    ],
)
def test_wins_in_one_are_seen_in_games_that_no_search_reaches(options):
    ttt_fast.simulate("random", n=100, seed=1, out="games.parquet", **options)
    setting = {name: value for name, value in options.items() if name != "start"}
    start, blunders, settled = read_position(options.get("start"), **setting), 0, 0
    for cells, _ in games_in("games.parquet"):
        for cell, position in zip(cells, accumulate(cells, Position.play, initial=start), strict=False):
            after, wins = position.play(cell), wins_in_one(position)
            is_blunder = bool(wins and cell not in wins and wins_in_one(after))
            blunders, settled = blunders + is_blunder, settled + (is_blunder or cell in wins)
    with patch.object(many_games, "_MOST_SEARCHED", 0):
        found = ttt_fast.review(games="games.parquet")
    assert found.x.blunders + found.o.blunders == blunders
    assert sum(side.moves - side.unsettled for side in (found.x, found.o)) == settled
    assert blunders or options["variant"] == "misere"


@pytest.mark.slow
def test_a_gomoku_game():
    """X could make an open four at move 7, and lets O do so."""
    game = "h8 h2 i8 i2 j8 j2 a15 k2 g2 l2"
    found = ttt_fast.review(game, size="15x15", seconds=1)
    assert (found.result, found.decisive, found.moves[0].blunder) == ("o", 6, None)
    assert (found.moves[6].before, found.moves[6].after, found.moves[6].better[:2]) == ("win", "loss", (111, 115))
    assert len(found.moves[6].continuation) == 3
    text = ttt("review", "--size", "15x15", "--moves", game, "--seconds", "1", "--plot", "game.svg").stdout
    assert "It was decided by move 7, X at 210 (a15), which turned a win into a loss." in text
    assert "[O10]" in text
    assert "blunder" in Path("game.svg").read_text()


def test_a_loss_is_not_called_a_blunder_unless_another_move_is_proved_better():
    options = "--size", "15x15", "--moves", "h8 a1 i8 a3 j8 a5 k8 a7 l8", "--seconds", "0.1"
    assert ttt_json("review", *options)["decisive"] is None
    assert "whether another move did better is not settled" in ttt("review", *options).stdout


def test_the_command_and_the_tables():
    Path("games.csv").write_text("moves\n5 2 1 3 9\n5 1 9 3 2 8 7 4 6\n")
    assert (
        "It was decided by move 2, O at 1" in ttt("review", "--games", "games.csv", "--one-based", "--game", 1).stdout
    )
    assert "No move was a blunder" in ttt("review", "--moves", "b2 a1").stdout
    assert "O: 1 blunder in 6 moves (16.67%)" in ttt("review", "--games", "games.csv", "--one-based").stdout
    assert ttt_fast.review("4 0").to_arrow().column_names[-2:] == ["better", "continuation"]
    assert ttt_fast.review(games="games.csv", one_based=True).to_arrow()["player"].to_pylist()[:2] == ["x", "o"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "give either"),
        ({"moves": "4", "games": "games.csv"}, "give either"),
        ({"moves": ""}, "no moves"),
        ({"moves": "4 4"}, "move 2: cell 4 is already taken"),
        ({"moves": "4", "game": 1}, "go with --games"),
        ({"games": "games.csv", "game": 2}, "there is no game 2: games.csv has 1"),
        ({"games": "games.csv", "game": 0}, "counted from 1"),
        ({"games": "games.csv", "game": True}, "must be a whole number"),
        ({"moves": "4", "seconds": 0}, "seconds"),
    ],
)
def test_refusals(options, cause):
    Path("games.csv").write_text("moves\n4 1 0 2 8\n")
    with pytest.raises(InputError, match=cause):
        ttt_fast.review(**options)
