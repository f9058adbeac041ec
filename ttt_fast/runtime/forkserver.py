"""Starts worker processes in milliseconds, as forks of one server that has already imported what they need.

multiprocessing's own fork server will not do. It runs the caller's script again, and refuses to serve a pool's workers.
"""

import atexit
import gc
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection

CAN_FORK = hasattr(os, "fork")
_MOST_DESCRIPTORS = 8
_START = 0  # as a request. Any other is the number of a process to reap.
_MAIN = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(sys.argv[1])"


class ForkServer:
    """Each fork runs `main(descriptors)` of `module`, in a session of its own. None outlives this process."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._forget()
        if CAN_FORK:
            os.register_at_fork(after_in_child=self._forget)
        atexit.register(self._close)

    def _forget(self) -> None:
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None

    def prepare(self) -> None:
        """Starts the server, which gets ready in the background. One that was killed is started again."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._socket, theirs = socket.socketpair()
                self._replies = Connection(os.dup(self._socket.fileno()))
                command = [sys.executable, "-c", _MAIN, self._module, *map(str, sys.path)]
                with theirs:
                    self._process = subprocess.Popen(
                        command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, start_new_session=True
                    )

    def start(self, descriptors: Sequence[int]) -> int:
        """Gives the new process's number."""
        return self._ask(_START, descriptors)

    def reap(self, pid: int) -> int:
        """Waits for that process. Gives its exit status, or the signal that killed it as a negative number."""
        return self._ask(pid, ())

    def _ask(self, request: int, descriptors: Sequence[int]) -> int:
        with self._lock:
            self.prepare()
            try:
                socket.send_fds(self._socket, [request.to_bytes(4)], descriptors)
                reply = self._replies.recv()
            except (EOFError, ConnectionError):
                raise ChildProcessError("the process that starts the bots' workers has stopped") from None
            except BaseException:  # Ctrl-C, after which this reply would be taken for the next
                self._close()
                raise
        if isinstance(reply, OSError):
            raise reply
        return int(reply)

    def _close(self) -> None:
        if self._process:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            self._socket.close()
            self._process.wait()


BOT_SERVER = ForkServer("ttt_fast.players.bots.worker")


def serve(module: str) -> None:
    main = import_module(module).main
    gc.freeze()  # so that no fork looks through these objects, or copies their pages
    descriptors = _serve_until_forked()
    if descriptors:
        os.setsid()
        main(descriptors)


def _serve_until_forked() -> list[int]:
    """Each fork returns from here with its descriptors. The server returns with none, once its caller has gone."""
    children = set[int]()
    with socket.socket(fileno=os.dup(0)) as requests, Connection(os.dup(0)) as replies, suppress(ConnectionError):
        while True:
            message, descriptors, _, _ = socket.recv_fds(requests, 4, _MOST_DESCRIPTORS)
            if not message:
                break
            pid = int.from_bytes(message)
            if pid != _START:
                status = os.waitpid(pid, 0)[1] if pid in children else signal.SIGKILL
                children.discard(pid)
                replies.send(os.waitstatus_to_exitcode(status))
                continue
            try:
                pid = os.fork()
            except OSError as error:
                replies.send(error)
            else:
                if not pid:
                    return descriptors
                children.add(pid)
                replies.send(pid)
            for each in descriptors:
                os.close(each)
    for pid in children:
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    return []
