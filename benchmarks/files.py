"""Parquet out and in."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
from harness import TTT, Row, cost, faster, in_turn, rates_in_turn, sooner, timed
from playing import speed

import ttt_fast
from ttt_fast.files.parquet import OPTIONS

GAMES = 1 << 23


def writing(threads: int) -> float:
    shutil.rmtree("games", ignore_errors=True)
    return speed("intermediate", GAMES, threads, out="games")


def rows() -> Iterator[Row]:
    writing(1)
    table = pq.read_table("games").combine_chunks()
    alone = partial(timed, partial(pq.write_table, table, "alone.parquet", **OPTIONS))
    two, one, pyarrow = rates_in_turn(5, partial(writing, 2), partial(writing, 1), lambda: GAMES / alone())
    yield faster("playing and writing, one thread", one, "pyarrow, only writing", pyarrow)
    yield faster("playing and writing, two threads", two, "one", one)
    yield Row("size of a 3x3 game", f"{sum(part.stat().st_size for part in Path('games').iterdir()) / GAMES:.2f} bytes")
    ttt_fast.simulate(n="100M", out="games", force=True)
    query = "select move2, winner, count(*) from 'games/*.parquet' where move1 = 0 group by all"
    best = partial(ttt_fast.best, "X........", games="games")
    assert sum(move.games for move in best().moves) == sum(count for *_, count in duckdb.sql(query).fetchall())
    ours, theirs = in_turn(5, partial(timed, best), partial(timed, lambda: duckdb.sql(query).fetchall()))
    yield sooner("`best X........ --games`, 100M games", ours, f"DuckDB {duckdb.__version__}", theirs)


def billion() -> Iterator[Row]:
    command = [*TTT, "simulate", "-n", "1B", "--seed", "1", "--out", "billion"]
    with subprocess.Popen(command) as killed:
        while killed.poll() is None and (kept := len(list(Path("billion").glob("*")))) < 477:
            time.sleep(0.2)
        killed.kill()
    resumed, counts = cost(*command, "--resume"), ttt_fast.simulate(n="1B", seed=1).counts
    found = duckdb.sql("select winner, count(*) from 'billion/*.parquet' group by winner").fetchall()
    assert dict(found) == {1: counts.x, 0: counts.draw, 2: counts.o}
    parts = len(list(Path("billion").iterdir()))
    shutil.rmtree("billion")
    yield Row(
        f"1B games, killed after {kept} of {parts} parts, then `--resume`",
        str(resumed),
        "DuckDB's counts equal an unbroken run's",
    )
