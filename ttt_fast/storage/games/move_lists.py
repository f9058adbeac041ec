"""Opens up a column that holds all the moves of each game: as text, as a list, or as a list of objects."""

import ast
import json
from collections.abc import Callable
from itertools import chain, repeat
from typing import Any

import numpy as np
import pyarrow as pa

from ttt_fast.errors import InputError, quoted
from ttt_fast.notation.moves import move_texts
from ttt_fast.storage.games.columns import listed, roles_of_a_move
from ttt_fast.storage.games.from_parquet import integers_in
from ttt_fast.storage.games.table import Values
from ttt_fast.storage.games.values import Array

_MOST_CELLS_FOR_DIGITS = 9


def flattened(values: Values, cells: int, where: Callable[[int], str]) -> tuple[Array, dict[str, Values]]:
    """How many moves each game has; and the fields of all those moves, by their roles."""
    if isinstance(values, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        lengths, items = integers_in(values.value_lengths()).clip(0), values.flatten()
        if isinstance(items, pa.StructArray):
            return lengths, _fields([field.name for field in items.type], items.field, where(0))
        return lengths, {"move": items}
    games, lists = values.to_pylist() if isinstance(values, pa.Array) else values, list[list[Any]]()
    try:
        lists.extend(game if type(game) is list else _items(game, cells) for game in games)
    except InputError as error:
        raise InputError(f"{where(len(lists))}: {error}") from None
    lengths, items = np.fromiter(map(len, lists), np.int64, len(lists)), list(chain.from_iterable(lists))
    if not items or type(items[0]) is not dict or set(map(type, items)) != {dict}:
        return lengths, {"move": items}
    return lengths, _fields(list(items[0]), lambda key: list(map(dict.get, items, repeat(key))), where(0))


def _fields(keys: list[str], column: Callable[[str], Values], where: str) -> dict[str, Values]:
    if not (roles := roles_of_a_move(keys)):
        raise InputError(f"{where}: a move needs the key move or action, or row and column; it has {listed(keys)}")
    return {role: column(keys[at]) for role, at in roles.items()}


def _items(game: Any, cells: int) -> list[Any]:
    if not isinstance(game, str):
        if game is None or game != game:  # null or NaN
            return []
        raise InputError(f"{quoted(str(game))} is not a list of moves")
    if (game := game.strip()).startswith("[{"):
        try:
            return list(json.loads(game) if game[2:3] == '"' else ast.literal_eval(game))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise InputError(f"{quoted(game)} is not a JSON or Python list") from None
    return list(game) if cells <= _MOST_CELLS_FOR_DIGITS and game.isdigit() else move_texts(game)
