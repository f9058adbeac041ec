"""Plays matches in rounds. A round is one game of every match, so after any round all have had the same games.

Every match has the same seed, so `simulate` with that seed plays any of them again.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from ttt_fast.game import Position
from ttt_fast.kernels.base.keys import Words
from ttt_fast.matches.one_game import is_worth_checking
from ttt_fast.matches.options import MatchOptions
from ttt_fast.matches.outcomes import MOST_FOLLOWED, Outcomes, judged, one_game_among
from ttt_fast.players.player import Player
from ttt_fast.runtime import progress
from ttt_fast.runtime.interrupts import unfinished
from ttt_fast.simulation.loops import Tally, total
from ttt_fast.simulation.openings import warn_unless_all_are_played
from ttt_fast.simulation.run import Run, are_alike, handful_in


class Rounds:
    """Of the matches pairs[match], which are numbers of players."""

    def __init__(self, start: Position, players: Sequence[Player], pairs: Words, options: MatchOptions) -> None:
        self._start, self._players, self._pairs, self._options = start, players, pairs, options
        self._is_followed = len(pairs) <= MOST_FOLLOWED
        self._counts, self._forfeits = np.zeros((len(pairs), 3), np.int64), np.zeros((len(pairs), 2), np.int64)
        self._tallies: list[Tally] = []  # [match], if they are followed
        self._outcomes: Outcomes | None = None
        self.played = 0

    def run(self, match: int, tabulate: bool = True) -> Run:
        (x, o), options = (self._players[at] for at in self._pairs[match]), self._options
        return options.run(self._start, x, o, options.seed, self._is_followed, games=options.games, tabulate=tabulate)

    def play(self, runs: Iterable[Run], rounds: int, advance: progress.Advance) -> None:
        """That many more, from a run for each match. If it is stopped, none of them counts."""
        games, counts, forfeits = range(self.played, self.played + rounds), self._counts.copy(), self._forfeits.copy()
        tallies, kept = [], list(self._outcomes.kept if self._outcomes else ())
        for match, tally in enumerate(self._options.tallies(runs, len(counts), games, advance, kept)):
            counts[match] += tally.by_length.sum(0)
            forfeits[match] += tally.forfeits
            if self._is_followed:
                tallies.append(total([*self._tallies[match : match + 1], tally]))
        found = Outcomes(counts / games.stop, counts, np.zeros(len(counts), np.bool_), forfeits=forfeits, kept=kept)
        found = judged(self._start, self._players, self._pairs, self._options, found)
        with unfinished().uninterrupted:  # a signal kills the bots, and that is no fault of theirs
            self._counts, self._forfeits, self._tallies = counts, forfeits, tallies
            self._outcomes, self.played = found, games.stop

    def so_far(self) -> Outcomes:
        """It asks no player, so no match is known to be one game."""
        assert self._outcomes
        warn_unless_all_are_played(self._options.openings.listed, self.played)
        handfuls = [handful_in(self._start, tally) for tally in self._tallies] or [None] * len(self._pairs)
        return self._outcomes._replace(handfuls=handfuls)

    def outcomes(self) -> Outcomes:
        start, players, listed = self._start, self._players, self._options.openings.listed
        is_likely = np.array([*map(are_alike, self._tallies)]) if self._tallies else self._counts.max(1) == self.played
        for match in np.flatnonzero(is_likely):
            is_likely[match] = is_worth_checking(start, [players[at] for at in self._pairs[match]], self.played, listed)
        return self.so_far()._replace(one_game=one_game_among(start, players, self._pairs, is_likely))


def played_outcomes(start: Position, players: Sequence[Player], pairs: Words, options: MatchOptions) -> Outcomes:
    """Of all the rounds in one go."""
    rounds = Rounds(start, players, pairs, options)
    with progress.task("Playing", options.games * len(pairs)) as advance:
        rounds.play(map(rounds.run, range(len(pairs))), options.games, advance)
    return rounds.outcomes()
