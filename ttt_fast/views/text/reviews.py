"""The review of a game, or of many, as text."""

from ttt_fast.errors import counted
from ttt_fast.game import SIDES
from ttt_fast.results.positions import Blunders, PlayerBlunders, Review, ReviewedMove
from ttt_fast.views.text.layout import Lines, numbered_grid, table
from ttt_fast.views.wording import (
    ENDINGS,
    blunder_rate,
    board_before,
    game_text,
    one_line,
    review_title,
    review_verdict,
    typed_moves,
)

_MOST_BETTER = 6
_VERDICTS = {True: "blunder", False: "", None: "unsettled"}


def review_text(result: Review | Blunders) -> Lines:
    return _game_text(result) if isinstance(result, Review) else _blunders_text(result)


def _game_text(result: Review) -> Lines:
    def typed(*cells: int) -> str:
        return typed_moves(cells, result.board, result.variant)

    def better(move: ReviewedMove) -> str:
        cells = move.better or ()
        return typed(*cells[:_MOST_BETTER]) + (" ..." if len(cells) > _MOST_BETTER else "")

    ending = ENDINGS[result.result] if result.result else "it stops before the end"
    yield f"{review_title(result)}: {ending}"
    cells, first = [move.cell for move in result.moves], result.moves[0].player
    yield from [
        review_verdict(result),
        "",
        *numbered_grid(board_before(result, 0), result.variant, first, cells, result.completed_line or ()),
        "",
    ]
    rows = [
        [
            number,
            move.player.upper(),
            typed(move.cell),
            move.before or "?",
            move.after or "?",
            "opening" if move.opening else _VERDICTS[move.blunder],
            better(move),
        ]
        for number, move in enumerate(result.moves, 1)
    ]
    yield from table(["move", "by", "played", "before", "after", "verdict", "better"], rows)
    yield "Values are for the move's player, under perfect play."
    if any(move.blunder is None for move in result.moves):
        yield "A ? is not proved either way. More --seconds may settle some."
    for number, move in enumerate(result.moves, 1):
        if move.continuation:
            why = "misses this win" if move.before == "win" else "loses like this"
            yield f"Move {number} {why}: {typed(*move.continuation)}"
    if result.decisive is not None:
        move = result.moves[result.decisive]
        shown = numbered_grid(
            board_before(result, result.decisive),
            result.variant,
            move.player,
            move.continuation or (),
            first_number=result.decisive + 1,
        )
        yield from ["", f"That line of play, from move {result.decisive + 1}:", "", *shown]


def _players_table(players: dict[str, PlayerBlunders]) -> list[str]:
    rows = (
        [
            f"{each.moves:,}",
            f"{each.blunders:,}",
            f"{each.unsettled:,}",
            blunder_rate(each) if each.moves else "",
            each.worst_game or "",
            one_line(name),
        ]
        for name, each in players.items()
    )
    return table(["moves", "blunders", "unsettled", "rate", "worst game", "player"], rows)


def _blunders_text(result: Blunders) -> Lines:
    how = "exact" if result.method == "exact" else "by search"
    yield f"Blunders in the {counted(result.games, 'game')} of {one_line(result.source)}, on {game_text(result)}: {how}"
    for name, side in zip(SIDES, (result.x, result.o), strict=True):
        unsettled = f", and {side.unsettled:,} unsettled" if side.unsettled else ""
        found = f"{counted(side.blunders, 'blunder')} in {counted(side.moves, 'move')}{unsettled}"
        yield f"{name.upper()}: {found} ({blunder_rate(side)})"
    if result.players:
        yield from ["", *_players_table(result.players), "--player NAME shows that player's worst game."]
    rows = sorted(
        (each.ply, name.upper(), f"{each.moves:,}", f"{each.blunders:,}", f"{each.unsettled:,}", blunder_rate(each))
        for name in SIDES
        for each in getattr(result, name).by_ply
    )
    yield from ["", *table(["ply", "by", "moves", "blunders", "unsettled", "rate"], rows)]
    yield "A blunder is a move that is proved to make its player's value worse, under perfect play."
    if result.x.unsettled or result.o.unsettled:
        yield "An unsettled move may be one too, so a rate has two bounds. More --seconds may narrow them."
