"""`best --boards`: an answer for each line of a file."""

import sys
from contextlib import redirect_stdout
from functools import lru_cache
from typing import Any

from ttt_fast.analysis.best import Adviser
from ttt_fast.cli.output import as_json, tell
from ttt_fast.errors import InputError
from ttt_fast.storage.board_files import read_boards
from ttt_fast.storage.paths import local_path
from ttt_fast.views.text.best import verdict


def answer_boards(adviser: Adviser, path: str, json: bool) -> None:
    out, lines, bad, is_source_open = sys.stdout, 0, 0, False

    @lru_cache(1 << 16)
    def reply(board: str) -> tuple[dict[str, Any], str]:
        """The answer or the error, as JSON fields and in words."""
        nonlocal is_source_open
        try:
            position = adviser.position(board)
        except InputError as error:
            return _refusal(error)
        if (
            not is_source_open
        ):  # a fault in the strategy or the recorded games is no fault of one line, and ends the run
            is_source_open = True
            for warning in adviser.open_source(position) or ():
                tell(f"Warning: {warning}")
        try:
            result = adviser.advise(position)
        except InputError as error:
            return _refusal(error)
        return result.to_dict() if json else {}, f"{result.board}  {(result.turn or '-').upper()}  {verdict(result)}"

    with redirect_stdout(sys.stderr):
        for number, board in read_boards(local_path(path), adviser.setting.size):
            fields, words = reply(board)
            lines, bad = lines + 1, bad + ("error" in fields)
            out.write(as_json({"line": number, **fields}) + "\n" if json else f"{number}: {words}\n")
            if path == "-":  # the other end may be waiting for this answer
                out.flush()
    out.flush()
    if bad:
        raise InputError(f"boards that could not be answered: {bad:,} of {lines:,}")
    if not lines:
        raise InputError("--boards found no boards")


def _refusal(error: InputError) -> tuple[dict[str, Any], str]:
    return {"error": str(error)}, f"Error: {error}"
