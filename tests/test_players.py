"""The contract: every kind of player, through every question, gives what its twin in the rule language gives."""

import random
import re
from contextlib import closing
from functools import partial
from itertools import product
from pathlib import Path

import naive
import numpy as np
import pyarrow.parquet as pq
import pytest
from helpers import Uniform, assert_near, games_in, read_position

import ttt_fast
from ttt_fast import InputError
from ttt_fast.bots.loading import players_of
from ttt_fast.cli.terminal_game import play_in_terminal
from ttt_fast.players.player import Player


class Sampler(Player):
    """A new kind of player, which can only be asked for moves. It plays as `30%: first` does."""

    name = "sampler"

    def choose(self, positions, draws):
        moves = ((draws - 0.3).clip(0) / 0.7 * positions.move_count).astype(int)
        return positions.open_cells()[moves, np.arange(len(positions))]


def rules_in_a_file():
    Path("rules.txt").write_text("win\ncorner\n")
    return "@rules.txt"


def bot_in_a_file():
    Path("bot.py").write_text("def choose(board): return board.rindex('.')")
    return "bot.py:choose"


def program():
    Path("program.sh").write_text("while read board mover; do taken=${board%%.*}; echo ${#taken}; done")
    return "run:sh program.sh"


def recorded_games():
    """One game is on record, and where it does not reach, any cell may be played."""
    ttt_fast.simulate("first", n=1, out="one.parquet", force=True)
    return "games:one.parquet"


def twin_of_the_record(board):
    marks = 9 - board.count(".")
    return marks if board == ("XO" * 5)[:marks].ljust(9, ".") else [c for c in range(9) if board[c] == "."]


WITH_A_POLICY = {
    "rules": (lambda: "20%: edge, optimal", "20%: edge, {optimal}"),
    "rules that look ahead": (lambda: "forcing-1, corner", "win, corner"),
    "rules in a file": (rules_in_a_file, "win, corner"),
    "a function": (lambda: lambda board: board.index("."), "first"),
    "a bot in a file": (bot_in_a_file, "last"),
    "recorded games": (recorded_games, twin_of_the_record),
    "a batch": (lambda: ttt_fast.batch(lambda boards: boards == 0), "random"),
    "a program": (program, "first"),
    "a distribution": (Uniform, "random"),
}
EVERY_KIND = WITH_A_POLICY | {
    "a sampler": (Sampler, "30%: first"),
    "a bot that samples": (lambda: lambda board: random.choice(board.open), "random"),
}


def exported(strategy):
    text = ttt_fast.export(strategy, to="c", out="player.h", force=True).read_text()
    return text[text.index("TTT_ROWS") :]


EXACT_QUESTIONS = {
    "exact": lambda player: ttt_fast.exact(player, "win", by="opening").groups,
    "exact as o": lambda player: ttt_fast.exact("block", player, out="odds.parquet", force=True).fractions,
    "best --play": lambda player: ttt_fast.best("....X....", play=player).moves,
    "best --against": lambda player: ttt_fast.best(against=player).moves,
    "audit": lambda player: ttt_fast.audit(player, limit=0).o,
    "search": lambda player: ttt_fast.search(rules="win, block, center", max_size=2, against=player).strategies,
    "export": exported,
}


def kinds(table):
    """A program is slow, since each of its games starts it anew."""
    return [pytest.param(kind, marks=[pytest.mark.slow] * (kind == "a program")) for kind in table]


@pytest.mark.parametrize("question", EXACT_QUESTIONS)
@pytest.mark.parametrize("kind", kinds(WITH_A_POLICY))
@pytest.mark.slow
def test_exact_work(kind, question):
    make, twin = WITH_A_POLICY[kind]
    assert EXACT_QUESTIONS[question](make()) == EXACT_QUESTIONS[question](twin)


@pytest.mark.parametrize("question", [name for name in EXACT_QUESTIONS if name not in ("audit", "search")])
def test_exact_work_refuses_a_player_that_has_no_policy(question):
    with pytest.raises(InputError, match=r"sampler samples its moves.*simulate"):
        EXACT_QUESTIONS[question](Sampler())


def test_audit_and_search_play_games_against_a_player_that_has_no_policy():
    assert not ttt_fast.audit(Sampler(), seconds=0.2).complete
    assert ttt_fast.search(against=Sampler(), seconds=0.2).method == "simulation"


# A program is made into a table as a bot in a file is, and slowly. So it meets only one kind of each loop.
MATCHES = [match for match in product(EVERY_KIND, repeat=2) if "a program" not in match]
MATCHES += [("a program", "rules"), ("rules that look ahead", "a program"), ("a sampler", "a program")]


@pytest.mark.parametrize(("kind", "other"), MATCHES)
@pytest.mark.slow
def test_simulation_against_every_other_kind(kind, other):
    (make_x, x_twin), (make_o, o_twin) = EVERY_KIND[kind], EVERY_KIND[other]
    x = make_x()
    played = ttt_fast.simulate(x, x if kind == other else make_o(), n=8000, seed=1, by="length")
    truth = ttt_fast.exact(x_twin, o_twin, by="length")
    assert_near(played, truth.rates)
    assert {group.length for group in played.groups} <= {group.length for group in truth.groups}


@pytest.mark.parametrize("kind", kinds(EVERY_KIND))
@pytest.mark.slow
def test_recorded_games_are_legal_and_follow_from_the_seed(kind):
    run = partial(ttt_fast.simulate, "win", EVERY_KIND[kind][0](), seed=2, by="opening")
    played = run(n=20_000, out="long.parquet", threads=2)
    run(n=2000, out="short", threads=1)
    assert games_in("short") == games_in("long.parquet")[:2000]
    assert run(n=20_000, distinct=True).groups == run(n=20_000).groups == played.groups
    pq.write_table(pq.read_table("long.parquet"), "plain.parquet")  # without our footer, so that it is replayed
    replayed = ttt_fast.best(games="plain.parquet").moves
    assert {move.cell: move.counts for move in replayed} == {group.cell: group.counts for group in played.groups}


@pytest.mark.parametrize("kind", kinds(EVERY_KIND))
@pytest.mark.slow
def test_tournament(kind):
    make, twin = EVERY_KIND[kind]
    player, truths = make(), ttt_fast.tournament(twin, against="win").matches
    played = ttt_fast.tournament(player, against="win", sample=True, n=9000, seed=3).matches
    for match, truth in zip(played, truths, strict=True):
        assert_near(match, truth.rates)
    assert ttt_fast.tournament(player, "win", n=10).method == ("exact" if kind in WITH_A_POLICY else "simulation")


@pytest.mark.parametrize("kind", kinds(EVERY_KIND))
@pytest.mark.slow
def test_compare_and_sweep(kind):
    make, twin = EVERY_KIND[kind]
    low, high = ttt_fast.compare(make(), "win, block", seed=1).interval
    assert low - 1e-9 <= ttt_fast.compare(twin, "win, block").margin <= high + 1e-9
    for row in ttt_fast.sweep(make(), "{p}%: win", set="p=0,50", n=4000, seed=1).rows:
        truth = ttt_fast.exact(twin, f"{row.p}%: win").rates
        assert row.rates == pytest.approx(truth, abs=1e-9 if kind in WITH_A_POLICY else 0.04)


@pytest.mark.parametrize("kind", kinds(EVERY_KIND))
def test_an_opponent_for_training(kind):
    make, twin = EVERY_KIND[kind]
    with closing(ttt_fast.Env(500, opponent=make(), side="o", seed=1)) as env:
        openings = set(env.reset()[0].reshape(500, -1).argmin(1))
    assert openings == {group.cell for group in ttt_fast.exact(twin, by="opening").groups}


@pytest.mark.parametrize("kind", kinds(EVERY_KIND))
@pytest.mark.slow
def test_play(kind, monkeypatch, capsys):
    make, twin = EVERY_KIND[kind]
    monkeypatch.setattr("builtins.input", lambda prompt: "quit")
    (player,), openings = players_of(read_position(), make()), set()
    for seed in range(150):
        play_in_terminal(player, "o", read_position(), seed)
        openings.add(int(re.search(r"X plays (\d)", capsys.readouterr().out)[1]))
    assert openings == {group.cell for group in ttt_fast.exact(twin, by="opening").groups}


def test_an_asked_player_on_a_large_board_from_a_start():
    start = naive.random_state(naive.State.empty(9, 8, 4, "O"), 5, random.Random(1))
    ttt_fast.simulate(Sampler(), "win, block", start=start.text, n=30, out="g.parquet", **start.options)
    for moves, winner in games_in("g.parquet"):
        state = start
        for cell in moves:
            assert not naive.result(state)
            assert state.me == "X" or cell in naive.moves("win, block", state)
            state = state.play(cell)
        assert naive.result(state) == ["draw", "x", "o"][winner]
