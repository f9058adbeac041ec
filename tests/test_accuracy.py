"""accuracy and exploitability, held to plain minimax and to OpenSpiel."""

import random
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
from helpers import read_position, ttt, ttt_json

import ttt_fast
from ttt_fast.matches import position_sets


@cache
def value(position):
    """For the mover."""
    if position.result:
        return {"draw": 0, position.turn: 1}.get(position.result, -1)
    return max(-value(position.play(cell)) for cell in position.legal_moves)


def following(start):
    found, layer = [], {start}
    while layer := {each for each in layer if not each.result}:
        found += layer
        layer = {each.play(cell) for each in layer for cell in each.legal_moves}
    return found


def right_shares(positions, offers):
    """For each position that has a wrong move."""
    for each in positions:
        keeps = {cell: -value(each.play(cell)) == value(each) for cell in each.legal_moves}
        if not all(keeps.values()):
            yield each, Fraction(sum(keeps[cell] for cell in offers(each)), len(offers(each)))


@pytest.mark.parametrize(
    "game", [{}, {"first": "o", "variant": "misere"}, {"size": "3x4", "k": 3, "variant": "gravity"}]
)
@pytest.mark.slow
def test_on_every_position(game):
    positions = following(read_position(**game))
    found = ttt_fast.accuracy("random", lambda board: board.open[0], "perfect", **game)
    for each, offers in zip(found.strategies, [lambda at: at.legal_moves, lambda at: at.legal_moves[:1]], strict=False):
        shares = dict(right_shares(positions, offers))
        assert (found.positions, found.left_out) == (len(shares), len(positions) - len(shares))
        assert (each.accuracy, each.interval) == (pytest.approx(float(sum(shares.values()) / len(shares))), None)
        for row in each.by_ply:
            own = [share for at, share in shares.items() if at.ply == row.ply]
            assert (row.positions, row.accuracy) == (len(own), pytest.approx(float(sum(own) / len(own))))
        by_board = {str(at): at for at in shares}
        for mistake in each.mistakes:
            at = by_board[mistake.board]
            assert mistake.chance == pytest.approx(float(1 - shares[at]))
            assert mistake.safe == tuple(cell for cell in at.legal_moves if -value(at.play(cell)) == value(at))
        assert [m.cost for m in each.mistakes] == pytest.approx(sorted((m.cost for m in each.mistakes), reverse=True))
    assert (found.accuracy, found.strategies[2].accuracy, found.strategies[2].mistakes) == (None, 1, ())


def test_a_bot_that_samples_has_an_interval():
    Path("bot.py").write_text("import random\ndef choose(board): return random.choice(board.open)")
    found, again = (ttt_fast.accuracy("bot.py:choose", seed=1) for _ in range(2))
    assert found.interval[0] < ttt_fast.accuracy("random").accuracy < found.interval[1]
    assert (found.strategies[0].method, found.strategies) == ("simulation", again.strategies)


def test_each_position_gets_a_fresh_copy_and_its_moves():
    class Once:
        is_new = True

        def __call__(self, board):
            was_new, self.is_new = self.is_new, False
            return {4: 0, 0: 4}[board.moves[0]] if was_new else 1

    assert ttt_fast.accuracy(Once, boards=["4", "0", "4"], as_moves=True).accuracy == 1


def test_connect_four_positions_are_each_solved_once(monkeypatch):
    chance, positions, solved = random.Random(1), [], []
    while len(positions) < 12:
        at = read_position(variant="gravity")
        while not at.result and at.ply < 33:
            at = at.play(chance.choice(at.legal_moves))
        positions += [at] * (not at.result)
    lines = ["".join(str(cell % 7 + 1) for cell in at.moves) for at in positions]
    Path("set.txt").write_text("\n".join(lines * 2))
    solver_for = position_sets.solver_for
    monkeypatch.setattr(position_sets, "solver_for", lambda at, tables: solved.append(at) or solver_for(at, tables))
    found = ttt_fast.accuracy("random", "perfect", boards="set.txt", as_moves=True, variant="gravity")
    shares = [share for _, share in right_shares(positions, lambda at: at.legal_moves)]
    assert (len(solved), found.positions, found.unsettled) == (12, 2 * len(shares), 0)
    assert [each.accuracy for each in found.strategies] == pytest.approx([float(sum(shares) / len(shares)), 1])


def test_positions_that_are_not_solved_in_time_are_counted():
    found = ttt_fast.accuracy("win", size="9x9", n=5, seconds=0.01, seed=1)
    assert (found.unsettled, found.positions, found.accuracy) == (5, 0, None)
    assert sum(row.unsettled for row in found.by_ply) == 5 and ttt_fast.plot(found)


def test_random_positions_have_an_interval():
    found = ttt_fast.accuracy("win", sample=True, n=400, seed=1)
    assert found.positions + found.left_out == 400 and found.interval[0] < found.accuracy < found.interval[1]


@pytest.mark.slow
def test_the_command_reads_boards_as_best_does():
    Path("boards.csv").write_text("board,turn\nXX./OO./...,o\nXX./OO./...,x\nXXX/OO./...,o\n")
    found = ttt_json("accuracy", "2", "--boards", "boards.csv", "--plot", "a.pdf", "--out", "a.csv", "--table", "plies")
    assert (found["positions"], found["left_out"], found["accuracy"]) == (2, 1, 1)  # O blocks, and makes a fork
    assert Path("a.csv").read_text().splitlines()[1] == '"\'2",4,2,0,1'
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")
    assert "3  XX./OO./...  win for X" in ttt("accuracy", "8", "--boards", "boards.csv").stdout


def test_checkpoints_keep_the_order_of_their_numbers():
    for step in (2, 10):
        Path(f"step{step}.py").write_text("def choose(board): return board.open")
    found = ttt_fast.accuracy("step*.py:choose", boards=["X........"])
    assert [label.get_text() for label in ttt_fast.plot(found).axes[0].get_xticklabels()] == ["step2", "step10"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"boards": ["X........", "XXXX....."]}, "board 2: .* impossible"),
        ({"boards": ["X........", "X" + "." * 15]}, "board 2: this board is 4x4"),
        ({"boards": []}, "no boards"),
        ({"boards": ["X........"], "n": 5}, "cannot go with --boards"),
        ({"as_moves": True}, "need --boards"),
        ({"table": "plies"}, "needs --out"),
        ({"boards": "boards.csv", "out": "boards.csv", "force": True}, "would replace"),
    ],
)
def test_refusals(options, cause):
    Path("boards.csv").write_text("X........")
    with pytest.raises(ttt_fast.InputError, match=cause):
        ttt_fast.accuracy("win", **options)


POLICIES = {
    "uniform": lambda board, legal: dict.fromkeys(legal, 1),
    "lowest": lambda board, legal: {legal[0]: 1},
    "leaning": lambda board, legal: {cell: 1 + (7 * cell + board.find("X")) % 5 for cell in legal},
}


@cache
def information_states():
    """As OpenSpiel names them, by their moves, each with its board."""
    states, children = [("", read_position())], cache(lambda at: [(cell, at.play(cell)) for cell in at.legal_moves])
    for name, position in states:
        states += [(f"{name}, {cell}".lstrip(", "), at) for cell, at in children(position) if not at.result]
    flat = cache(lambda at: at.flat)
    return [(name, flat(position)) for name, position in states]


@pytest.mark.parametrize("name", POLICIES)
@pytest.mark.slow
def test_exploitability_is_open_spiels(name):
    pyspiel, weights = pytest.importorskip("pyspiel"), POLICIES[name]

    @cache
    def chances(board):
        legal = [cell for cell, mark in enumerate(board) if mark == "."]
        found = weights(board, legal)
        return [(cell, found.get(cell, 0) / sum(found.values())) for cell in legal]

    table = {state: chances(board) for state, board in information_states()}
    theirs = pyspiel.exploitability(pyspiel.load_game("tic_tac_toe"), table)
    assert ttt_fast.audit(lambda board: weights(board, board.open)).exploitability == pytest.approx(theirs, abs=1e-12)


@pytest.mark.parametrize(
    "game", [{"start": "XO......."}, {"size": "3x4", "k": 3, "variant": "gravity"}, {"variant": "misere"}]
)
def test_exploitability_is_measured_from_the_games_value(game):
    start = read_position(game.get("start"), **{name: each for name, each in game.items() if name != "start"})

    @cache
    def result(position, side):
        if position.result:
            return {"draw": 0, "xo"[side]: 1}.get(position.result, -1)
        results = [result(position.play(cell), side) for cell in position.legal_moves]
        return Fraction(sum(results), len(results)) if position.mover == side else min(results)

    found = ttt_fast.audit("random", **game)
    gaps = [float(value(start) * (1 if side == start.mover else -1) - result(start, side)) for side in range(2)]
    assert [found.x.exploitability, found.o.exploitability] == pytest.approx(gaps)
    assert ttt_fast.audit("perfect", **game).exploitability == 0
    assert ttt_fast.audit("random", side="x", **game).exploitability is None


def test_the_exploitability_of_a_bot_that_remembers():
    def beside_the_last(board):
        return [cell for cell in board.open if cell > (board.last or 0)][:2] or board.open[:1]

    def result(position):
        if position.result:
            return {"draw": 0, "x": 1, "o": -1}[position.result]
        if position.mover:
            return min(result(position.play(cell)) for cell in position.open_cells)
        cells = [cell for cell in position.open_cells if cell > position.moves[-1]][:2] or position.open_cells[:1]
        return sum(result(position.play(cell)) for cell in cells) / len(cells)

    found = ttt_fast.audit(beside_the_last, moves="4 1", side="x")
    assert found.x.exploitability == pytest.approx(1 - result(read_position(moves="4 1")))
    assert ttt_fast.audit("mcts-2", seconds=0.01).exploitability is None
