"""A bare pointer for kernels: `p[i]` reads or writes an item, and `p + n` points n items further on.

It fits in one register, where a numba array takes seven and checks every index for a negative value.
"""

import operator
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import NativeValue, intrinsic, lower_builtin, models, register_model, type_callable, unbox
from numpy.typing import NDArray

from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.words import wrapping_add


class PointerType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Pointer({dtype})")


register_model(PointerType)(models.PointerModel)


@cache
def _pointer_to(item: Any) -> PointerType:
    return PointerType(from_dtype(item) if isinstance(item, np.dtype) else item)


class Pointer:
    """Keeps a contiguous array alive, and arrives in a kernel as a pointer to its first item."""

    def __init__(self, array: NDArray[Any], item: Any = None) -> None:
        self.array = np.ascontiguousarray(array)
        self.address = self.array.ctypes.data
        self._numba_type_ = _pointer_to(item or self.array.dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return Pointer, (self.array,)

    def __getitem__(self, index: Any) -> Any:
        raise TypeError("only kernels read through a Pointer: use .array")

    __add__ = __getitem__

    def __setitem__(self, index: Any, value: Any) -> None:
        self[index]


def integers(values: Any) -> Pointer:
    return Pointer(np.array(values, np.int64))


@unbox(PointerType)
def unbox_address(pointer_type: Any, pointer: Any, c: Any) -> NativeValue:
    address = c.pyapi.object_getattr_string(pointer, "address")
    value = c.builder.bitcast(c.pyapi.long_as_voidptr(address), c.context.get_value_type(pointer_type))
    c.pyapi.decref(address)
    return NativeValue(value)


def _on_pointer(a: Any, index: Any) -> bool:
    return isinstance(a, PointerType) and isinstance(index, types.Integer)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(args[0], [context.cast(builder, args[1], signature.args[1], types.intp)], inbounds=True)


type_callable(operator.add)(lambda context: lambda a, b: a if _on_pointer(a, b) else None)
type_callable(operator.getitem)(lambda context: lambda a, b: a.dtype if _on_pointer(a, b) else None)
type_callable(operator.setitem)(lambda context: lambda a, b, value: types.none if _on_pointer(a, b) else None)
lower_builtin(operator.add, PointerType, types.Integer)(_address)


@lower_builtin(operator.getitem, PointerType, types.Integer)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.unpack_value(builder, signature.return_type, _address(context, builder, signature, args))


@lower_builtin(operator.setitem, PointerType, types.Integer, types.Any)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    value = context.cast(builder, args[2], signature.args[2], signature.args[0].dtype)
    context.pack_value(builder, signature.args[0].dtype, value, _address(context, builder, signature, args))
    return context.get_dummy_value()


@intrinsic
def copy_items(typing: Any, source: Any, target: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memmove(
            builder, args[1], args[0], args[2], context.get_abi_sizeof(context.get_data_type(source.dtype))
        )

    return types.none(source, source, types.intp), generate


def _word_pointer(builder: Any, pointer: Any) -> Any:
    return builder.bitcast(pointer, ir.IntType(64).as_pointer())


@intrinsic
def load_word(typing: Any, pointer: Any) -> Any:
    """The eight bytes from `pointer` as one word, at any alignment. The first is the lowest."""
    return types.int64(pointer), lambda context, builder, sig, args: builder.load(
        _word_pointer(builder, args[0]), align=1
    )


@intrinsic
def store_word(typing: Any, pointer: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[1], _word_pointer(builder, args[0]), align=1)

    return types.none(pointer, types.int64), generate


@intrinsic
def zero_items(typing: Any, target: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        size = context.get_abi_sizeof(context.get_data_type(target.dtype))
        cgutils.memset(builder, args[0], builder.mul(args[1], args[1].type(size)), 0)

    return types.none(target, types.intp), generate


def zeros(count: int, kind: type[np.generic] = np.int64) -> Pointer:
    return Pointer(np.zeros(count, kind))


@inline
def add_to_word(at: Pointer, amount: int) -> int:
    total = wrapping_add(load_word(at), amount)
    store_word(at, total)
    return total


def aligned(array: NDArray[Any], to_bytes: int = 128) -> NDArray[Any]:
    """A copy that begins at a multiple of that many bytes."""
    spare = np.empty(array.nbytes + to_bytes, np.uint8)
    skip = -spare.ctypes.data % to_bytes
    copy = spare[skip : skip + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[:] = array
    return copy
