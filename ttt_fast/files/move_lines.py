"""The lines of a file of Connect Four's columns, without their labels, and only if all count from the same number."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from select import select
from typing import NamedTuple, TextIO

from ttt_fast.errors import InputError, notices, quoted
from ttt_fast.game import Game
from ttt_fast.notation.marks import DASHES
from ttt_fast.notation.moves import COLUMN_0, has_column_0, runs_together

_GAP = r"[\s,;|]+"
_ENDS_IN_A_NUMBER = re.compile(
    rf"""\s*(?P<moves>\[.*\]|"[^"]*"|\w+(?:{_GAP}\w+)*?|)(?P<gap>{_GAP})(?P<number>[-+]?[0-9]+(?:\.[0-9]+)?)[\s,;|]*"""
)
_RUN_TOGETHER = "write each line as its moves run together and then its label, as in 4453 2"
_PAUSE, _MOST_HELD = 0.5, 100_000  # seconds, and lines of a pipe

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
    is_lettered = re.sub(_GAP, "", moves).isalpha()
    is_whole = moves.startswith(("[", '"')) or is_lettered or (moves[1:] and runs_together(moves, game))
    if is_whole or (gaps and gap not in gaps):
        return _Ending(moves, True, None)
    return _Ending(moves, not found["number"].isdigit(), gap if gaps else None)


def _has_paused(pipe: TextIO) -> bool:
    with suppress(OSError):  # Windows cannot wait on a pipe
        return not select([pipe], [], [], _PAUSE)[0]
    return True


def column_lists(
    path: Path, file: TextIO, lines: Iterator[Numbered], game: Game, zero_based: bool
) -> Iterator[Numbered]:
    """`lines` are read from `file`, and all are checked before any is given.

    A pipe is read ahead only until it pauses, since a program may be waiting for an answer.
    """
    held, is_pipe = [], not file.seekable()
    for line in lines:
        held.append(line)
        if is_pipe and (len(held) == _MOST_HELD or _has_paused(file)):
            break
    labelled = {each.gap for _, text in held if (each := _ending(text, game)) and each.is_label}
    checked = _checked(path, chain(held, lines), labelled, game, zero_based)
    return chain([next(checked) for _ in held], checked)


def _checked(
    path: Path, lines: Iterable[Numbered], labelled: set[str | None], game: Game, zero_based: bool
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
                    f"a label as on other lines: {_RUN_TOGETHER}"
                )
        # The first word is tried alone too, since what follows it may be unreadable.
        if not zero_based and any(has_column_0(each, game) for each in (moves, re.split(_GAP, moves.strip())[0])):
            may_be_label = ending and ending.moves != moves and not has_column_0(ending.moves, game)
            other = f". If the 0 is a label: {_RUN_TOGETHER}" if may_be_label else ""
            raise InputError(f"{path}, line {number}: {COLUMN_0}{other}")
        if moves != text and not is_noted:
            is_noted = True
            notices.warning("Note: a number after the moves, as on line %s, is a label and is left out", number)
        yield number, moves
