"""The values of a strategy's settings that do best against some opponents."""

import math
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from ttt_fast.bots.loading import Strategy, name_of
from ttt_fast.errors import InputError, MustBeAskedError, TooLargeError, check_range, check_seconds
from ttt_fast.files.paths import PathLike
from ttt_fast.game import TIE, Size
from ttt_fast.graph.positions import Array
from ttt_fast.matches.optimiser import Budget, Round, optimise
from ttt_fast.matches.options import Count, MatchOptions
from ttt_fast.matches.outcomes import distinct_names
from ttt_fast.matches.ranges import Range, read_range
from ttt_fast.matches.templates import Settings, Template, check_all_used, settings_in
from ttt_fast.matches.trials import Trials
from ttt_fast.notation.boards import Setting
from ttt_fast.players.player import check_openings
from ttt_fast.results.base import game_fields, some_fields, unusual_first
from ttt_fast.results.fields import Interval, Rows
from ttt_fast.results.odds import Z_95
from ttt_fast.results.saving import result_file
from ttt_fast.results.strategies import OpponentScore, Tuning, TuningRound
from ttt_fast.runtime.interrupts import one_question, saving_if_interrupted
from ttt_fast.runtime.stopwatch import Stopwatch

MAX_SETTINGS = 100
_USUAL_SECONDS, _USUAL_GAMES = 60, 200_000
_FEWEST_FRESH = 100  # games on each side against each opponent
_FRESH_SHARE = 0.1  # of the games that the search played


@one_question()
def tune(
    strategy: Strategy,
    *,
    set: Settings = (),
    against: Strategy | Sequence[Strategy] = (),
    size: Size | None = None,
    k: int | None = None,
    variant: str | None = None,
    first: str | None = None,
    openings: int = 0,
    seconds: float | None = None,
    rounds: int | None = None,
    sample: bool = False,
    n: Count | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    force: bool = False,
    threads: int | None = None,
    cluster: str | None = None,
) -> Tuning:
    """Searches for the values that give `strategy` the most wins minus losses against one opponent or a list of them.

    `set` is {"a": (low, high)} or "a=LOW:HIGH", and fills {a} in the text, or a function's argument `a`.
    It stops after about `seconds`, by default 60, or after `rounds`, which with `seed` repeats a run exactly.
    The score is exact where that is cheap, and else from up to `n` (200,000) fresh games.
    `out` is a file for the rounds. If it is interrupted, the rounds so far are written, and the KeyboardInterrupt gets
    a note of the values so far.
    """
    start = Setting(size, k, first, variant).position()
    check_openings(start, openings)  # it takes no list of them
    fresh = _USUAL_GAMES if n is None else n
    options = MatchOptions(start, fresh, seed, threads, cluster, out, sample=sample, openings=openings)
    ranges = _ranges(set)
    template = Template(strategy, ranges)
    check_all_used(ranges, [template])
    opponents = [against] if isinstance(against, str) or not isinstance(against, Sequence) else against
    if not opponents:
        raise InputError("tuning needs an opponent, as in --against potential")
    if seconds is not None:
        check_seconds(seconds)
    if rounds is not None:
        check_range("the number of rounds", rounds, 1, 10**6)
    with Stopwatch() as stopwatch, ExitStack() as file, options:
        write = file.enter_context(result_file(out, force, "tuning", start))
        trials = Trials(start, template, ranges, opponents, options)
        budget = Budget(stopwatch, seconds or (math.inf if rounds else _USUAL_SECONDS), rounds)
        history: list[Round] = []
        names = distinct_names([player.name for player in trials.opponents])

        def write_so_far() -> None:
            if history:
                about = {"against": names, "seed": options.seed, "interrupted": True}
                write(Rows.of(TuningRound, _rounds(history, trials)), about)
                with suppress(InputError):  # something is in the file's way, so it is kept under another name
                    file.close()

        with saving_if_interrupted("the tuning", lambda: _so_far(trials, history), write_so_far):
            point = _chosen(trials, budget, options.seed, history)
            matches = 2 * len(opponents)
            spent = sum(each.candidates * each.games for each in history)
            most = min(max(int(_FRESH_SHARE * spent), _FEWEST_FRESH), max(options.games // matches, 1))
            games = trials.games_within(budget.left(), [point, trials.middle], most)
            final, initial = trials.final(point, games), trials.final(trials.middle, games)
        gain = final.scores.mean() - initial.scores.mean()
        if trials.is_exact and gain <= TIE:
            point, final = trials.middle, initial
        options.note_if_unused(n=n)
        result = Tuning(
            strategy=distinct_names([name_of(trials.strategy_at(point))])[0],
            values=trials.values_at(point),
            score=float(final.scores.mean()),
            interval=_interval(final.scores, final.variances),
            games=None if trials.is_exact else matches * games,
            initial_score=float(initial.scores.mean()),
            improved=bool(gain > TIE + _reach(final.variances + initial.variances)),
            method="exact" if trials.is_exact else "simulation",
            **game_fields(start),
            first=unusual_first(start),
            openings=int(openings) or None,
            seed=options.seed,
            seconds=stopwatch.seconds(),
            tried=sum(each.candidates for each in history),
            ranges={name: (each.low, each.high) for name, each in ranges.items()},
            against=tuple(
                OpponentScore(
                    strategy=name,
                    score=float(final.scores[at].mean()),
                    interval=_interval(final.scores[at], final.variances[at]),
                    handful=final.handfuls[at],
                )
                for at, name in enumerate(names)
            ),
            rounds=_rounds(history, trials),
        )
        write(result, {"against": names} | some_fields(result, "strategy", "values", "method", "seed", "openings"))
    return result


def _chosen(trials: Trials, budget: Budget, seed: int, history: list[Round]) -> Array:
    """By games, if a bot turns out to sample, or to be too slow for exact scores."""
    point = None
    if trials.is_exact:
        with suppress(MustBeAskedError):
            point = optimise(trials, budget, seed, history)
    if point is None:
        trials.is_exact = False
        history.clear()
        point = optimise(trials, budget, seed, history)
    assert point is not None
    return point


def _so_far(trials: Trials, history: list[Round]) -> str:
    if not history:
        return ""
    point = history[-1].leader if trials.is_exact else history[-1].point
    return f"After round {len(history):,}, the values found give:\n{name_of(trials.strategy_at(point))}"


def _ranges(settings: Settings) -> dict[str, Range]:
    ranges = {name: read_range(name, given) for name, given in settings_in(settings, "a=0:100").items()}
    if not ranges:
        raise InputError("tuning needs a setting and its range, as in --set a=0:100")
    if len(ranges) > MAX_SETTINGS:
        raise TooLargeError(f"tuning takes at most {MAX_SETTINGS} settings, not {len(ranges)}")
    return ranges


def _reach(variances: Array) -> float:
    """Half the 95% interval of the mean of independent scores. Exact ones have no variance."""
    return Z_95 * math.sqrt(variances.sum()) / variances.size


def _interval(scores: Array, variances: Array) -> Interval | None:
    mean, reach = float(scores.mean()), _reach(variances)
    return (max(mean - reach, -1.0), min(mean + reach, 1.0)) if reach else None


def _rounds(history: list[Round], trials: Trials) -> tuple[TuningRound, ...]:
    return tuple(
        TuningRound(
            round=number,
            score=each.score,
            games=None if trials.is_exact else 2 * len(trials.opponents) * each.games,
            values=trials.values_at(each.point),
        )
        for number, each in enumerate(history, 1)
    )
