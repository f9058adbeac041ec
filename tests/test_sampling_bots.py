"""A bot that draws its move is played as it is, and is never proved unbeatable."""

import builtins
import os
import random
import secrets
import sys
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import naive
import numpy as np
import pytest
from helpers import assert_near, games_in, ttt, ttt_json

import ttt_fast
from ttt_fast import InputError
from ttt_fast.bots.generators import force_extreme_draws

TRAP = "..X.O.X.."  # 1 draws, and 8 loses
OWN, OWN_NUMPY = random.Random(1), np.random.default_rng(1)
DRAWS = {
    "random": lambda: random.choice([1, 8]),
    "numpy.random": lambda: int(np.random.choice([1, 8])),
    "seldom": lambda: 8 if random.random() < 1e-9 else 1,
    "its own Random": lambda: OWN.choice([1, 8]),
    "its own Generator, seldom": lambda: 8 if OWN_NUMPY.random() < 1e-9 else 1,
    "the system's": lambda: secrets.choice([1, 8]),
    "the system's, seldom": lambda: 8 if os.urandom(8) == bytes(8) else 1,
    "a new Random each time, seldom": lambda: 8 if random.Random().random() < 1e-12 else 1,
    "a new Generator each time, seldom": lambda: 8 if np.random.default_rng().random() < 1e-12 else 1,
}


def perfect_move(board, turn):
    """Its cache is out of a bot's reach, as a library's is."""
    return builtins.perfect_move(board)


builtins.perfect_move = cache(lambda board: ttt_fast.best(board).best[0])


def perfect_but_for(answer):
    """It takes the centre when it can, so that it meets the trap."""

    def bot(board):
        if board.count(".") == 8 and board[4] == ".":
            return 4
        return answer() if board == TRAP else perfect_move(str(board), board.turn)

    return bot


def test_the_trap_is_the_only_way_to_beat_the_bot():
    proof = ttt_fast.audit(perfect_but_for(lambda: 1))
    assert (proof.complete, proof.x.unbeatable, proof.o.unbeatable) == (True, True, True)
    assert "depends on the board alone" in proof.assumes
    assert ttt_fast.audit(perfect_but_for(lambda: 8)).o.unbeatable is False


@pytest.mark.parametrize("source", DRAWS)
@pytest.mark.slow
def test_a_bot_that_samples_is_never_proved_unbeatable(source):
    found = ttt_fast.audit(perfect_but_for(DRAWS[source]), side="o", seconds=1.5)
    assert (found.complete, found.x) == (False, None)
    assert found.o.unbeatable is (None if "seldom" in source else False)


@pytest.mark.parametrize("source", DRAWS)
def test_exact_work_refuses_a_bot_that_samples(source):
    with pytest.raises(InputError, match=r"samples its moves.*ttt simulate"):
        ttt_fast.exact("random", perfect_but_for(DRAWS[source]))


@pytest.mark.parametrize("make", [random.Random, np.random.default_rng])
@pytest.mark.slow
def test_a_generator_that_is_made_on_first_use_is_watched_too(make):
    generator = cache(partial(make, 1))
    found = ttt_fast.audit(perfect_but_for(lambda: 8 if generator().random() < 1e-9 else 1), side="o", seconds=0.1)
    assert (found.complete, found.o.unbeatable) == (False, None)


@pytest.mark.parametrize("make", [random.Random, np.random.default_rng])
def test_a_generator_that_is_made_anew_from_a_fixed_seed_is_no_bar_to_a_proof(make):
    kept = []
    found = ttt_fast.audit(perfect_but_for(lambda: kept.append(make(1)) or 1), side="o", seconds=0.1)
    assert (found.complete, found.o.unbeatable) == (True, True)


class TorchGenerator:
    """As much of PyTorch's as is used."""

    state = 0

    def draw(self):
        self.state = (self.state * 6364136223846793005 + 1) % 2**64
        return self.state / 2**64

    def get_state(self):
        state = np.array([self.state], np.uint64)
        return SimpleNamespace(numpy=lambda: state)

    def set_state(self, state):
        self.state = int.from_bytes(state, sys.byteorder)

    def manual_seed(self, seed):
        self.state = seed


def test_pytorchs_generators_are_seeded_and_watched(monkeypatch):
    shared, own = TorchGenerator(), TorchGenerator()
    monkeypatch.setitem(
        sys.modules, "torch", SimpleNamespace(Generator=TorchGenerator, default_generator=shared, ByteTensor=bytes)
    )
    games = set()
    for shared.state in (1, 2):
        before = shared.state
        games.add(ttt_fast.simulate(lambda b: b.open[int(shared.draw() * len(b.open))], n=500, seed=1).counts)
        assert shared.state == before
    assert len(games) == 1
    for generator in (shared, own):
        bot = perfect_but_for(lambda generator=generator: 8 if generator.draw() > 1 - 1e-12 else 1)
        assert not ttt_fast.audit(bot, side="o", seconds=0.1).complete


def test_simulate_replays_a_match_of_a_bot_that_samples():
    Path("bot.py").write_text("import random\ndef choose(b): return random.choice(b.open)")
    for match in ttt_fast.tournament("bot.py:choose", "win", n=200, seed=1).matches:
        assert match.counts == ttt_fast.simulate(match.x, match.o, n=200, seed=1).counts


def test_the_extreme_states_give_the_lowest_and_the_highest_draws():
    for are_high in (False, True):
        force_extreme_draws(are_high)
        assert (random.random(), np.random.random()) == pytest.approx((are_high + 0, are_high + 0), abs=1e-15)


@pytest.mark.slow
def test_check_tells_a_loss_from_no_proof():
    Path("bot.py").write_text(
        "import functools, random, ttt_fast\n"
        "best = functools.cache(ttt_fast.best)\n"
        "def wild(b): return random.choice(b.open)\n"
        "def sound(b): return random.choice(best(b).best)\n"
    )
    assert "samples" in ttt("audit", "bot.py:wild", "--check", "--seconds", 0.3, status=3).stdout
    found = ttt_json("audit", "bot.py:sound", "--check", "--seconds", 0.3, "--side", "x", status=4)
    assert (found["x"]["unbeatable"], "o" in found) == (None, False)


@pytest.mark.parametrize("choice", [random.choice, np.random.choice])
def test_a_seed_gives_the_same_games_and_leaves_the_callers_generators_alone(choice):
    def bot(board):
        return choice(board.open)

    before = random.getstate(), np.random.get_state()[1].tolist()
    for out, seed, threads in (("a.parquet", 1, 1), ("b.parquet", 1, 2), ("c.parquet", 2, 1)):
        played = ttt_fast.simulate(bot, "win", n=3000, seed=seed, threads=threads, out=out)
        assert_near(played, ttt_fast.exact("random", "win").rates)
    assert games_in("a.parquet") == games_in("b.parquet") != games_in("c.parquet")
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_on_a_large_board_a_bot_is_asked_as_the_games_go():
    asked = []

    def greedy(board):
        asked.append(board)
        return board.open[0]

    ttt_fast.simulate(greedy, "random", size="6x6", k=4, n=100, seed=1, out="g.parquet")
    assert len(asked) < 30_000  # for the estimate. A table would take over a million.
    for moves, winner in games_in("g.parquet"):
        state = naive.State.empty(6, 6, 4)
        for cell in moves:
            assert state.me == "O" or cell == state.board.index(".")
            state = state.play(cell)
        assert naive.result(state) == ["draw", "x", "o"][winner]
