"""The bit-sliced game loop, which plays 1,024 games in step."""

from collections.abc import Sequence

from ttt_fast.game.position import O, Position, X
from ttt_fast.kernels.base.results import new_results
from ttt_fast.kernels.layers.solved import unsolved
from ttt_fast.kernels.planes.block import new_block
from ttt_fast.kernels.planes.evaluator import new_plane_player
from ttt_fast.kernels.planes.geometry import geometry_of
from ttt_fast.kernels.planes.plane import BLOCK
from ttt_fast.kernels.planes.rollout import play
from ttt_fast.players.player import Compiled
from ttt_fast.simulation.loop import Games, Loop, Tally, from_results, power_of_two_within


class PlaneLoop(Loop):
    stream, grain = "sfc64x4-1024-v1", BLOCK

    def __init__(self, start: Position, players: Sequence[Compiled]) -> None:
        self._start, self._geometry = start, geometry_of(start)
        self.identities = tuple(player.identity for player in players)
        self._players = [new_plane_player(player.program, player.table) for player in players]
        self._solved = players[X].solved or players[O].solved or unsolved()
        steps_a_game = max(len(start.open_cells), 9) * start.game.cells
        self.batch = max(power_of_two_within((1 << 29) // steps_a_game), BLOCK)  # about 20 ms of `win, block`

    def play(self, seed: int, games: range, count_openings: bool, recorded: bool) -> tuple[Tally, Games]:
        geometry = self._geometry
        results = new_results(self._start, count_openings, -(-len(games) // BLOCK) * BLOCK if recorded else 0)
        play(geometry, new_block(geometry), self._solved, *self._players, results, seed, games.start, len(games))
        return from_results(results, len(games))
