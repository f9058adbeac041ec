"""The graph of only those positions that one match can reach, on any board. Its forward pass finds them.

A game is cut short, as a draw, once no side that matters can make a line. The positions in which a line has just been
made share one slot of their layer.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import TooLargeError, counted, quoted, seconds_text
from ttt_fast.game import O, Position, X
from ttt_fast.graph.dense import DenseGraph, is_best_dense
from ttt_fast.graph.estimate import Estimator
from ttt_fast.graph.passes import ForwardStep, Graph, NextLayer, Step
from ttt_fast.graph.positions import Array, Match, Numbers, Positions
from ttt_fast.kernels.base.keys import KeyIndex, Words, key_width
from ttt_fast.kernels.reach import Edges, edges_from, images_of, turns_of
from ttt_fast.runtime import stopwatch
from ttt_fast.runtime.machine import free_memory
from ttt_fast.runtime.stopwatch import Stopwatch

MAX_LAYER = 1 << 30
_LONG_COUNT = 2**63
_MOVES_A_STEP = 500_000
_SECONDS_BEFORE_ESTIMATE, _SECONDS_FOR_ESTIMATE = 2, 6
_SHARE_FOR_ESTIMATE = 0.1  # of a long pass
_DOUBT = 1.25  # an estimate must pass a limit by this much
_DOUBT_OF_TIME = 2
_INDEX_BYTES, _LONG_COUNT_BYTES = 12, 48  # for each position
_SPARE_BYTES = 1 << 28  # for the steps under way


class UnreachableError(TooLargeError):
    """A match reaches too many positions. `reason` says so in a few words, with how far the work got."""

    reason: str


class ReachableGraph(Graph):
    """`hopeful` are the sides whose lines matter. With none, it holds every position to the real end.

    Work is refused as soon as it seems to need more memory than is free, or far more time than `clock` allows.
    """

    def __init__(
        self,
        start: Position,
        match: Match,
        hopeful: Collection[int] = (X, O),
        clock: Stopwatch | None = None,
        fold: bool = True,
    ) -> None:
        super().__init__(start, match, fold)
        self._match, self._hopeful, self._clock = match, hopeful, clock
        self._turns, self.width = turns_of(start, len(self.symmetries)), key_width(self.places)
        self._keys, self._indexes = {0: Positions.at(start).keys}, dict[int, KeyIndex]()  # by depth
        self.sizes = [1] + [0] * self.places
        self._keeps_layers = False
        self._estimate: list[float] = []  # [depth]: slots
        self._asked, self._free = 0, free_memory()

    def survey(self, depth: int, slots: Words) -> tuple[NDArray[np.int8], Positions]:
        positions = Positions(self.start, depth, self._keys[depth].take(slots, 0))
        outcomes = positions.outcomes(self._hopeful if depth else ())  # the start's moves get values in any case
        return outcomes, positions

    def _children(self, positions: Positions) -> NDArray[np.int32]:
        """A move that the match never plays leads to slot 0, whatever is there."""
        children = np.zeros((positions.move_count, len(positions)), np.int32)
        if len(positions):
            edges = self.edges(positions, self._match[positions.mover].weights(positions, np.int64))
            slots = self._index(positions.depth + 1).find(edges.keys)
            if (slots < 0).any():
                raise TooLargeError(f"{self._match[positions.mover].name} changed an answer that it had given")
            children[edges.moves, edges.positions] = slots
        return children

    def slots(self, positions: Positions) -> Words:
        images, least = images_of(self._turns, positions.keys)
        return self._index(positions.depth).find(images[np.arange(len(least)), least])

    def count_images(self, positions: Positions) -> Words:
        """[position]: how many positions it stands for."""
        images, _ = images_of(self._turns, positions.keys)
        return self._turns.order // (images == images[:, :1]).all(2).sum(1)

    def edges(self, positions: Positions, weights: Array) -> Edges:
        return edges_from(self.start, self._turns, positions.mover, positions.keys, weights != 0, bool(self._hopeful))

    def _index(self, depth: int) -> KeyIndex:
        if depth not in self._indexes:
            index = KeyIndex(self.width, self.sizes[depth])
            index.add(self._keys.get(depth, self._keys[0][:0]))
            self._indexes[depth], self._keys[depth] = index, index.keys
        return self._indexes[depth]

    def _step_size(self, depth: int) -> tuple[int, bool]:
        size = _MOVES_A_STEP // max(self.places - depth, 16)
        return size, self.sizes[depth] > size

    def _next_layer(self, depth: int, layer: Array) -> NextLayer:
        # Counts of games become Python's integers before they can pass 64 bits.
        is_long = layer.dtype == np.int64 and int(layer.sum()) * (self.places - depth) >= _LONG_COUNT
        return _FoundLayer(self, depth + 1, np.object_ if is_long else layer.dtype.type)

    def add_layer(self, depth: int, keys: Words) -> None:
        if len(keys):
            self.sizes[depth], self._keys[depth] = len(keys), keys
        if not self._keeps_layers:
            del self._keys[depth - 1]

    def reached(self, flows: Iterable[ForwardStep], numbers: type[np.generic] = np.bool_) -> list[Array]:
        self._keeps_layers = True
        kept = super().reached(flows, numbers)
        self.check_memory(8 * self.width, _INDEX_BYTES)
        return kept

    def forward(self, matches: Sequence[Match], numbers: Numbers) -> Iterator[ForwardStep]:
        """It runs once, for the graph's own match."""
        began, estimating = stopwatch.now(), 0.0
        layers = Estimator(self.start, self._match, self._hopeful, self._check_time).layers()
        for flow in super().forward([self._match], numbers):
            self._check_time(len(flow.step.slots))
            spent = stopwatch.now() - began
            if self._clock or spent > _SECONDS_BEFORE_ESTIMATE:
                self._estimate_more(layers, max(_SECONDS_FOR_ESTIMATE, _SHARE_FOR_ESTIMATE * spent) - estimating)
                estimating += stopwatch.now() - began - spent
            yield flow

    def _estimate_more(self, layers: Iterator[float], seconds: float) -> None:
        """Far quicker than the pass, so that work which cannot fit is refused long before memory is full."""
        ends = stopwatch.now() + seconds
        while stopwatch.now() < ends and (size := next(layers, None)) is not None:
            self._estimate.append(size / len(self.symmetries))
            if self._bytes_for(self._estimate) > _DOUBT * self._free:
                raise self._refusal(f"needs more than the {self._free / 1e9:.1f} GB of memory that is free")
            for side, policy in enumerate(self._match):
                if sum(self._estimate[(side - self.start.mover) % 2 :: 2]) > _DOUBT * policy.most_asked:
                    raise self._refusal(f"would ask {policy.name} about more than {policy.most_asked:,} positions")

    def _bytes_for(self, sizes: Sequence[float]) -> float:
        key = 8 * self.width
        passing = max(
            (now * (key + 8) + then * (key + 8 + _INDEX_BYTES) for now, then in pairwise([0, *sizes])), default=0
        )
        return passing + (sum(sizes) * (key + _INDEX_BYTES) if self._keeps_layers else 0)

    def _check_time(self, asked: int) -> None:
        self._asked += asked
        if self._clock:
            spent, allowed = self._clock.seconds(), self._clock.allowed
            if spent > allowed / 10 and spent * sum(self._estimate) > _DOUBT_OF_TIME * allowed * self._asked:
                raise self._refusal(f"does not fit in the {seconds_text(allowed)} that it may take")

    def check_room(self, positions: int, has_long_counts: bool) -> None:
        """Before the layer that is being found grows to hold that many."""
        if positions > MAX_LAYER:
            raise self._refusal(f"meets more than {MAX_LAYER:,} positions at one move")
        needed = positions * (8 * self.width + 8 + (_LONG_COUNT_BYTES if has_long_counts else 8))
        if needed > _SPARE_BYTES / 8 and needed + _SPARE_BYTES > (free := free_memory()):
            raise self._refusal(f"needs more than the {free / 1e9:.1f} GB of memory that is still free")

    def _refusal(self, what: str) -> UnreachableError:
        found = [size for size in self.sizes if size]
        so_far = f"It met {sum(found):,} positions in {counted(len(found) - 1, 'move')}. " if len(found) > 1 else ""
        expected = ""
        if sum(self._estimate) > sum(found):
            about = float(f"{sum(self._estimate):.2g}")
            expected = f"By an estimate, there are {about:,.0f} in {counted(len(self._estimate) - 1, 'move')}. "
        names = " against ".join(quoted(policy.name, 30) for policy in self._match)
        error = UnreachableError(f"{self._work}, for {names}, {what}. {so_far}{expected}{self.advice}")
        error.reason = f"a proof {what}"
        return error


class _FoundLayer(NextLayer):
    """A position gets its slot when the first move leads to it."""

    def __init__(self, graph: ReachableGraph, depth: int, numbers: type[np.generic]) -> None:
        self._graph, self._depth = graph, depth
        self._index, self._reach = KeyIndex(graph.width, 0), np.zeros(0, numbers)

    def prepare(self, step: Step, reach: Array, weights: Sequence[Array]) -> Callable[[], None]:
        edges = self._graph.edges(step.positions, weights[0])
        amounts = reach[0].take(edges.positions)
        if weights[0].dtype != np.int64:
            amounts *= weights[0].take(edges.moves * len(step.slots) + edges.positions)

        def add() -> None:
            self._make_room(len(self._index) + len(amounts))
            np.add.at(self._reach, self._index.add(edges.keys), amounts.astype(self._reach.dtype, copy=False))

        return add

    def _make_room(self, wanted: int) -> None:
        """A layer is seldom far smaller than the one before, so it begins with room for as many."""
        if wanted > len(self._reach):
            wanted = max(wanted, self._graph.sizes[self._depth - 1])
            self._graph.check_room(1 << wanted.bit_length(), self._reach.dtype == np.object_)
            held = self._reach[: len(self._index)]
            self._index.make_room(wanted)
            self._reach = np.zeros(self._index.room, held.dtype)
            self._reach[: len(held)] = held

    def finish(self) -> Array:
        self._graph.add_layer(self._depth, self._index.keys)
        return self._reach[None, : len(self._index)]


def graph_for(start: Position, match: Match, whole: bool = False) -> Graph:
    """The dense graph wherever that is quicker. `whole` asks for every position to the real end, with no folding."""
    if is_best_dense(start):
        return DenseGraph(start, match, fold=not whole)
    return ReachableGraph(start, match, hopeful=() if whole else (X, O), fold=not whole)
