"""What a bot is asked, what comes back, and the runner that carries both: between processes, if need be."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import seconds_text
from ttt_fast.game import Cells, Game

Weights = tuple[Any, ...]
Choices = tuple[Cells, Weights]  # the cells, ascending; and their weights, unless those are equal
Answer = int | Choices  # one cell alone is a bare number, which is much quicker to make

# A bot's *traits* are bits for what it has been seen to do. One with none answers by the board alone.
CHANGES = 1  # a call may leave a trace, so one copy cannot serve two games
NEEDS_ITS_GAME = 2  # it reads the moves, or goes wrong when one copy is asked about boards from many games
# It has drawn from a generator of its own, from the system, or from a library's shared generator:
DRAWS_OWN, DRAWS_ENTROPY, DRAWS_RANDOM, DRAWS_NUMPY, DRAWS_TORCH = 4, 8, 16, 32, 64
DRAWS_SHARED = DRAWS_RANDOM | DRAWS_NUMPY | DRAWS_TORCH
DRAWS = DRAWS_OWN | DRAWS_ENTROPY | DRAWS_SHARED
SEEDS_ITSELF = 256  # it has called `random.seed` or `np.random.seed`
VARIES = 128  # two copies played the same game differently


class Asked(Enum):
    """Which copy of the bot answers a board."""

    BY_BOARD = "one copy answers them all, and is told no moves"
    BY_REPLAY = "a fresh copy is taken through the game so far, and then dropped"
    IN_PLAY = "the game's own copy, which is kept for its next move"


class Question(NamedTuple):
    """Boards with the same number of marks. The other arrays have a row for each board, unless they are None."""

    how: Asked
    game: Game
    mover: int
    boards: NDArray[np.bytes_]
    moves: Any = None  # [board, ply]
    asked: Any = None  # [board, ply]: as in a History
    games: Any = None  # their rows in the History
    seeds: Any = None
    traits: int = 0  # that any of its processes has shown so far
    seconds: float = math.inf  # for each move
    forgives: bool = False  # whether to go on after a fault that has cost no time

    def part(self, rows: slice) -> "Question":
        return Question._make(each[rows] if isinstance(each, np.ndarray) else each for each in self)


class Reply(NamedTuple):
    """The answers stop at a fault that is not forgiven. They are None if a new trait shows that they do not count."""

    answers: Any
    traits: int = 0
    moves: int = 0  # that were timed, with those that were replayed
    seconds: float = 0


class BotError(Exception):
    """What a bot did in place of answering."""

    def __init__(self, what: str, advice: str = "", is_fatal: bool = False, is_late: bool = False) -> None:
        super().__init__(what, advice, is_fatal, is_late)
        self.what, self.advice, self.is_late = what, advice, is_late
        self.is_fatal = is_fatal  # to its process
        self.is_costly = is_fatal or is_late


def too_late(seconds: float, advice: str = "", is_fatal: bool = False) -> BotError:
    return BotError(f"gave no answer in {seconds_text(seconds)}", advice, is_fatal, is_late=True)


# A *clock* is a few floats that another thread or process can read, even after a crash: when the answer is due, the
# index of its board, and the question's traits, moves and seconds so far.
Clock = Any
DUE, INDEX, TRAITS, MOVES, SECONDS = range(5)
CLOCK_BYTES = 5 * 8


def new_clock(memory: Any = None) -> Clock:
    return memoryview(memory or bytearray(CLOCK_BYTES)).cast("d")


def reply_of(answers: Any, clock: Clock) -> Reply:
    return Reply(answers, int(clock[TRAITS]), int(clock[MOVES]), clock[SECONDS])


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
    most_copies = 1024  # in play in one session
    shows_draws = True  # whether a random number that it draws is seen at once
    most_replayed = 200_000  # which is enough for every game of 3x3

    @abstractmethod
    def session(self) -> Session: ...
