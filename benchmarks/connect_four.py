"""Connect Four, on one thread. The peers come with the extra `bench`."""

import random
import sys
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from harness import Row, faster, in_turn, output, rates_in_turn, sooner, timed
from peers import open_spiel
from playing import speed

import ttt_fast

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


def beside_bitbully(marks: int, count: int) -> Row:
    """Each finds every move's value and distance, from an empty table. Also checks that they agree."""
    import bitbully

    games, solver, ours, theirs = positions(marks, count), bitbully.BitBully(opening_book=None), {}, {}

    def solve() -> None:
        ours.update({moves: ttt_fast.best(moves=moves, seconds=1e4, **GRAVITY).moves for moves in games})

    def their_seconds(moves: str) -> float:
        board = bitbully.Board([int(column) - 1 for column in moves])
        solver.reset_transposition_table()
        return timed(lambda: theirs.update({moves: solver.score_all_moves(board)}))

    times = in_turn(3, partial(timed, solve), lambda: sum(map(their_seconds, games)))
    signs = {"win": 1, "draw": 0, "loss": -1}
    for moves in games:
        assert theirs[moves] == {
            each.cell % 7: signs[each.value] * ((44 - marks - each.plies) // 2) for each in ours[moves]
        }
    return sooner(f"`best`, {count} positions of {marks} marks", times[0], f"bitbully {version('bitbully')}", times[1])


def rows() -> Iterator[Row]:
    blocking = partial(speed, "win, block", 4_000_000)
    ours, plain = rates_in_turn(9, partial(blocking, **GRAVITY), partial(blocking, size="6x7", k=4))
    yield faster("`win, block`", ours, "without gravity", plain)
    if not all(map(find_spec, ("pyspiel", "pgx", "bitbully"))):
        yield Row("OpenSpiel, Pgx and bitbully", 'not measured: pip install ".[bench]"')
        return
    ours, theirs = rates_in_turn(
        5, partial(speed, "random", 4_000_000, **GRAVITY), partial(open_spiel, "connect_four", 30_000)
    )
    yield faster("`random`", ours, f"OpenSpiel {version('open_spiel')}", theirs)
    ours, theirs, batch = output(sys.executable, Path(__file__).with_name("peers.py"), "connect_four")
    yield faster("`random`", ours, f"Pgx {version('pgx')}, best batch {batch:,.0f}", theirs)
    for marks, count in ((12, 10), (16, 30), (24, 100)):
        yield beside_bitbully(marks, count)
