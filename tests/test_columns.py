"""Under gravity people read and type columns from 1, and the usual files of Connect Four are read as they are meant."""

import json
import random
import re
import subprocess
from pathlib import Path

import naive
import pytest
from helpers import read_position, started, ttt, ttt_json

import ttt_fast
from ttt_fast import InputError

GRAVITY = ("--variant", "gravity")
SCORED = {
    "75374624224441245275": ("draw", 22),
    "62363323151577173771": ("loss", 18),
    "16615354312614557562": ("win", 19),
}


def flat(moves):
    return read_position(moves=moves, variant="gravity").flat


def answers(text, *options, **keywords):
    Path("lines.txt").write_text(text)
    done = ttt("best", *GRAVITY, "--boards", "lines.txt", "--json", *options, **keywords)
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr


def boards_of(answered):
    return [each["board"].replace("/", "") for each in answered]


def test_best_shows_columns_and_gives_programs_cells_too():
    text = ttt("best", *GRAVITY, "--moves", "4 4 5 2 3 3").stdout
    assert "Best: column 6 (win in 1)" in text
    assert re.search(r"X \| X \| X \| \. \| \.\n 1 +2 +3 +4 +5 +6 +7\n", text)
    assert re.search(r"loss 26 +loss 34 +loss 34 +win 33 +win 33 +\*win 1 +loss 28", text)
    first = ttt_json("best", *GRAVITY, "--moves", "445233")["moves"][0]
    assert (first["cell"], first["column"]) == (40, 6)
    assert "column" not in ttt_json("best")["moves"][0]


def test_review_names_columns():
    assert "decided by move 4, O at column 3" in ttt("review", *GRAVITY, "--moves", "4343434").stdout
    moves = ttt_fast.review("4343434", variant="gravity").moves
    assert [(move.cell, move.column) for move in moves[:3]] == [(38, 4), (37, 3), (31, 4)]


@pytest.mark.parametrize("moves", ["3636", "3 6 3 6", "[3,6,3,6]", "d g d g", [3, 6, 3, 6]])
def test_every_number_is_a_column_from_0_if_that_is_said(moves):
    assert ttt_fast.best(moves=moves, variant="gravity", zero_based=True).board.replace("/", "") == flat("4747")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"moves": "[3,6,3,6,3,6,3]"}, "only as columns.*'3 6 3 6 3 6 3'.*--zero-based"),
        ({"moves": "3 0"}, "no column 0.*--zero-based"),
        ({"moves": "3 7", "zero_based": True}, "no column 7: with --zero-based they are 0 to 6"),
        ({"moves": "1111111"}, "move 7: column 1 is full"),
        ({"moves": "12121212"}, "column 2 is played after the game is over"),
        ({"moves": "3", "zero_based": True, "one_based": True}, "--one-based"),
        ({"moves": "3", "zero_based": True, "variant": None}, "needs --variant gravity"),
        ({"zero_based": True}, "--zero-based"),
    ],
)
def test_refusals_speak_of_columns(options, message):
    with pytest.raises(InputError, match=message):
        ttt_fast.best(**{"variant": "gravity"} | options)


@pytest.mark.parametrize("gap", [" ", "\t", ",", "; "])
def test_a_number_after_the_moves_is_a_label(gap):
    lines = [f"{moves}{gap}{score}\r\n" for moves, score in zip(SCORED, (0, -3, 2), strict=True)]
    answered, notices = answers("".join(lines), "--as-moves")
    assert boards_of(answered) == list(map(flat, SCORED))
    assert [(each["moves"][0]["value"], each["moves"][0]["plies"]) for each in answered] == list(SCORED.values())
    assert "is a label and is left out" in notices


def test_spaced_moves_are_all_moves_unless_other_lines_cast_doubt():
    assert boards_of(answers("4 4 5 3\n4 2\n", "--as-moves")[0]) == [flat("4453"), flat("42")]
    assert boards_of(answers("4453 2\n4 2\n", "--as-moves")[0]) == [flat("4453"), flat("4")]
    answered, error = answers("4 4 5 3\n4 4 5 -3\n", "--as-moves", status=2)
    assert not answered and "line 1: the last number of '4 4 5 3' could be a move, or a label" in error


def test_a_0_in_any_line_stops_every_line_from_being_read_from_1():
    text = "6655\n2211\n0011\n"
    piped = ttt("best", *GRAVITY, "--as-moves", "--boards", "-", input=text, status=2)
    answered, error = answers(text, "--as-moves", status=2)
    assert not answered and not piped.stdout
    assert all(re.search("line 3: .*--zero-based", each) for each in (error, piped.stderr))
    assert boards_of(answers(text, "--as-moves", "--zero-based")[0]) == [flat("7766"), flat("3322"), flat("1122")]


@pytest.mark.parametrize("line", ["0332 1/2", "0332 win", "0332,x", "0332 # a note"])
def test_a_0_is_seen_in_a_line_that_cannot_be_read(line):
    answered, error = answers(f"3324 1\n{line}\n3312 -1\n", "--as-moves", status=2)
    assert not answered and "line 2: there is no column 0" in error


def test_a_last_0_may_be_a_label_and_a_number_after_letters_is_one():
    assert "If the 0 is a label" in answers("4 4 5 3 0\n3 3 4 1 2\n", "--as-moves", status=2)[1]
    assert boards_of(answers("d d e c 2\n", "--as-moves")[0]) == [flat("4453")]


def test_a_program_that_waits_on_a_pipe_gets_its_answer():
    with started("best", *GRAVITY, "--as-moves", "--boards", "-", stdin=subprocess.PIPE) as process:
        for moves, best in (("445233", 6), ("121212", 1)):
            print(moves, file=process.stdin, flush=True)
            assert f"Best: column {best} (win in 1)" in process.stdout.readline()


def test_advice_repeats_the_numbers_as_they_were_written():
    Path("games.jsonl").write_text('{"moves": [4, 7, 4, 7, 4, 7, 4]}')
    with pytest.raises(InputError, match=r"as in '4 7 4 7 4 7 4'$"):
        ttt_fast.best(games="games.jsonl", variant="gravity", one_based=True)


def test_recorded_games_and_openings_may_count_from_0():
    Path("games.csv").write_text("moves\n3 2 3 2 3 2 3\n0 1 0 1 0 1 0\n")
    Path("openings.txt").write_text("323232\n010101\n")
    with pytest.raises(InputError, match="--zero-based"):
        ttt_fast.best(games="games.csv", variant="gravity")
    moves = ttt_fast.best(games="games.csv", variant="gravity", zero_based=True).moves
    assert {move.column for move in moves if move.games} == {1, 4}
    with pytest.raises(InputError, match="--zero-based"):
        ttt_fast.simulate(n=10, openings="openings.txt", variant="gravity")
    assert ttt_fast.simulate(n=10, openings="openings.txt", variant="gravity", zero_based=True).counts.x == 10


@pytest.mark.slow
def test_boards_written_column_by_column():
    chance = random.Random(1)
    states = (naive.random_state(naive.State.empty(6, 7, 4, variant="gravity"), 8, chance) for _ in range(12))
    boards = ["".join(state.board) for state in states]
    rows = [[board[7 * row + column] for column in range(7) for row in reversed(range(6))] for board in boards]
    text = "".join(",".join(row).lower().replace(".", "b") + ",win\n" for row in rows)
    assert boards_of(answers(text, "--layout", "columns")[0]) == boards
    for variant in (GRAVITY, ()):
        refused = ttt("best", *variant, "--boards", "lines.txt", status=2)
        assert not refused.stdout and "--layout columns" in refused.stderr


def episode(columns, fault=None):
    """As kaggle-environments writes one. The agent that waits has the action 0."""
    waiting = {"action": 0, "status": "INACTIVE"}
    steps = [[waiting, waiting]]
    for number, column in enumerate(columns):
        steps.append([{"action": column, "status": "INACTIVE"}, waiting][:: -1 if number % 2 else 1])
    if fault:
        steps.append([{"action": None, "status": fault}, waiting][:: -1 if len(columns) % 2 else 1])
    return {
        "configuration": {"rows": 6, "columns": 7, "inarow": 4},
        "info": {"TeamNames": ["Ada\u20131", "Bo"]},
        "name": "connectx",
        "steps": steps,
    }


@pytest.mark.parametrize("form", ["folder", "array", "lines"])
def test_kaggles_episodes(form):
    episodes = [episode([3, 2, 3, 2, 3, 2, 3]), episode([0] * 6, "INVALID"), episode([6, 2, 6], "ERROR")]
    texts = [json.dumps(each, ensure_ascii=False) for each in episodes]
    if form == "folder":
        Path("played").mkdir()
        for number, text in enumerate(texts):
            Path("played", f"{number}.json").write_text(text)
    else:
        Path("played").write_text(json.dumps(episodes, indent=2) if form == "array" else "\n".join(texts))
    result = ttt_fast.best(games="played")
    assert (result.size, result.k, result.variant) == ("6x7", 4, "gravity")
    assert {move.column: move.counts for move in result.moves if move.games} == {4: (1, 0, 0)}
    assert result.warnings == ("left out 2 games that played does not finish",)
    with pytest.raises(InputError, match="no games but those that X started"):
        ttt_fast.review(games="played", first="o")
    game = ttt_fast.review(games="played", game=3)
    assert (game.x, game.o, [move.column for move in game.moves]) == ("Ada\u20131", "Bo", [7, 3, 7])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "halite"}, "an episode of 'halite'"),
        ({"steps": episode([3, 7])["steps"]}, "step 2 has the action 7"),
        ({"configuration": None}, "not an episode of Kaggle's"),
    ],
)
def test_a_bad_episode_is_refused(change, message):
    Path("episode.json").write_text(json.dumps(episode([3]) | change))
    with pytest.raises(InputError, match=message):
        ttt_fast.best(games="episode.json")
