"""Results for spreadsheets, and games for other programs."""

import csv
import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from helpers import games_in, ttt

import ttt_fast

COMMANDS = [
    "simulate -n 100 --seed 1",
    "simulate -n 100 --seed 1 --distinct",
    "exact",
    "enumerate",
    "enumerate --table games --from XO./XO./...",
    "best X........",
    "best X........ --play random",
    "best --games played.csv",
    "review --moves b2b1a1c1a2c2a3",
    "review --games played.csv",
    "audit weighted",
    "compare win random",
    "compare win random --sample --seed 1",
    "tournament win random --table matches",
    "tournament win random --sample --seed 1 --table standings",
    "sweep {p}%:win --set p=0,50 --size 3x3,5x5 -n 100 --seed 1",
    "tune {p}%:win --set p=0:50 --against random --rounds 2 --seed 1",
    "search --against random --max-size 1",
]


def rows_in(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.slow
def test_a_csv_holds_what_the_parquet_holds(command):
    Path("played.csv").write_text("moves\nb2 a1 c1 b1 a3\n")
    for out in ("table.csv", "table.parquet"):
        ttt(*command.split(), "--out", out)
    wanted = pq.read_table("table.parquet").to_pylist()
    assert wanted
    for row, values in zip(rows_in("table.csv"), wanted, strict=True):
        for name, value in values.items():
            if name not in row:
                bounds = [row[f"{name}_low"], row[f"{name}_high"]]
                assert [float(bound) for bound in bounds if bound] == (value or [])
            elif isinstance(value, str):
                assert row[name].removeprefix("'") == value
            else:
                assert json.loads(row[name] or "null") == value


@pytest.mark.parametrize("name", ["=1+1", "+a", "-b", "@c", "007", "1e5", "3-4", "12:30", "mar1", "TRUE", "'a"])
def test_a_name_that_a_spreadsheet_would_change_is_marked_as_text(name):
    ttt_fast.tournament({name: "win"}, out="table.csv", table="standings")
    assert rows_in("table.csv")[0]["strategy"] == f"'{name}"


@pytest.mark.parametrize("name", ["ada", "Zoë 王", 'a, "b"\nc', "may", "4 in a row"])
def test_other_names_are_kept(name):
    ttt_fast.tournament({name: "win"}, out="table.csv", table="standings")
    assert rows_in("table.csv")[0]["strategy"] == name
    assert Path("table.csv").read_bytes().startswith(b"\xef\xbb\xbf") != name.isascii()


@pytest.mark.parametrize(("out", "name"), [("table.csv", r"a\x1b[2J\x00\x9bb"), ("games.sgf", r"a\\x1b[2J\\x00\\x9bb")])
def test_control_characters_in_a_name_are_escaped(out, name):
    ttt_fast.tournament({"a\x1b[2J\x00\x9bb": "win"}, against="last", n=1, out=out)
    text = Path(out).read_text()
    assert name in text and text.replace("\n", "").isprintable()


def test_a_folder_of_games_whose_name_ends_in_csv_can_still_be_resumed():
    whole = ttt_fast.simulate(n=1000, seed=1, out="games")
    Path("games").rename("games.csv")
    assert ttt_fast.simulate(n=1000, out="games.csv", resume=True).counts == whole.counts


@pytest.mark.parametrize("suffix", ["sgf", "csv"])
@pytest.mark.parametrize("game", [{}, {"size": "4x6", "k": 4}, {"size": "26x26"}, {"variant": "gravity"}])
@pytest.mark.slow
def test_the_games_read_back_as_they_were_played(suffix, game):
    for out in ("games.parquet", f"games.{suffix}"):
        ttt_fast.simulate("win, block", n=60, seed=1, out=out, **game)
    ours, theirs = (next(ttt_fast.replay(f"games.{each}", 10**6, **game)) for each in ("parquet", suffix))
    assert [part.tolist() for part in ours] == [part.tolist() for part in theirs]
    assert len(ours[1]) == sum(len(moves) for moves, _ in games_in("games.parquet"))


@pytest.mark.parametrize(
    "game", [{"size": "4x4", "k": 3}, {"variant": "misere"}, {"size": "4x4", "variant": "gravity"}]
)
def test_our_sgf_keeps_its_rules(game):
    for name in ("games.sgf", "games.parquet"):
        ttt_fast.simulate("win, block", n=50, seed=1, out=name, **game)
    assert ttt_fast.best(games="games.sgf").moves == ttt_fast.best(games="games.parquet").moves
    assert "holds games with k=" in ttt("best", "--games", "games.sgf", "-k", 2, status=2).stderr


def test_sgf_has_the_names_the_start_and_the_result():
    ttt_fast.simulate("first", "last", start="X../.../...", n=1, out="game.sgf")
    head = f"(;FF[4]GM[4]CA[UTF-8]AP[ttt-fast:{ttt_fast.__version__}]SZ[3]GC[k=3]"
    assert Path("game.sgf").read_text() == f"{head}PB[first]AB[aa]PW[last]PL[W]RE[B+];W[cc];B[ba];W[bc];B[ca])\n"


def test_the_sgf_of_an_earlier_release_keeps_its_start_and_its_counts():
    head = "(;FF[4]GM[4]CA[UTF-8]AP[ttt-fast]SZ[3]GC[k=3]PB[first]AB[aa]PW[last]"
    Path("old.sgf").write_text(f"{head}RE[B+]C[count: 7];W[cc];B[ba];W[bc];B[ca])\n{head}RE[B+F]C[count: 2])\n")
    found = ttt_fast.best(games="old.sgf")
    assert (found.board, found.best, found.moves[0].games) == ("X../.../...", (8,), 7)


def test_two_csv_files_from_different_starts_cannot_be_joined():
    for name, start in [("a.csv", "X........"), ("b.csv", "....X....")]:
        ttt_fast.simulate(n=1, start=start, out=name)
    Path("both.csv").write_text(Path("a.csv").read_text() + Path("b.csv").read_text().splitlines()[1])
    assert "two starts" in ttt("best", "--games", "both.csv", status=2).stderr


def test_sgf_escapes_names_and_marks_a_forfeit():
    ttt_fast.tournament({"a]\\b": lambda b: 0}, against="last", forfeit=True, n=1, out="games.sgf")
    assert r"PB[a\]\\b]PW[last]RE[W+F];B[aa];W[cc])" in Path("games.sgf").read_text()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("exact --out odds.sgf", "SGF is for the games"),
        ("compare win random --exact --out games.sgf", "plays no games"),
        ("best --boards - --out moves.csv", "--boards"),
        ("best --games played.csv --out played.csv --force", "played.csv"),
        ("review --games played.csv --out played.csv --force", "played.csv"),
    ],
)
def test_what_cannot_be_written(command, cause):
    Path("played.csv").write_text("moves\nb2 a1 c1 b1 a3\n")
    assert cause in ttt(*command.split(), status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["played.csv"]
    assert Path("played.csv").read_text().startswith("moves")
