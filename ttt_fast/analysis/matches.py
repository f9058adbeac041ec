"""The outcomes of many matches: exact where that can be, and else from games."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ttt_fast import progress
from ttt_fast.analysis.results import Interval, Odds, Result, intervals_of, optional, rates_of
from ttt_fast.analysis.sampling import Sampler
from ttt_fast.errors import TooLargeError
from ttt_fast.game import TIE, Position
from ttt_fast.graph.dense import DenseGraph, fits_densely
from ttt_fast.graph.odds import MAX_PLACES_FOR_ALL_PAIRS, odds_of_all_pairs, odds_of_matches
from ttt_fast.graph.positions import Array, Positions
from ttt_fast.kernels.base.keys import Words
from ttt_fast.players.player import MustBeAskedError, Player
from ttt_fast.players.tabulation import MAX_ASKED, seems_to_meet_more
from ttt_fast.simulation.run import handful_in, new_run, tally_runs
from ttt_fast.storage.paths import PathLike

REPEATS = ("one_game", "handful")
_FEWEST_FOR_ALL_PAIRS = 1024  # matches. With fewer, it is not worth a kernel of its own.
_MOST_FOLLOWED = 1024  # matches that are checked for being one game, if exact, or a handful of games, if played
_MOST_PLACES_FOR_BATCHES = 16


@dataclass(frozen=True, kw_only=True, slots=True)
class Pairing:
    x: str
    o: str
    rates: Odds[float]
    counts: Odds[int] | None = optional()
    intervals: Odds[Interval] | None = optional()
    one_game: bool | None = optional()  # True if neither side has a choice, so that every game is the same
    handful: int | None = optional()  # how many different games the first ones were, if only a few


class Outcomes(NamedTuple):
    """Of some matches."""

    rates: Array  # [match, outcome]
    counts: Words | None  # likewise, unless the rates are exact
    one_game: Array  # [match]
    handfuls: Sequence[int | None] = ()  # [match], if they were played

    @property
    def method(self) -> str:
        return "exact" if self.counts is None else "simulation"

    def pairing(self, match: int, x: str, o: str) -> Pairing:
        one_game = True if self.one_game[match] else None
        if self.counts is None:
            return Pairing(x=x, o=o, rates=Odds(*self.rates[match].tolist()), one_game=one_game)
        counts = Odds(*self.counts[match].tolist())
        return Pairing(
            x=x,
            o=o,
            rates=rates_of(counts),
            counts=counts,
            intervals=intervals_of(counts),
            one_game=one_game,
            handful=self.handfuls[match],
        )


Play = Callable[[Position, Sequence[Player], Words, Sampler], Outcomes]


def outcomes_of(
    start: Position, players: Sequence[Player], pairs: Words, sampler: Sampler, play: Play | None = None
) -> Outcomes:
    """Of the matches pairs[match], which are numbers of players: exact if all of them can be, and else played."""
    if sampler.never:
        return _computed(start, players, pairs)
    if not sampler.always and fits_densely(start):
        with suppress(MustBeAskedError, TooLargeError):
            if not _asks_too_much(start, players, pairs):
                return _computed(start, players, pairs)
    return (play or _played)(start, players, pairs, sampler)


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
    rates[is_left] = odds_of_matches(start, [(policies[x], policies[o]) for x, o in pairs[is_left].tolist()])
    is_certain = rates.max(1) > 1 - TIE
    one_game = _one_game(start, players, pairs, is_certain & (is_certain.sum() <= _MOST_FOLLOWED))
    return Outcomes(rates.clip(max=1), None, one_game)


def _asks_too_much(start: Position, players: Sequence[Player], pairs: Words) -> bool:
    """A batch player has no limit on positions, and is quick enough for all those of 4x4."""
    is_large = len(start.open_cells) > _MOST_PLACES_FOR_BATCHES
    policies = {number: players[number].required_policy() for number in np.unique(pairs).tolist()}
    slow = [at for at, policy in policies.items() if policy.calls_python and (is_large or players[at].tabulates(start))]
    return any(
        seems_to_meet_more(
            start, (policies[x], policies[o]), [side for side, at in enumerate((x, o)) if at in slow], MAX_ASKED
        )
        for x, o in pairs[np.isin(pairs, slow).any(1)].tolist()
    )


def _played(start: Position, players: Sequence[Player], pairs: Words, sampler: Sampler) -> Outcomes:
    """Every match has the same seed, so `simulate` with that seed plays any of them again."""
    games, workers = sampler.games, sampler.workers
    keeps_first = len(pairs) <= _MOST_FOLLOWED
    runs = (
        new_run(start, players[x], players[o], sampler.seed, sampler.stream, keeps_first=keeps_first) for x, o in pairs
    )
    counts, end_alike, handfuls = np.zeros((len(pairs), 3), np.int64), np.zeros(len(pairs), np.bool_), []
    with progress.task("Playing", games * len(pairs)) as advance:
        for number, tally in enumerate(tally_runs(runs, len(pairs), range(games), workers, advance)):
            counts[number], end_alike[number] = tally.by_length.sum(0), tally.by_length.max() == games
            handfuls.append(handful_in(start, tally))
    return Outcomes(counts / games, counts, _one_game(start, players, pairs, end_alike), handfuls)


def _one_game(start: Position, players: Sequence[Player], pairs: Words, is_likely: Array) -> Array:
    found, only_move = np.zeros_like(is_likely), cache(_only_move)
    found[is_likely] = [is_one_game(start, players[x], players[o], only_move) for x, o in pairs[is_likely]]
    return found


def _only_move(player: Player, start: Position, position: Position) -> int | None:
    try:
        moves = np.flatnonzero(player.required_policy().weights(Positions.of(start, position), np.int64))
    except MustBeAskedError:
        return None
    return position.open_cells[moves[0]] if len(moves) == 1 else None


def is_one_game(start: Position, x: Player, o: Player, only_move: Callable[..., int | None] = _only_move) -> bool:
    """Whether neither of them ever has a choice."""
    position = start
    while not position.result:
        if (cell := only_move((x, o)[position.mover], start, position)) is None:
            return False
        position = position.play(cell)
    return True


@contextmanager
def result_file(
    out: PathLike | None, force: bool, table: str, start: Position
) -> Iterator[Callable[[Result, dict[str, Any]], None]]:
    """Checks the path at once. Gives the function that writes a result's table, with more keys for the footer."""
    if out is None:
        yield lambda result, about: None
        return
    from ttt_fast.storage.parquet import new_footer, staged_table, writing  # imports pyarrow

    def write_result(result: Result, about: dict[str, Any]) -> None:
        stated = {key: value for key, value in about.items() if value is not None}
        with writing(draft, new_footer(table, start) | stated) as write:
            write(result.to_arrow())

    with staged_table(out, force) as draft:
        yield write_result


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
