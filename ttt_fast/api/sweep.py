"""One match for each value of a setting, or for each board."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import fields
from itertools import product
from typing import Any

import numpy as np

from ttt_fast.bots.loading import Strategy
from ttt_fast.errors import InputError, TooLargeError, warn
from ttt_fast.files.paths import PathLike
from ttt_fast.game import Position, read_size, usual_size
from ttt_fast.matches.options import Count, MatchOptions
from ttt_fast.matches.outcomes import distinct_names, exact_outcomes
from ttt_fast.matches.rounds import played_outcomes
from ttt_fast.matches.templates import MAX_ROWS, Given, Settings, Template, check_all_used, read_values, settings_in
from ttt_fast.notation.boards import Setting
from ttt_fast.players.player import Player, check_openings
from ttt_fast.results.base import some_fields, unusual_first
from ttt_fast.results.matches import REPEATS, Pairing, Row, Sweep, Value
from ttt_fast.results.saving import result_file
from ttt_fast.runtime.interrupts import one_question
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.simulation.openings import GivenOpenings, read_openings

_USUAL_GAMES = 100_000


@one_question()
def sweep(
    x: Strategy = "intermediate",
    o: Strategy | None = None,
    *,
    set: Settings = (),
    size: Any = None,
    k: Any = None,
    variant: str | None = None,
    first: str | None = None,
    sample: bool = False,
    exact: bool = False,
    n: Count | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    force: bool = False,
    threads: int | None = None,
    cluster: str | None = None,
    openings: GivenOpenings = 0,
    zero_based: bool = False,
) -> Sweep:
    """Plays `x` against `o` (by default, itself) for each combination of values: exactly where it can, else `n` games.

    `set` is {"p": values} or "p=0:100:10", and fills {p} in either strategy, or a function's argument `p`.
    `n` is by default 100,000. `size` and `k` may be lists. `out` is a .parquet or .csv file for the rows.
    With `exact`, it is exact on any board where the positions that are reached fit, and is refused elsewhere.
    `openings` and `zero_based` are as in `simulate`. A list of openings is read anew for each board.
    """
    given = settings_in(set, "p=0:100:10 or d=1,2,4")
    templates = Template(x, given), Template(x if o is None else o, given)
    settings = {
        name: read_values(values, any(each.takes(name) and each.fills_as_typed for each in templates))
        for name, values in given.items()
    }
    starts, games = _starts(size, k, first, variant), _USUAL_GAMES if n is None else n
    options = MatchOptions(starts[0], games, seed, threads, cluster, out, sample=sample, exact=exact)
    openings_at = {start: read_openings(openings, start, out, zero_based) for start in starts}
    for start in starts:
        check_openings(start, openings_at[start].random_moves)
    _check_names(settings)
    check_all_used(settings, templates)
    for template in templates:
        template.check_spared(out)
    if (count := len(starts) * math.prod(map(len, settings.values()))) > MAX_ROWS:
        raise TooLargeError(f"a sweep has at most {MAX_ROWS:,} matches, not {count:,}")
    combinations = [dict(zip(settings, values, strict=True)) for values in product(*settings.values())]
    strategies = [template.filled(values) for values in combinations for template in templates]
    with Stopwatch() as stopwatch, result_file(out, force, "sweep", starts[0]) as write, options:
        rows: list[Row] = []
        for start in starts:
            options.openings = openings_at[start]
            with one_question():
                matches = _matches(start, options.players(start, *strategies), options)
            rows += (_row(values, start, match) for values, match in zip(combinations, matches, strict=True))
        options.note_if_unused(n=n, seed=seed)
        is_sampled = any(row.counts for row in rows)
        result = Sweep(
            x=distinct_names([templates[0].name])[0],
            o=distinct_names([templates[1].name])[0],
            names=tuple(settings),
            variant=starts[0].game.variant,
            first=unusual_first(starts[0]),
            games=options.games if is_sampled else None,
            seed=options.seed if is_sampled else None,
            **options.openings_fields(),
            seconds=stopwatch.seconds(),
            rows=tuple(rows),
        )
        write(result, some_fields(result, "x", "o", "games", "seed", "openings", "listed_openings"))
    return result


def _starts(size: Any, k: Any, first: str | None, variant: str | None) -> list[Position]:
    """A k that is too long for some of the sizes is left out there."""
    if isinstance(size, list | tuple) and len(size) == 2 and all(isinstance(side, int) for side in size):
        if isinstance(size, list):
            raise InputError(
                f'size={size} could be one board or two: write "{size[0]}x{size[1]}", or "{size[0]},{size[1]}"'
            )
        size = [size]
    given: list[Any] = size if isinstance(size, list) else _values_in(usual_size(variant) if size is None else size)
    sizes = list(map(read_size, given))
    wanted: list[tuple[Any, Any]] = list(product(sizes, [None] if k is None else _values_in(k)))
    too_long = [(size, k) for size, k in wanted if isinstance(k, int) and max(size) < k <= max(map(max, sizes))]
    for (rows, columns), k in too_long:
        warn(f"k={k} does not fit on {rows}x{columns}, and is left out there")
    return [Setting(size, k, first, variant).position() for size, k in wanted if (size, k) not in too_long]


def _values_in(given: Any) -> list[Value]:
    return [each.value for each in read_values(given)]


def _check_names(names: Iterable[str]) -> None:
    for name in names:
        if name in (each.name for each in fields(Row)) or name.startswith(("rates_", "counts_", "intervals_")):
            lists = ". --size and -k take lists of their own" if name in ("size", "k") else ""
            raise InputError(f"a row already has a field named {name}, so --set needs another name{lists}")


def _matches(start: Position, players: Sequence[Player], options: MatchOptions) -> list[Pairing]:
    """Of the first two players, of the next two, and so on. Those with a player that samples are judged apart."""
    pairs = np.arange(len(players)).reshape(-1, 2)
    samples = np.array([not (players[x].policy and players[o].policy) for x, o in pairs])
    found = {}
    for group in (pairs[~samples], pairs[samples]):
        if len(group):
            outcomes = exact_outcomes(start, players, group, options) or played_outcomes(start, players, group, options)
            for match, (x, o) in enumerate(group):
                found[x] = outcomes.pairing(match, players[x].name, players[o].name)
    return [found[x] for x, _ in pairs]


def _row(values: dict[str, Given], start: Position, match: Pairing) -> Row:
    return Row(
        _values=tuple((name, each.value) for name, each in values.items()),
        size=start.game.size,
        k=start.game.k,
        method="simulation" if match.counts else "exact",
        **some_fields(match, "rates", "counts", "intervals", *REPEATS),
    )
