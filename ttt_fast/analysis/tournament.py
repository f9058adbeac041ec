"""Every strategy against every other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ttt_fast.analysis.matches import REPEATS, Pairing, distinct_names, outcomes_of, result_file
from ttt_fast.analysis.results import Result, Rows, brief_table, optional, some_fields
from ttt_fast.analysis.sampling import Count, Sampler
from ttt_fast.analysis.statistics.standings import Standing, rank
from ttt_fast.errors import InputError, TooLargeError
from ttt_fast.game import Size
from ttt_fast.interrupts import one_question
from ttt_fast.kernels.base.keys import Words
from ttt_fast.notation.boards import Setting
from ttt_fast.players.loading import Strategy, identity, players_of
from ttt_fast.players.player import after_openings
from ttt_fast.stopwatch import Stopwatch
from ttt_fast.storage.paths import PathLike

MAX_STRATEGIES = 1000
Entrants = Strategy | Sequence[Strategy] | Mapping[str, Strategy]


@dataclass(frozen=True, repr=False, kw_only=True)
class Tournament(Result):
    size: str
    k: int
    variant: str | None = optional()
    method: str
    games: int | None = optional()  # in each match
    seed: int | None = optional()
    openings: int | None = optional()
    against: tuple[str, ...] | None = optional()
    seconds: float
    matches: tuple[Pairing, ...]
    standings: tuple[Standing, ...]
    cycles: tuple[tuple[str, ...], ...] = ()

    def _rows(self) -> Rows:
        return Rows.of(Pairing, self.matches, *REPEATS)

    def _summaries(self) -> dict[str, Any]:
        return {"standings": brief_table((each.strategy, each.score) for each in self.standings)}


@one_question()
def tournament(
    *strategies: Entrants,
    size: Size | None = None,
    k: int | None = None,
    variant: str | None = None,
    first: str | None = None,
    sample: bool = False,
    exact: bool = False,
    n: Count = 100_000,
    seed: int | None = None,
    out: PathLike | None = None,
    force: bool = False,
    threads: int | None = None,
    cluster: str | None = None,
    stream: str | None = None,
    names: Sequence[str] | None = None,
    against: Entrants | None = None,
    openings: int = 0,
) -> Tournament:
    """Plays every ordered pair, self-play included: exactly where it can, else or with `sample` `n` games a pair.

    The strategies may also be one list, or one {name: strategy} dict. With `against`, each meets only those.
    Each game begins with `openings` random moves. `out` is a .parquet file for the matches.
    With `exact`, it is exact on any board where the positions that are reached fit, and is refused elsewhere.
    """
    entrants, given_names = _listed(strategies[0] if len(strategies) == 1 else strategies, names)
    opponents, opponent_names = _listed(() if against is None else against)
    start, sampler = (
        Setting(size, k, first, variant).position(),
        Sampler(sample, n, seed, threads, cluster, stream, never=exact),
    )
    if not entrants:
        raise InputError("a tournament needs one strategy or more")
    if (count := max(len(entrants), len(opponents))) > MAX_STRATEGIES:
        raise TooLargeError(f"a tournament takes at most {MAX_STRATEGIES:,} strategies, not {count:,}")
    everyone = list(entrants)
    for opponent, name in zip(opponents, opponent_names, strict=True):
        if identity(opponent) not in map(identity, everyone):
            everyone.append(opponent)
            given_names.append(name)
    identities = list(map(identity, everyone))
    met = sorted({identities.index(identity(opponent)) for opponent in opponents})
    players = [after_openings(player, start, openings) for player in players_of(start, *everyone, out=out)]
    names = distinct_names([name or player.name for name, player in zip(given_names, players, strict=True)])
    pairs = _pairs(len(everyone), len(entrants), met)
    with Stopwatch() as stopwatch, result_file(out, force, "matches", start) as write, sampler:
        outcomes = outcomes_of(start, players, pairs, sampler)
        is_exact = outcomes.counts is None
        if is_exact and cluster is not None:
            raise InputError(
                f"this tournament on {start.game.size} is exact and runs here; add --sample to play it on the cluster"
            )
        standings, cycles = rank(names, len(entrants), met, pairs, outcomes)
        result = Tournament(
            size=start.game.size,
            k=start.game.k,
            variant=start.game.variant,
            method=outcomes.method,
            games=None if is_exact else sampler.games,
            seed=None if is_exact else sampler.seed,
            openings=int(openings) or None,
            against=tuple(names[number] for number in met) or None,
            matches=tuple(outcomes.pairing(match, names[x], names[o]) for match, (x, o) in enumerate(pairs)),
            standings=standings,
            cycles=cycles,
            seconds=stopwatch.seconds(),
        )
        write(result, {"strategies": names} | some_fields(result, "method", "games", "seed", "openings", "against"))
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
