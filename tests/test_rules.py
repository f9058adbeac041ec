"""The evaluator against its naive twin."""

import random
from itertools import groupby

import naive
import numpy as np
import pytest
from helpers import read_position

from ttt_fast.bots.loading import policies_of
from ttt_fast.graph.positions import Positions
from ttt_fast.rules.vocabulary import NAMED, RULES

COMPOUND = [
    "gt<4: {8, 3}, 50%: first(highest), threat",
    "not(gt>=3: corner, lt!=2: win), last",
    "12.5%: {30%: edge, block}, not(not(nearest(not(center))))",
]


def assert_agrees(text, states):
    start = read_position(None, **states[0].options)
    (policy,) = policies_of(start, text)
    for _, group in groupby(states, lambda state: len(state.open)):
        layer = list(group)
        each = [Positions.of(start, read_position(state.text, **state.options)) for state in layer]
        weights = policy.weights(
            Positions(start, each[0].depth, np.concatenate([one.keys for one in each])), np.float64
        )
        expected = [[float(naive.moves(text, state).get(cell, 0)) for cell in state.open] for state in layer]
        wrong = abs(weights.T - expected).max(1) > 1e-12
        assert not wrong.any(), (text, layer[wrong.argmax()].text)


@pytest.mark.parametrize("text", [*RULES, *NAMED, *COMPOUND])
@pytest.mark.slow
def test_every_3x3_position(text):
    assert_agrees(text, [state for state in naive.reachable(naive.State()) if not naive.result(state)])


@pytest.mark.parametrize("name", RULES)
@pytest.mark.slow
def test_a_rule_compares_only_the_cells_that_it_is_given(name):
    states = [state for state in naive.reachable(naive.State(me="O")) if not naive.result(state)]
    assert_agrees(f"{name}(not(last(win, block, highest)))", states[::7])


@pytest.mark.parametrize(
    "game", [(3, 3, 2), (3, 7, 5), (4, 4, 3), (6, 5, 4), (8, 8, 5), (9, 15, 4), (19, 19, 5), (3, 26, 10)]
)
@pytest.mark.slow
def test_sampled_larger_positions(game):
    chance, cells = random.Random(1), game[0] * game[1]
    depths = [*range(min(cells, 9)), *chance.choices(range(cells), k=1500 // cells)]
    states = [naive.random_state(naive.State.empty(*game), marks, chance) for marks in depths]
    for name, rule in RULES.items():
        if not rule.only_3x3 and not rule.needs_solution:
            assert_agrees(name, states)
    assert_agrees(f"{cells - 1}, {min(63, cells - 2)}, liveliest(edge)", states)


@pytest.mark.parametrize("name", RULES)
@pytest.mark.slow
def test_a_rule_is_symmetric_just_if_its_row_says_so(name):
    """Folding the graph for a rule that is not would give wrong numbers."""

    def plays_images_alike(state, image):
        turned = naive.State(board="".join(state.board[cell] for cell in image), me=state.me)
        return {image[cell]: chance for cell, chance in naive.moves(name, turned).items()} == naive.moves(name, state)

    states = [state for state in naive.reachable(naive.State()) if not naive.result(state)]
    assert (
        all(plays_images_alike(state, image) for state in states[::5] for image in naive.images(3, 3))
        == RULES[name].symmetric
    )
