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
_START = 0  # as a request. Any other is the number of a process to reap.
_IMPORTING = "import sys; sys.path[:] = sys.argv[1:]; from {} import {}"


def child_environment() -> dict[str, str]:
    """With one order for a set of strings, which Python would otherwise change in each process."""
    return {"PYTHONHASHSEED": "0"} | dict(os.environ)


def _python(code: str, stdin: int, stdout: int, stderr: int | None = None) -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-c", code, *map(str, sys.path)]
    return subprocess.Popen(
        command, stdin=stdin, stdout=stdout, stderr=stderr, env=child_environment(), start_new_session=True
    )


class Forked:
    """As much of a `Popen` as is used."""

    def __init__(self, server: "ForkServer", is_silent: bool) -> None:
        (their_input, our_input), (our_output, their_output) = os.pipe(), os.pipe()
        self.stdin, self.stdout, self._server = open(our_input, "wb"), open(our_output, "rb"), server  # noqa: SIM115
        with open(their_input), open(their_output), open(os.devnull, "wb") as null:
            self.pid = server.start([their_input, their_output, null.fileno() if is_silent else 2])

    def wait(self) -> int:
        return self._server.reap(self.pid)


Child = subprocess.Popen[bytes] | Forked


def start_worker(module: str, is_silent: bool) -> Child:
    """It runs that module's `main()`, in a session of its own. Where there is no fork, it is a new Python."""
    is_silent = is_silent or not sys.__stderr__
    if CAN_FORK:
        return Forked(server_of(module), is_silent)
    code = _IMPORTING.format(module, "main; main()")
    return _python(code, subprocess.PIPE, subprocess.PIPE, subprocess.DEVNULL if is_silent else None)


class ForkServer:
    """None of its forks outlives this process."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._forget()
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
                with theirs:
                    code = _IMPORTING.format(__name__, f"serve; serve({self._module!r})")
                    self._process = _python(code, theirs.fileno(), subprocess.DEVNULL)

    def start(self, descriptors: Sequence[int]) -> int:
        """With those as its standard streams. Gives the new process's number."""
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


_servers: dict[str, ForkServer] = {}


def server_of(module: str) -> ForkServer:
    return _servers.get(module) or _servers.setdefault(module, ForkServer(module))


def serve(module: str) -> None:
    main = import_module(module).main
    gc.freeze()  # so that no fork looks through these objects, or copies their pages
    descriptors = _serve_until_forked()
    if descriptors:
        os.setsid()
        for number, descriptor in enumerate(descriptors):
            os.dup2(descriptor, number)
            os.close(descriptor)
        main()


def _serve_until_forked() -> list[int]:
    """Each fork returns from here with its descriptors. The server returns with none, once its caller has gone."""
    children = set[int]()
    with socket.socket(fileno=os.dup(0)) as requests, Connection(os.dup(0)) as replies, suppress(ConnectionError):
        while True:
            message, descriptors, _, _ = socket.recv_fds(requests, 4, 3)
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
