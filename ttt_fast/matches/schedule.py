"""Decides how many rounds to play at a time, so that a tournament can end on time, or at Ctrl-C, with whole ones."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from ttt_fast.errors import counted, duration_text, notices
from ttt_fast.game import Position
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.planes.plane import BLOCK
from ttt_fast.lazy import lazy
from ttt_fast.matches.options import MatchOptions
from ttt_fast.matches.outcomes import Outcomes, exact_outcomes
from ttt_fast.matches.rounds import Rounds
from ttt_fast.players.player import Player
from ttt_fast.runtime import progress
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.runtime.threads import Done, StoppedError, check_stop, meanwhile, stopping_when
from ttt_fast.simulation.run import Run

# A step is the rounds that are played at one go. Each has a cost of its own, and Ctrl-C loses the one under way.
_SECONDS_A_STEP, _MOST_GROWTH = 10, 64
_QUICK_WORK = 1 << 36  # games times the square of the cells: some seconds of plain rules
_SHARE_FOR_EXACT, _MOST_OVERRUN, _CLOSE_ENOUGH = 1 / 3, 1.1, 0.02  # of the time that is allowed
_PATIENCE = 3  # seconds that work may go on with nothing to show or say
_SECONDS_BETWEEN_LOOKS, _SECONDS_FOR_A_PACE = 0.5, 1
_LONG_RUN, _NEWS = 60, 4  # seconds; and the factor by which an estimate must change to be told again


def is_quick(player: Player) -> bool:
    """Whether it is only rules that do not look ahead, whose games take microseconds."""
    return bool(player.compiled and not player.compiled.bot and not player.compiled.program.looks_ahead)


class Schedule:
    """It plays `options.games` rounds, or as many as fit in the clock's time. One round is always finished."""

    def __init__(
        self, start: Position, players: Sequence[Player], pairs: Words, options: MatchOptions, clock: Stopwatch
    ) -> None:
        self._players, self._matches, self._options, self._clock = players, range(len(pairs)), options, clock
        self._start, self._is_timed = start, clock.allowed < math.inf
        self._first_size = 1
        if all(map(is_quick, players)) and not self._is_timed:
            self._first_size = max(_QUICK_WORK // (len(pairs) * start.game.cells**2), BLOCK)
        self._rounds, self._stand_ins = (Rounds(start, players, pairs, options) for _ in range(2))
        self._pace = 0.0  # seconds a round, in the last step
        self._step: tuple[float, int] | None = None  # when the one under way began, and its games so far
        self._told = 0.0  # the last estimate, in seconds

    @property
    def furthest(self) -> Rounds:
        return max(self._rounds, self._stand_ins, key=lambda rounds: rounds.played)

    def exact(self, pairs: Words) -> Outcomes | None:
        """As `exact_outcomes`, but it gives up if that would leave too little of the clock's time for games."""
        start, players, options = self._start, self._players, self._options
        work, asked = partial(exact_outcomes, start, players, pairs, options), [p for p in players if not p.compiled]
        has_stand_ins = asked and not options.exact and all(player.tabulates(start) for player in asked)
        should_tell = not self._is_timed and not options.exact and not all(map(is_quick, players))

        def tell() -> None:
            nonlocal should_tell
            if should_tell and own.seconds() > _PATIENCE:
                should_tell = False
                notices.warning(
                    "Note: exact odds ask each entrant about every position that it can meet. With slow ones that can "
                    "take hours. --seconds sets the time"
                )

        own = Stopwatch(_SHARE_FOR_EXACT * self._clock.allowed)
        with own, meanwhile(tell, _SECONDS_BETWEEN_LOOKS), suppress(StoppedError), stopping_when(own.is_over):
            return self._in_turns(work, _SECONDS_A_STEP) if has_stand_ins else work()
        notices.warning("Note: exact odds need more than a third of --seconds, so games are played")
        return None

    def play(self) -> Outcomes:
        with meanwhile(self._tell_time_left, _SECONDS_BETWEEN_LOOKS):
            runs = self._runs()
            rounds = self._rounds
            with self._progress() as advance, suppress(StoppedError), stopping_when(self._is_overdue):
                while size := self._next_size(rounds):
                    self._play_step(rounds, runs(), size, advance)
        return rounds.outcomes()

    def _runs(self) -> Callable[[], Iterable[Run]]:
        """A bot's table makes its games quick, but can itself take hours. So a timed tournament makes none."""
        if all(player.compiled for player in self._players):  # a million runs are better made again than held
            return lambda: map(self._rounds.run, self._matches)
        runs = list(self._asked) if self._is_timed else []

        def make_tables() -> None:
            for match in self._matches[len(runs) :]:
                runs.append(self._rounds.run(match))

        self._in_turns(make_tables, _PATIENCE)
        if all(a.loop.calls_python == b.loop.calls_python for a, b in zip(runs, self._asked, strict=True)):
            self._rounds = self._stand_ins  # no table was made, so those were the very games
        return lambda: runs

    @lazy
    def _asked(self) -> list[Run]:
        """[match], with no tables."""
        return [self._rounds.run(match, tabulate=False) for match in self._matches]

    def _in_turns(self, work: Callable[[], Done], seconds: float) -> Done:
        """Long work takes turns with rounds, which stand in for it if it is interrupted.

        It is begun again in each turn. A bot's answers are kept, so that loses only the question under way.
        """
        while not self._options.has_cluster and self._stand_ins.played < self._options.games:
            with Stopwatch(seconds) as turn, suppress(StoppedError), stopping_when(turn.is_over):
                return work()
            check_stop()  # the caller's own time may be what ended the turn
            with Stopwatch() as playing:
                if size := self._next_size(self._stand_ins, seconds / 4):
                    self._play_step(self._stand_ins, self._asked, size, lambda games: None)
            seconds = max(2 * seconds, 4 * playing.seconds())
        return work()

    def _next_size(self, rounds: Rounds, seconds: float = _SECONDS_A_STEP) -> int:
        """Of a step, or 0 at the end. A long run's steps each add a quarter."""
        played, pace = rounds.played, self._pace
        if not played:
            size = self._first_size
        elif not all(player.compiled or player.is_thread_safe for player in self._players):
            size = played  # such a player's games depend on the steps, so no clock may size those
        else:
            size = int(min(max(seconds / pace, played / 4, 1), _MOST_GROWTH * played))
        if played and self._is_timed:
            left = self._clock.allowed - self._clock.seconds()
            if left < max(pace * 0.9, _CLOSE_ENOUGH * self._clock.allowed):
                return 0
            size = min(size, max(int(left / pace / 2), 1))  # half, in case the pace slows
        unit = len(self._options.openings.listed) or BLOCK  # each opening equally often; or whole blocks of planes
        if (spare := (played + size) % unit) < size:
            size -= spare
        return min(size, self._options.games - played)

    def _play_step(self, rounds: Rounds, runs: Iterable[Run], size: int, advance: progress.Advance) -> None:
        began, games = self._clock.seconds(), 0

        def count(more: int) -> None:
            nonlocal games
            games += more
            self._step = began, games
            advance(more)

        count(0)
        rounds.play(runs, size, count)
        self._pace, self._step = max(self._clock.seconds() - began, 1e-9) / size, None

    def _is_overdue(self) -> bool:
        return bool(self._rounds.played) and self._clock.seconds() > _MOST_OVERRUN * self._clock.allowed

    @contextmanager
    def _progress(self) -> Iterator[progress.Advance]:
        if self._is_timed:
            with progress.timed_task("Playing", self._clock.allowed) as show:
                yield lambda games: show(self._clock.seconds())
        else:
            with progress.task("Playing", self._options.games * len(self._matches)) as advance:
                advance(self._rounds.played * len(self._matches))
                yield advance

    def _tell_time_left(self) -> None:
        """On another thread, since the first game alone may take minutes."""
        now, pace, played = self._clock.seconds(), self._pace, self.furthest.played
        if not pace and (step := self._step) and now > step[0] + _SECONDS_FOR_A_PACE:
            pace = (now - step[0]) / (step[1] + 1) * len(self._matches)
        left = pace * ((1 if self._is_timed else self._options.games) - played)
        is_news = not self._told / _NEWS < now + left < self._told * _NEWS
        is_long = self._told or left > (_MOST_OVERRUN * self._clock.allowed if self._is_timed else _LONG_RUN)
        if now < _PATIENCE or left <= 0 or not (is_news and is_long):
            return
        self._told = now + left
        if self._is_timed:
            notices.warning("Note: one round is always finished, and at this pace it takes %s", duration_text(left))
        else:
            notices.warning(
                "Note: at this pace, %s a match take another %s. --seconds sets the time, and Ctrl-C gives the "
                "standings so far",
                counted(self._options.games, "game"),
                duration_text(left),
            )
