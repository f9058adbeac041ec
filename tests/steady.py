"""Makes a test the same on every run and machine: seeds are not drawn, and time passes only as work is done."""

import random
import secrets
import threading

import numpy as np

from ttt_fast.bots.batch_bot import BatchBot
from ttt_fast.bots.function_bot import FunctionBot
from ttt_fast.graph.reachable import ReachableGraph
from ttt_fast.runtime import stopwatch, threads
from ttt_fast.runtime.cluster import Cluster
from ttt_fast.simulation.asking import AskingLoop
from ttt_fast.simulation.loops import BoardLoop, LaneLoop, PlaneLoop
from ttt_fast.simulation.run import Run
from ttt_fast.solving import connect_four, searches


def make_steady(monkeypatch):
    random.seed(0)
    np.random.seed(0)
    monkeypatch.setattr(secrets, "randbits", random.Random(0).getrandbits)
    left_over = set(threading.enumerate()) - {threading.current_thread()}  # by the libraries of earlier tests
    monkeypatch.setattr(threads, "all_threads", lambda: set(threading.enumerate()) - left_over)
    costs = []  # in seconds. Threads may append at once.
    monkeypatch.setattr(stopwatch, "now", lambda: _total(costs))

    def charge(owner, name, cost):
        work = getattr(owner, name)

        def charged(*arguments, **keywords):
            costs.append(cost(*arguments))
            return work(*arguments, **keywords)

        monkeypatch.setattr(owner, name, charged)

    for search in ("search_on", "search_every_move_on"):
        charge(searches, search, lambda search, nodes: 2e-4)
    charge(searches, "prove", lambda *question: 5e-7 * question[-1])
    for search in ("narrow_on", "ask_four"):
        charge(connect_four, search, lambda *question: 5e-8 * question[-1])
    for loop, a_game in ((PlaneLoop, 1e-6), (LaneLoop, 1e-6), (BoardLoop, 2e-4), (AskingLoop, 5e-5)):
        charge(loop, "play", lambda self, seed, games, *more, a_game=a_game: 1e-3 + a_game * len(games))
    charge(PlaneLoop, "count_distinct", lambda self, seed, games, *more: 1e-3 + 1e-6 * len(games))
    charge(Run, "tally_stored", lambda self, games, record: 1e-3)
    charge(Cluster, "_ask", lambda self, *task: 0.01)
    charge(ReachableGraph, "survey", lambda self, depth, slots: 1e-4 + 1e-6 * len(slots))
    charge(BatchBot, "_ask", lambda self, positions, *more: 1e-4 + 1e-5 * len(positions))
    charge(FunctionBot, "_question", lambda self, positions, how: 1e-4 + 5e-5 * len(positions))


def _total(costs):
    added = costs[:]
    costs[: len(added)] = [sum(added)]
    return costs[0]
