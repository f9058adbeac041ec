"""Fast, exact answers about tic-tac-toe strategies, on 3x3 and larger m,n,k boards.

Each question is one function. They are imported on first use, so that a small question never waits for numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ttt_fast.errors import InputError, TooLargeError

if TYPE_CHECKING:
    from ttt_fast.analysis.audit import audit
    from ttt_fast.analysis.best import best
    from ttt_fast.analysis.compare import compare
    from ttt_fast.analysis.enumerate import enumerate
    from ttt_fast.analysis.exact import exact
    from ttt_fast.analysis.review import review
    from ttt_fast.analysis.search import search
    from ttt_fast.analysis.simulate import simulate
    from ttt_fast.analysis.strategies import strategies
    from ttt_fast.analysis.sweep import sweep
    from ttt_fast.analysis.tournament import tournament
    from ttt_fast.analysis.tune import tune
    from ttt_fast.players.bots.jit_bot import jit
    from ttt_fast.players.bots.marks import batch
    from ttt_fast.training.env import Env as Env
    from ttt_fast.training.env import SingleEnv as SingleEnv
    from ttt_fast.training.replay import replay
    from ttt_fast.training.values import values
    from ttt_fast.views.export import export
    from ttt_fast.views.plots.plot import plot

__version__ = "1.0.0"
__all__ = [
    "InputError",
    "TooLargeError",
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
_OUTSIDE_ANALYSIS = {
    "Env": "training.env",  # these two need the extra `rl`, so `import *` leaves them out
    "SingleEnv": "training.env",
    "batch": "players.bots.marks",
    "export": "views.export",
    "jit": "players.bots.jit_bot",
    "plot": "views.plots.plot",
    "replay": "training.replay",
    "values": "training.values",
}


def __getattr__(name: str) -> Any:
    if name not in (*__all__, *_OUTSIDE_ANALYSIS):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = _OUTSIDE_ANALYSIS.get(name, f"analysis.{name}")
    return getattr(import_module(f"ttt_fast.{module}"), name)


def __dir__() -> list[str]:
    return __all__
