"""Exact work and judging, on all cores."""

import json
import subprocess
from collections.abc import Iterator
from functools import partial
from typing import Any

from harness import TTT, Row, baseline, cost, in_turn, seconds, sooner, timed

import ttt_fast


def taken(question: Any, *arguments: Any, **options: Any) -> Any:
    return partial(timed, partial(question, *arguments, **options))


def beside_c(rows: int, columns: int, rounds: int) -> Iterator[Row]:
    """Also checks our figures against the C's."""
    program, size, last = baseline("layers", rows, columns, 4), f"{rows}x{columns}", dict[str, Any]()
    work = {
        "enumerate": partial(ttt_fast.enumerate, size=size),
        "exact": partial(ttt_fast.exact, "win, block", size=size),
        "c": lambda: subprocess.check_output([program]).split(),
    }
    times = in_turn(rounds, *(taken(lambda name: last.update({name: work[name]()}), name) for name in work))
    assert [last["enumerate"].positions, *last["enumerate"].counts] == [int(word) for word in last["c"][:4]]
    assert all(
        abs(ours - float(theirs)) < 1e-10 for ours, theirs in zip(last["exact"].rates, last["c"][4:7], strict=True)
    )
    yield sooner(f"`enumerate`, {size}", times[0], "layers.c", times[2])
    yield sooner(f'`exact "win, block"`, {size}', times[1], "layers.c", times[2])


def rows() -> Iterator[Row]:
    yield from beside_c(4, 4, 9)
    yield from beside_c(4, 5, 2)
    command, program = [*TTT, "exact", "win, block", "--size", "4x4", "--json"], baseline("layers", 4, 4, 4)
    ours, theirs = in_turn(
        9, lambda: json.loads(subprocess.check_output(command))["seconds"], taken(subprocess.check_output, [program])
    )
    yield sooner('`exact "win, block"`, 4x4, its `seconds` in a fresh process', ours, "layers.c", theirs)
    for table in ("positions", "classes"):
        (writing,) = in_turn(3, taken(ttt_fast.enumerate, size="4x4", table=table, out="table.parquet", force=True))
        yield Row(f"`enumerate --table {table}`, 4x4", seconds(writing))
    for strategy in ("win, block", "intermediate"):
        audit, exact = in_turn(
            3, *(taken(question, strategy, size="4x4") for question in (ttt_fast.audit, ttt_fast.exact))
        )
        yield sooner(f'`audit "{strategy}"`, 4x4, both sides', audit, "`exact`", exact)
    audit, exact = in_turn(
        3, *(lambda name=name: cost(*TTT, name, "win, block", "--size", "4x4").seconds for name in ("audit", "exact"))
    )
    yield sooner('`ttt audit "win, block" --size 4x4`', audit, "`ttt exact`", exact)
