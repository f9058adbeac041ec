"""Circles of entrants in which each beats the next. No ranking can be true of them."""

from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from ttt_fast.graph.positions import Array


def shortest_cycles(beats: Array) -> list[tuple[int, ...]]:
    """For each entrant that is in any cycle of beats[a, b], a shortest one. Each begins at its lowest number."""
    graph, found = csr_array(beats, dtype=float), set[tuple[int, ...]]()
    _, groups = connected_components(graph, connection="strong")
    for first in range(len(beats)):
        if (groups == groups[first]).sum() > 1:
            nearest_first, previous = breadth_first_order(graph, first)
            cycle = [int(nearest_first[beats[nearest_first, first].argmax()])]
            while cycle[0] != first:
                cycle.insert(0, int(previous[cycle[0]]))
            lowest = cycle.index(min(cycle))
            found.add((*cycle[lowest:], *cycle[:lowest]))
    return sorted(found, key=lambda cycle: (len(cycle), cycle))
