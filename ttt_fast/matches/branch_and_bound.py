"""Branch and bound over rule lists. kernels/rule_search.py explains prefixes, bounds and regret."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ttt_fast.game import Position
from ttt_fast.graph.dense import DenseGraph, by_edge, flattened
from ttt_fast.graph.odds import against_anyone
from ttt_fast.graph.positions import Array, Policy
from ttt_fast.kernels import rule_search
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.base.pointers import Pointer, integers
from ttt_fast.kernels.layers.steps import ENDS
from ttt_fast.kernels.rule_search import Nodes, Prefix
from ttt_fast.matches.catalogue import RANDOM, Catalogue, CatalogueItem
from ttt_fast.rules.syntax import RuleList
from ttt_fast.runtime import progress

SLACK = 1e-12  # for rounding: below the least chance of losing that any list can have
_NOTHING, _ANY_CELL = CatalogueItem(RANDOM, plies=0), CatalogueItem(RANDOM, plies=-1)
_MOST_REMEMBERED = 8_000_000  # prefixes, at about 100 bytes each


class Space(NamedTuple):
    """The lists to look among, and where they play."""

    start: Position
    sides: tuple[int, ...]
    vocabulary: tuple[str, ...]
    max_size: int
    item_size: int


class Found(NamedTuple):
    rules: RuleList
    worth: float


def _nodes_of(start: Position, opponent: Policy, sides: Sequence[int]) -> tuple[Nodes, Words]:
    """The game graph as the kernels take it, still without the terms' offers; and the key of each node."""
    graph = DenseGraph(start, fold=False)
    steps, first_node, first_edge, targets = flattened(graph)
    chances = [np.zeros(step.children.shape) for step in steps]
    for side in sides:
        for flow in graph.forward([against_anyone(opponent, 1 - side)], np.float64):
            if flow.step.positions.mover != side:
                at = np.searchsorted(steps[flow.step.depth].slots, flow.step.slots)
                chances[flow.step.depth][:, at] = flow.weights[opponent]
    nodes = Nodes(
        size=int(first_node[-1]),
        plies=len(steps) - 1,
        first_node=Pointer(first_node),
        first_edge=Pointer(first_edge),
        child=Pointer(targets.astype(np.int16)),
        cell=Pointer(by_edge(step.positions.open_cells() for step in steps).astype(np.int8)),
        opponent=Pointer(by_edge(chances)),
        judged=Pointer(np.array([(side in sides) / len(sides) for side in (0, 1)])),
        first_row=integers([]),
        offers=Pointer(np.zeros(0, np.uint16)),
        reach=Pointer(np.zeros(first_node[-1] + ENDS)),
    )
    return nodes, np.concatenate([step.positions.keys for step in steps])


class ListSearch:
    """A list's worth is its mean of payoffs[side, outcome] against `opponent`, over `sides`."""

    def __init__(
        self, start: Position, opponent: Policy, sides: Sequence[int], payoffs: Array, vocabulary: Sequence[str]
    ) -> None:
        self._nodes, keys = _nodes_of(start, opponent, sides)
        # The last move is forced, whatever the rules say.
        plies = sum(1 << ply for ply in range(min(self._nodes.plies, start.game.cells - 1)) if ply % 2 in sides)
        self._catalogue, self._payoffs = Catalogue(start, keys, plies, vocabulary), payoffs
        self._nodes = self._with_terms()
        self._spare = self._new_prefix()
        self._floor = -math.inf
        self.best_possible, _ = self._extend(self._spare, _NOTHING, self._spare)
        self.lists_weighed = 0

    @property
    def item_count(self) -> int:
        return sum(map(len, self._catalogue.items))

    def best_of_size(self, size: int, item_size: int, floor: float) -> list[Found]:
        """The lists of exactly that size with the greatest worth, if that is `floor` or more."""
        while len(self._catalogue.items) <= min(size, item_size):
            self._catalogue.grow()
            self._nodes = self._with_terms()
        self._items = [np.array(items, np.int64).reshape(-1, 2) for items in self._catalogue.items]
        self._elsewhere_random = np.array([CatalogueItem(RANDOM, ~plies) for plies in self._catalogue.gates])
        self._prefixes = [self._new_prefix() for _ in range(size + 2)]
        self._floor = floor
        self._found: dict[int, Found] = {}  # by fingerprint
        self._seen: dict[int, int] = {}  # by fingerprint: the most room with which the prefix was tried
        bound, fingerprint = self._extend(self._prefixes[0], _NOTHING, self._prefixes[0])
        self._seen[fingerprint] = size
        with progress.task(f"Lists of size {size}", self.item_count) as self._advance:
            self._go_on([], bound, size)
        return [found for found in self._found.values() if found.worth >= self._floor - SLACK]

    def _go_on(self, entries: list[CatalogueItem], bound: float, room: int) -> None:
        """Tries every way to add items of total size `room` to `entries`."""
        prefix, longer = self._prefixes[len(entries) : len(entries) + 2]
        for size in range(1, min(room + 1, len(self._items))):
            is_last = size == room
            items = self._items[size]
            if is_last and size > 1:
                # Where a last item does not apply, play is random. For most sets of plies that alone loses too much.
                hopeful = self._within_bound(prefix, bound, self._elsewhere_random, is_last=False)
                items = items[np.isin(items[:, 1], ~hopeful[:, 1])]
            passed = self._within_bound(prefix, bound, items, is_last)
            if not entries:
                self._advance(len(self._items[size]) - len(passed))
            for entry in map(CatalogueItem._make, passed.tolist()):
                longer_bound, fingerprint = self._extend(prefix, entry, longer)
                if is_last:
                    self._keep([*entries, entry], *self._extend(longer, _ANY_CELL, self._spare))
                elif longer_bound >= self._floor - SLACK and self._seen.get(fingerprint, 0) < room - size:
                    if len(self._seen) < _MOST_REMEMBERED:
                        self._seen[fingerprint] = room - size
                    self._go_on([*entries, entry], longer_bound, room - size)
                if not entries:
                    self._advance(1)

    def _extend(self, prefix: Prefix, entry: CatalogueItem, longer: Prefix) -> tuple[float, int]:
        return rule_search.extend(self._nodes, prefix, *entry, self._floor - SLACK, longer)

    def _within_bound(self, prefix: Prefix, bound: float, items: Words, is_last: bool) -> Words:
        """The items that may yet reach the floor after `prefix`."""
        regrets, most = Pointer(np.empty(len(items))), bound - self._floor + SLACK
        rule_search.find_regrets(self._nodes, prefix, items, is_last, most, self._spare.decided, regrets)
        self.lists_weighed += len(items)
        return items[regrets.array <= most]

    def _keep(self, entries: list[CatalogueItem], worth: float, fingerprint: int) -> None:
        if worth >= self._floor - SLACK:
            self._floor = max(self._floor, worth)
            self._found.setdefault(fingerprint, Found(RuleList(tuple(map(self._catalogue.spell, entries))), worth))

    def _with_terms(self) -> Nodes:
        first_row, offers = self._catalogue.offers()
        return self._nodes._replace(first_row=Pointer(first_row), offers=Pointer(offers))

    def _new_prefix(self) -> Prefix:
        """The empty list."""
        bounds = np.hstack([np.zeros((2, self._nodes.size)), self._payoffs])
        empty = Prefix(
            decided=Pointer(np.zeros(len(self._nodes.child.array))),
            passing=Pointer(np.ones(self._nodes.size)),
            bounds=Pointer(bounds),
        )
        rule_search.find_bounds(self._nodes, empty)
        return empty
