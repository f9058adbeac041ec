"""Bots on different threads take turns, since `sys.modules` and the state of `random` belong to the whole process."""

import os
import threading

_turn = threading.RLock()
if hasattr(os, "register_at_fork"):  # a child has none of the other threads, so none of them has the turn
    os.register_at_fork(after_in_child=lambda: globals().update(_turn=threading.RLock()))


def bots_turn() -> threading.RLock:
    return _turn
