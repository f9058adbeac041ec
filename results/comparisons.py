"""The parts of the report that compare strategies and boards."""

from decimal import Decimal
from itertools import combinations_with_replacement
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from tables import Fields, keep, table

import ttt_fast

PLAYERS = ["random", "intermediate", "weighted", "expert", "win, block, liveliest", "win, block, nearest"]
GAMES, GAMES_IN_CYCLES, GAMES_A_RUNG, GAMES_A_BOARD = 400, 10_000, 300, 20_000
ENDINGS = {"x": "X wins", "draw": "a draw", "o": "O wins"}
SIDES, KS = (3, 4, 5, 6, 8, 11, 15, 19), (3, 4, 5, 6)


def points(standing: Any) -> str:
    reach = max((abs(end - standing.points) for end in standing.points_interval or ()), default=0)
    return f"{standing.points:.3f}" + f" ± {reach:.3f}" * bool(reach)


def ratings() -> Fields:
    by_size, cycles = {}, []
    for size in ("3x3", "8x8", "15x15"):
        result = ttt_fast.tournament(*PLAYERS, "minimax-4", "strong", size=size, n=GAMES, seed=1)
        by_size[size] = {each.strategy: each for each in keep(f"tournament-{size}", result, picture=True).standings}
        found = ttt_fast.tournament(*PLAYERS, size=size, n=GAMES_IN_CYCLES, seed=1)
        mixture = ", ".join(f"`{each.strategy}` {each.nash:.0%}" for each in found.standings if each.nash > 0.005)
        chains = [" beats ".join(f"`{name}`" for name in (*cycle, cycle[0])) for cycle in found.cycles]
        cycles.append([size, "<br>".join(chains) or "none found", mixture])
    rows = (
        [f"`{name}`", *(text for each in by_size.values() for text in (points(each[name]), f"{each[name].elo:+.0f}"))]
        for name in by_size["15x15"]
    )
    return {
        "standings": table(["strategy", *(title for size in by_size for title in (size, "Elo"))], rows),
        "cycles": table(["board", "cycles", "the Nash mixture"], cycles),
        "games": f"{GAMES:,}",
        "games_in_cycles": f"{GAMES_IN_CYCLES:,}",
    }


def ladder(name: str, rule: str, numbers: tuple[int, ...]) -> str:
    rungs, scores = [f"{rule}-{number}" for number in numbers], []
    for size, k, opponent in (("3x3", 3, "perfect"), ("6x6", 4, "expert")):
        result = ttt_fast.tournament(rungs, against=opponent, size=size, k=k, n=GAMES_A_RUNG, seed=1)
        keep(f"{name}-{size}", result, picture=size != "3x3")
        scores.append({each.strategy: points(each) for each in result.standings})
    rows = ([f"`{rung}`", *(each[rung] for each in scores)] for rung in rungs)
    return table(["", "3x3, against `perfect`", "6x6 with k=4, against `expert`"], rows)


def strength() -> Fields:
    return {
        "playouts": ladder("playouts", "mcts", (10, 30, 100, 300, 1000, 3000)),
        "depths": ladder("depths", "minimax", (1, 2, 3, 4, 5, 6, 7)),
        "games_a_rung": f"{GAMES_A_RUNG:,}",
    }


def first_move() -> Fields:
    result = ttt_fast.sweep("win, block", size=list(SIDES), k=KS, n=GAMES_A_BOARD, seed=1)
    keep("first-move", result, picture=True)
    leads = {(row.size, row.k): f"{100 * (row.rates.x - row.rates.o):+.1f}" for row in result.rows}
    sizes = [f"{side}x{side}" for side in SIDES]
    rows = ([k, *(leads.get((size, k), "") for size in sizes)] for k in KS)
    return {"first_move": table(["k", *sizes], rows), "games_a_board": f"{GAMES_A_BOARD:,}"}


def connect_four() -> Fields:
    games = 100_000_000
    result = ttt_fast.simulate("win, block", variant="gravity", n=games, seed=1, by="opening")
    keep("connect-four", result, picture=True)
    rows = (
        [each.cell % 7 + 1, *(f"{rate:.2%}" for rate in each.rates), f"{100 * (each.rates.x - each.rates.o):+.1f}"]
        for each in result.groups
    )
    header = ["first column", "X wins", "draws", "O wins", "X's wins minus losses"]
    return {"connect_four": table(header, rows), "games_of_four": f"{games:,}"}


def depth_or_evaluation() -> Fields:
    games = 1000
    result = ttt_fast.sweep(
        "minimax-{depth}[mine2={w} mine3={w} theirs2=-{w} theirs3=-{w}]",
        "minimax-4[mine2=2 mine3=5 theirs3=-4 column4=3]",
        set=["depth=1:7", "w=0,1"],
        variant="gravity",
        openings=4,
        n=games,
        seed=1,
    )
    keep("depth-or-evaluation", result, picture=True)
    wins = {(row.depth, row.w): row.rates.x for row in result.rows}
    return {"shallow_wins": f"{wins[2, 1]:.0%}", "deep_wins": f"{wins[7, 0]:.0%}", "games_a_depth": f"{games:,}"}


def census() -> Fields:
    boards = [
        ttt_fast.enumerate(size=size, k=k)
        for size in combinations_with_replacement((3, 4, 5), 2)
        for k in range(2, size[1] + 1)
    ]
    layers = [
        {"size": each.size, "k": each.k} | {name: Decimal(n) if "counts" in name else n for name, n in layer.items()}
        for each in boards
        for layer in each.to_arrow().to_pylist()
    ]
    pq.write_table(pa.Table.from_pylist(layers), "census.parquet", compression="zstd")
    rows = (
        [each.size, each.k, *(f"{n:,}" for n in (each.positions, each.classes, sum(each.counts))), ENDINGS[each.winner]]
        for each in boards
    )
    return {"census": table(["board", "k", "positions", "up to symmetry", "games", "perfect play"], rows)}
