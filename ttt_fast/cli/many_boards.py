"""`best --boards`: an answer for each line of a file."""

import sys
from contextlib import redirect_stdout
from functools import lru_cache
from pathlib import Path

from ttt_fast.analysis.best import Adviser
from ttt_fast.cli.output import as_json, tell
from ttt_fast.errors import InputError
from ttt_fast.game.game import Game
from ttt_fast.storage.board_files import read_boards
from ttt_fast.views.text.best import verdict


def answer_boards(adviser: Adviser, path: str, json: bool) -> None:
    out, lines, bad, games = sys.stdout, 0, 0, set[Game]()

    @lru_cache(1 << 16)
    def reply(board: str) -> tuple[bool, str]:
        try:
            position = adviser.position(board)
        except InputError as error:
            return False, str(error)
        if not games:  # a fault in the strategy or the recorded games is no fault of one line, and ends the run
            games.add(position.game)
            for warning in adviser.open_source(position)[1] or ():
                tell(f"Warning: {warning}")
        try:
            result = adviser.advise(board)
        except InputError as error:
            return False, str(error)
        return True, as_json(result.to_dict())[
            1:
        ] if json else f"{result.board}  {(result.turn or '-').upper()}  {verdict(result)}"

    with redirect_stdout(sys.stderr):
        for number, board in read_boards(Path(path).expanduser(), adviser.size):
            is_good, text = reply(board)
            lines, bad = lines + 1, bad + (not is_good)
            if json:
                out.write(
                    f'{{"line": {number}, {text}\n' if is_good else as_json({"line": number, "error": text}) + "\n"
                )
            else:
                out.write(f"{number}: {text}\n" if is_good else f"{number}: Error: {text}\n")
            if path == "-":  # the other end may be waiting for this answer
                out.flush()
    out.flush()
    if bad or not lines:
        raise InputError(
            f"boards that could not be answered: {bad:,} of {lines:,}" if bad else "--boards found no boards"
        )
