import compileall
import gc
import os
import signal

import pytest
from helpers import ROOT
from hypothesis import settings
from steady import make_steady

gc.set_threshold(200_000)  # the naive twin caches millions of objects, which Python would keep looking through
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or every new process starts threads that only spin
os.environ["PYTHONPATH"] = os.pathsep.join([str(ROOT / "tests"), *filter(None, [os.getenv("PYTHONPATH")])])  # forked.py
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background begins by ignoring it
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Hundreds of tests start a new process. They share this bytecode, and numba's cache beside it."""
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(ROOT / "ttt_fast", quiet=2)


def pytest_unconfigure():
    """Freeing the twin's objects takes seconds, and xdist sends Ctrl-C to a worker that is slow to leave."""
    gc.freeze()


@pytest.fixture(autouse=True)
def _steady_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_steady(monkeypatch)
