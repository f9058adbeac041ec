"""Every strategy against every other."""

import math
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

import numpy as np

from ttt_fast.bots.entrants import Entrants, read_entrants
from ttt_fast.bots.loading import identity
from ttt_fast.errors import InputError, TooLargeError, check_choice, check_seconds, counted, notices, warn
from ttt_fast.files.paths import CSV, SGF, PathLike, check_spares, file_format, resolved
from ttt_fast.game import Position, Size
from ttt_fast.kernels.base.keys import Words
from ttt_fast.matches.games_file import games_file
from ttt_fast.matches.options import MAX_GAMES, Count, MatchOptions
from ttt_fast.matches.outcomes import Outcomes, distinct_names
from ttt_fast.matches.schedule import Schedule, is_quick
from ttt_fast.matches.standings import rank
from ttt_fast.notation.boards import Setting
from ttt_fast.players.player import Player
from ttt_fast.results.base import game_fields, some_fields, unusual_first
from ttt_fast.results.fields import Rows
from ttt_fast.results.matches import JudgedStanding, Tournament
from ttt_fast.results.saving import result_file
from ttt_fast.runtime.interrupts import one_question, saving_if_interrupted
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.simulation.openings import GivenOpenings

MAX_STRATEGIES = 1000
_USUAL_GAMES, _USUAL_GAMES_WITH_FORFEITS = 100_000, 2000


class _Field(NamedTuple):
    """All who play: the entrants, and then any opponents that are not entrants."""

    players: list[Player]
    names: list[str]
    entrants: int
    opponents: list[int]  # empty if each meets every other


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
    zero_based: bool = False,
    forfeit: bool = False,
    move_seconds: float | None = None,
    table: str | None = None,
    seconds: float | None = None,
    games_out: PathLike | None = None,
) -> Tournament:
    """Plays every ordered pair: exactly where it can, else or with `sample` `n` games a pair.

    The strategies may also be one list, or one {name: strategy} dict. With `against`, each meets only those.
    A pattern such as "subs/*.py:choose" enters each file. `n` is by default 100,000, or 2,000 with `forfeit`.
    `out` is a .parquet or .csv file for the `table`, "matches" or "standings"; or a .sgf file for the games.
    `openings`, `zero_based`, `forfeit` and `move_seconds` are as in `simulate`.
    With `exact`, it is exact on any board where the positions that are reached fit, and is refused elsewhere.
    With `seconds`, it plays whole rounds for about that long. `games_out` keeps the games behind the standings.
    If it is interrupted, the whole rounds so far are written, and are the `result` of the KeyboardInterrupt.
    """
    start = Setting(size, k, first, variant).position()
    options = MatchOptions(
        start, _most_games(n, seconds, forfeit, games_out is not None or _is_sgf(out)), seed, threads, cluster, out,
        sample=sample, exact=exact, openings=openings, zero_based=zero_based,
        forfeit=forfeit, move_seconds=move_seconds,
    )  # fmt: skip
    _check_table(table, out)
    if seconds is not None:
        check_seconds(seconds)
        if exact:
            raise InputError("--exact plays no games, so it cannot stop after --seconds: give one of them")
    with Stopwatch(seconds or math.inf) as clock, options, ExitStack() as files:
        field = _field(start, strategies[0] if len(strategies) == 1 else strategies, names, against, options)
        if games_out is not None:
            _check_games_out(games_out, out, field.players, openings)
        save, loading = _saver(files, start, field, options, table, games_out, force), clock.seconds()

        def finish(pairs: Words, outcomes: Outcomes, interrupted: bool = False) -> Tournament:
            result = _result(start, field, options, pairs, outcomes, clock.seconds() - loading, interrupted)
            save(result, pairs, outcomes)
            return result

        def finish_early() -> Tournament | None:
            if not schedule.furthest.played:
                return None
            result = finish(played, schedule.furthest.so_far(), interrupted=True)
            with suppress(InputError):  # something is in a file's way, so it is kept under another name
                files.close()
            return result

        def so_far() -> str:
            rounds = schedule.furthest.played
            return f"The standings are of {counted(rounds, 'whole round')}" if rounds else "No round is whole yet"

        pairs = _pairs(field, self_play=True)
        played = _pairs(field, self_play=seconds is None and all(map(is_quick, field.players)))
        schedule = Schedule(start, field.players, played, options, clock)
        with saving_if_interrupted("the tournament", so_far, finish_early):
            if not (outcomes := schedule.exact(pairs)):
                pairs, outcomes = played, schedule.play()
        options.note_if_unused(n=n, seed=seed)
        result = finish(pairs, outcomes)
    if out is not None and table is None and file_format(out) == CSV:
        notices.warning("Note: %s has a row for each match. With --table standings it has one for each entrant", out)
    return result


def _is_sgf(out: PathLike | None) -> bool:
    return out is not None and file_format(out) == SGF


def _most_games(n: Count | None, seconds: float | None, forfeit: bool, are_written: bool) -> Count:
    if n is not None:
        return n
    if seconds is not None:
        return _USUAL_GAMES if are_written else MAX_GAMES  # rules could fill a disk in a minute
    return _USUAL_GAMES_WITH_FORFEITS if forfeit else _USUAL_GAMES


def _field(
    start: Position, given: object, names: Sequence[str] | None, against: Entrants | None, options: MatchOptions
) -> _Field:
    entrants, given_names = read_entrants(given, names)
    opponents, opponent_names = read_entrants(() if against is None else against)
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
    return _Field(players, names, len(entrants), met)


def _saver(
    files: ExitStack,
    start: Position,
    field: _Field,
    options: MatchOptions,
    table: str | None,
    games_out: PathLike | None,
    force: bool,
) -> Callable[[Tournament, Words, Outcomes], None]:
    """Checks the paths at once. The files appear when `files` is closed."""
    out, write_all, write_counted, write_table = options.out, None, None, None
    if out is not None and _is_sgf(out):
        write_all = files.enter_context(games_file(out, force, start, field.names, options))
    elif out is not None or games_out is None:
        write_table = files.enter_context(result_file(out, force, table or "matches", start))
    if games_out is not None:
        write_counted = files.enter_context(games_file(games_out, force, start, field.names, options))

    def save(result: Tournament, pairs: Words, outcomes: Outcomes) -> None:
        if write_table:
            about = some_fields(result, "method", "games", "seed", "openings", "listed_openings", "against")
            rows = Rows.of(type(result.standings[0]), result.standings) if table == "standings" else result
            write_table(rows, {"strategies": field.names, "interrupted": result.interrupted} | about)
        if write_all:
            write_all(pairs, outcomes)
        if write_counted:
            in_standings = set(map(tuple, _pairs(field, self_play=False).tolist()))
            kept = [each for each in outcomes.kept if tuple(pairs[each[0]]) in in_standings]
            write_counted(pairs, outcomes._replace(kept=kept))

    return save


def _result(
    start: Position,
    field: _Field,
    options: MatchOptions,
    pairs: Words,
    outcomes: Outcomes,
    seconds: float,
    interrupted: bool,
) -> Tournament:
    names = field.names
    standings, cycles = rank(names, field.entrants, field.opponents, pairs, outcomes)
    if options.limits.forfeit:
        records = dict(zip(names, outcomes.records(pairs, names), strict=True))
        standings = tuple(JudgedStanding(**vars(each) | vars(records[each.strategy])) for each in standings)
        for name in names[field.entrants :]:
            if fault := records[name].fault:
                warn(f"the opponent {name} forfeited games, which count as the entrants' wins: {fault}")
    return Tournament(
        **game_fields(start),
        first=unusual_first(start),
        method=outcomes.method,
        why_sampled={names[at]: why for at, why in options.why_not_exact.items()} or None,
        games=None if outcomes.counts is None else int(outcomes.counts[0].sum()),
        interrupted=interrupted or None,
        seed=None if outcomes.counts is None else options.seed,
        **options.openings_fields(),
        against=tuple(names[number] for number in field.opponents) or None,
        matches=tuple(outcomes.pairing(match, names[x], names[o]) for match, (x, o) in enumerate(pairs)),
        standings=standings,
        cycles=cycles,
        seconds=seconds,
    )


def _check_games_out(
    games_out: PathLike, out: PathLike | None, players: Sequence[Player], openings: GivenOpenings
) -> None:
    if out is not None and resolved(out) == resolved(games_out):
        raise InputError(f"--out and --games-out are both {out}: give two names")
    read = [resolved(openings)] if isinstance(openings, str | os.PathLike) else []
    check_spares(games_out, [*read, *(path for player in players for path in player.inputs)], "--games-out")


def _check_loaded(opponents: Sequence[Player]) -> None:
    """One that is not an entrant has no standing to show that it is out, and would give every entrant full marks."""
    for opponent in opponents:
        if opponent.fault_log and opponent.fault_log.why_out:
            raise InputError(opponent.fault_log.why_out)


def _check_table(table: str | None, out: PathLike | None) -> None:
    if table is not None:
        check_choice("the table", table, ("matches", "standings"))
        if out is None or _is_sgf(out):
            raise InputError("--table says what --out holds, so it needs --out FILE.parquet or --out FILE.csv")


def _pairs(field: _Field, self_play: bool) -> Words:
    """[match]: X's number and O's. Without `self_play`, only an entrant that meets nobody else plays itself."""
    meet = np.zeros((len(field.players),) * 2, np.bool_)
    meet[: field.entrants, field.opponents or slice(None)] = True
    if not self_play:
        np.fill_diagonal(meet, meet.diagonal() & (meet.sum(1) == 1))
    return np.argwhere(meet | meet.T)
