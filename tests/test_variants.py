"""Gravity and misère, held to the naive twin and to published figures."""

import itertools
import json
import random
import shutil
from fractions import Fraction
from functools import partial
from pathlib import Path

import naive
import numpy as np
import pyarrow.parquet as pq
import pytest
from helpers import ROOT, assert_near, footer, games_in, read_position, simulate_on, ttt, ttt_json
from test_reachable import on_both  # noqa: F401

import ttt_fast
from ttt_fast import InputError
from ttt_fast.bots.loading import policies_of
from ttt_fast.game import new_game
from ttt_fast.graph.positions import Positions
from ttt_fast.notation.boards import Setting
from ttt_fast.rules.vocabulary import RULES
from ttt_fast.simulation.asking import AskingLoop
from ttt_fast.simulation.loops import BoardLoop, PlaneLoop
from ttt_fast.solving.perfect_play import solver_for

FALLING, LOSING = naive.State.empty(3, 4, 3, variant="gravity"), naive.State.empty(variant="misere")
SMALL = pytest.mark.parametrize("state", [FALLING, LOSING], ids=lambda state: state.variant)
LISTS = [name for name, rule in RULES.items() if not rule.only_3x3 and not rule.needs_solution]
LISTS += ["not(win)", "first(not(center))", "40%: last, corner", "0, 7", "expert", "score[mine1=2 theirs2=-3 X*=1 3=4]"]
VALUES = {1: "win", 0: "draw", -1: "loss"}
GRAVITY = {"variant": "gravity"}


def states_of(empty, count, fewest_marks=0):
    chance = random.Random(1)
    return [naive.random_state(empty, chance.randrange(fewest_marks, len(empty.board)), chance) for _ in range(count)]


def chances_in(state, rules):
    position = read_position(state.text, **state.options)
    (policy,) = policies_of(position, rules)
    weights = policy.weights(Positions.at(position), np.float64)[:, 0]
    return {cell: weight for cell, weight in zip(position.open_cells, weights, strict=True) if weight}


def assert_legal(state, games):
    for moves, winner in games:
        after = state
        for cell in moves:
            assert cell in after.open and not naive.result(after)
            after = after.play(cell)
        assert naive.result(after) == ["draw", "x", "o"][winner]


def test_the_lines_are_in_scan_order():
    assert new_game("3x4", 3).lines[5:] == (
        *[(9, 10, 11), (0, 4, 8), (1, 5, 9), (2, 6, 10), (3, 7, 11)],
        *[(0, 5, 10), (1, 6, 11), (2, 5, 8), (3, 6, 9)],
    )


@pytest.mark.parametrize("rules", LISTS)
@pytest.mark.parametrize("interpreter", ["{}", "score[]({})"])
def test_a_rule_keeps_its_meaning_among_the_legal_moves(rules, interpreter):
    rules = interpreter.replace("[]", "[mine0=0]").format(rules)
    for empty in (naive.State.empty(6, 7, 4, variant="gravity"), naive.State.empty(9, 8, 5, "O", "gravity"), LOSING):
        for state in states_of(empty, 5):
            assert chances_in(state, rules) == pytest.approx(naive.moves(rules, state)), state


@pytest.mark.parametrize(
    ("rules", "empty", "fewest_marks"),
    [
        *(
            (rules, (6, 7, 4, "X", "gravity"), 6)
            for rules in ("minimax-1", "minimax-4", "forcing-4", "minimax-3(edge)")
        ),
        *((rules, (5, 4, 4, "O", "gravity"), 10) for rules in ("perfect", "optimal", "perfect(edge)", "minimax-20")),
        *((rules, (3, 4, 3, "X", "gravity"), 2) for rules in ("perfect", "optimal")),
        *(
            (rules, (3, 4, 3, "O", "misere"), 4)
            for rules in ("perfect", "optimal", "minimax-1", "minimax-4", "minimax-9")
        ),
    ],
)
def test_looking_ahead(rules, empty, fewest_marks):
    for state in states_of(naive.State.empty(*empty), 25, fewest_marks):
        if len(state.board) - len(state.empties) >= fewest_marks:
            assert chances_in(state, rules) == pytest.approx(naive.moves(rules, state)), state


@SMALL
def test_mcts_plays_the_variant(state):
    players, start = (
        (("mcts-5000", "perfect"), state) if state is FALLING else (("perfect", "mcts-5000"), state.play(0))
    )
    ttt_fast.simulate(*players, n=50, start=start.text, out="games.parquet", **state.options)
    assert_legal(start, games := games_in("games.parquet"))
    assert [winner for _, winner in games].count(1 if state is FALLING else 2) > 45


@SMALL
@pytest.mark.parametrize("loop", [PlaneLoop, BoardLoop, AskingLoop])
@pytest.mark.parametrize(
    ("x", "o"), [("random", "random"), ("win, block", "intermediate"), ("not(win)", "center, corner")]
)
def test_games(state, loop, x, o):
    found = simulate_on(loop, x, o, n=20_000, out="games.parquet", **state.options)
    assert_near(found, naive.odds(x, o, state))
    assert_legal(state, games_in("games.parquet", every=100))
    assert (found.variant, footer("games.parquet")["variant"], footer("games.parquet")["format"]) == (
        *[state.variant] * 2,
        2,
    )


@SMALL
def test_exact_work_on_both_graphs(state, on_both):  # noqa: F811
    x, o = "win, 50%: first", "block"
    for found in on_both(partial(ttt_fast.exact, x, o, by="opening", **state.options)):
        assert list(found.rates) == pytest.approx(naive.odds(x, o, state))
    for found in on_both(partial(ttt_fast.best, play=o, **state.options)):
        wanted = {cell: pytest.approx(naive.odds(o, o, state.play(cell))) for cell in state.open}
        assert {move.cell: tuple(move.rates) for move in found.moves} == wanted
    for found in on_both(partial(ttt_fast.best, against=o, **state.options)):
        assert sorted(move.cell for move in found.moves) == state.open
    losses = [moves for moves, result, _ in naive.games("random", "block, first", state) if result == "x"]
    images = new_game((state.rows, state.columns), 3, variant=state.variant).symmetries
    classes = {min(tuple(image[cell] for cell in moves) for image in images) for moves in losses}
    for found in on_both(lambda: ttt_fast.audit("block, first", side="o", **state.options).o):
        assert (found.losing_games, found.losing_classes) == (len(losses), len(classes))
        assert list(found.examples) == sorted(losses, key=lambda moves: (len(moves), moves))[:20]


@SMALL
@pytest.mark.parametrize("strategy", ["first", "mcts-3"])
def test_an_audits_mistakes(state, strategy):
    found = ttt_fast.audit(strategy, side="x", seconds=0.3, **state.options).x
    assert found.mistakes and None not in found.fatal_moves
    for mistake in found.mistakes:
        there = naive.State(state.rows, state.columns, 3, mistake.board.replace("/", ""), "X", state.variant)
        assert list(mistake.safe) == [cell for cell in there.open if naive.verdict(there, cell)[0] >= 0]


@pytest.mark.parametrize(
    "empty", [(4, 4, 4, "X", "gravity"), (3, 7, 4, "O", "gravity"), (4, 4, 3, "X", "gravity"), (3, 4, 3, "X", "misere")]
)
def test_best_and_values(empty):
    for state in states_of(naive.State.empty(*empty), 20, empty[0] * empty[1] - 10):
        if len(state.empties) <= 11:
            truth = {cell: naive.verdict(state, cell) for cell in state.open}
            found = ttt_fast.best(state.text, **state.options)
            assert {move.cell: (move.value, move.plies) for move in found.moves} == {
                cell: (VALUES[value], plies) for cell, (value, plies) in truth.items()
            }
            grid = np.array([{state.me: 1, state.you: -1, ".": 0}[mark] for mark in state.board])
            (values,) = ttt_fast.values(grid.reshape(1, *empty[:2]), state.k, variant=state.variant)
            wanted = [truth.get(cell, [np.nan])[0] for cell in range(len(grid))]
            np.testing.assert_array_equal(values, wanted)


@pytest.mark.parametrize(
    ("moves", "columns"),
    [
        ("51113212144162", [None, ("win", 25), *[("loss", 2)] * 5]),
        ("2653216322257336", [*[("loss", 18)] * 3, ("loss", 20), ("draw", 26), ("loss", 22), ("loss", 18)]),
    ],
)
def test_what_pons_solver_gives(moves, columns):
    found = {
        move.cell % 7: (move.value, move.plies) for move in ttt_fast.best(moves=moves, seconds=1e3, **GRAVITY).moves
    }
    assert [found.get(column) for column in range(7)] == columns


@pytest.mark.parametrize(
    ("size", "positions", "games"),
    [
        ("3x4", None, 356_232),
        ("4x4", 161_029, None),
        pytest.param("5x5", 69_763_700, None, marks=pytest.mark.slow),
        pytest.param("4x5", 3_945_711, 152_505_051_772, marks=pytest.mark.slow),
    ],
)
def test_tromps_counts(size, positions, games):
    found = ttt_fast.enumerate(size=size, **GRAVITY)
    assert (found.positions, sum(found.counts), found.winner) == (
        positions or found.positions,
        games or sum(found.counts),
        "draw",
    )


def test_counts_up_to_a_ply():
    found = ttt_json("enumerate", "--variant", "gravity", "--plies", 8)
    assert [layer["positions"] for layer in found["layers"]] == [1, 7, 49, 238, 1120, 4263, 16422, 54859, 184275]
    assert (found["plies"], found["winner"], found["size"]) == (8, None, "6x7")
    for plies in (0, 6, 8):
        assert ttt_fast.enumerate(plies=plies).layers == ttt_fast.enumerate().layers[: plies + 1]


def test_misere_on_3x3():
    assert ttt_fast.enumerate(variant="misere").counts == (77_904, 46_080, 131_184)
    found = ttt_fast.best(variant="Misère")
    assert (found.best, {move.value for move in found.moves[1:]}) == ((4,), {"loss"})


@SMALL
def test_tables_of_every_position_and_game(state):
    state = state.play(state.open[0]).play(state.open[1])
    options = {"start": state.text, **state.options}
    ttt_fast.enumerate(out="positions.parquet", **options)
    rows = {row["board"]: row for row in pq.read_table("positions.parquet").to_pylist()}
    assert rows.keys() == {each.text for each in naive.reachable(state)}
    for each in naive.reachable(state):
        row, verdicts = rows[each.text], {} if naive.result(each) else {c: naive.verdict(each, c) for c in each.open}
        assert (row["x_games"], row["draw_games"], row["o_games"]) == naive.game_counts(each)
        assert {c: row[f"value{c}"] for c in state.empties if row[f"value{c}"] is not None} == {
            cell: value for cell, (value, _) in verdicts.items()
        }
        assert row["best"] == naive.most(list(verdicts), lambda cell: naive.standing(verdicts[cell]))  # noqa: B023
    ttt_fast.enumerate(out="games.parquet", table="games", **options)
    assert sorted(moves for moves, _ in games_in("games.parquet")) == sorted(
        moves for moves, *_ in naive.games("random", "random", state)
    )


@pytest.mark.parametrize("variant", ["gravity", "misere"])
def test_search_scores_the_variant(variant):
    options = {"size": 3, "variant": variant}
    found = ttt_fast.search(against="win", side="x", max_size=2, **options)
    for each in found.strategies:
        rates = ttt_fast.exact(each.rules, "win", **options).rates
        assert each.score == pytest.approx(rates.x - rates.o)
    top = ttt_fast.best(against="win", **options).moves[0].rates
    assert found.best_possible == pytest.approx(top.x - top.o)


def test_every_result_names_its_variant():
    options = {"size": "3x4", "k": 3, **GRAVITY}
    results = [
        ttt_fast.compare("win", "block", **options),
        ttt_fast.tournament("win", "block", **options),
        ttt_fast.sweep("win", "block", **options),
        ttt_fast.tune("{p}%: win", set="p=0:100", against="block", rounds=1, **options),
    ]
    assert [result.to_dict()["variant"] for result in results] == ["gravity"] * 4
    assert list(results[2].rows[0].rates) == pytest.approx(naive.odds("win", "block", FALLING))
    assert "variant" not in ttt_fast.exact().to_dict()


@pytest.mark.parametrize(
    "moves",
    [
        "4453",
        "4 4 5 3",
        "4,4,5,3",
        "d d e c",
        "DDEC",
        "1. d d 2. e c",
        "d6 d5 5 c",
        [38, 31, 39, 37],
        "[38, 31, 39, 37]",
        ["4", "4", "5", "3"],
    ],
)
def test_typed_moves(moves):
    assert str(read_position(moves=moves, **GRAVITY)) == "/".join(["......."] * 4 + ["...O...", "..OXX.."])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"moves": "4450"}, "there is no column 0"),
        ({"moves": "35 36"}, "no column 35.*brackets"),
        ({"moves": "4444444"}, "move 7: column 4 is full"),
        ({"moves": [10]}, "cell 10 has an open cell below it"),
        ({"board": "..../.X../O..."}, "a mark in column 2 hangs"),
        ({"board": "X" + "." * 41}, "a mark in column 1 hangs"),
        ({"board": "...../OOOX./XXXXO", "k": 4}, "had won|over before"),
        ({"board": "X.../X.../O.../O..."}, "no game that X starts stacks"),
        ({"moves": 4453}, "must be text or a list"),
        ({"variant": "renju"}, "must be one of standard, gravity, misere"),
        ({"variant": "misere", "play": "strong"}, "'forcing' wins by threats"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        ttt_fast.best(**GRAVITY | options)


def test_the_stacks_can_say_who_started():
    assert read_position("..../.X../.O..", **GRAVITY).turn == "o"
    assert read_position("..../..../XO..", **GRAVITY).turn == "x"


def by_columns(boards):
    return np.tile(np.arange(1.0, 5), (len(boards), 1))


@pytest.mark.parametrize("loop", [None, AskingLoop])
@pytest.mark.parametrize("kind", ["function", "batch", "jit"])
def test_bots_get_only_the_playable_cells(kind, loop):
    def function(board):
        return {board.drop(column): column + 1 for column in range(4) if board[column] == "."}

    bot = {
        "function": function,
        "batch": ttt_fast.batch(by_columns),
        "jit": ttt_fast.jit(lambda board: np.arange(12) % 4 + 1),
    }[kind]
    odds = ttt_fast.exact(bot, "random", by="opening", **FALLING.options)
    assert [Fraction(group.share).limit_denominator(99) for group in odds.groups] == [
        Fraction(n, 10) for n in (1, 2, 3, 4)
    ]
    assert odds.rates == pytest.approx(ttt_fast.exact(function, "random", **FALLING.options).rates)
    assert_near(simulate_on(loop, bot, "random", n=5000, out="g.parquet", **FALLING.options), odds.rates)
    assert_legal(FALLING, games_in("g.parquet", every=50))


@pytest.mark.parametrize(
    "bot", [lambda board: 5, ttt_fast.batch(lambda boards: np.full(len(boards), 5)), ttt_fast.jit(lambda board: 5)]
)
def test_a_bot_that_ignores_gravity_is_stopped(bot):
    for question in (ttt_fast.simulate, ttt_fast.exact):
        with pytest.raises(InputError, match=r"played 5 .* a column, from 0, or one of these cells: 8, 9, 10, 11"):
            question(bot, **FALLING.options)


@SMALL
@pytest.mark.parametrize("opponent", [None, "win"])
def test_env(state, opponent):
    env, chance = ttt_fast.SingleEnv(state.options["size"], 3, opponent, variant=state.variant), random.Random(1)
    for _ in range(30):
        (_, info), there = env.reset(seed=1), state
        while not naive.result(there):
            actions = [cell % 4 for cell in there.open] if state is FALLING else there.open
            assert np.flatnonzero(info["action_mask"]).tolist() == sorted(actions)
            at, mover = chance.randrange(len(actions)), there.me.lower()
            board, reward, is_over, _, info = env.step(actions[at])
            there = there.play(there.open[at])
            if opponent and not naive.result(there):
                (reply,) = (cell for cell in there.open if board.flat[cell])
                there = there.play(reply)
            assert is_over == bool(naive.result(there))
            assert reward == {mover: 1, "draw": 0, None: 0}.get(naive.result(there), -1)


def test_files_keep_their_variant():
    ttt_fast.simulate(n=2000, seed=1, out="plain.parquet")
    assert footer("plain.parquet")["format"] == 1 and "variant" not in footer("plain.parquet")
    found = ttt_fast.simulate(n=2000, seed=1, out="games", variant="misere", by="opening")
    ranked = ttt_fast.best(games="games")
    assert (ranked.variant, {move.counts for move in ranked.moves}) == (
        "misere",
        {group.counts for group in found.groups},
    )
    for question in (
        partial(ttt_fast.exact, "games:games"),
        partial(ttt_fast.best, games="games", variant="standard"),
        partial(ttt_fast.replay, "plain.parquet", variant="misere"),
    ):
        with pytest.raises(InputError, match=r"holds games of 3x3, k=3.* and the question is about"):
            question()
    with pytest.raises(InputError, match="variant is 'misere' there"):
        ttt_fast.simulate(n=2000, out="games", resume=True)
    assert ttt_fast.simulate(n=2000, out="games", variant="misere", resume=True).counts == found.counts


def test_a_stored_file_of_format_2():
    shutil.copy(ROOT / "tests/data/games-v2.parquet", ".")
    assert_legal(naive.State.empty(6, 7, 4, variant="gravity"), games_in("games-v2.parquet"))
    assert sum(move.games for move in ttt_fast.best(games="games-v2.parquet").moves) == 300


def test_other_programs_files():
    Path("games.jsonl").write_text(
        "".join(json.dumps({"moves": each}) + "\n" for each in ("4343434", [35, 36, 28, 29, 21, 22, 14]))
    )
    assert {move.cell for move in ttt_fast.best(games="games.jsonl", **GRAVITY).moves if move.games} == {35, 38}
    Path("columns.jsonl").write_text(json.dumps({"moves": [3, 2, 3, 2, 3, 2, 3]}))
    with pytest.raises(InputError, match="give each game as one text"):
        ttt_fast.best(games="columns.jsonl", **GRAVITY)
    lines = ttt("best", "--boards", "-", "--as-moves", "--variant", "gravity", input="51113212144162\n").stdout
    assert "column 2 (win in 25)" in lines


def test_many_boards_are_read_as_the_recorded_games_say():
    ttt_fast.simulate(n=100, out="games.parquet", **GRAVITY)
    assert "X  Best" in ttt("best", "--games", "games.parquet", "--boards", "-", input="." * 42).stdout
    assert "O  Best" in ttt("best", "--games", "games.parquet", "--boards", "-", "--as-moves", input="d\n").stdout
    Path("game.sgf").write_text("(;SZ[7:6];B[af];W[bf];B[ae];W[be];B[ad];W[bd];B[ac])")
    Path("game.jsonl").write_text(json.dumps({"moves": list("ab1212a")}))
    assert ttt_fast.best(games="game.sgf", **GRAVITY).best == ttt_fast.best(games="game.jsonl", **GRAVITY).best == (35,)


def test_play_by_columns():
    text = ttt("play", "first", "--variant", "gravity", input="8\n4\nd\n44\n4 4\n4\n4\n").stdout
    assert all(each in text for each in ("no column 8", "no column 44", "O plays column 4", "not one move"))


@pytest.mark.parametrize("moves", ["1. d e 2. d e 3. d e 4. d 1-0", "1. 4 5 2. 4 5 3. 4 5 4. 4 1-0"])
def test_a_pgn_of_columns_keeps_its_last_move(moves):
    Path("game.pgn").write_text(moves)
    assert [
        (move.cell, move.games) for move in ttt_fast.best(games="game.pgn", variant="gravity").moves if move.games
    ] == [(38, 1)]


@pytest.mark.parametrize("moves", [[38, 31, 39], ["4", "4", "5"]])
def test_an_iterator_of_moves_under_gravity(moves):
    found = ttt_fast.simulate(moves=iter(moves), variant="gravity", n=1)
    assert found.board == ttt_fast.simulate(moves="445", variant="gravity", n=1).board


def test_bare_pairs_under_gravity_can_be_read_two_ways():
    with pytest.raises(InputError, match="for columns write '5 3 5 4'"):
        ttt_fast.simulate(moves="5,3 5,4", variant="gravity", n=1)


def test_a_search_that_is_cut_short_never_ranks_a_known_length_before_a_shorter():
    position = Setting(variant="gravity").position(None, "12123254331321")
    solver, seen = solver_for(position), []
    final = solver.solve(600, seen.append)
    assert any(verdict.value and not verdict.plies for verdicts in seen for verdict in verdicts.values())
    for verdicts in seen:
        for (a, known), (b, unknown) in itertools.permutations(verdicts.items(), 2):
            if known.plies and known.value == unknown.value and not unknown.plies:
                assert final[a].plies <= final[b].plies
