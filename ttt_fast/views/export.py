"""A strategy as a stand-alone player: a playable page, or a C header. Both are tables; neither holds a rule."""

import re
from pathlib import Path

from ttt_fast.api.player_tables import Figures, audits_by_mark, check_exportable, moves_by_board, odds_by_board
from ttt_fast.bots.loading import Strategy, policies_of
from ttt_fast.errors import check_choice
from ttt_fast.files.paths import PathLike
from ttt_fast.files.staging import staged_file
from ttt_fast.game import STANDARD, Position, Size
from ttt_fast.graph.positions import Policy
from ttt_fast.notation.boards import Setting
from ttt_fast.runtime.interrupts import one_question
from ttt_fast.views.page import page_html
from ttt_fast.views.templates import filled
from ttt_fast.views.wording import different_losses, one_line

_LOSSES_SHOWN = 30


@one_question()
def export(
    strategy: Strategy,
    *,
    to: str,
    out: PathLike,
    size: Size | None = None,
    k: int | None = None,
    variant: str | None = None,
    first: str | None = None,
    force: bool = False,
) -> Path:
    """Writes a strategy to `out` as one "html" page or one "c" header, on a board of at most 12 cells."""
    start = Setting(size, k, first, variant).position()
    check_choice("--to", to, ("c", "html"))
    check_exportable(start)
    (policy,) = policies_of(start, strategy, out=out)
    with staged_file(out, force) as draft:
        text = _c_header(start, policy) if to == "c" else _html_page(start, policy)
        draft.write_text(text, encoding="utf-8", errors="replace")
    return Path(out)


def _c_header(start: Position, policy: Policy) -> str:
    row_of, rows = _shared_rows(moves_by_board(start, policy))
    entries = sorted((int(board.translate(str.maketrans(".XO", "012")), 3), row) for board, row in row_of.items())
    pairs = [f"{{{key},{row}}}," for key, row in entries]
    chances = [",".join(repr(chance).removesuffix(".0") for chance in row) for row in rows]
    fields = {
        "strategy": _c_string(one_line(policy.name)[:500]),
        "rows": start.game.rows,
        "columns": start.game.columns,
        "k": start.game.k,
        "variant": start.game.variant or STANDARD,
        "first": "XO"[start.game.first],
        "count": len(entries),
        "positions": "\n".join("    " + "".join(pairs[i : i + 8]) for i in range(0, len(pairs), 8)),
        "chances": "\n".join("    {" + row + "}," for row in chances),
    }
    return filled("player.h", fields)


def _c_string(text: str) -> str:
    """In octal escapes, no text can end the string, or form a trigraph."""
    return re.sub(rb"[^\w ,.:%()=<>{}-]", lambda byte: b"\\%03o" % ord(byte[0]), text.encode(errors="replace")).decode()


def _html_page(start: Position, policy: Policy) -> str:
    audits = audits_by_mark(start, policy)
    data = {
        "opponents": [one_line(policy.name)],
        "moves": _shared_rows(moves_by_board(start, policy)),
        "odds": _shared_rows(odds_by_board(start, policy)),
        "losses": {mark: different_losses(start, side)[:_LOSSES_SHOWN] for mark, side in audits.items()},
        "lossCounts": {mark: [side.losing_games, side.losing_classes] for mark, side in audits.items()},
    }
    return page_html(start, "exported.js", data)


def _shared_rows(table: dict[str, Figures]) -> tuple[dict[str, int], list[Figures]]:
    """Few rows differ, so each is kept once, and boards point to it."""
    rows: dict[Figures, int] = {}
    return {board: rows.setdefault(row, len(rows)) for board, row in table.items()}, list(rows)
