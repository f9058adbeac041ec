"""The compiled searches, as the solvers ask them, and the tables of facts that one game's searches share."""

from typing import Literal, NamedTuple

import numpy as np

from ttt_fast.game import Cells, Position
from ttt_fast.kernels.base.pointers import Pointer, zeros
from ttt_fast.kernels.board.cell_sets import members
from ttt_fast.kernels.lookahead import threat_graph
from ttt_fast.kernels.lookahead.alpha_beta import ask_by_ply, search_every_move_on
from ttt_fast.kernels.lookahead.connect_four import FourSearch, new_four_search
from ttt_fast.kernels.lookahead.proof import NO, OPEN, ask, go_to, new_search, prepare, search_on
from ttt_fast.kernels.lookahead.threat_graph import MOVE, NEXT, TO_FAIL, TO_SUCCEED, ZONE, ThreatGraph, new_threat_graph
from ttt_fast.kernels.lookahead.threat_space import FRAME, NO_ROOM, prove
from ttt_fast.kernels.lookahead.transpositions import Transpositions, new_transpositions
from ttt_fast.lazy import lazy

_MOST_BITS = 22
A_PASS: Cells = (threat_graph.PASS,)  # as a list of moves
NODES_A_CALL = 2000
_ORDER = 3  # a higher one finds little more, and costs far more


class SearchTables:
    def __init__(self, start: Position) -> None:
        self._start, self._places = start, len(start.open_cells)

    @lazy
    def transpositions(self) -> Transpositions:
        return new_transpositions(min(self._places + 4, _MOST_BITS))

    @lazy
    def threats(self) -> ThreatGraph:
        """Delete it when it is full, and a new one takes its place."""
        return new_threat_graph(self._start.game, min(self._places + 4, _MOST_BITS))

    @lazy
    def four(self) -> FourSearch:
        return new_four_search(self._start)


class Searcher:
    """A *line* is the moves since the position. Only its last may end the game."""

    def __init__(self, position: Position, tables: SearchTables) -> None:
        self._position, self._ply = position, position.ply
        self.search = new_search(position, tables.transpositions)
        prepare(self.search, self._ply)

    @lazy
    def _move_order(self) -> Pointer:
        """The search's weights, but with wins and blocks first, and with ties going to the lines with more marks."""
        weights = (self.search.weights.array.reshape(2, -1) << 12) + np.arange(self._position.game.k)
        weights[:, -1] <<= 12
        return Pointer(weights)

    @property
    def position_hash(self) -> int:
        return int(self.search.position_hash.array[0])

    def go_to(self, line: Cells, weights: Pointer | None = None) -> bool:
        """Returns whether the last move completes a line of the board. It sets `move_scores` by those weights."""
        marks = () if line == A_PASS else line
        self.search.board.moves.array[self._ply : self._ply + len(marks)] = marks
        return bool(go_to(self.search, self._ply, self._ply + len(marks), weights or self.search.weights))

    def moves_after(self, line: Cells) -> list[int]:
        """Nearly in the order in which the search tries them, so that its table has the answers about the first few."""
        self.go_to(line, self._move_order)
        cells = members(self.search.board.open.array)
        scores = self.search.move_scores if self._position.game.marks_never_harm else self.search.preference
        return list(cells[np.argsort(-scores.array[cells], kind="stable")].tolist())

    def begin(self, line: Cells, winner: int, plies: int) -> bool | None:
        """Whether `winner` wins within that many plies, the line's included. None if that takes `go_on`."""
        game, ply = self._position.game, self._ply + len(line)
        if self.go_to(line):
            return len(line) <= plies and ((game.first + ply - 1) % 2 == winner) == (game.line_worth > 0)
        (ask if game.marks_never_harm else ask_by_ply)(self.search, ply, winner, self._ply + plies)
        return None

    def go_on(self) -> bool | None:
        work = search_on if self._position.game.marks_never_harm else search_every_move_on
        answer = work(self.search, NODES_A_CALL)
        return None if answer == OPEN else bool(answer != NO)

    def wins(self, winner: int, line: Cells, plies: int, nodes: float) -> bool | None:
        answer = self.begin(line, winner, plies)
        while answer is None and nodes > 0:
            answer, nodes = self.go_on(), nodes - NODES_A_CALL
        return answer


class Proof(NamedTuple):
    line: Cells  # its main line, to the end of the game
    zone: frozenset[int]  # it holds if the defender gets one more mark, outside these, that completes no line


class Threats:
    def __init__(self, position: Position, tables: SearchTables) -> None:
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
