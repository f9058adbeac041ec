"""The game loop for players that no kernel can run. At each move it stops, and asks the mover about all live games."""

from collections.abc import Sequence

import numpy as np

from ttt_fast.game.position import DRAW, NO_MOVE, Position, win_for
from ttt_fast.graph.positions import Positions
from ttt_fast.kernels.base.keys import place_numbers
from ttt_fast.kernels.referee.draws import draws_for
from ttt_fast.players.player import Player, asked_moves
from ttt_fast.simulation.loop import Games, Loop, Tally, power_of_two_within


class AskingLoop(Loop):
    stream, calls_python = "asked-v1", True

    def __init__(self, start: Position, players: Sequence[Player]) -> None:
        self._start, self._players, self._place_of = start, players, place_numbers(start)
        self.identities = tuple(f"asked {player.name}" for player in players)
        # A bot's own random numbers are seeded for each step. A task is never less than a quarter of a batch,
        # so every way of splitting a run has the same steps.
        self._step = power_of_two_within((1 << 20) // start.game.cells)
        self.batch = 4 * self._step

    def play(self, seed: int, games: range, count_openings: bool, recorded: bool) -> tuple[Tally, Games]:
        moves = np.full((len(self._start.open_cells), len(games)), NO_MOVE, np.int16)
        outcomes = np.full(len(games), DRAW, np.int16)
        for first in range(0, len(games), self._step):
            some = slice(first, first + self._step)
            self._play_batch(seed, games[some], Games(moves[:, some], outcomes[some]))
        by_length, by_opening = (np.zeros((rows, 3), np.int64) for rows in (len(moves) + 1, self._start.game.cells))
        np.add.at(by_length, ((moves != NO_MOVE).sum(0), outcomes), 1)
        np.add.at(by_opening, (moves[0], outcomes), 1)
        return Tally(by_length, by_opening), Games(moves, outcomes)

    def _play_batch(self, seed: int, games: range, record: Games) -> None:
        live = np.arange(len(games))
        positions = Positions.of(self._start, self._start)[np.zeros_like(live)]
        while len(live) and positions.moves:
            mover, draws = positions.mover, draws_for(seed, positions.depth, games.start + live)
            cells = asked_moves(self._players[mover], positions, draws)
            record.moves[positions.depth, live] = cells
            positions = positions.after(self._place_of[cells])
            won = positions.won_by(self._place_of[cells])
            record.outcomes[live[won]] = win_for(mover)
            positions, live = positions[~won], live[~won]
