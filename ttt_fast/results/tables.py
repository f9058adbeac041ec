"""A result's main table, in Arrow. Its columns and their types come from the question, and never from the rows."""

from collections.abc import Iterator
from dataclasses import Field, fields, is_dataclass
from fractions import Fraction
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import pyarrow as pa

from ttt_fast.results.fields import Odds, Rows, columns_of

_SCALARS = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string(), Fraction: pa.string()}


def arrow_table(rows: Rows) -> pa.Table:
    found = columns_of(rows.rows)
    if rows.kind is None:
        return pa.table(found)
    count = len(next(iter(found.values()), ()))
    declared: dict[str, pa.Array] = {}
    hints = get_type_hints(rows.kind)
    for field in fields(rows.kind):
        columns = dict(_columns(field.name, hints[field.name])) if _is_column(field) else {}
        if "optional" not in field.metadata or field.name in rows.also or columns.keys() & found.keys():
            declared |= {name: pa.array(found.get(name, [None] * count), kind) for name, kind in columns.items()}
    declared |= {name: pa.array(found.get(name, []), _type_of(hint)) for name, hint in rows.added}
    # The question's own columns, such as a sweep's settings, stay before or after the record's.
    own = {name: values for name, values in found.items() if name not in declared and name not in hints}
    is_first = next(iter(found), None) in own
    return pa.table(own | declared if is_first else declared | own)


def _is_column(field: Field[Any]) -> bool:
    """The others hold columns of the question's own, or another table."""
    return "spread" not in field.metadata and get_origin(field.type) is not dict and field.name != "groups"


def _columns(name: str, hint: Any) -> Iterator[tuple[str, pa.DataType]]:
    hint = _without_none(hint)
    if get_origin(hint) is Odds:
        yield from ((f"{name}_{outcome}", _type_of(get_args(hint)[0])) for outcome in Odds._fields)
    else:
        yield name, _type_of(hint)


def _type_of(hint: Any) -> pa.DataType:
    hint = _without_none(hint)
    if get_origin(hint) is tuple:
        return pa.list_(_type_of(get_args(hint)[0]))
    if is_dataclass(hint):
        return pa.struct([column for name, each in get_type_hints(hint).items() for column in _columns(name, each)])
    return _SCALARS[hint]


def _without_none(hint: Any) -> Any:
    if get_origin(hint) in (Union, UnionType):
        (hint,) = (each for each in get_args(hint) if each is not NoneType)
    return hint
