"""The rule lists that a search found, and what it covered, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ttt_fast.analysis.goals import IN_WORDS
from ttt_fast.views.text.layout import Lines, table
from ttt_fast.views.verdicts import in_100, span
from ttt_fast.views.wording import one_line

if TYPE_CHECKING:
    from ttt_fast.analysis.search import Search


def search_text(result: Search) -> Lines:
    searched = result.searched
    sides = "as X and as O" if searched.side == "both" else f"as {searched.side.upper()}"
    if result.games:
        yield from _evolved(result, sides)
        return
    if result.against is not None:
        yield f"The strongest lists against {one_line(result.against)}, {sides}, by {IN_WORDS[result.goal or '']}"
        rows = ([f"{100 * (each.score or 0):+.4f}", each.size, each.rules] for each in result.strategies)
        yield from ["", *table(["in 100 games", "size", "rules"], rows), ""]
        yield f"No player of any kind can pass {100 * (result.best_possible or 0):+.4f}."
    elif result.strategies:
        yield from [f"The smallest lists that never lose {sides} have size {result.strategies[0].size}:", ""]
        yield from (f"  {each.rules}" for each in result.strategies)
    else:
        yield (
            f"No list up to size {searched.max_size} is unbeatable {sides}. "
            "A larger --max-size or --item-size may find one."
        )
    whole = "" if searched.item_size == searched.max_size else f" whose items are no larger than {searched.item_size}"
    yield from ["", f"Covered: every list up to size {searched.max_size}{whole}, of {', '.join(searched.rules)}."]
    yield (
        f"That is {searched.items:,} different items; {searched.lists:,} lists were weighed, "
        "and the rest ruled out by their beginnings."
    )
    yield "Lists that play alike are shown once."


def _evolved(result: Search, sides: str) -> Lines:
    top, searched = result.strategies[0], result.searched
    yield f"The strongest list found against {one_line(result.against or '')} is: {top.rules}"
    yield f"On {result.size}, k={result.k}, {sides}, by {IN_WORDS[result.goal or '']}; seed {result.seed}"
    rows = ([in_100(each.score or 0), span(each.interval or ()), each.size, each.rules] for each in result.strategies)
    yield from ["", *table(["in 100 games", "95% interval", "size", "rules"], rows), ""]
    yield f"The order is the search's. Each score is from {result.games:,} fresh games, which had no part in it."
    yield f"It tried {searched.lists:,} lists of up to size {searched.max_size}. A stronger one may exist."
