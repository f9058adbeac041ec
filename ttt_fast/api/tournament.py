"""Every strategy against every other."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ttt_fast.bots.entrants import entrants_in
from ttt_fast.bots.loading import Strategy, identity
from ttt_fast.errors import InputError, TooLargeError, check_choice, notices, warn
from ttt_fast.files.paths import CSV, SGF, PathLike, file_format
from ttt_fast.game import Size
from ttt_fast.kernels.base.keys import Words
from ttt_fast.matches.options import Count, MatchOptions
from ttt_fast.matches.outcomes import distinct_names, is_out, match_file, outcomes_of
from ttt_fast.matches.standings import rank
from ttt_fast.notation.boards import Setting
from ttt_fast.players.player import Player
from ttt_fast.results.base import game_fields, some_fields, unusual_first
from ttt_fast.results.fields import Rows
from ttt_fast.results.matches import JudgedStanding, Tournament
from ttt_fast.runtime.interrupts import one_question
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.simulation.openings import GivenOpenings

MAX_STRATEGIES = 1000
_USUAL_GAMES, _USUAL_GAMES_WITH_FORFEITS = 100_000, 2000
Entrants = Strategy | Sequence[Strategy] | Mapping[str, Strategy]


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
    start = Setting(size, k, first, variant).position()
    games = (_USUAL_GAMES_WITH_FORFEITS if forfeit else _USUAL_GAMES) if n is None else n
    options = MatchOptions(
        start, games, seed, threads, cluster, out,
        sample=sample, exact=exact, openings=openings, forfeit=forfeit, move_seconds=move_seconds,
    )  # fmt: skip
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
    players = options.players(start, *everyone)
    _check_loaded(players[len(entrants) :])
    names = distinct_names([name or player.name for name, player in zip(given_names, players, strict=True)])
    pairs = _pairs(len(everyone), len(entrants), met)
    with Stopwatch() as stopwatch, match_file(options, force, table or "matches", start, names) as write, options:
        outcomes = outcomes_of(start, players, pairs, options)
        is_exact = outcomes.counts is None
        options.note_if_unused(n=n, seed=seed)
        standings, cycles = rank(names, len(entrants), met, pairs, outcomes, np.array([*map(is_out, players)]))
        if forfeit:
            records = dict(zip(names, outcomes.records(pairs, players, names), strict=True))
            standings = tuple(JudgedStanding(**vars(each) | vars(records[each.strategy])) for each in standings)
            for name in names[len(entrants) :]:
                if fault := records[name].fault:
                    warn(f"the opponent {name} forfeited games, which count as the entrants' wins: {fault}")
        result = Tournament(
            **game_fields(start),
            first=unusual_first(start),
            method=outcomes.method,
            why_sampled={names[at]: why for at, why in options.why_not_exact.items()} or None,
            games=None if is_exact else options.games,
            seed=None if is_exact else options.seed,
            **options.openings_fields(),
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
        if opponent.fault_log and opponent.fault_log.why_out:
            raise InputError(opponent.fault_log.why_out)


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
