"""The rules and the named strategies."""

from ttt_fast.results.strategies import NamedEntry, RuleEntry, Strategies
from ttt_fast.rules.vocabulary import LOOK_AHEAD, NAMED, RULES


def strategies() -> Strategies:
    """Lists the rules and the named strategies."""
    return Strategies(
        tuple(RuleEntry(rule.name, rule.offers, rule.only_3x3) for rule in RULES.values()),
        tuple(NamedEntry(name, named.rules, named.origin) for name, named in NAMED.items()),
        tuple(RuleEntry(rule.pattern, rule.offers, rule.only_3x3) for rule in LOOK_AHEAD.values()),
    )
