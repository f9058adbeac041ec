"""Every strategy against every other."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ttt_fast.analysis.matches import Pairing, distinct_names, exact_outcomes, played_outcomes, result_file
from ttt_fast.analysis.results import Result, brief_table, optional, plain
from ttt_fast.analysis.sampling import Count, chosen_seed, read_count
from ttt_fast.analysis.statistics.standings import Standing, rank
from ttt_fast.errors import InputError, TooLargeError, check_range
from ttt_fast.game import Size
from ttt_fast.interrupts import one_question
from ttt_fast.kernels.base.keys import Words
from ttt_fast.notation.boards import read_position
from ttt_fast.players.loading import Strategy, players_of
from ttt_fast.players.player import after_openings
from ttt_fast.runtime.machine import thread_count
from ttt_fast.runtime.workers import open_workers
from ttt_fast.stopwatch import Stopwatch
from ttt_fast.storage.paths import PathLike

MAX_STRATEGIES = 1000
Strategies = Strategy | Sequence[Strategy] | Mapping[str, Strategy]


@dataclass(frozen=True, repr=False, kw_only=True)
class Tournament(Result):
    size: str
    k: int
    method: str
    games: int | None = optional()  # in each match
    seed: int | None = optional()
    openings: int | None = optional()
    against: tuple[str, ...] | None = optional()
    seconds: float
    matches: tuple[Pairing, ...]
    standings: tuple[Standing, ...]
    cycles: tuple[tuple[str, ...], ...] = ()

    def _rows(self) -> Iterable[dict[str, Any]]:
        return map(plain, self.matches)

    def _summaries(self) -> dict[str, Any]:
        return {"standings": brief_table((each.strategy, each.score) for each in self.standings)}


@one_question()
def tournament(
    *strategies: Strategies,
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
    names: Sequence[str] | None = None,
    against: Strategies | None = None,
    openings: int = 0,
) -> Tournament:
    """Plays every ordered pair, self-play included: exactly where it can, else or with `sample` `n` games a pair.

    The strategies may also be one list, or one {name: strategy} dict. With `against`, each meets only those.
    Each game begins with `openings` random moves. `out` is a .parquet file for the matches.
    """
    entrants, given_names = _listed(strategies[0] if len(strategies) == 1 else strategies, names)
    opponents, opponent_names = _listed(() if against is None else against)
    start, games, seed = read_position(None, size, k, first), read_count(n), chosen_seed(seed)
    if not entrants:
        raise InputError("a tournament needs one strategy or more")
    if (count := max(len(entrants), len(opponents))) > MAX_STRATEGIES:
        raise TooLargeError(f"a tournament takes at most {MAX_STRATEGIES:,} strategies, not {count:,}")
    check_range("the number of opening moves", openings, 0, start.game.cells - 1)
    thread_count(threads)
    everyone = list(entrants)
    for opponent, name in zip(opponents, opponent_names, strict=True):
        if opponent not in everyone:
            everyone.append(opponent)
            given_names.append(name)
    met = sorted(set(map(everyone.index, opponents)))
    players = [after_openings(player, openings) for player in players_of(start, *everyone, out=out)]
    names = distinct_names([name or player.name for name, player in zip(given_names, players, strict=True)])
    pairs = _pairs(len(everyone), len(entrants), met)
    with Stopwatch() as stopwatch, result_file(out, force, "matches") as write:
        outcomes = None if sample else exact_outcomes(start, players, pairs)
        if outcomes and cluster is not None:
            raise InputError(
                f"this tournament on {start.game.size} is exact and runs here; add --sample to play it on the cluster"
            )
        about: dict[str, Any] = (
            {"method": "exact"} if outcomes else {"method": "simulation", "games": games, "seed": seed}
        )
        if not outcomes:
            with open_workers(threads, cluster) as workers:
                outcomes = played_outcomes(start, players, pairs, games, seed, stream, workers)
        about |= {"openings": int(openings) or None, "against": tuple(names[number] for number in met) or None}
        standings, cycles = rank(names, len(entrants), met, pairs, outcomes)
        matches = (
            Pairing(x=names[x], o=names[o], **each) for x, o, each in zip(*pairs.T, outcomes.figures(), strict=True)
        )
        result = Tournament(
            size=start.game.size,
            k=start.game.k,
            **about,
            matches=tuple(matches),
            standings=standings,
            cycles=cycles,
            seconds=stopwatch.seconds(),
        )
        write(result, start, strategies=names, **about)
    return result


def _listed(given: Any, names: Sequence[str] | None = None) -> tuple[list[Strategy], list[str | None]]:
    """The strategies, and the name that each was given, if any."""
    if isinstance(given, Mapping):
        given, names = list(given.values()), list(given) if names is None else names
    strategies = list(given) if isinstance(given, list | tuple) else [given]
    if names is None:
        return strategies, [None] * len(strategies)
    texts = [str(name).strip() for name in (names.split(",") if isinstance(names, str) else names)]
    if len(texts) != len(strategies):
        raise InputError(f"give one name for each strategy: there are {len(texts)} for {len(strategies)}")
    if wrong := [text for text in texts if not text or texts.count(text) > 1]:
        raise InputError(f"the name {wrong[0]!r} is given twice" if wrong[0] else "a name cannot be empty")
    return strategies, list(texts)


def _pairs(everyone: int, entrants: int, opponents: list[int]) -> Words:
    """[match]: X's number and O's."""
    meet = np.zeros((everyone, everyone), np.bool_)
    meet[:entrants, opponents or slice(None)] = True
    return np.argwhere(meet | meet.T)
