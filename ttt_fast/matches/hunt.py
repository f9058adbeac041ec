"""Hunts for games that a strategy loses, by playing it against several opponents. Finding none proves nothing."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from ttt_fast.bots.loading import players_of
from ttt_fast.game import NO_MOVE, Cells, Position, X, win_for
from ttt_fast.matches.losses import audit_of_losses
from ttt_fast.players.player import Player
from ttt_fast.results.strategies import SideAudit
from ttt_fast.runtime import progress
from ttt_fast.runtime.machine import thread_count
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.runtime.threads import StoppedError, check_stop, on_threads, stopping_when
from ttt_fast.simulation.loops import power_of_two_within, split
from ttt_fast.simulation.run import Run, new_run

# From the strongest, which find a loss if any of them can, to the wildest, which reach the most positions.
_HUNTERS = (
    "strong",
    "lt<3: random, tuned",
    "lt<3: random, potential",
    "forcing-8, 30%: random, potential",
    "forcing-2",
)
_HUNTERS_WHERE_LINES_LOSE = (
    "minimax-4",
    "mcts-200(not(win))",
    "lowest(not(win))",
    "nearest(not(win)), not(win)",
    "not(win)",
)
_MOST_LOSSES = 100_000  # for each side
_SECONDS_A_TURN, _MOST_GAMES_A_TURN = 0.05, 1 << 13
_SHARE_FOR_ALL = 0.2  # of the time, which the opponents share equally however they do


def hunt(start: Position, player: Player, sides: Sequence[int], limit: int, seconds: float) -> list[SideAudit]:
    with Stopwatch(seconds) as clock, progress.timed_task("Hunting", seconds) as show:
        texts = _HUNTERS if start.game.line_worth > 0 else _HUNTERS_WHERE_LINES_LOSE
        opponents = players_of(start, *texts)
        hunts = [_Hunt(start, player, side, opponents, clock) for side in sides]
        with suppress(StoppedError), stopping_when(clock.is_over):
            while going_on := [each for each in hunts if len(each.losses) < _MOST_LOSSES]:
                min(going_on, key=lambda each: each.seconds).take_turn()
                show(clock.seconds())
                check_stop()
    return [audit_of_losses(start, each.side, each.losses, limit, each.games) for each in hunts]


@dataclass
class _OpponentRun:
    """The games against one opponent."""

    run: Run
    next_games: range
    seconds: float = 0
    found_a_second: float = math.inf  # new losses, in its last turn


class _Hunt:
    """Of one side. Most of the time goes to the opponent that last found new losses most quickly."""

    def __init__(self, start: Position, player: Player, side: int, opponents: list[Player], clock: Stopwatch) -> None:
        matches = [(player, opponent) if side == X else (opponent, player) for opponent in opponents]
        # A bot is not tabulated: that would use up the time, and would hide what it samples only rarely.
        runs = [new_run(start, x, o, seed, tabulate=False) for seed, (x, o) in enumerate(matches)]
        self._runs, self._clock = [_OpponentRun(run, range(run.loop.grain)) for run in runs], clock
        self.side, self.losses, self.games, self.seconds = side, set[Cells](), 0, 0.0

    def take_turn(self) -> None:
        """A turn has more games than the opponent's last, until it takes long enough."""
        neglected = min(self._runs, key=lambda each: each.seconds)
        leader = max(self._runs, key=lambda each: (each.found_a_second, -each.seconds))
        chosen = neglected if neglected.seconds < _SHARE_FOR_ALL * self.seconds / len(self._runs) else leader
        began, known, games, loop = self._clock.seconds(), len(self.losses), chosen.next_games, chosen.run.loop
        threads = 1 if loop.calls_python else thread_count()
        tasks = split(games, max(power_of_two_within(len(games) // threads), loop.grain))
        for _, played in on_threads(threads, chosen.run.record, tasks):
            lost = played.moves.T[played.outcomes == win_for(1 - self.side)]
            lengths = (lost != NO_MOVE).sum(1)
            self.losses.update(tuple(moves[:length].tolist()) for moves, length in zip(lost, lengths, strict=True))
            self.games += len(played.outcomes)
        taken = max(self._clock.seconds() - began, 1e-6)
        chosen.seconds, self.seconds = chosen.seconds + taken, self.seconds + taken
        chosen.found_a_second = (len(self.losses) - known) / taken
        # Each move of a batch costs a call or two however few its games are, so a turn of a bot's may be longer.
        is_quick = taken < (self._clock.allowed / 40 if loop.calls_python else _SECONDS_A_TURN / 2)
        count = min(len(games) * (2 if is_quick else 1), _MOST_GAMES_A_TURN)
        chosen.next_games = range(games.stop, games.stop + count)
