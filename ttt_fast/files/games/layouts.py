"""From a table in any of the three layouts to batches of games, as the file states them."""

import ast
import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ttt_fast.errors import InputError, quoted
from ttt_fast.files.games.players import Names, Players
from ttt_fast.files.games.table import Chunk, Table, Values, listed, roles_of_a_move
from ttt_fast.files.games.values import SAYS_MOVER, UNSTATED, Array, ValueReader, Where, as_array, plies_in, said_by
from ttt_fast.files.parquet import integers_in
from ttt_fast.game import NO_MOVE, SIDES, Game, Position
from ttt_fast.notation.moves import COLUMN_0, dropped, has_column_0, move_texts

_CELLS_AT_ONCE = 1 << 20
_MOST_CELLS_FOR_DIGITS = 9


class UncheckedGames(NamedTuple):
    """Games that have not been checked yet."""

    moves: Array  # [move, game]. See SAYS_MOVER.
    rows: Sequence[Any] | Array
    winners: Array | None = None  # an outcome, DECIDED or UNSTATED
    starters: Array | None = None
    counts: Array | None = None
    players: Players | None = None  # if columns say who they were


def unchecked_games(table: Table, reader: ValueReader, names: Names | None) -> Iterator[UncheckedGames]:
    """The players are read only if there are `names` to number them."""
    layout = table.layout
    wanted = list(dict.fromkeys([*layout.each_move, *layout.roles.values()]))
    chunks = (_RowFields(table, reader, names, chunk) for part in table.parts for chunk in part(wanted))
    if layout.each_move:
        return map(_from_columns, chunks)
    return map(_from_lists, chunks) if "moves" in layout.roles else _from_rows(table, reader, chunks)


class _RowFields:
    """A chunk, with the means to read it."""

    def __init__(self, table: Table, reader: ValueReader, names: Names | None, chunk: Chunk) -> None:
        self.table, self.reader, self._names, self.roles = table, reader, names, table.layout.roles
        self.rows, self.columns = chunk
        self.by_role = {role: self.columns[at] for role, at in self.roles.items()}

    def where(self, column: int) -> Where:
        return lambda row: f"{self.table.where(self.rows[row])}: {self.table.header[column].strip()}"

    def read(self, role: str, meaning: Callable[[Values, Where], Array]) -> Array | None:
        return meaning(self.by_role[role], self.where(self.roles[role])) if role in self.roles else None

    def stated(self, moves: Array) -> UncheckedGames:
        """Where each row is a game."""
        winners = self.read("winner", self.reader.winners)
        starters, counts = self.read("first", self.reader.sides), self.read("count", self.reader.counts)
        return UncheckedGames(moves, self.rows, winners, starters, counts, self._players())

    def _players(self) -> Players | None:
        if self._names is None:
            return None
        players = self._names.in_footer(self.table, len(self.rows))
        if "x" in self.roles:
            named = [self.read(side, partial(self._names.in_column, self.table)) for side in SIDES]
            players = players._replace(numbers=np.array(named))
        opening_moves = self.read("opening", self.reader.wholes)
        return players if opening_moves is None else players._replace(opening_moves=opening_moves.clip(0))


def _from_columns(fields: _RowFields) -> UncheckedGames:
    layout = fields.table.layout
    moves = np.empty((len(layout.each_move), len(fields.rows)), np.int16)
    for into, column, mark in zip(moves, layout.each_move, layout.marks, strict=True):
        into[:] = fields.reader.moves(fields.columns[column], fields.where(column))
        into |= said_by(mark)
    return fields.stated(moves)


def _from_lists(fields: _RowFields) -> UncheckedGames:
    """A game is text, a list, or a list of objects with the columns of a move."""
    values, where, game = fields.by_role["moves"], fields.where(fields.roles["moves"]), fields.reader.game
    if isinstance(values, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray) and not game.has_gravity:
        lengths, items = integers_in(values.value_lengths()).clip(0), values.flatten()
    else:
        lists: list[list[Any]] = []
        try:
            for each in values.to_pylist() if isinstance(values, pa.Array) else values:
                lists.append(each if type(each) is list and not game.has_gravity else _as_list(each, fields.reader))
        except InputError as error:
            raise InputError(f"{where(len(lists))}: {error}") from None
        lengths, items = np.fromiter(map(len, lists), np.int64, len(lists)), list(chain.from_iterable(lists))
    by_role = _fields_of_moves(items, fields.table, where(0))
    moves = _moves(by_role, fields.reader, lambda at: where(int(lengths.cumsum().searchsorted(at, "right"))))
    return fields.stated(_by_game(moves, lengths, game, fields.table, fields.rows))


def refuse_column_0(table: Table, game: Game) -> None:
    """Before any game is given, since those without a 0 would be read one column off."""
    if (at := table.layout.roles.get("moves")) is None:
        return
    for rows, columns in (chunk for part in table.parts for chunk in part([at])):
        values = columns[at].to_pylist() if isinstance(columns[at], pa.Array) else columns[at]
        for row, value in zip(rows, values, strict=True):
            if has_column_0(value, game) if isinstance(value, str) else isinstance(value, list) and "0" in value:
                raise InputError(f"{table.where(row)}: {COLUMN_0}")


def _as_list(value: Any, reader: ValueReader) -> list[Any]:
    game = reader.game
    if isinstance(value, list):  # under gravity, where texts are columns
        if not all(isinstance(move, str) for move in value):
            return value
        value = " ".join(value)
    if not isinstance(value, str):
        if value is None or value != value:  # null or NaN
            return []
        raise InputError(f"{quoted(str(value))} is not a list of moves")
    text = value.strip()
    if text.startswith("[{"):
        try:
            return list(json.loads(text) if text[2:3] == '"' else ast.literal_eval(text))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise InputError(f"{quoted(text)} is not a JSON or Python list") from None
    if game.has_gravity:
        # The numbers in brackets are left to the reader, as those of a list are.
        return dropped(Position(game), text, reader.zero_based and not text.startswith("["))
    return list(text) if text.isdigit() and game.cells <= _MOST_CELLS_FOR_DIGITS else move_texts(text)


def _fields_of_moves(items: Values, table: Table, where: str) -> dict[str, Values]:
    if isinstance(items, pa.StructArray):
        keys = [field.name for field in items.type]
    elif isinstance(items, list) and items and type(items[0]) is dict and set(map(type, items)) == {dict}:
        keys = list(items[0])
    else:
        return {"move": items}
    roles = roles_of_a_move(keys, table.renamed)
    if not roles:
        raise InputError(
            f"{where}: a move needs the key move or action, or row and column; it has {listed(keys)}. "
            "Give other names as in --columns move=NAME"
        )
    if isinstance(items, pa.StructArray):
        return {role: items.field(at) for role, at in roles.items()}
    return {role: list(map(dict.get, items, repeat(keys[at]))) for role, at in roles.items()}


def _moves(by_role: dict[str, Values], reader: ValueReader, where: Where) -> Array:
    if "move" in by_role:
        moves = reader.moves(by_role["move"], where)
    else:
        moves = reader.pairs(by_role["row"], by_role["column"], where)
    if "player" in by_role:
        moves |= SAYS_MOVER * (1 + reader.sides(by_role["player"], where))
    return moves.astype(np.int16)


def _by_game(moves: Array, lengths: Array, game: Game, table: Table, rows: Sequence[Any] | Array) -> Array:
    """[move, game], from all the games' moves end to end."""
    longest = lengths.max()
    if longest > game.cells:
        where = table.where(rows[int(lengths.argmax())])
        raise InputError(f"{where}: the game has {longest} moves, too many for {game.size}: give its --size")
    by_game = np.full((len(lengths), longest), NO_MOVE, np.int16)
    by_game[np.arange(longest) < lengths[:, None]] = moves
    return np.ascontiguousarray(by_game.T)


def _from_rows(table: Table, reader: ValueReader, chunks: Iterator[_RowFields]) -> Iterator[UncheckedGames]:
    """A game's rows may lie anywhere in the file, so all are read before any game is given."""
    roles, numbers = table.layout.roles, _GameNumbers()
    moves, plies, winners = list[Array](), list[Array](), list[Array]()
    for fields in chunks:
        numbers.add(fields.by_role["game"], fields.rows, fields.where(roles["game"]))
        moves.append(_moves(fields.by_role, reader, fields.where(roles.get("move", roles.get("row", 0)))))
        plies.append(plies_in(fields.by_role["ply"]) if "ply" in roles else np.zeros(len(fields.rows), np.int8))
        if table.renamed.get("ply") and (plies[-1] == UNSTATED).all():
            raise InputError(f"{fields.where(roles['ply'])(0)} holds no whole numbers, so it cannot be the ply")
        if "winner" in roles:
            winners.append(reader.winners(fields.by_role["winner"], fields.where(roles["winner"])).astype(np.int8))
    if not moves:
        return
    games, lengths, first_rows = numbers.finish()
    all_moves, all_plies = _drained(moves), _drained(plies)
    all_plies[(all_moves == NO_MOVE) & (all_plies == UNSTATED)] = np.iinfo(all_plies.dtype).max  # a row for the result
    order = _order_of_play(games, all_plies, lambda game: table.where(first_rows[game]))
    all_moves, all_winners = all_moves[order], _drained(winners)[order] if winners else None
    done, at_once = 0, _CELLS_AT_ONCE // reader.game.cells
    for first in range(0, len(lengths), at_once):
        some, rows = lengths[first : first + at_once], first_rows[first : first + at_once]
        held = slice(done, done + some.sum())
        done = held.stop
        stated_winners = None if all_winners is None else _last_stated(all_winners[held], some)
        yield UncheckedGames(_by_game(all_moves[held], some, reader.game, table, rows), rows, stated_winners)


def _drained(parts: list[Array]) -> Array:
    """Joins the parts, and frees them."""
    whole = np.concatenate(parts)
    parts.clear()
    return whole


class _GameNumbers:
    """Numbers the games as their names first appear. A name is kept once for each run of rows."""

    def __init__(self) -> None:
        self._names, self._lengths, self._rows = list[pa.Array](), list[Array](), list[Array]()

    def add(self, values: Values, rows: Sequence[int], where: Where) -> None:
        names = as_array(values)
        starts = np.flatnonzero(np.diff(integers_in(names.dictionary_encode().indices), prepend=-2))
        texts = pc.utf8_trim_whitespace(names.take(starts).cast(pa.string())).fill_null("")
        missing = texts.index("").as_py()
        if missing >= 0:
            raise InputError(f"{where(starts[missing])} is empty")
        self._names.append(texts)
        self._lengths.append(np.diff(starts, append=len(names)).astype(np.int32))
        self._rows.append(np.array([rows[start] for start in starts.tolist()], np.uint32))

    def finish(self) -> tuple[Array, Array, Array]:
        """[row]: its game. [game]: how many rows it has, and the number of its first in the file."""
        runs = integers_in(pa.concat_arrays(self._names).dictionary_encode().indices)
        self._names.clear()
        pa.default_memory_pool().release_unused()
        is_new = np.diff(np.maximum.accumulate(runs), prepend=np.int32(-1)) > 0
        lengths = np.concatenate(self._lengths)
        return runs.repeat(lengths), np.bincount(runs, lengths).astype(np.int32), np.concatenate(self._rows)[is_new]


def _order_of_play(games: Array, plies: Array, where: Where) -> Array | slice:
    """The rows by game, and then by ply. A game whose plies repeat, or lack one, keeps the order of the file."""
    if (games[1:] >= games[:-1]).all() and ((games[1:] > games[:-1]) | (plies[1:] >= plies[:-1])).all():
        return slice(None)
    order = np.lexsort((plies, games))
    repeats = (np.diff(games[order]) == 0) & (np.diff(plies[order]) == 0)
    is_unnumbered = np.zeros(games.max() + 1, np.bool_)
    is_unnumbered[games[order[1:][repeats]]] = True
    is_unnumbered[games[plies == UNSTATED]] = True
    redone = np.flatnonzero(is_unnumbered[games])
    redone = redone[np.argsort(games[redone], kind="stable")]
    numbered = redone[plies[redone] != UNSTATED]
    steps, stepped = np.diff(plies[numbered]), games[numbered[1:]]
    is_within = stepped == games[numbered[:-1]]
    backwards = np.setdiff1d(stepped[is_within & (steps < 0)], stepped[is_within & (steps > 0)])
    if len(backwards):
        raise InputError(f"{where(backwards[0])}: the game's plies run backwards, and some repeat or are missing")
    order[is_unnumbered[games[order]]] = redone
    return order


def _last_stated(winners: Array, lengths: Array) -> Array:
    """A game's winner may be on each of its rows, or on one."""
    last = np.maximum.reduceat(np.where(winners != UNSTATED, np.arange(len(winners)), -1), lengths.cumsum() - lengths)
    return np.append(winners, UNSTATED)[last]
