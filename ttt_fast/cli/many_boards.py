"""`best --boards`: an answer for each line of a file."""

from functools import lru_cache
from json import dumps
from typing import Any

from ttt_fast.api.best import LAYOUT_UNUSED, Adviser
from ttt_fast.cli.output import take_stdout
from ttt_fast.errors import InputError, note_unused, warn
from ttt_fast.files.board_lines import position_of, read_lines
from ttt_fast.files.paths import local_path
from ttt_fast.notation.boards import Setting
from ttt_fast.notation.marks import read_dialect
from ttt_fast.views.text.positions import verdict


def answer_boards(path: str, as_moves: bool, options: dict[str, Any]) -> None:
    """`options` are the others of `best`."""
    adviser, json = _adviser(as_moves, **options), options["json"]
    lines = bad = 0
    is_source_open = False

    @lru_cache(1 << 16)
    def reply(board: str, turn: str | None) -> tuple[dict[str, Any], str]:
        """The answer or the error, as JSON fields and in words."""
        nonlocal is_source_open
        try:
            position = position_of(adviser.position, board, turn, as_moves)
        except InputError as error:
            return _refusal(error)
        # A fault in the strategy or the recorded games is no fault of one line, and ends the run.
        if not is_source_open:
            is_source_open = True
            adviser.open_source(position)
            for warning in adviser.warnings:
                warn(warning)
        try:
            result = adviser.advise(position)
        except InputError as error:
            return _refusal(error)
        return result.to_dict() if json else {}, f"{result.board}  {(result.turn or '-').upper()}  {verdict(result)}"

    file = local_path(path)
    with take_stdout() as stdout:
        for number, board, turn in read_lines(file, adviser.setting, as_moves):
            fields, words = reply(board, turn)
            lines += 1
            if "error" in fields:
                bad += 1
            stdout.write(dumps({"line": number} | fields) + "\n" if json else f"{number}: {words}\n")
            if path == "-":  # the other end may be waiting for this answer
                stdout.flush()
    if bad:
        raise InputError(f"boards that could not be answered: {bad:,} of {lines:,}")


def _adviser(as_moves: bool, **options: Any) -> Adviser:
    def some(*names: str) -> dict[str, Any]:
        return {name: options[name] for name in names}

    if any(options[name] is not None for name in ("board", "moves", "out", "plot")):
        raise InputError(
            "--boards takes its boards from the file and prints a line for each, "
            "so it cannot go with a board, --moves, --out or --plot"
        )
    if as_moves and options["layout"] is not None:
        raise InputError(LAYOUT_UNUSED)
    note_unused("no file is written", force=options["force"])
    return Adviser(
        Setting(**some("size", "k", "first", "variant")).with_layout(options["layout"]),
        read_dialect(**some("one_based", "marks", "columns", "zero_based")),
        **some("play", "against", "games", "goal", "seconds"),
        has_moves=as_moves,
        many=True,
        shows_games=options["json"],
    )


def _refusal(error: InputError) -> tuple[dict[str, Any], str]:
    return {"error": str(error)}, f"Error: {error}"
