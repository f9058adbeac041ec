"""Hunts for games that a strategy loses, by playing it against several opponents. Finding none proves nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import cycle

import numpy as np

from ttt_fast import progress
from ttt_fast.analysis.auditing.findings import Mistake, SideAudit
from ttt_fast.analysis.auditing.proof import fatal_moves, new_mistake
from ttt_fast.game import NO_MOVE, Cells, O, Position, X, win_for
from ttt_fast.graph.passes import Graph
from ttt_fast.graph.positions import Array, Positions
from ttt_fast.graph.retrograde import solve
from ttt_fast.players.loading import players_of
from ttt_fast.players.player import Player
from ttt_fast.runtime.threads import StoppedError, stopping_when
from ttt_fast.simulation.loops import AskingLoop
from ttt_fast.simulation.run import Run, new_run
from ttt_fast.stopwatch import Stopwatch

# From the strongest, which finds a loss if any of them can, to the wildest, which reaches the most positions.
_HUNTERS = ("strong", "lt=1: random, strong", "forcing-8, 30%: random, potential", "minimax-4", "forcing-2")
_MOST_LOSSES = 100_000  # for each side
_SECONDS_A_TURN, _MOST_GAMES_A_TURN = 0.05, 1 << 13
_MOST_SOLVED_CELLS = 16  # a larger board takes too long to solve, so its fatal moves stay unknown


def hunt(start: Position, player: Player, sides: Sequence[int], limit: int, seconds: float) -> list[SideAudit]:
    losses: dict[int, set[Cells]] = {side: set() for side in sides}
    with Stopwatch() as stopwatch, progress.timed_task("Hunting", seconds) as show:
        # A bot is not tabulated: that would use up the time, and would hide what it samples only rarely.
        stream = None if player.compiled else AskingLoop.stream
        chases = [
            (side, _chase(new_run(start, x, o, seed, stream), side, stopwatch))
            for seed, hunter in enumerate(players_of(start, *_HUNTERS))
            for side, x, o in ((X, player, hunter), (O, hunter, player))
            if side in sides
        ]
        with suppress(StoppedError), stopping_when(lambda: stopwatch.seconds() > seconds):
            for side, chase in cycle(chases):
                if len(losses[side]) < _MOST_LOSSES:
                    losses[side].update(next(chase))
                elapsed = stopwatch.seconds()
                show(elapsed)
                if elapsed > seconds or min(map(len, losses.values())) >= _MOST_LOSSES:
                    break
    return [_findings(start, side, losses[side], limit) for side in sides]


def _chase(run: Run, side: int, stopwatch: Stopwatch) -> Iterator[list[Cells]]:
    """The losses of each turn. A turn has more games than the last, until it takes long enough."""
    games = range(run.loop.grain)
    while True:
        began = stopwatch.seconds()
        _, played = run.record(games)
        lost = played.moves.T[played.outcomes == win_for(1 - side)]
        lengths = (lost != NO_MOVE).sum(1)
        is_quick = stopwatch.seconds() - began < _SECONDS_A_TURN / 2
        yield [tuple(moves[:length].tolist()) for moves, length in zip(lost, lengths, strict=True)]
        games = range(games.stop, games.stop + min(len(games) * (2 if is_quick else 1), _MOST_GAMES_A_TURN))


def _findings(start: Position, side: int, found: set[Cells], limit: int) -> SideAudit:
    losses = sorted(found, key=lambda moves: (len(moves), moves))
    moves = np.full((len(losses), len(losses[-1]) if losses else 1), NO_MOVE, np.int16)
    for row, loss in zip(moves, losses, strict=True):
        row[: len(loss)] = loss
    images = np.array([(*image, NO_MOVE) for image in start.game.symmetries], np.int16).take(moves, 1)
    canonical = np.sort(images.view(f"S{2 * moves.shape[1]}"), 0)[0]
    can_solve = losses and start.game.cells <= _MOST_SOLVED_CELLS
    fatal, mistakes = _mistakes(start, side, moves) if can_solve else ({}, [])
    return SideAudit(
        complete=False,
        unbeatable=False if losses else None,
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
    graph = Graph(start)
    scores, fatal_at, mistakes = solve(graph), {}, []
    games, here = np.arange(len(moves)), Positions.at(start, len(moves))
    for depth in range(moves.shape[1] - 1):
        goes_on = moves[games, depth + 1] != NO_MOVE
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
        here = here.after(cells)
    return fatal_at, mistakes
