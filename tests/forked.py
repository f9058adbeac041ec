"""Runs the command in a fork of a process that has already imported it. That saves a second for each command."""

import gc
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest
from steady import make_steady

import ttt_fast
from ttt_fast.cli.main import main

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([__name__, "ttt_fast.cli.app", "ttt_fast.api.simulate", "pyarrow.parquet"])


def run_forked(arguments, typed):
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        process = start_forked(arguments, outputs, typed)
        process.join(300)
        process.kill()
        return subprocess.CompletedProcess(arguments, process.exitcode, *(path.read_text() for path in outputs))


def start_forked(arguments, outputs, typed="", **environment):
    """`outputs` are the files for its stdout and its stderr."""
    process = _CONTEXT.Process(target=_command, args=(arguments, typed, outputs, {**os.environ, **environment}))
    process.start()
    return process


def _command(arguments, typed, outputs, environment):
    os.environ.update(environment)
    reading, writing = os.pipe()
    os.dup2(reading, 0)
    threading.Thread(target=_type, args=(writing, typed), daemon=True).start()
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv[1:] = arguments
    make_steady(pytest.MonkeyPatch())
    main()


def _type(descriptor, typed):
    with open(descriptor, "w") as pipe:
        pipe.write(typed)


if "forkserver" in sys.orig_argv[-1]:  # each fork then finds numba started, and the commonest kernels loaded
    ttt_fast.exact()
    gc.freeze()
