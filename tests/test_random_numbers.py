"""The random numbers, judged by the games that they give. Every seed is fixed."""

import math

import numpy as np
import pyarrow.parquet as pq
import pytest

import ttt_fast
from ttt_fast.kernels.planes.plane import BLOCK, WORDS


def assert_chi_square(observed, expected, freedom):
    statistic = ((observed - expected) ** 2 / expected).sum()
    assert abs(statistic - freedom) < 5 * math.sqrt(2 * freedom)


def openings(seed, games):
    ttt_fast.simulate("random", n=games, seed=seed, out="g.parquet", force=True)
    table = pq.read_table("g.parquet")
    return table["move1"].to_numpy().astype(int), table["move2"].to_numpy().astype(int)


def assert_independent(a, b):
    assert_chi_square(np.bincount(9 * a + b, minlength=81), len(a) / 81, 80)


def test_every_random_game_comes_at_its_own_frequency():
    ttt_fast.simulate("random", n="30M", seed=1, distinct=True, out="d.parquet")
    table = pq.read_table("d.parquet")
    lengths = sum(table[f"move{number}"].is_valid().to_numpy().astype(int) for number in range(1, 10))
    assert len(table) == 255_168
    assert_chi_square(
        table["count"].to_numpy(), 30e6 / np.array([math.perm(9, n) for n in range(10)])[lengths], 255_167
    )


def test_neighbouring_games_and_blocks_are_independent():
    first, second = openings(2, 2_000_000)
    for lag in (1, 2, WORDS // 4, WORDS, 64, BLOCK, 2 * BLOCK, 1 << 20):
        assert_independent(first[:-lag], first[lag:])
        assert_independent(second[:-lag], first[lag:])


@pytest.mark.parametrize("seeds", [(0, 1), (1, 2), (7, 7 + 2**32), (5, 5 + 2**62)])
def test_neighbouring_seeds_are_independent(seeds):
    a, b = (openings(seed, 500_000)[0] for seed in seeds)
    for one, other in [(a, b), (a[BLOCK:], b[:-BLOCK]), (a[:-BLOCK], b[BLOCK:])]:
        assert_independent(one, other)


@pytest.mark.parametrize("size", ["3x3", "4x4", "3x11", "8x8", "13x5", "16x16", "19x19", "26x26"])
def test_a_choice_among_many_cells_is_uniform(size):
    counts = np.array(
        [sum(g.counts) for g in ttt_fast.simulate("win", size=size, k=2, n="400k", seed=3, by="opening").groups]
    )
    assert len(counts) == math.prod(map(int, size.split("x")))
    assert_chi_square(counts, counts.mean(), len(counts) - 1)


@pytest.mark.parametrize("percent", [0, 0.1, 2.5, 33.3, 50, 99.9, 100])
def test_a_chance_is_tossed_fairly(percent):
    groups = ttt_fast.simulate(f"{percent}%: 0, 1", n="4M", seed=4, by="opening").groups
    chance, share = percent / 100, sum(group.share for group in groups if group.cell == 0)
    assert abs(share - chance) <= 5 * math.sqrt(chance * (1 - chance) / 4e6)
