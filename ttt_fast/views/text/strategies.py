"""Answers about strategies, as text: an audit, the lists that a search found, and the rule language in brief."""

from ttt_fast.errors import counted, printable
from ttt_fast.game import Cells, Position
from ttt_fast.notation.moves import MOST_UNLETTERED_CELLS
from ttt_fast.results.fields import is_long
from ttt_fast.results.goals import IN_WORDS
from ttt_fast.results.strategies import Audit, Search, SideAudit, Strategies, Tuning, sides_of, start_of
from ttt_fast.views.text.layout import Lines, numbered_grid, side_by_side, table, table_of_columns
from ttt_fast.views.wording import (
    VARY_THEM,
    cell_list,
    conditions,
    different_losses,
    exploitability_text,
    finding,
    from_board,
    game_text,
    in_100,
    in_order,
    one_line,
    percent,
    span,
    typed_moves,
    why_lost,
)

_MOST_DRAWN = 3


def audit_text(result: Audit) -> Lines:
    start = start_of(result)
    caveat = ": this audit holds for the bot as it answered" if result.black_box else ""
    yield f"{one_line(result.strategy)} on {game_text(result)}{from_board(str(start))}{caveat}"
    if result.why_incomplete:
        unproved = [name.upper() for name, side in sides_of(result).items() if not side.complete]
        which = f" as {unproved[0]}" if len(unproved) < len(sides_of(result)) else ""
        yield f"Nothing can be proved of it{which}, since {result.why_incomplete}."
    if result.assumes:
        yield f"This assumes that {result.assumes}."
    if words := exploitability_text(result):
        yield f"{words} That is what a best response gains over the game's value, where a win is 1 and a loss -1."
    for name, side in sides_of(result).items():
        yield from ["", finding(name, side, result.black_box), *_losses(start, side)]


def _losses(start: Position, side: SideAudit) -> Lines:
    def named(cells: Cells) -> str:
        return cell_list(in_order(cells, str(start), start.game.variant), str(start), start.game.variant)

    if side.worst_case_loss:
        worst = side.worst_case_fraction
        how_often = f"{percent(side.worst_case_loss)} of the time"
        fraction = "" if worst in (None, 1) or is_long(worst) else f" ({worst})"
        yield f"An opponent who knows it and plays only to win beats it {how_often}{fraction}."
    is_small = start.game.cells <= MOST_UNLETTERED_CELLS
    for moves, fatal in different_losses(start, side)[: _MOST_DRAWN if is_small else 1]:
        heading = f"A loss in {counted(len(moves), 'move')}"
        why = why_lost(side, fatal)
        if why:
            heading += f"; {why}"
        if is_small and fatal is not None:
            heading += ", marked !"
        yield from ["", heading]
        yield from _replay(start, moves, fatal) if is_small else _numbered(start, moves)
    if side.mistakes and side.mistake_count:
        more = "; --limit lists more" if side.mistake_count > len(side.mistakes) else ""
        yield from ["", f"It can throw the game away in {counted(side.mistake_count, 'position')}{more}."]
        yield from table(
            ["board", "may play", "safe moves"],
            ([at.board, named(at.plays), named(at.safe)] for at in side.mistakes),
        )


def _numbered(start: Position, moves: Cells) -> list[str]:
    """The last position, with each mark's place in the order of moves."""
    typed = typed_moves(moves, str(start), start.game.variant)
    listed = f"The columns: {typed}" if start.game.has_gravity else f"The moves: {cell_list(moves, str(start))}"
    return [*numbered_grid(str(start), start.game.variant, start.turn, moves), listed]


def _replay(position: Position, moves: Cells, fatal: int | None) -> list[str]:
    frames = []
    for number, cell in enumerate(moves):
        sign = "!" if number == fatal else " "
        typed = f"col {cell % position.game.columns + 1}" if position.game.has_gravity else cell
        title = f"{'XO'[position.mover]} {typed}{sign}".rstrip()
        position = position.play(cell)
        marks = [mark + (sign if at == cell else " ") for at, mark in enumerate(position.flat)]
        columns = position.game.columns
        frames.append([title, *("".join(marks[i : i + columns]) for i in range(0, len(marks), columns))])
        if position.game.has_gravity:
            frames[-1].append(" ".join(str(column + 1) for column in range(columns)))
    return side_by_side(frames)


def search_text(result: Search) -> Lines:
    searched = result.searched
    sides = "as X and as O" if searched.side == "both" else f"as {searched.side.upper()}"
    if result.games:
        yield from _evolved(result, sides)
        return
    if result.variant:
        yield game_text(result)
    if result.against is not None:
        yield f"The strongest lists against {one_line(result.against)}, {sides}, by {IN_WORDS[result.goal or '']}"
        rows = ([f"{100 * (each.score or 0):+.4f}", each.size, each.rules] for each in result.strategies)
        yield from ["", *table(["in 100 games", "size", "rules"], rows), ""]
        yield f"No player of any kind can pass {100 * (result.best_possible or 0):+.4f}."
    elif result.strategies:
        yield from [f"The smallest lists that never lose {sides} have size {result.strategies[0].size}:", ""]
        yield from (f"  {each.rules}" for each in result.strategies)
    else:
        yield (
            f"No list up to size {searched.max_size} is unbeatable {sides}. "
            "A larger --max-size or --item-size may find one."
        )
    whole = "" if searched.item_size == searched.max_size else f" whose items are no larger than {searched.item_size}"
    yield from ["", f"Covered: every list up to size {searched.max_size}{whole}, of {', '.join(searched.rules)}."]
    yield (
        f"That is {counted(searched.items, 'different item')}; {counted(searched.lists, 'list was', 'lists were')} "
        "weighed, and the rest ruled out by their beginnings."
    )
    yield "Lists that play alike are shown once."


def _evolved(result: Search, sides: str) -> Lines:
    searched = result.searched
    yield f"The strongest list found against {one_line(result.against or '')} is: {result.strategies[0].rules}"
    yield f"On {game_text(result)}, {sides}, by {IN_WORDS[result.goal or '']}; seed {result.seed}"
    rows = ([in_100(each.score or 0), span(each.interval or ()), each.size, each.rules] for each in result.strategies)
    yield from ["", *table(["in 100 games", "95% interval", "size", "rules"], rows), ""]
    fresh = counted(result.games or 0, "fresh game")
    yield f"The order is the search's. Each score is from {fresh}, which had no part in it."
    yield f"It tried {counted(searched.lists, 'list')} of up to size {searched.max_size}. A stronger one may exist."


def tuning_text(result: Tuning) -> Lines:
    if result.improved:
        yield "The values found give:"
    elif result.games:
        yield "Nothing was shown to be better than the middle of the ranges, where it began. It ended with:"
    else:
        yield "Nothing was found that is better than the middle of the ranges, where it began:"
    yield from [printable(result.strategy), ""]
    interval = f" (95% interval {span(result.interval)})" if result.interval else ""
    yield f"It scores {in_100(result.score)} wins minus losses in 100 games{interval}, over both sides."
    if result.improved or result.games:
        yield f"The middle of the ranges scores {in_100(result.initial_score)}."
    fresh = ". Those games had no part in the search" if result.games else ""
    yield from [f"On {conditions(result)}{fresh}.", ""]
    at_an_end = [name for name, value in result.values.items() if value in result.ranges[name] and value]
    rows = ([name, value, "{} to {}".format(*result.ranges[name])] for name, value in result.values.items())
    yield from [*table(["setting", "value", "range"], rows), ""]
    opponents = {
        "against": [one_line(each.strategy) for each in result.against],
        "score": [in_100(each.score) for each in result.against],
        "95% interval": [span(each.interval) for each in result.against if each.interval],
    }
    yield from [*table_of_columns(opponents), ""]
    rounds = counted(len(result.rounds), "round")
    yield f"It tried {result.tried:,} sets of values in {rounds} and {result.seconds:.1f} s. Better ones may exist."
    if at_an_end:
        yield f"At an end of its range, where a wider one may do better: {', '.join(at_an_end)}."
    if any(each.handful for each in result.against):
        yield f"The players repeated a handful of games, so the values may suit only those. {VARY_THEM}"


def strategies_text(result: Strategies) -> Lines:
    rules = result.rules + result.look_ahead
    offers = ([rule.name, f"{rule.offers} (3x3 only)" if rule.only_3x3 else rule.offers] for rule in rules)
    named = ([each.name, each.origin, each.rules] for each in result.strategies)
    forms = [
        ("a, b, c", "what the first rule that offers anything offers; {a, b} groups a list"),
        ("a(b)", "what a offers among what b offers"),
        ("not(a)", "the cells that a does not offer"),
        ("gt>1: a", "a, at those moves of the game (gt) or of the mover's own (lt)"),
        ("10%: a", "a, with that chance"),
        ("4", "that cell"),
        ("score[mine2=9 .XX*=5 4=1]", "the highest by weights for lines (mineN, theirsN), shapes and cells"),
        ("a, bot.py:choose", "what a offers, and else the bot's move"),
    ]
    yield from [*table(["rule", "offers, among the cells that it is given"], offers), ""]
    yield from [*table(["form", "offers"], forms), "", *table(["strategy", "origin", "rules"], named), ""]
    yield "A strategy can also be @FILE (rule text), bot.py:function, run:COMMAND or games:PATH (recorded games)."
