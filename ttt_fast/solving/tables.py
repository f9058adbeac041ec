"""The memory of the searches. It holds facts about positions, so the searches of one game can share it."""

from ttt_fast.game import Position
from ttt_fast.kernels.lookahead.connect_four import FourSearch, new_four_search
from ttt_fast.kernels.lookahead.threat_graph import ThreatGraph, new_threat_graph
from ttt_fast.kernels.lookahead.transpositions import Transpositions, new_transpositions
from ttt_fast.lazy import lazy

_MOST_BITS, _MOST_FOUR_BITS = 22, 24


class Tables:
    def __init__(self, start: Position) -> None:
        self._game, self._places = start.game, len(start.open_cells)

    @lazy
    def transpositions(self) -> Transpositions:
        return new_transpositions(min(self._places + 4, _MOST_BITS))

    @lazy
    def threats(self) -> ThreatGraph:
        """Delete it when it is full, and a new one takes its place."""
        return new_threat_graph(self._game, min(self._places + 4, _MOST_BITS))

    @lazy
    def four(self) -> FourSearch:
        return new_four_search(self._game, min(5 + self._places // 2, _MOST_FOUR_BITS))
