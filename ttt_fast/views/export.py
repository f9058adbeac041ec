"""A strategy as a stand-alone player: a playable page, or a C header. Both are tables; neither holds a rule."""

import json
import re
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

from ttt_fast.analysis.audit import audit_policy
from ttt_fast.analysis.playbook import Figures, check_exportable, moves_by_board, odds_by_board
from ttt_fast.engine.policies import Strategy, policies_of
from ttt_fast.engine.positions import Policy
from ttt_fast.errors import check_choice
from ttt_fast.game.game import Size, lines
from ttt_fast.game.position import SIDES, Position
from ttt_fast.game.reading import read_position
from ttt_fast.storage.staging import PathLike, staged_file
from ttt_fast.views.figures import different_losses, one_line

_LOSSES_READ, _LOSSES_SHOWN = 400, 30


def export(
    strategy: Strategy,
    *,
    to: str,
    out: PathLike,
    size: Size | None = None,
    k: int | None = None,
    first: str | None = None,
    force: bool = False,
) -> Path:
    """Writes a strategy to `out` as one "html" page or one "c" header, on a board of at most 12 cells."""
    start = read_position(None, size, k, first)
    check_choice("--to", to, ("c", "html"))
    check_exportable(start)
    (policy,) = policies_of(start, strategy)
    with staged_file(out, force) as draft:
        draft.write_text((_header if to == "c" else _page)(start, policy), encoding="utf-8", errors="replace")
    return Path(out)


def _filled(template: str, **values: object) -> str:
    """In one pass, so that a value that looks like a field stays as it is."""
    text = files(__package__).joinpath(template).read_text(encoding="utf-8")
    return re.sub(r"@([a-z]+)@", lambda field: str(values[field[1]]), text)


def _shared(table: dict[str, Figures]) -> tuple[dict[str, int], list[Figures]]:
    """Few rows differ, so each is kept once, and boards point to it."""
    rows: dict[Figures, int] = {}
    return {board: rows.setdefault(row, len(rows)) for board, row in table.items()}, list(rows)


def _header(start: Position, policy: Policy) -> str:
    row_of, rows = _shared(moves_by_board(start, policy))
    entries = sorted((int(board.translate(str.maketrans(".XO", "012")), 3), row) for board, row in row_of.items())
    pairs = [f"{{{key},{row}}}," for key, row in entries]
    return _filled(
        "player.h",
        # In octal escapes, no name can end the string, or form a trigraph.
        strategy="".join(
            chr(byte) if re.fullmatch(rb"[\w ,.:%()=<>{}-]", bytes([byte])) else f"\\{byte:03o}"
            for byte in one_line(policy.name)[:500].encode(errors="replace")
        ),
        rows=start.game.rows,
        columns=start.game.columns,
        k=start.game.k,
        first="XO"[start.first],
        count=len(entries),
        positions="\n".join("    " + "".join(pairs[i : i + 8]) for i in range(0, len(pairs), 8)),
        chances="\n".join("    {" + ",".join(repr(chance).removesuffix(".0") for chance in row) + "}," for row in rows),
    )


def _page(start: Position, policy: Policy) -> str:
    audit = audit_policy(start, policy, _LOSSES_READ)
    data: dict[str, Any] = {
        "columns": start.game.columns,
        "cells": start.game.cells,
        "first": "XO"[start.first],
        "lines": lines(start.game),
        "moves": _shared(moves_by_board(start, policy)),
        "odds": _shared(odds_by_board(start, policy)),
        "losses": {side.upper(): different_losses(start.game, getattr(audit, side))[:_LOSSES_SHOWN] for side in SIDES},
        "lossCounts": {
            side.upper(): [(each := getattr(audit, side)).losing_games, each.losing_classes] for side in SIDES
        },
    }
    name = escape(one_line(policy.name))
    return _filled(
        "page.html", strategy=name, size=start.game.size, k=start.game.k, data=json.dumps(data, separators=(",", ":"))
    )
