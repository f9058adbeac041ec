"""Audits a strategy completely, by passes over the game graph."""

import heapq
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from ttt_fast import progress
from ttt_fast.analysis.auditing.findings import Mistake, SideAudit
from ttt_fast.analysis.results import as_chance
from ttt_fast.game import Cells, Position, mask_of, symmetries, win_for
from ttt_fast.graph.loss_classes import losing_classes
from ttt_fast.graph.odds import against_anyone, expectation
from ttt_fast.graph.passes import Flow, Graph, Step, values_at
from ttt_fast.graph.positions import ANY_MOVE, Array, Policy, Positions
from ttt_fast.graph.retrograde import is_lost, solve
from ttt_fast.runtime.threads import on_threads

_NEVER = 127  # as the length of a loss
_PLACES_FOR_SIDES_TOGETHER = range(13, 18)


def prove(start: Position, policy: Policy, sides: Sequence[int], limit: int) -> list[SideAudit]:
    graph = Graph(start, [policy])
    graph.require(16 if policy.symmetric else 32, kept=4)  # more for counting classes, which is then sparse
    scores = solve(graph)
    # Much of an audit runs on one thread, so the sides go together where that takes little memory.
    together = min(len(sides), graph.threads) if graph.places in _PLACES_FOR_SIDES_TOGETHER else 1
    graph.threads //= together
    return list(on_threads(together, lambda side: _Auditor(graph, policy, side, scores, limit).audit(), sides))


class _Auditor:
    def __init__(self, graph: Graph, policy: Policy, side: int, scores: list[Array], limit: int) -> None:
        self.graph, self.policy, self.side, self.scores, self.limit = graph, policy, side, scores, limit
        self.loss = win_for(1 - side)
        self.losing_games = self.mistake_count = 0
        self.mistakes: list[Mistake] = []

    def audit(self) -> SideAudit:
        match = against_anyone(self.policy, self.side)
        reached = self.graph.reached(map(self._note, self.graph.forward([match], np.int64)))
        worst, shortest = self._work_back(reached) if self.losing_games else (0, [])
        examples = list(islice(self._losses(shortest), self.limit if self.losing_games else 0))
        can_lose = [lengths != _NEVER for lengths in shortest]
        return SideAudit(
            unbeatable=not self.losing_games,
            losing_games=self.losing_games,
            losing_classes=losing_classes(self.graph, self.policy, self.side, self.losing_games, can_lose),
            worst_case_loss=max(as_chance(worst), math.ulp(0) if self.losing_games else 0.0),
            worst_case_fraction=Fraction(worst) if self.graph.chances is np.object_ else None,
            examples=tuple(moves for moves, _ in examples),
            fatal_moves=tuple(fatal for _, fatal in examples),
            mistake_count=self.mistake_count,
            mistakes=tuple(self.mistakes[: self.limit]),
        )

    def _is_lost(self, depth: int, slots: Any) -> Array:
        return is_lost(self.scores[depth].take(slots), self.side)

    def _note(self, flow: Flow) -> Flow:
        """Counts the losses and the mistakes of one step."""
        step = flow.step
        self.losing_games += int(flow.ended[0, self.loss])
        if step.positions.mover == self.side and len(step.slots):
            loses = is_lost(values_at(step.children, self.scores[step.depth + 1]), self.side)
            blunders = loses & (flow.weights[self.policy] != 0)
            at = np.flatnonzero(blunders.any(0) & ~loses.all(0))
            self.mistake_count += int(self.graph.count_images(step.positions[at]).sum())
            for i in at[: max(self.limit - len(self.mistakes), 0)]:
                self.mistakes += self._images(step.positions[i : i + 1], blunders[:, i], ~loses[:, i])
        return flow

    def _images(self, one: Positions, plays: Array, safe: Array) -> list[Mistake]:
        """A mistake in a folded graph stands for all its images."""
        game, board, cells = one.start.game, one.boards()[0].decode(), one.open_cells()[:, 0]
        images = {}
        for image in symmetries(game)[: len(self.graph.symmetries)]:
            x, o = (mask_of(image[cell] for cell in range(game.cells) if board[cell] == mark) for mark in "XO")
            turned = (tuple(sorted(image[cell] for cell in cells[chosen])) for chosen in (plays, safe))
            images[x, o] = Mistake(str(Position(game, (x, o))), *turned)
        return list(images.values())

    def _work_back(self, reached: list[Array]) -> tuple[Any, list[Array]]:
        """The worst-case chance of a loss, and the length of the shortest loss through each slot."""
        numbers, shortest = self.graph.chances, [np.full(size, _NEVER, np.int8) for size in self.graph.sizes]

        def choose(step: Step, chances: Array) -> Array:
            lengths = values_at(step.children, shortest[step.depth + 1])
            if step.positions.mover != self.side:
                shortest[step.depth][step.slots] = lengths.min(0)
                return chances.max(0)
            weights = self.policy.weights(step.positions, numbers)
            shortest[step.depth][step.slots] = np.maximum(lengths, (weights == 0) * np.int8(_NEVER)).min(0)
            return expectation(weights, chances)

        for step, _, layer in self.graph.backward(lambda depth: np.eye(3, dtype=numbers)[self.loss], choose, reached):
            shortest[step.depth][step.end_slots[step.outcomes == self.loss]] = step.depth
            worst = layer[0]
        return worst, shortest

    def _losses(self, shortest: list[Array]) -> Iterator[tuple[Cells, int | None]]:
        """Losing games, shortest first and then by their cells, each with its fatal move."""
        start = self.graph.start
        queue: list[tuple[int, Cells, int | None, bool, Positions]] = [
            (0, (), None, bool(self._is_lost(0, 0)), Positions.of(start, start))
        ]
        with progress.task("Listing losses", min(self.limit, self.losing_games)) as advance:
            while queue:
                length, moves, fatal, was_lost, here = heapq.heappop(queue)
                if moves and length == len(moves):
                    advance(1)
                    yield moves, fatal
                    continue
                slots, places = self.graph.children(here)[:, 0], here.open_places()
                playable = (self.policy if here.mover == self.side else ANY_MOVE).weights(here, np.int64)[:, 0]
                lengths, lost = shortest[here.depth + 1][slots], self._is_lost(here.depth + 1, slots)
                for move in np.flatnonzero(playable & (lengths != _NEVER)):
                    threw_it = here.depth if lost[move] and not was_lost else fatal
                    longer = (*moves, start.open_cells[places[move, 0]])
                    heapq.heappush(
                        queue, (int(lengths[move]), longer, threw_it, bool(lost[move]), here.after(places[move]))
                    )
