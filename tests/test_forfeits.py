"""Nothing that a bot does by accident stops a run with --forfeit, or touches another's score."""

import csv
import json
import re
import resource
import signal
import textwrap
from functools import cache
from pathlib import Path

import psutil
import pytest
from helpers import assert_near, footer, games_in, read_position, started, ttt, ttt_json, wait_until

import ttt_fast
from ttt_fast.bots import processes
from ttt_fast.players import faults
from ttt_fast.runtime import forkserver

pytestmark = pytest.mark.slow
FIRST = "def choose(b): return b.open[0]"
ON_A_MOVE = {
    "raises": ("1 / 0", "raised ZeroDivisionError"),
    "illegal": ("return 99", "played 99"),
    "nothing": ("return None", "returned None"),
    "asks": ("return int(input())", "raised EOFError"),
    "quits": ("raise SystemExit(0)", "raised SystemExit"),
    "exits": ("os._exit(0)", "exited with status 0"),
    "segfaults": ("ctypes.string_at(0)", "killed by signal 11"),
    "interrupts": ("raise KeyboardInterrupt", "raised KeyboardInterrupt"),
    "recurses": ("return choose(b)", "raised RecursionError"),
    "loops": ("while True: pass", "gave no answer in 1 second"),
    "sleeps": ("time.sleep(1000)", "gave no answer in 1 second"),
    "prints": ("while True: print('x' * 1000)", "gave no answer in 1 second"),
}
ON_IMPORT = {
    "def choose(b) return 1": "SyntaxError",
    "import absent_module": "ModuleNotFoundError",
    "def pick(b): return 1": "choose",
    "input()": "EOFError",
    "import os; os._exit(0)": "exited with status 0",
    "import ctypes; ctypes.string_at(0)": "killed by signal 11",
}


def bot(name, source):
    path = Path(f"{name}.py")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(source))
    return f"{path}:choose"


def failing(name, statement, when="True"):
    """It takes the first open cell, except where it fails."""
    source = f"import ctypes, os, time\ndef choose(b):\n    if {when}:\n        {statement}\n    return b.open[0]"
    return bot(name, source)


def standings(result):
    return {each.strategy: each for each in result.standings}


@pytest.mark.parametrize(("statement", "cause"), ON_A_MOVE.values(), ids=ON_A_MOVE)
def test_a_fault_on_a_move_loses_just_that_game(statement, cause):
    """It fails on one board alone, which it meets in a ninth of its games as O."""
    broken = failing("broken", statement, "b == '....X....'")
    result = ttt_fast.compare(broken, "random", forfeit=True, move_seconds=1)
    assert result.method == "exact"
    assert result.matches[0].rates == pytest.approx(ttt_fast.exact("first", "random").rates)
    assert (result.matches[1].x_forfeits, result.matches[1].o_forfeits) == pytest.approx((0, 1 / 9))
    others = [ttt_fast.exact("random", "first", moves=[cell]).rates for cell in range(9) if cell != 4]
    assert result.matches[1].rates == pytest.approx([sum(each) / 9 for each in zip((1, 0, 0), *others, strict=True)])
    own, opponent = result.players
    assert (own.forfeits, opponent.forfeits, opponent.fault) == (pytest.approx(1 / 18), 0, None)
    assert re.search(cause, own.fault) and "on the board .../.X./..." in own.fault


@pytest.mark.parametrize("name", ["raises", "exits", "segfaults", "loops", "interrupts"])
def test_without_forfeit_a_fault_stops_the_command_and_names_the_bot(name):
    broken = failing("broken", ON_A_MOVE[name][0])
    error = ttt("tournament", "random", broken, "--move-seconds", 1, status=2).stderr
    assert "broken.py:choose" in error and ON_A_MOVE[name][1] in error


@pytest.mark.parametrize("source", ["import os\ndef choose(b): os._exit(0)", "import os; os._exit(0)"])
@pytest.mark.parametrize("command", [["audit", "--check"], ["exact"], ["simulate"]])
def test_a_bot_that_exits_with_0_never_passes(command, source):
    error = ttt(*command, bot("broken", source), status=2).stderr
    assert "broken.py" in error and "exited with status 0" in error


def test_a_compiled_bot_that_exits_on_import_never_passes():
    assert "status 0" in ttt("audit", "--check", bot("broken", "import os, ttt_fast; os._exit(0)"), status=2).stderr


@pytest.mark.parametrize(("source", "cause"), ON_IMPORT.items())
@pytest.mark.parametrize("sample", [False, True])
def test_a_bot_that_cannot_be_loaded_loses_all_of_its_games(source, cause, sample):
    result = ttt_fast.tournament(bot("broken", source), "random", forfeit=True, sample=sample, n=50)
    broken = standings(result)["broken.py:choose"]
    assert (broken.score, broken.forfeits, broken.seconds_per_move) == (-0.5, 100 if sample else 1, None)
    assert cause in broken.fault


def test_a_loop_on_import(monkeypatch):
    monkeypatch.setattr(faults, "_LEAST_SECONDS_TO_LOAD", 1)
    result = ttt_fast.simulate("random", bot("broken", "while True: pass"), forfeit=True, move_seconds=1, n=10)
    assert result.counts == (10, 0, 0)
    assert "did not finish in 1 second" in result.players[1].fault


def test_a_bot_that_takes_all_the_memory(monkeypatch):
    monkeypatch.setattr(processes, "free_memory", lambda: 1.2e9)
    hog = failing("hog", "held = [b'x' * 10**7 for _ in range(200)]; time.sleep(20)")
    result = ttt_fast.simulate(hog, "random", forfeit=True, move_seconds=30, n=10)
    assert result.counts == (0, 0, 10)
    assert "more than 0.4 GB of memory" in result.players[0].fault  # a quarter of that, and of what it holds


@pytest.mark.parametrize("options", [{}, {"size": "7x7", "n": 500}])
def test_a_bot_that_always_hangs_is_not_waited_for_at_each_position(options, monkeypatch):
    monkeypatch.setattr(faults, "_SPARE_SECONDS", 0.5)
    hangs = failing("hangs", "print(b, file=open('asked', 'a'), flush=True); time.sleep(1000)")
    result = ttt_fast.compare(hangs, "random", forfeit=True, move_seconds=0.2, openings=3, **options)
    assert result.margin == -1
    assert "it was put out" in result.players[0].fault
    assert len(Path("asked").read_text().split()) < 8


def test_played_forfeits_agree_with_the_exact_ones():
    crashes = failing("crashes", "os._exit(1)", "b.count('.') == 6 and b[0] == 'X'")
    exact = ttt_fast.compare("random", crashes, forfeit=True).matches[0]
    played = ttt_fast.simulate("random", crashes, forfeit=True, n=20_000, seed=1, out="games.parquet")
    assert_near(played, exact.rates)
    lost = [moves for moves, winner in games_in("games.parquet") if len(moves) == 3 and winner == 1]
    assert played.players[1].forfeits == len(lost) == pytest.approx(20_000 * exact.o_forfeits, rel=0.1)
    assert footer("games.parquet")["forfeit"]
    assert ttt_fast.review(games="games.parquet").games == 20_000
    assert sum(move.games for move in ttt_fast.best(games="games.parquet").moves) == 20_000 - len(lost)


def test_exact_forfeits_are_those_of_a_plain_recursion():
    a = bot("a", "def choose(b): return None if b[2] == 'X' != b.turn else b.open[:3]")
    b = bot("b", "def choose(b): return 1 / 0 if b[0] != '.' != b[4] else b.open[-4:]")

    @cache
    def chances(position):
        """Of X's win, a draw, O's win, X's forfeit and O's."""
        if position.result:
            return [float(position.result == each) for each in ("x", "draw", "o", None, None)]
        flat, cells = str(position).replace("/", ""), position.open_cells
        if position.mover == 0 and flat[0] != "." != flat[4]:
            return [0, 0, 1, 1, 0]
        if position.mover == 1 and flat[2] == "X":
            return [1, 0, 0, 0, 1]
        cells = cells[:3] if position.mover else cells[-4:]
        return [sum(each) / len(cells) for each in zip(*(chances(position.play(c)) for c in cells), strict=True)]

    match = ttt_fast.compare(b, a, forfeit=True).matches[0]
    assert [*match.rates, match.x_forfeits, match.o_forfeits] == pytest.approx(chances(read_position()))
    assert 0 < match.x_forfeits < 1 and 0 < match.o_forfeits < 1


@pytest.mark.parametrize("sample", [False, True])
def test_broken_entrants_do_not_change_the_matches_of_the_others(sample):
    good = [bot("first", FIRST), bot("some", "def choose(b): return b.open[::2]"), "win, block"]
    meddles = bot("meddles", "import random, os, builtins\nos.chdir('/')\nrandom.choice = builtins.len = None")
    broken = [failing("exits", "os._exit(0)"), failing("raises", "1 / 0", "b[0] == 'X'"), meddles]
    alone, among = (ttt_fast.tournament(each, forfeit=True, sample=sample, seed=1) for each in (good, broken + good))
    assert alone.matches == tuple(each for each in among.matches if {each.x, each.o} <= set(good))


def test_a_bot_that_is_put_out_between_two_asks_leaves_the_odds_exact(monkeypatch):
    monkeypatch.setattr(faults, "_SPARE_SECONDS", -9.9999)
    again = "def choose(b):\n    if os.path.exists(f'-{b}'):\n        os._exit(1)\n"
    again += "    open(f'-{b}', 'w')\n    return b.open"
    result = ttt_fast.tournament(bot("twice", f"import os\n{again}"), "first", forfeit=True)
    assert result.method == "exact" and "it was put out" in standings(result)["twice.py:choose"].fault


def test_a_bot_that_is_late_in_some_games_forfeits_just_those():
    """Its other moves are slow enough that a clock which shrank would forfeit them too."""
    late = failing("late", "time.sleep(1000 if b[4] != '.' else 0.1 * random.random())", "len(b.open) == 8")
    Path("late.py").write_text("import random\n" + Path("late.py").read_text())
    played = ttt_fast.simulate("50%: 4, 0", late, forfeit=True, move_seconds=1, n=8, seed=1, out="games.parquet")
    assert played.players[1].forfeits == sum(moves[0] == 4 for moves, _ in games_in("games.parquet")) > 2


@pytest.mark.parametrize("name", ["raises", "exits", "loops"])
def test_where_there_is_no_fork(name, monkeypatch):
    broken, found = failing("broken", ON_A_MOVE[name][0], "b == '....X....'"), []
    for can_fork in (False, True):
        monkeypatch.setattr(forkserver, "CAN_FORK", can_fork)
        result = ttt_fast.compare(broken, "random", forfeit=True, move_seconds=1)
        found.append((result.margin, result.players[0].forfeits, result.players[0].fault))
    assert found[0] == found[1] and ON_A_MOVE[name][1] in found[0][2]


def test_compare_prints_the_fault():
    printed = ttt("compare", failing("broken", "1 / 0", "b[0] == 'X'"), "random", "--forfeit").stdout
    assert "raised ZeroDivisionError" in printed


@pytest.mark.parametrize("sample", [False, True])
def test_broken_entrants_earn_no_points_from_each_other(sample):
    broken = [bot("unloaded", "def ("), bot("also", "def ("), failing("raises", "1 / 0")]
    found = ttt_fast.tournament(*broken, "random", forfeit=True, sample=sample, n=4 if sample else None).standings
    assert [(each.rank, each.points, each.losses) for each in found] == [(1, 1, 0), *[(2, 0, 1)] * 3]
    assert {each.points_interval for each in found[1:]} == {(0, 0) if sample else None}


def test_an_entrant_that_never_moved_is_out_and_changes_no_rating():
    others = [failing("sometimes", "1 / 0", "b[0] == 'X'"), "random", "win"]
    broken = [bot("unloaded", "def ("), failing("raises", "1 / 0")]
    alone, among = (standings(ttt_fast.tournament(each, forfeit=True)) for each in (others, broken + others))
    assert [(among[name].out, among[name].elo, among[name].nash) for name in broken] == [(True, None, None)] * 2
    assert [(among[name].out, among[name].elo) for name in others] == [
        (False, pytest.approx(alone[name].elo)) for name in others
    ]
    printed = ttt("tournament", *broken, *others, "--forfeit", "--plot", "marks.png").stdout
    assert re.search(r"^ *out .* raises.py:choose$", printed, re.MULTILINE)
    assert ttt_fast.compare(broken[0], "random", forfeit=True).elo is None


def test_an_opponent_that_is_no_entrant_must_load_and_its_faults_are_told():
    arguments = "tournament", "random", "--forfeit", "--against"
    assert "no function named 'chose'" in ttt(*arguments, bot("ref", FIRST).replace("choose", "chose"), status=2).stderr
    assert (
        "the opponent ref.py:choose forfeited games" in ttt(*arguments, failing("ref", "1 / 0", "b[0] == 'X'")).stderr
    )


@pytest.mark.parametrize("kind", ["float", "Decimal", "Fraction", "float32"])
def test_weights_of_a_bots_own_class(kind):
    imports = "from decimal import Decimal\nfrom fractions import Fraction\nfrom numpy import float32"
    own = bot("own", f"{imports}\nclass Score({kind}): pass\ndef choose(b): return {{c: Score(1 + c) for c in b.open}}")
    wanted = ttt_fast.compare(lambda b: {c: 1 + c for c in b.open}, "random")
    assert ttt_fast.compare(own, "random", forfeit=True).margin == pytest.approx(wanted.margin)


def test_a_program_has_as_long_to_start_as_a_file_has_to_load():
    Path("slow.sh").write_text("sleep 2.5; while read board mover; do taken=${board%%.*}; echo ${#taken}; done")
    assert ttt_fast.simulate("run:sh slow.sh", "last", forfeit=True, move_seconds=1, n=1).players[0].fault is None


def test_a_program_that_starts_quickly_gets_no_long_wait_when_it_is_started_again(monkeypatch):
    monkeypatch.setattr(faults, "_LEAST_SECONDS_TO_LOAD", 1000)
    Path("late.sh").write_text(
        'while read board mover; do [ "$board" = ......... ] || { sleep 20; touch waited; }; echo 0; done'
    )
    result = ttt_fast.simulate(
        "run:sh late.sh", "4, 5, last", forfeit=True, move_seconds=1, n=3, threads=1, openings=["", "1 2", "2 1"]
    )
    assert result.players[0].forfeits == 3 and not Path("waited").exists()


def test_a_large_class_within_few_open_files():
    for number in range(30):
        bot(f"a, b/{number}", FIRST)
    run = started(
        "tournament",
        "a, b/*.py:choose",
        "--against",
        "last",
        "--forfeit",
        "--json",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (80, 80)),
    )
    output, error = run.communicate(timeout=200)
    assert run.returncode == 0, error
    assert [each["fault"] for each in json.loads(output)["standings"]] == [None] * 30


def test_a_bot_that_samples_and_fails_at_random():
    coin = bot("coin", "import random\ndef choose(b): return 1 / 0 if random.random() < 0.25 else b.open[0]")
    result = ttt_fast.simulate(coin, "last", forfeit=True, n=4000, seed=1)
    assert_near(result, (0.75**3, 0, 1 - 0.75**3))
    assert result.players[0].forfeits == result.counts.o


def test_functions_networks_compiled_bots_and_programs_forfeit_too():
    Path("stops.sh").write_text("read board mover; exit 3")
    batch = bot("batch", "import ttt_fast\n@ttt_fast.batch\ndef choose(boards): return boards[:, 0, 0] * 0")
    jit = bot("jit", "import ttt_fast\n@ttt_fast.jit\ndef choose(board): return 0")
    entrants = {"function": lambda b: 0, "batch": batch, "jit": jit, "program": "run:sh stops.sh"}
    result = ttt_fast.tournament(entrants, against="last", forfeit=True, move_seconds=30)
    assert {each.strategy: (each.score, each.forfeits) for each in result.standings} == dict.fromkeys(entrants, (-1, 1))


def test_a_class_in_one_command():
    bot("subs/ada", FIRST), bot("subs/=sum", "def choose(b): print('chatter'); return b.open"), bot("subs/007", "def (")
    Path("subs/__init__.py").touch()
    done = ttt("tournament", "subs/*.py:choose", "--forfeit", "--out", "marks.csv", "--table", "standings")
    assert "chatter" not in done.stdout + done.stderr
    assert "007: cannot load subs/007.py: SyntaxError" in done.stdout
    with open("marks.csv") as file:
        rows = list(csv.DictReader(file))
    assert [(row["strategy"], row["forfeits"]) for row in rows] == [("ada", "0"), ("'=sum", "0"), ("'007", "1")]
    ada = ttt_json("tournament", "subs/*.py:choose", "--forfeit")["standings"][0]
    assert ada["fault"] is None and ada["seconds_per_move"] > 0


def test_entrants_with_one_file_name_are_named_by_their_folders():
    for student, cell in (("ada", 0), ("bob", -1)):
        bot(f"class/{student}/src/helper", f"CELL = {cell}")
        bot(f"class/{student}/src/bot", "from helper import CELL\ndef choose(b): return b.open[CELL]")
    result = ttt_fast.tournament("class/**/bot.py:choose", against="random")
    assert set(standings(result)) == {"ada", "bob"}
    assert result.matches[0].rates == pytest.approx(ttt_fast.exact("first", "random").rates)


def test_a_submission_named_like_a_module_does_not_break_the_others():
    bot("subs/statistics", "1 / 0")
    bot("subs/ada", "import statistics\ndef choose(b): return statistics.median_low(b.open)")
    assert standings(ttt_fast.tournament("subs/*.py:choose", forfeit=True))["ada"].fault is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tournament", "none/*.py:choose", "--forfeit"], "no file matches none/*.py"),
        (["simulate", "*.py:choose"], "only a tournament"),
        (["tournament", "win, blokc", "random", "--forfeit"], "unknown rule"),
        (["compare", "win", "random", "--move-seconds", "0"], "seconds"),
        (["tournament", "win", "--table", "standings"], "needs --out"),
    ],
)
def test_the_teachers_own_mistakes_are_errors(arguments, cause):
    assert cause in ttt(*arguments, status=2).stderr


@pytest.mark.parametrize("options", [[], ["--forfeit", "--move-seconds", "1000"]])
def test_ctrl_c_names_the_bot_and_leaves_no_process(options):
    hangs = failing("hangs", "print(os.getpid(), file=open('pid', 'w'), flush=True); time.sleep(1000)")
    run = started("tournament", "random", hangs, *options)
    wait_until(lambda: Path("pid").exists() and Path("pid").read_text())
    worker = psutil.Process(int(Path("pid").read_text()))
    run.send_signal(signal.SIGINT)
    error = run.communicate(timeout=60)[1]
    assert run.returncode == 130 and "hangs.py:choose to move on the board" in error
    wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
