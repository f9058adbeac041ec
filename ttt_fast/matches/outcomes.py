"""The outcomes of many matches: exact where that can be, and else from games."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from typing import NamedTuple

import numpy as np

from ttt_fast.errors import InputError, MustBeAskedError, RemembersError, TooLargeError, printable
from ttt_fast.files.paths import SGF, file_format
from ttt_fast.game import TIE, Position, win_for
from ttt_fast.graph.dense import DenseGraph, fits_densely
from ttt_fast.graph.odds import MAX_PLACES_FOR_ALL_PAIRS, odds_of_all_pairs, odds_of_matches, odds_with_forfeits
from ttt_fast.graph.positions import Array
from ttt_fast.kernels.base.keys import Words
from ttt_fast.matches.one_game import are_one_game, is_worth_checking
from ttt_fast.matches.options import MatchOptions
from ttt_fast.players.faults import FaultLog
from ttt_fast.players.player import FromLater, Player, who_is_out
from ttt_fast.players.tabulation import MAX_ASKED, seems_to_meet_more
from ttt_fast.results.fields import Odds
from ttt_fast.results.matches import Pairing, PlayerRecord
from ttt_fast.results.odds import intervals_of, rates_of
from ttt_fast.results.saving import Save, result_file
from ttt_fast.runtime import progress
from ttt_fast.simulation.loops import Record
from ttt_fast.simulation.openings import after, warn_unless_all_are_played
from ttt_fast.simulation.run import are_alike, handful_in

_FEWEST_FOR_ALL_PAIRS = 1024  # matches. With fewer, it is not worth a kernel of its own.
_MOST_FOLLOWED = 1024  # matches that are checked for being one game, if exact, or a handful of games, if played
_MOST_PLACES_FOR_BATCHES = 16


class Outcomes(NamedTuple):
    """Of some matches."""

    rates: Array  # [match, outcome]
    counts: Words | None  # likewise, unless the rates are exact
    one_game: Array  # [match]
    handfuls: Sequence[int | None] = ()  # [match], if they were played
    forfeits: Array | None = None  # [match, side], if faults are forfeits: games or chances, as the others are

    @property
    def method(self) -> str:
        return "exact" if self.counts is None else "simulation"

    def pairing(self, match: int, x: str, o: str) -> Pairing:
        counts = None if self.counts is None else Odds(*self.counts[match].tolist())
        x_forfeits, o_forfeits = (None, None) if self.forfeits is None else self.forfeits[match].tolist()
        return Pairing(
            x=x,
            o=o,
            rates=rates_of(counts) if counts else Odds(*self.rates[match].tolist()),
            counts=counts,
            intervals=intervals_of(counts) if counts else None,
            one_game=True if self.one_game[match] else None,
            handful=self.handfuls[match] if counts else None,
            x_forfeits=x_forfeits,
            o_forfeits=o_forfeits,
        )

    def records(self, pairs: Words, players: Sequence[Player], names: Sequence[str]) -> tuple[PlayerRecord, ...]:
        return tuple(record_of(players[at], name, self._forfeits_of(pairs, at)) for at, name in enumerate(names))

    def _forfeits_of(self, pairs: Words, player: int) -> float:
        """In its matches against others, if it has any."""
        assert self.forfeits is not None
        own = pairs == player
        against_others = own & ~own.all(1, keepdims=True)
        found = self.forfeits[against_others if against_others.any() else own]
        return float(found.mean()) if self.counts is None else int(found.sum())


Play = Callable[[Position, Sequence[Player], Words, MatchOptions], Outcomes]


def outcomes_of(
    start: Position, players: Sequence[Player], pairs: Words, options: MatchOptions, play: Play | None = None
) -> Outcomes:
    """Of the matches pairs[match], which are numbers of players: exact if all of them can be, and else played."""
    outcomes = _exact_if_wanted(start, players, pairs, options) or (play or _played)(start, players, pairs, options)
    if options.limits.forfeit:
        return _with_faults_judged(start, players, pairs, outcomes)
    return outcomes._replace(forfeits=None)


def _with_faults_judged(start: Position, players: Sequence[Player], pairs: Words, outcomes: Outcomes) -> Outcomes:
    """A player that is out loses all of its games, whenever they were played. So the order of play favours nobody."""
    assert outcomes.forfeits is not None
    rates, forfeits, games = outcomes.rates.copy(), outcomes.forfeits.copy(), 1
    counts = None if outcomes.counts is None else outcomes.counts.copy()
    for match, (x, o) in enumerate(pairs.tolist()):
        are_out, loser = who_is_out(start, (players[x], players[o]))
        if loser is not None:
            rates[match] = np.arange(3) == win_for(1 - loser)
            if counts is not None:
                games = counts[match].sum()
                counts[match] = games * rates[match]
            forfeits[match] = games * np.array(are_out)
    return outcomes._replace(rates=rates, counts=counts, forfeits=forfeits)


def _exact_if_wanted(
    start: Position, players: Sequence[Player], pairs: Words, options: MatchOptions
) -> Outcomes | None:
    openings = Counter(options.openings.listed or [()])  # two orders of the same moves differ, to a bot that reads them
    starts = [after(start, cells) for cells in openings]
    if options.sample or not (options.exact or all(map(fits_densely, starts))):
        return None
    asked = list(map(FromLater, players)) if options.openings.listed else players
    try:
        for each in starts:
            if not options.exact and (slow := _asked_too_much(each, asked, pairs)):
                options.why_not_exact = dict.fromkeys(slow, "it would be asked about too many positions")
                return None
        found = [_computed(each, asked, pairs) for each in starts]
    except (MustBeAskedError, TooLargeError) as error:
        if options.exact:
            raise
        remembering = [at for at, each in enumerate(asked) if each.policy and each.policy.remembers]
        reason = getattr(error, "reason", "it remembers earlier moves")
        options.why_not_exact = dict(_without_policy(players)) or dict.fromkeys(remembering, reason)
        return None
    if not options.openings.listed:
        return found[0]
    rates, forfeits = (
        np.average([getattr(each, name) for each in found], 0, list(openings.values()))
        for name in ("rates", "forfeits")
    )
    return Outcomes(rates, None, np.zeros(len(pairs), np.bool_), forfeits=forfeits)


def _without_policy(players: Sequence[Player]) -> Iterator[tuple[int, str]]:
    for number, player in enumerate(players):
        try:
            player.required_policy()
        except MustBeAskedError as error:
            yield number, error.reason


def _computed(start: Position, players: Sequence[Player], pairs: Words) -> Outcomes:
    policies = {number: players[number].required_policy() for number in np.unique(pairs).tolist()}
    compiled = [number for number, policy in policies.items() if not policy.calls_python]
    among_compiled = np.asarray(np.isin(pairs, compiled).all(1))
    rates = np.zeros((len(pairs), 3))
    is_left = np.ones(len(pairs), np.bool_)
    is_dense = among_compiled.sum() >= max(_FEWEST_FOR_ALL_PAIRS, len(compiled) ** 2 / 16)
    if is_dense and len(start.open_cells) <= MAX_PLACES_FOR_ALL_PAIRS:
        own = [policies[number] for number in compiled]
        rows, columns = np.searchsorted(compiled, pairs[among_compiled]).T
        rates[among_compiled] = odds_of_all_pairs(DenseGraph(start, own), own)[rows, columns]
        is_left = ~among_compiled
    matches, forfeits = [(policies[x], policies[o]) for x, o in pairs[is_left].tolist()], np.zeros((len(pairs), 2))
    if any(policy.may_forfeit for policy in policies.values()):
        rates[is_left], forfeits[is_left] = odds_with_forfeits(start, matches)
    else:
        rates[is_left] = odds_of_matches(start, matches)
    is_certain = rates.max(1) > 1 - TIE
    one_game = _one_game(start, players, pairs, is_certain & (is_certain.sum() <= _MOST_FOLLOWED))
    return Outcomes(rates.clip(max=1), None, one_game, forfeits=forfeits)


def _asked_too_much(start: Position, players: Sequence[Player], pairs: Words) -> list[int]:
    """Those of one match. A batch player has no limit on positions, and is quick enough for all those of 4x4."""
    is_large = len(start.open_cells) > _MOST_PLACES_FOR_BATCHES
    policies = {number: players[number].required_policy() for number in np.unique(pairs).tolist()}
    slow = [at for at, policy in policies.items() if policy.calls_python and (is_large or players[at].tabulates(start))]
    for x, o in pairs[np.isin(pairs, slow).any(1)].tolist():
        sides = [side for side, at in enumerate((x, o)) if at in slow]
        with suppress(RemembersError):  # its tree of games has a limit of its own
            if seems_to_meet_more(start, (policies[x], policies[o]), sides, MAX_ASKED):
                return [at for at in (x, o) if at in slow]
    return []


def _played(start: Position, players: Sequence[Player], pairs: Words, options: MatchOptions) -> Outcomes:
    """Every match has the same seed, so `simulate` with that seed plays any of them again."""
    games, keeps_first = options.games, len(pairs) <= _MOST_FOLLOWED
    warn_unless_all_are_played(options.openings.listed, games)
    runs = (options.run(start, players[x], players[o], options.seed, keeps_first, games=games) for x, o in pairs)
    counts, forfeits = np.zeros((len(pairs), 3), np.int64), np.zeros((len(pairs), 2), np.int64)
    is_likely, handfuls = np.zeros(len(pairs), np.bool_), []
    with progress.task("Playing", games * len(pairs)) as advance:
        for number, tally in enumerate(options.tallies(runs, pairs, range(games), advance)):
            match = [players[at] for at in pairs[number]]
            counts[number], forfeits[number] = tally.by_length.sum(0), tally.forfeits
            is_likely[number] = are_alike(tally) and is_worth_checking(start, match, games, options.openings.listed)
            handfuls.append(handful_in(start, tally))
    return Outcomes(counts / games, counts, _one_game(start, players, pairs, is_likely), handfuls, forfeits)


def _one_game(start: Position, players: Sequence[Player], pairs: Words, is_likely: Array) -> Array:
    found = np.zeros_like(is_likely)
    found[is_likely] = are_one_game(start, [(players[x], players[o]) for x, o in pairs[is_likely]])
    return found


@contextmanager
def match_file(options: MatchOptions, force: bool, table: str, start: Position, names: Sequence[str]) -> Iterator[Save]:
    """As `result_file`. A name that ends in .sgf gets the games instead, so they must be played."""
    out = options.out
    if out is None or file_format(out) != SGF:
        with result_file(out, force, table, start) as save:
            yield save
        return
    if options.exact:
        raise InputError("--exact plays no games, so there are none to write as SGF")
    from ttt_fast.files.sgf import sgf_file, sgf_text

    def keep(pair: Words, record: Record) -> None:
        write(sgf_text(start, (names[pair[0]], names[pair[1]]), options.limits.forfeit, *record))

    with sgf_file(out, force) as write:
        options.sample, options.keep = True, keep
        yield lambda result, about: None


def distinct_names(given: Sequence[str]) -> list[str]:
    """A name that comes again is numbered. Bytes of a file's name that are not UTF-8 are escaped, for Parquet."""
    names: dict[str, None] = {}
    for text in given:
        name = stem = text.encode(errors="backslashreplace").decode()
        numbers = count(2)
        while name in names:
            name = f"{stem} ({next(numbers)})"
        names[name] = None
    return list(names)


def is_out(player: Player) -> bool:
    return bool(player.fault_log and player.fault_log.never_moved)


def record_of(player: Player, name: str, forfeits: float) -> PlayerRecord:
    fault_log = player.fault_log or FaultLog()
    fault = fault_log.fault.text if fault_log.fault else None
    if fault_log.why_out:
        fault = f"{fault.removesuffix('.')}. {fault_log.why_out}" if fault else fault_log.why_out
    return PlayerRecord(
        strategy=name,
        forfeits=forfeits,
        fault=fault and printable(fault),
        seconds_per_move=fault_log.seconds / fault_log.moves if fault_log.moves else None,
        out=is_out(player),
    )
