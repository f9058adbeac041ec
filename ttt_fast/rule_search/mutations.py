"""Small random changes to a rule list."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from ttt_fast.rules.parser import COUNTERS
from ttt_fast.rules.syntax import Condition, Gated, Item, Not, RuleList, Use

_LATEST_MOVE = 6  # that a condition names


class Mutator:
    """`vocabulary` has rule names, and perhaps "not", "gt" and "lt"."""

    def __init__(self, vocabulary: Sequence[str], chance: Random) -> None:
        self._vocabulary, self._chance = vocabulary, chance
        self.rules = [word for word in vocabulary if word not in ("not", *COUNTERS)]

    def changed(self, rules: RuleList) -> RuleList:
        """Adds, drops, moves, wraps or rewrites one item. The result may be empty, or the same."""
        items, chance = list(rules.items), self._chance
        at = chance.randrange(len(items))
        match chance.choice(("add", "add", "drop", "move", "wrap", "rewrite", "rewrite")):
            case "add":
                new: Item = Use(chance.choice(self.rules))
                items.insert(chance.randint(0, len(items)), self._wrapped(new) if chance.random() < 0.3 else new)
            case "drop":
                del items[at]
            case "move":
                items.insert(chance.randrange(len(items)), items.pop(at))
            case "wrap":
                items[at] = self._wrapped(items[at])
            case "rewrite":
                items[at] = self._rewritten(items[at])
        return RuleList(tuple(dict.fromkeys(items)))

    def _wrapped(self, item: Item) -> Item:
        word = self._chance.choice(self._vocabulary)
        if word in COUNTERS:
            return Gated(Condition(word, self._chance.choice("=<>"), self._chance.randint(1, _LATEST_MOVE)), item)
        return Not(RuleList((item,))) if word == "not" else Use(word, RuleList((item,)))

    def _rewritten(self, item: Item) -> Item:
        """Changes its outer word, removes that, or goes inside."""
        if not isinstance(item, Use | Not | Gated) or not item.inner:
            outer = item.name if isinstance(item, Use) and self._chance.random() < 0.4 else None
            new = Use(self._chance.choice(self.rules))
            return Use(outer, RuleList((new,))) if outer else new
        inner = item.inner.items[0] if isinstance(item.inner, RuleList) else item.inner
        match self._chance.choice(("change", "remove", "inside")):
            case "change":
                return self._wrapped(inner)
            case "remove":
                return inner
        inner = self._rewritten(inner)
        return replace(item, inner=inner) if isinstance(item, Gated) else replace(item, inner=RuleList((inner,)))
