"""What `best` and `review` prove, and how soon."""

import statistics
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from harness import Row, seconds, timed

import ttt_fast
from ttt_fast.notation.boards import Setting
from ttt_fast.solving.perfect_play import solver_for
from ttt_fast.solving.verdicts import value_of

# X wins by ten threats in a row, and by no fewer.
TEN_THREATS = (
    "112 98 84 113 114 99 97 100 115 130 85 70 86 101 102 87 116 117 "
    "71 83 128 129 69 72 56 55 82 68 53 127 54 96 131 111 95 81"
)
OPEN_THREE = "112 97 113 98 114"
# From games of `tuned` against itself, after random openings. Threats and open threes alone do not win these.
QUIET_WINS = (
    "h10k11e5g11e9j11i11j12e7j10e6e8j9l12i9",
    "e7e9h9e10k11f8g7f10",
    "j10i11i7e6j8h6j9j11i9k11",
    "f11j11g8j5e9e11",
    "g9g8f10e10e11h8f9f8e8h9g10",
    "i9j8h9f8g9j9h8j10",
    "h7e6i10i6j9g6h11k8h9h5j7i4",
    "i8g6g5i11i7h6i6i5j7g7",
    "e9h11i9f11g11f10h10",
    "k9e7j10g11j9i11j8j11",
    "j7j11h6j8i6k8j6k6i7",
    "h10i9g7g8e8h9f7g9",
)
GAME = "h10k11e5g11e9j11i11j12e7j10e6e8j9l12i9g9i10i12h12g10i8i7e4e3g8j13j14h11k14f9"


def settle(limit: float, **game: Any) -> tuple[str, float]:
    """The position's value, and the time that it takes to prove that and no more."""
    position, found = Setting(game["size"], game.get("k")).position(moves=game.get("moves")), []
    taken = timed(lambda: found.append(value_of(solver_for(position).solve(limit, value_of))))
    return found[0] or "unsettled", taken


def reviews() -> Iterator[Row]:
    found = []
    taken = timed(lambda: found.append(ttt_fast.review(GAME, size="15x15")))
    settled = sum(move.blunder is not None for move in found[0].moves)
    yield Row(f"`review`, a 15x15 game of {len(found[0].moves)} moves", f"{settled} moves", seconds(taken))
    for size in ("3x3", "4x4"):
        ttt_fast.simulate("win, block", size=size, n="1M", seed=1, out=f"{size}.parquet")
        ttt_fast.review(games="3x3.parquet")
        taken = timed(partial(ttt_fast.review, games=f"{size}.parquet"))
        yield Row(f"`review`, a million {size} games", "every move", seconds(taken))


def proved(what: str, limit: float, **position: Any) -> Row:
    found = []
    taken = timed(lambda: found.append(ttt_fast.best(**position, seconds=limit)))
    values = Counter(move.value or "unsettled" for move in found[0].moves)
    return Row(what, ", ".join(f"{value}: {count}" for value, count in values.items()), seconds(taken))


def rows() -> Iterator[Row]:
    ttt_fast.best(moves=OPEN_THREE, size="15x15", seconds=0.5)
    values, times = zip(*(settle(10, moves=moves, size="15x15") for moves in QUIET_WINS), strict=True)
    spread = f"median {seconds(statistics.median(times))}, most {seconds(max(times))}"
    yield Row(f"15x15, {len(times)} wins that need a quiet move", f"{values.count('win')} of them", spread)
    yield proved("15x15, a win by ten threats", 0.5, moves=TEN_THREATS, size="15x15")
    yield proved("15x15, facing an open three", 0.5, moves=OPEN_THREE, size="15x15")
    for size, k in (("5x5", 4), ("6x5", 4), ("7x4", 4), ("8x4", 4), ("6x6", 5), ("7x7", 5)):
        yield proved(f"empty {size}, k={k}", 60, size=size, k=k)
    value, taken = settle(60, size="9x4", k=4)
    yield Row("empty 9x4, k=4", f"a {value}", seconds(taken))
    yield from reviews()
