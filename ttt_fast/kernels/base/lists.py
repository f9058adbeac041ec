"""Lists of lists of integers, in a form that kernels can read."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.pointers import Pointer, integers
from ttt_fast.kernels.base.structs import struct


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
