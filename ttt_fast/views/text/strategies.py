"""The rule language in brief, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ttt_fast.views.text.layout import Lines, table

if TYPE_CHECKING:
    from ttt_fast.analysis.strategies import Strategies


def strategies_text(result: Strategies) -> Lines:
    rules = ([rule.name, rule.offers + " (3x3 only)" * rule.only_3x3] for rule in result.rules + result.look_ahead)
    yield from table(["rule", "offers, among the cells that it is given"], rules)
    forms = [
        ("a, b, c", "what the first rule that offers anything offers; {a, b} groups a list"),
        ("a(b)", "what a offers among what b offers"),
        ("not(a)", "the cells that a does not offer"),
        ("gt>1: a", "a, at those moves of the game (gt) or of the mover's own (lt)"),
        ("10%: a", "a, with that chance"),
        ("4", "that cell"),
    ]
    yield from ["", *table(["form", "offers"], forms), ""]
    yield from table(
        ["strategy", "rules", "origin"], ([each.name, each.rules, each.origin] for each in result.strategies)
    )
    yield from [
        "",
        "A strategy can also be @FILE (rule text), bot.py:function, run:COMMAND or games:PATH (recorded games).",
    ]
