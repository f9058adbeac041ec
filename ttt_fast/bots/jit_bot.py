"""The player of a user's function that numba compiles, and that the incremental loop calls."""

import inspect
import pickle
import random
import sys
import threading
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ttt_fast.bots.answers import why_illegal
from ttt_fast.bots.arrays import (
    BotFaultError,
    bad_weights,
    drawn_from,
    fault_of,
    legal_cells,
    open_weights,
    parts_of,
    policy_weights,
)
from ttt_fast.bots.board import BotBoard
from ttt_fast.bots.entry import WANTED, Arguments, Entry, compile_entry
from ttt_fast.bots.finding import AfterBoard
from ttt_fast.bots.freezing import Freezer, renewed
from ttt_fast.bots.marks import JIT_MARK, Function
from ttt_fast.bots.questions import BotError
from ttt_fast.errors import InputError
from ttt_fast.game import Game, Position
from ttt_fast.graph.positions import Array, Numbers, Positions
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.base.pointers import Pointer, zeros
from ttt_fast.kernels.base.stoppable import stoppable
from ttt_fast.kernels.board.bot_call import (
    GAVE_NONE,
    GAVE_PAIR_OFF_BOARD,
    GAVE_WEIGHTS,
    GAVE_WRONG_SHAPE,
    BadAnswerError,
    BotCall,
    ask_about_grids,
    new_bot_call,
)
from ttt_fast.players.player import Compiled, PolicyPlayer, SamplesError
from ttt_fast.rules.syntax import RuleList
from ttt_fast.runtime.stopwatch import stopwatch_paused
from ttt_fast.runtime.threads import StoppedError

_entries: dict[tuple[str, str, bool], Entry] = {}  # numba never frees machine code, so none is dropped
_compiling = threading.Lock()


def jit(function: Function) -> Function:
    """Makes a player of a function that numba can compile, along with the functions that it calls.

    It gets an int8 array [rows, columns]: 1 for the mover's marks, -1 for the other's and 0 for open cells.
    It returns a cell, or an array of weights of 0 or more, in which taken cells are ignored. It may use `np.random`.
    As the evaluation in `minimax-D[FILE.py:FUNCTION]`, it returns a number. A call from Python runs it uncompiled.
    """
    if isinstance(function, partial):
        return cast(Function, type(function)(jit(function.func), *function.args, **function.keywords))
    plain = getattr(function, "py_func", function)
    if not isinstance(plain, FunctionType):
        raise InputError(f"jit takes a plain function, not {function!r:.60}")
    marked = renewed(function, plain.__globals__, plain.__closure__)
    setattr(marked, JIT_MARK, True)
    return cast(Function, marked)


def raised(error: Exception) -> str:
    return f"raised {type(error).__name__}: {str(error)[:200]}".removesuffix(": ")


class JitFunction:
    """A function with its arguments, and its globals as they are now. Each process compiles it once."""

    is_evaluation = False  # then it returns a number, and not a move

    def __init__(self, name: str, given: Callable[..., Any]) -> None:
        function, positional, keywords = given, (), {}
        if isinstance(given, partial):
            function, positional, keywords = given.func, given.args, given.keywords
        if not isinstance(function, FunctionType):
            raise InputError(f"numba cannot compile the method {name}. Make it a plain function with arguments")
        before, after = ((), positional) if isinstance(given, AfterBoard) else (positional, ())
        try:
            inspect.signature(function).bind(*before, "board", *after, **keywords)
        except TypeError as error:
            raise InputError(f"cannot call the bot {name} with the board: {error}") from None
        arguments, freezer = Arguments(before, after, keywords), Freezer()
        constants = {key: freezer.frozen(value) for key, value in arguments.constants.items()}
        self._code: Any = freezer.frozen(function), arguments.text, constants
        self.name, self.files = name, [Path(file) for file in freezer.files]
        self._key, self._numbers = (freezer.digest, arguments.text), (arguments.integers, arguments.floats)
        freezer.frozen((arguments.text, self._numbers))
        self.digest, self._python = freezer.digest, sys.version_info[:2]

    def __getstate__(self) -> dict[str, Any]:
        """The code stays bytes until a worker has checked that its Python can run it."""
        import cloudpickle

        try:
            return vars(self) | {
                "_code": self._code if isinstance(self._code, bytes) else cloudpickle.dumps(self._code)
            }
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"the bot {self.name} cannot be sent to a cluster: {error}") from None

    @property
    def entry(self) -> Entry:
        key = *self._key, self.is_evaluation
        if key not in _entries:
            if self._python != sys.version_info[:2]:
                wanted = ".".join(map(str, self._python))
                raise InputError(f"a worker needs Python {wanted} to run the bot {self.name}, as this machine has")
            code = pickle.loads(self._code) if isinstance(self._code, bytes) else self._code
            with stopwatch_paused(), _compiling:
                if key not in _entries:
                    _entries[key] = compile_entry(self.name, self.is_evaluation, *code)
        return _entries[key]

    def new_call(self, game: Game) -> BotCall:
        return new_bot_call(game, self.entry.address, *self._numbers)

    def fault(self, position: Position, answer: int, error: Exception) -> InputError:
        game = position.game
        if not isinstance(error, BadAnswerError):
            what, advice = raised(error), "To see the line, call the function from Python with that board"
        elif answer == GAVE_WEIGHTS:
            return bad_weights(self.name, position)
        elif answer == GAVE_WRONG_SHAPE:
            what = "returned an array of the wrong shape"
            advice = f"{WANTED}, of shape ({game.cells},) or ({game.rows}, {game.columns})"
        elif answer == GAVE_NONE:
            what, advice = "returned None", WANTED
        elif answer == GAVE_PAIR_OFF_BOARD:
            what, advice = "returned a row and a column that are off the board", "Both count from 0"
        else:
            what, advice = f"played {answer}", why_illegal(position, answer)
        return fault_of(self.name, position, what, advice)


class JitBot(PolicyPlayer):
    """It plays in the games that follow `start`. It has a policy unless its code can draw random numbers."""

    is_thread_safe = travels = True
    assumption = "the bot's answer depends on the board alone. Its code draws no random numbers"

    def __init__(self, function: JitFunction, start: Position) -> None:
        self.name, self._function, self._samples = function.name, function, function.entry.samples
        self.compiled, self.inputs = Compiled.from_rules(RuleList(()), start, function), function.files

    def check_policy(self) -> None:
        if self._samples:
            raise SamplesError(self.name, "it draws random numbers")

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        return drawn_from(self.name, positions, self.ask(positions, draws.view(np.int64) | 1), draws)

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        no_seeds = np.zeros(len(positions), np.int64)
        parts = [open_weights(self.name, part, self.ask(part, no_seeds)) for part in parts_of(positions)]
        return policy_weights(positions, parts, numbers)

    def ask(self, positions: Positions, seeds: Words) -> Array:
        """[position]: legal cells. Or [position, cell]: weights, not yet checked."""
        game, count, gives_weights = positions.start.game, len(positions), self._function.entry.gives_weights
        call, grids, asked = self._function.new_call(game), Pointer(positions.grids()), zeros(1)
        answers, weights = zeros(count), zeros(count * game.cells * gives_weights, np.float64)
        try:
            stoppable(partial(ask_about_grids, call, grids, Pointer(seeds), count, answers, weights, asked))
        except StoppedError:
            raise
        except Exception as error:
            raise self._function.fault(positions.position(int(asked.array[0])), 0, error) from None
        cells, at = answers.array, next(iter(np.flatnonzero(answers.array != GAVE_WEIGHTS).tolist()), None)
        if not gives_weights:
            cells, at = legal_cells(positions, cells)
        if at is not None:
            raise self._function.fault(positions.position(at), int(cells[at]), BadAnswerError())
        return weights.array.reshape(count, game.cells) if gives_weights else cells


def of_one_board(function: JitFunction) -> Callable[[BotBoard], Any]:
    """As a plain bot, for a worker that times each move. It is compiled here."""
    samples = function.entry.samples

    @cache
    def bot_for(start: Position) -> JitBot:
        return JitBot(function, start)

    def ask(board: BotBoard) -> Any:
        start = Position(board._game)
        positions = Positions.of(start, Position.from_flat(start.game, board))
        try:
            (given,) = bot_for(start).ask(positions, np.array([random.getrandbits(62) | 1 if samples else 0]))
        except BotFaultError as error:
            raise BotError(*error.fault) from None
        return {cell: given[cell] for cell in board.open} if given.ndim else int(given)

    return ask
