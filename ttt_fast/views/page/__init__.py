"""The page on which a game is played and reviewed. An export and the server each give it a source of answers."""

import json
from collections.abc import Mapping
from html import escape

from ttt_fast.game import Game, O, Position
from ttt_fast.notation.moves import MOST_UNLETTERED_CELLS
from ttt_fast.notation.stacks import moves_to
from ttt_fast.views.templates import filled, text_of
from ttt_fast.views.wording import typed_moves

_SCRIPTS = ("rules.js", "board.js", "question.js", "state.js", "drawing.js", "controls.js")
_LEAST_GOMOKU_SIDE = 9


def page_html(start: Position, source: str, data: Mapping[str, object]) -> str:
    """One file, which fetches nothing. `source` names the script that answers its questions, and reads `data`."""
    game = start.game
    board = {
        "rows": game.rows,
        "columns": game.columns,
        "first": "XO"[game.first],
        "gravity": game.has_gravity,
        "lineWins": game.line_worth > 0,
        "lines": game.lines,
        "opening": moves_to(start),
        "names": typed_moves(range(game.cells), str(start), game.variant).split(),
        "lettered": game.cells > MOST_UNLETTERED_CELLS and not game.has_gravity,
    }
    as_json = json.dumps({**board, **data}, separators=(",", ":"))
    fields = {
        "name": escape(_name(game)),
        "rules": escape(_rules(game)),
        "style": text_of("page/page.css") + text_of("page/board.css"),
        "data": as_json.replace("<", r"\u003c"),  # so that no text ends the script
        "script": "\n".join(text_of(f"page/{name}") for name in (source, *_SCRIPTS)),
    }
    return filled("page/page.html", fields)


def _name(game: Game) -> str:
    if game.has_gravity:
        return "Connect Four" if game.k == 4 else f"Connect {game.k}"
    is_tic_tac_toe = game.rows == game.columns == game.k == 3
    if game.line_worth < 0:
        return "Misère tic-tac-toe" if is_tic_tac_toe else f"Misère {game.k} in a row"
    if game.k == 5 and min(game.rows, game.columns) >= _LEAST_GOMOKU_SIDE:
        return "Gomoku"
    return "Tic-tac-toe" if is_tic_tac_toe else f"{game.k} in a row"


def _rules(game: Game) -> str:
    falling = ", with marks that fall" if game.has_gravity else ""
    first = " O moves first." if game.first == O else ""
    return f"{game.size}{falling}. {game.k} in a row {'wins' if game.line_worth > 0 else 'loses'}.{first}"
