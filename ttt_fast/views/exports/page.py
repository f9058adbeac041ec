"""A strategy as a playable web page."""

import json
from html import escape
from typing import Any

from ttt_fast.analysis.auditing.proof import prove
from ttt_fast.analysis.playbook import moves_by_board, odds_by_board
from ttt_fast.game import Assumes, O, Position, X
from ttt_fast.graph.positions import Policy
from ttt_fast.views.exports.template import filled, shared_rows
from ttt_fast.views.losses import different_losses
from ttt_fast.views.wording import one_line

_LOSSES_READ, _LOSSES_SHOWN = 400, 30


def html_page(start: Position, policy: Policy) -> str:
    start.game.require("the page", Assumes.LINES_WIN)
    audits = dict(zip("XO", prove(start, policy, (X, O), _LOSSES_READ), strict=True))
    data: dict[str, Any] = {
        "columns": start.game.columns,
        "cells": start.game.cells,
        "first": "XO"[start.game.first],
        "lines": start.game.lines,
        "moves": shared_rows(moves_by_board(start, policy)),
        "odds": shared_rows(odds_by_board(start, policy)),
        "losses": {mark: different_losses(start.game, side)[:_LOSSES_SHOWN] for mark, side in audits.items()},
        "lossCounts": {mark: [side.losing_games, side.losing_classes] for mark, side in audits.items()},
    }
    name = escape(one_line(policy.name))
    return filled(
        "page.html", strategy=name, size=start.game.size, k=start.game.k, data=json.dumps(data, separators=(",", ":"))
    )
