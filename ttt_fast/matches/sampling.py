"""What the questions that play games have in common."""

import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from decimal import Decimal

from ttt_fast.errors import InputError, check_range, note_unused, quoted
from ttt_fast.game import Cells, Position
from ttt_fast.kernels.base.keys import Words
from ttt_fast.lazy import lazy
from ttt_fast.players.player import Player
from ttt_fast.runtime.cluster import Workers, open_workers
from ttt_fast.runtime.machine import thread_count
from ttt_fast.runtime.progress import Advance
from ttt_fast.simulation.loops import Record, Tally
from ttt_fast.simulation.run import Run, new_run, tally_runs

MAX_GAMES = 10**15
MAX_SEED = 2**63 - 1
_SCALES = {"": 0, "k": 3, "m": 6, "b": 9, "g": 9, "t": 12}
_COUNT = re.compile(r"([0-9]{1,3}(?:,[0-9]{3})+|(?:[0-9]+(?:_[0-9]+)*)(?:\.[0-9]+)?(?:e\+?[0-9]{1,3})?) ?([kmbgt]?)")

Count = int | float | str


def read_count(count: Count) -> int:
    """A number of games, such as 10M, 1e7, 10_000_000 or 10,000,000."""
    text = str(count).strip()
    if re.fullmatch(r"[1-9][0-9]{0,2}\.[0-9]{3}", text):
        raise InputError(f"the count {quoted(text)} is ambiguous: for thousands, write {text.replace('.', ',')}")
    match = _COUNT.fullmatch(text.lower())
    games = Decimal(match[1].replace(",", "")).scaleb(_SCALES[match[2]]) if match else 0
    if not 1 <= games <= MAX_GAMES or games % 1:
        raise InputError(
            f"the number of games must be a whole number from 1 to 1000T, such as 10M or 1e7, not {quoted(text)}"
        )
    return int(games)


def chosen_seed(seed: int | None) -> int:
    if seed is None:
        return secrets.randbits(48)  # exact in any JSON reader
    check_range("the seed", seed, 0, MAX_SEED)
    return int(seed)


def other_seed(seed: int) -> int:
    """For a second run, whose games must be independent of the first's."""
    return seed ^ (1 << 48)


class Sampler(ExitStack):
    """How to play the matches that are not computed. A cluster is sought only if there are any, and left on exit."""

    def __init__(
        self,
        always: bool,
        n: Count,
        seed: int | None,
        threads: int | None,
        cluster: str | None,
        never: bool = False,
        openings: Sequence[Cells] = (),
        forfeit: bool = False,
    ) -> None:
        super().__init__()
        if always and never:
            raise InputError("--sample and --exact ask for different methods: give one")
        self.never = never  # even if that means a refusal
        self.always = always  # even where they could be exact
        self.games, self.seed = read_count(n), chosen_seed(seed)
        self.openings, self.forfeit = openings, forfeit
        self.keep: Callable[[Words, Record], None] | None = None  # it is given some games, and their pair of players
        self.why_not_exact: dict[int, str] = {}  # for each player, by its number, that kept the odds from being exact
        thread_count(threads)  # a bad one is refused before the work
        self._threads, self._cluster = threads, cluster

    def note_if_unused(self, **options: object) -> None:
        """Once the work is done. `options` are the question's own that matter only if games are played."""
        if "workers" not in vars(self):
            why = "the odds are exact and no games were played"
            note_unused(why, **options, threads=self._threads, cluster=self._cluster)

    @lazy
    def workers(self) -> Workers:
        return self.enter_context(open_workers(self._threads, self._cluster))

    def run(self, start: Position, x: Player, o: Player, seed: int, games: int, keeps_first: bool) -> Run:
        return new_run(start, x, o, seed, keeps_first=keeps_first, games=games, openings=self.openings)

    def tallies(self, runs: Iterable[Run], pairs: Words, games: range, advance: Advance) -> Iterator[Tally]:
        """Of those games of the run of each pair."""
        keep = self.keep
        by_number = (lambda number, record: keep(pairs[number], record)) if keep else None
        return tally_runs(runs, len(pairs), games, self.workers, advance, by_number)
