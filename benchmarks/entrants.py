"""Bots from files, which run in worker processes, and a class in which half of them are broken."""

import json
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import TTT, Row, faster, rates_in_turn, seconds, timed

import ttt_fast

# Each is the body of `choose(board)`.
WORKING = {
    "first": "return board.open[0]",
    "last": "return board.open[-1]",
    "any": "return board.open",
    "centre": "return 4 if 4 in board.open else board.open",
    "samples": "return random.choice(board.open)",
    "corners": "return random.choice([cell for cell in board.open if cell % 2 == 0] or board.open)",
}
BROKEN = {
    "syntax": "return return",
    "illegal": "return 4",
    "raises": "return board.open[1]",
    "asks": "return int(input())",
    "exits": "os._exit(0)",
    "loops": "while True: pass",
}


def write_bot(path: str, body: str) -> str:
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(f"import os, random\ndef choose(board):\n    {body}\n")
    return f"{path}:choose"


def grading() -> Iterator[Row]:
    for name, body in (WORKING | BROKEN).items():
        write_bot(f"subs/{name}.py", body)
    command = [*TTT, "tournament", "subs/*.py:choose", "--forfeit", "--json"]
    run = partial(subprocess.run, capture_output=True, check=True)
    standings = json.loads(run(command).stdout)["standings"]  # this run also compiles
    faulty = sum(each["fault"] is not None for each in standings)
    for options in ([], ["--move-seconds", "0.5"]):
        taken = timed(partial(run, command + options))
        what = " ".join(["`ttt tournament --forfeit", *options])
        yield Row(f"{what}` of {len(standings)} bots, 3x3, {faulty} with faults", seconds(taken))


def whole_call(bot: str, size: str, games: int, threads: int, **options: object) -> float:
    """With the time that it takes to start the workers."""
    return games / timed(partial(ttt_fast.simulate, bot, size=size, n=games, threads=threads, **options))


def asking() -> Iterator[Row]:
    bot = write_bot("samples.py", WORKING["samples"])
    for size, games in (("3x3", 100_000), ("15x15", 1500)):
        run = partial(whole_call, bot, size, games)
        two, one, guarded = rates_in_turn(2, partial(run, 2), partial(run, 1), partial(run, 2, forfeit=True))
        yield faster(f"a file's bot that picks at random, {size}, two threads", two, "one", one)
        yield faster("the same under `--forfeit`", guarded, "without", two)


def calls() -> Row:
    bot = write_bot("counts.py", "open('calls', 'a').write('.'); return board.open[0]")
    played = ttt_fast.simulate(bot, "win, block", size="15x15", n=2, seed=1, by="length")
    moves = sum((group.length + 1) // 2 * sum(group.counts or ()) for group in played.groups)
    return Row(f"two 15x15 games, in which a bot makes {moves} moves", f"{Path('calls').stat().st_size} calls")


def rows() -> Iterator[Row]:
    yield from asking()
    yield calls()
    yield from grading()
