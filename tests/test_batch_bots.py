from functools import partial
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_near, games_in, simulate_on, ttt_json

import ttt_fast
from ttt_fast import InputError, batch
from ttt_fast.simulation.asking import AskingLoop


@batch
def uniform(boards):
    return np.ones((len(boards), boards[0].size), np.float32)


def flat(boards):
    return boards.reshape(len(boards), -1)


def test_a_batch_sees_the_board_from_the_movers_side():
    seen = []
    bot = batch(lambda boards: seen.append(boards.copy()) or (flat(boards) == 0).argmax(1))
    simulate_on(AskingLoop, bot, start="O.../..../..X.", first="o", k=3, n=1)
    assert seen[0].dtype == np.int8
    assert seen[0].tolist() == [[[1, 0, 0, 0], [0, 0, 0, 0], [0, 0, -1, 0]]]
    assert seen[1].tolist() == [[[-1, -1, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0]]]


@pytest.mark.parametrize("shape", [(9,), (3, 3)])
def test_weights_are_the_chances_of_the_open_cells(shape):
    bot = batch(lambda boards: np.broadcast_to(np.arange(1, 10).reshape(shape), (len(boards), *shape)))
    truth = ttt_fast.exact(lambda b: {cell: cell + 1 for cell in b.open}, "win")
    assert ttt_fast.exact(bot, "win").fractions == truth.fractions
    for loop in (None, AskingLoop):
        assert_near(simulate_on(loop, bot, "win", n=100_000, seed=1), truth.rates)


def test_a_softmax_has_exact_odds():
    matrix = np.random.default_rng(1).normal(size=(9, 9)).astype(np.float32)
    bot = batch(lambda boards: np.exp(flat(boards) @ matrix))
    assert_near(simulate_on(AskingLoop, bot, seed=1, n=50_000), ttt_fast.exact(bot).rates)


def test_larger_boards():
    assert ttt_fast.exact(uniform, "win", size="3x4").rates == pytest.approx(
        ttt_fast.exact("random", "win", size="3x4").rates
    )
    assert_near(ttt_fast.simulate(uniform, size="4x4", n=20_000, seed=1), ttt_fast.exact("random", size="4x4").rates)
    ttt_fast.simulate(batch(lambda boards: (flat(boards) == 0).argmax(1)), "last", size="9x8", n=3, out="bot.parquet")
    ttt_fast.simulate("first", "last", size="9x8", n=3, out="rules.parquet")
    assert games_in("bot.parquet") == games_in("rules.parquet")


def test_a_batch_that_samples_is_simulated():
    bot = batch(lambda boards: (np.random.random(flat(boards).shape) * (flat(boards) == 0)).argmax(1))
    assert_near(ttt_fast.simulate(bot, n=20_000, seed=1), ttt_fast.exact("random").rates)
    with pytest.raises(InputError, match="samples its moves"):
        ttt_fast.exact(bot)


def noisy_choice(boards, noise):
    return ((1 + noise) * (flat(boards) == 0)).argmax(1)


def normalised(boards):
    """As BatchNorm does in training mode."""
    return np.exp(flat(boards)[:, ::-1] - flat(boards)[:, ::-1].mean(0))


@pytest.mark.parametrize(
    "function",
    [lambda boards: noisy_choice(boards, np.random.default_rng(0).random(flat(boards).shape)), normalised],
    ids=["a fixed key", "training mode"],
)
def test_an_answer_that_depends_on_the_batch_is_not_taken_as_fixed(function, caplog):
    with pytest.raises(InputError, match="two different answers"):
        ttt_fast.exact(batch(function), "random")
    ttt_fast.simulate(batch(function), "random", n=1000, seed=1)
    assert caplog.text.count("by its place in the batch, or by the rest of the batch") == 1


def test_weights_may_be_scaled_by_the_batch_and_rounded_another_way(caplog):
    bot = batch(lambda boards: len(boards) * uniform(boards) * (1 + 1e-7 * (len(boards) % 2) * np.arange(9)))
    assert ttt_fast.exact(bot, "win").rates == pytest.approx(ttt_fast.exact("random", "win").rates, abs=1e-5)
    simulate_on(AskingLoop, bot, n=1000, seed=1)
    assert not caplog.text


def exploring(chance, rate, coins):
    """Plays as `RATE: random, first` does. `coins` gives the shape of its toss."""

    def bot(boards):
        explores = chance.random(coins(len(boards))) < rate
        return noisy_choice(boards, np.reshape(explores, (-1, 1)) * chance.random(flat(boards).shape))

    return batch(bot)


@pytest.mark.parametrize(("is_own", "rate"), [(False, 0.3), (False, 1e-6), (True, 0.1)])
@pytest.mark.slow
def test_one_coin_for_a_whole_batch_is_tossed_for_each_board(is_own, rate, caplog):
    bot = exploring(np.random.default_rng(1) if is_own else np.random, rate, lambda rows: 1)
    truth = ttt_fast.exact(f"{100 * rate}%: random, first", "last")
    assert_near(simulate_on(AskingLoop, bot, "last", n=1500, seed=1), truth.rates)
    assert caplog.text.count("one coin for a whole batch") == 1


@pytest.mark.parametrize("rate", [0.01, 0.03, 0.3, 1])
def test_a_coin_for_each_row_is_left_alone(rate, caplog):
    ttt_fast.simulate(exploring(np.random, rate, lambda rows: rows), n=1000, seed=1)
    assert not caplog.text


class ShortTensor:
    """As much of a PyTorch tensor of bfloat16 as is used. NumPy cannot read one."""

    def __init__(self, values):
        self.detach = self.cpu = lambda: self
        self.is_floating_point, self.element_size, self.float = lambda: True, lambda: 2, lambda: values


@pytest.mark.parametrize(
    "function",
    [
        lambda boards: (flat(boards) == 0).argmax(1)[:, None],
        lambda boards: (flat(boards) == 0).argmax(1).squeeze(),
        lambda boards: np.eye(9, dtype=np.float16)[(flat(boards) == 0).argmax(1)].squeeze(),
        lambda boards: ShortTensor(np.eye(9)[(flat(boards) == 0).argmax(1)]),
    ],
    ids=["a column", "squeezed cells", "squeezed weights", "bfloat16"],
)
def test_answers_as_networks_give_them(function):
    assert ttt_fast.exact(batch(function), "win").fractions == ttt_fast.exact("first", "win").fractions


def test_a_method_a_partial_and_a_file():
    class Network:
        @batch
        def __call__(self, boards, scale=1):
            return scale * uniform(boards)

    Path("net.py").write_text("import ttt_fast\n@ttt_fast.batch\ndef net(boards): return boards == 0\n")
    truth = ttt_fast.exact("random")
    for bot in (Network(), Network().__call__, partial(Network().__call__, scale=3)):
        assert ttt_fast.exact(bot).fractions == truth.fractions
    assert ttt_json("exact", "net.py:net")["fractions"] == truth.to_dict()["fractions"]


@pytest.mark.parametrize("loop", [None, AskingLoop])
@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda boards: np.full(len(boards), 4), "played 4 on the board .../.X./..."),
        (lambda boards: np.full(len(boards), 9), "played 9"),
        (lambda boards: np.zeros(len(boards)), "returned float64 of shape"),
        (lambda boards: np.ones((len(boards), 8)), r"weights of shape \(\d+, 9\)"),
        (lambda boards: None, "returned None"),
        (lambda boards: np.zeros((len(boards), 9)), "no chances"),
        (lambda boards: np.tile(np.arange(9.0) - 1, (len(boards), 1)), "no chances.*softmax"),
        (lambda boards: np.full((len(boards), 9), np.nan), "no chances"),
        (lambda boards: np.full((len(boards), 9), np.inf), "no chances"),
        (lambda boards: boards[0, 0, 0, 0], "raised IndexError"),
    ],
)
def test_a_bad_answer(function, cause, loop):
    with pytest.raises(InputError, match=cause):
        simulate_on(loop, batch(function), n=10)
