"""What every game loop does: it plays a range of numbered games, and each number always gives the same game."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.base.results import Results
from ttt_fast.recorded.distinct import DistinctGames


class Tally(NamedTuple):
    by_length: Words  # [moves played, outcome]: games
    by_opening: Words  # [cell, outcome]: games


class Games(NamedTuple):
    moves: NDArray[np.int16]  # [move, game]: a cell, or NO_MOVE
    outcomes: NDArray[np.int16]  # [game]


class Loop(ABC):
    stream: str  # names the way in which a seed becomes games. It must change whenever a seed's games would.
    identities: tuple[str, ...]  # what X and O play, for a file's footer
    batch: int  # how many games make one call of `play`: few enough that Ctrl-C is answered quickly
    calls_python = False  # then it plays on one thread, and on this machine
    grain = 1  # a range of games must begin at a multiple of this

    @abstractmethod
    def play(self, seed: int, games: range, count_openings: bool, recorded: bool) -> tuple[Tally, Games]:
        """`by_opening` need only be filled if `count_openings` is set, and the Games only if `recorded` is."""

    def count_distinct(self, seed: int, games: range, count_openings: bool, distinct: DistinctGames) -> Tally:
        """Plays the games, and adds them to `distinct`."""
        tallies = []
        for some in split(games, max(self.batch // 4, self.grain)):
            tally, record = self.play(seed, some, count_openings, recorded=True)
            distinct.add(*record)
            tallies.append(tally)
        return total(tallies)


def total(tallies: Iterable[Tally]) -> Tally:
    return reduce(lambda a, b: Tally(a.by_length + b.by_length, a.by_opening + b.by_opening), tallies)


def power_of_two_within(number: int) -> int:
    return 1 << (max(number, 1).bit_length() - 1)


def from_results(results: Results, games: int) -> tuple[Tally, Games]:
    record = Games(results.moves.array[:, :games], results.outcomes.array[:games])
    return Tally(results.by_length.array, results.by_opening.array), record


def split(games: range, size: int) -> Iterator[range]:
    return (games[first : first + size] for first in range(0, len(games), size))
