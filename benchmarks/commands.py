"""Whole commands: start-up, and time and peak memory as the work grows."""

import itertools
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq
from harness import TTT, Row, cost, in_turn, sooner

import ttt_fast

BARE_TYPER = "import typer\ndef main(board: str): print(board)\ntyper.run(main)\n"
BARE_NUMBA = "import numba\n@numba.njit(cache=True)\ndef one(): return 1\nprint(one())\n"

# Each command at a usual size, and at ten or more times that.
SIZES = [
    ("simulate -n {}", "100M", "1B"),
    ("simulate -n {0} --out games-{0}", "10M", "100M"),
    ("best X........ --games games-{}", "10M", "100M"),
    ("simulate -n {0} --out games-{0}.parquet", "3M", "30M"),
    ("simulate --size 19x19 -n {0} --out large-{0}", "50k", "500k"),
    ("simulate --distinct -n {}", "10M", "100M"),
    ("best --boards boards-{}.txt", "100000", "1000000"),
    ("enumerate --size {}", "5x5", "5x6"),
    ("enumerate --size {0} --out values-{0}.parquet", "3x4", "4x4"),
    ("exact 'win, block' --size {}", "4x4", "4x5"),
    ("audit weighted --size {}", "3x4", "4x4"),
    ("tournament random weighted expert --size 15x15 -n {}", "2k", "20k"),
    ("export expert --to html --size {0} --out {0}.html", "3x3", "3x4"),
]


def start_up() -> Iterator[Row]:
    for arguments in ("simulate", "simulate --size 15x15 -n 1000"):
        first = cost(*TTT, *arguments.split(), NUMBA_CACHE_DIR=f"cold {arguments}")
        yield Row(f"`ttt {arguments}`, the first run, which compiles", str(first))
    for arguments, name, script in (
        ("best X........", "a bare typer command", BARE_TYPER),
        ("simulate -n 1M", "one cached numba function", BARE_NUMBA),
    ):
        Path("bare.py").write_text(script)
        commands = [*TTT, *arguments.split()], [sys.executable, "bare.py", "X........"]
        ours, theirs = in_turn(15, *(lambda command=command: cost(*command).seconds for command in commands))
        yield sooner(f"`ttt {arguments}`", ours, name, theirs)


def growth() -> Iterator[Row]:
    ttt_fast.enumerate(out="positions.parquet")
    ttt_fast.simulate(n=1, distinct=True)
    cost(*TTT, "export", "expert", "--to", "html", "--out", "compiled.html", "--size", "3x4")
    boards = pq.read_table("positions.parquet")["board"].to_pylist()
    for lines in (100_000, 1_000_000):
        Path(f"boards-{lines}.txt").write_text("\n".join(itertools.islice(itertools.cycle(boards), lines)))
    for command, *sizes in SIZES:
        usual, large = (f"{size}: {cost(*TTT, *shlex.split(command.format(size)))}" for size in sizes)
        yield Row(f"`ttt {command.format('N')}`", usual, large)


def searching() -> Iterator[Row]:
    ttt_fast.search(max_size=1)
    for arguments in ("--max-size 4", "--max-size 6", "--against random --max-size 4", "--against random --max-size 5"):
        yield Row(f"`ttt search {arguments}`", str(cost(*TTT, "search", *arguments.split())))
