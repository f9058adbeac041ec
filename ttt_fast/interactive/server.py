"""Serves one page and its questions, on the loopback address, to whoever has its URL."""

import asyncio
import json
import secrets
import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from contextvars import Context, copy_context
from os import strerror
from typing import Any, NamedTuple

from tornado.httpserver import HTTPServer
from tornado.web import Application, HTTPError, RequestHandler

from ttt_fast.errors import InputError, check_range
from ttt_fast.runtime.context import changed
from ttt_fast.runtime.threads import StoppedError, check_stop, in_background, stopping_when

_LOOPBACK = "127.0.0.1"
_HOSTS = (_LOOPBACK, "localhost")  # any other name is another site's, which has been pointed at this machine
_MOST_BYTES = 16_384  # in a request's body. The longest game takes under 4,000.
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

Json = dict[str, Any]


class Site(NamedTuple):
    page: str
    questions: Mapping[str, Callable[[Json], Json]]  # by name. Each runs on its own thread, and may raise InputError.


class Server:
    """It takes its port at once. A browser that comes before `serve` waits."""

    def __init__(self, port: int | None) -> None:
        if port is not None:
            check_range("--port", port, 0, 65_535)
        try:
            self._socket = socket.create_server((_LOOPBACK, port or 0))
        except OSError as error:
            cause = strerror(error.errno or 0).lower()
            raise InputError(
                f"cannot listen on port {port or 0}: {cause}. Without --port, a free one is taken"
            ) from None
        self._token = secrets.token_urlsafe(24)
        self.url = f"http://{_LOOPBACK}:{self._socket.getsockname()[1]}/{self._token}/"

    def serve(self, site: Site) -> None:
        """Until the process ends."""
        asyncio.run(self._serve(site))

    async def _serve(self, site: Site) -> None:
        given = {"site": site, "root": f"/{self._token}/", "command": copy_context()}
        application = Application([(".*", _Handler, given)], log_function=lambda handler: None)
        self._socket.setblocking(False)
        HTTPServer(application, max_body_size=_MOST_BYTES).add_socket(self._socket)
        await asyncio.Event().wait()


class _Handler(RequestHandler):
    def initialize(self, site: Site, root: str, command: Context) -> None:
        self._site, self._root, self._command = site, root, command
        self._is_abandoned = threading.Event()

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        root, self._name = self.request.path[: len(self._root)], self.request.path[len(self._root) :]
        if self.request.host_name not in _HOSTS or not secrets.compare_digest(root.encode(), self._root.encode()):
            raise HTTPError(403)

    def get(self) -> None:
        if self._name:
            raise HTTPError(404)
        self.write(self._site.page)

    async def post(self) -> None:
        if self._name not in self._site.questions:
            raise HTTPError(404)
        try:
            with suppress(StoppedError):
                self.write(await asyncio.wrap_future(in_background(lambda: self._command.copy().run(self._answer))))
        except InputError as error:
            self.set_status(400)
            self.write({"error": str(error)})

    def on_connection_close(self) -> None:
        """The page has cancelled its question, as after an undo, or has been closed."""
        self._is_abandoned.set()

    def _answer(self) -> Json:
        question = None
        with suppress(ValueError, RecursionError):
            question = json.loads(self.request.body)
        if not isinstance(question, dict):
            raise InputError("a question must be a JSON object")
        # A search reports its progress as it goes. Here that draws no bar, and is the moment to stop it.
        stop_at_progress = changed(show_progress=lambda title, total: nullcontext(lambda done: check_stop()))
        with stopping_when(self._is_abandoned.is_set), stop_at_progress:
            return self._site.questions[self._name](question)
