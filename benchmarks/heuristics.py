"""Users' own heuristics: `score[...]`, compiled bots and `tune`. One thread, unless a row says otherwise."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numba
import numpy as np
from harness import Row, baseline, faster, in_turn, output, rates_in_turn, timed
from playing import c_speed, speed

import ttt_fast

ROUNDS = 15
LINES = "mine0=1 mine1=4 mine2=20 mine3=150 mine4=1000000 theirs1=3 theirs2=16 theirs3=120 theirs4=20000"
THREES = ".XX*. .X*X. .XX.*. .X.X*. .X*.X."
SHAPES = f"XXXX* XXX*X XX*XX .XXX*. .XX*X. {THREES}".split()
FOUR_WEIGHTS = "win, block, score[mine0=1 mine1=4 theirs1=3 mine2={a} mine3={b} theirs2={c} theirs3={d}]"
TEXTBOOK = "mine2=2 mine3=5 theirs3=-4 column4=3"


def scoring(terms: str) -> str:
    return f"10%: random, score[{terms}]"


def moves_a_second(strategy: str, size: str, games: int) -> float:
    played = ttt_fast.simulate(strategy, size=size, n=games, threads=1, by="length")
    return played.mean_length * games / played.seconds


def scores() -> Iterator[Row]:
    """Also checks our rates against the C's."""
    for side, games in ((9, 20_000), (15, 15_000)):
        size, program = f"{side}x{side}", baseline("score", side, side, 5)
        rates = ttt_fast.simulate(scoring(LINES), size=size, n=400_000).rates
        assert np.allclose(rates, output(program, 400_000)[:3], atol=0.005)
        ours, theirs = rates_in_turn(
            ROUNDS, partial(speed, scoring(LINES), games, size=size), partial(c_speed, program, games)
        )
        yield faster(f"line counts, {size}", ours, "score.c", theirs)
    weights = [10**6] * 3 + [5000] * 2 + [300] * 5
    twenty = " ".join(
        f"{shape}={weight} {shape.replace('X', 'O')}={weight // 2}"
        for shape, weight in zip(SHAPES, weights, strict=True)
    )
    for size in ("9x9", "15x15"):
        ours, theirs = rates_in_turn(
            ROUNDS, *(partial(moves_a_second, scoring(terms), size, 10_000) for terms in (twenty, LINES))
        )
        rates = (f"{each / 1e6:.3g}M moves/s" for each in (ours, theirs))
        yield Row(f"twenty shapes, {size}", next(rates), f"line counts: {next(rates)}", f"{ours / theirs:.2f}")


def any_open_cell(board: np.ndarray) -> int:
    return np.random.choice(np.flatnonzero(board == 0))


def most_neighbours(board: np.ndarray) -> int:
    best, most = 0, -1
    for row in range(board.shape[0]):
        for column in range(board.shape[1]):
            if board[row, column] == 0:
                around = np.count_nonzero(board[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2])
                if around > most:
                    best, most = row * board.shape[1] + column, around
    return best


def first_open_cell(board: np.ndarray) -> int:
    """As short as a bot can be."""
    cell = 0
    while board.flat[cell]:
        cell += 1
    return cell


def bare_loop(bot: Any, boards: np.ndarray) -> Callable[[], int]:
    """It gets the boards by their address, as our loop does, so that no references are counted."""
    compiled, shape = numba.njit(bot, boundscheck=True), boards.shape

    @numba.cfunc("int64(voidptr)")
    def ask(address: int) -> int:
        total = 0
        for board in numba.carray(address, shape, np.int8):
            total += compiled(board)
        return total

    return lambda: ask.ctypes(boards.ctypes.data)


def own_share(bot: Any, games: int) -> Row:
    """Its own time is that of a bare compiled loop that asks it about the same boards."""
    play = partial(ttt_fast.simulate, ttt_fast.jit(bot), size="9x9", n=games, seed=1, openings=2, threads=1)
    play(out="games.parquet", force=True)
    boards = np.concatenate([boards for boards, _, _ in ttt_fast.replay("games.parquet")])
    boards = boards[np.count_nonzero(boards, (1, 2)) >= 2]
    whole, own = in_turn(ROUNDS, lambda: play().seconds, partial(timed, bare_loop(bot, boards)))
    return faster(f"the compiled bot `{bot.__name__}`, 9x9", games / whole, "its own code alone", games / own)


def rows() -> Iterator[Row]:
    yield from scores()
    for bot, games in ((first_open_cell, 20_000), (any_open_cell, 5000), (most_neighbours, 1000)):
        yield own_share(bot, games)
    work = partial(speed, ttt_fast.jit(any_open_cell), 40_000, size="9x9")
    two, one = rates_in_turn(9, *(partial(work, threads=threads) for threads in (2, 1)))
    yield faster("`any_open_cell` on two threads", two, "one", one)


def margin(strategy: str, against: str, games: int, **options: Any) -> str:
    (found,) = ttt_fast.tournament(strategy, against=against, n=games // 2, seed=1, **options).standings
    return f"{found.score:+.3f} ± {found.interval[1] - found.score:.3f}, in {games:,} games"


def strengths() -> Iterator[Row]:
    question = {"against": "potential", "size": "9x9", "openings": 4}
    by_hand = FOUR_WEIGHTS.format(a=20, b=150, c=16, d=120)
    yield Row("four weights as score.c has them, 9x9", "`potential`", margin(by_hand, games=400_000, **question))
    for seed in (1, 2, 3):
        ranges = dict.fromkeys("abcd", (0, 1000))
        tuned = ttt_fast.tune(FOUR_WEIGHTS, set=ranges, seconds=20, threads=1, seed=seed, **question).strategy
        found = margin(tuned, games=400_000, **question)
        yield Row(f"those four after 20 s of `tune`, seed {seed}", "`potential`", found)
    for openings in (2, 4, 8):
        found = margin("tuned", "strong", 20_000, size="15x15", openings=openings)
        yield Row(f"`tuned`, 15x15, after {openings} random moves", "`strong`", found)
    found = margin("tuned-four", f"minimax-6[{TEXTBOOK}]", 20_000, variant="gravity", openings=6)
    yield Row("`tuned-four`, after 6 random moves", f"`minimax-6[{TEXTBOOK}]`", found)
    as_deep = "win, block, forcing-10, potential(minimax-6)"
    yield Row("`tuned`, 15x15, after 4", f"`{as_deep}`", margin("tuned", as_deep, 20_000, size="15x15", openings=4))
