"""The lines of a file of Connect Four's columns, without their labels, and only if all count from the same number."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from threading import Timer
from typing import NamedTuple

from ttt_fast.errors import InputError, notices, quoted
from ttt_fast.files.paths import STDIN
from ttt_fast.game import Game
from ttt_fast.notation.boards import Setting
from ttt_fast.notation.marks import DASHES
from ttt_fast.notation.moves import COLUMN_0, has_column_0, runs_together

_GAP = r"[\s,;|]+"
_ENDS_IN_A_NUMBER = re.compile(
    rf"""\s*(?P<moves>\[.*\]|"[^"]*"|\w+(?:{_GAP}\w+)*?|)(?P<gap>{_GAP})(?P<number>[-+]?[0-9]+(?:\.[0-9]+)?)[\s,;|]*"""
)
_PATIENCE = 3  # seconds
_WAITING = (
    "Note: the input is read to its end first. With --one-based or --zero-based, each line is answered as it comes"
)

Numbered = tuple[int, str]  # a line of the file


class _Ending(NamedTuple):
    """Of a line that ends in a number."""

    moves: str  # all that comes before it
    is_label: bool  # for sure. If not, it may be one more move.
    gap: str | None  # what splits it from them, if that splits the moves too


def _ending(text: str, game: Game) -> _Ending | None:
    found = _ENDS_IN_A_NUMBER.fullmatch(text.translate(DASHES))
    if not found:
        return None
    moves, gap = found["moves"], found["gap"].strip(" ") or " "
    gaps = {each.strip(" ") or " " for each in re.findall(_GAP, moves)}
    if moves.startswith(("[", '"')) or (moves[1:] and runs_together(moves, game)) or (gaps and gap not in gaps):
        return _Ending(moves, True, None)
    return _Ending(moves, not found["number"].isdigit(), gap if gaps else None)


def column_lists(path: Path, lines: Iterable[Numbered], setting: Setting, game: Game) -> Iterator[Numbered]:
    """All the lines are checked before any is given, except those of a pipe whose first column the user has stated."""
    if (path == STDIN or not path.is_file()) and (setting.zero_based or setting.one_based):
        return _checked(path, lines, set(), setting, game)
    reminder = Timer(_PATIENCE, notices.warning, [_WAITING])  # for a program that waits for its first answer
    reminder.daemon = True
    if path == STDIN:
        reminder.start()
    try:
        held = list(lines)
    finally:
        reminder.cancel()
    labelled = {each.gap for _, text in held if (each := _ending(text, game)) and each.is_label}
    return iter(list(_checked(path, held, labelled, setting, game)))


def _checked(
    path: Path, lines: Iterable[Numbered], labelled: set[str | None], setting: Setting, game: Game
) -> Iterator[Numbered]:
    """`labelled` has the `gap` of each kind of line that is known to have a label.

    Among lines such as `4453 2`, the line `4 2` has one too, unless some lines have none. `4 4 5 3` is a game, and is
    refused among lines such as `4 4 5 -3`.
    """
    unsure: dict[str | None, Numbered] = {}  # the first line of each kind whose last number may be a move
    has_bare_lines = is_noted = False
    for number, text in lines:
        ending, moves = _ending(text, game), text
        if ending and ending.is_label:
            labelled.add(ending.gap)
        elif ending:
            unsure.setdefault(ending.gap, (number, text))
        if ending and ending.gap in labelled:
            moves = ending.moves
        else:
            has_bare_lines = True
        for gap in labelled & unsure.keys():
            if gap or has_bare_lines:
                raise InputError(
                    f"{path}, line {unsure[gap][0]}: the last number of {quoted(unsure[gap][1])} could be a move, or "
                    "a label as on other lines. Write each line as its moves run together and then its label: 4453 2"
                )
        if not setting.zero_based and has_column_0(moves, game):
            raise InputError(f"{path}, line {number}: {COLUMN_0}")
        if moves != text and not is_noted:
            is_noted = True
            notices.warning("Note: a number after the moves, as on line %s, is a label and is left out", number)
        yield number, moves
