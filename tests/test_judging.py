"""audit, tournament and search."""

from collections import Counter
from itertools import product

import expected
import naive
import pyarrow.parquet as pq
import pytest
from helpers import Uniform, assert_near, ttt

import ttt_fast


@pytest.mark.parametrize(("strategy", "figures"), expected.AUDITS.items())
def test_audit_figures(strategy, figures):
    found = ttt_fast.audit(strategy)
    assert tuple((s.losing_games, s.losing_classes, str(s.worst_case_fraction)) for s in (found.x, found.o)) == figures
    assert (found.x.unbeatable, found.o.unbeatable) == tuple(games == 0 for games, _, _ in figures)


@pytest.mark.parametrize("side", ["X", "O"])
@pytest.mark.parametrize(
    ("strategy", "start"),
    [
        ("weighted-parity", naive.State()),
        ("win, block, first(corner), 1", naive.State(me="O")),
        ("lowest", naive.State(k=2)),
        ("not(0)", naive.State(k=2)),
        ("win, block, last(highest)", naive.State.empty(3, 4, 3)),
        ("win, block, center", naive.State.empty(3, 5, 2)),
    ],
)
@pytest.mark.slow
def test_audit_against_listing_every_game(strategy, start, side):
    found = getattr(ttt_fast.audit(strategy, limit=300, **start.options), side.lower())
    games = list(naive.games(*((strategy, "random") if side == "X" else ("random", strategy)), start))
    losses = sorted(
        (moves for moves, result, _ in games if result not in (side.lower(), "draw")), key=lambda m: (len(m), m)
    )
    classes = {
        min(tuple(image[cell] for cell in moves) for image in naive.images(start.rows, start.columns))
        for moves in losses
    }
    assert (found.losing_games, found.losing_classes, list(found.examples)) == (len(losses), len(classes), losses[:300])
    mistakes, fatal_moves = {}, []
    for moves in losses:
        state, fatal = start, None
        for number, cell in enumerate(moves):
            safe = tuple(c for c in state.open if naive.verdict(state, c)[0] >= 0)
            if state.me == side and safe and cell not in safe:
                mistakes[state.text], fatal = (
                    (tuple(sorted(set(naive.moves(strategy, state)) - set(safe))), safe),
                    number,
                )
            state = state.play(cell)
        fatal_moves.append(fatal)
    assert list(found.fatal_moves) == fatal_moves[:300]
    assert found.mistake_count == len(mistakes)
    assert len(found.mistakes) == min(len(mistakes), 300)
    assert {m.board: (m.plays, m.safe) for m in found.mistakes}.items() <= mistakes.items()


def test_audit_on_4x4():
    assert ttt_fast.audit("optimal", size="4x4").o.unbeatable
    folded, unfolded = (ttt_fast.audit(f"{never}win, block, highest", size="4x4").o for never in ("", "0%: 0, "))
    assert folded.losing_games > 0
    for name in ("losing_games", "losing_classes", "mistake_count", "examples"):
        assert getattr(folded, name) == getattr(unfolded, name)


def test_audit_as_a_check():
    assert "unbeatable" in ttt("audit", "expert", "--check").stdout
    assert "fatal" in ttt("audit", "weighted", "--check", status=3).stdout
    ttt("audit", "weighted")


@pytest.mark.parametrize("bytes_a_pass", [1 << 29, 50_000])
def test_an_exact_tournament(monkeypatch, bytes_a_pass):
    monkeypatch.setattr("ttt_fast.graph.odds._BYTES_A_PASS", bytes_a_pass)
    names = ["random", "intermediate", "expert", "10%: random, weighted"]
    found = ttt_fast.tournament(*names, out="matches.parquet")
    odds = {pair: naive.odds(*pair, naive.State()) for pair in product(names, names)}
    assert {(match.x, match.o): match.rates for match in found.matches} == {
        p: pytest.approx(each) for p, each in odds.items()
    }
    scores = {a: sum(odds[a, b][0] - odds[a, b][2] + odds[b, a][2] - odds[b, a][0] for b in names) / 8 for a in names}
    assert [(s.strategy, s.score) for s in found.standings] == [
        (a, pytest.approx(scores[a])) for a in sorted(names, key=scores.get)[::-1]
    ]
    assert pq.read_table("matches.parquet")["rates_draw"].to_pylist() == [match.rates.draw for match in found.matches]


def test_a_tournament_asks_an_entrant_about_a_position_once_however_many_it_meets():
    asked = Counter()

    class Counted(Uniform):
        def weights(self, positions, numbers):
            asked.update(positions.boards().astype(str).tolist())
            return super().weights(positions, numbers)

    ttt_fast.tournament(Counted(), *(f"{percent}%: win" for percent in range(20)))
    assert asked == {state.board: 1 for state in naive.reachable(naive.State()) if not naive.result(state)}


def test_a_sampled_tournament():
    for played, truth in zip(
        *(ttt_fast.tournament("win", "block", sample=s, seed=1).matches for s in (True, False)), strict=True
    ):
        assert_near(played, truth.rates)
    found = ttt_fast.tournament("random", "expert", size="15x15", n=200, seed=2)
    assert (found.method, found.standings[0].strategy) == ("simulation", "expert")
    assert found.matches[1].counts == ttt_fast.simulate("random", "expert", size="15x15", n=200, seed=2).counts


def every_list(size, rules, conditions):
    """As text, by brute force."""
    if size == 1:
        return list(rules)
    inner = every_list(size - 1, rules, conditions)
    found = [f"{outer}({each})" for outer in (*rules, "not") for each in inner]
    found += [f"{condition}: {{{each}}}" for condition in conditions for each in inner]
    for head in range(1, size):
        found += [
            f"{a}, {b}" for a in every_list(head, rules, conditions) for b in every_list(size - head, rules, conditions)
        ]
    return found


@pytest.mark.parametrize(
    ("side", "opponent", "goal"), [("x", "intermediate", "win"), ("o", "weighted", "safe"), ("both", "random", "score")]
)
@pytest.mark.slow
def test_search_finds_what_brute_force_does(side, opponent, goal):
    rules, conditions = (
        ("block", "lowest", "rand%2"),
        [f"lt{sign}{n}" for sign in ("=", "<", ">", "!=") for n in (1, 2, 3, 4)],
    )
    payoffs = {"win": (1, 0, 0), "safe": (0, 0, -1), "score": (1, 0, -1)}[goal]
    best = {}
    for size in (1, 2, 3):
        lists = every_list(size, rules, conditions)
        for first in range(0, len(lists), 8):
            rates = {(m.x, m.o): m.rates for m in ttt_fast.tournament(opponent, *lists[first : first + 8]).matches}
            for text in lists[first : first + 8]:
                seen = {"x": [rates[text, opponent]], "o": [rates[opponent, text][::-1]]}
                seen = seen.get(side, seen["x"] + seen["o"])
                score = sum(p * rate for odds in seen for p, rate in zip(payoffs, odds, strict=True)) / len(seen)
                best[size] = max(best.get(size, -1), score)
    found = ttt_fast.search(rules=[*rules, "not", "lt"], max_size=3, side=side, against=opponent, goal=goal)
    for size in best:
        assert max(each.score for each in found.strategies if each.size <= size) == pytest.approx(best[size])


@pytest.mark.slow
def test_the_smallest_unbeatable_lists():
    found = ttt_fast.search()
    assert "win, block, block-fork, highest" in [each.rules for each in found.strategies]
    assert len({tuple(naive.games("random", each.rules, naive.State())) for each in found.strategies}) == len(
        found.strategies
    )
    for each in found.strategies:
        audit = ttt_fast.audit(each.rules)
        assert (each.size, audit.x.unbeatable, audit.o.unbeatable) == (4, True, True)


def test_search_for_one_side_matches_audit_of_every_list():
    rules = ("win", "block", "highest", "nearest", "center")
    unbeatable = [text for text in every_list(2, rules, ()) if ttt_fast.audit(text, limit=0).x.unbeatable]
    found = ttt_fast.search(rules=[*rules, "not"], side="x")
    behaviours = [
        {tuple(naive.games(text, "random", naive.State())) for text in texts}
        for texts in (unbeatable, [s.rules for s in found.strategies])
    ]
    assert behaviours[0] == behaviours[1] != set()


def test_search_says_what_it_covered_when_there_is_none():
    found = ttt_fast.search(rules="Win, block,highest", max_size=5)
    assert (found.strategies, found.searched.max_size, found.searched.rules) == ((), 5, ("win", "block", "highest"))
