"""What a release has promised: the games of a seed, and the names that programs use.

Each data/released-COMMIT.json holds what these functions gave at that commit, and never changes. To pin a new release,
run this file in an empty folder with that release installed, and save what it prints.
"""

import hashlib
import inspect
import json
import random
import re
from pathlib import Path

import numpy as np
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


def sampling(board):
    return random.choice(board.open)


@ttt_fast.batch
def leaning_batch(boards):
    return np.tile(np.arange(1.0, boards[0].size + 1), (len(boards), 1))


@ttt_fast.batch
def sampling_batch(boards):
    is_open = boards.reshape(len(boards), -1) == 0
    return (np.random.random(is_open.shape) + is_open).argmax(1)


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
    "12x12, win and block": {"x": "win, block", "size": "12x12", "seed": 22},
    "12x12, forks": {"x": "expert", "o": "threat, scan-block", "size": "12x12", "first": "o", "seed": 23},
    "14x14": {"x": "win, block, liveliest", "o": "nearest", "size": "14x14", "seed": 24},
    "15x15, at random": {"x": "random", "size": "15x15", "moves": "h8 h9 i9", "seed": 25},
    "11x26, k=10": {"x": "10%: edge, weighted", "o": "liveliest", "size": "11x26", "k": 10, "seed": 26},
    "3x3, a game at a time": {"x": "parity", "o": "optimal", "stream": "romu-game-v1", "seed": 27},
    "potential": {"x": "potential", "o": "20%: random, potential(edge)", "seed": 28},
    "potential, 9x9": {"x": "win, block, potential", "o": "10%: random, potential", "size": "9x9", "seed": 29},
    "potential, k=9": {"x": "30%: random, potential", "size": "9x12", "k": 9, "seed": 30},
    "potential, k=26": {"x": "potential", "o": "first", "size": "3x26", "k": 26, "seed": 31},
    "minimax and forcing": {"x": "minimax-3", "o": "forcing-3", "size": "5x5", "k": 4, "seed": 32},
    "mcts": {"x": "mcts-20", "o": "win, mcts-5(not(corner))", "size": "4x4", "seed": 33},
    "strong": {"x": "strong", "o": "lt=1: random, strong", "size": "7x7", "k": 4, "seed": 34},
    "rules that are asked": {"x": "weighted", "o": "mcts-5", "stream": "asked-v1", "seed": 35},
    "a bot that samples": {"x": sampling, "o": "win, block", "seed": 36},
    "a bot against looking ahead": {"x": leaning, "o": "potential", "seed": 37},
    "a bot on a large board": {"x": "win", "o": any_open, "size": "6x6", "seed": 38},
    "a batch in a table": {"x": leaning_batch, "o": "win", "seed": 39},
    "a batch that is asked": {"x": leaning_batch, "o": sampling_batch, "size": "5x5", "k": 4, "seed": 40},
}


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def played(run, **options):
    """The run's counts, a digest of its games, and the footer that a resumed run must match."""
    ttt_fast.simulate(n=400, seed=1, out="book.parquet", force=True)
    result = ttt_fast.simulate(**RUNS[run] | options, n=1500, out="games.parquet", force=True)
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


def _book():
    ttt_fast.simulate(n=400, seed=1, out="book.parquet", force=True)
    return BOOK


def _stepped(**options):
    env = ttt_fast.Env(8, seed=1, **options)
    boards, info = env.reset()
    seen = [boards.tolist()]
    for _ in range(12):
        boards, rewards, ended, _, info = env.step(info["action_mask"].argmax(1))
        seen += [boards.tolist(), rewards.tolist(), ended.tolist()]
    return [digest(seen), env.action_space.sample().tolist()]


def _counts(rows):
    return [list(row.counts) for row in rows]


SEEDED = {
    "compare": lambda: _counts(ttt_fast.compare("win", "block", size="5x5", k=4, seed=1).matches),
    "compare a bot": lambda: _counts(ttt_fast.compare(sampling, "win", n=2000, seed=2).matches),
    "openings": lambda: _counts(
        ttt_fast.tournament("first", "mcts-3", first_open, _book(), sample=True, n=300, openings=2, seed=3).matches
    ),
    "openings on 15x15": lambda: _counts(
        ttt_fast.tournament("weighted", "potential", size="15x15", n=100, openings=3, seed=4).matches
    ),
    "sweep": lambda: _counts(ttt_fast.sweep("{p}%: random, win", set="p=5,50", size="5:6", n=300, seed=5).rows),
    "Env": _stepped,
    "Env with an opponent": lambda: _stepped(size="5x5", k=3, opponent="win, block", side="both"),
}
COMMANDS = "simulate exact enumerate best audit compare tournament sweep search strategies play export"


def pinned():
    return {
        "runs": {run: played(run) for run in RUNS},
        "seeded": {name: question() for name, question in SEEDED.items()},
        "keywords": {name: keywords(name) for name in [*ttt_fast.__all__, "Env"] if not name.endswith("Error")},
        "flags": {command: flags(command) for command in COMMANDS.split()},
        "shapes": {question: shape(question) for question in QUESTIONS},
    }


if __name__ == "__main__":
    print(json.dumps(pinned()))
