"""A property that is computed on first use."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property
from typing import Any, TypeVar

T = TypeVar("T")


class lazy(cached_property[T]):
    """`cached_property` without the lock that all instances share in Python 3.11.

    A process that forks while another thread holds that lock would leave its child waiting for ever.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        super().__init__(compute)
        self.lock = nullcontext()
