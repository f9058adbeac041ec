"""Where a bot's code runs: in the caller's process, in workers, or as a program."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from ttt_fast.players.bots.questions import Question, Reply


class Session(Protocol):
    """It serves one thread, and keeps the copies that are in play until it is closed."""

    def ask(self, question: Question) -> Reply: ...

    def close(self) -> None: ...


class Runner(ABC):
    files: Sequence[Path] = ()
    traits = 0  # that are known before it is asked
    is_renewable = True  # whether a fresh copy can be made. The caller's own object has none.
    is_thread_safe = False  # whether several sessions can be open at once
    travels = False  # whether it can be pickled, for a machine that has the same files at the same paths
    processes: object = None  # the same for all the runners that share them, and None for this process
    most_copies = 256  # in play in one session
    most_replayed = 200_000  # which is enough for every game of 3x3

    @abstractmethod
    def session(self) -> Session: ...
