"""Every strategy against every other."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from ttt_fast import progress
from ttt_fast.analysis.results import Interval, Odds, Result, computed, optional, plain, sampled
from ttt_fast.analysis.sampling import Count, chosen_seed, read_count
from ttt_fast.errors import InputError, TooLargeError
from ttt_fast.game.game import Size
from ttt_fast.game.position import Position
from ttt_fast.game.reading import read_position
from ttt_fast.graph.odds import odds_by_length
from ttt_fast.graph.passes import Graph
from ttt_fast.graph.policy import Policy
from ttt_fast.graph.positions import Array
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.layers.layout import MAX_GRAPH_PLACES
from ttt_fast.players.loading import Strategy, players_of
from ttt_fast.players.player import Player
from ttt_fast.players.tabulation import must_be_asked
from ttt_fast.runtime.machine import thread_count
from ttt_fast.runtime.workers import Workers, open_workers
from ttt_fast.simulation.loop import Tally
from ttt_fast.simulation.run import new_run, tasks_of
from ttt_fast.stopwatch import Stopwatch
from ttt_fast.storage.paths import PathLike

MAX_STRATEGIES = 1000
_BYTES_A_PASS = 1 << 29


@dataclass(frozen=True, kw_only=True)
class Pairing:
    x: str
    o: str
    rates: Odds[float]
    counts: Odds[int] | None = optional()
    intervals: Odds[Interval] | None = optional()


@dataclass(frozen=True)
class Standing:
    strategy: str
    score: float  # wins minus losses: the mean over all opponents, itself included, and both sides


@dataclass(frozen=True, repr=False, kw_only=True)
class Tournament(Result):
    size: str
    k: int
    method: str
    games: int | None = optional()  # in each match
    seed: int | None = optional()
    seconds: float
    matches: tuple[Pairing, ...]
    standings: tuple[Standing, ...]

    def _rows(self) -> list[dict[str, Any]]:
        return list(plain(self.matches))


def tournament(
    *strategies: Strategy,
    size: Size | None = None,
    k: int | None = None,
    first: str | None = None,
    sample: bool = False,
    n: Count = 100_000,
    seed: int | None = None,
    out: PathLike | None = None,
    force: bool = False,
    threads: int | None = None,
    cluster: str | None = None,
    stream: str | None = None,
) -> Tournament:
    """Plays every ordered pair, self-play included: exactly on up to 20 cells, else or with `sample` `n` games a pair.

    `out` is a .parquet file for the matches.
    """
    if len(strategies) == 1 and isinstance(strategies[0], list | tuple):
        strategies = tuple(strategies[0])
    start, games, seed = read_position(None, size, k, first), read_count(n), chosen_seed(seed)
    if not strategies:
        raise InputError("a tournament needs one strategy or more")
    if len(strategies) > MAX_STRATEGIES:
        raise TooLargeError(f"a tournament takes at most {MAX_STRATEGIES:,} strategies, not {len(strategies):,}")
    thread_count(threads)
    players = players_of(start, *strategies, out=out)
    sample = sample or start.game.cells > MAX_GRAPH_PLACES or not all(player.policy for player in players)
    if cluster is not None and not sample:
        raise InputError(
            f"a tournament on {start.game.size} is exact and runs here; add --sample to play it on the cluster"
        )
    names = _names([player.name for player in players])
    about: dict[str, Any] = {"method": "simulation", "games": games, "seed": seed} if sample else {"method": "exact"}
    with Stopwatch() as stopwatch, ExitStack() as stack:
        if out is not None:
            from ttt_fast.storage.parquet import new_footer, table_file  # imports pyarrow

            write = stack.enter_context(table_file(out, force, new_footer("matches", start, strategies=names, **about)))
        if sample:
            workers = stack.enter_context(open_workers(threads, cluster))
            figures = [*map(sampled, _played(start, players, games, seed, stream, workers))]
        else:
            figures = [
                {"rates": computed(odds)["rates"]}
                for odds in _exact(start, [player.required_policy() for player in players]).tolist()
            ]
        margins = np.array([each["rates"].x - each["rates"].o for each in figures]).reshape(len(names), -1)
        scores = ((margins.mean(1) - margins.mean(0)) / 2).tolist()
        result = Tournament(
            size=start.game.size,
            k=start.game.k,
            **about,
            seconds=stopwatch.seconds(),
            matches=tuple(
                Pairing(x=x, o=o, **each) for (x, o), each in zip(product(names, names), figures, strict=True)
            ),
            standings=tuple(sorted(map(Standing, names, scores), key=lambda standing: -round(standing.score, 12))),
        )
        if out is not None:
            write(result.to_arrow())
    return result


def _names(given: list[str]) -> list[str]:
    """A name that comes again is numbered. Bytes of a file's name that are not UTF-8 are escaped, for Parquet."""
    given = [name.encode(errors="backslashreplace").decode() for name in given]
    return [f"{name} ({given[:i].count(name) + 1})" if name in given[:i] else name for i, name in enumerate(given)]


def _exact(start: Position, policies: Sequence[Policy]) -> Array:
    """[match, outcome]. As many matches share a pass as fit, and a pass asks each policy once."""
    matches = list(product(policies, policies))
    odds, whole = np.zeros((len(matches), 3)), Graph(start, policies)
    # Where one pass cannot take them all, the symmetric matches get the smaller, folded graph.
    is_split = 8 * whole.widest_pair * len(matches) > _BYTES_A_PASS
    folds = np.array([is_split and x.symmetric and o.symmetric for x, o in matches])
    with progress.task("Matches", len(matches)) as advance:
        for graph, numbers in ((whole, np.flatnonzero(~folds)), (Graph(start), np.flatnonzero(folds))):
            at_once = max(_BYTES_A_PASS // (8 * graph.widest_pair), 1)
            for first in range(0, len(numbers), at_once):
                some = numbers[first : first + at_once]
                odds[some] = odds_by_length(graph, [matches[number] for number in some], np.float64).sum(1)
                advance(len(some))
    return odds


def _played(
    start: Position, players: Sequence[Player], games: int, seed: int, stream: str | None, workers: Workers
) -> Words:
    """[match, outcome]. Every match has the same seed, so `simulate` with that seed plays any of them again."""
    matches = list(product(players, players))
    counts, is_asked = np.zeros((len(matches), 3), np.int64), np.array([must_be_asked(*match) for match in matches])
    owners = deque[int]()  # the match of each task that is under way

    def calls(numbers: Words, workers: Workers) -> Iterator[tuple[Callable[[range], Tally], range]]:
        """The tasks of all the matches make one queue, so no worker waits for a match to end."""
        for number in numbers:
            x, o = matches[number]
            run = new_run(start, x, o, seed, stream)
            for task in tasks_of(run, games, workers, len(numbers)):
                owners.append(number)
                yield run.tally, task

    groups = [(np.flatnonzero(~is_asked), workers)]
    if is_asked.any():
        groups.append((np.flatnonzero(is_asked), workers.for_python()))
    with progress.task("Playing", games * len(matches)) as advance:
        for numbers, their_workers in groups:
            with closing(their_workers.each(calls(numbers, their_workers))) as tallies:
                for tally in tallies:
                    counts[owners.popleft()] += tally.by_length.sum(0)
                    advance(int(tally.by_length.sum()))
    return counts
