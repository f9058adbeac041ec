"""Runs a bot that was passed in Python, in the caller's process, and leaves that process as it was."""

import gc
import inspect
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from ttt_fast.bots.adapters import Function, needed_parameters
from ttt_fast.bots.batches import BatchCaller, BatchQuestion
from ttt_fast.bots.finding import new_instance
from ttt_fast.bots.generators import DrawWatcher, noting_entropy, shared_generators
from ttt_fast.bots.python_copies import PythonCopies, PythonCopy
from ttt_fast.bots.questions import (
    CHANGES,
    DRAWS,
    DRAWS_ENTROPY,
    DRAWS_SHARED,
    SEEDS_ITSELF,
    Asked,
    Question,
    Reply,
    Runner,
)
from ttt_fast.errors import InputError, notices
from ttt_fast.runtime.threads import is_only_thread

_turn = threading.RLock()  # bots on different threads take turns, since they share the folder and the generators


def _free_turn() -> None:
    """A forked child has none of the other threads, so none of them has the turn."""
    global _turn
    _turn = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_turn)


class LocalRunner(Runner):
    """The shared generators are seeded, and then put back, only if no other thread is there to draw from them."""

    def __init__(self, name: str, given: Function, make: Callable[[], Function] | None) -> None:
        """`make` gives the function of a new instance, if it is of a class."""
        self._name, self._is_alone, self._has_told = name, is_only_thread(), False
        self._folder: str | None = None
        self._seeds_itself = False
        with self._running(0):
            drawn, self.function = DrawWatcher().traits, make() if make else given
            draws = drawn() & DRAWS
        self._copies = PythonCopies(name, PythonCopy(self.function), make and (lambda: PythonCopy(make())))
        self._copies.is_alone = self._is_alone
        if draws and (self._is_alone or draws & DRAWS_ENTROPY or self._copies.snapshot.reaches_shared):
            self._copies.traits |= draws | CHANGES
        self._batches = BatchCaller(self.function, self._copies.snapshot, seeds_own=False, is_alone=self._is_alone)
        self.traits, self.is_renewable = self._copies.traits, make is not None
        self.most_copies = self.most_copies if make else 1
        code = getattr(inspect.unwrap(getattr(self.function, "func", self.function)), "__code__", None)
        self.files = [Path(code.co_filename)] if code else []

    def session(self) -> "LocalRunner":
        return self

    def close(self) -> None:
        self._copies.close()

    def ask(self, question: Question) -> Reply:
        is_in_play = question.how is Asked.IN_PLAY
        with self._running(int(question.seeds[0]) + question.moves.shape[1] if is_in_play else 0):
            self._copies.watch_anew(question)
            return self._told(self._copies.ask(question), is_in_play)

    def ask_batch(self, question: BatchQuestion) -> Reply:
        with self._running(question.seed):
            return self._told(self._batches.ask(question), not question.is_trial)

    def _told(self, reply: Reply, is_in_play: bool) -> Reply:
        self._seeds_itself |= bool(reply.traits & SEEDS_ITSELF)
        if is_in_play and reply.traits & DRAWS_SHARED and not (self._is_alone or self._has_told):
            self._has_told = True
            notices.warning(
                "Note: %s draws from a generator that this process's other threads share, so it is left as it is, and "
                "a seed does not fix these games. Seed it yourself, or give the bot as FILE.py:FUNCTION",
                self._name,
            )
        return reply

    @contextmanager
    def _running(self, seed: int) -> Iterator[None]:
        """A bot that calls `os.chdir` is in that folder within this, and only there."""
        with _turn, noting_entropy(), ExitStack() as put_back:
            with suppress(FileNotFoundError):  # the working folder may have been removed
                put_back.callback(self._leave, os.getcwd())
            if self._folder:
                os.chdir(self._folder)
            for trait, generator in shared_generators().items() if self._is_alone and not self._seeds_itself else ():
                if trait & DRAWS_SHARED:
                    put_back.callback(generator.restore, generator.state())
                    generator.seed(seed)
            yield

    def _leave(self, callers: str) -> None:
        if (bots := os.getcwd()) != callers:
            self._folder = bots
            os.chdir(callers)


def instance_maker(given: Function) -> Callable[[], Function] | None:
    """For a class, `Class.method`, or a partial of either. It gives the function of a new instance."""
    function, arguments, keywords = (
        (given.func, given.args, given.keywords) if type(given) is partial else (given, (), {})
    )
    if inspect.isclass(function):
        return partial(new_instance, function, arguments, keywords) if "__call__" in dir(function) else None
    if not inspect.isfunction(function) or arguments or needed_parameters(inspect.unwrap(function))[:1] != ["self"]:
        return None
    kind, name = _class_of(function)
    bound = lambda: getattr(new_instance(kind, (), {}), name)  # noqa: E731
    return (lambda: partial(bound(), **keywords)) if keywords else bound


def _class_of(method: Function) -> tuple[type, str]:
    """A function does not know its class, and an inherited one is the same function in each."""
    name: Any = method.__name__
    kinds = [each for each in gc.get_objects() if issubclass(type(each), type)]
    owners = [kind for kind in kinds if inspect.getattr_static(kind, name, None) is method]
    if len(owners) != 1:
        classes = ", ".join(kind.__name__ for kind in owners) or "no class"
        raise InputError(
            f"the method {name} belongs to {classes}, so it does not say which to make. "
            f"Give the class a __call__ and pass the class itself, or give FILE.py:Class.{name}"
        )
    return owners[0], name
