"""A board of the search's own, and the questions that can be asked on it."""

import numpy as np

from ttt_fast.game import Cells, Position
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.board.cell_sets import members
from ttt_fast.kernels.lookahead import threat_graph
from ttt_fast.kernels.lookahead.alpha_beta import ask_by_ply, search_every_move_on
from ttt_fast.kernels.lookahead.proof import NO, OPEN, ask, go_to, new_search, prepare, search_on
from ttt_fast.lazy import lazy
from ttt_fast.solving.tables import Tables

A_PASS: Cells = (threat_graph.PASS,)  # as a list of moves
NODES_A_CALL = 2000


class Searcher:
    """A *line* is the moves since the position. Only its last may end the game."""

    def __init__(self, position: Position, tables: Tables) -> None:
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
        """Returns whether the last move completes a line of the board. It leaves `search.promise` by those weights."""
        marks = () if line == A_PASS else line
        self.search.board.moves.array[self._ply : self._ply + len(marks)] = marks
        return bool(go_to(self.search, self._ply, self._ply + len(marks), weights or self.search.weights))

    def moves_after(self, line: Cells) -> list[int]:
        """Nearly in the order in which the search tries them, so that its table has the answers about the first few."""
        self.go_to(line, self._move_order)
        cells = members(self.search.board.open.array)
        scores = self.search.promise if self._position.game.marks_never_harm else self.search.preference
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
