"""Writes games as SGF, for other programs to show. X is black."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from itertools import cycle, repeat
from string import ascii_lowercase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.files.paths import PathLike, escape_controls
from ttt_fast.files.staging import staged_file
from ttt_fast.game import NO_MOVE, Position, cells_of, rules_text
from ttt_fast.runtime.build import VERSION

_COLOURS, _RESULTS = "BW", ("B+", "0", "W+")  # by side, and by outcome


@contextmanager
def sgf_file(path: PathLike, force: bool) -> Iterator[Callable[[str], object]]:
    """Gives a function that appends text."""
    with staged_file(path, force) as draft, open(draft, "w", encoding="utf-8", errors="backslashreplace") as file:
        yield file.write


def sgf_text(
    start: Position,
    names: tuple[str, str],
    may_forfeit: bool,
    moves: NDArray[Any],
    outcomes: NDArray[Any],
    counts: NDArray[Any] | None = None,
    opening_moves: NDArray[Any] | int = 0,
) -> str:
    """A line for each game of moves[move, game]. Its comment has its count, and how many moves were an opening's."""
    game = start.game
    points = [f"[{column}{row}]" for row in ascii_lowercase[: game.rows] for column in ascii_lowercase[: game.columns]]
    size = game.rows if game.rows == game.columns else f"{game.columns}:{game.rows}"
    head = f"(;FF[4]GM[4]CA[UTF-8]AP[ttt-fast:{VERSION}]SZ[{size}]GC[{rules_text(game.k, game.variant)}]"
    for colour, name, marks in zip(_COLOURS, names, start.marks, strict=True):
        head += f"P{colour}[{_escaped(name)}]"
        if marks:
            head += f"A{colour}" + "".join(points[cell] for cell in cells_of(marks))
    if start.ply or start.mover:
        head += f"PL[{_COLOURS[start.mover]}]"
    turns, lines = (_COLOURS[start.mover], _COLOURS[1 - start.mover]), []
    times = repeat(None) if counts is None else counts.tolist()
    openings = np.broadcast_to(opening_moves, len(outcomes)).tolist()
    for row, outcome, count, opening in zip(moves.T.tolist(), outcomes.tolist(), times, openings, strict=False):
        notes = [f"{name}: {number}" for name, number in (("count", count), ("opening moves", opening)) if number]
        note = f"C[{', '.join(notes)}]" if notes else ""
        cells = [cell for cell in row if cell != NO_MOVE]
        how = "F" if may_forfeit and not reduce(Position.play, cells, start).result else ""
        played = "".join(f";{colour}{points[cell]}" for colour, cell in zip(cycle(turns), cells, strict=False))
        lines.append(f"{head}RE[{_RESULTS[outcome]}{how}]{note}{played})\n")
    return "".join(lines)


def _escaped(text: str) -> str:
    return re.sub(r"[\]\\]", r"\\\g<0>", escape_controls(" ".join(text.split())))
