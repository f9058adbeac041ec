"""A tournament's standings and cross table, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ttt_fast.views.names import short_names
from ttt_fast.views.text.layout import Lines, table
from ttt_fast.views.verdicts import cannot_be_told_apart, in_100, setting, span, tournament_verdict
from ttt_fast.views.wording import ONE_GAME, counted, one_line

if TYPE_CHECKING:
    from ttt_fast.analysis.tournament import Tournament

_MOST_CROSSED, _MOST_CYCLES = 16, 3


def tournament_text(result: Tournament) -> Lines:
    yield from [tournament_verdict(result), f"A tournament on {setting(result, ' a match')}", ""]
    yield from [*_standings(result), "", *_key(result), ""]
    for cycle in result.cycles[:_MOST_CYCLES]:
        first, *others = map(one_line, cycle)
        yield f"A cycle: [{first}] beats " + ", which beats ".join(f"[{name}]" for name in (*others, first)) + "."
    if result.cycles:
        more = f" --json lists {len(result.cycles):,} cycles." * (len(result.cycles) > _MOST_CYCLES)
        yield from [f"No ranking is true of a cycle, and neither is Elo.{more}", ""]
    if repeats := sum(bool(match.one_game) and match.x != match.o for match in result.matches):
        yield from [f"In {counted(repeats, 'match', 'matches')}, {ONE_GAME}", ""]
    yield from _cross_table(result)


def _standings(result: Tournament) -> list[str]:
    standings, others = result.standings, len(result.standings) - 1
    close = [False, *map(cannot_be_told_apart, standings, standings[1:]), False]
    sign = "~" if result.games else "="
    columns = {
        "rank": [f"{sign * (close[at] or close[at + 1])}{at + 1}" for at in range(len(standings))],
        "score": [in_100(each.score) for each in standings],
        "95% interval": [span(each.interval) for each in standings if each.interval],
        "v. others": [
            in_100(each.score * (others + 1) / others) for each in standings if others and not result.against
        ],
        "Elo": [f"{round(each.elo):+}" for each in standings],
        "Nash": [f"{100 * each.nash:.1f}%" for each in standings if each.nash is not None],
        "strategy": [one_line(each.strategy) for each in standings],
    }
    columns = {name: cells for name, cells in columns.items() if cells}
    return table(list(columns), zip(*columns.values(), strict=True))


def _key(result: Tournament) -> Lines:
    if result.against:
        opponents = "; ".join(map(one_line, result.against))
        yield f"The score is wins minus losses in 100 games, over both sides, against {opponents}."
        yield "Elo is 0 for the mean of those opponents."
    else:
        yield "The score is wins minus losses in 100 games, over both sides and all entrants. Self-play counts as 0."
        yield "'v. others' leaves self-play out. Nash is the weight in a mixture of entrants that none of them beats."
    if any(map(cannot_be_told_apart, result.standings, result.standings[1:])):
        yield "~ marks a rank that is too close to its neighbour's to call." if result.games else "= marks a tie."


def _cross_table(result: Tournament) -> Lines:
    ranked = [each.strategy for each in result.standings]
    names = list(dict.fromkeys([*ranked[:_MOST_CROSSED], *(result.against or ())[:_MOST_CROSSED]]))
    shown, short = set(names), short_names(names, 24)
    rates = {(match.x, match.o): match.rates for match in result.matches if match.x in shown and match.o in shown}
    if len(rates) < len(result.matches):
        yield f"--json and --out have all {len(result.matches):,} matches. Among the first {_MOST_CROSSED}:"

    def cell(x: str, o: str) -> str:
        return "/".join(f"{100 * rate:.1f}" for rate in rates.get((x, o), ()))

    if result.against:
        yield "The entrant's wins / draws / losses, in %."
        pairs = [(name, other) for name in ranked[:_MOST_CROSSED] for other in result.against[:_MOST_CROSSED]]
        rows = ([short[a], short[b], cell(a, b), "/".join(cell(b, a).split("/")[::-1])] for a, b in pairs)
        yield from table(["entrant", "opponent", "as X", "as O"], rows)
    else:
        yield "X wins / draws / O wins, in %. A row's strategy plays X, and the column's, by its rank, plays O."
        rows = ([str(rank), short[x], *(cell(x, o) for o in names)] for rank, x in enumerate(names, 1))
        yield from table(["", "", *map(str, range(1, len(names) + 1))], rows)
    if widest := max((high - low for match in result.matches for low, high in match.intervals or ()), default=0):
        yield f"No rate's 95% interval is wider than {100 * widest:.2f} points; --json has each."
