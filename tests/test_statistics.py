"""The statistics, held to exact odds and to independent calculations. Every test is seeded."""

import numpy as np
import pytest
from scipy.linalg import null_space
from scipy.optimize import LinearConstraint, linprog, minimize
from scipy.special import entr

import ttt_fast
from ttt_fast.api.compare import margin_interval
from ttt_fast.matches.elo import elo_ratings
from ttt_fast.matches.nash import nash_mixture
from ttt_fast.matches.standings import shortest_cycles

PLAYERS = "random", "win", "30%: random, expert", "win, block"
ROCK_PAPER_SCISSORS = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0.0]])


def covers(interval, truth):
    return interval[0] <= truth <= interval[1]


@pytest.mark.parametrize("games", [20, 500])
@pytest.mark.slow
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


def test_a_cycle_of_five_among_eight_has_its_one_unbeaten_mixture():
    found = ttt_fast.tournament("0,8,4", "6,1,8", "4,1,7", "1,4,2", "6,2,0", "8,7,0", "1,6,8", "4,5,7")
    weights = {each.strategy: round(100 * each.nash, 1) for each in found.standings if each.nash}
    assert weights == {"1,4,2": 57.8, "1,6,8": 17.5, "0,8,4": 15.9, "4,5,7": 4.7, "8,7,0": 4.1}


def nash_by_the_primal_problem(margins):
    """A linear program for each entrant finds the support. SLSQP then moves among the mixtures that tie with it."""
    count = len(margins)
    heaviest = np.array([linprog(-one, margins, np.zeros(count), [[1] * count], [1]).x for one in np.eye(count)])
    support, inside = heaviest.diagonal() > 1e-7, heaviest.mean(0)
    free = null_space(np.vstack([margins[support], np.eye(count)[~support], np.ones(count)]), 1e-9)
    if not free.size:
        return inside
    limits = np.vstack([-margins[~support], np.eye(count)[support]])
    found = minimize(
        lambda at: -entr((inside + free @ at).clip(0)).sum(),
        np.zeros(free.shape[1]),
        jac=lambda at: np.log((inside + free @ at).clip(1e-12)) @ free,
        constraints=LinearConstraint(limits @ free, -limits @ inside),
        method="SLSQP",
        tol=1e-14,
    )
    return inside + free @ found.x


def random_margins(kind, chance):
    count = chance.integers(2, 20)
    upper = {
        "any": chance.uniform(-1, 1, (count, count)),
        "many ties": chance.choice([-1, -0.5, 0, 0, 0, 0, 0.5, 1], (count, count)),
        "copies": chance.integers(-3, 4, (count, count)) / 3,
        "low rank": chance.normal(size=(count, 2)) @ chance.normal(size=(2, count)),
    }[kind]
    entrants = chance.integers(count, size=count + 4) if kind == "copies" else np.arange(count)
    return (upper - upper.T)[np.ix_(entrants, entrants)]


@pytest.mark.parametrize("kind", ["any", "many ties", "copies", "low rank"])
@pytest.mark.slow
def test_the_mixture_agrees_with_another_solver(kind):
    for seed in range(40):
        margins = random_margins(kind, np.random.default_rng(seed))
        assert nash_mixture(margins) == pytest.approx(nash_by_the_primal_problem(margins), abs=1e-5), seed


def test_the_mixture_is_unbeaten_whatever_the_sizes_of_the_margins():
    for chance in map(np.random.default_rng, range(100)):
        upper = chance.choice([-1, 0, 1], (12, 12)) * 10 ** chance.uniform(-11, 0, (12, 12))
        assert ((upper - upper.T) @ nash_mixture(upper - upper.T)).max() < 1e-8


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
