from functools import partial
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_near, games_in, ttt_json

import ttt_fast
from ttt_fast import InputError, batch


@batch
def uniform(boards):
    return np.ones((len(boards), boards[0].size), np.float32)


def flat(boards):
    return boards.reshape(len(boards), -1)


def test_a_batch_sees_the_board_from_the_movers_side():
    seen = []
    bot = batch(lambda boards: seen.append(boards.copy()) or (flat(boards) == 0).argmax(1))
    ttt_fast.simulate(bot, start="O.../..../..X.", first="o", k=3, n=1, stream="asked-v1")
    assert seen[0].dtype == np.int8
    assert seen[0].tolist() == [[[1, 0, 0, 0], [0, 0, 0, 0], [0, 0, -1, 0]]]
    assert seen[1].tolist() == [[[-1, -1, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0]]]


@pytest.mark.parametrize("shape", [(9,), (3, 3)])
def test_weights_are_the_chances_of_the_open_cells(shape):
    bot = batch(lambda boards: np.broadcast_to(np.arange(1, 10).reshape(shape), (len(boards), *shape)))
    truth = ttt_fast.exact(lambda b: {cell: cell + 1 for cell in b.open}, "win")
    assert ttt_fast.exact(bot, "win").fractions == truth.fractions
    for stream in (None, "asked-v1"):
        assert_near(ttt_fast.simulate(bot, "win", n=100_000, seed=1, stream=stream), truth.rates)


def test_a_softmax_has_exact_odds():
    matrix = np.random.default_rng(1).normal(size=(9, 9)).astype(np.float32)
    bot = batch(lambda boards: np.exp(flat(boards) @ matrix))
    assert_near(ttt_fast.simulate(bot, seed=1, stream="asked-v1", n=50_000), ttt_fast.exact(bot).rates)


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


@pytest.mark.parametrize("stream", [None, "asked-v1"])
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
def test_a_bad_answer(function, cause, stream):
    with pytest.raises(InputError, match=cause):
        ttt_fast.simulate(batch(function), n=10, stream=stream)
