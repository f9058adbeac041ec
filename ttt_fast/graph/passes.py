"""A game graph, and the two kinds of pass over its layers.

A forward pass goes from the start to the ends, and finds each position's *reach*: either the chance of getting there,
or the number of games that do. A backward pass is retrograde analysis: it gives each position a value from
those of its moves.
"""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game import Position, check_goes_on
from ttt_fast.graph.positions import LEAST_CHANCE, Array, Match, Numbers, Policy, Positions
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.layers.steps import GOES_ON, gather
from ttt_fast.lazy import lazy
from ttt_fast.runtime import progress
from ttt_fast.runtime.machine import require_memory, thread_count
from ttt_fast.runtime.threads import Done, check_stop, on_threads

MAX_FRACTION_PLACES = 9
_PARTS_A_LAYER = 1_000_000  # of the progress
USE_SIMULATE = "Play games instead, as `ttt simulate` does, or start from a board with fewer open cells."


@dataclass(frozen=True)
class Step:
    """Some positions of one layer: those where the game goes on, and those where it is over."""

    graph: "Graph"
    slots: Words
    positions: Positions
    end_slots: Words
    ends: Positions
    outcomes: NDArray[np.int8]

    @property
    def depth(self) -> int:
        return self.positions.depth

    @lazy
    def children(self) -> NDArray[np.int32]:
        return self.graph.children(self.positions)


@dataclass(frozen=True)
class ForwardStep:
    """A step of a forward pass."""

    step: Step
    layer: Array  # [match, slot]: the reach; in a folded graph, at all of a position's images together
    weights: dict[Policy, Array]
    ended: Array  # [match, outcome]


class NextLayer(ABC):
    """Adds up the reach of the next layer, from the moves that lead there."""

    @abstractmethod
    def prepare(self, step: Step, reach: Array, weights: Sequence[Array]) -> Callable[[], None]:
        """From reach[match, position] and each match's weights. Gives the function that adds it to the layer.

        Steps are prepared on any thread. They are added on one, in order, so that sums of floats always come out alike.
        """

    @abstractmethod
    def finish(self) -> Array:
        """[match, slot]"""


class Graph(ABC):
    """Positions that can follow `start`.

    It is folded, which means that it holds only canonical positions, unless one of `policies` is not symmetric.
    """

    sizes: list[int]  # [depth]: its slots
    advice = USE_SIMULATE  # ends a refusal

    def __init__(self, start: Position, policies: Sequence[Policy], fold: bool) -> None:
        check_goes_on(start)
        self.start, self.places = start, len(start.open_cells)
        is_folded = fold and all(policy.symmetric for policy in policies)
        self.symmetries = start.symmetries if is_folded else start.symmetries[:1]
        self.threads = 1 if any(policy.calls_python for policy in policies) else thread_count()

    @abstractmethod
    def survey(self, depth: int, slots: Words) -> tuple[NDArray[np.int8], Positions]:
        """The outcome, or GOES_ON, and the position in each slot."""

    def children(self, positions: Positions) -> NDArray[np.int32]:
        """[move, position]: slots in the next layer.

        A cell that is not playable gets the slot of the last open cell, which always is. So a maximum needs no mask.
        """
        children = self._children(positions)
        if self.start.game.has_gravity and children.size:
            np.copyto(children, children[-1].copy(), where=~positions.playable())
        return children

    @abstractmethod
    def _children(self, positions: Positions) -> NDArray[np.int32]:
        """Of every open cell."""

    @abstractmethod
    def slots(self, positions: Positions) -> Words:
        """ABSENT for a position that it does not hold."""

    @abstractmethod
    def _next_layer(self, depth: int, layer: Array) -> NextLayer:
        """To follow `layer`, which is at `depth`."""

    @abstractmethod
    def _step_size(self, depth: int) -> tuple[int, bool]:
        """In slots; and whether the layer is worth several threads."""

    @property
    def chances(self) -> Numbers:
        """The type in which to carry chances: Fractions where they are quick enough, and otherwise floats."""
        return np.object_ if self.places <= MAX_FRACTION_PLACES else np.float64

    @property
    def widest_pair(self) -> int:
        """The most slots in two neighbouring layers, which is what a pass holds at one time."""
        return max(map(sum, pairwise(self.sizes)))

    @property
    def _work(self) -> str:
        return f"exact work on {self.start.game.size} with {self.places} open cells"

    def check_memory(self, passing: int, kept: int = 0) -> None:
        """Refuses a pass that will not fit in memory.

        The pass needs `passing` bytes for each slot of two neighbouring layers, and `kept` bytes for every slot.
        """
        require_memory(passing * self.widest_pair + kept * sum(self.sizes), self._work, self.advice)

    def _each_step(
        self, depth: int, reached: Array | None, work: Callable[[Step], Done], advance: progress.Advance
    ) -> Iterator[Done]:
        """Cuts a layer into steps, and does `work` on each, on all cores. It skips slots that are not reached."""
        size, (stride, is_large) = self.sizes[depth], self._step_size(depth)

        def step_at(first: int) -> tuple[int, list[Done]]:
            check_stop()
            count = min(stride, size - first)
            slots = np.arange(count) if reached is None else np.flatnonzero(reached[:, first : first + count].any(0))
            if not len(slots):
                return count, []
            slots += first
            outcomes, found = self.survey(depth, slots)
            going, over = np.flatnonzero(outcomes == GOES_ON), np.flatnonzero(outcomes != GOES_ON)
            return count, [work(Step(self, slots[going], found[going], slots[over], found[over], outcomes[over]))]

        for count, done in on_threads(self.threads if is_large else 1, step_at, range(0, size, stride)):
            advance(_PARTS_A_LAYER * count // size)
            yield from done

    def forward(self, matches: Sequence[Match], numbers: Numbers) -> Iterator[ForwardStep]:
        """Follows all the matches at once, from the start, whose reach is 1.

        A policy that plays in several of the matches is still asked only once about each position.
        """
        self.check_memory(8 * len(matches))
        layer: Array = np.ones((len(matches), 1), numbers)

        def weigh(step: Step) -> tuple[ForwardStep, Callable[[], None]]:
            reach, at_ends = layer.take(step.slots, 1), layer.take(step.end_slots, 1)
            weights = _weights_of(movers, step.positions, numbers, reach)
            ended = np.stack([at_ends.compress(step.outcomes == outcome, 1).sum(1) for outcome in range(3)], 1)
            if numbers is np.float64:
                np.maximum(reach, LEAST_CHANCE, out=reach, where=reach != 0)
            by_match = [weights[match[step.positions.mover]] for match in matches]
            return ForwardStep(step, layer, weights, ended), following.prepare(step, reach, by_match)

        with progress.task("Following every game", _PARTS_A_LAYER * (self.places + 1)) as advance:
            for depth in range(self.places + 1):
                movers: dict[Policy, list[int]] = {}
                for number, match in enumerate(matches):
                    movers.setdefault(match[(self.start.mover + depth) % 2], []).append(number)
                following = self._next_layer(depth, layer)
                for flow, add in self._each_step(depth, layer, weigh, advance):
                    add()
                    yield flow
                layer = following.finish()
                if not layer.size:
                    return

    def backward(
        self,
        at_ends: Callable[[int], Array],
        choose: Callable[[Step, Array], Array],
        reached: Sequence[Array] | None = None,
    ) -> Iterator[tuple[Step, Array, Array]]:
        """Gives each position a value, last layer first. Yields each step, its moves' values, and its whole layer.

        `at_ends(depth)` has the value of each outcome. `choose` turns values[move, position] into values[position].
        """
        below = at_ends(0)[:0]
        self.check_memory(below.itemsize * below.shape[-1] if below.ndim > 1 else below.itemsize)

        def value(step: Step) -> tuple[Step, Array, Array]:
            moves = values_at(step.children, below)
            layer[step.end_slots] = at_ends(step.depth)[step.outcomes]
            if len(step.slots):
                layer[step.slots] = choose(step, moves)
            return step, moves, layer

        with progress.task("Working back from the ends", _PARTS_A_LAYER * sum(map(bool, self.sizes))) as advance:
            for depth in range(self.places, -1, -1):
                layer = np.zeros((self.sizes[depth], *below.shape[1:]), below.dtype)
                yield from self._each_step(depth, None if reached is None else reached[depth][None], value, advance)
                below = layer

    def reached_by(self, match: Match) -> list[Array]:
        """[depth][slot]: whether some game of the match gets there."""
        return self.reached(self.forward([match], np.int64))

    def reached(self, flows: Iterable[ForwardStep], numbers: type[np.generic] = np.bool_) -> list[Array]:
        """The layers of a forward pass of one match, kept for a backward pass."""
        self.check_memory(8, np.dtype(numbers).itemsize)
        kept: list[Array] = []
        for flow in flows:
            if len(kept) == flow.step.depth:
                kept.append(np.zeros(flow.layer.shape[1], numbers))
            for slots in (flow.step.slots, flow.step.end_slots):
                reach = flow.layer[0, slots]
                # A Fraction can be too small for a float, and must not turn into "never reached".
                kept[-1][slots] = np.maximum(reach, LEAST_CHANCE) if reach.dtype == np.object_ else reach
        return kept + [np.zeros(size, numbers) for size in self.sizes[len(kept) :]]


def values_at(slots: NDArray[np.int32], layer: Array) -> Array:
    if layer.dtype == np.object_:
        return layer.take(slots, 0)
    found = np.empty((*slots.shape, *layer.shape[1:]), layer.dtype)
    gather(slots.size, Pointer(slots), math.prod(layer.shape[1:]), Pointer(layer), Pointer(found))
    return found


def _weights_of(
    movers: dict[Policy, list[int]], positions: Positions, numbers: Numbers, reach: Array
) -> dict[Policy, Array]:
    """`movers` has each policy's matches. Those that run in different processes are asked side by side.

    Those that share processes are asked in turn, so that their file is not run a second time.
    """

    def ask(policy: Policy) -> Array:
        return _weights_where(policy, positions, numbers, reach[movers[policy]])

    apart, found = defaultdict[object, list[Policy]](list), dict[Policy, Array]()
    for policy in movers:
        if policy.runs_in:
            apart[policy.runs_in].append(policy)
    if len(apart) > 1:
        with progress.hidden():
            for asked in on_threads(thread_count(), lambda group: {each: ask(each) for each in group}, apart.values()):
                found |= asked
    return {policy: found[policy] if policy in found else ask(policy) for policy in movers}


def _weights_where(policy: Policy, positions: Positions, numbers: Numbers, reach: Array) -> Array:
    """A policy is asked only where one of its own matches arrives."""
    met = (reach != 0).any(0)
    if len(positions) and met.all():
        return policy.weights(positions, numbers)
    weights = np.zeros((positions.move_count, len(positions)), numbers)
    if met.any():
        weights[:, met] = policy.weights(positions[met], numbers)
    return weights
