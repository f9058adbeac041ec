import random
from collections import Counter
from fractions import Fraction

import expected
import naive
import pyarrow.parquet as pq
import pytest
from helpers import footer, games_in

import ttt_fast
from ttt_fast import InputError

LATE_STARTS = [
    ((3, 3, 3, "O"), 1),
    ((3, 4, 3, "X"), 3),
    ((4, 4, 4, "O"), 8),
    ((5, 5, 4, "X"), 17),
    ((9, 9, 6, "X"), 74),
]


def text_of(fractions):
    return " ".join(map(str, fractions))


@pytest.mark.parametrize(("x", "o", "odds"), expected.ODDS)
def test_odds(x, o, odds):
    assert text_of(ttt_fast.exact(x, o).fractions) == odds
    assert text_of(ttt_fast.exact(x, o, by="opening").fractions) == odds


@pytest.mark.parametrize(("x", "o", "lengths"), expected.LENGTHS)
def test_lengths(x, o, lengths):
    shares = {group.length: group.share for group in ttt_fast.exact(x, o, by="length").groups}
    assert shares == {length: float(Fraction(share)) for length, share in lengths.items()}


@pytest.mark.parametrize(("board", "odds"), expected.INTERMEDIATE_FROM.items())
def test_from_a_board_and_by_opening(board, odds):
    assert text_of(ttt_fast.exact(start=board).fractions) == odds
    last = "O" if "O" in board else "X"
    groups = ttt_fast.exact(start=board.replace(last, "."), by="opening").groups
    assert [text_of(group.fractions) for group in groups if group.cell == board.replace("/", "").index(last)] == [odds]


@pytest.mark.parametrize(("size", "figures"), expected.BOARDS.items())
def test_whole_boards(size, figures):
    found = ttt_fast.enumerate(size=size)
    assert (found.positions, found.classes, found.counts, found.winner) == tuple(figures.values())[:4]
    for strategy, odds in figures["odds"].items():
        assert ttt_fast.exact(strategy, size=size).rates == pytest.approx(odds, abs=1e-11)


def test_layers():
    found = ttt_fast.enumerate()
    assert [layer.classes for layer in found.layers] == [1, 3, 12, 38, 108, 174, 204, 153, 57, 15]
    assert [sum(layer.counts) for layer in found.layers[5:]] == [1440, 5328, 47952, 72576, 127872]
    assert (found.terminal, ttt_fast.enumerate(size="4x4").terminal) == (958, 659392)


@pytest.mark.parametrize(("game", "marks"), LATE_STARTS)
def test_any_start(game, marks):
    state = naive.random_state(naive.State.empty(*game), marks, random.Random(2))
    found = ttt_fast.enumerate(start=state.text, **state.options)
    assert (found.positions, found.counts) == (len(naive.reachable(state)), naive.game_counts(state))
    for x, o in [("win, lt>2: block, liveliest", "20%: last, expert"), ("optimal", "50%: perfect")]:
        assert ttt_fast.exact(x, o, start=state.text, **state.options).fractions == naive.odds(x, o, state)


def test_a_folded_graph_agrees_with_an_unfolded_one():
    for options in [{"size": "3x4"}, {"start": "X.../..../..../...O", "k": 3}, {"start": "X.../.O../..../...."}]:
        folded, unfolded = (ttt_fast.exact(f"{never}win, nearest", **options) for never in ("", "0%: first, "))
        assert folded.rates == pytest.approx(unfolded.rates, abs=1e-13)


def test_a_tiny_chance_stays_possible():
    rarely = "0.000000000001%: " * 8 + "random, first"
    assert len(ttt_fast.exact(rarely, size="3x4", by="length").groups) == 8
    assert not ttt_fast.audit("0.000000000001%: random, expert").x.unbeatable
    assert not ttt_fast.audit("1e-40%: " * 8 + "random, expert").x.unbeatable


def test_the_table_of_values():
    ttt_fast.enumerate(out="values.parquet")
    expected_rows = {}
    for state in naive.reachable(naive.State()):
        if over := naive.result(state):
            turn, winner, plies, best = None, over, 0, []
        else:
            best = sorted(naive.rule("perfect", state, state.open))
            value, plies = naive.verdict(state, best[0])
            turn, winner = state.me.lower(), {1: state.me, 0: "draw", -1: state.you}[value].lower()
        values = [naive.verdict(state, cell)[0] if cell in state.open and not over else None for cell in range(9)]
        winner = ["draw", "x", "o"].index(winner)
        expected_rows[state.text] = (9 - len(state.open), turn, winner, plies, best, *naive.game_counts(state), *values)
    rows = pq.read_table("values.parquet").to_pylist()
    assert len(rows) == 5478
    assert {row.pop("board"): tuple(row.values()) for row in rows} == expected_rows


def test_the_table_of_odds():
    ttt_fast.exact("weighted", "win", out="odds.parquet")
    reach = Counter({naive.State(): 1})
    for state in naive.reachable(naive.State()):
        if reach[state] and not naive.result(state):
            for cell, chance in naive.moves("weighted" if state.me == "X" else "win", state).items():
                reach[state.play(cell)] += reach[state] * chance
    rows = {
        row["board"]: [row[name] for name in ("reach", "x", "draw", "o")]
        for row in pq.read_table("odds.parquet").to_pylist()
    }
    assert rows == {s.text: pytest.approx([chance, *naive.odds("weighted", "win", s)]) for s, chance in reach.items()}
    assert footer("odds.parquet")["x"] == "weighted"


@pytest.mark.slow
def test_the_table_of_games():
    ttt_fast.enumerate(out="games.parquet", table="games")
    every = [
        (moves, ["draw", "x", "o"].index(result)) for moves, result, _ in naive.games("random", "random", naive.State())
    ]
    assert sorted(games_in("games.parquet")) == sorted(every)
    assert len(every) == 255_168


@pytest.mark.parametrize("question", [ttt_fast.exact, ttt_fast.enumerate, ttt_fast.simulate])
def test_a_finished_game_is_no_start(question):
    with pytest.raises(InputError, match="X has won"):
        question(start="XXX/OO./...")
