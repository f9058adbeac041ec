"""Checks that a file's boards of numbers mean what such boards usually do: 1 for X, 2 or -1 for O, and 0 for empty.

X and O have equal marks, or one has one more. If another meaning makes that true of more boards, the file is refused.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import permutations
from pathlib import Path

from ttt_fast.errors import InputError
from ttt_fast.notation.marks import USUAL_NUMBERS, Marks

Tally = tuple[tuple[str, int], ...]  # how often each number is on a board
_NUMBERS_ALONE = re.compile(r"[-+e0-9.\[\]\s,;|/]+")
_NOT_NUMBERS = re.compile(r"(?<![0-9])\.|-(?![0-9])")  # signs of empty cells


class NumberCheck:
    def __init__(self, path: Path) -> None:
        self._path, self._boards = path, Counter[Tally]()

    def add(self, boards: Iterable[str]) -> None:
        kinds = len(self._boards)
        for tally in filter(None, map(_tally, boards)):
            self._boards[tally] += 1
        if len(self._boards) > kinds:
            self._judge()

    def _misfits(self, marks: Marks) -> tuple[int, int]:
        """How many boards cannot be read so, and how many O would have started."""
        impossible = o_ahead = 0
        for tally, boards in self._boards.items():
            counts = Counter(dict(tally))
            lead = counts[marks[0]] - counts[marks[1]]
            impossible += boards * (abs(lead) > 1 or not counts.keys() <= set(marks))
            o_ahead += boards * (lead < 0)
        return impossible, o_ahead

    def _judge(self) -> None:
        seen = Counter[str]()
        for tally, boards in self._boards.items():
            seen.update({number: count * boards for number, count in tally})
        usual = min(USUAL_NUMBERS, key=self._misfits)
        commonest = list(dict.fromkeys([*(number for number, _ in seen.most_common()), *usual]))[:3]
        rival = min(permutations(commonest), key=self._misfits)
        if self._misfits(rival)[0] < (misfits := self._misfits(usual)[0]):
            raise InputError(
                f"cannot tell what the numbers in {self._path} mean. As {usual[0]} for X, {usual[1]} for O and "
                f"{usual[2]} for empty, {misfits:,} of the boards are impossible. "
                f"Give the numbers for X, O and empty, perhaps --marks {','.join(rival)}"
            )
        if {"2", "-1"} <= seen.keys() and not any({"2", "-1"} <= dict(tally).keys() for tally in self._boards):
            raise InputError(
                f"cannot tell what the numbers in {self._path} mean: some boards have 2, and others -1. "
                "Give the numbers for X, O and empty, as in --marks 1,2,0"
            )


@lru_cache(1 << 16)
def _tally(board: str) -> Tally:
    """Empty unless it is all numbers, of at most three kinds."""
    if not _NUMBERS_ALONE.fullmatch(board) or _NOT_NUMBERS.search(board):
        return ()
    counts = Counter(re.findall(r"-?[0-9]", re.sub(r"\.0*(e\+00)?", "", board)))
    return tuple(sorted(counts.items())) if len(counts) <= 3 and counts.total() >= 9 else ()
