"""Every engine takes its facts from `Game`. Given other facts, it plays that other game or refuses it by name."""

from functools import cache

import numpy as np
import pytest

from ttt_fast import InputError
from ttt_fast.game import O_WINS, OUTCOMES, X_WINS, Game, Position, new_game
from ttt_fast.graph.census import census
from ttt_fast.graph.dense import DenseGraph
from ttt_fast.graph.odds import odds_by_length
from ttt_fast.graph.positions import ANY_MOVE
from ttt_fast.kernels.referee import replayed
from ttt_fast.players.bots.board import board_type
from ttt_fast.players.loading import players_of
from ttt_fast.simulation.run import new_run
from ttt_fast.solving.deepening import Solver
from ttt_fast.solving.perfect_play import negamax

STREAMS = ["sfc64x4-1024-v1", "romu-game-v1", "asked-v1"]


class LinesLose(Game):
    line_outcomes = O_WINS, X_WINS


class MarksFall(Game):
    def legal_moves(self, open_cells):
        return [cell for cell in open_cells if cell + self.columns not in open_cells]


def played(start, rules, stream):
    return new_run(start, *players_of(start, rules, rules), 1, stream, count_openings=True).record(range(1024))


@cache
def games_from(position):
    if position.result:
        return np.eye(3, dtype=int)[OUTCOMES.index(position.result)]
    return sum(games_from(position.play(cell)) for cell in position.legal_moves)


def test_the_lines_are_in_scan_order():
    assert new_game("3x4", 3).lines[5:] == (
        *[(9, 10, 11), (0, 4, 8), (1, 5, 9), (2, 6, 10), (3, 7, 11)],
        *[(0, 5, 10), (1, 6, 11), (2, 5, 8), (3, 6, 9)],
    )


def test_counts_follow_what_a_line_means():
    start, published = Position(LinesLose(3, 3, 3)), [77_904, 46_080, 131_184]
    assert games_from(start).tolist() == published
    assert np.sum([layer.games for layer in census(start)], 0).tolist() == published
    assert odds_by_length(DenseGraph(start), [(ANY_MOVE, ANY_MOVE)], np.int64)[0].sum(0).tolist() == published


@pytest.mark.parametrize("rules", ["random", "win, block", "not(win)"])
@pytest.mark.parametrize("stream", STREAMS)
def test_games_follow_what_a_line_means(rules, stream):
    start = Position(LinesLose(3, 3, 3))
    tally, record = played(start, rules, stream)
    for moves, outcome in zip(record.moves.T[:200].tolist(), record.outcomes, strict=False):
        position = start
        for cell in moves[: 9 - moves.count(-1)]:
            position = position.play(cell)
        assert position.result == OUTCOMES[outcome]
    assert (replayed(start, np.ascontiguousarray(record.moves)) == record.outcomes).all()
    counts = np.bincount(record.outcomes, minlength=3).tolist()
    assert tally.by_length.sum(0).tolist() == tally.by_opening.sum(0).tolist() == counts


@pytest.mark.parametrize("search", [negamax, Solver, lambda start: played(start, "mcts-5", None)])
def test_a_search_refuses_lines_that_lose(search):
    with pytest.raises(InputError, match="only games in which whoever completes a line wins"):
        search(Position(LinesLose(3, 3, 3)))


def test_positions_and_bots_follow_the_legal_moves():
    start = Position(MarksFall(3, 4, 4))
    assert games_from(start).sum() == 356_232  # OEIS A342329
    assert board_type(start.game, 1)(start.play(9).flat).open == [5, 8, 10, 11]
    with pytest.raises(InputError, match="cell 0 may not be played"):
        start.play(0)


@pytest.mark.parametrize(
    "engine",
    [census, DenseGraph, negamax, Solver, *(lambda start, each=each: played(start, "win", each) for each in STREAMS)],
)
def test_an_engine_refuses_open_cells_that_are_not_legal(engine):
    with pytest.raises(InputError, match="only games in which any open cell may be played"):
        engine(Position(MarksFall(3, 3, 3)))
