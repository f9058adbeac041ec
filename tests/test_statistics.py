"""The statistics, held to exact odds and to independent calculations. Every test is seeded."""

import itertools

import numpy as np
import pytest

import ttt_fast
from ttt_fast.analysis.compare import margin_interval
from ttt_fast.analysis.statistics.elo import elo_ratings
from ttt_fast.analysis.statistics.nash import nash_mixture
from ttt_fast.analysis.statistics.standings import shortest_cycles

PLAYERS = "random", "win", "30%: random, expert", "win, block"
ROCK_PAPER_SCISSORS = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0.0]])


def covers(interval, truth):
    return interval[0] <= truth <= interval[1]


@pytest.mark.parametrize("games", [20, 500])
def test_the_intervals_of_standings_cover_the_exact_scores(games):
    truth = {each.strategy: each.score for each in ttt_fast.tournament(*PLAYERS).standings}
    runs = [ttt_fast.tournament(*PLAYERS, sample=True, n=games, seed=seed, threads=1) for seed in range(100)]
    for name, score in truth.items():
        intervals = [each.interval for run in runs for each in run.standings if each.strategy == name]
        assert sum(covers(interval, score) for interval in intervals) >= 93
        assert np.diff(intervals).max() < 4 / games**0.5


def test_the_interval_of_a_comparison_covers_the_exact_margin_though_it_stops_early():
    pair = "win, block", "10%: random, win, block"
    truth = ttt_fast.compare(*pair).margin
    runs = [ttt_fast.compare(*pair, sample=True, seed=seed, threads=1) for seed in range(200)]
    assert sum(covers(run.interval, truth) for run in runs) >= 0.93 * len(runs)
    assert {run.better for run in runs} == {"a"}
    assert max(run.games for run in runs) < 50_000


@pytest.mark.slow
def test_equal_players_seldom_get_a_winner():
    pair = "corner, win", "50%: corner, corner, win"
    assert ttt_fast.compare(*pair).margin == 0
    runs = [ttt_fast.compare(*pair, sample=True, seed=seed, n=100_000, threads=1) for seed in range(200)]
    assert sum(run.better is not None for run in runs) <= 0.05 * len(runs)


@pytest.mark.parametrize("odds", [(0.5, 0, 0.5), (0.02, 0.97, 0.01), (0.9, 0.05, 0.05)])
@pytest.mark.slow
def test_the_sequential_interval_holds_at_every_look_together(odds):
    runs = np.random.default_rng(1).multinomial(50, odds, (100, 15)).cumsum(1).tolist()
    assert sum(all(covers(margin_interval(*look), odds[0] - odds[2]) for look in run) for run in runs) >= 95


def test_a_copied_entrant_shares_its_weight():
    assert nash_mixture(ROCK_PAPER_SCISSORS) == pytest.approx([1 / 3] * 3)
    copied = np.ix_([0, 1, 2, 2], [0, 1, 2, 2])
    assert nash_mixture(ROCK_PAPER_SCISSORS[copied]) == pytest.approx([1 / 3, 1 / 3, 1 / 6, 1 / 6])
    assert nash_mixture(np.array([[0, -0.1, 0.2], [0.1, 0, -0.3], [-0.2, 0.3, 0]])) == pytest.approx(
        [3 / 6, 2 / 6, 1 / 6]
    )


def test_among_entrants_that_tie_a_copy_counts_as_one_more():
    assert nash_mixture(np.zeros((3, 3))) == pytest.approx([1 / 3] * 3)


def test_margins_of_very_different_sizes_have_a_mixture():
    entrants = "0.001%: random, optimal", "1%: random, expert", "1%: random, optimal", "weighted"
    found = ttt_fast.tournament(*entrants, "0.001%: random, expert")
    weights = {each.strategy: each.nash for each in found.standings}
    assert sum(weights.values()) == pytest.approx(1)
    gains = dict.fromkeys(weights, 0)
    for match in found.matches:
        gains[match.x] += weights[match.o] * (match.rates.x - match.rates.o) / 2
        gains[match.o] += weights[match.x] * (match.rates.o - match.rates.x) / 2
    assert max(gains.values()) < 1e-8


@pytest.mark.parametrize("seed", range(20))
def test_no_mixture_on_a_grid_is_unbeaten_and_has_more_entropy(seed):
    upper = np.triu(np.random.default_rng(seed).choice([-1, 0, 0, 0.5, 1], (4, 4)), 1)
    margins, found = upper - upper.T, nash_mixture(upper - upper.T)
    assert found.sum() == pytest.approx(1) and (margins @ found).max() < 1e-6
    grid = (
        np.array([(*some, 30 - sum(some)) for some in itertools.product(range(31), repeat=3) if sum(some) <= 30]) / 30
    )
    mixtures = np.vstack([found, grid[(grid @ margins.T).max(1) < 1e-9]])
    entropies = -(mixtures * np.log(mixtures.clip(1e-300))).sum(1)
    assert entropies[0] > entropies.max() - 1e-6


def test_elo_agrees_with_zermelos_iteration():
    found = ttt_fast.tournament(*PLAYERS, "expert", sample=True, n=300, seed=1)
    names = [each.strategy for each in found.standings]
    points = (1 - np.eye(len(names))) / 2  # the prior's one draw
    for match in (match for match in found.matches if match.x != match.o):
        x, o = names.index(match.x), names.index(match.o)
        points[x, o] += match.counts.x + match.counts.draw / 2
        points[o, x] += match.counts.o + match.counts.draw / 2
    strengths = np.ones(len(names))
    for _ in range(5000):
        strengths = points.sum(1) / ((points + points.T) / (strengths[:, None] + strengths)).sum(1)
    ratings = 400 * np.log10(strengths)
    assert [each.elo for each in found.standings] == pytest.approx(ratings - ratings.mean(), abs=1e-4)


def test_a_clean_sweep_has_a_finite_rating():
    first, second = elo_ratings(np.array([[0, 1], [-1, 0.0]]), 100)
    assert first - second == pytest.approx(400 * np.log10(100.5 / 0.5))


def test_cycles():
    beats = np.zeros((8, 8), bool)
    for winner, loser in [(0, 1), (1, 2), (2, 3), (3, 1), (3, 4), (4, 5), (5, 6), (6, 7), (7, 4)]:
        beats[winner, loser] = True
    assert shortest_cycles(beats) == [(1, 2, 3), (4, 5, 6, 7)]
    assert shortest_cycles(np.triu(beats)) == []


def test_noise_seldom_makes_a_cycle():
    equals = [f"{percent}%: first(corner), first(corner)" for percent in range(10, 70, 10)]
    runs = [ttt_fast.tournament(*equals, sample=True, n=50, seed=seed, threads=1) for seed in range(40)]
    assert sum(bool(run.cycles) for run in runs) <= 2
