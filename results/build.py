"""Rebuilds the report in this folder, or in the one given: README.md, its pictures and its tables.

    python results/build.py [FOLDER]

Every figure comes from ttt_fast, with fixed seeds. The words around them are in report.txt.
"""

import contextlib
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from comparisons import census, connect_four, depth_or_evaluation, first_move, ratings, strength
from tables import Fields, keep, table

import ttt_fast
from ttt_fast.game import new_game

RUNS, GAMES = 2000, 10_000
CORNERS, CENTRE, CORNER_OPENING = (0, 2, 6, 8), (4,), "X../.../..."
ROGERS_WORDS = "win, block, highest, lowest, parity, reverse-parity, gt, lt"


def by_cell(result: Any) -> dict[int, Any]:
    return {group.cell: group for group in result.groups}


def openings() -> Fields:
    def compared(name: str, cells: dict[int, str], figures: dict[str, Callable[[Any], float]], **start: str) -> str:
        exact = keep(f"{name}-exact", ttt_fast.exact(by="opening", **start), picture=not start)
        played = keep(f"{name}-simulated", ttt_fast.simulate(n="100M", seed=2010, by="opening", **start))
        few = ttt_fast.simulate(n=GAMES, seed=2010, by="opening", **start)
        rows = (
            [
                what,
                f"{place} ({cell})",
                *(f"{figure(by_cell(each)[cell].rates):.2%}" for each in (few, played, exact)),
                figure(by_cell(exact)[cell].fractions),
            ]
            for what, figure in figures.items()
            for cell, place in cells.items()
        )
        return table(["", "cell", f"{GAMES:,} games", "100M games", "exact", "as a fraction"], rows)

    figures = {
        "X wins": lambda odds: odds.x,
        "draws": lambda odds: odds.draw,
        "X's wins minus losses": lambda odds: odds.x - odds.o,
    }
    replies = {4: "centre", 8: "far corner", 1: "near edge", 5: "far edge", 2: "near corner"}
    ttt_fast.plot(ttt_fast.exact(start=CORNER_OPENING, by="opening"), "replies-exact.png", goal="safe", force=True)
    return {
        "openings": compared("openings", {0: "corner", 4: "centre", 1: "edge"}, figures),
        "replies": compared("replies", replies, {"X wins": figures["X wins"]}, start=CORNER_OPENING),
        "repeats": repeats(),
        "runs": f"{RUNS:,}",
    }


def repeats() -> str:
    """How often a run of the experiment's size names another cell than the exact odds do."""
    runs = [ttt_fast.simulate(n=GAMES, seed=seed, by="opening", threads=1).groups for seed in range(RUNS)]
    # Only the games of a run that opened on one corner say anything about the reply to it.
    replies = [
        ttt_fast.simulate(
            n=sum(groups[0].counts), seed=RUNS + seed, start=CORNER_OPENING, by="opening", threads=1
        ).groups
        for seed, groups in enumerate(runs)
    ]
    questions = [
        ("highest rate of wins", runs, lambda group: group.rates.x, CORNERS, "a corner"),
        ("most wins, by count", runs, lambda group: group.counts.x, CORNERS, "a corner"),
        ("highest rate of draws", runs, lambda group: group.rates.draw, CENTRE, "the centre"),
        ("wins minus losses", runs, lambda group: group.rates.x - group.rates.o, CENTRE, "the centre"),
        ("reply to cell 0 that leaves X the fewest wins", replies, lambda group: -group.rates.x, CENTRE, "the centre"),
    ]
    rows = (
        [question, answer, f"{sum(max(groups, key=key).cell not in right for groups in each) / RUNS:.1%}"]
        for question, each, key, right, answer in questions
    )
    return table(["best cell by", "the exact answer", "runs that name another"], rows)


def cells(numbers: Iterable[int]) -> str:
    return " ".join(map(str, numbers))


def mistakes(strategy: str) -> dict[str, Any]:
    """As O: one position for each class under symmetry."""
    classes: dict[str, Any] = {}
    for mistake in ttt_fast.audit(strategy, limit=1000).o.mistakes:
        flat = mistake.board.replace("/", "")
        if flat == max("".join(flat[cell] for cell in image) for image in new_game().symmetries):
            classes[mistake.board] = mistake
    return dict(sorted(classes.items(), reverse=True))


def blind_rules() -> Fields:
    names = ("weighted", "weighted-lowest", "weighted-parity", "expert")
    audits = {name: keep(f"audit-{name}", ttt_fast.audit(name, limit=300), picture=name != "expert") for name in names}
    losses = (
        [
            f"`{name}`",
            side.upper(),
            each.losing_games,
            each.losing_classes,
            each.worst_case_fraction,
            cells(each.examples[0]) if each.examples else "",
        ]
        for name, audit in audits.items()
        for side, each in (("x", audit.x), ("o", audit.o))
    )
    ways, lowest, parity = map(mistakes, names[:3])
    way_rows = (
        [
            f"`{board}`",
            cells(way.safe),
            *(cells(each[board].plays) if board in each else "mended" for each in (ways, lowest, parity)),
        ]
        for board, way in ways.items()
    )
    return {
        "losses": table(
            ["strategy", "as", "losing games", "up to symmetry", "worst-case chance", "a shortest loss"], losses
        ),
        "puzzle": cells(audits["weighted"].o.examples[0]),
        "way_count": len(ways),
        "ways": table(["position", "safe cells", *(f"`{name}` loses by" for name in names[:3])], way_rows),
        "mended": len(ways.keys() - lowest.keys()),
        "new_ways": len(lowest.keys() - ways.keys()),
        **smallest_lists(),
    }


def smallest_lists() -> Fields:
    rows = []
    for words, rules, largest in (("all", None, 4), ("the post's", ROGERS_WORDS, 6)):
        for side in ("x", "both"):
            found = ttt_fast.search(rules=rules, side=side, max_size=largest)
            for each in found.strategies:
                audit = ttt_fast.audit(each.rules)
                assert audit.x.unbeatable and (side == "x" or audit.o.unbeatable)
            lists = "<br>".join(f"`{each.rules}`" for each in found.strategies)
            rows.append(
                [
                    words,
                    "X" if side == "x" else "X and O",
                    *([found.searched.max_size, lists] if lists else [f"over {largest}", "none found"]),
                ]
            )
    trap = ttt_fast.best(moves=[0, 4, 5])
    return {
        "lists": table(["vocabulary", "unbeatable as", "size", "the smallest lists"], rows),
        "only_reply": cells(ttt_fast.best(moves=[0], goal="safe").best),
        "trap": trap.board,
        "trap_losses": " and ".join(map(str, sorted(move.cell for move in trap.moves if move.value == "loss"))),
    }


def build(folder: Path) -> None:
    words = Path(__file__).with_name("report.txt").read_text()
    with contextlib.chdir(folder):
        fields = openings() | blind_rules() | ratings() | strength() | first_move() | census() | connect_four()
        fields |= depth_or_evaluation()
        Path("README.md").write_text(words.format(**fields))


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
