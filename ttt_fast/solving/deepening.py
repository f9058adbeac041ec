"""Perfect play on one large position, by iterative deepening within a time limit. All that it reports is proved."""

import time
from collections.abc import Generator, Iterator
from itertools import cycle

import numpy as np

from ttt_fast import progress
from ttt_fast.game.position import Position
from ttt_fast.kernels.base.lists import new_lists
from ttt_fast.kernels.base.pointers import Pointer, integers
from ttt_fast.kernels.base.words import WORD_BITS, signed
from ttt_fast.kernels.lookahead import alphabeta
from ttt_fast.kernels.lookahead.alphabeta import ENTRY_WORDS, OPEN, YES, Probe
from ttt_fast.solving.negamax import Verdict

_NODES_A_CALL, _SECONDS_A_TURN = 10_000, 0.02
_MOST_ENTRY_BITS = 22


class Solver:
    """Two searches take turns, and share their transposition tables.

    One deepens a ply at a time, and finds the quick wins and losses. The other searches to the end, and finds draws.
    """

    def __init__(self, position: Position) -> None:
        self._position, self._places = position, len(position.open_cells)
        open_lines = [position.open_lines(side) for side in (0, 1)]
        self._lines = new_lists([*map(signed, lines)] for lines in open_lines)
        self._entries = 1 << min(self._places + 2, _MOST_ENTRY_BITS)
        self._tables = [Pointer(np.zeros((self._entries, ENTRY_WORDS), np.int64)) for _ in open_lines]
        self._like = [min(images) for images in zip(*position.open_symmetries(), strict=True)]
        self._verdicts = {
            place: Verdict("win", 1) if (1 << place) in open_lines[position.mover] else Verdict(None, None)
            for place in sorted(set(self._like))
        }

    def solve(self, seconds: float) -> dict[int, Verdict]:
        alphabeta.advance(self._probe(0, 0, 1), 0)  # compiling does not count against the time
        began, ticks = time.monotonic(), 0
        with progress.task("Searching", int(10 * min(seconds, 1e6))) as advance:
            for search in cycle([self._deepen(), self._go_to_the_end()]):
                turn_ends = time.monotonic() + _SECONDS_A_TURN
                for _ in search:
                    if time.monotonic() > turn_ends:
                        break
                elapsed = time.monotonic() - began
                advance(int(10 * elapsed) - ticks)
                ticks = int(10 * elapsed)
                if elapsed >= seconds or all(verdict.plies for verdict in self._verdicts.values()):
                    break
        return {cell: self._verdicts[like] for cell, like in zip(self._position.open_cells, self._like, strict=True)}

    def _deepen(self) -> Iterator[None]:
        for limit in range(2, self._places + 1):
            value = "win" if limit % 2 else "loss"
            for place in self._verdicts:
                if self._verdicts[place] in (Verdict(None, None), Verdict(value, None)):
                    if (yield from self._forces(place, value, limit)):
                        self._verdicts[place] = Verdict(value, limit)
                    yield

    def _go_to_the_end(self) -> Iterator[None]:
        for place in self._verdicts:
            for value in ("loss", "win"):
                if not self._verdicts[place].value and (yield from self._forces(place, value, self._places)):
                    self._verdicts[place] = self._verdicts[place]._replace(value=value)
            if not self._verdicts[place].value:
                self._verdicts[place] = Verdict("draw", self._places)
            yield

    def _forces(self, place: int, value: str, limit: int) -> Generator[None, None, bool]:
        """Whether playing `place` is a forced win, or loss, within `limit` moves. Pauses now and then."""
        probe = self._probe(place, self._position.mover ^ (value == "loss"), limit)
        while (answer := alphabeta.advance(probe, _NODES_A_CALL)) == OPEN:
            yield
            if self._verdicts[place].plies:
                return False
        return bool(answer == YES)

    def _probe(self, place: int, attacker: int, limit: int) -> Probe:
        mover, depths = self._position.mover, WORD_BITS + 1
        marks, untried, promise = (np.zeros((depths, width), np.int64) for width in (2, 1, WORD_BITS))
        marks[1, int(attacker != mover)] = np.int64(1) << place
        return Probe(
            lines=self._lines,
            attacker=attacker,
            root_mover=mover,
            limit=limit,
            last_entry=self._entries - 1,
            table=self._tables[attacker],
            marks=Pointer(marks),
            untried=Pointer(untried),
            promise=Pointer(promise),
            depth=integers([1]),
        )
