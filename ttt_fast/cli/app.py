"""From arguments to an exit status."""

import errno
import io
import logging
import os
import re
import sys
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from ttt_fast import __version__
from ttt_fast.cli.commands import COMMANDS
from ttt_fast.cli.output import ProgressBars, tell
from ttt_fast.errors import InputError, notices
from ttt_fast.runtime.context import changed

FAILURE, BAD_INPUT = 1, 2
_DASHED_BOARD = re.compile(r"-[-xo._|/,;\s]{7,}", re.IGNORECASE)


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuses a second value for an option that takes one. Typer would keep only the last."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for each in given:
            if isinstance(each, TyperOption) and not (each.multiple or each.is_flag) and given.count(each) > 1:
                raise InputError(f"{each.opts[0]} takes one value, and is given {given.count(each)} times")
        return super().parse_args(ctx, args)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"ttt-fast {__version__}")
        raise typer.Exit


def _ttt(version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version.")) -> None:
    """Fast, exact answers about tic-tac-toe strategies, on 3x3 and larger boards.

    Cells are numbered row by row from 0. A board is written like X../.O./...
    """


class _Notices(logging.StreamHandler):
    """Gives each warning once, since a sweep reads much the same strategy many times."""

    def __init__(self) -> None:
        super().__init__()
        self._given = set[str]()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self._given:
            super().emit(record)
        if text.startswith("Warning"):
            self._given.add(text)


def run(arguments: list[str]) -> int:
    notices.addHandler(_Notices())
    notices.setLevel(logging.INFO)
    notices.propagate = False
    logging.getLogger("distributed.client").disabled = True  # our own error says what became of a cluster
    for stream, errors in ((sys.stdout, "backslashreplace"), (sys.stdin, "replace")):
        if isinstance(stream, io.TextIOWrapper):  # a letter that its encoding lacks must not cost the answer
            stream.reconfigure(errors=errors)
    app = typer.Typer(
        callback=_ttt, add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
    )
    # Building a command takes a millisecond, so only the one asked for is built.
    asked_for = [command for command in COMMANDS if command.__name__ in arguments[:1]]
    for command in asked_for or COMMANDS:
        app.command(cls=_Command)(command)
    if arguments[:1] == ["best"] and "--" not in arguments:  # a board such as ---x----- is no option
        boards = [each for each in arguments if _DASHED_BOARD.fullmatch(each)]
        if boards:
            arguments = [*(each for each in arguments if each not in boards), "--", *boards]
    try:
        with changed(show_progress=ProgressBars() if sys.stderr.isatty() else None):
            app(arguments, prog_name="ttt")
    except SystemExit as ended:
        return int(ended.code or 0)
    except InputError as error:
        tell(f"Error: {error}")
        return BAD_INPUT
    except MemoryError:
        tell("Error: out of memory")
    except ConnectionError as error:
        tell(f"Error: {error}")
    except OSError as error:
        tell(f"Error: {'the disk is full' if error.errno == errno.ENOSPC else 'failed'}: {error}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or a write to stdout could fail again, at exit
    return FAILURE
