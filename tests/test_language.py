from fractions import Fraction
from pathlib import Path

import naive
import pytest
from helpers import assert_near

import ttt_fast
from ttt_fast import InputError
from ttt_fast.game import new_game
from ttt_fast.rules.parser import parse
from ttt_fast.rules.syntax import size_of

GAME = new_game()
ROGERS = "Win,\r\nBlock,  # as he wrote it\r\n{\r\ngt=1: Highest(rand%2),\r\ngt>1:\r\n  Highest(ReverseParity)\r\n}\r\n"


@pytest.mark.parametrize(
    ("text", "printed", "size"),
    [
        ("win,, block,", "win, block", 2),
        ("Centre, SIDE, opposite corner, Scan_Win", "center, edge, opposite-corner, scan-win", 4),
        ("win, block, lt = 1 : first(highest)", "win, block, lt=1: first(highest)", 5),
        ("2.5 %: weighted, not(4)", "2.5%: {win, block, highest}, not(4)", 6),
        (ROGERS, "win, block, {gt=1: highest(rand%2), gt>1: highest(reverse-parity)}", 8),
    ],
)
def test_spellings_and_sizes(text, printed, size):
    assert (str(parse(text, GAME)), size_of(parse(text, GAME))) == (printed, size)


def test_a_mistake_is_shown_with_a_caret_and_the_nearest_name():
    with pytest.raises(InputError) as caught:
        parse("win,\ncorner, blokc", GAME)
    assert (
        str(caught.value)
        == "line 2, column 9: unknown rule 'blokc'; did you mean 'block'?\n  corner, blokc\n          ^"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected a rule"),
        ("win block", "did you mean 'win, block'"),
        ("corner(win", "never closed"),
        ("win)", "expected a comma"),
        ("not", r"'\(' after not"),
        ("gt: win", "one of = !="),
        ("gt>1 win", "':' after gt>1"),
        ("101%: win", "at most 100%"),
        ("1e3%: win", "at most 100%"),
        ("1e-41%: win", "40 decimal places"),
        ("10: win", "percent sign"),
        ("9", "cells 0 to 8"),
        ("expert(corner)", "whole strategy"),
        ("win," * 2501, "10,000 characters"),
        ("not(" * 17 + "win" + ")" * 17, "limit is 16"),
        ("1%: win," * 7 + "parity, weighted-parity", "too many chances"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text, GAME)


@pytest.mark.parametrize("text", ["even", "weighted-parity"])
def test_magic_rules_need_3x3(text):
    with pytest.raises(InputError, match="3x3 only"):
        ttt_fast.simulate(text, size="4x4")


def test_strategies_at_the_limits_run():
    deepest = "random(" * 16 + "weighted-parity" + ")" * 16
    assert ttt_fast.exact(deepest).fractions == ttt_fast.exact("weighted-parity").fractions
    assert ttt_fast.exact("50%: 4," * 8).fractions == ttt_fast.exact("99.609375%: 4").fractions
    assert ttt_fast.exact("win," * 2500).fractions == ttt_fast.exact("win").fractions


def test_rules_from_a_file():
    Path("rogers.txt").write_bytes(ROGERS.encode("utf-8-sig"))
    assert ttt_fast.exact("@rogers.txt").fractions == ttt_fast.exact("weighted-parity").fractions
    Path("wide.txt").write_bytes(ROGERS.encode("utf-16"))
    for name, cause in [("wide.txt", "not UTF-8"), ("absent.txt", "No such file")]:
        with pytest.raises(InputError, match=cause):
            ttt_fast.exact(f"@{name}")


@pytest.mark.parametrize("percent", [0.1 + 0.2, 1e-05, 100 / 3, 1.2345678901234567e-20, "1E1"])
def test_a_chance_as_python_prints_it(percent):
    found = ttt_fast.exact(f"{percent}%: 0, 1", by="opening")
    assert found.groups[0].share == float(Fraction(str(percent)) / 100)
    assert found.fractions == naive.odds(f"{percent}%: 0, 1", f"{percent}%: 0, 1", naive.State())
    assert_near(ttt_fast.simulate(f"{percent}%: 0, 1", seed=1), found.rates)


def test_eight_different_chances():
    rules = "1e-9%: win, 2.5%: block, 33.3%: corner, 4%: 4, 50%: edge, 6%: first, 70%: fork, 8%: last"
    state = naive.State().play(0).play(5)
    assert ttt_fast.exact(rules, start=state.board).fractions == naive.odds(rules, rules, state)
