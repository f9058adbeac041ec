"""Finds the matches in which neither side ever has a choice, so that every game is the same."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ttt_fast.errors import MustBeAskedError
from ttt_fast.game import Cells, Position
from ttt_fast.graph.positions import Positions
from ttt_fast.players.player import Player
from ttt_fast.players.tabulation import FEW_GAMES, FEW_PLACES


def is_worth_checking(start: Position, match: Sequence[Player], games: int, openings: Sequence[Cells]) -> bool:
    """A bot would be asked about each move many times, which a few long games are not worth."""
    is_cheap = games >= FEW_GAMES or len(start.open_cells) <= FEW_PLACES or all(each.compiled for each in match)
    return is_cheap and not openings


def are_one_game(start: Position, matches: Sequence[Sequence[Player]]) -> list[bool]:
    """Each match is X's player and O's."""

    @cache
    def only_move(player: Player, position: Position) -> int | None:
        try:
            moves = np.flatnonzero(player.policy_by_board().weights(Positions.of(start, position), np.int64))
        except MustBeAskedError:
            return None
        return position.open_cells[moves[0]] if len(moves) == 1 else None

    def is_one_game(match: Sequence[Player]) -> bool:
        position = start
        while not position.result:
            if (cell := only_move(match[position.mover], position)) is None:
                return False
            position = position.play(cell)
        return True

    return list(map(is_one_game, matches))
