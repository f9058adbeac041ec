"""A strategy as a header for C99 and C++."""

import re

from ttt_fast.analysis.playbook import moves_by_board
from ttt_fast.game import Position
from ttt_fast.graph.positions import Policy
from ttt_fast.views.exports.template import filled, shared_rows
from ttt_fast.views.wording import one_line


def c_header(start: Position, policy: Policy) -> str:
    row_of, rows = shared_rows(moves_by_board(start, policy))
    entries = sorted((int(board.translate(str.maketrans(".XO", "012")), 3), row) for board, row in row_of.items())
    pairs = [f"{{{key},{row}}}," for key, row in entries]
    return filled(
        "player.h",
        # In octal escapes, no name can end the string, or form a trigraph.
        strategy="".join(
            chr(byte) if re.fullmatch(rb"[\w ,.:%()=<>{}-]", bytes([byte])) else f"\\{byte:03o}"
            for byte in one_line(policy.name)[:500].encode(errors="replace")
        ),
        rows=start.game.rows,
        columns=start.game.columns,
        k=start.game.k,
        first="XO"[start.game.first],
        count=len(entries),
        positions="\n".join("    " + "".join(pairs[i : i + 8]) for i in range(0, len(pairs), 8)),
        chances="\n".join("    {" + ",".join(repr(chance).removesuffix(".0") for chance in row) + "}," for row in rows),
    )
