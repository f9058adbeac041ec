"""Who made the moves of recorded games."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ttt_fast.files.games.table import Table, Values
from ttt_fast.files.games.values import UNSTATED, Array, Column, Where
from ttt_fast.game import SIDES


class Players(NamedTuple):
    """Of some games."""

    numbers: Array  # [side, game]: a number from `Names`, or UNSTATED
    opening_moves: Array  # [game]: how many of its first moves were an opening's, and so are nobody's

    def of(self, games: slice | Array) -> "Players":
        return Players(self.numbers[:, games], self.opening_moves[games])


class Names:
    """Numbers the players' names as they first appear."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def _number(self, has_apostrophes: bool, value: Any) -> int:
        name = "" if value is None else str(value).strip().removeprefix("'" * has_apostrophes)
        return self.numbers.setdefault(name, len(self.numbers)) if name else UNSTATED

    def in_column(self, table: Table, values: Values, where: Where) -> Array:
        return Column(partial(self._number, table.has_apostrophes))(values, where)

    def in_footer(self, table: Table, games: int) -> Players:
        """What it says of all of the table's games, if it has one."""
        footer = table.footer or {}
        numbers = np.array([[self._number(False, footer.get(side))] for side in SIDES])
        return Players(np.broadcast_to(numbers, (2, games)), np.broadcast_to(footer.get("openings", 0), games))
