import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import ROOT, started, ttt, ttt_json

import ttt_fast
from ttt_fast.cli import output


@pytest.mark.parametrize(
    ("arguments", "keys"),
    [
        ("simulate -n 1k --by length", "games seed seconds counts rates intervals groups"),
        ("exact --by opening", "rates fractions groups seconds"),
        ("enumerate", "positions classes terminal counts winner layers seconds"),
        ("best", "board turn result method best moves"),
        ("audit weighted", "x o"),
        ("tournament win block", "method matches standings"),
        ("search --max-size 2 --side x", "strategies searched"),
        ("search --max-size 1 --against random", "strategies searched best_possible"),
        ("strategies", "rules strategies"),
    ],
)
@pytest.mark.slow
def test_every_question_answers_in_json_and_in_plain_text(arguments, keys):
    assert set(keys.split()) <= set(ttt_json(*arguments.split()))
    text = ttt(*arguments.split()).stdout
    assert text.isascii()
    assert "\x1b" not in text
    assert text.count("\n") > 3


def test_results_are_frozen_and_make_tables():
    results = {
        ttt_fast.simulate(n=9000, by="opening"): (9, "rates_x"),
        ttt_fast.exact(): (1, "fractions_draw"),
        ttt_fast.enumerate(): (10, "classes"),
        ttt_fast.best("X........"): (8, "plies"),
        ttt_fast.best("X........", play="win"): (8, "best"),
        ttt_fast.audit("weighted"): (2, "examples"),
        ttt_fast.tournament("win", "block", sample=True): (4, "intervals_o"),
        ttt_fast.search(max_size=2, side="x"): (2, "rules"),
        ttt_fast.strategies(): (8, "origin"),
    }
    for result, (rows, column) in results.items():
        assert len(result.to_arrow()[column]) == rows
        assert len(repr(result)) < 1000
        with pytest.raises(AttributeError):
            setattr(result, next(iter(result.to_dict())), 0)


def test_the_board_shows_each_figure_and_the_goal():
    text = ttt("exact", "--by", "opening").stdout
    assert "ranked by most wins for X. Best: 0, 2, 6, 8" in text
    assert " *35.7% | 26.9%  | *35.7%" in text
    assert "*65.8%" in ttt("exact", "--by", "opening", "--goal", "draw").stdout


@pytest.mark.parametrize("arguments", [["---x-----"], ["--goal", "win", "---/x--/---"], ["---|X--|---", "-k", "3"]])
def test_a_board_may_begin_with_dashes(arguments):
    assert ttt_json("best", *arguments)["board"] == ttt_json("exact", "--from", "---x-----")["board"] == ".../X../..."


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["simulate", "-n", "lots"], "'lots'"),
        (["simulate", "--seed", "-1"], "the seed"),
        (["simulate", "--threads", "0"], "threads"),
        (["simulate", "--by", "colour"], "opening, length"),
        (["simulate", "--resume"], "--out FOLDER"),
        (["simulate", "--plot", "a.gif"], ".png, .svg or .pdf"),
        (["simulate", "[/edge]"], "[/edge]"),
        (["exact", "--out", "odds.txt"], ".parquet or .csv"),
        (["enumerate", "--table", "games"], "--out"),
        (["best", "[corner]"], "[corner]"),
        (["best", "--boards", "absent.txt"], "absent.txt"),
        (["search", "--rules", "win,blok"], "did you mean 'block'"),
        (["export", "win", "--to", "java", "--out", "a"], "c, html"),
        (["best", "--colour"], "--colour"),
    ],
)
def test_bad_input_exits_2_with_its_cause(arguments, cause):
    done = ttt(*arguments, status=2)
    assert cause in done.stderr
    assert (done.stdout, list(Path().iterdir())) == ("", [])


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numba", "numpy", "pyarrow"}),
        (["best", "X........"], {"numba", "numpy", "pyarrow", "rich"}),
        (["best", "--games", ROOT / "tests/data/games-v1.parquet"], {"numba", "pandas", "pyarrow.compute"}),
        (["simulate", "-n", "1k"], {"pyarrow", "matplotlib", "distributed"}),
        (["simulate", "-n", "1k", "--out", "games"], {"pandas", "matplotlib", "pyarrow.compute"}),
    ],
)
@pytest.mark.slow
def test_a_command_imports_only_what_it_needs(arguments, unwanted):
    imported = {
        line.split("|")[-1].strip()
        for line in ttt(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()
    }
    assert "typer" in imported
    assert not imported & unwanted


def test_the_installed_script():
    script = Path(sys.executable).with_name("ttt")
    assert subprocess.check_output([script, "--version"], text=True).split() == ["ttt-fast", ttt_fast.__version__]


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "ttt_fast", "simulate", "-n", "1T"], stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while b"Playing" not in shown:
            shown += os.read(ours, 1000)
    process.kill()
    process.wait()
    os.close(ours)
    assert b"Playing" in shown


def test_play_with_slips_a_hint_and_an_undo():
    text = ttt("play", "first", input="undo\nfour\n9\n4\n0\nundo\n2\n4\nhint\n6\n\n").stdout
    for said in (
        "no move of yours",
        "'four' is not a move",
        "no cell 9",
        "cell 0 is already taken",
        "Best: 6 (win in 1)",
        "You win.",
    ):
        assert said in text


@pytest.mark.slow
def test_play_as_o_on_a_large_board_until_the_input_ends():
    text = ttt("play", "center", "--side", "o", "--size", "15x15", input="hint\n").stdout
    assert "X plays 112 (h8)." in text
    assert "Suggested: 81 (g6)" in text
    assert text.endswith("Goodbye.\n")


def test_a_closed_pipe():
    Path("boards.txt").write_text("X........\n" * 50_000)
    with started("best", "--boards", "boards.txt") as process:
        assert "Best: 4" in process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 1)


NOISY_BOT = """
import atexit, ctypes, os, sys
os.system("echo from a child")
ctypes.CDLL(None).puts(b"from C, which waits for the exit")
atexit.register(print, "from an exit handler")
def choose(board):
    os.write(1, b"from a descriptor")
    print("from the first stdout", file=sys.__stdout__)
    return board.index(".")
"""


@pytest.mark.parametrize("arguments", ["exact bot.py:choose", "best --boards - --play bot.py:choose"])
@pytest.mark.slow
def test_nothing_that_a_bot_prints_reaches_stdout(arguments):
    Path("bot.py").write_text(NOISY_BOT)
    done = ttt(*arguments.split(), "--json", input="XOXO.....\n", env={})
    assert json.loads(done.stdout)["size"] == "3x3"
    for source in ("a child", "C", "an exit handler", "a descriptor", "the first stdout"):
        assert f"from {source}" in done.stderr


def test_a_command_needs_no_stdout():
    ttt("best", preexec_fn=lambda: os.close(1))


ODD_NAME = "a\x1b[2J\r\x9b\u202eb"
ODD_NAME_SHOWN = r"a\x1b[2J\r\x9b\u202eb"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["best", "--boards", f"{ODD_NAME}.txt"], 2),
        (["best", "--games", f"{ODD_NAME}.csv"], 0),
        (["exact", f"games:{ODD_NAME}.csv"], 0),
        (["exact", f"{ODD_NAME}.py:choose"], 2),
        (["export", "first", "--to", "c", "--out", f"{ODD_NAME}.h"], 0),
    ],
    ids=["an error", "a warning", "a notice", "a bot", "a file written"],
)
def test_control_characters_in_a_files_name_are_shown_as_escapes(arguments, status):
    Path(f"{ODD_NAME}.csv").write_text("moves\n" + "0 3 1 4 2\n" * 30 + "0 3\n")
    done = ttt(*arguments, status=status)
    assert ODD_NAME_SHOWN in done.stderr
    assert (done.stdout + done.stderr).replace("\n", "").isprintable()


def test_control_characters_stay_out_of_errors_progress_bars_notebooks_and_plots(monkeypatch):
    with pytest.raises(ttt_fast.InputError, match=re.escape(ODD_NAME_SHOWN)):
        ttt_fast.best(games=ODD_NAME)
    bars = output.ProgressBars()
    monkeypatch.setattr(output, "_QUIET_SECONDS", -1)
    with bars(ODD_NAME, 2) as advance:
        advance(1)
        assert bars._display.tasks[0].description == ODD_NAME_SHOWN
    assert ODD_NAME_SHOWN in ttt_fast.tournament({ODD_NAME: "first", "b": "last"})._repr_html_()
    swept = ttt_fast.sweep("first # {name}", set={"name": ["a\x1bb", "c"]})
    assert r"a\x1bb" in ttt_fast.plot(swept, "sweep.svg").read_text()


@pytest.mark.parametrize(
    "command",
    [
        ["exact", "win"],
        ["simulate", "win", "-n", 10],
        ["audit", "win"],
        ["compare", "win", "block"],
        ["tournament", "win", "block"],
        ["sweep", "{p}%: win, random", "random", "--set", "p=0,50"],
    ],
)
def test_a_title_says_if_o_moves_first(command):
    assert "O first" in ttt(*command, "--first", "o").stdout
    assert "O first" not in ttt(*command).stdout


@pytest.mark.parametrize(
    ("arguments", "untried"), [(["expert"], 8), (["first", "--variant", "gravity"], 6), (["win"], 0)]
)
def test_openings_that_never_came_up_are_counted(arguments, untried):
    text = ttt("simulate", *arguments, "--by", "opening", "-n", 1000).stdout
    assert f"{untried} other openings never came up" in text if untried else "never came up" not in text


def test_a_list_of_rules_that_the_shell_split_gets_a_warning():
    assert "put the list in quotes" in ttt("exact", "win,", "block").stderr
    assert "in quotes" not in ttt("exact", "win, block,", "block").stderr


def test_a_path_that_was_taken_for_rules_gets_a_hint():
    Path("subs").mkdir()
    Path("guess.txt").write_text("win")
    assert "as @guess.txt" in ttt("exact", "guess.txt", status=2).stderr
    assert '"subs/*.py:choose"' in ttt("tournament", "subs", status=2).stderr


def test_a_network_without_its_decorator_gets_a_hint():
    Path("net.py").write_text("def choose(boards): return boards.reshape(-1, 9).argmin(1)")
    assert "@ttt_fast.batch" in ttt("exact", "net.py:choose", status=2).stderr
    Path("rows.py").write_text("def choose(board): return board.copy()")
    assert "b.grid(" in ttt("exact", "rows.py:choose", status=2).stderr
