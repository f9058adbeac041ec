"""Hunts for games that a strategy loses, by playing it against several opponents. Finding none proves nothing."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ttt_fast import progress
from ttt_fast.analysis.auditing.findings import Mistake, SideAudit
from ttt_fast.analysis.auditing.proof import fatal_moves, new_mistake
from ttt_fast.game import NO_MOVE, Cells, Position, X, win_for
from ttt_fast.graph.dense import DenseGraph
from ttt_fast.graph.positions import Array, Positions
from ttt_fast.graph.retrograde import solve
from ttt_fast.kernels.base.keys import place_numbers
from ttt_fast.players.loading import players_of
from ttt_fast.players.player import Player
from ttt_fast.runtime.machine import thread_count
from ttt_fast.runtime.threads import StoppedError, check_stop, on_threads, stopping_when
from ttt_fast.simulation.loops import power_of_two_within, split
from ttt_fast.simulation.run import Run, new_run
from ttt_fast.stopwatch import Stopwatch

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
_SHARE_FOR_ALL = 0.2  # of the time, which the hunters share equally however they do
_MOST_SOLVED_PLACES = 16  # more take too long to solve, so the fatal moves stay unknown


def hunt(start: Position, player: Player, sides: Sequence[int], limit: int, seconds: float) -> list[SideAudit]:
    with Stopwatch(seconds) as clock, progress.timed_task("Hunting", seconds) as show:
        texts = _HUNTERS if start.game.line_worth > 0 else _HUNTERS_WHERE_LINES_LOSE
        hunters = players_of(start, *texts)
        hunts = [_Hunt(start, player, side, hunters, clock) for side in sides]
        with suppress(StoppedError), stopping_when(clock.is_over):
            while going_on := [each for each in hunts if len(each.losses) < _MOST_LOSSES]:
                min(going_on, key=lambda each: each.seconds).take_turn()
                show(clock.seconds())
                check_stop()
    return [_findings(start, each.side, each.losses, each.games, limit) for each in hunts]


@dataclass
class _Chase:
    """The games against one hunter."""

    run: Run
    next_games: range
    seconds: float = 0
    found_a_second: float = math.inf  # new losses, in its last turn


class _Hunt:
    """Of one side. Most of the time goes to the hunter that last found new losses most quickly."""

    def __init__(self, start: Position, player: Player, side: int, hunters: list[Player], clock: Stopwatch) -> None:
        matches = [(player, hunter) if side == X else (hunter, player) for hunter in hunters]
        # A bot is not tabulated: that would use up the time, and would hide what it samples only rarely.
        runs = [new_run(start, x, o, seed, tabulate=False) for seed, (x, o) in enumerate(matches)]
        self._chases, self._clock = [_Chase(run, range(run.loop.grain)) for run in runs], clock
        self.side, self.losses, self.games, self.seconds = side, set[Cells](), 0, 0.0

    def take_turn(self) -> None:
        """A turn has more games than the hunter's last, until it takes long enough."""
        neglected = min(self._chases, key=lambda chase: chase.seconds)
        leader = max(self._chases, key=lambda chase: (chase.found_a_second, -chase.seconds))
        chase = neglected if neglected.seconds < _SHARE_FOR_ALL * self.seconds / len(self._chases) else leader
        began, known, games, loop = self._clock.seconds(), len(self.losses), chase.next_games, chase.run.loop
        threads = 1 if loop.calls_python else thread_count()
        tasks = split(games, max(power_of_two_within(len(games) // threads), loop.grain))
        for _, played in on_threads(threads, chase.run.record, tasks):
            lost = played.moves.T[played.outcomes == win_for(1 - self.side)]
            lengths = (lost != NO_MOVE).sum(1)
            self.losses.update(tuple(moves[:length].tolist()) for moves, length in zip(lost, lengths, strict=True))
            self.games += len(played.outcomes)
        taken = max(self._clock.seconds() - began, 1e-6)
        chase.seconds, self.seconds = chase.seconds + taken, self.seconds + taken
        chase.found_a_second = (len(self.losses) - known) / taken
        # Each move of a batch costs a call or two however few its games are, so a turn of a bot's may be longer.
        is_quick = taken < (self._clock.allowed / 40 if loop.calls_python else _SECONDS_A_TURN / 2)
        count = min(len(games) * (2 if is_quick else 1), _MOST_GAMES_A_TURN)
        chase.next_games = range(games.stop, games.stop + count)


def _findings(start: Position, side: int, found: set[Cells], games: int, limit: int) -> SideAudit:
    losses = sorted(found, key=lambda moves: (len(moves), moves))
    moves = np.full((len(losses), len(losses[-1]) if losses else 1), NO_MOVE, np.int16)
    for row, loss in zip(moves, losses, strict=True):
        row[: len(loss)] = loss
    images = np.array([(*image, NO_MOVE) for image in start.symmetries], np.int16).take(moves, 1)
    canonical = np.sort(images.view(f"S{2 * moves.shape[1]}"), 0)[0]
    can_solve = losses and len(start.open_cells) <= _MOST_SOLVED_PLACES
    fatal, mistakes = _mistakes(start, side, moves) if can_solve else ({}, [])
    return SideAudit(
        complete=False,
        unbeatable=False if losses else None,
        games=games,
        losing_games=len(losses),
        losing_classes=len(np.unique(canonical)),
        worst_case_loss=None,
        examples=tuple(losses[:limit]),
        fatal_moves=tuple(map(fatal.get, range(len(losses[:limit])))),
        mistake_count=len(mistakes),
        mistakes=tuple(mistakes[:limit]),
    )


def _mistakes(start: Position, side: int, moves: Array) -> tuple[dict[int, int], list[Mistake]]:
    """From moves[game, move]: the last move of each game that threw it away, and the positions where any did."""
    graph = DenseGraph(start)
    scores, fatal_at, mistakes = solve(graph), {}, []
    games, here = np.arange(len(moves)), Positions.at(start, len(moves))
    for depth in range(moves.shape[1]):
        goes_on = moves[games, depth] != NO_MOVE
        games, here = games[goes_on], here[goes_on]
        cells = moves[games, depth].astype(np.int64)
        if here.mover == side:
            fatal, played = fatal_moves(scores, here, graph.children(here)), here.open_cells() == cells
            by_position = defaultdict(list)
            for at in np.flatnonzero((fatal & played).any(0)).tolist():
                fatal_at[int(games[at])] = depth
                by_position[here.keys[at, 0]].append(at)
            for same in by_position.values():
                position, identity = here.position(same[0]), graph.symmetries[0]
                mistakes.append(new_mistake(position, fatal[:, same[0]], played[:, same].any(1), identity))
        here = here.after(place_numbers(start)[cells])
    return fatal_at, mistakes
