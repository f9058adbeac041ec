"""A strategy as a stand-alone player: a playable page, or a C header. Both are tables; neither holds a rule."""

from pathlib import Path

from ttt_fast.analysis.playbook import check_exportable
from ttt_fast.errors import check_choice
from ttt_fast.game import Size
from ttt_fast.interrupts import one_question
from ttt_fast.notation.boards import Setting
from ttt_fast.players.loading import Strategy, policies_of
from ttt_fast.storage.paths import PathLike
from ttt_fast.storage.staging import staged_file
from ttt_fast.views.exports.header import c_header
from ttt_fast.views.exports.page import html_page


@one_question()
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
    start = Setting(size, k, first).position()
    check_choice("--to", to, ("c", "html"))
    check_exportable(start)
    (policy,) = policies_of(start, strategy, out=out)
    with staged_file(out, force) as draft:
        draft.write_text((c_header if to == "c" else html_page)(start, policy), encoding="utf-8", errors="replace")
    return Path(out)
