"""Exact work on only the positions that are reached, on all cores."""

import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from harness import TTT, Row, baseline, cost, in_turn, seconds, sooner, timed

import ttt_fast

LETTERS = {"weighted": "w", "win, block, liveliest": "l", "random": "r"}  # as reachable.c names them

# The sizes of the layers are not public, so this runs the pass itself.
MEASURED_PASS = """
import json, resource, sys
from ttt_fast.graph.odds import odds_by_length
from ttt_fast.graph.reachable import ReachableGraph
from ttt_fast.notation.boards import Setting
from ttt_fast.bots.loading import policies_of

def sizes(strategy, size, k):
    start = Setting(size, k, None).position()
    match = tuple(policies_of(start, strategy, strategy))
    graph = ReachableGraph(start, match)
    odds_by_length(graph, [match], graph.chances)
    return graph.sizes

def peak():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024

sizes("weighted", "5x5", 4)
print(json.dumps([peak(), sizes(sys.argv[1], sys.argv[2], int(sys.argv[3])), peak()]))
"""

PAIRING = """
LETTERS = "KAHALFBBIJCG.ICFGDDJLEHEK"
PAIRS = [(a, b) for a in range(25) for b in range(25) if a != b and LETTERS[a] == LETTERS[b]]

def choose(board, without=""):
    for a, b in PAIRS:
        if board[a] == "X" and board[b] == "." and LETTERS[a] != without:
            return b
    return board.index(".")
"""


def beside_c(x: str, o: str, side: int, k: int) -> Row:
    """Also checks our odds against the C's."""
    command, found = [baseline("reachable", side, side, k), LETTERS[x], LETTERS[o]], []

    def ours() -> float:
        result = ttt_fast.exact(x, o, size=side, k=k)
        found.append(list(result.rates))
        return result.seconds

    def theirs() -> float:
        figures = list(map(float, subprocess.check_output(command).split()))
        found.append(figures[:3])
        return figures[-1]

    our_time, their_time = in_turn(3, ours, theirs)
    assert all(abs(a - b) < 1e-10 for a, b in zip(*found[:2], strict=True))
    return sooner(f'`exact "{x}" "{o}"`, {side}x{side}, k={k}', our_time, "reachable.c", their_time)


def memory(strategy: str, size: str, k: int) -> Row:
    printed: list[bytes] = []
    command = [sys.executable, "-c", MEASURED_PASS, strategy, size, str(k)]
    taken = timed(lambda: printed.append(subprocess.check_output(command)))
    before, sizes, peak = json.loads(printed[0])
    each = (peak - before) / max(map(sum, pairwise(sizes)))
    what = f'`exact "{strategy}"`, {size}, k={k}: {sum(sizes):,} classes'
    return Row(
        what, f"{seconds(taken)}, {peak / 1e6:,.0f} MB", f"{each:.0f} bytes for each class of the two widest layers"
    )


def rows() -> Iterator[Row]:
    yield beside_c("weighted", "weighted", 5, 4)
    yield beside_c("weighted", "random", 5, 4)
    yield beside_c("weighted", "weighted", 6, 4)
    yield beside_c("win, block, liveliest", "win, block, liveliest", 6, 5)
    yield memory("weighted", "5x8", 5)
    Path("pairing.py").write_text(PAIRING)
    for what, call in (("a pairing", "choose"), ("that without one pair", "choose(without='E')")):
        command = [*TTT, "audit", f"pairing.py:{call}", "--size", "5x5", "--side", "o"]
        yield Row(f"`ttt audit` of {what}, a Python bot as O on 5x5", str(cost(*command)))
