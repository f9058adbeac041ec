"""Fast, exact answers about tic-tac-toe strategies, on 3x3 and larger m,n,k boards.

Each question is one function. They are imported on first use, so that a small question never waits for numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ttt_fast.errors import InputError, TooLargeError
from ttt_fast.runtime.build import VERSION

if TYPE_CHECKING:
    from ttt_fast.api.accuracy import accuracy
    from ttt_fast.api.audit import audit
    from ttt_fast.api.best import best
    from ttt_fast.api.compare import compare
    from ttt_fast.api.enumerate import enumerate
    from ttt_fast.api.exact import exact
    from ttt_fast.api.review import review
    from ttt_fast.api.search import search
    from ttt_fast.api.simulate import simulate
    from ttt_fast.api.strategies import strategies
    from ttt_fast.api.sweep import sweep
    from ttt_fast.api.tournament import tournament
    from ttt_fast.api.tune import tune
    from ttt_fast.bots.jit_bot import jit
    from ttt_fast.bots.marks import batch
    from ttt_fast.training.env import Env as Env
    from ttt_fast.training.env import SingleEnv as SingleEnv
    from ttt_fast.training.replay import replay
    from ttt_fast.training.values import values
    from ttt_fast.views.export import export
    from ttt_fast.views.plots.plot import plot

__version__ = VERSION
__all__ = [
    "InputError",
    "TooLargeError",
    "accuracy",
    "audit",
    "batch",
    "best",
    "compare",
    "enumerate",
    "exact",
    "export",
    "jit",
    "plot",
    "replay",
    "review",
    "search",
    "simulate",
    "strategies",
    "sweep",
    "tournament",
    "tune",
    "values",
]
_OUTSIDE_API = {
    "Env": "training.env",  # these two need the extra `rl`, so `import *` leaves them out
    "SingleEnv": "training.env",
    "batch": "bots.marks",
    "export": "views.export",
    "jit": "bots.jit_bot",
    "plot": "views.plots.plot",
    "replay": "training.replay",
    "values": "training.values",
}


def __getattr__(name: str) -> Any:
    if name not in (*__all__, *_OUTSIDE_API):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = _OUTSIDE_API.get(name, f"api.{name}")
    return getattr(import_module(f"ttt_fast.{module}"), name)


def __dir__() -> list[str]:
    return __all__
