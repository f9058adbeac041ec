"""Named tuples that kernels take by reference, as C takes a pointer to a struct.

numba would pass a named tuple field by field, to every part of a kernel, and would work out its type again at every
call from Python. A field may be an int, a bool, a Pointer, another struct, or a tuple of ints.
"""

from typing import Any, TypeVar

from llvmlite import ir
from numba import typeof, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, register_model, typeof_impl, unbox

from ttt_fast.kernels.base.pointers import Pointer, integers, unbox_address
from ttt_fast.lazy import lazy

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
