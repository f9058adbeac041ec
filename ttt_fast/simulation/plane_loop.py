"""The bit-sliced game loop, which plays 1,024 games in step."""

from collections.abc import Sequence

from ttt_fast.game.position import O, Position, X
from ttt_fast.kernels.base.results import Results, new_results
from ttt_fast.kernels.base.short_keys import COUNT_BITS, KEY_BITS, ShortKeyCounter
from ttt_fast.kernels.layers.solved import unsolved
from ttt_fast.kernels.planes.block import Block, new_block
from ttt_fast.kernels.planes.evaluator import new_plane_player
from ttt_fast.kernels.planes.geometry import geometry_of
from ttt_fast.kernels.planes.plane import BLOCK
from ttt_fast.kernels.planes.rollout import play
from ttt_fast.players.player import Compiled
from ttt_fast.recorded.distinct import DistinctGames
from ttt_fast.simulation.loop import Games, Loop, Tally, from_results, power_of_two_within, split

_PACKED_AT_ONCE = 16 * BLOCK  # few enough that their keys stay in the cache


class PlaneLoop(Loop):
    stream, grain = "sfc64x4-1024-v1", BLOCK

    @staticmethod
    def can_run(players: Sequence[Compiled]) -> bool:
        return not any(player.program.looks_ahead for player in players)

    def __init__(self, start: Position, players: Sequence[Compiled]) -> None:
        self._start, self._geometry = start, geometry_of(start)
        self.identities = tuple(player.identity for player in players)
        self._players = [new_plane_player(player.program, player.table) for player in players]
        self._solved = players[X].solved or players[O].solved or unsolved()
        steps_a_game = max(len(start.open_cells), 9) * start.game.cells
        self.batch = max(power_of_two_within((1 << 29) // steps_a_game), BLOCK)  # about 20 ms of `win, block`

    def play(self, seed: int, games: range, count_openings: bool, recorded: bool) -> tuple[Tally, Games]:
        results = new_results(self._start, count_openings, -(-len(games) // BLOCK) * BLOCK if recorded else 0)
        self._play(new_block(self._geometry), results, seed, games)
        return from_results(results, len(games))

    def count_distinct(self, seed: int, games: range, count_openings: bool, distinct: DistinctGames) -> Tally:
        """Where a whole game fits in a short key, as on 3x3, the kernel packs it."""
        start = self._start
        if (len(start.open_cells) + 1) * start.game.cells.bit_length() > KEY_BITS or len(games) >> COUNT_BITS:
            return super().count_distinct(seed, games, count_openings, distinct)
        block, counter = new_block(self._geometry), ShortKeyCounter()
        results = new_results(start, count_openings, _PACKED_AT_ONCE, packs=True)
        for some in split(games, _PACKED_AT_ONCE):
            self._play(block, results, seed, some)
            counter.add(results.keys.array[: len(some)])
        distinct.add_short_keys(counter)
        return from_results(results, 0)[0]

    def _play(self, block: Block, results: Results, seed: int, games: range) -> None:
        play(self._geometry, block, self._solved, *self._players, results, seed, games.start, len(games))
