"""The smallest rule lists that never lose, or the strongest against one opponent."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ttt_fast.analysis.goals import PAYOFFS
from ttt_fast.analysis.matches import result_file
from ttt_fast.analysis.sampling import chosen_seed
from ttt_fast.analysis.searching.evolution import evolve
from ttt_fast.analysis.searching.exhaustive import cover
from ttt_fast.analysis.searching.findings import Search, Space
from ttt_fast.errors import InputError, TooLargeError, check_choice, check_range, check_seconds
from ttt_fast.game import Game, Size, read_sides
from ttt_fast.interrupts import one_question
from ttt_fast.notation.boards import read_position
from ttt_fast.players.loading import Strategy, players_of
from ttt_fast.players.player import MustBeAskedError
from ttt_fast.rules.parser import COUNTERS, MAX_CHANCES, known_name
from ttt_fast.rules.vocabulary import LOOK_AHEAD, RULES, rule_of
from ttt_fast.runtime.machine import thread_count
from ttt_fast.runtime.workers import open_workers
from ttt_fast.stopwatch import Stopwatch
from ttt_fast.storage.paths import PathLike

MAX_SIZE = MAX_CHANCES  # so that every list found parses
_USUAL_EXACT_SIZE = 4
VOCABULARY = (*RULES, "not", *COUNTERS)


@one_question()
def search(
    *,
    rules: str | Sequence[str] | None = None,
    max_size: int | None = None,
    item_size: int = 3,
    side: str = "both",
    against: Strategy | None = None,
    goal: str = "score",
    size: Size | None = None,
    k: int | None = None,
    seconds: float = 60,
    seed: int | None = None,
    out: PathLike | None = None,
    force: bool = False,
    threads: int | None = None,
    cluster: str | None = None,
) -> Search:
    """All the smallest unbeatable lists on 3x3, as "x", "o" or "both"; lists that play alike are given once.

    With `against`, the strongest lists by `goal` instead, followed by the strongest of each smaller size.
    On a larger board, or against a player that samples, it plays games for `seconds` and gives the strongest it found.
    `max_size` is 4 by default, and 8 when it plays. `rules` narrows the vocabulary: rule names, "not", "gt" and "lt".
    """
    start, seed = read_position(None, size, k), chosen_seed(seed)
    if start.game.size != "3x3" and against is None:
        raise TooLargeError(
            f"the search for unbeatable lists takes 3x3 only. On {start.game.size}, give --against STRATEGY."
        )
    check_range("the largest size", MAX_SIZE if max_size is None else max_size, 1, MAX_SIZE)
    check_range("the item size", item_size, 1, MAX_SIZE)
    check_choice("the goal", goal, PAYOFFS)
    check_seconds(seconds)
    thread_count(threads)
    space = Space(start, read_sides(side), _vocabulary(rules, start.game), max_size or MAX_SIZE, item_size)
    sampling = [word for word in space.vocabulary if word not in VOCABULARY and rule_of(word).samples]
    if sampling and against is None:
        raise InputError(
            f"{sampling[0]} samples its moves, so no list with it can be proved unbeatable. Give --against."
        )
    # A list is unbeatable just when it never loses to random play.
    (opponent,) = players_of(start, "random" if against is None else against, out=out)
    about: dict[str, Any] = {} if against is None else {"against": opponent.name, "goal": goal}
    with Stopwatch() as stopwatch, result_file(out, force, "strategies") as write:
        found = {}
        if start.game.size == "3x3" and not sampling:
            with suppress(MustBeAskedError):
                exact_space = space._replace(max_size=max_size or _USUAL_EXACT_SIZE)
                found = cover(exact_space, opponent.required_policy(), about.get("goal"))
        if not found:
            with open_workers(threads, cluster) as workers:
                found = evolve(space, opponent, goal, seconds, seed, workers)
        result = Search(size=start.game.size, k=start.game.k, **found | about, seconds=stopwatch.seconds())
        write(result, start, method=result.method, **about)
    return result


def _vocabulary(rules: str | Sequence[str] | None, game: Game) -> tuple[str, ...]:
    misfits = {name for name, rule in RULES.items() if rule.only_3x3 and game.size != "3x3"}
    if rules is None:
        left_out = misfits | {name for name, rule in RULES.items() if rule.needs_solution}
        return tuple(word for word in VOCABULARY if word not in left_out)
    given = {
        known_name(word.strip(), (*VOCABULARY, *LOOK_AHEAD))
        for word in (re.split(r"[,\n]", rules) if isinstance(rules, str) else rules)
        if word.strip()
    }
    looking_ahead = sorted(given.difference(VOCABULARY))
    if given & misfits:
        raise InputError(f"{min(given & misfits)!r} uses the magic square, so it is for 3x3 only, not {game.size}")
    if not given & RULES.keys() and not looking_ahead:
        raise InputError("--rules needs at least one rule's name, such as win")
    return tuple(word for word in (*RULES, *looking_ahead, "not", *COUNTERS) if word in given)
