"""From a strategy, as users give it, to a policy."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ttt_fast.errors import InputError
from ttt_fast.game.position import Position
from ttt_fast.graph.policy import Policy
from ttt_fast.players.bot import Bot, load_function
from ttt_fast.players.rule_player import RulePolicy, workspace
from ttt_fast.rules.parser import MAX_RULE_TEXT, parse
from ttt_fast.storage.text_files import read_text

Strategy = str | Callable[[str], Any]


def policies_of(start: Position, *strategies: Strategy) -> list[Policy]:
    """For games from `start`. A strategy that is given twice is one policy."""
    made: list[tuple[Strategy, Policy]] = []
    for strategy in strategies:
        made.append((strategy, next((p for s, p in made if s == strategy), None) or _policy_of(strategy, start)))
    # Only now, so that no mistake in a later strategy has to wait for it.
    workspace(start, any(isinstance(policy, RulePolicy) and policy.needs_solution for _, policy in made))
    return [policy for _, policy in made]


def _policy_of(strategy: Strategy, start: Position) -> Policy:
    if callable(strategy):
        return Bot(getattr(strategy, "__name__", type(strategy).__name__), strategy, start.game)
    if not isinstance(strategy, str):
        raise InputError(f"a strategy is text or a function, not {strategy!r:.60}")
    name = strategy.strip()
    if name.lower().startswith("games:"):
        from ttt_fast.players.book import Book  # imports pyarrow
        from ttt_fast.recorded.collection import RecordedGames

        return Book(name, RecordedGames(name[len("games:") :].strip(), start.game, start.first), start)
    if name.startswith("@"):
        text = read_text(Path(name[1:]).expanduser(), MAX_RULE_TEXT)
        try:
            return RulePolicy(name, parse(text, start.game), start.game)
        except InputError as error:
            raise InputError(f"{name[1:]}: {error}") from None
    if bot := re.fullmatch(r"([^#\n]+\.py)(?::(\w*))?", name):
        if "," in bot[1] and not Path(bot[1]).exists():
            raise InputError("a bot is a whole strategy, and cannot be an item in a list of rules")
        if not bot[2]:
            raise InputError(f"name the bot's function, as in {bot[1]}:choose")
        return Bot(name, load_function(Path(bot[1]).expanduser(), bot[2]), start.game)
    return RulePolicy(name, parse(strategy, start.game), start.game)
