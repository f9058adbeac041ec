"""What a release has promised: the footers of its folders, and the names that programs use.

Each data/released-COMMIT.json holds what these functions gave at that commit, and never changes. To pin a new release,
run this file in an empty folder with that release installed, and save what it prints.
"""

import inspect
import json
import re
import tempfile
from pathlib import Path

import numpy as np
from helpers import footer, ttt

import ttt_fast


def first_open(board):
    return board.index(".")


def any_open(board):
    return [cell for cell, mark in enumerate(board) if mark == "."]


def leaning(board):
    return {cell: cell + 1 for cell in any_open(board)}


def first_two(board):
    return any_open(board)[:2]


@ttt_fast.batch
def leaning_batch(boards):
    return np.tile(np.arange(1.0, boards[0].size + 1), (len(boards), 1))


RUNS = {
    "the default": {"seed": 0},
    "chances": {"x": "10%: random, 33.3%: corner, expert", "o": "weighted-parity", "seed": 1},
    "nesting": {"x": "gt<4: {8, 3}, 50%: first(highest), threat", "o": "not(their-fork), parity", "seed": 2},
    "o starts": {"x": "win, nearest", "o": "block, liveliest", "first": "o", "seed": 3},
    "from a board": {"x": "optimal", "o": "random", "start": "X../.O./...", "seed": 4},
    "a bot with one move": {"x": first_open, "o": "random", "seed": 6},
    "a bot with equal moves": {"x": any_open, "seed": 7},
    "a bot with weights": {"x": "win", "o": leaning, "seed": 8},
    "3x4": {"x": "perfect", "o": "win, block", "size": "3x4", "seed": 12},
    "6x6, a bot": {"x": first_two, "o": "last", "size": "6x6", "k": 4, "seed": 15},
    "8x8": {"x": "win, block, liveliest", "o": "5%: random, expert", "size": "8x8", "seed": 16},
    "15x15, at random": {"x": "random", "size": "15x15", "moves": "h8 h9 i9", "seed": 25},
    "potential": {"x": "potential", "o": "20%: random, potential(edge)", "seed": 28},
    "minimax and forcing": {"x": "minimax-3", "o": "forcing-3", "size": "5x5", "k": 4, "seed": 32},
    "mcts": {"x": "mcts-20", "o": "win, mcts-5(not(corner))", "size": "4x4", "seed": 33},
    "strong": {"x": "strong", "o": "lt=1: random, strong", "size": "7x7", "k": 4, "seed": 34},
    "a batch in a table": {"x": leaning_batch, "o": "win", "seed": 39},
}


def footer_of(run):
    """What a run must match, to finish a folder."""
    with tempfile.TemporaryDirectory() as folder:
        ttt_fast.simulate(**RUNS[run], n=1500, out=f"{folder}/games", resume=True)
        said = footer(next(Path(folder, "games").iterdir()))
    del said["data_bytes"]  # it depends on the version of zstd
    return said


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
    "simulate one game": lambda: ttt_fast.simulate("first", n=10, seed=1),
    "best when it is unsettled": lambda: ttt_fast.best(size="9x9", seconds=0.01),
    "audit a bot": lambda: ttt_fast.audit(first_open),
    "audit by a hunt": lambda: ttt_fast.audit("first", size="5x5", k=4, seconds=0.2),
    "exact compare": lambda: ttt_fast.compare("first", "last"),
    "sampled compare": lambda: ttt_fast.compare("win", "block", sample=True, n=100, openings=1, seed=1),
    "tournament against": lambda: ttt_fast.tournament("first", "win", against="last", openings=1),
    "sweep": lambda: ttt_fast.sweep("{p}", "first", set="p=first,mcts-2", n=10, seed=1),
    "search by playing": lambda: ttt_fast.search(size="4x4", against="random", seconds=0.2, seed=1),
}


def shape(question):
    """The path and type of each value in the JSON, and the columns of the table."""
    result = QUESTIONS[question]()
    return sorted(_paths(result.to_dict(), "")) + [f"column {name}" for name in result.to_arrow().column_names]


COMMANDS = "simulate exact enumerate best audit compare tournament sweep search strategies play export"


def pinned():
    return {
        "footers": {run: footer_of(run) for run in RUNS},
        "keywords": {name: keywords(name) for name in [*ttt_fast.__all__, "Env"] if not name.endswith("Error")},
        "flags": {command: flags(command) for command in COMMANDS.split()},
        "shapes": {question: shape(question) for question in QUESTIONS},
    }


if __name__ == "__main__":
    print(json.dumps(pinned()))
