"""The game graph, and the two kinds of pass over its layers.

A forward pass carries *mass* from the start to the ends: either the number of games that reach each position, or the
chance of reaching it. A backward pass is retrograde analysis: it gives each position a value from those of its moves.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast import progress
from ttt_fast.errors import TooLargeError
from ttt_fast.game import Assumes, O, Position, X, check_goes_on
from ttt_fast.graph.positions import ANY_MOVE, LEAST_CHANCE, Array, Match, Numbers, Policy, Positions
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.base.pointers import Pointer, zeros
from ttt_fast.kernels.layers import steps
from ttt_fast.kernels.layers.layout import MAX_GRAPH_PLACES, layer_width, new_layout
from ttt_fast.kernels.referee import line_table
from ttt_fast.lazy import lazy
from ttt_fast.runtime.machine import require_memory, thread_count
from ttt_fast.runtime.threads import Done, on_threads

MAX_FRACTION_PLACES = 9
# Slots in a step. A small step reuses the last one's memory, and threads need a large one to be worth waking.
_SMALL_STEP, _LARGE_STEP, _SMALLEST_LAYER_FOR_THREADS = 1 << 14, 1 << 17, 1 << 19
_USE_SIMULATE = "Use `ttt simulate` to sample it, or --from a board with fewer open cells."


@dataclass(frozen=True)
class Step:
    """Some positions of one layer: those where the game goes on, and those where it is over."""

    slots: Words
    positions: Positions
    children: NDArray[np.int32]  # [move, position]: slots in the next layer
    end_slots: Words
    ends: Positions
    outcomes: NDArray[np.int8]

    @property
    def depth(self) -> int:
        return self.positions.depth


@dataclass(frozen=True)
class Flow:
    """A step of a forward pass."""

    step: Step
    layer: Array  # [match, slot]: the mass that arrives; in a folded graph, at all of a position's images together
    weights: dict[Policy, Array]
    ended: Array  # [match, outcome]


def check_fits(start: Position, instead: str = _USE_SIMULATE) -> None:
    places = len(start.open_cells)
    if places > MAX_GRAPH_PLACES:
        raise TooLargeError(
            f"exact work takes at most {MAX_GRAPH_PLACES} open cells, and this {start.game.size} board has {places}: "
            f"up to about 10^{len(str(3**places)) - 2} positions. {instead}"
        )


class Graph:
    """Every position that can follow `start`.

    It is folded, which means that it holds only canonical positions, unless one of `policies` is not symmetric.
    """

    def __init__(self, start: Position, policies: Sequence[Policy] = (), fold: bool = True) -> None:
        check_goes_on(start)
        check_fits(start)
        start.game.require("exact work", Assumes.ANY_OPEN_CELL)
        self.start, self.places = start, len(start.open_cells)
        is_folded = fold and all(policy.symmetric for policy in policies)
        self.symmetries = start.symmetries if is_folded else start.symmetries[:1]
        self.layout = new_layout(start.place_symmetries()[: len(self.symmetries)], start.mover)
        self.sizes = [int(rows) * layer_width(depth) for depth, rows in enumerate(np.diff(self.layout.first_row.array))]
        self.threads = 1 if any(policy.calls_python for policy in policies) else thread_count()

    @property
    def chances(self) -> Numbers:
        """The type in which to carry chances: Fractions where they are quick enough, and otherwise floats."""
        return np.object_ if self.places <= MAX_FRACTION_PLACES else np.float64

    @property
    def widest_pair(self) -> int:
        """The most slots in two neighbouring layers, which is what a pass holds at one time."""
        return max(map(sum, zip(self.sizes, self.sizes[1:], strict=False)))

    def require(self, passing: int, kept: int = 0) -> None:
        """Refuses a pass that will not fit in memory.

        The pass needs `passing` bytes for each slot of two neighbouring layers, and `kept` bytes for every slot.
        """
        work = f"exact work on {self.start.game.size} with {self.places} open cells"
        require_memory(passing * self.widest_pair + kept * sum(self.sizes), work, _USE_SIMULATE)

    @lazy
    def has_line(self) -> list[Pointer]:
        return [Pointer(line_table(self.start, side)) for side in (X, O)]

    def survey(self, depth: int, slots: Words) -> tuple[NDArray[np.int8], Positions]:
        """The outcome, or GOES_ON, and the position in each slot."""
        keys, outcomes = np.empty(len(slots), np.int64), np.empty(len(slots), np.int8)
        last_mover = (self.start.mover + depth + 1) % 2
        line_outcome = self.start.game.line_outcomes[last_mover]
        steps.survey(self.layout, self.has_line[last_mover], line_outcome, depth, slots, keys, outcomes)
        return outcomes, Positions(self.start, depth, keys[:, None])

    def children(self, positions: Positions) -> NDArray[np.int32]:
        children = np.empty((positions.move_count, len(positions)), np.int32)
        keys, scratch = Pointer(positions.keys), zeros(steps.TABLES + len(positions), np.int32)
        steps.find_children(self.layout, positions.depth, len(positions), keys, scratch, Pointer(children))
        return children

    def slots(self, keys: Words) -> Words:
        slots = np.empty_like(keys)
        steps.find_slots(self.layout, keys, slots)
        return slots

    def count_images(self, positions: Positions) -> NDArray[np.int8]:
        """[position]: how many positions it stands for."""
        counts = np.empty(len(positions), np.int8)
        steps.count_images(self.layout, positions.keys[:, 0], counts)
        return counts

    def _each_step(
        self, depth: int, reached: Array | None, work: Callable[[Step], Done], advance: progress.Advance
    ) -> Iterator[Done]:
        """Cuts a layer into steps, and does `work` on each, on all cores. It skips slots that no mass has reached."""
        size = self.sizes[depth]
        is_large = size >= _SMALLEST_LAYER_FOR_THREADS
        stride = _LARGE_STEP if is_large else _SMALL_STEP

        def step_at(first: int) -> tuple[int, list[Done]]:
            count = min(stride, size - first)
            slots = np.arange(count) if reached is None else np.flatnonzero(reached[:, first : first + count].any(0))
            if not len(slots):
                return count, []
            slots += first
            outcomes, found = self.survey(depth, slots)
            going, over = np.flatnonzero(outcomes == steps.GOES_ON), np.flatnonzero(outcomes != steps.GOES_ON)
            positions = found[going]
            step = Step(slots[going], positions, self.children(positions), slots[over], found[over], outcomes[over])
            return count, [work(step)]

        for count, done in on_threads(self.threads if is_large else 1, step_at, range(0, size, stride)):
            advance(count)
            yield from done

    def forward(self, matches: Sequence[Match], numbers: Numbers) -> Iterator[Flow]:
        """Carries a mass of 1 from the start, through all the matches at once.

        A policy that plays in several of the matches is still asked only once about each position.
        """
        self.require(8 * len(matches))
        # numba cannot add Fractions, so for them the kernel runs as plain Python. Mass is pushed on one thread and in
        # a fixed order, so that sums of floats come out the same in every run.
        push = steps.push_mass.py_func if numbers is np.object_ else steps.push_mass
        layer = np.ones((len(matches), 1), numbers)

        def weigh(step: Step) -> tuple[Flow, Array]:
            mass, at_ends = layer.take(step.slots, 1), layer.take(step.end_slots, 1)
            weights = {
                policy: _weights_where(policy, step.positions, numbers, mass[own]) for policy, own in movers.items()
            }
            ended = np.stack([at_ends.compress(step.outcomes == outcome, 1).sum(1) for outcome in range(3)], 1)
            if numbers is np.float64:
                np.maximum(mass, LEAST_CHANCE, out=mass, where=mass != 0)
            return Flow(step, layer, weights, ended), mass

        with progress.task("Following every game", sum(self.sizes)) as advance:
            for depth, next_size in enumerate([*self.sizes[1:], 0]):
                movers: dict[Policy, list[int]] = {}
                for number, match in enumerate(matches):
                    movers.setdefault(match[(self.start.mover + depth) % 2], []).append(number)
                following = np.zeros((len(matches), next_size), numbers)
                for flow, mass in self._each_step(depth, layer, weigh, advance):
                    for policy, own in movers.items():
                        for number in own:
                            push(mass[number], flow.weights[policy], flow.step.children, following[number])
                    yield flow
                layer = following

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
        self.require(below.itemsize * below.shape[-1] if below.ndim > 1 else below.itemsize)

        def value(step: Step) -> tuple[Step, Array, Array]:
            moves = values_at(step.children, below)
            layer[step.end_slots] = at_ends(step.depth)[step.outcomes]
            if len(step.slots):
                layer[step.slots] = choose(step, moves)
            return step, moves, layer

        with progress.task("Working back from the ends", sum(self.sizes)) as advance:
            for depth in range(self.places, -1, -1):
                layer = np.zeros((self.sizes[depth], *below.shape[1:]), below.dtype)
                yield from self._each_step(depth, None if reached is None else reached[depth][None], value, advance)
                below = layer

    def every_step(self) -> Iterator[Step]:
        """Of a forward pass through all the games."""
        return (flow.step for flow in self.forward([(ANY_MOVE, ANY_MOVE)], np.int64))

    def reached_by(self, match: Match) -> list[Array]:
        """[depth][slot]: whether some game of the match gets there."""
        return self.reached(self.forward([match], np.int64))

    def reached(self, flows: Iterable[Flow], numbers: type[np.generic] = np.bool_) -> list[Array]:
        """The layers of a forward pass of one match, kept for a backward pass."""
        self.require(8, np.dtype(numbers).itemsize)
        kept = [np.zeros(size, numbers) for size in self.sizes]
        for flow in flows:
            for slots in (flow.step.slots, flow.step.end_slots):
                mass = flow.layer[0, slots]
                # A Fraction can be too small for a float, and must not turn into "never reached".
                kept[flow.step.depth][slots] = np.maximum(mass, LEAST_CHANCE) if mass.dtype == np.object_ else mass
        return kept


class FlatGraph(NamedTuple):
    """A small graph, whole. Its nodes are the positions in which the game goes on, and then the three outcomes."""

    steps: list[Step]  # [depth]
    first_node: Words  # [depth]
    first_edge: Words  # [node]
    targets: Words  # [edge]: a node


def flattened(graph: Graph) -> FlatGraph:
    """Each layer must fit in one step."""
    layers = list(graph.every_step())
    first_node = np.cumsum([0, *(len(step.slots) for step in layers)])
    targets = []
    for step, following in pairwise(layers):
        node_at = np.zeros(graph.sizes[following.depth], np.int64)
        node_at[following.slots] = first_node[following.depth] + np.arange(len(following.slots))
        node_at[following.end_slots] = first_node[-1] + following.outcomes
        targets.append(node_at[step.children])
    degrees = np.repeat([step.positions.move_count for step in layers], np.diff(first_node))
    return FlatGraph(layers, first_node, np.cumsum([0, *degrees]), by_edge(targets))


def by_edge(layers: Iterable[Array]) -> Array:
    """[edge of a FlatGraph], from each layer's values[move, position]."""
    return np.concatenate([values.T.ravel() for values in layers])


def values_at(slots: NDArray[np.int32], layer: Array) -> Array:
    if layer.dtype == np.object_:
        return layer.take(slots, 0)
    found = np.empty((*slots.shape, *layer.shape[1:]), layer.dtype)
    steps.gather(slots.size, Pointer(slots), math.prod(layer.shape[1:]), Pointer(layer), Pointer(found))
    return found


def _weights_where(policy: Policy, positions: Positions, numbers: Numbers, mass: Array) -> Array:
    """A policy is asked only where one of its own matches arrives."""
    met = (mass != 0).any(0)
    if len(positions) and met.all():
        return policy.weights(positions, numbers)
    weights = np.zeros((positions.move_count, len(positions)), numbers)
    if met.any():
        weights[:, met] = policy.weights(positions[met], numbers)
    return weights
