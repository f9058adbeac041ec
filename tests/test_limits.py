"""Past each limit comes a refusal, under a cap on memory and CPU time."""

import resource
import sys
from pathlib import Path

import pytest
from helpers import footer, ttt

import ttt_fast
from ttt_fast.players import book, tabulation


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("simulate --size 27x27", "3 to 26"),
        ("simulate -n 2000T", "1000T"),
        ("simulate --threads 5000", "1,024"),
        ("simulate --size 8x8 -n 1B --distinct", "GB of memory"),
        ("simulate optimal --size 5x5", "at most 20 open cells"),
        ("sweep {p}%:win --set p=0:100:0.001", "at most 10,000"),
        ("simulate @long.txt", "10,000 characters"),
        ("exact --size 5x5", "ttt simulate"),
        ("exact --size 4x5 --out odds.parquet", "GB of memory"),
        ("enumerate --size 19x19", "at most 30 open cells"),
        ("enumerate --size 5x6", "GB of memory"),
        ("enumerate --size 5x5 --out positions.parquet", "at most 20 open cells"),
        ("enumerate --size 4x4 --table games --out games.parquet", "at most 1,000,000,000"),
        ("simulate minimax-65", "1 to 64"),
        ("simulate forcing-33", "1 to 32"),
        ("simulate mcts-1000001", "1 to 1,000,000"),
        ("best --size 5x5 --against random", "GB of memory"),
        ("best " + "." * 30_000, "20,000 characters"),
        ("audit win --limit 200000", "100,000"),
        ("compare win random --size 9x9 --exact", "By an estimate"),
        ("tournament" + " win" * 1001, "at most 1,000"),
        ("search --size 4x4", "3x3 only"),
        ("search --max-size 9", "1 to 8"),
        ("export win --size 4x4 --to c --out player.h", "at most 12 cells"),
    ],
    ids=lambda value: value[:40],
)
@pytest.mark.slow
def test_a_quick_refusal(arguments, cause):
    Path("bot.py").write_text("def choose(board): return board.index('.')")
    Path("long.txt").write_text("win,\n" * 1_000_000)
    few_threads = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}  # each reserves address space
    assert cause in ttt(*arguments.split(), status=2, preexec_fn=capped, env=few_threads).stderr
    assert not list(Path().glob("*.parquet"))


def test_too_many_recorded_moves_for_a_player(monkeypatch):
    ttt_fast.simulate(n=1000, out="games")
    monkeypatch.setattr(book, "MAX_ENTRY_WORDS", 1000)
    with pytest.raises(ttt_fast.TooLargeError, match="more than 500 different moves"):
        ttt_fast.exact("games:games")


def test_a_bot_whose_opponent_meets_too_many_positions_is_asked_as_the_games_go(monkeypatch):
    monkeypatch.setattr(tabulation, "MAX_LAYER", 20)
    ttt_fast.simulate(lambda board: board.index("."), "random", n=100, out="games.parquet")
    assert footer("games.parquet")["x_plays"].startswith("asked")
