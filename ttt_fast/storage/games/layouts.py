"""From a table in any of the three layouts to batches of games, as the file states them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ttt_fast.errors import InputError
from ttt_fast.game import NO_MOVE, Game
from ttt_fast.storage.games.grouping import GameNumbers, order_of_play, sort_keys
from ttt_fast.storage.games.move_lists import flattened
from ttt_fast.storage.games.table import Chunk, Table, Values
from ttt_fast.storage.games.values import SAYS_MOVER, UNSTATED, Array, Column, Meanings, said_by

_CELLS_AT_ONCE = 1 << 20


class Stated(NamedTuple):
    """Games that have not been checked yet."""

    moves: Array  # [move, game]. See SAYS_MOVER.
    rows: Sequence[Any] | Array
    winner: Array | None = None  # an outcome, DECIDED or UNSTATED
    starter: Array | None = None
    copies: Array | None = None


def stated_games(table: Table, meanings: Meanings) -> Iterator[Stated]:
    layout = table.layout
    wanted = list(dict.fromkeys([*layout.each_move, *layout.roles.values()]))
    chunks = (_Fields(table, meanings, chunk) for part in table.parts for chunk in part(wanted))
    if layout.each_move:
        return map(_from_columns, chunks)
    return map(_from_lists, chunks) if "moves" in layout.roles else _from_rows(table, meanings, chunks)


class _Fields:
    """A chunk, with the means to read it."""

    def __init__(self, table: Table, meanings: Meanings, chunk: Chunk) -> None:
        self.table, self.meanings, (self.rows, self.columns) = table, meanings, chunk
        self.by_role = {role: self.columns[at] for role, at in table.layout.roles.items()}

    def where(self, column: int, row: int) -> str:
        return f"{self.table.where(self.rows[row])}: {self.table.header[column].strip()}"

    def read(self, column: int, kind: Column) -> Array:
        return kind.numbers(self.columns[column], partial(self.where, column))

    def about_the_games(self) -> dict[str, Array]:
        kinds = {"winner": self.meanings.winner, "starter": self.meanings.side, "copies": self.meanings.count}
        return {role: self.read(at, kinds[role]) for role, at in self.table.layout.roles.items() if role in kinds}


def _from_columns(fields: _Fields) -> Stated:
    layout = fields.table.layout
    moves = np.empty((len(layout.each_move), len(fields.rows)), np.int16)
    for into, column, mark in zip(moves, layout.each_move, layout.marks, strict=True):
        into[:] = fields.read(column, fields.meanings.move)
        into |= said_by(mark)
    return Stated(moves, fields.rows, **fields.about_the_games())


def _from_lists(fields: _Fields) -> Stated:
    where = partial(fields.where, fields.table.layout.roles["moves"])
    lengths, by_role = flattened(fields.by_role["moves"], fields.meanings.game.cells, where)
    moves = _moves(by_role, fields.meanings, lambda at: where(int(lengths.cumsum().searchsorted(at, "right"))))
    by_game = _by_game(moves, lengths, fields.meanings.game, fields.table, fields.rows)
    return Stated(by_game, fields.rows, **fields.about_the_games())


def _moves(by_role: dict[str, Values], meanings: Meanings, where: Callable[[int], str]) -> Array:
    if "move" in by_role:
        moves = meanings.move.numbers(by_role["move"], where)
    else:
        moves = meanings.pairs(by_role["row"], by_role["column"], where)
    if "player" in by_role:
        moves |= SAYS_MOVER * (1 + meanings.side.numbers(by_role["player"], where))
    return moves.astype(np.int16)


def _by_game(moves: Array, lengths: Array, game: Game, table: Table, rows: Sequence[Any] | Array) -> Array:
    """[move, game], from all the games' moves end to end."""
    if (longest := lengths.max()) > game.cells:
        raise InputError(
            f"{table.where(rows[int(lengths.argmax())])}: the game has {longest} moves, "
            f"too many for {game.size}: give its --size"
        )
    by_game = np.full((len(lengths), longest), NO_MOVE, np.int16)
    by_game[np.arange(longest) < lengths[:, None]] = moves
    return np.ascontiguousarray(by_game.T)


def _from_rows(table: Table, meanings: Meanings, chunks: Iterator[_Fields]) -> Iterator[Stated]:
    """A game's rows may lie anywhere in the file, so all are read before any game is given."""
    roles, numbers, parts = table.layout.roles, GameNumbers(), defaultdict[str, list[Array]](list)
    for fields in chunks:
        numbers.add(fields.by_role["game"], fields.rows, partial(fields.where, roles["game"]))
        where = partial(fields.where, roles.get("move", roles.get("row", 0)))
        parts["move"].append(_moves(fields.by_role, meanings, where))
        parts["order"].append(sort_keys(fields.by_role.get("order", np.zeros(len(fields.rows)))))
        if "winner" in roles:
            parts["winner"].append(fields.read(roles["winner"], meanings.winner).astype(np.int8))
    if not parts:
        return
    games, lengths, first_rows = numbers.finish()
    order = order_of_play(games, np.concatenate(parts.pop("order")))
    columns = {name: np.concatenate(parts.pop(name))[order] for name in list(parts)}
    done, at_once = 0, _CELLS_AT_ONCE // meanings.game.cells
    for first in range(0, len(lengths), at_once):
        some, rows = lengths[first : first + at_once], first_rows[first : first + at_once]
        held = slice(done, done := done + some.sum())
        winners = _last_stated(columns["winner"][held], some) if "winner" in columns else None
        yield Stated(_by_game(columns["move"][held], some, meanings.game, table, rows), rows, winners)


def _last_stated(winners: Array, lengths: Array) -> Array:
    """A game's winner may be on each of its rows, or on one."""
    last = np.maximum.reduceat(np.where(winners != UNSTATED, np.arange(len(winners)), -1), lengths.cumsum() - lengths)
    return np.append(winners, UNSTATED)[last]
