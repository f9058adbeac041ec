"""A strategy as a playable web page."""

import json
from html import escape
from typing import Any

from ttt_fast.analysis.audit import audit_policy
from ttt_fast.analysis.playbook import moves_by_board, odds_by_board
from ttt_fast.game.game import lines
from ttt_fast.game.position import SIDES, Position
from ttt_fast.graph.policy import Policy
from ttt_fast.views.exports.template import filled, shared_rows
from ttt_fast.views.losses import different_losses
from ttt_fast.views.wording import one_line

_LOSSES_READ, _LOSSES_SHOWN = 400, 30


def html_page(start: Position, policy: Policy) -> str:
    audit = audit_policy(start, policy, _LOSSES_READ)
    data: dict[str, Any] = {
        "columns": start.game.columns,
        "cells": start.game.cells,
        "first": "XO"[start.first],
        "lines": lines(start.game),
        "moves": shared_rows(moves_by_board(start, policy)),
        "odds": shared_rows(odds_by_board(start, policy)),
        "losses": {side.upper(): different_losses(start.game, getattr(audit, side))[:_LOSSES_SHOWN] for side in SIDES},
        "lossCounts": {
            side.upper(): [(each := getattr(audit, side)).losing_games, each.losing_classes] for side in SIDES
        },
    }
    name = escape(one_line(policy.name))
    return filled(
        "page.html", strategy=name, size=start.game.size, k=start.game.k, data=json.dumps(data, separators=(",", ":"))
    )
