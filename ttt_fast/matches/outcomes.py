"""The outcomes of many matches, and how to get them exactly."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import count
from typing import NamedTuple

import numpy as np

from ttt_fast.errors import MustBeAskedError, RemembersError, TooLargeError, printable
from ttt_fast.game import TIE, Position, win_for
from ttt_fast.graph.dense import DenseGraph, fits_densely
from ttt_fast.graph.odds import MAX_PLACES_FOR_ALL_PAIRS, odds_of_all_pairs, odds_of_matches, odds_with_forfeits
from ttt_fast.graph.positions import Array
from ttt_fast.kernels.base.keys import Words
from ttt_fast.matches.one_game import are_one_game
from ttt_fast.matches.options import MatchOptions
from ttt_fast.players.faults import FaultLog, who_is_out
from ttt_fast.players.player import FromLater, Player
from ttt_fast.players.tabulation import MAX_ASKED, seems_to_meet_more
from ttt_fast.results.fields import Odds
from ttt_fast.results.matches import Pairing, PlayerRecord
from ttt_fast.results.odds import intervals_of, rates_of
from ttt_fast.simulation.openings import after

_FEWEST_FOR_ALL_PAIRS = 1024  # matches. With fewer, it is not worth a kernel of its own.
MOST_FOLLOWED = 1024  # matches that are checked for being one game, if exact, or a handful of games, if played
_MOST_PLACES_FOR_BATCHES = 16


class Outcomes(NamedTuple):
    """Of some matches."""

    rates: Array  # [match, outcome]
    counts: Words | None  # likewise, unless the rates are exact
    one_game: Array  # [match]
    handfuls: Sequence[int | None] = ()  # [match], if they were played
    forfeits: Array | None = None  # [match, side], if faults are forfeits: games or chances, as the others are
    fault_logs: Sequence[FaultLog | None] = ()  # [player], likewise: as they were when the matches were judged
    kept: Sequence[tuple[int, int]] = ()  # if games are kept: for some games of a match, its number and their offset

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

    def is_out(self, player: int) -> bool:
        """Whether it never made a move, and so has no rating."""
        return bool(self.fault_logs and (self.fault_logs[player] or FaultLog()).never_moved)

    def records(self, pairs: Words, names: Sequence[str]) -> tuple[PlayerRecord, ...]:
        return tuple(
            record_of(self.fault_logs[at], name, self._forfeits_of(pairs, at)) for at, name in enumerate(names)
        )

    def _forfeits_of(self, pairs: Words, player: int) -> float:
        """In its matches against others, if it has any."""
        assert self.forfeits is not None
        own = pairs == player
        against_others = own & ~own.all(1, keepdims=True)
        found = self.forfeits[against_others if against_others.any() else own]
        return float(found.mean()) if self.counts is None else int(found.sum())


def judged(
    start: Position, players: Sequence[Player], pairs: Words, options: MatchOptions, outcomes: Outcomes
) -> Outcomes:
    """A player that is out loses all of its games, whenever they were played. So the order of play favours nobody."""
    if not options.limits.forfeit:
        return outcomes._replace(forfeits=None)
    assert outcomes.forfeits is not None
    fault_logs = [copy(player.fault_log) for player in players]
    rates, forfeits, games = outcomes.rates.copy(), outcomes.forfeits.copy(), 1
    counts = None if outcomes.counts is None else outcomes.counts.copy()
    for match, (x, o) in enumerate(pairs.tolist()):
        are_out, loser = who_is_out(start, (fault_logs[x], fault_logs[o]))
        if loser is not None:
            rates[match] = np.arange(3) == win_for(1 - loser)
            if counts is not None:
                games = counts[match].sum()
                counts[match] = games * rates[match]
            forfeits[match] = games * np.array(are_out)
    return outcomes._replace(rates=rates, counts=counts, forfeits=forfeits, fault_logs=fault_logs)


def exact_outcomes(start: Position, players: Sequence[Player], pairs: Words, options: MatchOptions) -> Outcomes | None:
    """Of the matches pairs[match], which are numbers of players. None if games are to be played instead."""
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
        return judged(start, players, pairs, options, found[0])
    rates, forfeits = (
        np.average([getattr(each, name) for each in found], 0, list(openings.values()))
        for name in ("rates", "forfeits")
    )
    mean = Outcomes(rates, None, np.zeros(len(pairs), np.bool_), forfeits=forfeits)
    return judged(start, players, pairs, options, mean)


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
    one_game = one_game_among(start, players, pairs, is_certain & (is_certain.sum() <= MOST_FOLLOWED))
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


def one_game_among(start: Position, players: Sequence[Player], pairs: Words, is_likely: Array) -> Array:
    found = np.zeros_like(is_likely)
    found[is_likely] = are_one_game(start, [(players[x], players[o]) for x, o in pairs[is_likely]])
    return found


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


def record_of(fault_log: FaultLog | None, name: str, forfeits: float) -> PlayerRecord:
    fault_log = fault_log or FaultLog()
    fault = fault_log.fault.text if fault_log.fault else None
    if fault_log.why_out:
        fault = f"{fault.removesuffix('.')}. {fault_log.why_out}" if fault else fault_log.why_out
    return PlayerRecord(
        strategy=name,
        forfeits=forfeits,
        fault=fault and printable(fault),
        seconds_per_move=fault_log.seconds / fault_log.moves if fault_log.moves else None,
        out=fault_log.never_moved,
    )
