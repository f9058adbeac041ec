"""How data reach a kernel: as bare pointers, as structs, and as lists of lists.

With a Pointer, `p[i]` reads or writes an item, and `p + n` points n items further on. It fits in one register, where a
numba array takes seven and checks every index for a negative value.
"""

import operator
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, chain
from typing import Any, NamedTuple, TypeVar

import numpy as np
from llvmlite import ir
from numba import from_dtype, typeof, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
    typeof_impl,
    unbox,
)
from numpy.typing import NDArray

from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.words import wrapping_add
from ttt_fast.lazy import lazy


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


T = TypeVar("T")


class StructType(types.Type):
    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        self.fields = fields
        super().__init__(f"{name}({', '.join(map(str, fields.values()))})")


@register_model(StructType)
class _StructModel(models.PrimitiveModel):
    def __init__(self, manager: Any, struct_type: StructType) -> None:
        super().__init__(manager, struct_type, ir.IntType(64).as_pointer())


unbox(StructType)(unbox_address)


@infer_getattr
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct_type: StructType, name: str) -> Any:
        return struct_type.fields.get(name)


@lower_getattr_generic(StructType)
def _read_field(context: Any, builder: Any, struct_type: StructType, words: Any, name: str) -> Any:
    before = list(struct_type.fields.values())[: list(struct_type.fields).index(name)]
    offset = sum(len(each) if isinstance(each, types.UniTuple) else 1 for each in before)
    model = context.data_model_manager[struct_type.fields[name]]
    field = builder.load(
        builder.bitcast(builder.gep(words, [ir.IntType(64)(offset)]), model.get_data_type().as_pointer())
    )
    field.set_metadata("invariant.load", builder.module.add_metadata([]))  # so LLVM may keep it in a register
    return model.from_data(builder, field)


def struct(named_tuple: type[T]) -> type[T]:
    """Makes a named tuple that kernels take by reference, as C takes a pointer to a struct.

    numba would pass it field by field, to every part of a kernel, and would work out its type again at every call from
    Python. A field may be an int, a bool, a Pointer, another struct, or a tuple of ints.
    """
    known: dict[Any, StructType] = {}

    def numba_type(value: Any) -> StructType:
        kinds = tuple(
            [len(each) if type(each) is tuple else id(getattr(each, "_numba_type_", type(each))) for each in value]
        )
        if kinds not in known:
            known[kinds] = StructType(
                named_tuple.__name__, {name: typeof(each) for name, each in value._asdict().items()}
            )
        return known[kinds]

    def words(value: Any) -> Pointer:
        return integers(
            [w for each in value for w in (each if type(each) is tuple else [getattr(each, "address", each)])]
        )

    # A named tuple has no __dict__ in which to keep these, but a subclass of one does.
    members = {
        "_numba_type_": lazy(numba_type),
        "_words": lazy(words),
        "address": property(lambda value: value._words.address),
        "__module__": named_tuple.__module__,
        "__getstate__": lambda value: None,
    }
    by_reference = type(named_tuple.__name__, (named_tuple,), members)
    typeof_impl.register(by_reference)(lambda value, context: value._numba_type_)
    return by_reference


class Structs(Pointer):
    """Structs of one kind. In a kernel, `p[i]` is the struct."""

    def __init__(self, structs: Sequence[Any]) -> None:
        super().__init__(np.array([each.address for each in structs]), structs[0]._numba_type_)
        self._kept_alive = structs


@struct
class Lists(NamedTuple):
    """Lists of integers of uneven length."""

    starts: Pointer
    items: Pointer


def new_lists(lists: Iterable[Sequence[int]]) -> Lists:
    lists = list(lists)
    return Lists(integers([0, *accumulate(map(len, lists))]), integers([*chain.from_iterable(lists)]))


@inline
def span(lists: Lists, index: int) -> range:
    """Where list `index` lies in `lists.items`."""
    return range(lists.starts[index], lists.starts[index + 1])
