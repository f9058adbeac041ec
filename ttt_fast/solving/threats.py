"""Asks the threat-space search about one position, and reads its proofs."""

from typing import Literal, NamedTuple

from ttt_fast.game import Cells, Position
from ttt_fast.kernels.base.pointers import zeros
from ttt_fast.kernels.board.cell_sets import members
from ttt_fast.kernels.lookahead.threat_graph import MOVE, NEXT, TO_FAIL, TO_SUCCEED, ZONE
from ttt_fast.kernels.lookahead.threat_space import FRAME, NO_ROOM, prove
from ttt_fast.solving.searcher import Searcher
from ttt_fast.solving.tables import Tables

_ORDER = 3  # a higher one finds little more, and costs far more


class Proof(NamedTuple):
    line: Cells  # its main line, to the end of the game
    zone: frozenset[int]  # it holds if the defender gets one more mark, outside these, that completes no line


class Threats:
    def __init__(self, position: Position, tables: Tables) -> None:
        self._position, self._tables, self._searcher = position, tables, Searcher(position, tables)
        self._frames = zeros((len(position.open_cells) + _ORDER + 3) * FRAME)
        self._searcher.go_to(())
        self._start_hash = self._searcher.position_hash

    def work_on(self, line: Cells, attacker: int, steps: int) -> Proof | Literal[False] | None:
        """A proof that the attacker wins after `line`; or False if there is none to find; or None if more steps might.

        The line has at most one move, or is a pass.
        """
        position, graph, search = self._position, self._tables.threats, self._searcher.search
        self._searcher.go_to(line)
        ply = position.ply + len(line)
        likeness = self._searcher.position_hash if attacker == position.mover else self._start_hash
        node = prove(search, graph, self._frames, ply, attacker, _ORDER, likeness, steps)
        if node == NO_ROOM:
            del self._tables.threats
            return None
        numbers = graph.numbers.array
        if numbers[node + TO_SUCCEED] and numbers[node + TO_FAIL]:
            return None
        if (numbers[node + TO_SUCCEED] == 0) != ((position.game.first + ply) % 2 == attacker):
            return False
        zone, moves = graph.zones.array[numbers[node + ZONE] :][: search.board.words], []
        while node:
            moves.append(int(numbers[node + MOVE]))
            node = numbers[node + NEXT]
        return Proof(tuple(cell for cell in moves if cell >= 0), frozenset(members(zone).tolist()))
