"""Fast, exact answers about tic-tac-toe strategies, on 3x3 and larger m,n,k boards.

Each question is one function. They are imported on first use, so that a small question never waits for numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ttt_fast.errors import InputError, TooLargeError

if TYPE_CHECKING:
    from ttt_fast.analysis.audit import audit
    from ttt_fast.analysis.best import best
    from ttt_fast.analysis.enumerate import enumerate
    from ttt_fast.analysis.exact import exact
    from ttt_fast.analysis.search import search
    from ttt_fast.analysis.simulate import simulate
    from ttt_fast.analysis.strategies import strategies
    from ttt_fast.analysis.tournament import tournament
    from ttt_fast.views.exports.export import export
    from ttt_fast.views.plots.plot import plot

__version__ = "1.0.0"
__all__ = [
    "InputError",
    "TooLargeError",
    "audit",
    "best",
    "enumerate",
    "exact",
    "export",
    "plot",
    "search",
    "simulate",
    "strategies",
    "tournament",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    room = f"views.{name}s" if name in ("export", "plot") else "analysis"
    return getattr(import_module(f"ttt_fast.{room}.{name}"), name)


def __dir__() -> list[str]:
    return __all__
