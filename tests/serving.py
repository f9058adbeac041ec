"""Runs `ttt ... --web` in a process of its own, for the tests of the server and of the page."""

import http.client
import json
import os
import signal
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from forked import start_forked
from helpers import wait_until

# It writes its process's number, and then never answers a first move in the centre.
STALLING_BOT = """
import os, pathlib, time

def choose(board):
    if board[4] == "X":
        pathlib.Path("draft").write_text(str(os.getpid()))
        os.rename("draft", "pid")
        time.sleep(600)
    if board[8] == "X":
        raise ValueError("<b>no idea</b>")
    return board.index(".")
"""


class Served:
    def __init__(self, process, stdout, stderr):
        self.process, self.stdout, self.stderr = process, stdout, stderr
        wait_until(lambda: (stdout.exists() and "\n" in stdout.read_text()) or not process.is_alive())
        assert process.is_alive(), stderr.read_text()
        self.url = stdout.read_text().splitlines()[0]
        self.port, self.root = urlsplit(self.url).port, urlsplit(self.url).path

    def send(self, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request("GET" if body is None else "POST", path, body, headers)
        return connection

    def fetch(self, path, body=None, **headers):
        connection = self.send(path, body, **headers)
        response = connection.getresponse()
        status, text = response.status, response.read().decode()
        connection.close()
        return status, text

    def ask(self, kind, **question):
        return json.loads(self.fetch(self.root + kind, json.dumps(question))[1])

    def reply(self, *moves, opponent=0, seed=0):
        answer = self.ask("reply", moves=moves, opponent=opponent, seed=seed)
        return answer.get("cell", answer.get("error"))

    def interrupt(self):
        if self.process.is_alive():
            os.kill(self.process.pid, signal.SIGINT)
        self.process.join(60)
        return self.process.exitcode


@contextmanager
def serving(*arguments, browser=None):
    """`browser` is the command that opens the URL."""
    arguments = [*map(str, arguments), "--web", *([] if browser else ["--no-browser"])]
    with TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        process = start_forked(arguments, outputs, BROWSER=browser or "")
        try:
            served = Served(process, *outputs)
            try:
                yield served
            finally:
                served.interrupt()
            assert "Traceback" not in served.stderr.read_text()
        finally:
            process.kill()
