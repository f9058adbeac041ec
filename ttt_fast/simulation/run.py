"""A run of simulated games, and the tasks that it splits into. A task is a range of games."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial

from ttt_fast.errors import check_choice, quoted
from ttt_fast.game.position import Position
from ttt_fast.players.player import Player
from ttt_fast.players.tabulation import compile_match
from ttt_fast.runtime.workers import Workers, map_on
from ttt_fast.simulation.asking_loop import AskingLoop
from ttt_fast.simulation.board_loop import BoardLoop
from ttt_fast.simulation.loop import Games, Loop, Tally, power_of_two_within, split, total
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


def new_run(
    start: Position, x: Player, o: Player, seed: int, stream: str | None = None, count_openings: bool = False
) -> Run:
    """With the loop that plays `stream`, or else with the fastest one that both players allow."""
    loops: dict[str, Callable[[], Loop]] = {}
    if stream != AskingLoop.stream and (compiled := compile_match(start, x, o, insist=stream == PlaneLoop.stream)):
        in_order = (BoardLoop, PlaneLoop) if BoardLoop.is_faster(start, compiled) else (PlaneLoop, BoardLoop)
        loops = {loop.stream: partial(loop, start, compiled) for loop in in_order if loop.can_run(compiled)}
    loops[AskingLoop.stream] = partial(AskingLoop, start, (x, o))
    if stream is not None:
        check_choice(f"the stream for {quoted(x.name)} against {quoted(o.name)}", stream, loops)
    return Run(start, loops[stream or next(iter(loops))](), seed, count_openings)


def tasks_of(run: Run, games: range, workers: Workers, runs: int = 1) -> Iterator[range]:
    """Enough tasks to keep every worker busy, but none so short that its overhead shows.

    `runs` is how many such runs share the workers.
    """
    wanted = 1 if workers.count == 1 else 4 * workers.count
    size = max(power_of_two_within(len(games) * runs // wanted), run.loop.batch // 4, run.loop.grain)
    return split(games, min(size, workers.most_batches * run.loop.batch))


def tally_games(run: Run, games: int, workers: Workers) -> Generator[Tally, None, None]:
    return map_on(workers, run.tally, tasks_of(run, range(games), workers))
