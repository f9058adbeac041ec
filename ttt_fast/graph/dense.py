"""The graph of every position that can follow a start with few open cells. A perfect hash gives each its slot."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import TooLargeError
from ttt_fast.game import O, Position, X
from ttt_fast.graph.passes import USE_SIMULATE, Graph, NextLayer, Step
from ttt_fast.graph.positions import ANY_MOVE, Array, Policy, Positions
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.base.pointers import Pointer, zeros
from ttt_fast.kernels.layers import steps
from ttt_fast.kernels.layers.layout import MAX_GRAPH_PLACES, layer_width, new_layout
from ttt_fast.kernels.referee import line_table
from ttt_fast.lazy import lazy

# Slots in a step. A small step reuses the last one's memory, and threads need a large one to be worth waking.
_SMALL_STEP, _LARGE_STEP, _SMALLEST_LAYER_FOR_THREADS = 1 << 14, 1 << 17, 1 << 19
_MOST_WITH_GRAVITY = 16  # places


def fits_densely(start: Position) -> bool:
    return len(start.open_cells) <= MAX_GRAPH_PLACES


def is_best_dense(start: Position) -> bool:
    """For one match. Under gravity, nearly all the slots are of boards with a hanging mark."""
    return fits_densely(start) and not (start.game.has_gravity and len(start.open_cells) > _MOST_WITH_GRAVITY)


def check_fits(start: Position, instead: str = USE_SIMULATE) -> None:
    if not fits_densely(start):
        places = len(start.open_cells)
        raise TooLargeError(
            f"work on every position takes at most {MAX_GRAPH_PLACES} open cells, and this {start.game.size} board has "
            f"{places}: up to about 10^{len(str(3**places)) - 2} positions. {instead}"
        )


class DenseGraph(Graph):
    def __init__(self, start: Position, policies: Sequence[Policy] = (), fold: bool = True) -> None:
        super().__init__(start, policies, fold)
        check_fits(start)
        self.layout = new_layout(start.place_symmetries()[: len(self.symmetries)], start.mover)
        self.sizes = [int(rows) * layer_width(depth) for depth, rows in enumerate(np.diff(self.layout.first_row.array))]

    @lazy
    def _has_line(self) -> list[Pointer]:
        return [Pointer(line_table(self.start, side)) for side in (X, O)]

    def survey(self, depth: int, slots: Words) -> tuple[NDArray[np.int8], Positions]:
        keys, outcomes = np.empty(len(slots), np.int64), np.empty(len(slots), np.int8)
        last_mover = (self.start.mover + depth + 1) % 2
        line_outcome = self.start.game.line_outcomes[last_mover]
        steps.survey(self.layout, self._has_line[last_mover], line_outcome, depth, slots, keys, outcomes)
        return outcomes, Positions(self.start, depth, keys[:, None])

    def _children(self, positions: Positions) -> NDArray[np.int32]:
        children = np.empty((positions.move_count, len(positions)), np.int32)
        keys, scratch = Pointer(positions.keys), zeros(steps.TABLES + len(positions), np.int32)
        steps.find_children(self.layout, positions.depth, len(positions), keys, scratch, Pointer(children))
        return children

    def slots(self, positions: Positions) -> Words:
        slots = np.empty(len(positions), np.int64)
        steps.find_slots(self.layout, np.ascontiguousarray(positions.keys[:, 0]), slots)
        return slots

    def count_images(self, positions: Positions) -> NDArray[np.int8]:
        """[position]: how many positions it stands for."""
        counts = np.empty(len(positions), np.int8)
        steps.count_images(self.layout, positions.keys[:, 0], counts)
        return counts

    def every_step(self) -> Iterator[Step]:
        """Of a forward pass through all the games."""
        return (flow.step for flow in self.forward([(ANY_MOVE, ANY_MOVE)], np.int64))

    def _next_layer(self, depth: int, layer: Array) -> NextLayer:
        return DenseLayer(np.zeros((len(layer), [*self.sizes, 0][depth + 1]), layer.dtype))

    def _step_size(self, depth: int) -> tuple[int, bool]:
        is_large = self.sizes[depth] >= _SMALLEST_LAYER_FOR_THREADS
        return _LARGE_STEP if is_large else _SMALL_STEP, is_large


class DenseLayer(NextLayer):
    def __init__(self, reach: Array) -> None:
        self._reach = reach

    def prepare(self, step: Step, reach: Array, weights: Sequence[Array]) -> Callable[[], None]:
        # numba cannot add Fractions, so for them the kernel runs as plain Python.
        push, children = steps.push_reach.py_func if reach.dtype == np.object_ else steps.push_reach, step.children

        def add() -> None:
            for own_reach, own_weights, into in zip(reach, weights, self._reach, strict=True):
                push(own_reach, own_weights, children, into)

        return add

    def finish(self) -> Array:
        return self._reach


class FlatGraph(NamedTuple):
    """A small graph, whole. Its nodes are the positions in which the game goes on, and then the three outcomes."""

    steps: list[Step]  # [depth]
    first_node: Words  # [depth]
    first_edge: Words  # [node]
    targets: Words  # [edge]: a node


def flattened(graph: DenseGraph) -> FlatGraph:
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
