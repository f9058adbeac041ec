"""`compare`, `tournament`, `sweep` and `search`, on all cores."""

from collections.abc import Iterator
from statistics import median

from harness import TTT, Row, cost

import ttt_fast

TO_BEAT = "win, block, fork, block-fork, highest(liveliest)"


def settling() -> Row:
    """On 4x4 with k=3 hardly a game is drawn, which makes a margin hardest to settle."""
    a, b, board = "win, block", "7%: random, win, block", {"size": "4x4", "k": 3}
    found = [ttt_fast.compare(a, b, sample=True, seed=seed, **board) for seed in range(200)]
    games, right = [each.games for each in found], sum(each.better == "a" for each in found)
    return Row(
        f"`compare`, a true margin of {ttt_fast.compare(a, b, **board).margin:.3f}, with 200 seeds",
        f"right {right} times; {median(games):,.0f} games at the median, and {max(games):,} at most",
    )


def rows() -> Iterator[Row]:
    yield settling()
    names = ("intermediate", "weighted", "expert", "weighted-parity")
    thousand = [f"{tenths / 10}%: random, {name}" for tenths in range(250) for name in names]
    cost(*TTT, "tournament", *thousand[:40])
    for options in ("", " --json", " --out matches.parquet"):
        yield Row(
            f"`ttt tournament{options}` of 1,000 strategies, 3x3",
            str(cost(*TTT, "tournament", *thousand, *options.split())),
        )
    yield Row(
        "`ttt sweep` of 101 error rates, 3x3", str(cost(*TTT, "sweep", "{p}%: random, expert", "--set", "p=0:100:1"))
    )
    to_beat = ttt_fast.tournament(TO_BEAT, against="expert", size="8x8", n="1M", seed=1).standings[0]
    yield Row(f"`{TO_BEAT}` against `expert`, 8x8", "{:+.3f} to {:+.3f}".format(*to_beat.interval))
    for seed in (1, 2):
        found = ttt_fast.search(size="8x8", against="expert", seconds=60, seed=seed).strategies[0]
        yield Row(
            f"a minute's `search` there, seed {seed}: `{found.rules}`", "{:+.3f} to {:+.3f}".format(*found.interval)
        )
