"""Connect Four, on one thread. The peers come with the extra `bench`."""

import random
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from harness import Row, faster, in_turn, output, rate, rates_in_turn, sooner, timed
from peers import open_spiel
from playing import speed

import ttt_fast
from ttt_fast.kernels.lookahead.connect_four import kept_tables
from ttt_fast.notation.boards import Setting
from ttt_fast.solving.perfect_play import solver_for

GRAVITY = {"variant": "gravity"}


def positions(marks: int, count: int) -> list[str]:
    """As columns from 1. They come from random play in which nobody could yet win at once."""
    chance, found = random.Random(marks), []
    while len(found) < count:
        moves = "".join(chance.choices("1234567", k=marks))
        try:
            result = ttt_fast.best(moves=moves, seconds=0.05, **GRAVITY)
        except ttt_fast.InputError:
            continue
        if not result.result and all((move.plies or 99) > 3 for move in result.moves):
            found.append(moves)
    return found


def best(moves: str) -> object:
    """With a game that shows each win and loss."""
    return ttt_fast.best(moves=moves, seconds=1e4, **GRAVITY)


def verdicts(moves: str) -> dict:
    return solver_for(Setting(**GRAVITY).position(None, moves)).solve(1e4)


def from_an_empty_table(solve: Callable[[str], object], games: Sequence[str]) -> float:
    seconds = 0.0
    for moves in games:
        for table in kept_tables(Setting(**GRAVITY).position().game).values():
            table.array[:] = 0
        seconds += timed(partial(solve, moves))
    return seconds


def beside_bitbully(marks: str, games: Sequence[str]) -> Iterator[Row]:
    """Each finds every move's value and distance, with its book and an empty table. Also checks that they agree."""
    import bitbully

    solver, theirs = bitbully.BitBully(opening_book="12-ply-dist"), {}

    def their_seconds(moves: str) -> float:
        board = bitbully.Board([int(column) - 1 for column in moves])
        solver.reset_transposition_table()
        return timed(lambda: theirs.update({moves: solver.score_all_moves(board)}))

    ours = (partial(from_an_empty_table, solve, games) for solve in (verdicts, best))
    *times, peer = in_turn(5, *ours, lambda: sum(map(their_seconds, games)))
    signs = {"win": 1, "draw": 0, "loss": -1}
    for moves in games:
        scores = {
            cell % 7: signs[value] * ((44 - len(moves) - plies) // 2)
            for cell, (value, plies) in verdicts(moves).items()
        }
        assert theirs[moves] == scores
    for what, seconds in zip(("every move's value", "`best`, which adds the games"), times, strict=True):
        yield sooner(
            f"{len(games)} positions of {marks} marks: {what}", seconds, f"bitbully {version('bitbully')}", peer
        )


def against_strong() -> Row:
    kept_tables.cache_clear()
    played = ttt_fast.simulate("perfect", "strong", n=500, threads=1, **GRAVITY)
    assert played.counts.x == played.games
    return Row("`perfect` against `strong`, which loses every game", rate(played.games / played.seconds))


def rows() -> Iterator[Row]:
    blocking = partial(speed, "win, block", 4_000_000)
    ours, plain = rates_in_turn(9, partial(blocking, **GRAVITY), partial(blocking, size="6x7", k=4))
    yield faster("`win, block`", ours, "without gravity", plain)
    yield against_strong()
    if not all(map(find_spec, ("pyspiel", "pgx", "bitbully"))):
        yield Row("OpenSpiel, Pgx and bitbully", 'not measured: pip install ".[bench]"')
        return
    ours, theirs = rates_in_turn(
        5, partial(speed, "random", 4_000_000, **GRAVITY), partial(open_spiel, "connect_four", 30_000)
    )
    yield faster("`random`", ours, f"OpenSpiel {version('open_spiel')}", theirs)
    ours, theirs, batch = output(sys.executable, Path(__file__).with_name("peers.py"), "connect_four")
    yield faster("`random`", ours, f"Pgx {version('pgx')}, best batch {batch:,.0f}", theirs)
    yield from beside_bitbully("0 to 11", ["", *(moves for marks in range(1, 12) for moves in positions(marks, 2))])
    for marks, count in ((12, 10), (16, 30), (24, 100)):
        yield from beside_bitbully(str(marks), positions(marks, count))
