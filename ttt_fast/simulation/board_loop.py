"""The game loop for large boards, which plays one game at a time."""

from collections.abc import Sequence

from ttt_fast.game.position import O, Position, X
from ttt_fast.kernels.base.results import new_results
from ttt_fast.kernels.incremental.board import new_board
from ttt_fast.kernels.incremental.deck import new_deck
from ttt_fast.kernels.incremental.notes import new_notes
from ttt_fast.kernels.incremental.player import is_random_when_quiet, needs_pairs, new_board_player
from ttt_fast.kernels.incremental.rollout import play
from ttt_fast.players.player import Compiled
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
        self._logs_pairs = any(needs_pairs(player.program) for player in players)
        self._solved = players[X].solved or players[O].solved
        longest = max(player.length for player in self._players)
        self.batch = power_of_two_within((1 << 25) // (start.game.cells * (longest + 2)))  # some tens of ms

    def play(self, seed: int, games: range, count_openings: bool, recorded: bool) -> tuple[Tally, Games]:
        start, results = self._start, new_results(self._start, count_openings, len(games) if recorded else 0)
        board = new_board(start, self._logs_pairs)
        notes, deck = (
            new_notes(start.game, board, [player.gates.array for player in self._players]),
            new_deck(start.open_cells),
        )
        play(board, notes, deck, self._solved, *self._players, results, seed, games.start, len(games))
        return from_results(results, len(games))
