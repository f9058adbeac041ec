"""The options that the questions about matches share: how many games, from what seed, where, and by what rules."""

import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from decimal import Decimal
from typing import Any

from ttt_fast.bots.loader import BotLoader
from ttt_fast.bots.loading import Strategy, players_of
from ttt_fast.errors import InputError, check_range, note_unused, quoted
from ttt_fast.files.paths import PathLike
from ttt_fast.game import Position
from ttt_fast.lazy import lazy
from ttt_fast.players.faults import read_limits
from ttt_fast.players.player import Player, after_openings
from ttt_fast.runtime.cluster import Workers, open_workers
from ttt_fast.runtime.machine import thread_count
from ttt_fast.runtime.progress import Advance
from ttt_fast.simulation.kept import KeptGames
from ttt_fast.simulation.loops import Tally
from ttt_fast.simulation.openings import GivenOpenings, read_openings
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


class MatchOptions(ExitStack):
    """Reads and checks them. A cluster is sought only if games are played, and is left on exit."""

    def __init__(
        self,
        start: Position,
        n: Count,
        seed: int | None,
        threads: int | None,
        cluster: str | None,
        out: PathLike | None,
        *,
        sample: bool = False,
        exact: bool = False,
        openings: GivenOpenings = 0,
        zero_based: bool = False,
        forfeit: bool = False,
        move_seconds: float | None = None,
    ) -> None:
        super().__init__()
        if sample and exact:
            raise InputError("--sample and --exact ask for different methods: give one")
        self.sample = sample  # play games, even where the odds could be exact
        self.exact = exact  # play none, even if that means a refusal
        self.games, self.seed, self.out = read_count(n), chosen_seed(seed), out
        self.openings = read_openings(openings, start, out, zero_based)
        self.limits = read_limits(forfeit, move_seconds)
        self.kept: KeptGames | None = None  # if the games are to be written
        self.why_not_exact: dict[int, str] = {}  # for each player, by its number, that kept the odds from being exact
        thread_count(threads)  # a bad one is refused before the work
        self._threads, self._cluster, self._move_seconds = threads, cluster, move_seconds
        self._has_bot = False

    def players(self, start: Position, *strategies: Strategy, loader: BotLoader | None = None) -> list[Player]:
        """Each begins with the random moves of the openings. Calls that share a `loader` run a bot's file only once."""
        players = players_of(start, *strategies, out=self.out, loader=loader or BotLoader(self.limits, self.seed))
        self._has_bot |= any(player.assumption or player.fault_log for player in players)
        if not self._has_bot:
            note_unused("no player is a bot", move_seconds=self._move_seconds)
        return [after_openings(player, start, self.openings.random_moves) for player in players]

    @property
    def has_cluster(self) -> bool:
        return self._cluster is not None

    def note_if_unused(self, **given: object) -> None:
        """Once the work is done. `given` are the question's own options that matter only if games are played."""
        if self._has_bot:  # the seed decides what its file draws on import, even in exact work
            given["seed"] = None
        if "workers" not in vars(self):
            why = "the odds are exact and no games were played"
            note_unused(why, **given, threads=self._threads, cluster=self._cluster)

    def openings_fields(self) -> dict[str, Any]:
        """As a result gives them."""
        random_moves, listed = self.openings
        return {"openings": int(random_moves) or None, "listed_openings": len(listed) or None}

    @lazy
    def workers(self) -> Workers:
        return self.enter_context(open_workers(self._threads, self._cluster))

    def run(self, start: Position, x: Player, o: Player, seed: int, keeps_first: bool = True, **more: Any) -> Run:
        """Its first games are kept to see whether they repeat, unless listed openings are what makes them do so."""
        listed = self.openings.listed
        return new_run(start, x, o, seed, keeps_first=keeps_first and not listed, openings=listed, **more)

    def tallies(
        self, runs: Iterable[Run], count: int, games: range, advance: Advance, kept: list[tuple[int, int]]
    ) -> Iterator[Tally]:
        """Of those games of each of `count` runs. If games are kept, `kept` gets their run's number and offset."""
        store = self.kept
        keep = (lambda number, record: kept.append((number, store.add(record)))) if store else None
        return tally_runs(runs, count, games, self.workers, advance, keep)
