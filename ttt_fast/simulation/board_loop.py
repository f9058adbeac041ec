"""The game loop for large boards, which plays one game at a time."""

from collections.abc import Sequence

from ttt_fast.game.position import O, Position, X
from ttt_fast.kernels.base.results import new_results
from ttt_fast.kernels.board.board import new_board
from ttt_fast.kernels.board.deck import new_deck
from ttt_fast.kernels.incremental.notes import new_notes
from ttt_fast.kernels.incremental.player import is_random_when_quiet, needs_pairs, new_board_player
from ttt_fast.kernels.incremental.rollout import play
from ttt_fast.kernels.lookahead.foresight import Foresight, new_foresight
from ttt_fast.players.player import Compiled
from ttt_fast.rules.program import Program
from ttt_fast.rules.vocabulary import Op
from ttt_fast.runtime.stopping import stoppable
from ttt_fast.simulation.loop import Games, Loop, Tally, from_results, power_of_two_within


class BoardLoop(Loop):
    stream = "romu-game-v1"

    @staticmethod
    def can_run(players: Sequence[Compiled]) -> bool:
        return all(player.table is None and player.program.instructions for player in players)

    @staticmethod
    def is_faster(start: Position, players: Sequence[Compiled]) -> bool:
        """Than the planes, by the crossovers in docs/speed.md. A seed's games depend on it, so no machine may differ.

        It gains most where it can skip the rules at most moves, and where the planes must look for forks.
        """
        programs = [player.program for player in players]
        gains_most = any(map(needs_pairs, programs)) or all(map(is_random_when_quiet, programs))
        return start.game.cells > (128 if gains_most else 224)

    def __init__(self, start: Position, players: Sequence[Compiled]) -> None:
        self._start, self.identities = start, tuple(player.identity for player in players)
        self._players = [new_board_player(player.program) for player in players]
        self._programs = [player.program for player in players]
        self._solved = players[X].solved or players[O].solved
        effort = (
            max(player.length for player in self._players) + 2 + max(_effort(start, each) for each in self._programs)
        )
        self.batch = power_of_two_within((1 << 25) // (start.game.cells * effort))  # some tens of ms

    def play(self, seed: int, games: range, count_openings: bool, recorded: bool) -> tuple[Tally, Games]:
        start, results = self._start, new_results(self._start, count_openings, len(games) if recorded else 0)
        board = new_board(start, most_lacking=1 + any(map(needs_pairs, self._programs)))
        notes, deck = (
            new_notes(start.game, board, [player.gates.array for player in self._players]),
            new_deck(start.open_cells),
        )

        def play_with(foresight: Foresight | None) -> None:
            play(board, notes, deck, self._solved, foresight, *self._players, results, seed, games.start, len(games))

        if any(program.looks_ahead for program in self._programs):
            stoppable(lambda stop: play_with(new_foresight(start, self._programs, stop)))
        else:
            play_with(None)
        return from_results(results, len(games))


def _effort(start: Position, program: Program) -> int:
    """Roughly what looking ahead costs a move, where a plain rule costs 1."""
    places = len(start.open_cells)
    depth = min(program.highest_number(Op.MINIMAX), places // 2)
    return program.looks_ahead * places + 4 ** max(depth - 2, 0) // 2 + program.highest_number(Op.MCTS) * places // 2
