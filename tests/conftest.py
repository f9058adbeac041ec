import compileall

import pytest
from helpers import ROOT
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Hundreds of tests start a new process. They share this bytecode, and numba's cache beside it."""
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(ROOT / "ttt_fast", quiet=2)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
