"""Audits a strategy completely, by passes over the game graph."""

import heapq
import math
from collections import deque
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from ttt_fast.game import Cells, Position, X, win_for
from ttt_fast.graph.dense import DenseGraph
from ttt_fast.graph.loss_classes import losing_classes
from ttt_fast.graph.odds import against_anyone, expectation
from ttt_fast.graph.passes import ForwardStep, Graph, Step, values_at
from ttt_fast.graph.positions import ANY_MOVE, Array, Policy, Positions
from ttt_fast.graph.reachable import ReachableGraph
from ttt_fast.graph.retrograde import is_lost, solve
from ttt_fast.results.goals import payoffs
from ttt_fast.results.odds import as_chance
from ttt_fast.results.strategies import Mistake, SideAudit
from ttt_fast.runtime import progress
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.runtime.threads import on_threads

_PLACES_FOR_SIDES_TOGETHER = range(13, 18)


def prove(start: Position, policy: Policy, sides: Sequence[int], limit: int) -> list[SideAudit]:
    """With perfect values, which name the mistakes. It takes only few open cells."""
    graph = DenseGraph(start, [policy])
    graph.check_memory(16 if policy.symmetric else 32, kept=4)  # more for counting classes, which is then sparse
    scores = solve(graph)
    # Much of an audit runs on one thread, so the sides go together where that takes little memory.
    together = min(len(sides), graph.threads) if graph.places in _PLACES_FOR_SIDES_TOGETHER else 1
    graph.threads //= together
    return list(on_threads(together, lambda side: _Auditor(graph, policy, side, scores, limit).audit(), sides))


def prove_where_reached(start: Position, policy: Policy, side: int, limit: int, clock: Stopwatch) -> SideAudit:
    """It goes no further once the opponent can make no line, since nothing that follows can be a loss."""
    hopeful = [each for each, outcome in enumerate(start.game.line_outcomes) if outcome == win_for(1 - side)]
    graph = ReachableGraph(start, against_anyone(policy, side), hopeful, clock)
    return _Auditor(graph, policy, side, None, limit).audit()


def fatal_moves(scores: list[Array], positions: Positions, children: Array) -> Array:
    """[move, position]: whether the move loses a game that was not yet lost. To play one is a *mistake*."""
    loses = is_lost(values_at(children, scores[positions.depth + 1]), positions.mover)
    return loses & ~loses.all(0)


def new_mistake(position: Position, is_fatal: Array, is_played: Array, symmetry: Cells) -> Mistake:
    """From is_fatal[move] and is_played[move], as that symmetry turns it."""
    cells = np.take(symmetry, position.open_cells)
    is_legal = np.isin(position.open_cells, position.legal_moves)
    plays, safe = np.sort(cells[is_fatal & is_played]), np.sort(cells[~is_fatal & is_legal])
    return Mistake(str(position.image(symmetry)), tuple(plays.tolist()), tuple(safe.tolist()))


def exploitability(
    graph: Graph, policy: Policy, side: int, score: int, worst_loss: Any, reached: Sequence[Array] | None = None
) -> float:
    """`score` is the start's under perfect play, and `worst_loss` the highest chance that the policy can be beaten."""
    value, numbers = int(np.sign(score)) * (1 if side == X else -1), graph.chances
    if worst_loss == 1 or (worst_loss == 0 and value == 0):  # then the result is known
        return float(value + worst_loss)

    def choose(step: Step, results: Array) -> Array:
        if step.positions.mover != side:
            return results.min(0)
        return expectation(policy.weights(step.positions, numbers), results)

    at_ends = np.array(payoffs("score", side), numbers)
    ((_, _, (result,)),) = deque(graph.backward(lambda depth: at_ends, choose, reached), maxlen=1)
    return max(float(value - result), 0.0)


class _Auditor:
    def __init__(self, graph: Graph, policy: Policy, side: int, scores: list[Array] | None, limit: int) -> None:
        """`scores` are those of a DenseGraph, if there are any."""
        self.graph, self.policy, self.side, self.scores, self.limit = graph, policy, side, scores, limit
        self.loss = win_for(1 - side)
        self.never = np.int8(127) if graph.places < 127 else np.int16(32767)  # as the length of a loss
        self.losing_games = self.mistake_count = 0
        self.mistakes: list[Mistake] = []

    def audit(self) -> SideAudit:
        match = against_anyone(self.policy, self.side)
        reached = self.graph.reached(map(self._note, self.graph.forward([match], np.int64)))
        worst, shortest = self._work_back(reached) if self.losing_games else (0, [])
        examples = list(islice(self._losses(shortest), self.limit if self.losing_games else 0))
        can_lose = [lengths != self.never for lengths in shortest]
        knows_mistakes = self.scores is not None or not self.losing_games
        gap = (
            exploitability(self.graph, self.policy, self.side, self.scores[0][0], worst, reached)
            if self.scores
            else None
        )
        return SideAudit(
            unbeatable=not self.losing_games,
            losing_games=self.losing_games,
            losing_classes=losing_classes(self.graph, self.policy, self.side, self.losing_games, can_lose),
            worst_case_loss=max(as_chance(worst), math.ulp(0) if self.losing_games else 0.0),
            worst_case_fraction=Fraction(worst) if self.graph.chances is np.object_ else None,
            exploitability=gap,
            examples=tuple(moves for moves, _ in examples),
            fatal_moves=tuple(fatal for _, fatal in examples) if knows_mistakes else None,
            mistake_count=self.mistake_count if knows_mistakes else None,
            mistakes=tuple(self.mistakes[: self.limit]),
        )

    def _note(self, flow: ForwardStep) -> ForwardStep:
        """Counts the losses and the mistakes of one step."""
        step = flow.step
        self.losing_games += int(flow.ended[0, self.loss])
        if self.scores and step.positions.mover == self.side and len(step.slots):
            assert isinstance(self.graph, DenseGraph)
            fatal, played = fatal_moves(self.scores, step.positions, step.children), flow.weights[self.policy] != 0
            wrong = np.flatnonzero((fatal & played).any(0))
            self.mistake_count += int(self.graph.count_images(step.positions[wrong]).sum())
            for at in wrong[: max(self.limit - len(self.mistakes), 0)]:
                position = step.positions.position(at)
                images = [new_mistake(position, fatal[:, at], played[:, at], each) for each in self.graph.symmetries]
                self.mistakes += dict.fromkeys(images)  # in a folded graph, it stands for all of them
        return flow

    def _work_back(self, reached: list[Array]) -> tuple[Any, list[Array]]:
        """The worst-case chance of a loss, and the length of the shortest loss through each slot."""
        numbers, shortest = self.graph.chances, [np.full(size, self.never) for size in self.graph.sizes]

        def choose(step: Step, chances: Array) -> Array:
            lengths = values_at(step.children, shortest[step.depth + 1])
            if step.positions.mover != self.side:
                shortest[step.depth][step.slots] = lengths.min(0)
                return chances.max(0)
            weights = self.policy.weights(step.positions, numbers)
            shortest[step.depth][step.slots] = np.maximum(lengths, (weights == 0) * self.never).min(0)
            return expectation(weights, chances)

        for step, _, layer in self.graph.backward(lambda depth: np.eye(3, dtype=numbers)[self.loss], choose, reached):
            shortest[step.depth][step.end_slots[step.outcomes == self.loss]] = step.depth
            worst = layer[0]
        return worst, shortest

    def _losses(self, shortest: list[Array]) -> Iterator[tuple[Cells, int | None]]:
        """Losing games, shortest first and then by their cells, each with its fatal move."""
        start = self.graph.start
        queue: list[tuple[int, Cells, int | None, Positions]] = [(0, (), None, Positions.at(start))]
        with progress.task("Listing losses", min(self.limit, self.losing_games)) as advance:
            while queue:
                length, moves, fatal, here = heapq.heappop(queue)
                if moves and length == len(moves):
                    advance(1)
                    yield moves, fatal
                    continue
                children, places, is_own = self.graph.children(here), here.open_places(), here.mover == self.side
                playable = (self.policy if is_own else ANY_MOVE).weights(here, np.int64)[:, 0]
                lengths = shortest[here.depth + 1][children[:, 0]]
                is_fatal = fatal_moves(self.scores, here, children)[:, 0] if self.scores and is_own else None
                for move in np.flatnonzero(playable & (lengths != self.never)):
                    longer = (*moves, start.open_cells[places[move, 0]])
                    last_fatal = here.depth if is_fatal is not None and is_fatal[move] else fatal
                    heapq.heappush(queue, (int(lengths[move]), longer, last_fatal, here.after(places[move])))
