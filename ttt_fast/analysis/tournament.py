"""Every strategy against every other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ttt_fast.analysis.forfeits import conduct_of, is_out
from ttt_fast.analysis.matches import (
    REPEATS,
    Pairing,
    distinct_names,
    has_bot,
    match_file,
    note_unless_timed,
    outcomes_of,
)
from ttt_fast.analysis.results import Result, Rows, brief_table, optional, some_fields, unusual_first
from ttt_fast.analysis.sampling import Count, Sampler
from ttt_fast.analysis.statistics.standings import Standing, rank
from ttt_fast.errors import InputError, TooLargeError, check_choice, notices, warn
from ttt_fast.game import Size
from ttt_fast.interrupts import one_question
from ttt_fast.kernels.base.keys import Words
from ttt_fast.notation.boards import Setting
from ttt_fast.players.bots.loader import BotLoader
from ttt_fast.players.conduct import read_limits
from ttt_fast.players.entrants import entrants_in
from ttt_fast.players.loading import Strategy, identity, players_of
from ttt_fast.players.player import Player, after_openings
from ttt_fast.simulation.openings import GivenOpenings, read_openings
from ttt_fast.stopwatch import Stopwatch
from ttt_fast.storage.paths import CSV, SGF, PathLike, file_format

MAX_STRATEGIES = 1000
_USUAL_GAMES, _USUAL_GAMES_OF_STRANGERS = 100_000, 2000
Entrants = Strategy | Sequence[Strategy] | Mapping[str, Strategy]


@dataclass(frozen=True, kw_only=True)
class JudgedStanding(Standing):
    """Where faults are forfeits. Its further fields are those of a PlayerRecord."""

    forfeits: float
    fault: str | None
    seconds_per_move: float | None
    out: bool


@dataclass(frozen=True, repr=False, kw_only=True)
class Tournament(Result):
    size: str
    k: int
    variant: str | None = optional()
    first: str | None = optional()  # "o", if O moves first
    method: str
    why_sampled: dict[str, str] | None = optional()  # for each player that kept it from being exact
    games: int | None = optional()  # in each match
    seed: int | None = optional()
    openings: int | None = optional()
    listed_openings: int | None = optional()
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
    n: Count | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    force: bool = False,
    threads: int | None = None,
    cluster: str | None = None,
    names: Sequence[str] | None = None,
    against: Entrants | None = None,
    openings: GivenOpenings = 0,
    forfeit: bool = False,
    move_seconds: float | None = None,
    table: str | None = None,
) -> Tournament:
    """Plays every ordered pair, self-play included: exactly where it can, else or with `sample` `n` games a pair.

    The strategies may also be one list, or one {name: strategy} dict. With `against`, each meets only those.
    A pattern such as "subs/*.py:choose" enters each file. `n` is by default 100,000, or 2,000 with `forfeit`.
    `out` is a .parquet or .csv file for the `table`, "matches" or "standings"; or a .sgf file for the games.
    `openings`, `forfeit` and `move_seconds` are as in `simulate`.
    With `exact`, it is exact on any board where the positions that are reached fit, and is refused elsewhere.
    """
    entrants, given_names = _listed(strategies[0] if len(strategies) == 1 else strategies, names)
    opponents, opponent_names = _listed(() if against is None else against)
    start, limits = Setting(size, k, first, variant).position(), read_limits(forfeit, move_seconds)
    begun = read_openings(openings, start, out)
    games = (_USUAL_GAMES_OF_STRANGERS if limits.forfeit else _USUAL_GAMES) if n is None else n
    sampler = Sampler(sample, games, seed, threads, cluster, exact, begun.listed, limits.forfeit)
    _check_table(table, out)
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
    loaded = players_of(start, *everyone, out=out, loader=BotLoader(limits, sampler.seed))
    _check_loaded(loaded[len(entrants) :])
    note_unless_timed(loaded, move_seconds)
    players = [after_openings(player, start, begun.random_moves) for player in loaded]
    names = distinct_names([name or player.name for name, player in zip(given_names, players, strict=True)])
    pairs = _pairs(len(everyone), len(entrants), met)
    with Stopwatch() as stopwatch, match_file(out, force, table or "matches", start, names, sampler) as write, sampler:
        outcomes = outcomes_of(start, players, pairs, sampler)
        is_exact = outcomes.counts is None
        sampler.note_if_unused(n=n, seed=None if has_bot(loaded) else seed)
        standings, cycles = rank(names, len(entrants), met, pairs, outcomes, np.array([*map(is_out, players)]))
        if limits.forfeit:
            conducts = {name: conduct_of(players[at], outcomes.forfeits_of(pairs, at)) for at, name in enumerate(names)}
            standings = tuple(JudgedStanding(**vars(each), **conducts[each.strategy]) for each in standings)
            for name in names[len(entrants) :]:
                if fault := conducts[name]["fault"]:
                    warn(f"the opponent {name} forfeited games, which count as the entrants' wins: {fault}")
        result = Tournament(
            size=start.game.size,
            k=start.game.k,
            variant=start.game.variant,
            first=unusual_first(start),
            method=outcomes.method,
            why_sampled={names[at]: why for at, why in sampler.why_not_exact.items()} or None,
            games=None if is_exact else sampler.games,
            seed=None if is_exact else sampler.seed,
            openings=int(begun.random_moves) or None,
            listed_openings=len(begun.listed) or None,
            against=tuple(names[number] for number in met) or None,
            matches=tuple(outcomes.pairing(match, names[x], names[o]) for match, (x, o) in enumerate(pairs)),
            standings=standings,
            cycles=cycles,
            seconds=stopwatch.seconds(),
        )
        about = some_fields(result, "method", "games", "seed", "openings", "listed_openings", "against")
        write(Rows.of(type(standings[0]), standings) if table == "standings" else result, {"strategies": names} | about)
    if out is not None and table is None and file_format(out) == CSV:
        notices.warning("Note: %s has a row for each match. With --table standings it has one for each entrant", out)
    return result


def _check_loaded(opponents: Sequence[Player]) -> None:
    """One that is not an entrant has no standing to show that it is out, and would give every entrant full marks."""
    for opponent in opponents:
        if opponent.conduct and opponent.conduct.why_out:
            raise InputError(opponent.conduct.why_out)


def _check_table(table: str | None, out: PathLike | None) -> None:
    if table is not None:
        check_choice("the table", table, ("matches", "standings"))
        if out is None or file_format(out) == SGF:
            raise InputError("--table says what --out holds, so it needs --out FILE.parquet or --out FILE.csv")


def _listed(given: Any, names: Sequence[str] | None = None) -> tuple[list[Strategy], list[str | None]]:
    """The strategies, and the name that each was given, if any."""
    if isinstance(given, Mapping):
        given, names = list(given.values()), list(given) if names is None else names
    strategies = list(given) if isinstance(given, list | tuple) else [given]
    entered: list[tuple[Strategy, str | None]] = []
    for strategy in strategies:
        matched = entrants_in(strategy)
        entered += matched.items() if matched else [(strategy, None)]
    if names is None:
        return [strategy for strategy, _ in entered], [name for _, name in entered]
    texts = [str(name).strip() for name in (names.split(",") if isinstance(names, str) else names)]
    if len(texts) != len(entered):
        raise InputError(f"give one name for each strategy: there are {len(texts)} for {len(entered)}")
    if wrong := [text for text in texts if not text or texts.count(text) > 1]:
        raise InputError(f"the name {wrong[0]!r} is given twice" if wrong[0] else "a name cannot be empty")
    return [strategy for strategy, _ in entered], list(texts)


def _pairs(everyone: int, entrants: int, opponents: list[int]) -> Words:
    """[match]: X's number and O's."""
    meet = np.zeros((everyone, everyone), np.bool_)
    meet[:entrants, opponents or slice(None)] = True
    return np.argwhere(meet | meet.T)
