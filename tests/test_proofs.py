"""The searches' cuts hold against plain minimax, and every proved win comes with a game that shows it."""

import random
from collections import Counter
from functools import cache

import naive
import numpy as np
import pytest
from helpers import read_position, ttt

import ttt_fast
from ttt_fast.game import SIDES
from ttt_fast.kernels.base.jit import kernel
from ttt_fast.kernels.lookahead.pruning import has_pairing
from ttt_fast.rules.vocabulary import TUNED_SCORE
from ttt_fast.solving import searches
from ttt_fast.solving.perfect_play import solver_for
from ttt_fast.solving.searches import A_PASS, Proof, Searcher, SearchTables, Threats
from ttt_fast.solving.verdicts import value_of

# On 15x15, the mover wins within 9, 11, 15, 21, 23 and 25 moves. The second and the fifth need a quiet move.
LONG_WINS = [
    "f5e5i7i11h7h13g7f7g6i8",
    "f11e9h6k9g10d10f9j10e10h12i11g11f10f8",
    "g10e10k5k7f9e8g7f7i8d9g6f11c8e9g8g9e11d8",
    "e11h8i7i9g7j8g8h7h9g6g10i8j9f7",
    "k11j9k7e5j8k8",
    "k8h10g11e10i10h11i9i11h8g9f8j10i8g8i6i7j7l9l8j8k6j12k13h9k9h12h13g13",
]


def random_positions(game, fewest, most, count, variant=None):
    chance = random.Random(1)
    for _ in range(count):
        empty = naive.State.empty(*game, chance.choice("XO"), variant)
        state = naive.random_state(empty, chance.randint(fewest, most), chance)
        yield state, read_position(state.text, **state.options)


def proof_of(threats, line, attacker):
    proof = threats.work_on(line, attacker, 20_000)
    return proof if isinstance(proof, Proof) else None


def played(position, cells):
    for cell in cells:
        position = position.play(cell)
    return position


def check_continuations(position, found):
    for move in found.moves:
        assert bool(move.continuation) == (move.value in ("win", "loss"))
        if move.continuation:
            assert move.continuation[0] == move.cell
            assert move.plies in (None, len(move.continuation))
            assert played(position, move.continuation).result == SIDES[position.mover ^ (move.value == "loss")]


def minimax(position):
    """Gives each legal move's value. It tries every move, on bitboards."""
    game = position.game
    through = [[game.line_masks[line] for line in lines] for lines in game.lines_through]

    def worth(mine, theirs, cell):
        mine |= 1 << cell
        return 1 if any(not line & ~mine for line in through[cell]) else -value(theirs, mine)

    @cache
    def value(mine, theirs):
        best = None
        for cell in position.open_cells:
            if best != 1 and not (mine | theirs) >> cell & 1:
                best = max(worth(mine, theirs, cell), -1 if best is None else best)
        return best or 0

    marks = position.marks[position.mover], position.marks[1 - position.mover]
    return {cell: worth(*marks, cell) for cell in position.open_cells}


@pytest.mark.parametrize("game", [(4, 4, 3), (5, 4, 4), (5, 5, 4), (3, 7, 3), (6, 6, 5)])
def test_every_search_agrees_with_plain_minimax(game):
    cells, proved = game[0] * game[1], 0
    for state, position in random_positions(game, cells - 12, cells - 10, 8):
        if len(position.open_cells) <= 13:
            truth, memory = minimax(position), SearchTables(position)
            searcher, threats = Searcher(position, memory), Threats(position, memory)
            for cell, worth in truth.items():
                for winner, wins in ((position.mover, worth == 1), (1 - position.mover, worth == -1)):
                    assert searcher.wins(winner, (cell,), cells, np.inf) == wins, state.text
                    if not position.play(cell).result and proof_of(threats, (cell,), winner):
                        assert wins, state.text
                        proved += 1
    assert proved


@pytest.mark.parametrize(("game", "fewest", "most"), [((6, 6, 4), 4, 14), ((8, 8, 5), 18, 34), ((5, 12, 5), 16, 30)])
@pytest.mark.slow
def test_a_move_outside_a_zone_loses(game, fewest, most):
    """The full search knows nothing of zones, so it is a judge of them."""
    judged = Counter()
    for state, position in random_positions(game, fewest, most, 60):
        memory, them = SearchTables(position), 1 - position.mover
        searcher, threats = Searcher(position, memory), Threats(position, memory)
        proof = proof_of(threats, A_PASS, them)
        for cell in position.open_cells if proof and len(proof.line) > 1 else ():
            is_outside = cell not in proof.zone
            if is_outside:
                assert played(position, (cell, *proof.line)).result == SIDES[them]
            if is_outside or (not position.play(cell).result and threats.work_on((cell,), them, 300)):
                verdict = searcher.wins(them, (cell,), len(position.open_cells), 4000)
                assert verdict is not False, (state.text, cell)
                judged[verdict] += 1
    assert judged[True] > 200


@kernel
def _is_paired(search, side):
    return has_pairing(search.board, side, search.scratch)


def test_a_side_whose_lines_are_paired_cannot_win_even_unopposed():
    """Unopposed means that the other side only blocks, so that its own threats cannot help it."""

    @cache
    def can_win(lines):
        def is_stopped(left):
            return any(not can_win(frozenset(line for line in left if not line & 1 << at)) for at in range(places))

        moves = (
            frozenset(line & ~(1 << at) for line in lines)
            for at in range(places)
            if any(1 << at & each for each in lines)
        )
        return any(0 in left or not is_stopped(left) for left in moves)

    found = Counter()
    for state, position in random_positions((5, 5, 4), 11, 15, 150):
        searcher, places = Searcher(position, SearchTables(position)), len(position.open_cells)
        lines = position.open_lines(position.mover)
        if len(lines) > 2 and _is_paired(searcher.search, position.mover):
            can_win.cache_clear()
            assert not can_win(frozenset(lines)), state.text
            found[len(lines)] += 1
    assert found[4] + found[5] > 3


@pytest.mark.parametrize(
    ("game", "variant", "fewest", "most"),
    [
        ((3, 3, 3), None, 0, 7),
        ((4, 4, 3), None, 1, 6),
        ((5, 5, 4), None, 8, 14),
        ((4, 4, 3), "misere", 5, 9),
        ((4, 4, 3), "gravity", 1, 6),
        ((6, 7, 4), "gravity", 22, 32),
    ],
)
def test_a_continuation_is_perfect_play(game, variant, fewest, most):
    for state, position in random_positions(game, fewest, most, 6, variant):
        found = ttt_fast.best(state.text, **state.options)
        check_continuations(position, found)
        assert all(move.plies for move in found.moves)
        line = found.moves[0].continuation or ()
        for done in range(1, len(line)):
            verdicts = solver_for(played(position, line[:done])).solve(60)
            assert verdicts[line[done]].standing == min(each.standing for each in verdicts.values()), state.text


@pytest.mark.parametrize(
    "options",
    [
        {"size": "6x5", "k": 4, "moves": "c3 a1"},
        {"size": "5x5", "k": 3, "variant": "misere", "moves": "0 1 2 3 4 6 5 8 7"},
        {"variant": "gravity", "size": "7x7", "moves": "4444433221"},
        {"size": "15x15", "moves": "g9 h8 h9 i9 g7 g8 f8 e9 e7 h10 d6"},
    ],
)
def test_a_win_of_unknown_length_has_a_continuation(options):
    def of_unknown_length(verdicts):
        return [cell for cell, verdict in verdicts.items() if verdict.value and not verdict.plies]

    position = read_position(**options)
    solver = solver_for(position)
    verdicts = solver.solve(20, of_unknown_length)
    assert of_unknown_length(verdicts)
    for cell in of_unknown_length(verdicts):
        line = solver.continuation(cell)
        assert (line[0], played(position, line).result) == (
            cell,
            SIDES[position.mover ^ (verdicts[cell].value == "loss")],
        )


@pytest.mark.parametrize("moves", LONG_WINS)
def test_long_wins(moves):
    position = read_position(moves=moves, size="15x15")
    solver = solver_for(position)
    verdicts = solver.solve(4, value_of)
    cell = next(cell for cell, verdict in verdicts.items() if verdict.value == "win")
    assert played(position, solver.continuation(cell)).result == position.turn


def test_after_a_move_that_is_proved_to_lose_the_win_is_proved_too():
    position = read_position(moves="g9 h8 h9 i9 g7 g8 f8 e9 e7 h10 d6", size="15x15")
    verdicts = solver_for(position).solve(0.5)
    slow = [cell for cell, verdict in verdicts.items() if verdict == ("loss", None)]
    assert 62 in slow  # c5
    for cell in slow[:5]:
        assert value_of(solver_for(position.play(cell)).solve(0.5, value_of)) == "win"


def test_a_continuation_tries_the_likely_moves_first(monkeypatch):
    """With k=3, an empty line weighs as much in the search as one with a mark."""
    solver, asked, wins = solver_for(read_position(size="26x26", k=3, moves="m12")), [], Searcher.wins
    solver.solve(60)
    monkeypatch.setattr(Searcher, "wins", lambda *question: asked.append(question) or wins(*question))
    assert len(solver.continuation(0)) == 4
    assert len(asked) < 20


def test_a_full_graph_is_replaced(monkeypatch):
    monkeypatch.setattr(searches, "_MOST_BITS", 6)
    position = read_position(moves=LONG_WINS[3], size="15x15")
    memory = SearchTables(position)
    first = memory.threats
    assert Threats(position, memory).work_on((), position.mover, 10_000) is None
    assert first.used.array[0] <= first.room
    assert memory.threats is not first


@pytest.mark.slow
@pytest.mark.parametrize(("size", "value"), [("8x4", "draw"), ("9x4", "win")])
def test_the_boards_between_a_draw_and_a_win(size, value):
    assert value_of(solver_for(read_position(size=size, k=4)).solve(60, value_of)) == value


def test_advice_is_the_choice_of_the_tuned_scores():
    state = naive.State.empty(15, 15, 5)
    for cell in (112, 113, 97, 127, 0, 224):
        state = state.play(cell)
    offered = naive.moves(TUNED_SCORE, state)
    assert ttt_fast.best(state.text, seconds=0.01).suggested[0] in offered


def test_the_text_shows_the_winning_line_and_the_completed_one():
    text = ttt("best", "XO./.../...").stdout
    assert "How it wins: 3 6 4 8 5" in text
    assert " X1 | X3 | X5" in text
    assert ttt_fast.best("XXX/OO./...").completed_line == (0, 1, 2)
    assert ttt("best", "XXX/OO./...", "--plot", "over.png").stdout.startswith(" [X] | [X] | [X]")
