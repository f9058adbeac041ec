"""Perfect play on one large position, by iterative deepening within a time limit. All that it reports is proved."""

from collections.abc import Generator, Iterator
from itertools import cycle

from ttt_fast import progress
from ttt_fast.game import Position
from ttt_fast.kernels.lookahead.alpha_beta import ask_by_ply, search_every_move_on
from ttt_fast.kernels.lookahead.line_sums import potentials
from ttt_fast.kernels.lookahead.proof import (
    ANY_ORDER,
    AS_IT_STANDS,
    NO,
    OPEN,
    PASS,
    ProofSearch,
    ask,
    new_search,
    prepare,
    search_on,
)
from ttt_fast.kernels.lookahead.transpositions import new_transpositions
from ttt_fast.solving.perfect_play import Enough, Verdict
from ttt_fast.stopwatch import Stopwatch

_NODES_A_CALL, _SECONDS_A_TURN = 2000, 0.01
_MOST_TABLE_BITS = 22
# With more open cells than this, there is no hope of settling every move. So the search ends soon after it has a win.
_FEW_PLACES, _SHARE_AFTER_A_WIN = 64, 0.05
_UNSETTLED = Verdict(None, None)


class Solver:
    """Three searches take turns, and share a transposition table.

    One tries only threats, and finds long wins and losses. One deepens a ply at a time, and finds how many plies the
    quick ones take. One searches to the end, and finds draws.
    """

    def __init__(self, position: Position) -> None:
        self._position, cells = position, position.open_cells
        self._places = len(cells)
        table = new_transpositions(min(len(cells) + 4, _MOST_TABLE_BITS))
        self._searches = [new_search(position, table) for _ in range(3)]
        for search in self._searches:
            prepare(search, position.ply, potentials(position.game.k))
        potential, worth = self._searches[0].promise.array, position.game.line_worth
        by_potential = sorted(position.legal_moves, key=lambda cell: -worth * potential[cell])
        self._like = {cell: position.mirror_images(cell)[0] for cell in by_potential}
        lines = set(position.open_lines(position.mover))
        at_once = Verdict("win" if worth > 0 else "loss", 1)
        self._verdicts = {
            cell: at_once if (1 << cells.index(cell)) in lines else _UNSETTLED for cell in self._like.values()
        }

    def solve(self, seconds: float, is_enough: Enough | None = None) -> dict[int, Verdict]:
        """For each legal move, the most promising first."""
        first, second, third = self._searches
        turns = [self._deepen(first), self._threaten(second), self._go_to_the_end(third)]
        is_large = self._places > _FEW_PLACES
        turns.append(turns[1 if is_large else 2])  # half the time goes to the one that is likeliest to settle a move
        ends = seconds
        with Stopwatch() as stopwatch, progress.timed_task("Searching", seconds) as show:
            for turn in cycle(turns):
                turn_ends = stopwatch.seconds() + _SECONDS_A_TURN
                for _ in turn:
                    if stopwatch.seconds() > turn_ends:
                        break
                elapsed, verdicts = stopwatch.seconds(), self._verdicts.values()
                show(elapsed)
                if is_large and any(verdict.value == "win" for verdict in verdicts):
                    ends = min(ends, elapsed + max(_SHARE_AFTER_A_WIN * seconds, 0.2))
                if elapsed >= ends or all(verdict.plies for verdict in verdicts) or (is_enough and is_enough(verdicts)):
                    break
        return {cell: self._verdicts[like] for cell, like in self._like.items()}

    def _deepen(self, search: ProofSearch) -> Iterator[None]:
        for plies in range(2, self._places + 1):
            yield from self._sweep(search, Verdict("win" if plies % 2 else "loss", plies), (plies + 1) // 2, ANY_ORDER)

    def _threaten(self, search: ProofSearch) -> Iterator[None]:
        """The quieter the moves, the more a search costs, and so the shorter are the wins that it looks for."""
        for depth in range(3, self._places // 2 + 4):
            for order, moves in ((1, 4 * depth), (2, depth), (3, depth - 3)):
                if moves > order + 1:
                    yield from self._sweep(search, Verdict("win", None), moves, order)
                    yield from self._sweep(search, Verdict("loss", None), moves, order)

    def _sweep(self, search: ProofSearch, verdict: Verdict, moves: int, order: int) -> Iterator[None]:
        """Gives the verdict to each move that earns it. If not even a pass loses, no move does."""
        cells = [cell for cell, known in self._verdicts.items() if _adds_to(known, verdict)]
        first = AS_IT_STANDS if verdict.value == "win" else PASS
        if cells and (yield from self._forces(search, first, verdict, moves, order)):
            for cell in cells:
                if (yield from self._forces(search, cell, verdict, moves, order)):
                    self._verdicts[cell] = verdict

    def _go_to_the_end(self, search: ProofSearch) -> Iterator[None]:
        places = self._places
        for cell in self._verdicts:
            for verdict in (Verdict("loss", None), Verdict("win", None)):
                if (yield from self._forces(search, cell, verdict, places, ANY_ORDER)):
                    self._verdicts[cell] = verdict
            if self._verdicts[cell] == _UNSETTLED:
                self._verdicts[cell] = Verdict("draw", places)

    def _forces(
        self, search: ProofSearch, cell: int, verdict: Verdict, moves: int, order: int
    ) -> Generator[None, None, bool]:
        """Whether `cell` has that value within the winner's `moves`. False if that is no longer worth knowing."""
        position, wins = self._position, verdict.value == "win"
        attacker = position.mover if wins else 1 - position.mover
        moves_left = moves - 1 if wins and cell >= 0 else moves
        ask(search, position.ply, cell, attacker, moves_left, order)
        yield
        while _adds_to(self._verdicts.get(cell, _UNSETTLED), verdict):
            if (answer := search_on(search, _NODES_A_CALL)) != OPEN:
                return bool(answer != NO)
            yield
        return False


class VariantSolver(Solver):
    """Where a mark can harm its owner, no pass and no search by threats is sound. So every move is tried."""

    def _deepen(self, search: ProofSearch) -> Iterator[None]:
        for plies in range(2, self._places + 1):
            verdict = Verdict("win" if (plies % 2 == 1) == (self._position.game.line_worth > 0) else "loss", plies)
            for cell in self._verdicts:
                if (yield from self._forces(search, cell, verdict, plies, ANY_ORDER)):
                    self._verdicts[cell] = verdict

    def _threaten(self, search: ProofSearch) -> Iterator[None]:
        return iter(())

    def _forces(
        self, search: ProofSearch, cell: int, verdict: Verdict, moves: int, order: int
    ) -> Generator[None, None, bool]:
        """`moves` counts those of both sides."""
        position = self._position
        if _adds_to(self._verdicts[cell], verdict):
            attacker = position.mover if verdict.value == "win" else 1 - position.mover
            ask_by_ply(search, position.ply, cell, attacker, position.ply + moves, order)
        while _adds_to(self._verdicts[cell], verdict):
            if (answer := search_every_move_on(search, _NODES_A_CALL)) != OPEN:
                return bool(answer != NO)
            yield
        return False


def _adds_to(known: Verdict, verdict: Verdict) -> bool:
    return known in (_UNSETTLED, Verdict(verdict.value, None)) and known != verdict
