"""Compiles a user's function into an *entry*, as kernels.board.bot_call.py calls it.

Numbers among the arguments reach it as data, so that new values never compile.
"""

import re
from collections.abc import Callable, Collection
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython import randomimpl
from numba.extending import intrinsic

from ttt_fast.bots.freezing import Freezer
from ttt_fast.errors import InputError
from ttt_fast.game import new_game
from ttt_fast.kernels.base.checked import checked
from ttt_fast.kernels.base.pointers import PointerType, store_word
from ttt_fast.kernels.base.words import GOLDEN, mix, wrapping_add
from ttt_fast.kernels.board.bot_call import (
    GAVE_NONE,
    GAVE_PAIR_OFF_BOARD,
    GAVE_WEIGHTS,
    GAVE_WRONG_SHAPE,
    BotCall,
    new_bot_call,
)

WANTED = "It must return a cell's number, or an array with a weight for each cell"
_CALL = numba.typeof(new_bot_call(new_game()))


class Arguments:
    """`text` is the list of arguments as source code. It reads the numbers from a BotCall named `call`."""

    def __init__(self, before: tuple[Any, ...], after: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self.integers: list[int] = []
        self.floats: list[float] = []
        self.constants: dict[str, Any] = {}
        texts = [*map(self._text, before), "board", *map(self._text, after)]
        self.text = ", ".join([*texts, *(f"{name}={self._text(value)}" for name, value in keywords.items())])

    def _text(self, value: Any) -> str:
        if _is_number(value) and isinstance(value, Integral) and abs(int(value)) < 2**63:
            self.integers.append(int(value))
            return f"call.integers[{len(self.integers) - 1}]"
        if _is_number(value):
            self.floats.append(float(value))
            return f"call.floats[{len(self.floats) - 1}]"
        if type(value) in (tuple, list):
            return f"({''.join(f'{self._text(each)}, ' for each in _of_one_type(value))})"
        name = f"constant_{len(self.constants)}"
        self.constants[name] = value
        return name


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool | np.bool_) and not hasattr(value, "name")


def _of_one_type(items: Any) -> Any:
    """A table of numbers with a float in it becomes all floats, since only then can numba index it."""
    leaves = np.array(items, np.object_)
    if all(map(_is_number, leaves.flat)) and not all(isinstance(each, Integral) for each in leaves.flat):
        return leaves.astype(np.float64).tolist()
    return items


class Entry(NamedTuple):
    address: int
    gives_weights: bool
    samples: bool  # whether its code can draw a random number
    code: Any  # kept alive


def compile_entry(
    name: str, is_evaluation: bool, function: Callable[..., Any], text: str, constants: dict[str, Any]
) -> Entry:
    """`text` and `constants` are those of its Arguments."""
    role, wanted = ("evaluation", "It must return a number") if is_evaluation else ("bot", WANTED)
    freezer = Freezer(lambda each: checked(each, **vars(each)["options"]))
    names = {key: freezer.frozen(value) for key, value in {"bot": function, **constants}.items()}
    names |= {"__name__": __name__, "board_of": _board_of}
    exec(f"def ask(call):\n    board = board_of(call)\n    return bot({text})", names)
    ask = checked(names["ask"])
    try:
        for helper in freezer.finished:
            _hold_to_signatures(helper)
        ask.compile((_CALL,))
    except Exception as error:
        raise InputError(f"numba cannot compile the {role} {name}: {_cause(error, freezer.files)}") from None
    returned = ask.overloads[_CALL,].signature.return_type
    kind = returned.type if isinstance(returned, types.Optional) else returned
    reader = _reader_of(kind, is_evaluation)
    if not reader:
        kind = "nothing: it always raises, or has no return" if kind == types.none else kind
        raise InputError(f"the {role} {name} returns {kind}. {wanted}")
    read = checked(reader)
    read.compile((_CALL, kind))
    read.disable_compile()  # so that an answer that might have been None is converted
    code = ask.inspect_llvm((_CALL,))
    uses_numpy, uses_python = (f"numba_get_{library}_random_state" in code for library in ("np", "py"))

    def enter(call: BotCall, seed: int) -> int:
        if seed and uses_numpy:
            _fill_state(_begin_numpy_state(), seed)
        if seed and uses_python:
            _fill_state(_begin_python_state(), ~seed)
        answer = ask(call)
        return GAVE_NONE if answer is None else read(call, answer)

    entry = checked(enter)
    entry.compile(types.int64(_CALL, types.int64))
    compiled = entry.overloads[_CALL, types.int64]
    address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    return Entry(address, reader in (_read_weights, _read_list), uses_numpy or uses_python, entry)


def _hold_to_signatures(helper: Any) -> None:
    """Types that its author declared convert its arguments and its result, and so are part of what it does."""
    for signature in helper.py_func.signatures:
        helper.compile(signature)
    if helper.py_func.signatures:
        helper.disable_compile()


def _cause(error: Exception, files: Collection[str]) -> str:
    """numba's message runs to pages. This is its first cause, and the line of the user's that it points to."""
    message = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    paragraphs = re.sub(r"Failed in nopython mode pipeline.*\n", "", message).strip().splitlines() or [repr(error)]
    cause = paragraphs[0].removesuffix(":")
    if call := re.match(r"No implementation of function .*\s+>>> (.*)", "\n".join(paragraphs)):
        cause = f"it has no version of {call[1]}"
    names = {Path(file).name for file in files}
    places = re.findall(r'File "(.*)", line ([0-9]+)', message)
    lines = [f" ({Path(file).name}, line {line})" for file, line in places if Path(file).name in names]
    return f"{cause[:300].rstrip('. ')}{lines[0] if lines else ''}"


@intrinsic
def _as_c_pointer(typing: Any, pointer: Any) -> Any:
    return types.CPointer(pointer.dtype)(pointer), lambda context, builder, signature, args: args[0]


@checked
def _board_of(call: BotCall) -> Any:
    return numba.carray(_as_c_pointer(call.grid), (call.rows, call.columns))


def _reader_of(kind: Any, is_evaluation: bool) -> Callable[..., int] | None:
    """The function that turns an answer of this type into what the entry returns."""
    numbers = (types.Integer, types.Float, types.Boolean)
    if is_evaluation:
        return _read_value if isinstance(kind, numbers) else None
    if isinstance(kind, types.Integer):
        return _read_cell
    if isinstance(kind, types.BaseTuple) and len(kind) == 2 and all(isinstance(each, types.Integer) for each in kind):
        return _read_pair
    if isinstance(kind, types.Array) and kind.ndim in (1, 2) and isinstance(kind.dtype, numbers):
        return _read_weights
    return _read_list if isinstance(kind, types.List) and isinstance(kind.dtype, types.Float) else None


def _read_value(call: BotCall, value: float) -> int:
    call.weights[0] = value
    return GAVE_WEIGHTS


def _read_cell(call: BotCall, cell: int) -> int:
    return max(np.int64(cell), GAVE_PAIR_OFF_BOARD + 1)  # type: ignore[return-value]


def _read_pair(call: BotCall, pair: tuple[int, int]) -> int:
    row, column = int(np.int64(pair[0])), int(np.int64(pair[1]))
    return row * call.columns + column if 0 <= row < call.rows and 0 <= column < call.columns else GAVE_PAIR_OFF_BOARD


def _read_weights(call: BotCall, weights: Any) -> int:
    if weights.size != call.rows * call.columns or len(weights) not in (call.rows, weights.size):
        return GAVE_WRONG_SHAPE
    flat = weights.flat
    for cell in range(weights.size):
        call.weights[cell] = flat[cell]
    return GAVE_WEIGHTS


def _read_list(call: BotCall, weights: list[float]) -> int:
    if len(weights) != call.rows * call.columns:
        return GAVE_WRONG_SHAPE
    for cell, weight in enumerate(weights):
        call.weights[cell] = weight
    return GAVE_WEIGHTS


def _state_beginner(library: str) -> Any:
    """Makes an intrinsic that rewinds this thread's Mersenne Twister, and returns its words for the caller to fill."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        state = randomimpl.get_state_ptr(context, builder, library)
        for field in (randomimpl.get_index_ptr, randomimpl.get_has_gauss_ptr):
            builder.store(ir.IntType(32)(0), field(builder, state))
        return cgutils.gep_inbounds(builder, randomimpl.get_array_ptr(builder, state), 0, 0)

    return intrinsic(lambda typing: (PointerType(types.uint32)(), generate))


_begin_numpy_state, _begin_python_state = _state_beginner("np"), _state_beginner("py")


@checked
def _fill_state(words: Any, seed: int) -> None:
    """By SplitMix64, in a tenth of the time that `np.random.seed` takes, and from 64 bits where that takes 32."""
    seed = mix(seed)
    for at in range(0, randomimpl.N, 2):
        seed = wrapping_add(seed, GOLDEN)
        store_word(words + at, mix(seed))
