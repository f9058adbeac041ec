"""Makes the player of a user's code, and decides where that code runs."""

import os
import pickle
import random
import secrets
import sys
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import Any

from ttt_fast.errors import InputError
from ttt_fast.game import Game, Position
from ttt_fast.players.bots import gomocup, program
from ttt_fast.players.bots.batch_bot import BatchBot
from ttt_fast.players.bots.finding import BotFinder, BotName
from ttt_fast.players.bots.function_bot import EngineBot, FunctionBot
from ttt_fast.players.bots.home import Home
from ttt_fast.players.bots.host import Host
from ttt_fast.players.bots.jit_bot import JitBot, JitFunction
from ttt_fast.players.bots.marks import is_batch, is_jit
from ttt_fast.players.bots.remote import RemoteHost, Workers
from ttt_fast.players.conduct import NO_LIMITS, Limits
from ttt_fast.players.player import Absentee, Habits, Player
from ttt_fast.runtime.forkserver import CAN_FORK

PlayerMaker = Callable[[Position], Player]  # gives the player for the games that follow a start


def always(player: Player) -> PlayerMaker:
    """One bot serves every start, so that it is never asked about a position again."""
    return lambda start: player


class BotLoader:
    """Bots that differ only in their arguments share a run of their file, until the question that made this ends."""

    def __init__(self, limits: Limits = NO_LIMITS, seed: int | None = None) -> None:
        """`seed` decides what a file draws while it is imported by a worker."""
        if limits.are_timed and not CAN_FORK:
            raise InputError("--forfeit and --move-seconds need worker processes, which this system cannot fork")
        self.limits, self._question = limits, copy_context()
        self._seed = secrets.randbits(63) if seed is None else seed
        self._finder, self._workers = BotFinder(), dict[tuple[str, ...], Workers]()

    def or_absent(self, name: str, load: Callable[[], PlayerMaker]) -> PlayerMaker:
        """Where faults are forfeits, a player that cannot be loaded loses all of its games."""
        try:
            return load()
        except InputError as error:
            if not self.limits.forfeit:
                raise
            return always(Absentee(name, str(error)))

    def named(self, name: str, bot: BotName) -> PlayerMaker:
        if bot.is_pattern:
            raise InputError(
                f"{bot.source} is a pattern of files, which only a tournament takes, with no rules before it"
            )
        return self.or_absent(name, partial(self._named, name, bot))

    def _named(self, name: str, bot: BotName) -> PlayerMaker:
        """A module that the caller has imported may have been set up by it, so that one stays in this process."""
        if CAN_FORK and (bot.is_file or bot.source not in sys.modules or self.limits.are_timed):
            workers = self._workers.setdefault(
                bot.run, self._question.copy().run(self._new_workers, os.path.basename(bot.source))
            )
            host = RemoteHost(name, bot, workers)
            if self.limits.are_timed or not host.loaded.is_jit:
                return self._in_workers(name, host)
        return self._here(name, *self._finder.find(bot))

    def function(self, name: str, function: Callable[[Any], Any]) -> PlayerMaker:
        if not self.limits.are_timed:
            return self._here(name, function)
        import cloudpickle

        try:
            code = cloudpickle.dumps(function)
        except (pickle.PicklingError, TypeError) as error:
            advice = "give it as FILE.py:FUNCTION"
            raise InputError(f"the bot {name} cannot be sent to a worker process ({error}): {advice}") from None
        return self.or_absent(name, lambda: self._in_workers(name, RemoteHost(name, code, self._new_workers(name))))

    def program(self, name: str) -> PlayerMaker:
        limits = self.limits if self.limits.are_timed else Limits(move_seconds=program.MOST_SECONDS_A_MOVE)
        start, to_load = partial(program.LineProgram, limits=limits), limits.seconds_to_load if limits.forfeit else 0
        host = partial(program.ProgramHost, name, start, is_single=True, seconds_to_load=to_load)
        return self.or_absent(name, lambda: always(FunctionBot(name, host(), Habits(travels=True), limits)))

    def engine(self, name: str, game: Game) -> PlayerMaker:
        gomocup.check_playable(game)
        limits = self.limits._replace(move_seconds=self.limits.move_seconds or gomocup.USUAL_SECONDS)
        host = partial(program.ProgramHost, name, partial(gomocup.Engine, limits=limits, game=game), is_single=False)
        habits = Habits(is_thread_safe=True, travels=True, has_copies=True)
        return self.or_absent(name, lambda: always(EngineBot(name, host(), habits, limits)))

    def _new_workers(self, name: str) -> Workers:
        return Workers(self.limits, random.Random(f"{self._seed} {name}").getrandbits(63))

    def _in_workers(self, name: str, host: RemoteHost) -> PlayerMaker:
        if host.loaded.is_batch and not self.limits.are_timed:
            return always(BatchBot(name, host, Habits(travels=True, wants_large_batches=True)))
        habits = Habits(is_thread_safe=True, travels=True, has_copies=True, is_watched=True)
        return always(FunctionBot(name, host, habits, self.limits))

    @staticmethod
    def _here(name: str, function: Callable[[Any], Any], home: Home | None = None) -> PlayerMaker:
        if is_jit(function):
            return partial(JitBot, JitFunction(name, function))
        if is_batch(function):
            return always(BatchBot(name, Host(function, home), Habits(wants_large_batches=True)))
        return always(FunctionBot(name, Host(function, home), Habits()))
