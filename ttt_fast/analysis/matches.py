"""The outcomes of many matches: exact where that can be, and else from games."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ttt_fast import progress
from ttt_fast.analysis.results import Interval, Odds, Result, optional, sampled
from ttt_fast.errors import TooLargeError
from ttt_fast.game import TIE, Position
from ttt_fast.graph.odds import MAX_PLACES_FOR_ALL_PAIRS, odds_of_all_pairs, odds_of_matches
from ttt_fast.graph.passes import Graph
from ttt_fast.graph.positions import Array, Positions
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.layers.layout import MAX_GRAPH_PLACES
from ttt_fast.players.player import MustBeAskedError, Player
from ttt_fast.players.tabulation import is_far_too_large
from ttt_fast.runtime.workers import Workers
from ttt_fast.simulation.run import new_run, tally_runs
from ttt_fast.storage.paths import PathLike

_FEWEST_FOR_ALL_PAIRS = 1024  # matches. With fewer, it is not worth a kernel of its own.
_MOST_FOLLOWED = 1024  # exact matches that are checked for being one game
_MOST_PLACES_FOR_BATCHES = 16


@dataclass(frozen=True, kw_only=True, slots=True)
class Pairing:
    x: str
    o: str
    rates: Odds[float]
    counts: Odds[int] | None = optional()
    intervals: Odds[Interval] | None = optional()
    one_game: bool | None = optional()  # True if neither side has a choice, so that every game is the same


class Outcomes(NamedTuple):
    """Of some matches."""

    rates: Array  # [match, outcome]
    counts: Words | None  # likewise, unless the rates are exact
    one_game: Array  # [match]

    def figures(self) -> Iterator[dict[str, Any]]:
        """For each match, the fields of a Pairing but for the names."""
        for number, rates in enumerate(self.rates):
            found = {"rates": Odds(*rates.tolist())} if self.counts is None else sampled(self.counts[number])
            yield found | {"one_game": True} if self.one_game[number] else found


def exact_outcomes(start: Position, players: Sequence[Player], pairs: Words) -> Outcomes | None:
    """Of the matches pairs[match], which are numbers of players. None if they cannot be computed."""
    used = np.unique(pairs)
    if len(start.open_cells) > MAX_GRAPH_PLACES or not all(players[number].policy for number in used):
        return None
    policies, rates = {number: players[number].required_policy() for number in used.tolist()}, np.zeros((len(pairs), 3))
    compiled = [number for number, policy in policies.items() if not policy.calls_python]
    among_compiled = np.isin(pairs, compiled).all(1)
    try:
        if any(_asks_too_much(start, players[x], players[o]) for x, o in pairs[~among_compiled]):
            return None
        is_dense = among_compiled.sum() >= max(_FEWEST_FOR_ALL_PAIRS, len(compiled) ** 2 / 16)
        if (at_once := among_compiled & is_dense & (len(start.open_cells) <= MAX_PLACES_FOR_ALL_PAIRS)).any():
            own = [policies[number] for number in compiled]
            rates[at_once] = odds_of_all_pairs(Graph(start, own), own)[*np.searchsorted(compiled, pairs[at_once]).T]
        rates[~at_once] = odds_of_matches(start, [(policies[x], policies[o]) for x, o in pairs[~at_once].tolist()])
    except (MustBeAskedError, TooLargeError):
        return None
    is_certain = rates.max(1) > 1 - TIE
    one_game = _one_game(start, players, pairs, is_certain & (is_certain.sum() <= _MOST_FOLLOWED))
    return Outcomes(rates.clip(max=1), None, one_game)


def _asks_too_much(start: Position, x: Player, o: Player) -> bool:
    """A batch player has no limit on positions, and is quick enough for all those of 4x4."""
    is_large = len(start.open_cells) > _MOST_PLACES_FOR_BATCHES
    match = x.required_policy(), o.required_policy()
    sides = [
        side for side, each in enumerate((x, o)) if match[side].calls_python and (is_large or each.tabulates(start))
    ]
    return is_far_too_large(start, match, sides)


def played_outcomes(
    start: Position,
    players: Sequence[Player],
    pairs: Words,
    games: int,
    seed: int,
    stream: str | None,
    workers: Workers,
) -> Outcomes:
    """Every match has the same seed, so `simulate` with that seed plays any of them again."""
    runs = (new_run(start, players[x], players[o], seed, stream) for x, o in pairs)
    counts, end_alike = np.zeros((len(pairs), 3), np.int64), np.zeros(len(pairs), np.bool_)
    with progress.task("Playing", games * len(pairs)) as advance:
        for number, by_length in enumerate(tally_runs(runs, len(pairs), range(games), workers, advance)):
            counts[number], end_alike[number] = by_length.sum(0), by_length.max() == games
    return Outcomes(counts / games, counts, _one_game(start, players, pairs, end_alike))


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
def result_file(out: PathLike | None, force: bool, table: str) -> Iterator[Callable[..., None]]:
    """Checks the path at once. Gives the function that writes a result's table, with more keys for the footer."""
    if out is None:
        yield lambda result, start, **more: None
        return
    from ttt_fast.storage.parquet import new_footer, table_file  # imports pyarrow

    def write_result(result: Result, start: Position, **more: Any) -> None:
        footer.update(new_footer(table, start, **{key: value for key, value in more.items() if value is not None}))
        write(result.to_arrow())

    footer: dict[str, Any] = {}
    with table_file(out, force, footer) as write:
        yield write_result


def distinct_names(given: Sequence[str]) -> list[str]:
    """A name that comes again is numbered. Bytes of a file's name that are not UTF-8 are escaped, for Parquet."""
    names = dict[str, None]()
    for name in (each.encode(errors="backslashreplace").decode() for each in given):
        numbered = (name, *(f"{name} ({number})" for number in range(2, len(given) + 1))) if name in names else [name]
        names[next(each for each in numbered if each not in names)] = None
    return list(names)
