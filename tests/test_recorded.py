import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import naive
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import ROOT, assert_near, footer, games_in, ttt, ttt_json

import ttt_fast
from ttt_fast import InputError

HEADER = ",".join(f"move{number}" for number in range(1, 10)) + ",winner"
ROWS = ["0,3,1,4,2,,,,,1", "0,4,1,2,8,6,,,,2", "1,4,0,2,6,3,5,8,7,0", "0,4,1,3,2,,,,,1"]
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"
VERSION_1 = ROOT / "tests/data/games-v1.parquet"


def replies(path, board="XX./.O./...", **options):
    return {move.cell: tuple(move.counts) for move in ttt_fast.best(board, games=path, **options).moves if move.games}


def counted(games, state):
    found = {}
    for moves, winner in games:
        now = naive.State.empty(state.rows, state.columns, state.k)
        for cell in moves:
            if now == state:
                found.setdefault(cell, Counter())[winner] += 1
            now = now.play(cell)
    return {cell: (wins[1], wins[0], wins[2]) for cell, wins in found.items()}


def test_every_format_gives_the_counts_of_its_games():
    ttt_fast.simulate(n=5000, seed=1, out="g.parquet")
    ttt_fast.simulate(n=5000, seed=1, out="folder")
    ttt_fast.simulate(n=5000, seed=1, out="distinct.parquet", distinct=True)
    frame = pandas.read_parquet("g.parquet")
    frame.to_csv("g.csv")
    frame.to_parquet("floats.parquet")
    pandas.read_parquet("distinct.parquet").to_csv("distinct.csv", index=False)
    with closing(sqlite3.connect("g ?#.db")) as database:
        frame.to_sql("games", database)
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    for state in (naive.State(), naive.State().play(0).play(4).play(8)):
        for path in [*before, "folder"]:
            assert replies(path, state.board) == counted(games_in("g.parquet"), state), path
    assert before == {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.upper().replace(",", "\t"),
        CLEAN.replace("move", "Move ").replace(",", ", "),
        CLEAN.replace(",4,", ",4.0,").replace(",,,,", ",NULL,,NaN,"),
        "My games, 2010\n\n" + CLEAN.replace("\n", "\n,,,,,,,,,\n\n"),
        "\n".join(",".join(f'"{field}"' for field in ["id", *row.split(",")[::-1]]) for row in [HEADER, *ROWS]),
    ],
)
def test_a_csv_as_people_save_it(text):
    Path("games.csv").write_bytes(text.encode())
    assert replies("games.csv") == {2: (0, 1, 1), 3: (1, 0, 0)}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0,0,1,4,2,,,,,1", "move2: cell 0 is already taken"),
        ("9,3,1,4,2,,,,,1", "no cell 9"),
        ("65536,3,1,4,2,,,,,1", "no cell 65536"),
        ("0,3,1,4,2,5,,,,1", "after the game is over"),
        ("0,3,1,4,,2,,,,1", "move5 is empty"),
        ("0,3,1,4,,,,,,0", "before the game is over"),
        ("0,3,1,4,2,,,,,2", "says that O won, but by its moves X won"),
        ("0,3,1,4,2,,,,,Q", "winner: 'Q' is not X, O or draw"),
        ("0,3,1,4,2.5,,,,,1", "move5: '2.5' is not a move"),
        ("0,3,1,4,2,-2,,,,1", "move6: there is no cell -2"),
        ("0,3,1,4,2", "this has 5"),
    ],
)
def test_an_impossible_game_names_its_row(row, cause):
    Path("games.csv").write_text(CLEAN + row)
    with pytest.raises(InputError, match=f"row 6: .*{cause}"):
        replies("games.csv")


def test_a_rewritten_file_is_checked_though_it_keeps_our_footer():
    ttt_fast.simulate(n=3, out="g.parquet")
    table = pq.read_table("g.parquet")
    pq.write_table(
        table.set_column(1, "move2", table["move1"]).replace_schema_metadata(pq.read_metadata("g.parquet").metadata),
        "g.parquet",
    )
    assert footer("g.parquet")["games"] == 3
    with pytest.raises(InputError, match=r"row 1: .*taken"):
        replies("g.parquet")


def test_files_that_are_not_games():
    Path("words.csv").write_text("name,age\nAda,36\n")
    Path("empty").mkdir()
    pq.write_table(pa.table({"move1": [1]}), "other.parquet")
    ttt_fast.exact(out="odds.parquet")
    ttt_fast.simulate(n=5, size="4x4", out="big.parquet")
    with closing(sqlite3.connect("other.db")) as database:
        database.execute("create table players (name)")
    causes = {
        "words.csv": "not a file of games: its columns are 'name', 'age'",
        "empty": "no .parquet",
        "other.parquet": "not whole games",
        "odds.parquet": "table of positions",
        "other.db": "its columns are 'name'",
        "absent": "No such file",
        "big.parquet": "4x4",
    }
    for path, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            replies(path)


def test_few_games_show_wide_intervals_and_no_games_never_rank():
    Path("games.csv").write_text(CLEAN)
    found = ttt_json("best", "XX./.O./...", "--games", "games.csv", "--goal", "win")
    assert found["best"] == [2]
    assert found["moves"][0]["intervals"]["o"] == pytest.approx([0.0945, 0.9055], abs=1e-4)
    assert (found["moves"][-1]["games"], found["moves"][-1]["rates"]) == (0, None)
    assert ttt_fast.best("........X", games="games.csv").best == ()
    assert ttt_json("best", "--boards", "-", "--games", "games.csv", "--goal", "win", input="XX..O....") == {
        "line": 1,
        **found,
    }


def test_the_footer_says_which_game_it_is():
    ttt_fast.simulate(n=2000, start="O.../..../....", k=4, out="g.parquet", seed=2)
    found = ttt_fast.best(games="g.parquet")
    assert (found.board, found.k, found.turn, sum(move.games for move in found.moves)) == (
        "O.../..../....",
        4,
        "x",
        2000,
    )
    with pytest.raises(InputError, match="does not follow"):
        ttt_fast.best(".O../..../....", games="g.parquet")


def test_an_incomplete_or_mixed_folder_is_pointed_out():
    ttt_fast.simulate(n=1_100_000, out="games")
    assert ttt_fast.best(games="games").warnings is None
    min(Path("games").iterdir()).unlink()
    assert "incomplete: it has 51,424 of a run's 1,100,000" in ttt("best", "--games", "games").stderr
    shutil.copy(VERSION_1, "games")
    assert "mixes 2 runs" in ttt("exact", "games:games").stderr


def test_format_version_1_opens():
    assert footer(VERSION_1)["format"] == 1
    assert replies(VERSION_1, "X........") == counted(games_in(VERSION_1), naive.State().play(0))


def test_a_later_format_is_refused():
    pq.write_table(pq.read_table(VERSION_1).replace_schema_metadata({"ttt_fast": '{"format": 3}'}), "later.parquet")
    with pytest.raises(InputError, match="format version 3"):
        replies("later.parquet")


@pytest.mark.slow
def test_the_player_of_recorded_games():
    ttt_fast.simulate(n=300, seed=3, out="g.parquet")
    games, scores = games_in("g.parquet"), {}
    for moves, winner in games:
        state = naive.State()
        for cell in moves:
            scores.setdefault(state.board, {}).setdefault(cell, []).append(
                0 if not winner else 1 if " XO"[winner] == state.me else -1
            )
            state = state.play(cell)

    def by_hand(board):
        means = {cell: Fraction(sum(each), len(each)) for cell, each in scores.get(board, {}).items()}
        return naive.most(means, means.get) or [cell for cell in range(9) if board[cell] == "."]

    for book, twin in [
        (("games:g.parquet", "random"), (by_hand, "random")),
        (("win", "games:g.parquet"), ("win", by_hand)),
    ]:
        assert ttt_fast.exact(*book).fractions == ttt_fast.exact(*twin).fractions
        assert_near(ttt_fast.simulate(*book, seed=4), ttt_fast.exact(*twin).rates)
    for start in ("....X....", "X...O....", "XO..X...O"):  # which most games that transpose do not pass through
        assert ttt_fast.best(start, play="games:g.parquet").moves == ttt_fast.best(start, play=by_hand).moves
    assert ttt_fast.audit("games:g.parquet").o.losing_games == ttt_fast.audit(by_hand).o.losing_games


def test_the_player_of_recorded_games_on_a_large_board():
    ttt_fast.simulate("expert", size="9x9", n=1, out="one.parquet")
    ttt_fast.simulate("games:one.parquet", size="9x9", n=50, out="copies.parquet")
    assert set(games_in("copies.parquet")) == set(games_in("one.parquet"))


def test_a_csv_of_games_that_o_started():
    ttt_fast.simulate(n=500, first="o", out="g.parquet")
    pandas.read_parquet("g.parquet").to_csv("g.csv")
    assert replies("g.csv", "O...X....", first="o") == replies("g.parquet", "O...X....") != {}
    with pytest.raises(InputError, match="O started the games"):
        replies("g.parquet", "X........")


def test_a_file_with_no_games():
    Path("games.csv").write_text(HEADER)
    with pytest.raises(InputError, match="holds no games"):
        ttt_fast.exact("games:games.csv")


def test_counts_that_would_overflow():
    Path("games.csv").write_text(f"{HEADER},count\n" + f"{ROWS[0]},999999999999999\n" * 20_000)
    with pytest.raises(InputError, match="add up to more than"):
        ttt_fast.best(games="games.csv")
