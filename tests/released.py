"""What a release has promised: the games of a seed, and the names that programs use.

data/released.json holds what these functions gave under release 1.0.0. A later release may add to it, but an entry
that is there never changes.
"""

import hashlib
import inspect
import re
from pathlib import Path

from helpers import footer, games_in, ttt

import ttt_fast


def first_open(board):
    return board.index(".")


def any_open(board):
    return [cell for cell, mark in enumerate(board) if mark == "."]


def leaning(board):
    return {cell: cell + 1 for cell in any_open(board)}


def first_two(board):
    return any_open(board)[:2]


BOOK = "games:book.parquet"
RUNS = {
    "the default": {"seed": 0},
    "the largest seed": {"seed": 2**63 - 1},
    "chances": {"x": "10%: random, 33.3%: corner, expert", "o": "weighted-parity", "seed": 1},
    "nesting": {"x": "gt<4: {8, 3}, 50%: first(highest), threat", "o": "not(their-fork), parity", "seed": 2},
    "o starts": {"x": "win, nearest", "o": "block, liveliest", "first": "o", "seed": 3},
    "from a board": {"x": "optimal", "o": "random", "start": "X../.O./...", "seed": 4},
    "distinct": {"x": "weighted", "o": "win", "distinct": True, "seed": 5},
    "a bot with one move": {"x": first_open, "o": "random", "seed": 6},
    "a bot with equal moves": {"x": any_open, "seed": 7},
    "a bot with weights": {"x": "win", "o": leaning, "seed": 8},
    "recorded games": {"x": BOOK, "o": "random", "seed": 9},
    "recorded games and a bot": {"x": leaning, "o": BOOK, "seed": 10},
    "recorded games from a board": {"x": "win", "o": BOOK, "start": "X........", "seed": 11},
    "3x4": {"x": "perfect", "o": "win, block", "size": "3x4", "seed": 12},
    "4x4": {"x": "expert", "o": "intermediate", "size": "4x4", "seed": 13},
    "5x7, k=2": {"x": "random", "size": "5x7", "k": 2, "seed": 14},
    "6x6, a bot": {"x": first_two, "o": "last", "size": "6x6", "k": 4, "seed": 15},
    "8x8": {"x": "win, block, liveliest", "o": "5%: random, expert", "size": "8x8", "seed": 16},
    "4x16": {"x": "win, block, nearest", "o": "fork, threat", "size": "4x16", "seed": 17},
    "9x9": {"x": "win, block", "size": "9x9", "seed": 18},
    "9x9, a bot": {"x": first_two, "o": "last", "size": "9x9", "seed": 19},
    "15x15": {"x": "expert", "o": "win, block, nearest", "size": "15x15", "seed": 20},
    "19x19": {"x": "intermediate", "o": "20%: random, weighted", "size": "19x19", "seed": 21},
}


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def played(run, **options):
    """The run's counts, a digest of its games, and the footer that a resumed run must match."""
    ttt_fast.simulate(n=400, seed=1, out="book.parquet", force=True)
    result = ttt_fast.simulate(**RUNS[run], n=1500, out="games.parquet", force=True, **options)
    said = footer("games.parquet")
    del said["data_bytes"]  # it depends on the version of zstd
    return {"counts": list(result.counts), "games": digest(games_in("games.parquet")), "footer": said}


def replies_in_the_terminal():
    typed = "".join(f"{cell}\n" for cell in range(25))
    return re.findall(r"O plays (\d+)", ttt("play", "30%: corner", "--size", "5x5", "--seed", "5", input=typed).stdout)


def keywords(function):
    """Each parameter's name, with how it is passed and its default."""
    parameters = inspect.signature(getattr(ttt_fast, function)).parameters.values()
    return {
        each.name: [
            each.kind.name if each.kind == each.KEYWORD_ONLY else f"{each.kind.name} {place}",
            "required" if each.default is each.empty else repr(each.default),
        ]
        for place, each in enumerate(parameters)
    }


def flags(command):
    return sorted(set(re.findall(r"^  (--?[a-z-]+)", ttt(command, "--help").stdout, re.MULTILINE)))


def _paths(value, path):
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in _paths(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {found for item in value for found in _paths(item, f"{path}[]")}
    return {f"{path}: {type(value).__name__}"}


def _best_by_games():
    Path("games.parquet").unlink(missing_ok=True)
    ttt_fast.simulate(n=20, seed=1, out="games.parquet")
    return ttt_fast.best(games="games.parquet")


QUESTIONS = {
    "simulate by opening": lambda: ttt_fast.simulate(n=1000, seed=1, by="opening", distinct=True),
    "simulate by length": lambda: ttt_fast.simulate(n=1000, seed=1, by="length"),
    "exact by opening": lambda: ttt_fast.exact(by="opening"),
    "exact by length": lambda: ttt_fast.exact(size="3x4", by="length"),
    "enumerate": ttt_fast.enumerate,
    "best": lambda: ttt_fast.best("X........"),
    "best when it is over": lambda: ttt_fast.best("XXXOO...."),
    "best by odds": lambda: ttt_fast.best(against="random"),
    "best by games": _best_by_games,
    "audit": lambda: ttt_fast.audit("weighted"),
    "exact tournament": lambda: ttt_fast.tournament("win", "block"),
    "sampled tournament": lambda: ttt_fast.tournament("win", "block", sample=True, n=100, seed=1),
    "search": lambda: ttt_fast.search(max_size=2, side="x"),
    "search against": lambda: ttt_fast.search(max_size=1, against="random"),
    "strategies": ttt_fast.strategies,
}


def shape(question):
    """The path and type of each value in the JSON, and the columns of the table."""
    result = QUESTIONS[question]()
    return sorted(_paths(result.to_dict(), "")) + [f"column {name}" for name in result.to_arrow().column_names]
