"""A run of simulated games, and the tasks that it splits into. A task is a range of games."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

from ttt_fast.game.position import Position
from ttt_fast.players.player import Player
from ttt_fast.players.tabulation import compile_match
from ttt_fast.runtime.workers import Workers
from ttt_fast.simulation.asking_loop import AskingLoop
from ttt_fast.simulation.loop import Games, Loop, Tally, power_of_two_within, total
from ttt_fast.simulation.plane_loop import PlaneLoop


@dataclass(frozen=True)
class Run:
    """All that decides the games. It can be pickled, so a worker on another machine plays the same ones."""

    start: Position
    loop: Loop
    seed: int
    count_openings: bool = False

    @property
    def games_a_part(self) -> int:
        """About 10 million moves. Folders that users have stored are split by this, so it must never change."""
        return power_of_two_within((1 << 24) // max(len(self.start.open_cells), 9))

    def record(self, games: range) -> tuple[Tally, Games]:
        return self.loop.play(self.seed, games, self.count_openings, recorded=True)

    def tally(self, games: range) -> Tally:
        batches = split(games, self.loop.batch)
        return total(self.loop.play(self.seed, batch, self.count_openings, recorded=False)[0] for batch in batches)

    def on(self, workers: Workers) -> Workers:
        """The workers that can play this run."""
        return workers.for_python() if self.loop.calls_python else workers


def new_run(start: Position, x: Player, o: Player, seed: int, count_openings: bool = False) -> Run:
    """With the fastest loop that both players allow."""
    compiled = compile_match(start, x, o)
    return Run(start, PlaneLoop(start, compiled) if compiled else AskingLoop(start, (x, o)), seed, count_openings)


def tally_games(run: Run, games: int, workers: Workers) -> Generator[Tally, None, None]:
    batches = min(max(games // run.loop.batch // (4 * workers.count), 1), workers.most_batches)
    return workers.map(run.tally, split(range(games), batches * run.loop.batch))


def split(games: range, size: int) -> Iterator[range]:
    return (games[first : first + size] for first in range(0, len(games), size))
