"""A bare pointer for kernels: `p[i]` reads or writes an item, and `p + n` points n items further on.

It fits in one register, where a numba array takes seven and checks every index for a negative value.
"""

import operator
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numba import from_dtype, typeof, types
from numba.core import cgutils
from numba.extending import NativeValue, intrinsic, lower_builtin, models, register_model, type_callable, unbox
from numpy.typing import NDArray

from ttt_fast.lazy import lazy

T = TypeVar("T")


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


def struct(named_tuple: type[T]) -> type[T]:
    """Marks a named tuple that is passed to kernels, and remembers its numba type.

    Without this, numba would work the type out again at every call, which takes half a millisecond.
    """
    known: dict[Any, Any] = {}

    def numba_type(value: Any) -> Any:
        kinds = tuple([id(getattr(field, "_numba_type_", type(field))) for field in value])
        if kinds not in known:
            known[kinds] = types.BaseTuple.from_types([typeof(field) for field in value], named_tuple)
        return known[kinds]

    # A named tuple has no __dict__ in which to keep the type, but a subclass of one does.
    members = {"_numba_type_": lazy(numba_type), "__module__": named_tuple.__module__}
    named_tuple = type(named_tuple.__name__, (named_tuple,), {**members, "__getstate__": lambda self: None})
    return named_tuple


@unbox(PointerType)
def _unbox(pointer_type: PointerType, pointer: Any, c: Any) -> NativeValue:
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
