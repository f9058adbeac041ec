"""The figures of the census, by a forward pass through every position. It takes any game, and can stop at a depth."""

from itertools import groupby

import numpy as np

from ttt_fast.game import Position
from ttt_fast.graph.census import Counted
from ttt_fast.graph.positions import AnyMove, Array, Numbers, Positions
from ttt_fast.graph.reachable import ReachableGraph


class _AnyMoveUntil(AnyMove):
    def __init__(self, depth: int) -> None:
        self._depth = depth

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        if positions.depth < self._depth:
            return super().weights(positions, numbers)
        return np.zeros((positions.move_count, len(positions)), numbers)


def walked_census(start: Position, last_depth: int) -> list[Counted]:
    match = (_AnyMoveUntil(last_depth),) * 2
    graph, found = ReachableGraph(start, match, hopeful=()), []
    graph.advice = "Give fewer --plies, or --from a board with fewer open cells."
    for depth, flows in groupby(graph.forward([match], np.int64), lambda flow: flow.step.depth):
        going = terminal = classes = 0
        games = np.zeros(3, np.object_)
        for flow in flows:
            going += int(graph.count_images(flow.step.positions).sum())
            terminal += int(graph.count_images(flow.step.ends).sum())
            classes += len(flow.step.positions) + len(flow.step.ends)
            games += flow.ended[0].astype(np.object_)
        found.append(Counted(depth, going + terminal, classes, terminal, games.tolist()))
    return found
