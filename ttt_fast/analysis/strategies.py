"""The rules and the named strategies."""

from dataclasses import dataclass

from ttt_fast.analysis.results import Result, Rows
from ttt_fast.rules.vocabulary import LOOK_AHEAD, NAMED, RULES


@dataclass(frozen=True)
class RuleEntry:
    name: str
    offers: str
    only_3x3: bool


@dataclass(frozen=True)
class NamedEntry:
    name: str
    rules: str
    origin: str


@dataclass(frozen=True, repr=False)
class Strategies(Result):
    rules: tuple[RuleEntry, ...]
    strategies: tuple[NamedEntry, ...]
    look_ahead: tuple[RuleEntry, ...]  # a letter in a name stands for a number

    def _rows(self) -> Rows:
        return Rows.of(NamedEntry, self.strategies)


def strategies() -> Strategies:
    """Lists the rules and the named strategies."""
    return Strategies(
        tuple(RuleEntry(rule.name, rule.offers, rule.only_3x3) for rule in RULES.values()),
        tuple(NamedEntry(name, named.rules, named.origin) for name, named in NAMED.items()),
        tuple(RuleEntry(rule.pattern, rule.offers, rule.only_3x3) for rule in LOOK_AHEAD.values()),
    )
