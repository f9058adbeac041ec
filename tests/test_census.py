"""The census by sums over subsets, held to the game graph, which counts in another way."""

import random
from decimal import Decimal

import naive
import numpy as np
import pyarrow.parquet as pq
import pytest
from helpers import footer, read_position, ttt, ttt_json

import ttt_fast
from ttt_fast.graph.dense import DenseGraph
from ttt_fast.graph.positions import ANY_MOVE


def by_graph(start):
    """For each depth: its positions, classes, finished positions, and games by outcome."""
    graph = DenseGraph(start)
    counted = np.zeros((graph.places + 1, 6), np.int64)
    for flow in graph.forward([(ANY_MOVE, ANY_MOVE)], np.int64):
        going, over = (graph.count_images(each) for each in (flow.step.positions, flow.step.ends))
        counted[flow.step.depth] += going.sum() + over.sum(), len(going) + len(over), over.sum(), *flow.ended[0]
    return counted[counted[:, 0] > 0]


def assert_agrees_with_the_graph(**question):
    found = ttt_fast.enumerate(**question)
    truth = by_graph(read_position(question.pop("start", None), **question))
    assert [[each.positions, each.classes, *each.counts] for each in found.layers] == np.delete(truth, 2, 1).tolist()
    assert found.terminal == truth[:, 2].sum()


@pytest.mark.parametrize("seed", range(60))
def test_random_boards_and_starts(seed):
    chance = random.Random(seed)
    rows, columns = chance.randint(3, 5), chance.randint(3, 5)
    empty = naive.State.empty(
        rows, columns, chance.randint(2 + (rows * columns > 16), max(rows, columns)), chance.choice("XO")
    )
    state = naive.random_state(empty, max(rows * columns - chance.randint(1, 13), 0), chance)
    assert_agrees_with_the_graph(start=state.text, **state.options)


@pytest.mark.parametrize(
    "question",
    [
        {"size": "4x4", "k": 3, "first": "o"},
        {"size": "3x6", "k": 2},
        {"start": "X.../..../..../...O", "k": 3},
        {"start": "X.O.X/...../O.X.O/...../X.O.X", "k": 4},
        {"start": "X..O../....../X..O../X..O..", "k": 4},
        {"start": "XO.OX/OX.XO/XO.OX/OX.XO", "k": 4},
    ],
    ids=str,
)
@pytest.mark.slow
def test_symmetric_starts_and_many_places(question):
    assert_agrees_with_the_graph(**question)


@pytest.mark.slow
def test_all_of_5x5():
    found = ttt_fast.enumerate(size="5x5")
    assert (found.positions, found.classes, found.winner) == (158_977_021_146, 19_873_098_997, "draw")
    assert found.counts == (1785076390861215319123200, 9325207163130772193280000, 1013669737707471716851200)
    assert found.to_arrow()["counts_draw"][25].as_py() == Decimal(found.counts.draw)


@pytest.mark.slow
def test_a_winner_that_is_not_settled_in_time_is_null():
    question = "enumerate", "--size", "4x6", "-k", 4, "--moves", "0", "--seconds", 1e-6
    assert ttt_json(*question)["winner"] is None
    assert "not settled" in ttt(*question).stdout


@pytest.mark.parametrize("start", [".../.../...", "X../.../...", "..../.XO./...."])
def test_the_table_of_classes(start):
    found = ttt_fast.enumerate(start=start, out="classes.parquet", table="classes")
    ttt_fast.enumerate(start=start, out="positions.parquet")
    classes, positions = (pq.read_table(f"{name}.parquet").to_pylist() for name in ("classes", "positions"))
    assert (len(classes), footer("classes.parquet")["table"]) == (found.classes, "classes")
    shape, flat = read_position(start).game, start.replace("/", "")
    turns = [image for image in naive.images(shape.rows, shape.columns) if "".join(flat[c] for c in image) == flat]
    by_board, covered = {row["board"].replace("/", ""): row for row in positions}, []
    for row in classes:
        board = row["board"].replace("/", "")
        covered += (images := {"".join(board[cell] for cell in image) for image in turns})
        assert row == by_board[board] | {"count": len(images)}
    assert sorted(covered) == sorted(by_board)
