"""Every item that a vocabulary can make, by size. Of items that offer the same cells everywhere, only one is kept.

An item is split into a *term* and the plies at which it applies. `gt>1: highest(corner)` is the term
`highest(corner)`, at every ply but the first.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from ttt_fast.game import Position
from ttt_fast.graph.positions import Array
from ttt_fast.graph.retrograde import solved_from
from ttt_fast.kernels.base.keys import Words
from ttt_fast.players.rule_player import RuleOffers
from ttt_fast.rules.parser import COUNTERS
from ttt_fast.rules.program import compile_rules
from ttt_fast.rules.syntax import Condition, Gated, Item, Not, RuleList, Use
from ttt_fast.rules.vocabulary import rule_of
from ttt_fast.runtime import progress
from ttt_fast.runtime.machine import require_memory

RANDOM = 0  # the number of the term `random`, which is there whatever the vocabulary


class CatalogueItem(NamedTuple):
    term: int
    plies: int  # a bit for each


class Catalogue:
    """`keys` are all the positions, in order of depth; only the offers at `plies` matter."""

    def __init__(self, start: Position, keys: Words, plies: int, vocabulary: Sequence[str]) -> None:
        self._game, self._keys, self.plies = start.game, keys, plies
        self._rules = [name for name in vocabulary if name not in ("not", *COUNTERS)]
        self._negates = "not" in vocabulary
        needs_solution = any(rule_of(name).reads_solution(start.game) for name in self._rules)
        self._finder = RuleOffers(start, solved_from(start) if needs_solution else None)
        self._matters = ((plies >> np.bitwise_count(keys[:, 0]).astype(np.int64)) & 1).astype(np.uint16)
        self.gates = _gates(plies, [name for name in vocabulary if name in COUNTERS])
        self._terms: dict[bytes, Item] = {self._behaviour(Use("random")): Use("random")}
        self._spelled: list[Item] = [Use("random")]
        self._by_size = [[], [RANDOM] if "random" in vocabulary else []]
        self._add(1, [Use(name) for name in self._rules])
        self.items = [[], self._entries(1)]  # by size

    def grow(self) -> None:
        """Adds the items of the next size."""
        size = len(self.items)
        self._add(size - 1, list(self._lists(size - 1)))
        self._by_size.append([])
        self._add(size, list(self._nested(size)))
        self.items.append(self._entries(size))

    def offers(self) -> tuple[Words, Array]:
        """The number of each term's first row, and the offers of all the terms as rows[row, position]."""
        rows = np.frombuffer(bytearray().join(self._terms), np.uint16).reshape(-1, len(self._keys))
        return np.cumsum([0, *map(len, self._terms)]) // rows[0].nbytes, rows

    def spell(self, entry: CatalogueItem) -> Item:
        item = self._spelled[entry.term]
        for condition in self.gates[entry.plies]:
            item = Gated(condition, item)
        return item

    def _entries(self, size: int) -> list[CatalogueItem]:
        """The items of that size. A list in braces needs a condition, since without one its own items do the same."""
        return [
            CatalogueItem(term, plies)
            for plies, conditions in self.gates.items()
            if len(conditions) < size
            for term in self._by_size[size - len(conditions)]
            if conditions or not isinstance(self._spelled[term], RuleList)
        ]

    def _whole(self, size: int) -> Iterator[tuple[Item, ...]]:
        """Every list of that size, as its items."""
        yield from (self._items_of(self._spelled[term]) for term in self._by_size[size])
        yield from ((self.spell(entry),) for entry in self.items[size] if entry.plies != self.plies)

    @staticmethod
    def _items_of(item: Item) -> tuple[Item, ...]:
        return item.items if isinstance(item, RuleList) else (item,)

    def _lists(self, size: int) -> Iterator[Item]:
        for head in range(1, size):
            for entry, tail in product(self.items[head], self._whole(size - head)):
                yield RuleList((self.spell(entry), *tail))

    def _nested(self, size: int) -> Iterator[Item]:
        for items in self._whole(size - 1):
            if self._negates:
                yield Not(RuleList(items))
            # A rule around one condition is the same as the condition around the rule.
            if len(items) > 1 or not isinstance(items[0], Gated):
                yield from (Use(name, RuleList(items)) for name in self._rules)

    def _add(self, size: int, terms: list[Item]) -> None:
        needed = 4 * len(self._keys) * (len(self._terms) + len(terms))
        require_memory(
            needed, f"a search of {len(terms):,} terms of size {size}", "Lower --item-size, or narrow --rules."
        )
        with progress.task(f"Trying items of size {size}", len(terms)) as advance:
            for term in terms:
                behaviour = self._behaviour(term)
                if any(behaviour) and behaviour not in self._terms:
                    self._by_size[size].append(len(self._terms))
                    self._terms[behaviour] = term
                    self._spelled.append(term)
                advance(1)

    def _behaviour(self, term: Item) -> bytes:
        """What the term offers in every position, with a row for each way its coins can land that matters."""
        offers = self._finder.offers(compile_rules(term, self._game, must_move=False), self._keys)
        rows = offers[:, :, 0].astype(np.uint16) * self._matters
        for a, b in combinations(rows, 2):  # sorts each position's few offers, far faster than np.sort along this axis
            a[:], b[:] = np.minimum(a, b), np.maximum(a, b)
        while len(rows) > 1 and np.array_equal(rows[::2], rows[1::2]):
            rows = rows[::2]
        return rows.tobytes()


def _gates(plies: int, counters: Sequence[str]) -> dict[int, tuple[Condition, ...]]:
    """Each subset of `plies` that turn conditions can pick out, with the fewest conditions that do it."""
    single = [
        Condition(c, comparison, n) for comparison in ("=", ">", "<", "!=") for c in counters for n in range(1, 10)
    ]
    holds = {condition: sum(condition.holds(ply) << ply for ply in range(plies.bit_length())) for condition in single}
    gates: dict[int, tuple[Condition, ...]] = {plies: ()}
    queue = deque([plies])
    while queue:
        found = queue.popleft()
        for condition, at in holds.items():
            if found & at and (found & at) not in gates:
                gates[found & at] = (*gates[found], condition)
                queue.append(found & at)
    return gates
