"""Questions that are asked side by side, on threads or in forked processes, leave each other alone."""

import json
import os
import subprocess
import sys
import textwrap
import threading

import pytest

import ttt_fast
from ttt_fast.runtime.stopwatch import Stopwatch, stopwatch_paused
from ttt_fast.runtime.threads import on_threads


def run_script(text, **environment):
    script = [sys.executable, "-c", textwrap.dedent(text)]
    return subprocess.run(script, env=os.environ | environment, check=True, timeout=200, stdout=subprocess.PIPE).stdout


def test_a_stopwatch_is_paused_only_by_its_own_work_and_only_once(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("ttt_fast.runtime.stopwatch.now", lambda: clock[0])

    def compile_for(seconds):
        with stopwatch_paused():
            clock[0] += seconds

    with Stopwatch() as stopwatch:
        clock[0] += 1
        with stopwatch_paused():
            list(on_threads(2, compile_for, [10]))
        list(on_threads(2, compile_for, [100]))
        (stranger := threading.Thread(target=compile_for, args=[2])).start()
        stranger.join()
    assert stopwatch.seconds() == 3


def test_simulations_side_by_side_in_a_new_process():
    printed = run_script("""
        import json, ttt_fast
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(3) as pool:
            results = pool.map(lambda seed: ttt_fast.simulate("optimal", "win", n=5000, seed=seed), range(3))
        print(json.dumps([[result.seconds, result.counts.x] for result in results]))
    """)
    for seed, (seconds, wins) in enumerate(json.loads(printed)):
        assert seconds > 0
        assert wins == ttt_fast.simulate("optimal", "win", n=5000, seed=seed).counts.x


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("held_in", ["ttt_fast.graph.retrograde.solve", "ttt_fast.game.Position.open_lines"])
@pytest.mark.slow
def test_a_fork_while_another_thread_solves(held_in):
    printed = run_script(f"""
        import os, pkgutil, signal, threading, ttt_fast, ttt_fast.api.simulate
        owner, name = "{held_in}".rsplit(".", 1)
        owner, parent, inside, forked = pkgutil.resolve_name(owner), os.getpid(), threading.Event(), threading.Event()
        real = getattr(owner, name)

        def held(*arguments):
            if os.getpid() == parent:
                inside.set()
                forked.wait()
            return real(*arguments)

        setattr(owner, name, held)
        threading.Thread(target=ttt_fast.simulate, args=["optimal"]).start()
        inside.wait()
        if not os.fork():
            signal.alarm(150)
            print(ttt_fast.simulate("optimal", n=1000).counts.draw, flush=True)
            os._exit(0)
        forked.set()
        os.wait()
    """)
    assert int(printed) == 1000


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.slow
def test_a_pool_of_forked_processes():
    printed = run_script("""
        import multiprocessing
        from ttt_fast import simulate
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print([result.counts.draw for result in pool.map(simulate, ["expert", "optimal"])])
    """)
    assert json.loads(printed) == [1_000_000, 1_000_000]
