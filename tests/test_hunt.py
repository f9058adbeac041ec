"""`audit` where nothing can be proved."""

from itertools import accumulate
from pathlib import Path

import naive
import pytest
from helpers import ttt, ttt_json
from test_players import Sampler

import ttt_fast


def test_every_loss_is_a_game_that_the_strategy_can_play():
    found = ttt_fast.audit("win, block", size="9x9", first="o", seconds=1)
    for side, mark in ((found.x, "X"), (found.o, "O")):
        assert (found.complete, side.complete, side.unbeatable, side.worst_case_loss) == (False, False, False, None)
        assert side.losing_games >= side.losing_classes >= len(side.examples) / 8 > 0
        assert list(side.examples) == sorted(set(side.examples), key=lambda moves: (len(moves), moves))
        for moves in side.examples:
            state = naive.State.empty(9, 9, 5, "O")
            for cell in moves:
                assert not naive.result(state)
                assert state.me != mark or cell in naive.moves("win, block", state)
                state = state.play(cell)
            assert (naive.result(state), state.me) == (state.you.lower(), mark)


def test_what_a_hunt_finds_is_part_of_the_whole_truth():
    found, mistakes = ttt_fast.audit(Sampler(), side="o", seconds=0.3, limit=100_000).o, {}
    for moves, fatal in zip(found.examples, found.fatal_moves, strict=True):
        states = list(accumulate(moves, naive.State.play, initial=naive.State()))
        for at in range(1, len(moves), 2):
            safe = tuple(cell for cell in states[at].open if naive.verdict(states[at], cell)[0] >= 0)
            if safe and moves[at] not in safe:
                last = at
                mistakes.setdefault((states[at].text, safe), set()).add(moves[at])
        assert fatal == last
    classes = {min(tuple(image[cell] for cell in moves) for image in naive.images(3, 3)) for moves in found.examples}
    assert (found.losing_games, found.losing_classes) == (len(found.examples), len(classes))
    assert {(each.board, each.safe): set(each.plays) for each in found.mistakes} == mistakes != {}


def test_finding_no_loss_is_no_proof():
    found = ttt_json("audit", "mcts-5(optimal)", "--seconds", 0.3, "--check", status=4)
    assert (found["complete"], found["x"]["unbeatable"], found["o"]["losing_games"]) == (False, None, 0)
    assert "does not prove" in ttt("audit", "mcts-5(optimal)", "--seconds", 0.1).stdout


def test_a_large_board_in_text_and_plot():
    text = ttt("audit", "expert", "--size", "15x15", "--seconds", 1, "--check", "--plot", "a.svg", status=3).stdout
    assert "a hunt found" in text
    assert "lost from the start" not in text + Path("a.svg").read_text()


@pytest.mark.parametrize(("side", "status"), [("x", 0), ("o", 3)])
def test_one_side(side, status):
    found = ttt_json("audit", "weighted", "--side", side, "--check", "--plot", "a.png", status=status)
    assert found.keys() & {"x", "o"} == {side}
    assert found["complete"]
