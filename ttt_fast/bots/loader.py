"""Makes the player of a user's code, and decides where that code runs."""

import inspect
import os
import pickle
import random
import secrets
import sys
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import Any

from ttt_fast.bots import gomocup, program
from ttt_fast.bots.batch_bot import BatchBot
from ttt_fast.bots.evaluation import JitEvaluation
from ttt_fast.bots.finding import BotName, read_bot_name
from ttt_fast.bots.function_bot import EngineBot, FunctionBot
from ttt_fast.bots.jit_bot import JitBot, JitFunction
from ttt_fast.bots.local import LocalRunner, instance_maker
from ttt_fast.bots.marks import is_batch, is_jit
from ttt_fast.bots.remote import WorkerPool, WorkerRunner
from ttt_fast.errors import InputError
from ttt_fast.game import Game, Position
from ttt_fast.players.faults import NO_LIMITS, Limits
from ttt_fast.players.player import Player, UnloadedBot

PlayerMaker = Callable[[Position], Player]  # gives the player for the games that follow a start


def always(player: Player) -> PlayerMaker:
    """One bot serves every start, so that it is never asked about a position again."""
    return lambda start: player


class BotLoader:
    """Bots that differ only in their arguments share a run of their file, until the question that made this ends."""

    def __init__(self, limits: Limits = NO_LIMITS, seed: int | None = None) -> None:
        """`seed` decides what a file draws while it is imported by a worker."""
        self.limits, self._question = limits, copy_context()
        self._seed = secrets.randbits(63) if seed is None else seed
        self._pools = dict[tuple[tuple[str, ...], Limits], WorkerPool]()

    def or_unloaded(self, name: str, load: Callable[[], PlayerMaker]) -> PlayerMaker:
        """Where faults are forfeits, a player that cannot be loaded loses all of its games."""
        try:
            return load()
        except InputError as error:
            if not self.limits.forfeit:
                raise
            return always(UnloadedBot(name, str(error)))

    def named(self, name: str, bot: BotName) -> PlayerMaker:
        if bot.is_pattern:
            raise InputError(
                f"{bot.source} is a pattern of files, which only a tournament takes, with no rules before it"
            )
        return self.or_unloaded(name, partial(self._named, name, bot))

    def _named(self, name: str, bot: BotName) -> PlayerMaker:
        """A module that the caller has imported may have been set up by it, so that one stays in this process."""
        bot.check_files()
        if not self.limits.are_timed and all(source in sys.modules for source in bot.sources):
            make = partial(bot.function_in, [sys.modules[source] for source in bot.sources])
            function = make()
            makes_instances = inspect.isclass(getattr(sys.modules[bot.source], bot.run[len(bot.sources)], None))
            return self._here(name, function, make if makes_instances else None)
        return self._in_workers(name, self._runner(name, bot, self.limits))

    def _runner(self, name: str, bot: BotName, limits: Limits) -> WorkerRunner:
        pool = self._question.copy().run(self._new_pool, os.path.basename(bot.source), limits)
        return WorkerRunner(name, bot, self._pools.setdefault((bot.run, limits), pool))

    def evaluation(self, name: str) -> JitEvaluation:
        """It is found as a compiled bot is. But it is part of a rule, so no clock times it."""
        if ":" not in name:
            raise InputError(f"name the evaluation's function, as in {name}:value")
        bot = read_bot_name(name)
        bot.check_files()
        if bot.source in sys.modules:
            if is_jit(function := bot.function_in([sys.modules[bot.source]])):
                return JitEvaluation(JitFunction(name, function))
        elif (runner := self._runner(name, bot, NO_LIMITS)).loaded.is_jit:
            return JitEvaluation(pickle.loads(runner.request("jit_function")))
        raise InputError(f"the evaluation {name} must be compiled: put @ttt_fast.jit above it")

    def function(self, name: str, function: Callable[[Any], Any]) -> PlayerMaker:
        make = instance_maker(function)
        if not self.limits.are_timed:
            return self._here(name, function, make)
        import cloudpickle

        try:
            code = cloudpickle.dumps(make or function)
        except (pickle.PicklingError, TypeError) as error:
            advice = "give it as FILE.py:FUNCTION"
            raise InputError(f"the bot {name} cannot be sent to a worker process ({error}): {advice}") from None
        runner = partial(WorkerRunner, name, code, self._new_pool(name, self.limits), is_renewable=make is not None)
        return self.or_unloaded(name, lambda: self._in_workers(name, runner()))

    def program(self, name: str) -> PlayerMaker:
        limits = self.limits if self.limits.are_timed else Limits(move_seconds=program.MOST_SECONDS_A_MOVE)
        return self.or_unloaded(name, lambda: always(FunctionBot(name, program.ProgramRunner(name, limits), limits)))

    def engine(self, name: str, game: Game) -> PlayerMaker:
        gomocup.check_playable(game)
        limits = self.limits._replace(move_seconds=self.limits.move_seconds or gomocup.USUAL_SECONDS)
        return self.or_unloaded(name, lambda: always(EngineBot(name, gomocup.EngineRunner(name, limits, game), limits)))

    def _new_pool(self, name: str, limits: Limits) -> WorkerPool:
        return WorkerPool(limits, random.Random(f"{self._seed} {name}").getrandbits(63))

    def _in_workers(self, name: str, runner: WorkerRunner) -> PlayerMaker:
        """Each move is timed by itself, so with a clock every kind is asked as a function of one board."""
        if runner.loaded.is_jit and not self.limits.are_timed:
            return partial(JitBot, pickle.loads(runner.request("jit_function")))
        if runner.loaded.is_batch and not self.limits.are_timed:
            return always(BatchBot(name, runner))
        return always(FunctionBot(name, runner, self.limits))

    @staticmethod
    def _here(name: str, function: Callable[[Any], Any], make: Callable[[], Any] | None) -> PlayerMaker:
        if is_jit(function):
            return partial(JitBot, JitFunction(name, function))
        runner = LocalRunner(name, function, make)
        return always(BatchBot(name, runner) if is_batch(runner.function) else FunctionBot(name, runner))
