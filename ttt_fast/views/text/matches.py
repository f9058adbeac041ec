"""Matches as text: one alone, a sweep, a comparison and a tournament."""

from collections.abc import Sequence
from itertools import pairwise

from ttt_fast.errors import counted
from ttt_fast.game import GRAVITY
from ttt_fast.results.fields import is_long
from ttt_fast.results.matches import Comparison, Exact, Pairing, PlayerRecord, Row, Simulation, Sweep, Tournament
from ttt_fast.views.ratings import opening_ratings
from ttt_fast.views.text.layout import (
    Lines,
    interval_text,
    rate_cells,
    rate_headers,
    rates_table,
    ratings_grid,
    table,
    table_of_columns,
)
from ttt_fast.views.wording import (
    ONE_GAME,
    OUTCOME_NAMES,
    VARY_THEM,
    cannot_be_told_apart,
    cell_list,
    comparison_verdict,
    conditions,
    in_100,
    in_order,
    matchup,
    move_noun,
    one_line,
    percent,
    points_between,
    share_span,
    share_text,
    short_names,
    span,
    sweep_title,
    swept,
    tournament_verdict,
)

_MOST_OPENINGS_NAMED = 12
_MOST_CROSSED = 16
_MOST_CYCLES = 3


def simulation_text(result: Simulation, goal: str) -> Lines:
    speed = f"{result.seconds:.2f} s ({result.games / result.seconds:,.0f} a second)"
    yield from [matchup(result), f"{counted(result.games, 'game')} in {speed}, seed {result.seed}", ""]
    outcomes = zip(OUTCOME_NAMES, result.counts, result.rates, result.intervals, strict=True)
    rows = ([name, f"{count:,}", percent(rate, 3), interval_text(ends, 3)] for name, count, rate, ends in outcomes)
    yield from table(["", "games", "rate", "95% interval"], rows)
    if result.one_game:
        yield from ["", f"Here {ONE_GAME} {VARY_THEM}"]
    elif result.handful:
        yield from ["", f"The first games were only {_different(result.handful)}. {VARY_THEM}"]
    if result.distinct is not None:
        yield from ["", counted(result.distinct, "different game")]
    yield from _groups(result, goal, pooled=bool(result.symmetric))
    if result.players:
        yield from ["", *_fault_table(result.players, is_exact=False), *_faults(result.players)]


def _fault_columns(players: Sequence[PlayerRecord], is_exact: bool) -> dict[str, list[str]]:
    return {
        "forfeits": [percent(each.forfeits) if is_exact else f"{each.forfeits:,}" for each in players],
        "ms a move": [
            "" if each.seconds_per_move is None else f"{1000 * each.seconds_per_move:,.3f}" for each in players
        ],
    }


def _fault_table(players: Sequence[PlayerRecord], is_exact: bool) -> list[str]:
    names = [one_line(each.strategy) for each in players]
    return table_of_columns(_fault_columns(players, is_exact) | {"strategy": names})


def _faults(players: Sequence[PlayerRecord]) -> list[str]:
    """After an empty line, if there are any."""
    lines = {f"  {one_line(each.strategy)}: {one_line(each.fault)}": None for each in players if each.fault}
    return ["", "First faults:", *lines] if lines else []


def _different(handful: int) -> str:
    return f"{counted(handful, 'different one')}, with mirror images counted as one"


def _repeats(matches: Sequence[Pairing | Row], advice: str) -> Lines:
    one_game = sum(bool(match.one_game) for match in matches)
    handfuls = sum(bool(match.handful and not match.one_game) for match in matches)
    if one_game:
        yield f"In {counted(one_game, 'match', 'matches')}, {ONE_GAME} {advice}"
    if handfuls:
        yield f"In {counted(handfuls, 'match', 'matches')}, the players repeated a handful of games. {advice}"


def exact_text(result: Exact, goal: str) -> Lines:
    fractions = ("too long to show: see --json",) * 3 if is_long(result.fractions) else result.fractions or ("",) * 3
    rows = zip(OUTCOME_NAMES, (percent(rate, 4) for rate in result.rates), fractions, strict=True)
    yield from [matchup(result), "", *table(["", "chance", "exactly" if result.fractions else ""], rows)]
    yield from _groups(result, goal)


def _groups(result: Simulation | Exact, goal: str, pooled: bool = False) -> Lines:
    if not result.groups:
        return
    if result.groups[0].cell is None:
        yield from ["", *rates_table(result.groups, result.board, result.variant)]
        yield from ["", f"The mean length is {result.mean_length:.2f} moves, counting both sides'."]
        return
    ratings = opening_ratings(result, goal, pooled)
    named = cell_list(
        in_order(ratings.best or ratings.close, result.board, result.variant), result.board, result.variant
    )
    if ratings.best:
        leaders = f"Best: {named}"
    elif len(ratings.close) <= _MOST_OPENINGS_NAMED:
        leaders = f"Too close to call: {named}"
    else:
        leaders = f"Too close to call: {len(ratings.close)} {move_noun(result.variant)}s, marked ~"
    ranked = sorted(result.groups, key=lambda group: -round(ratings.worths[group.cell or 0], 12))
    yield from ["", f"Openings, ranked by {ratings.ranked_by}. {leaders}", "", *ratings_grid(ratings)]
    yield from ["", *rates_table(ranked, result.board, result.variant)]
    if untried := _untried(result):
        yield f"{counted(untried, 'other opening')} never came up. `ttt best --play STRATEGY` rates every move."


def _untried(result: Simulation | Exact) -> int:
    """How many legal first moves are in no game."""
    top_row = result.board.partition("/")[0]
    return (top_row if result.variant == GRAVITY else result.board).count(".") - len(result.groups or ())


def sweep_text(result: Sweep) -> Lines:
    names = swept(result)

    def values(row: Row) -> list[str]:
        return [one_line(str(getattr(row, name))) for name in names]

    def margin(row: Row) -> float:
        return row.rates.x - row.rates.o

    def at(row: Row) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in zip(names, values(row), strict=True))
        return f"{in_100(margin(row))} at {settings}"

    lowest, highest = at(min(result.rows, key=margin)), at(max(result.rows, key=margin))
    ends = lowest if lowest == highest else f"{lowest} to {highest}"
    sampled = ", as sampled," if result.games else ""
    yield f"X's wins minus losses in 100 games{sampled} are {'from ' if len(result.rows) > 1 else ''}{ends}."
    rows = ([*values(row), *rate_cells(row.rates, row.intervals), in_100(margin(row))] for row in result.rows)
    yield from [sweep_title(result), "", *table([*names, *rate_headers(bool(result.games)), "X minus O"], rows)]
    repeats = list(_repeats([row for row in result.rows if row.counts], VARY_THEM))
    if repeats:
        yield from ["", *repeats]


def comparison_text(result: Comparison) -> Lines:
    as_x, as_o = result.matches
    is_sampled = result.interval[0] < result.interval[1]
    yield from [comparison_verdict(result), f"On {conditions(result)}", ""]
    interval = f" (95% interval {span(result.interval)})" if is_sampled else ""
    yield f"{one_line(result.a)} scores {in_100(result.margin)} wins minus losses in 100 games{interval}."
    yield from [
        "A bot that never moved is out, and has no rating."
        if result.elo is None
        else f"That is {round(result.elo):+} Elo.",
        "",
    ]
    rows = [["as X", *map(percent, as_x.rates)], ["as O", *map(percent, as_o.rates[::-1])]]
    yield from table(["", "wins", "draws", "losses"], rows)
    sides = [side for side, match in zip("XO", result.matches, strict=True) if match.one_game]
    if sides:
        yield from ["", f"As {' and as '.join(sides)}, {ONE_GAME} {VARY_THEM}"]
    for side, match in zip("XO", result.matches, strict=True):
        if match.handful and not match.one_game:
            yield from ["", f"As {side}, the first games were only {_different(match.handful)}. {VARY_THEM}"]
    if result.players:
        yield from ["", *_fault_table(result.players, result.games is None), *_faults(result.players)]
    if is_sampled and result.better:
        yield from ["", "Play stops once the verdict is sure, so quote the interval, and not the margin alone."]


def tournament_text(result: Tournament) -> Lines:
    yield from [tournament_verdict(result), f"A tournament on {conditions(result, ' a match')}"]
    for name, why in (result.why_sampled or {}).items():
        yield f"{one_line(name)} keeps it from being exact, since {one_line(why)}."
    yield from ["", *_standings(result), "", *_key(result), *_faults(_judged(result)), ""]
    for cycle in result.cycles[:_MOST_CYCLES]:
        first, *others = map(one_line, cycle)
        yield f"A cycle: [{first}] beats " + ", which beats ".join(f"[{name}]" for name in (*others, first)) + "."
    if result.cycles:
        more = f" --json lists {len(result.cycles):,} cycles." if len(result.cycles) > _MOST_CYCLES else ""
        yield from [f"No ranking is true of a cycle, and neither is Elo.{more}", ""]
    repeats = list(_repeats([match for match in result.matches if match.x != match.o], VARY_THEM))
    if repeats:
        yield from [*repeats, ""]
    yield from _cross_table(result)


def _judged(result: Tournament) -> list[PlayerRecord]:
    return [each for each in result.standings if isinstance(each, PlayerRecord)]


def _ranks(result: Tournament) -> list[str]:
    ranked = [each for each in result.standings if not getattr(each, "out", False)]
    signs = [""] * len(ranked)
    for at, (higher, lower) in enumerate(pairwise(ranked)):
        if cannot_be_told_apart(higher, lower):
            signs[at] = signs[at + 1] = "~" if result.games else "="
    ranks = [f"{sign}{each.rank}" for sign, each in zip(signs, ranked, strict=True)]
    return ranks + ["out"] * (len(result.standings) - len(ranked))


def _standings(result: Tournament) -> list[str]:
    standings = result.standings
    columns = {
        "rank": _ranks(result),
        "points": [share_text(each.points) for each in standings],
        "95% interval": [share_span(each.points_interval) for each in standings if each.points_interval],
        **{name: [share_text(getattr(each, name)) for each in standings] for name in ("wins", "draws", "losses")},
        "forfeits": [f"{each.forfeits:,}" if result.games else share_text(each.forfeits) for each in _judged(result)],
        "strategy": [one_line(each.strategy) for each in standings],
    }
    return table_of_columns(columns)


def _key(result: Tournament) -> Lines:
    opponents, ranks = "; ".join(map(one_line, result.against or ["the others"])), "".join(_ranks(result))
    if len(result.matches) == 1:
        opponents = "itself"
    yield f"Wins, draws and losses are shares of its games against {opponents}, on both sides."
    yield "Points are wins plus half the draws."
    if _judged(result):
        yield f"Forfeits are the {'number' if result.games else 'share'} of its games that it lost by a fault."
    if "out" in ranks:
        yield "An entrant that never made a move is out, and has no rating."
    if "~" in ranks or "=" in ranks:
        yield "~ marks a rank that is too close to its neighbour's to call." if result.games else "= marks a tie."


def _cross_table(result: Tournament) -> Lines:
    """With the figures that few readers need."""
    standings, points = result.standings[:_MOST_CROSSED], points_between(result)
    ranked = [each.strategy for each in standings]
    opponents = (result.against or ranked)[:_MOST_CROSSED]
    short = short_names([*ranked, *opponents], 24)
    headers = [short[name] for name in opponents] if result.against else [f"#{at + 1}" for at in range(len(ranked))]
    columns = {
        "": [f"#{at + 1}" for at in range(len(ranked)) if not result.against],
        "entrant": [short[name] for name in ranked],
        "Elo": ["" if each.elo is None else f"{round(each.elo):+}" for each in standings],
        "ms a move": _fault_columns(_judged(result)[:_MOST_CROSSED], result.games is None)["ms a move"],
    }
    for header, other in zip(headers, opponents, strict=True):
        cells = [share_text(points[name, other], 2) if name != other else "" for name in ranked]
        columns[f"v. {header}" if result.against else header] = cells
    more = f" These are the first {_MOST_CROSSED}." if len(result.standings) > _MOST_CROSSED else ""
    yield f"Each entrant's points against each opponent. --json has every match, and more ratings.{more}"
    yield from table_of_columns(columns)
