"""From a strategy, as users give it, to a player."""

from collections.abc import Callable, Hashable
from functools import partial
from types import MethodType
from typing import Any

from ttt_fast.errors import InputError
from ttt_fast.game import Position
from ttt_fast.graph.positions import Policy
from ttt_fast.players.bots.batch_bot import BatchBot, is_batch
from ttt_fast.players.bots.finding import BotFinder, function_name, names_a_bot
from ttt_fast.players.bots.function_bot import FunctionBot
from ttt_fast.players.bots.home import Home
from ttt_fast.players.bots.program import ProgramBot
from ttt_fast.players.player import Player
from ttt_fast.players.rule_player import RulePlayer
from ttt_fast.rules.parser import MAX_RULE_TEXT, parse
from ttt_fast.storage.paths import PathLike, check_spares, local_path, read_text

Strategy = str | Callable[[Any], Any] | Player
PlayerMaker = Callable[[Position], Player]  # gives the player for the games that follow a start


def players_of(start: Position, *strategies: Strategy, out: PathLike | None = None) -> list[Player]:
    """A player for each strategy. A strategy that is given twice is one player.

    `out` is what the question will write, which must not be one of the players' own files.
    """
    finder, different = BotFinder(), {identity(strategy): strategy for strategy in strategies}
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
    if name.lower().startswith("run:"):
        return _always(ProgramBot(name, name[len("run:") :]))
    if name.lower().startswith("games:"):
        from ttt_fast.players.book import read_book  # imports pyarrow

        return read_book(name, like, many_starts)
    if name.startswith("@"):
        text = read_text(path := local_path(name[1:]), MAX_RULE_TEXT)
        try:
            return partial(RulePlayer, name, parse(text, like.game), inputs=[path])
        except InputError as error:
            raise InputError(f"{name[1:]}: {error}") from None
    if names_a_bot(name):
        return _bot(name, *(finder or BotFinder()).find(name))
    return partial(RulePlayer, name, parse(strategy, like.game))


def _bot(name: str, function: Callable[[Any], Any], home: Home | None = None) -> PlayerMaker:
    return _always((BatchBot if is_batch(function) else FunctionBot)(name, function, home))


def _always(player: Player) -> PlayerMaker:
    """One bot serves every start, so that it is never asked about a position again."""
    return lambda start: player
