"""From a strategy, as users give it, to a player."""

from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from types import MethodType
from typing import Any

from ttt_fast.errors import InputError
from ttt_fast.game import Position
from ttt_fast.graph.positions import Policy
from ttt_fast.players.bots.batch_bot import BatchBot, is_batch
from ttt_fast.players.bots.finding import BotFinder, function_name, names_a_bot
from ttt_fast.players.bots.function_bot import FunctionBot
from ttt_fast.players.bots.home import Home
from ttt_fast.players.bots.jit_bot import JitBot, JitFunction, is_jit
from ttt_fast.players.bots.program import ProgramBot
from ttt_fast.players.player import Player
from ttt_fast.players.rule_player import RulePlayer, RulesThenBot
from ttt_fast.rules.parser import MAX_RULE_TEXT, item_starts, parse
from ttt_fast.rules.syntax import RuleList
from ttt_fast.storage.paths import PathLike, check_spares, local_path, read_text

Strategy = str | Callable[[Any], Any] | Player
PlayerMaker = Callable[[Position], Player]  # gives the player for the games that follow a start


def players_of(
    start: Position, *strategies: Strategy, out: PathLike | None = None, finder: BotFinder | None = None
) -> list[Player]:
    """A player for each strategy. A strategy that is given twice is one player.

    `out` is what the question will write, which must not be one of the players' own files.
    Calls that share a `finder` run a bot's file only once.
    """
    finder, different = finder or BotFinder(), {identity(strategy): strategy for strategy in strategies}
    # All are read before any is made, so that a mistake in one never waits for the slow work of making another.
    makers = {key: read_strategy(strategy, start, finder=finder) for key, strategy in different.items()}
    players = {key: make(start) for key, make in makers.items()}
    check_spares(out, (path for player in players.values() for path in player.inputs))
    return [players[identity(strategy)] for strategy in strategies]


def identity(strategy: Strategy) -> Hashable:
    """Equal for the same text or the very same object. Two agents that compare equal may still play differently."""
    return strategy if isinstance(strategy, str | MethodType) else id(strategy)


def policies_of(start: Position, *strategies: Strategy, out: PathLike | None = None) -> list[Policy]:
    """For exact work, which refuses a player that has no policy."""
    return [player.required_policy() for player in players_of(start, *strategies, out=out)]


def name_of(strategy: Strategy) -> str:
    if isinstance(strategy, Player):
        return strategy.name
    if callable(strategy):
        return function_name(strategy)
    if not isinstance(strategy, str):
        raise InputError(f"a strategy is text or a function, not {strategy!r:.60}")
    return strategy.strip()


def read_strategy(
    strategy: Strategy, like: Position, many_starts: bool = False, finder: BotFinder | None = None
) -> PlayerMaker:
    """Parses the rules or opens the file. The result serves any start with the game and first mover of `like`."""
    if isinstance(strategy, Player):
        return _always(strategy)
    name = name_of(strategy)
    if callable(strategy):
        return _bot(name, strategy)
    reader = partial(_read_text, name, like=like, many_starts=many_starts, finder=finder or BotFinder())
    if not name.startswith("@"):
        return reader(strategy, [])
    text = read_text(path := local_path(name[1:]), MAX_RULE_TEXT)
    try:
        return reader(text, [path])
    except InputError as error:
        raise InputError(f"{name[1:]}: {error}") from None


def _read_text(
    name: str, text: str, inputs: list[Path], like: Position, many_starts: bool, finder: BotFinder
) -> PlayerMaker:
    """Rules, a bot, or rules and then a bot."""
    at = _where_bot_begins(text)
    if at is None:
        return partial(RulePlayer, name, parse(text, like.game), inputs=inputs)
    rules = parse(text[:at], like.game) if item_starts(text[:at]) else None
    make_bot = _read_bot(text[at:].strip(), like, many_starts, finder)
    if not rules and not inputs:
        return make_bot
    return lambda start: RulesThenBot(name, rules or RuleList(()), make_bot(start), start, inputs)


def is_rules(text: str) -> bool:
    """Whether it names no file and no bot."""
    return not text.lstrip().startswith("@") and _where_bot_begins(text) is None


def _where_bot_begins(text: str) -> int | None:
    return next((at for at in item_starts(text[:MAX_RULE_TEXT]) if _is_bot(text[at:].strip())), None)


def _is_bot(text: str) -> bool:
    return text.lower().startswith(("run:", "games:")) or names_a_bot(text)


def _read_bot(text: str, like: Position, many_starts: bool, finder: BotFinder) -> PlayerMaker:
    if text.lower().startswith("run:"):
        return _always(ProgramBot(text, text[len("run:") :]))
    if text.lower().startswith("games:"):
        from ttt_fast.players.book import read_book  # imports pyarrow

        return read_book(text, like, many_starts)
    return _bot(text, *finder.find(text))


def _bot(name: str, function: Callable[[Any], Any], home: Home | None = None) -> PlayerMaker:
    if is_jit(function):
        return partial(JitBot, JitFunction(name, function))
    return _always((BatchBot if is_batch(function) else FunctionBot)(name, function, home))


def _always(player: Player) -> PlayerMaker:
    """One bot serves every start, so that it is never asked about a position again."""
    return lambda start: player
