"""Words and numbers that the text, the plots and the exports share, so that they agree. Standard library only."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, zip_longest
from typing import Any

from ttt_fast.errors import counted
from ttt_fast.game import GRAVITY, Cells, Position, rules_text
from ttt_fast.notation.moves import MOST_UNLETTERED_CELLS, cell_name, letter_name
from ttt_fast.results.accuracy import Accuracy
from ttt_fast.results.matches import Comparison, Exact, Simulation, Standing, Sweep, Tournament
from ttt_fast.results.positions import Best, PlayerBlunders, PlyBlunders, Review, SideBlunders
from ttt_fast.results.strategies import Audit, SideAudit, Tuning, sides_of

LONGEST_NAMED = 60  # characters of a board
OUTCOME_NAMES = ("X wins", "draw", "O wins")
VARY_THEM = "--openings N varies them."
ONE_GAME = "neither side has a choice, so every game is the same."
ENDINGS = {"x": "X has won", "draw": "a draw", "o": "O has won"}
_LONGEST_SHARED = 12  # characters that all the names have, and that a short name keeps
_MOST_LEADERS = 4


def game_text(result: Any) -> str:
    """Of a result with a size, a k and a variant."""
    return f"{result.size}, {rules_text(result.k, result.variant)}{_who_is_first(result)}"


def _who_is_first(result: object) -> str:
    return ", O first" if getattr(result, "first", None) == "o" else ""


def one_line(text: str) -> str:
    """Users' text, with nothing in it that a terminal would obey."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def cell_list(cells: Iterable[int], board: str, variant: str | None = None) -> str:
    """`board` is any board of the game, in rows. Under gravity it gives only the cells' columns."""
    if variant == GRAVITY:
        columns = typed_moves(cells, board, variant).split()
        return f"column{'s' * (len(columns) > 1)} {', '.join(columns)}" if columns else ""
    return ", ".join(cell_name(cell, board.count("/") + 1, board.index("/")) for cell in cells)


def move_noun(variant: str | None) -> str:
    return "column" if variant == GRAVITY else "cell"


def move_label(cell: int, board: str, variant: str | None) -> str:
    """Where a heading has the `move_noun`."""
    return typed_moves([cell], board, variant) if variant == GRAVITY else cell_list([cell], board)


def in_order(cells: Iterable[int], board: str, variant: str | None) -> list[int]:
    """As a person would list them: under gravity, from the left."""
    return sorted(cells, key=lambda cell: cell % board.index("/") if variant == GRAVITY else cell)


def typed_moves(cells: Iterable[int], board: str, variant: str | None) -> str:
    """As --moves takes them."""
    columns = board.index("/")
    if variant == GRAVITY:
        return " ".join(str(cell % columns + 1) for cell in cells)
    is_lettered = len(board.replace("/", "")) > MOST_UNLETTERED_CELLS
    return " ".join(letter_name(cell, columns) if is_lettered else str(cell) for cell in cells)


def percent(rate: float, places: int = 2) -> str:
    """Only what is impossible shows as 0%, and only what is certain as 100%."""
    step = 10.0**-places
    if 0 < 100 * rate < step / 2 or 1e-10 < 100 * (1 - rate) < step / 2:
        return f"<{step:.{places}f}%" if rate < 0.5 else f">{100 - step:.{places}f}%"
    return f"{100 * rate:.{places}f}%"


def in_100(margin: float) -> str:
    """A margin that is not 0 never shows as 0."""
    is_tiny = 1e-12 < abs(margin) < 0.01 / 200
    return f"{100 * margin:+.1e}" if is_tiny else f"{100 * margin:+z.2f}"


def span(interval: Sequence[float]) -> str:
    return f"{in_100(interval[0])} to {in_100(interval[1])}"


def short_names(names: Iterable[str], width: int = 60) -> dict[str, str]:
    """In a name wider than `width`, long stretches that all the names share become "...". What differs is never cut."""
    whole = {name: one_line(name) for name in names}
    words = {name: re.findall(r"[^\W\d_]+|[\d.]+|.", text) for name, text in whole.items()}
    shared = set.intersection(*map(set, words.values()))

    def shortened(name: str) -> str:
        short = ""
        for is_shared, run in groupby(words[name], lambda word: word in shared):
            text = "".join(run)
            short += f"{text[:4]}...{text[-5:]}" if is_shared and len(text) > _LONGEST_SHARED else text
        return short

    short = {name: shortened(name) if len(text) > width else text for name, text in whole.items()}
    are_distinct = len(set(short.values())) == len(short)
    return short if are_distinct and len(short) > 1 else whole


def matchup(result: Simulation | Exact) -> str:
    title = f"{one_line(result.x)} (X) against {one_line(result.o)} (O) on {game_text(result)}"
    if result.turn == "o" and not from_board(result.board):
        title += ", O first"
    if isinstance(result, Simulation) and result.openings:
        title += f", with {counted(result.openings, 'random move')} first"
    title += _from_listed_openings(result)
    return title + from_board(result.board)


def _from_listed_openings(result: object) -> str:
    count = getattr(result, "listed_openings", None)
    return f", from {counted(count, 'listed opening')}" if count else ""


def from_board(board: str) -> str:
    """The end of a title."""
    marks = board.count("X") + board.count("O")
    if not marks:
        return ""
    return f", after {counted(marks, 'move')}" if len(board) > LONGEST_NAMED else f", from {board}"


def method_in_words(result: Best) -> str:
    source = one_line(result.source or "")
    return {
        "perfect": "perfect play",
        "play": f"the exact odds when both go on with {source}",
        "against": f"the exact odds of the best replies to {source}",
        "games": f"the games recorded in {source}",
    }[result.method]


def _after_openings(result: Tournament | Comparison | Tuning | Sweep) -> str:
    random_moves = f", after {counted(result.openings, 'random move')}" if result.openings else ""
    return random_moves + _from_listed_openings(result)


def conditions(result: Tournament | Comparison | Tuning, per: str = "") -> str:
    """`per` follows the number of games."""
    how = "exact" if result.games is None else f"{counted(result.games, 'game')}{per}, seed {result.seed}"
    cut_short = ", interrupted" if getattr(result, "interrupted", None) else ""
    return f"{game_text(result)}{_after_openings(result)}: {how}{cut_short}"


def share_text(share: float, places: int = 3) -> str:
    """From 0 to 1, as the files have it. As in `percent`, it shows 0 or 1 only for just that."""
    step = 10.0**-places
    if 0 < share < step / 2 or 1e-12 < 1 - share < step / 2:
        return f"<{step:.{places}f}" if share < 0.5 else f">{1 - step:.{places}f}"
    return f"{share:.{places}f}"


def share_span(interval: Sequence[float]) -> str:
    return " to ".join(f"{end:.3f}" for end in interval)


def points_between(result: Tournament) -> dict[tuple[str, str], float]:
    """The first's points against the second, over both sides, for each two that have met."""
    as_x = {(match.x, match.o): match.rates.x + match.rates.draw / 2 for match in result.matches}
    have_none = {each.strategy for each in result.standings if not each.points}  # as one that is out has
    return {(a, b): (points + 1 - as_x[b, a]) / 2 * (a not in have_none) for (a, b), points in as_x.items() if a != b}


def cannot_be_told_apart(a: Standing, b: Standing) -> bool:
    a_low, a_high = a.points_interval or (a.points, a.points)
    b_low, b_high = b.points_interval or (b.points, b.points)
    return max(a_low, b_low) <= min(a_high, b_high) + 1e-12


def tournament_verdict(result: Tournament) -> str:
    top = result.standings[0]
    names = short_names(each.strategy for each in result.standings)
    leaders = [names[each.strategy] for each in result.standings if cannot_be_told_apart(top, each)]
    if len(result.standings) == 1:
        return f"{leaders[0]} has {share_text(top.points)} points a game."
    if len(leaders) > 1:
        more = f"; and {len(leaders) - _MOST_LEADERS:,} more" if len(leaders) > _MOST_LEADERS else ""
        how_close = "too close to call" if top.interval else "a tie"
        return f"First place is {how_close}: {'; '.join(leaders[:_MOST_LEADERS])}{more}."
    if any(top.strategy in cycle for cycle in result.cycles):
        return f"{leaders[0]} has the most points, but it is in a cycle, so it is not simply the best."
    return f"{leaders[0]} has the most points."


def comparison_verdict(result: Comparison) -> str:
    a, b = one_line(result.a), one_line(result.b)
    if all(match.one_game for match in result.matches):
        winner = {"a": f"{a} does better", "b": f"{b} does better", None: "Neither does better"}[result.better]
        return f"{winner} in the only two games that they ever play."
    if result.better:
        better, worse = (a, b) if result.better == "a" else (b, a)
        return f"{better} is better than {worse}, {'with 95% confidence' if result.games else 'by exact odds'}."
    return f"Too close to call: {a} and {b}." if result.games else f"{a} and {b} are level, by exact odds."


def swept(result: Sweep) -> list[str]:
    """The fields that set the rows apart."""
    boards = [name for name in ("size", "k") if len({getattr(row, name) for row in result.rows}) > 1]
    return [*boards, *result.names] or ["size"]


def sweep_title(result: Sweep) -> str:
    title = f"{one_line(result.x)} (X) against {one_line(result.o)} (O)"
    if "size" not in swept(result):
        title += f" on {result.rows[0].size}"
    if "k" not in swept(result):
        title += f", k={result.rows[0].k}"
    if result.variant:
        title += f", {result.variant}"
    title += _who_is_first(result) + _after_openings(result)
    if not result.games:
        return f"{title}: exact"
    exact = "" if all(row.counts for row in result.rows) else "exact, or else "
    return f"{title}: {exact}{counted(result.games, 'game')} a match, seed {result.seed}"


def finding(name: str, side: SideAudit, is_black_box: bool | None) -> str:
    if side.unbeatable and is_black_box:
        return f"As {name.upper()} it is unbeatable as it answered: with those answers, no game ends in a loss."
    if side.unbeatable:
        return f"As {name.upper()} it is unbeatable: no game that it can play ends in a loss."
    if side.games == 0:
        return f"As {name.upper()} a hunt finished no game in its time. --seconds gives it more."
    if side.unbeatable is None:
        played = counted(side.games or 0, "game")
        return f"As {name.upper()} a hunt found no loss in {played}. That does not prove it unbeatable."
    games = f"{counted(side.losing_games, 'game')} ({side.losing_classes:,} up to symmetry)"
    if side.complete:
        return f"As {name.upper()} it can be beaten, in {games}."
    return f"As {name.upper()} it can be beaten: a hunt found {games} that it loses, by playing {side.games:,}."


def accuracy_title(result: Accuracy) -> str:
    which = {"all": "all that can arise", "random": "from random play", "boards": "as given"}[result.method]
    if result.source:
        which = f"from {one_line(result.source)}"
    seed = "" if result.seed is None else f", seed {result.seed}"
    return f"Accuracy on {game_text(result)}, in {counted(result.positions, 'position')} ({which}){seed}"


def exploitability_text(result: Audit) -> str:
    """Empty if that is not known."""
    gaps = {name: side.exploitability for name, side in sides_of(result).items()}
    by_side = " and ".join(f"{gap:.4g} as {name.upper()}" for name, gap in gaps.items() if gap is not None)
    if result.exploitability is None:
        return by_side and f"Its exploitability is {by_side}."
    return f"Its exploitability is {result.exploitability:.4g}: the mean of {by_side}."


def why_lost(side: SideAudit, fatal: int | None) -> str:
    """Empty if that is not known."""
    if fatal is not None:
        return f"move {fatal + 1} is fatal"
    return "the game is lost from the start" if side.complete and side.fatal_moves else ""


def different_losses(start: Position, side: SideAudit) -> list[tuple[Cells, int | None]]:
    """The examples and their fatal moves, without those that are images of an earlier one."""
    classes: dict[Cells, tuple[Cells, int | None]] = {}
    for moves, fatal in zip_longest(side.examples, side.fatal_moves or ()):
        classes.setdefault(min(tuple(image[cell] for cell in moves) for image in start.symmetries), (moves, fatal))
    return list(classes.values())


def board_before(result: Review, index: int) -> str:
    """The board on which that move was played."""
    marks, columns = list(result.board), result.board.index("/")
    for move in result.moves[index:]:
        marks[move.cell + move.cell // columns] = "."
    return "".join(marks)


def review_title(result: Review) -> str:
    length = f"{counted(len(result.moves), 'move')} on {game_text(result)}"
    if result.x is None or result.o is None:
        return f"A game of {length}"
    return f"Game {result.game}, {one_line(result.x)} (X) against {one_line(result.o)} (O), {length}"


def review_verdict(result: Review) -> str:
    moves = result.moves
    settled = len(moves)  # from this move on, every one is proved to change nothing
    while settled and moves[settled - 1].blunder is False:
        settled -= 1
    if not settled:
        return "No move was a blunder."
    move = moves[settled - 1]
    named = f"move {settled}, {move.player.upper()} at {cell_list([move.cell], result.board, result.variant)}"
    if move.blunder:
        return f"It was decided by {named}, which turned a {move.before} into a {move.after}."
    proved = (
        "No blunder is proved."
        if result.decisive is None
        else f"The last proved blunder is move {result.decisive + 1}."
    )
    if not move.after:
        return proved
    since = f"After {named}, it is a proved {move.after} for {move.player.upper()}"
    return f"{proved} {since}; whether another move did better is not settled."


def blunder_rate(counts: SideBlunders | PlyBlunders | PlayerBlunders) -> str:
    low, high = (
        percent(count / max(counts.moves, 1)) for count in (counts.blunders, counts.blunders + counts.unsettled)
    )
    return f"{low} to {high}" if counts.unsettled else low
