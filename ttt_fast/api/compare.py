"""Is one strategy better than another?"""

import math
from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np

from ttt_fast.bots.loading import Strategy
from ttt_fast.errors import InputError
from ttt_fast.files.paths import SGF, PathLike, file_format
from ttt_fast.game import TIE, Position, Size
from ttt_fast.matches.elo import elo_difference
from ttt_fast.matches.games_file import games_file
from ttt_fast.matches.one_game import are_one_game, is_worth_checking
from ttt_fast.matches.options import Count, MatchOptions, other_seed
from ttt_fast.matches.outcomes import Outcomes, distinct_names, exact_outcomes, judged
from ttt_fast.notation.boards import Setting
from ttt_fast.players.player import Player
from ttt_fast.results.base import game_fields, some_fields, unusual_first
from ttt_fast.results.fields import Interval
from ttt_fast.results.matches import Comparison
from ttt_fast.results.saving import result_file
from ttt_fast.runtime import progress
from ttt_fast.runtime.interrupts import one_question
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.simulation.loops import Tally, total
from ttt_fast.simulation.openings import GivenOpenings, warn_unless_all_are_played
from ttt_fast.simulation.run import handful_in

_BOTH_WAYS = np.array([(0, 1), (1, 0)])
_USUAL_GAMES, _USUAL_TOLERANCE = 1_000_000, 0.005
_FIRST_LOOK = 64  # games on each side
_GROWTH = 40  # 2.5% at each end
_STAKES = 0.95 / 2.0 ** np.arange(20)[:, None]  # shares of the wealth. An equal part of it is bet at each.
_RESULTS = np.array([1, 0, -1])


@one_question()
def compare(
    a: Strategy,
    b: Strategy,
    *,
    size: Size | None = None,
    k: int | None = None,
    variant: str | None = None,
    first: str | None = None,
    sample: bool = False,
    exact: bool = False,
    n: Count | None = None,
    tolerance: float | None = None,
    openings: GivenOpenings = 0,
    zero_based: bool = False,
    seed: int | None = None,
    out: PathLike | None = None,
    force: bool = False,
    threads: int | None = None,
    cluster: str | None = None,
    forfeit: bool = False,
    move_seconds: float | None = None,
) -> Comparison:
    """Whether `a` or `b` is better, over both sides: exactly where it can be, and else or with `sample` by playing.

    Play stops once one is better with 95% confidence, the margin is known within `tolerance` (0.005), or `n` games
    (1,000,000) are spent.
    `out` is a .parquet or .csv file for the two matches, or a .sgf file for their games.
    `openings`, `zero_based`, `forfeit` and `move_seconds` are as in `simulate`.
    Each listed opening is played from both sides.
    With `exact`, it is exact on any board where the positions that are reached fit, and is refused elsewhere.
    """
    start = Setting(size, k, first, variant).position()
    most, precision = _USUAL_GAMES if n is None else n, _USUAL_TOLERANCE if tolerance is None else tolerance
    options = MatchOptions(
        start, most, seed, threads, cluster, out,
        sample=sample, exact=exact, openings=openings, zero_based=zero_based,
        forfeit=forfeit, move_seconds=move_seconds,
    )  # fmt: skip
    if options.games < 2:
        raise InputError("a comparison needs 2 games or more, one for each side")
    if not (isinstance(precision, int | float) and 0 <= precision <= 1):
        raise InputError(f"the tolerance must be a number from 0 to 1, not {tolerance!r}")
    players = options.players(start, a, b)
    names = distinct_names([player.name for player in players])
    with Stopwatch() as stopwatch, options, ExitStack() as file:
        write_games, write_table = None, None
        if out is not None and file_format(out) == SGF:
            write_games = file.enter_context(games_file(out, force, start, names, options))
        else:
            write_table = file.enter_context(result_file(out, force, "matches", start))
        outcomes = exact_outcomes(start, players, _BOTH_WAYS, options)
        outcomes = outcomes or judged(
            start, players, _BOTH_WAYS, options, _play_until_known(precision, start, players, options)
        )
        options.note_if_unused(n=n, tolerance=tolerance, seed=seed)
        margin, (low, high) = _margin(outcomes)
        games = None if outcomes.counts is None else int(outcomes.counts.sum())
        result = Comparison(
            a=names[0],
            b=names[1],
            **game_fields(start),
            first=unusual_first(start),
            method=outcomes.method,
            better="a" if low > 0 else "b" if high < 0 else None,
            margin=margin,
            interval=(low, high),
            elo=None if outcomes.is_out(0) or outcomes.is_out(1) else elo_difference(margin, games),
            games=games,
            seed=options.seed if games else None,
            **options.openings_fields(),
            seconds=stopwatch.seconds(),
            matches=(outcomes.pairing(0, names[0], names[1]), outcomes.pairing(1, names[1], names[0])),
            players=outcomes.records(_BOTH_WAYS, names) if forfeit else None,
        )
        about = some_fields(result, "method", "seed", "games", "openings", "listed_openings")
        if write_table:
            write_table(result, {"strategies": names} | about)
        if write_games:
            write_games(_BOTH_WAYS, outcomes)
    return result


def _margin(outcomes: Outcomes) -> tuple[float, Interval]:
    wins, _, losses = (outcomes.rates[0] + outcomes.rates[1, ::-1]).tolist()
    margin = (wins - losses) / 2 if abs(wins - losses) > TIE * max(wins, losses) else 0.0
    if outcomes.counts is None or outcomes.one_game.all():
        return margin, (margin, margin)
    return margin, margin_interval(*(outcomes.counts[0] + outcomes.counts[1, ::-1]).tolist())


def _play_until_known(tolerance: float, start: Position, players: Sequence[Player], options: MatchOptions) -> Outcomes:
    """When it looks depends only on the players, so a seed has one answer."""
    (a, b), most, openings = players, options.games // 2, options.openings.listed
    warn_unless_all_are_played(openings, most)
    certain = min(most, _FIRST_LOOK)  # it may stop after these, so a bot's table must be worth making for so few
    runs = [
        options.run(start, a, b, options.seed, games=certain),
        options.run(start, b, a, other_seed(options.seed), games=certain),
    ]
    step = max(_FIRST_LOOK, *(run.loop.grain for run in runs))
    if count := len(openings):  # each has been played equally often at each look
        step = count * math.ceil(step / count)
    one_game = np.zeros(2, np.bool_)
    if is_worth_checking(start, players, most, openings):
        one_game[:] = are_one_game(start, [(a, b), (b, a)])
    so_far: list[list[Tally]] = [[], []]
    kept: list[tuple[int, int]] = []
    games = range(1 if one_game.all() else min(step, most))
    with progress.task("Playing", 2 * most) as advance:
        while True:
            for earlier, tally in zip(so_far, options.tallies(runs, 2, games, advance, kept), strict=True):
                earlier[:] = [total([*earlier, tally])]
            counts = np.array([tally.by_length.sum(0) for (tally,) in so_far])
            forfeits = np.array([tally.forfeits for (tally,) in so_far])
            outcomes = Outcomes(counts / games.stop, counts, one_game, forfeits=forfeits, kept=kept)
            margin, (low, high) = _margin(outcomes)
            if low > 0 or high < 0 or max(high - margin, margin - low) <= tolerance or games.stop == most:
                return outcomes._replace(handfuls=[handful_in(start, tally) for (tally,) in so_far])
            games = range(games.stop, min(games.stop + max(games.stop // 4 // step, 1) * step, most))


def margin_interval(wins: int, draws: int, losses: int) -> Interval:
    """A 95% interval that holds at every look, so that a comparison may stop as soon as it is decided.

    This is a confidence sequence by betting (Waudby-Smith and Ramdas, 2024). To test a margin m, a gambler bets before
    each game that its result will be above m. If the true margin is m the bet is fair, and by Ville's inequality the
    chance that the gambler's wealth *ever* grows 40-fold is at most 1 in 40. Those m that made a gambler so rich are
    ruled out. The two sides' games have different means, but in equal numbers they make the bet no better than fair.
    """
    return _lowest(wins, draws, losses), -_lowest(losses, draws, wins)


def _lowest(*counts: int) -> float:
    low, high = -1.0, 1.0
    for _ in range(40):
        margin = (low + high) / 2
        log_wealths = np.log1p(_STAKES * (_RESULTS - margin) / (1 + margin)) @ counts
        is_ruled_out = np.logaddexp.reduce(log_wealths) > np.log(_GROWTH * len(_STAKES))
        low, high = (margin, high) if is_ruled_out else (low, margin)
    return low
