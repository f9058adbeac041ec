"""Packs rows of small numbers into words, sixteen games at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from ttt_fast.kernels.base.jit import kernel
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.planes.plane import PLANE, WORDS, new_planes


@intrinsic
def _load_widened(typing: Any, numbers: Any) -> Any:
    """numbers[:WORDS], each in a word of a plane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        narrow = ir.VectorType(context.get_data_type(numbers.dtype), WORDS)
        return builder.sext(
            builder.load(builder.bitcast(args[0], narrow.as_pointer()), align=1), context.get_value_type(PLANE)
        )

    return PLANE(numbers), generate


@kernel
def _pack(rows: Pointer, row_count: int, bits: int, planes: int, words: Pointer) -> None:
    for plane in range(planes):
        packed = words[plane]
        for row in range(row_count):
            packed = (packed << bits) | (_load_widened(rows + (row * planes + plane) * WORDS) + 1)
        words[plane] = packed


def packed(parts: Sequence[NDArray[np.int16]], bits: int) -> Words:
    """A word for each column of the parts' rows. Each number, plus one, takes `bits` bits. Earlier rows lie higher."""
    games = parts[0].shape[1]
    words = new_planes(planes := -(-games // WORDS))
    for rows in parts:
        whole = np.pad(rows, ((0, 0), (0, -games % WORDS))) if games % WORDS else rows
        _pack(Pointer(whole), len(rows), bits, planes, words)
    return words.array.reshape(-1)[:games]
