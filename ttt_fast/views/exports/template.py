"""What both exports do with their templates and tables."""

import re
from importlib.resources import files

from ttt_fast.analysis.playbook import Figures


def filled(template: str, **values: object) -> str:
    """In one pass, so that a value that looks like a field stays as it is."""
    text = files(__package__).joinpath(template).read_text(encoding="utf-8")
    return re.sub(r"@([a-z]+)@", lambda field: str(values[field[1]]), text)


def shared_rows(table: dict[str, Figures]) -> tuple[dict[str, int], list[Figures]]:
    """Few rows differ, so each is kept once, and boards point to it."""
    rows: dict[Figures, int] = {}
    return {board: rows.setdefault(row, len(rows)) for board, row in table.items()}, list(rows)
