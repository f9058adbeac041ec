"""Files of games that are damaged, moved, merged, or kept in unusual ways."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import footer, games_in, obey_permissions, started, ttt_json

import ttt_fast
from ttt_fast import InputError

GAME, MOVES = (0, 3, 1, 4, 2), "move1, move2, move3, move4, move5"


def openings(path):
    return {move.cell: move.games for move in ttt_fast.best(games=path).moves if move.games}


def database(*statements, path="games.db"):
    connection = sqlite3.connect(path, isolation_level=None)
    for statement in statements:
        connection.execute(statement)
    return connection


def test_sqlite_columns_are_chosen_by_name():
    database(
        f"create table games ({MOVES}, winner, length as (5), note text, count)",
        f"insert into games values ({str(GAME)[1:-1]}, 1, cast(x'ff' as text), 1000)",
    ).close()
    assert openings("games.db") == {0: 1000}


def test_a_generated_column_can_be_one_that_counts():
    database(f"create table games ({MOVES}, winner as (1), count as (7))", f"insert into games values {GAME}").close()
    assert openings("games.db") == {0: 7}


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
@pytest.mark.parametrize("files", [["games.db"], ["games.db", "games.db-wal"]])
@pytest.mark.slow
def test_a_database_with_a_write_ahead_log_in_a_read_only_folder(files):
    statements = (
        "pragma journal_mode=wal",
        f"create table games ({MOVES}, winner)",
        f"insert into games values {(*GAME, 1)}",
    )
    Path("locked").mkdir()
    with closing(database(*statements)) as writer:
        if len(files) == 1:
            writer.execute("pragma wal_checkpoint")
        for name in files:
            shutil.copy(name, "locked")
    Path("locked").chmod(0o555)
    assert ttt_json("best", "--games", "locked/games.db", preexec_fn=obey_permissions)["best"] == [0]


@pytest.mark.parametrize(
    "kind", [pa.decimal128(9, 0), pa.decimal128(9, 3), pa.decimal128(38, 10), pa.float32(), pa.uint16()], ids=str
)
def test_any_type_of_whole_number(kind):
    row = {f"move{number}": cell for number, cell in enumerate((*GAME, None), 1)} | {"winner": 1, "count": 1000}
    pq.write_table(
        pa.table({name: pa.array([value], pa.int16()).cast(kind) for name, value in row.items()}), "g.parquet"
    )
    assert openings("g.parquet") == {0: 1000}


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
@pytest.mark.parametrize("name", ["games.csv", "games.parquet", "games.db"])
@pytest.mark.slow
def test_games_from_a_pipe(name, path, tmp_path):
    Path("games.csv").write_text(f"{MOVES}, winner\n0,3,1,4,2,1\n")
    ttt_fast.simulate("first", n=1, out="games.parquet")
    database(f"create table games ({MOVES}, winner)", f"insert into games values {(*GAME, 1)}").close()
    Path("temporary").mkdir()
    with subprocess.Popen(["cat", name], stdout=subprocess.PIPE) as cat:
        found = ttt_json("best", "--games", path, stdin=cat.stdout, env={"TMPDIR": str(tmp_path / "temporary")})
    assert (found["best"], os.listdir("temporary")) == ([0], [])


@pytest.mark.parametrize("options", [{}, {"distinct": True}])
@pytest.mark.slow
def test_a_flipped_bit_in_our_footer_gives_the_right_answer_or_an_error(options):
    """A flip in every byte, a different bit each time. It runs in its own process, which pyarrow could abort."""
    ttt_fast.simulate("random", n=3, seed=1, out="whole.parquet", **options)
    longest = max((moves for moves, _ in games_in("whole.parquet")), key=len)
    script = f"""
        import pathlib, ttt_fast
        whole, file = pathlib.Path("whole.parquet").read_bytes(), pathlib.Path("g.parquet")
        def answers(data):
            file.write_bytes(data)
            found = [ttt_fast.best(moves=moves, games=file) for moves in ([], {longest[:-1]})]
            return [(each.k, each.board, each.turn, each.moves) for each in found]
        right = answers(whole)
        for at in range({footer("whole.parquet")["data_bytes"]}, len(whole)):
            try:
                assert answers(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :]) == right, at
            except ttt_fast.InputError:
                pass
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(script)], check=True)


def test_a_folder_is_read_as_pandas_reads_it():
    for seed, out in enumerate(
        ["games/a", "games/b/deeper/g.parquet", "games/_old.parquet", "games/.hidden/g.parquet"]
    ):
        ttt_fast.simulate(n=10**seed, seed=seed, out=out)
    assert sum(openings("games").values()) == pq.read_table("games").num_rows == 11
    assert "left out games/_old.parquet" in ttt_fast.best(games="games").warnings[0]
    Path("games/b/loop").symlink_to("..")
    assert sum(openings("games").values()) == 11


def test_a_file_merged_from_our_parts():
    ttt_fast.simulate(n=2**20 + 5, out="games")
    merged = pq.read_table("games").replace_schema_metadata(pq.read_metadata(min(Path("games").iterdir())).metadata)
    pq.write_table(merged, "merged.parquet")
    pq.write_table(merged[:9], "cut.parquet")
    assert (openings("merged.parquet"), ttt_fast.best(games="merged.parquet").warnings) == (openings("games"), None)
    assert "it has 9 of" in ttt_fast.best(games="cut.parquet").warnings[0]


def test_resume_with_a_part_under_the_wrong_name():
    run = partial(ttt_fast.simulate, size="4x4", k=2, n=2**21, seed=1, out="games")
    run()
    whole, (first, second) = pq.read_table("games"), sorted(Path("games").iterdir())
    shutil.copy(first, second)
    assert "twice" in ttt_fast.best(games="games").warnings[0]
    run(resume=True)
    assert pq.read_table("games").equals(whole)
    shutil.copy(first, "games/part-000000000000007.parquet")
    with pytest.raises(InputError, match=r"007\.parquet is no part of this run"):
        run(resume=True)


def test_many_boards_against_recorded_games_read_them_once():
    ttt_fast.simulate(n=300, seed=1, out="g.parquet")
    boards = ["X........", "X...O....", ".X..O...X"]
    one_by_one = [ttt_fast.best(board, against="games:g.parquet").to_dict() for board in boards]
    with started("best", "--boards", "-", "--against", "games:g.parquet", "--json", stdin=subprocess.PIPE) as process:
        for line, (board, expected) in enumerate(zip(boards, one_by_one, strict=True), 1):
            print(board, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline()) == {"line": line, **expected}
            Path("g.parquet").unlink(missing_ok=True)
