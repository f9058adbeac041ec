"""From a strategy, as users give it, to a player."""

import os
import re
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from types import MethodType
from typing import Any

from ttt_fast.bots.finding import BotName, function_name, names_a_bot, read_bot_name
from ttt_fast.bots.loader import BotLoader, PlayerMaker, always
from ttt_fast.errors import InputError, quoted, warn
from ttt_fast.files.paths import PathLike, check_spares, local_path, read_text
from ttt_fast.game import Position
from ttt_fast.graph.positions import Policy
from ttt_fast.players.player import Player
from ttt_fast.players.rule_player import RulePlayer, RulesThenBot
from ttt_fast.rules.parser import MAX_RULE_TEXT, item_starts, parse
from ttt_fast.rules.syntax import RuleList
from ttt_fast.runtime.machine import thread_count
from ttt_fast.runtime.threads import on_threads

Strategy = str | Callable[[Any], Any] | Player | BotName
COMMANDS = ("run:", "gomocup:", "games:")  # each takes all the text that follows it


def players_of(
    start: Position, *strategies: Strategy, out: PathLike | None = None, loader: BotLoader | None = None
) -> list[Player]:
    """A player for each strategy. A strategy that is given twice is one player.

    `out` is what the question will write, which must not be one of the players' own files.
    Calls that share a `loader` run a bot's file only once.
    """
    loader, different = loader or BotLoader(), {identity(strategy): strategy for strategy in strategies}
    for strategy in list(different.values())[:-1]:
        if isinstance(strategy, str) and re.fullmatch(r"\S+,", strategy):
            warn(
                f"{quoted(strategy)} is read as a whole strategy. If it begins a list of rules, put the list in quotes"
            )
    # All are read before any is made, so that a mistake in one never waits for the slow work of making another.
    read = partial(read_strategy, like=start, loader=loader)
    makers = list(on_threads(thread_count() if loader.limits.forfeit else 1, read, different.values()))
    players = {key: make(start) for key, make in zip(different, makers, strict=True)}
    check_spares(out, (path for player in players.values() for path in player.inputs))
    return [players[identity(strategy)] for strategy in strategies]


def identity(strategy: Strategy) -> Hashable:
    """Equal for the same text or the very same object. Two agents that compare equal may still play differently."""
    return strategy if isinstance(strategy, str | BotName | MethodType) else id(strategy)


def policies_of(start: Position, *strategies: Strategy, out: PathLike | None = None) -> list[Policy]:
    """For exact work, which refuses a player that has no policy."""
    return [player.required_policy() for player in players_of(start, *strategies, out=out)]


def name_of(strategy: Strategy) -> str:
    if isinstance(strategy, Player):
        return strategy.name
    if isinstance(strategy, BotName):
        return str(strategy)
    if callable(strategy):
        return function_name(strategy)
    if not isinstance(strategy, str):
        raise InputError(f"a strategy is text or a function, not {strategy!r:.60}")
    return strategy.strip()


def read_strategy(
    strategy: Strategy, like: Position, many_starts: bool = False, loader: BotLoader | None = None
) -> PlayerMaker:
    """Parses the rules or opens the file. The result serves any start with the game and first mover of `like`."""
    if isinstance(strategy, Player):
        return always(strategy)
    name, loader = name_of(strategy), loader or BotLoader()
    if isinstance(strategy, BotName):
        return loader.named(name, strategy)
    if callable(strategy):
        return loader.function(name, strategy)
    reader = partial(_read_text, name, like=like, many_starts=many_starts, loader=loader)
    if not name.startswith("@"):
        try:
            return reader(strategy, [])
        except InputError as error:
            if is_rules(name) and os.path.exists(name):
                raise InputError(f"{error}\n{_hint_at_path(name)}") from None
            raise

    def read_file() -> PlayerMaker:
        text = read_text(path := local_path(name[1:]), MAX_RULE_TEXT)
        try:
            return reader(text, [path])
        except InputError as error:
            raise InputError(f"{name[1:]}: {error}") from None

    return loader.or_unloaded(name, read_file)


def _hint_at_path(path: str) -> str:
    """For the name of a file or folder that was taken for rules."""
    if os.path.isdir(path):
        pattern = os.path.join(path, "*.py")
        return f'Or a tournament enters the bots in a folder as "{pattern}:choose"'
    return f"Or give a file of rules as @{path}"


def _read_text(
    name: str, text: str, inputs: list[Path], like: Position, many_starts: bool, loader: BotLoader
) -> PlayerMaker:
    """Rules, a bot, or rules and then a bot."""
    at = _where_bot_begins(text)
    if at is None:
        return partial(RulePlayer, name, parse(text, like.game, loader.evaluation), inputs=inputs)
    rules = parse(text[:at], like.game, loader.evaluation) if item_starts(text[:at]) else None
    make_bot = _read_bot(text[at:].strip(), like, many_starts, loader)
    if not rules and not inputs:
        return make_bot
    return lambda start: RulesThenBot(name, rules or RuleList(()), make_bot(start), start, inputs)


def is_rules(text: str) -> bool:
    """Whether it names no file and no bot."""
    return not text.lstrip().startswith("@") and _where_bot_begins(text) is None


def _where_bot_begins(text: str) -> int | None:
    return next((at for at in item_starts(text[:MAX_RULE_TEXT]) if _is_bot(text[at:].strip())), None)


def _is_bot(text: str) -> bool:
    return text.lower().startswith(COMMANDS) or names_a_bot(text)


def _read_bot(text: str, like: Position, many_starts: bool, loader: BotLoader) -> PlayerMaker:
    if text.lower().startswith("run:"):
        return loader.program(text)
    if text.lower().startswith("gomocup:"):
        return loader.engine(text, like.game)
    if text.lower().startswith("games:"):
        from ttt_fast.players.book import read_book  # imports pyarrow

        return read_book(text, like, many_starts)
    return loader.named(text, read_bot_name(text))
