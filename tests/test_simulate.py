from collections import Counter
from fractions import Fraction
from functools import partial
from pathlib import Path

import duckdb
import expected
import naive
import numpy as np
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import assert_near, footer, games_in, ttt

import ttt_fast
from ttt_fast import InputError
from ttt_fast.files.staging import staged_file
from ttt_fast.kernels.planes.block import new_block
from ttt_fast.matches.options import read_count
from ttt_fast.results.odds import wilson


@pytest.mark.parametrize(("x", "o", "odds"), expected.ODDS)
def test_rates_approach_the_exact_odds(x, o, odds):
    assert_near(ttt_fast.simulate(x, o, n="2M", seed=1), map(Fraction, odds.split()))


@pytest.mark.parametrize("by", ["opening", "length"])
@pytest.mark.parametrize("options", [{}, {"start": "O../.../..."}, {"size": "4x4", "k": 3}, {"start": "XOX/OXO/OX."}])
def test_groups_approach_the_exact_ones(by, options):
    played = ttt_fast.simulate("30%: corner, win", "block", n=1_000_003, seed=2, by=by, **options)
    assert sum(sum(group.counts) for group in played.groups) == sum(played.counts) == 1_000_003
    for group, truth in zip(
        played.groups, ttt_fast.exact("30%: corner, win", "block", by=by, **options).groups, strict=True
    ):
        assert (group.cell, group.length, group.share) == (
            truth.cell,
            truth.length,
            pytest.approx(truth.share, abs=0.003),
        )
        assert_near(group, truth.rates)


def test_the_solver_plays_in_simulation():
    assert_near(
        ttt_fast.simulate("optimal", "win", size="4x4", n="200k", seed=3),
        ttt_fast.exact("optimal", "win", size="4x4").rates,
    )


@pytest.mark.parametrize(
    ("state", "games"),
    [
        (naive.State(), 3000),
        (naive.State(board="O...X...O"), 300),
        (naive.State.empty(3, 3, 2, "O"), 100),
        (naive.State.empty(8, 8, 5), 20),
        (naive.State.empty(12, 11, 4), 10),
        (naive.State.empty(26, 26, 3, "O"), 3),
    ],
)
def test_recorded_games_are_ones_that_the_strategies_play(state, games):
    strategies = {"X": "intermediate", "O": "10%: last, win, block, threat"}
    played = ttt_fast.simulate(
        *strategies.values(), n=games, start=state.text, out="g.parquet", by="length", **state.options
    )
    ends = Counter()
    for moves, winner in games_in("g.parquet"):
        now = state
        for cell in moves:
            assert not naive.result(now)
            assert cell in naive.moves(strategies[now.me], now)
            now = now.play(cell)
        assert naive.result(now) == ["draw", "x", "o"][winner]
        ends[len(moves), naive.result(now)] += 1
    assert ends == +Counter(
        {(g.length, name): count for g in played.groups for name, count in g.counts._asdict().items()}
    )
    kind = pa.int8() if len(state.board) <= 128 else pa.int16()
    assert pq.read_schema("g.parquet").types == [kind] * len(state.open) + [pa.int8()]


def test_a_seed_gives_the_same_games_however_they_are_played():
    counts = ttt_fast.simulate(n=2_200_000, seed=4, threads=1, out="one.parquet").counts
    assert ttt_fast.simulate(n=2_200_000, seed=4, threads=3, out="parts", by="opening").counts == counts
    assert ttt_fast.simulate(n=2_200_000, seed=4, threads=2).counts == counts
    ttt_fast.simulate(n=1500, seed=4, out="short.parquet")
    whole = pq.read_table("one.parquet")
    assert pq.read_table("parts").equals(whole)
    assert pq.read_table("short.parquet").equals(whole[:1500])
    assert ttt_fast.simulate(n=2_200_000, seed=5).counts != counts
    assert Path("one.parquet").stat().st_size < 5 * 2_200_000


def test_other_tools_read_a_folder():
    played = ttt_fast.simulate(n=1_100_000, seed=6, out="games")
    by_winner = [played.counts.draw, played.counts.x, played.counts.o]
    assert [
        n for _, n in duckdb.sql("select winner, count(*) from 'games/*.parquet' group by 1 order by 1").fetchall()
    ] == by_winner
    assert polars.read_parquet("games")["winner"].value_counts().sort("winner")["count"].to_list() == by_winner
    assert pandas.read_parquet("games")["winner"].value_counts().sort_index().to_list() == by_winner
    last = footer(max(Path("games").iterdir()))
    assert (last["format"], last["seed"], last["x"], last["first_game"] + last["games"]) == (
        1,
        6,
        "intermediate",
        1_100_000,
    )


@pytest.mark.parametrize(
    ("out", "options"),
    [
        ("d.parquet", {}),
        ("d.parquet", {"start": "O...X...."}),
        ("d.parquet", {"k": 2}),
        ("folder", {"size": "5x5", "k": 2}),
    ],
)
def test_distinct(out, options):
    ttt_fast.simulate(n=20_000, seed=7, out="all.parquet", **options)
    played = ttt_fast.simulate(n=20_000, seed=7, out=out, distinct=True, **options)
    assert dict(zip(games_in(out), pq.read_table(out)["count"].to_pylist(), strict=True)) == Counter(
        games_in("all.parquet")
    )
    assert played.distinct == len(games_in(out))


def test_nothing_is_replaced_without_force():
    Path("kept.parquet").write_text("mine")
    ttt_fast.simulate(n=1_100_000, out="games")
    Path("games/notes.txt").write_text("mine")
    for out, cause in [
        ("kept.parquet", "--force"),
        ("games", "--force"),
        ("games/notes.txt", "is a file"),
        ("kept.parquet/x", "is a file"),
    ]:
        with pytest.raises(InputError, match=cause):
            ttt_fast.simulate(n=10, out=out)
    assert Path("kept.parquet").read_text() == "mine"
    ttt_fast.simulate(n=10, out="games", force=True)
    assert sorted(map(str, Path().rglob("*"))) == [
        "games",
        "games/notes.txt",
        "games/part-000000000000000.parquet",
        "kept.parquet",
    ]
    assert len(games_in("games/part-000000000000000.parquet")) == 10


def test_counts():
    assert {read_count(text) for text in ("10M", "10m", "1e7", "10_000_000", "10,000,000", "0.01B", 1e7, 10**7)} == {
        10**7
    }
    for text in ("0", "-5", "1.5", "1,00", "ten", "1e99", "nan", "", "10.000", True):
        with pytest.raises(InputError):
            read_count(text)


def test_wilson_intervals():
    assert wilson(5, 10) == pytest.approx((0.236593, 0.763407), abs=1e-6)
    assert wilson(0, 3) == (0, pytest.approx(0.561497, abs=1e-6))
    assert wilson(3, 3)[1] == 1


def test_a_file_that_appears_meanwhile_is_not_replaced():
    with pytest.raises(InputError, match="appeared while this ran"), staged_file("a.svg", force=False) as draft:
        draft.write_text("ours")
        Path("a.svg").write_text("mine")
    assert sorted(path.read_text() for path in Path().iterdir()) == ["mine", "ours"]


def test_a_plot_inside_a_new_folder_and_again_on_resuming():
    ttt("simulate", "-n", "10", "--out", "games", "--plot", "games/plot.svg")
    ttt("simulate", "-n", "10", "--out", "games", "--plot", "games/plot.svg", "--resume", "--force")
    assert sorted(path.suffix for path in Path("games").iterdir()) == [".parquet", ".svg"]


@pytest.mark.parametrize("start", [None, "X...O...X", "X.../..../...."])
def test_games_do_not_depend_on_what_a_block_held_before(start, monkeypatch):
    """A block of planes serves many games in turn, so here it begins full of noise."""

    def noisy_block(geometry):
        block = new_block(geometry)
        for planes in block:
            planes.array[:] = np.random.default_rng(1).integers(-(2**63), 2**63, planes.array.shape)
        return block

    strategies = "50%: not(last), intermediate", "perfect(expert, nearest, liveliest)"
    play = partial(ttt_fast.simulate, *strategies, n=2000, seed=1, start=start, by="opening", threads=1)
    groups = play().groups
    monkeypatch.setattr("ttt_fast.simulation.loops.new_block", noisy_block)
    assert play().groups == groups
