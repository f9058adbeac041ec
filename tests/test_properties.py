from decimal import Decimal

import naive
import pytest
from helpers import assert_near, read_position
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import ttt_fast
from ttt_fast import InputError
from ttt_fast.game import new_game
from ttt_fast.rules.parser import MAX_CHANCES, parse
from ttt_fast.rules.syntax import COMPARISONS, Cell, Chance, Condition, Gated, Not, RuleList, Use, parts, rules_in
from ttt_fast.rules.vocabulary import RULES

GAME = new_game()


def soup(*pieces):
    return st.text() | st.lists(st.sampled_from(pieces), max_size=25).map("".join)


def rule_lists(only_3x3):
    names = st.sampled_from([name for name, rule in RULES.items() if only_3x3 or not rule.only_3x3])
    conditions = st.builds(
        Condition, st.sampled_from(["gt", "lt"]), st.sampled_from(list(COMPARISONS)), st.integers(0, 12)
    )
    gates = conditions | st.integers(0, 1000).map(lambda tenths: Chance(Decimal(tenths) / 10))

    def lists(items):
        return st.lists(items, min_size=1, max_size=3).map(lambda found: RuleList(tuple(found)))

    def nested(items):
        return (
            lists(items)
            | st.builds(Not, lists(items))
            | st.builds(Use, names, lists(items))
            | st.builds(Gated, gates, items)
        )

    def is_within_limits(rules):
        """Judged on the tree, so that a list which prints wrongly is not thrown away."""
        chances = sum(isinstance(getattr(part, "gate", None), Chance) for part in parts(rules))
        return chances + sum(rule.tosses_coin for rule in rules_in(rules)) <= MAX_CHANCES

    return lists(st.recursive(st.builds(Use, names) | st.builds(Cell, st.integers(0, 8)), nested, max_leaves=4)).filter(
        is_within_limits
    )


@st.composite
def states(draw, largest, most_open):
    rows, columns = draw(st.integers(3, largest)), draw(st.integers(3, largest))
    empty = naive.State.empty(rows, columns, draw(st.integers(2, max(rows, columns))), draw(st.sampled_from("XO")))
    marks = rows * columns - draw(st.integers(1, min(most_open, rows * columns)))
    return naive.random_state(empty, marks, draw(st.randoms(use_true_random=True)))


@settings(max_examples=1000)
@given(soup("win", "not", "gt", "rand", "expert", *"%(){},:=<!.#\n 0259-", "\u0130", "\u0663"))
@pytest.mark.slow
def test_any_text_parses_or_raises_our_error(text):
    try:
        rules = parse(text, GAME)
    except InputError:
        return
    assert parse(str(rules), GAME) == rules


@settings(max_examples=1000)
@given(soup(*"XO.xo-|/,;+ \n\t[]'\"012(){}", "...", "X.O", "null", "\x00"))
@pytest.mark.slow
def test_any_text_is_a_board_or_raises_our_error(text):
    try:
        position = read_position(text)
    except InputError:
        return
    assert read_position(str(position)) == position


@given(rule_lists(only_3x3=True))
def test_rules_print_and_parse_back(rules):
    assert parse(str(rules), GAME) == rules


@settings(max_examples=30)
@given(states(9, 81))
def test_boards_print_and_read_back(state):
    for text in (state.text, state.board, state.text.replace("/", "\n"), list(state.board)):
        position = read_position(text, **state.options)
        assert (str(position), "XO"[position.mover]) == (state.text, state.me)


@settings(max_examples=120)
@given(states(5, 8), st.data())
@pytest.mark.slow
def test_the_twin_exact_and_simulate_agree(state, data):
    assume(len(state.open) <= 8)
    x, o = (str(data.draw(rule_lists(only_3x3=len(state.board) == 9))) for _ in "xo")
    odds = naive.odds(x, o, state)
    assert ttt_fast.exact(x, o, start=state.text, **state.options).fractions == odds
    assert_near(ttt_fast.simulate(x, o, start=state.text, n=50_000, seed=1, **state.options), odds)
